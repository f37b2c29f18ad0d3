//! Starting runs, following them, and reading what they left.

mod explain;
mod inputs;
mod inspect;
mod launch;
mod pages;
mod progress;
mod recording;
pub mod views;

pub use launch::Launch;
pub use progress::LiveRun;
pub(crate) use recording::PlanCache;
