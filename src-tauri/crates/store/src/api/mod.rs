//! What the HTTP API keeps of its own.

pub mod invocations;
pub mod tokens;

pub const SCHEMA: &str = include_str!("schema.sql");
