use axum::http::header;
use runnel_service::api::WorkflowFilter;
use runnel_service::{Diagnostic, Error};
use serde_json::{Value, json};

use super::prelude::*;
use crate::http::refusal::{Code, detail};

pub(super) fn routes() -> Vec<Route> {
    let (read, write, sent) = (Scope::WorkflowsRead, Scope::WorkflowsWrite, Takes::Required("SentWorkflow"));
    vec![
        Route::new(GET, "workflows", read, "List the saved workflows", list)
            .query(&["search", "tags", "sort", "order"])
            .gives(200, Page("Workflow")),
        Route::new(POST, "workflows", write, "Save a new workflow", |call| {
            Ok(Reply::data_with(201, call.service.create_sent_workflow(call.body)?))
        })
        .takes(sent)
        .gives(201, Data("Workflow")),
        Route::new(POST, "workflows/validate", read, "Check a workflow without saving it", validate)
            .takes(sent)
            .gives(200, Data("Verdict")),
        Route::new(POST, "workflows/import", write, "Save a workflow or a bundle", |call| {
            Ok(Reply::data_with(201, call.service.import_sent_workflow(call.caller, call.body)?))
        })
        .takes(Takes::Required("Import"))
        .gives(201, Data("Workflow")),
        Route::new(GET, "workflows/{workflow_id}", read, "Give a workflow's newest version", |call| {
            Ok(Reply::data(call.service.workflow_object(call.id)?))
        })
        .gives(200, Data("Workflow")),
        Route::new(PUT, "workflows/{workflow_id}", write, "Save a version with the parts that are sent", |call| {
            Ok(Reply::data(call.service.update_sent_workflow(call.id, call.body)?))
        })
        .takes(sent)
        .gives(200, Data("Workflow")),
        Route::new(
            DELETE,
            "workflows/{workflow_id}",
            write,
            "Delete a workflow, which the app can bring back",
            |call| Ok(call.service.delete_saved_workflow(call.id).map(|()| Reply::done("Workflow deleted"))?),
        )
        .gives(200, Done),
        Route::new(GET, "workflows/{workflow_id}/export", read, "Give a workflow with no envelope", |call| {
            Ok(Reply::bare(200, call.service.workflow_object(call.id)?))
        })
        .gives(200, Bare("Workflow")),
        Route::new(GET, "workflows/{workflow_id}/schema", read, "Give a workflow's contract", schema)
            .query(&["annotated"])
            .gives(200, Bare("Contract"))
            .gives(304, Gives::Nothing)
            .gives(404, Bare("Missing"))
            .failing_as("Failed to fetch workflow schema"),
    ]
}

fn list(call: &Call<'_>) -> Answer {
    // STORE-15.
    let given = |is_it: fn(&str) -> bool| call.query.iter().filter(|(key, _)| is_it(key)).count();
    if given(|key| key == "search") > 1 || given(|key| key.starts_with("search[")) > 0 {
        return Err(Code::SearchInvalid.into());
    }
    let [search, tags, sort, order] =
        ["search", "tags", "sort", "order"].map(|name| call.parameter(name).unwrap_or_default());
    let tags = tags.split(',').map(str::trim).filter(|tag| !tag.is_empty()).collect();
    call.paged(|window| call.service.workflow_objects(&WorkflowFilter { search, tags, sort, order }, window))
}

fn validate(call: &Call<'_>) -> Answer {
    let found = call.service.check_sent_workflow(call.body)?;
    let (errors, warnings): (Vec<_>, Vec<_>) = found.iter().partition(|found| found.is_error());
    let messages = |found: &[&Diagnostic]| found.iter().map(|found| found.message.as_str()).collect::<Value>();
    let with_severity = |found: &Diagnostic| {
        let mut entry = detail(found);
        entry["severity"] = json!(found.severity);
        entry
    };
    Ok(Reply::data(json!({
        "valid": errors.is_empty(),
        "errors": messages(&errors),
        "warnings": messages(&warnings),
        "suggestions": found.iter().filter_map(|found| Some(found.fix.as_ref()?.title.as_str())).collect::<Value>(),
        "details": found.iter().map(with_severity).collect::<Value>(),
    })))
}

/// META-4 to META-8.
fn schema(call: &Call<'_>) -> Answer {
    let contract = match call.service.workflow_schema(call.id) {
        // The one refusal with no code, since META-5 allows it no second key.
        Err(Error::NotFound(_)) => return Ok(Reply::bare(404, json!({"error": "Workflow not found."}))),
        found => found?,
    };
    let annotated = matches!(call.parameter("annotated"), Some("1" | "true"));
    let (variant, caching, varies) = match annotated {
        true => ("+annotated", "no-cache", "Authorization, Accept-Language"),
        false => ("", "public, max-age=60", "Authorization"),
    };
    let tag = format!("\"{}{variant}\"", contract.version);
    let reply = match call.header("if-none-match") == Some(&tag) {
        true => Reply::bare(304, json!({})),
        false => Reply::bare(200, contract.assemble(call.service, annotated)?),
    };
    Ok(reply
        .with_header(header::ETAG, tag)
        .with_header(header::CACHE_CONTROL, caching)
        .with_header(header::VARY, varies))
}
