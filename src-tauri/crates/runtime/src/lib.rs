//! Drives runs on tokio.
