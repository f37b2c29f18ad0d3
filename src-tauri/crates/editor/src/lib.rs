//! Typed edits, undo and fixes, as pure functions.
//!
//! An edit changes as little of the document as it can and may leave it invalid: judging it is the validator's job.
//! It is refused only when it cannot be carried out.

mod edit;
mod entered;
mod fixes;
mod interface;
mod keys;
mod nodes;
mod patch;
mod port_lists;
mod ports;
mod stand_ins;
mod tree;
mod wires;

pub use edit::{DeclaredDetail, Edit, EditError, Move, Point, PortRef};
pub use entered::{Entered, Reading};
pub use fixes::apply_fix;
pub use keys::Keys;
pub use patch::{Patch, PatchMismatch};
pub use port_lists::PortList;
pub use ports::{find_port, ports_of};
