mod as_tool;
mod attempts;
pub mod call_and_wait;
pub mod curl;
pub mod http_request;
mod paging;
mod request;
