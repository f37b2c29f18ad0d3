use super::prelude::*;

pub(super) fn routes() -> Vec<Route> {
    let (read, write, one) =
        (Scope::SnapshotsRead, Scope::SnapshotsWrite, "/api/flowdrop-runtime/snapshot/{execution_id}");
    vec![
        Route::new(
            GET,
            "pipeline/{pipeline_id}/snapshot",
            read,
            "Take a snapshot of a run, without saving it",
            |call| Ok(Reply::data(call.service.snapshot_now(call.caller, call.id)?)),
        )
        .gives(200, Data("Snapshot")),
        Route::new(
            POST,
            "/api/flowdrop-runtime/snapshot",
            write,
            "Save a snapshot in place of its run's earlier one",
            |call| Ok(Reply::data(call.service.save_sent_snapshot(call.caller, call.body)?)),
        )
        .takes(Takes::Required("SentSnapshot"))
        .gives(200, Data("SnapshotSaved")),
        Route::new(GET, "/api/flowdrop-runtime/snapshots", read, "List the saved snapshots", |call| {
            call.paged(|window| call.service.snapshot_rows(call.caller, window))
        })
        .gives(200, Page("SnapshotRow")),
        Route::new(GET, one, read, "Give a saved snapshot", |call| {
            Ok(Reply::data(call.service.read_snapshot(call.caller, call.id)?))
        })
        .gives(200, Data("SnapshotRead")),
        Route::new(DELETE, one, write, "Delete a saved snapshot", |call| {
            Ok(Reply::data(call.service.delete_snapshot(call.caller, call.id)?))
        })
        .gives(200, Data("SnapshotDeleted")),
    ]
}
