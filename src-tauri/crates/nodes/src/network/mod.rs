mod as_tool;
mod attempts;
pub mod curl;
pub mod http_request;
mod paging;
mod request;
