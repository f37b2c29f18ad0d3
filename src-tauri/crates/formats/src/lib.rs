//! Detecting, reading and writing workflow files.

mod disk;
mod error;
pub mod flowdrop;
pub mod text;

pub use disk::{MAX_FILE_BYTES, create_atomically, read_bounded, write_atomically};
pub use error::{Cause, ReadError};
pub use flowdrop::{Container, WorkflowFile};
