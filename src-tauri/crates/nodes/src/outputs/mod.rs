pub mod chat_output;
pub mod text_output;
