pub mod chat_input;
pub mod text_input;
