//! Typed edits, undo and fixes, as pure functions.
