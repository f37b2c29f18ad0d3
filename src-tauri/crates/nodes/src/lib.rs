//! The built-in processors.
