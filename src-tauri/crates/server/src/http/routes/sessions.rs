use runnel_service::api::MessagePoll;
use serde_json::Value;

use super::prelude::*;
use super::runs::{started, starting};
use crate::http::call::{MOST_ROWS, digits};

/// A route of one session, in each of its three spellings.
fn of_session(method: Method, rest: &str, summary: &'static str, handler: fn(&Call<'_>) -> Answer) -> Route {
    let paths = ["playground/sessions", "sessions", "session"].map(|start| format!("{start}/{{session_id}}{rest}"));
    let scope = if method == GET { Scope::SessionsRead } else { Scope::SessionsWrite };
    Route::new(method, &paths.join(" "), scope, summary, handler)
}

pub(super) fn routes() -> Vec<Route> {
    let of_workflow = "workflows/{workflow_id}/playground/sessions";
    vec![
        Route::new(GET, of_workflow, Scope::SessionsRead, "List a workflow's sessions", list)
            .query(&["ids"])
            .gives(200, Page("Session")),
        Route::new(POST, of_workflow, Scope::SessionsWrite, "Make a session", |call| {
            Ok(Reply::data_with(201, call.service.open_session(call.caller, call.id, call.body)?))
        })
        .takes(Takes::Optional("NewSession"))
        .gives(201, Data("Session")),
        of_session(GET, "", "Give a session", |call| Ok(Reply::data(call.service.read_session(call.caller, call.id)?)))
            .gives(200, Data("Session")),
        of_session(DELETE, "", "Delete a session with its messages and memory", |call| {
            Ok(call.service.remove_session(call.caller, call.id).map(|()| Reply::done("Session deleted"))?)
        })
        .gives(200, Done),
        of_session(GET, "/messages", "Poll a session's messages", poll)
            .query(&["since", "before", "limit"])
            .gives(200, Bare("MessagePoll")),
        of_session(POST, "/messages", "Send a message, and be given its row", |call| {
            Ok(Reply::data(call.service.send_turn(call.caller, call.id, call.body, call.idempotency_key(), true)?.1))
        })
        .takes(Takes::Required("Turn"))
        .launches()
        .gives(200, Data("Message")),
        starting(of_session(POST, "/turn", "Take a turn, and be given its run", turn).takes(Takes::Optional("Turn"))),
        of_session(GET, "/messages/{message_id}", "Give a message", |call| Ok(Reply::data(message(call)?)))
            .gives(200, Data("Message")),
        of_session(GET, "/messages/{message_id}/status", "Tell where a message stands", |call| {
            let row = message(call)?;
            Ok(Reply::data(
                ["id", "status", "sequenceNumber", "timestamp"]
                    .map(|key| (key, row[key].clone()))
                    .into_iter()
                    .collect::<Value>(),
            ))
        })
        .gives(200, Data("MessageStatus")),
        Route {
            scope: Some(Scope::Admin),
            ..of_session(DELETE, "/messages/{message_id}", "Delete a message", |call| {
                Ok(call
                    .service
                    .delete_message(call.caller, call.id, call.inner_id)
                    .map(|()| Reply::done("Message deleted"))?)
            })
        }
        .gives(200, Done),
        of_session(POST, "/stop", "Stop a session's turn", |call| {
            Ok(call.service.stop_session(call.caller, call.id).map(|()| Reply::done("Session stopped"))?)
        })
        .gives(200, Done),
        of_session(POST, "/reset", "Empty a session", |call| {
            Ok(call.service.reset_session(call.caller, call.id).map(|()| Reply::done("Session reset"))?)
        })
        .gives(200, Done),
        of_session(GET, "/runs", "List a session's runs", |call| {
            call.paged(|window| call.service.session_runs(call.caller, call.id, window))
        })
        .gives(200, Page("Execution")),
        of_session(GET, "/interrupts", "List what a session's runs have asked", |call| {
            call.paged(|window| call.service.session_interrupts(call.caller, call.id, call.filter("status"), window))
        })
        .query(&["status"])
        .gives(200, Page("Interrupt")),
    ]
}

fn list(call: &Call<'_>) -> Answer {
    // PLAY-1.
    let numbers =
        call.parameter("ids").map(|ids| ids.split(',').filter_map(|id| digits(id.trim())).collect::<Vec<_>>());
    call.paged(|window| call.service.session_rows(call.caller, call.id, numbers.as_deref(), window))
}

fn poll(call: &Call<'_>) -> Answer {
    let limit = call.integer("limit").unwrap_or(MOST_ROWS).clamp(1, MOST_ROWS);
    let polled = call.service.poll_messages(
        call.caller,
        call.id,
        MessagePoll { since: call.digits("since"), before: call.digits("before"), limit },
    )?;
    Ok(Reply::data(polled.rows)
        .beside("hasMore", polled.has_more)
        .beside("hasOlder", polled.has_older)
        .beside("sessionStatus", polled.session_status))
}

fn turn(call: &Call<'_>) -> Answer {
    let (run, message) = call.service.send_turn(call.caller, call.id, call.body, call.idempotency_key(), false)?;
    let (status, mut data) = started(run);
    (data["sessionId"], data["message"]) = (call.id.into(), message.into());
    Ok(Reply::data_with(status, data))
}

fn message(call: &Call<'_>) -> runnel_service::Result<Value> {
    call.service.read_message(call.caller, call.id, call.inner_id)
}
