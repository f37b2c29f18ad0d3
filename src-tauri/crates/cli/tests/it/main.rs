//! The real binary, on a data folder of its own.

mod bundles;
mod calls;
mod continuing;
mod crashes;
mod history;
mod pausing;
mod run;
mod signals;
mod support;
mod validate;
mod weather;
