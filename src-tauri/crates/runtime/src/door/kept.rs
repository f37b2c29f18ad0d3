//! The values that a workflow keeps between runs. One that is called has its own, under its caller.

use runnel_engine::Job;
use runnel_store::kept;
use serde_json::Value;

use super::Door;
use crate::{Error, lock};

fn owner(door: &Door) -> String {
    let root = lock(&door.tree.terms).owner.clone();
    if door.is_root() { root } else { format!("{root}/{}", door.info.workflow_id) }
}

fn parsed(stored: Option<String>) -> Option<Value> {
    stored?.parse().ok()
}

pub(super) fn get(door: &Door, name: &str) -> Result<Option<Value>, Error> {
    Ok(parsed(door.tree.store().read(|connection| kept::get(connection, &owner(door), name))?))
}

pub(super) fn swap(door: &Door, job: &Job, name: &str, value: Option<&Value>) -> Result<Option<Value>, Error> {
    let (owner, name, value, writer) =
        (owner(door), name.to_owned(), value.map(Value::to_string), door.call_id(job, 0));
    Ok(parsed(door.tree.store().write(move |tx| kept::swap(tx, &owner, &name, value.as_deref(), &writer))?))
}
