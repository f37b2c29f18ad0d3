pub mod chat_output;
pub mod logger;
pub mod messenger;
pub mod text_output;
