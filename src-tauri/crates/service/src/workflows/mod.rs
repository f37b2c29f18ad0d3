//! The library of workflows, and editing one of them.

mod attendant;
mod calling;
pub(crate) mod canvas;
mod contract;
mod drafts;
mod error;
mod examples;
mod exchange;
mod files;
pub(crate) mod forms;
mod grants;
mod library;
pub(crate) mod looks;
mod problems;
mod running;
pub mod views;
mod workbench;

pub use attendant::Attendant;
pub use error::WorkflowError;
pub use workbench::Workbench;
