pub mod chat_input;
pub mod get_workflow_data;
pub mod text_input;
