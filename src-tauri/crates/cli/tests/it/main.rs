//! The real binary, on a data folder of its own.

mod bundles;
mod run;
mod support;
mod validate;
mod weather;
