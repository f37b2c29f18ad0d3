//! The library of workflows, and editing one of them.

mod attendant;
mod calling;
pub(crate) mod canvas;
mod contract;
mod drafts;
mod error;
mod examples;
mod exchange;
mod expressions;
mod files;
mod first_version;
pub(crate) mod forms;
mod grants;
mod library;
pub(crate) mod looks;
pub mod pickers;
mod pins;
mod problems;
mod received;
mod recent;
mod running;
mod samples;
mod subworkflows;
mod versions;
pub mod views;
mod workbench;

pub use attendant::Attendant;
pub(crate) use drafts::LastDraft;
pub use error::WorkflowError;
pub use expressions::{ExpressionPlace, Suggestion, Trial, Wanted};
pub(crate) use grants::view as grant_view;
pub(crate) use library::display_name;
pub(crate) use received::receive_version;
pub use versions::{Comparison, PartChange, SettingChange, VersionEntry};
pub use workbench::Workbench;
