//! The HTTP API: a thin shell over the service.

pub mod http;
