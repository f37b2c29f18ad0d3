//! Validation, interface contracts and compilation to a plan.
