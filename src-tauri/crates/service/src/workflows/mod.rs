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
mod first_version;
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
pub(crate) use grants::view as grant_view;
pub(crate) use library::display_name;
pub use workbench::Workbench;
