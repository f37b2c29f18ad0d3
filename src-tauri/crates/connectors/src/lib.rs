//! The outside world: guarded HTTP.
