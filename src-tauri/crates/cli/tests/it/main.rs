//! The real binary, on a data folder of its own.

mod batches;
mod bundles;
mod calls;
mod continuing;
mod crashes;
mod history;
#[cfg(target_os = "linux")]
mod keychain;
mod pausing;
mod questions;
mod released;
mod run;
mod secrets;
mod signals;
mod snapshots;
mod support;
mod triggers;
mod validate;
mod waiting_nodes;
mod weather;
