//! Typed edits, undo and fixes, as pure functions.
//!
//! An edit changes as little of the document as it can and may leave it invalid: judging it is the validator's job.
//! It is refused only when it cannot be carried out.

mod attaching;
mod clipboard;
mod conditions;
mod diff;
mod edit;
mod entered;
mod extraction;
mod fixes;
mod interface;
mod keys;
mod nodes;
mod patch;
mod port_lists;
mod ports;
mod reach;
mod stand_ins;
mod tree;
mod wires;

pub use attaching::{Fit, LooseEnd};
pub use clipboard::excerpt_of;
pub use diff::{ChangeKind, Detail, Difference, difference, outdated};
pub use edit::{DeclaredDetail, Edit, EditError, Move, Point, PortRef};
pub use entered::{Entered, Reading};
pub use extraction::{Extraction, Relay};
pub use fixes::apply_fix;
pub use keys::Keys;
pub use patch::{Patch, PatchMismatch};
pub use port_lists::PortList;
pub use ports::{find_port, ports_of};
pub use reach::cut_after;
