//! A workflow's declared inputs and outputs: the contract built from them, and the check of a caller's values.

mod contract;
mod launch;

pub use contract::{Bump, Contract, Described, Workflows, called_workflow, no_workflows};
pub use launch::{InitialData, InputError, resolve_inputs};
