//! The outside world: guarded HTTP.

pub mod http;
