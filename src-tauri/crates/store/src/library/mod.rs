//! What the user makes and keeps: workflows with their drafts, undo history, versions, linked files and grants,
//! and the user's node types and settings.
//!
//! Each function works on the connection or transaction it is given, so a caller can put several in one commit.

mod drafts;
mod files;
mod grants;
pub mod pins;
mod settings;
mod versions;
mod workflows;

pub use rusqlite::Result as SqlResult;
use rusqlite::Row;
use rusqlite::types::Type;
use serde_json::Value;

use crate::now;

pub use drafts::{
    Draft, MAX_UNDO_STEPS, Step, amend_step, draft, draft_state, mark_saved, mark_unsaved, move_to_step, push_step,
    revision, step, step_label,
};
pub use files::{LinkedFile, link_file, linked_file, linked_path, workflow_linked_to};
pub use grants::{grant, grants, revoke, revoke_everywhere};
pub use settings::{delete_node_type, node_types, put_node_type, put_setting, setting};
pub use versions::{
    SavedRow, add_version, latest_version_number, saved_ids, saved_rows, version, versions, with_newest_text,
};
pub use workflows::{WorkflowRow, create_workflow, deleted_workflows, is_id_taken, revive, set_deleted, workflows};

pub const SCHEMA: &str = include_str!("schema.sql");

fn json_at(row: &Row, column: usize) -> rusqlite::Result<Value> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error)))
}
