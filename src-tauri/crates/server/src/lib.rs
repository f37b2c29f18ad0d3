//! The HTTP API and the MCP server: thin shells over the service.

pub mod http;
pub mod mcp;
mod nesting;
