use runnel_service::Error;
use runnel_service::api::{RunEvents, RunSignal, Started};
use serde_json::{Value, json};

use super::prelude::*;
use crate::http::refusal::Code;

pub(super) fn routes() -> Vec<Route> {
    [launching(), reading(), signalling()].into_iter().flatten().collect()
}

/// A route that starts a run answers 202, or 200 if it was asked to wait and the run has ended.
pub(super) fn starting(route: Route) -> Route {
    route.launches().gives(202, Data("Started")).gives(200, Data("Started"))
}

/// Clients of different ages look for the run's id under different keys.
pub(super) fn started(run: Started) -> (u16, Value) {
    let (id, is_over) = (&run.run_id, run.result.is_some());
    let mut data = json!({
        "pipelineId": id, "pipeline_id": id, "execution_id": id, "status": run.status,
        "queued": run.status == "running", "started_at": run.started_at, "interrupt_id": run.interrupt_id,
    });
    run.duration_ms.inspect(|duration| data["duration_ms"] = json!(duration));
    for (key, value) in run.result.iter().filter_map(Value::as_object).flatten() {
        data[key] = value.clone();
    }
    (if is_over { 200 } else { 202 }, data)
}

pub(super) fn reply_started(run: Started) -> Reply {
    let (status, data) = started(run);
    Reply::data_with(status, data)
}

fn launching() -> Vec<Route> {
    let launch = |paths, summary, handler| {
        starting(Route::new(POST, paths, Scope::RunsLaunch, summary, handler).takes(Takes::Optional("Launch")))
    };
    vec![
        launch(
            "workflow/{workflow_id}/run workflows/{workflow_id}/run workflows/{workflow_id}/execute",
            "Run a saved workflow",
            |call| {
                // A run in a session is a turn of it (MEM-9).
                if !call.body["sessionId"].is_null() && !call.caller.has(Scope::SessionsWrite) {
                    return Err(Code::AccessDenied.into());
                }
                Ok(reply_started(call.service.launch_saved(call.caller, call.id, call.body, call.idempotency_key())?))
            },
        ),
        launch(
            "pipeline/{pipeline_id}/rerun pipeline/{pipeline_id}/execute",
            "Run a run's workflow anew, with its inputs unless any are sent",
            |call| {
                Ok(reply_started(call.service.launch_again(call.caller, call.id, call.body, call.idempotency_key())?))
            },
        ),
    ]
}

fn reading() -> Vec<Route> {
    let read = |paths, summary, handler| Route::new(GET, paths, Scope::RunsRead, summary, handler);
    vec![
        read("workflow/{workflow_id}/pipelines workflows/{workflow_id}/pipelines", "List a workflow's runs", |call| {
            call.paged(|window| call.service.runs_of(call.caller, call.id, call.filter("status"), window))
        })
        .query(&["status"])
        .gives(200, Page("RunRow")),
        read("pipeline/{pipeline_id} pipelines/{pipeline_id}", "Give a run with its jobs and outputs", |call| {
            let (document, unknown) = call.service.full_run(call.caller, call.id, call.filter("before"))?;
            report(call, &unknown);
            Ok(Reply::data(document))
        })
        .query(&["before"])
        .gives(200, Data("Run")),
        read("pipeline/{pipeline_id}/status pipelines/{pipeline_id}/status", "Tell where a run stands", |call| {
            Ok(Reply::data(call.service.run_status(call.caller, call.id)?))
        })
        .gives(200, Data("RunStatus")),
        read("pipeline/{pipeline_id}/events", "Follow a run: node, interrupt and status events, then end", |call| {
            Ok(Reply::Events(RunEvents::open(call.service, call.caller, call.id)?.into()))
        })
        .gives(200, Gives::Events),
        read("pipeline/{pipeline_id}/logs", "Give a run's log, from a level up", |call| {
            call.paged(|window| call.service.log_of(call.caller, call.id, call.filter("level"), window))
        })
        .query(&["level"])
        .gives(200, Page("LogLine")),
        read("pipeline/{pipeline_id}/jobs", "List a run's newest jobs", |call| jobs(call, true))
            .query(&["before"])
            .gives(200, List("Job")),
        read(
            "pipeline/{pipeline_id}/job-status pipeline/{pipeline_id}/jobs/status",
            "Count a run's jobs by status",
            |call| jobs(call, false),
        )
        .gives(200, Data("JobCounts")),
        read("pipeline/{pipeline_id}/checkpoints", "List a run's checkpoints", |call| {
            call.paged(|window| call.service.checkpoints_of(call.caller, call.id, window))
        })
        .gives(200, Page("Checkpoint")),
        Route::new(GET, "job/{job_id}", Scope::JobsRead, "Give one job, with all of its values", job)
            .gives(200, Data("Job"))
            .gives(404, Bare("Missing")),
    ]
}

fn jobs(call: &Call<'_>, lists: bool) -> Answer {
    let listing = call.service.jobs_of(call.caller, call.id, call.filter("before"), lists)?;
    report(call, &listing.unknown_statuses);
    Ok(Reply::data(if lists {
        listing.jobs.into()
    } else {
        json!({"pipeline_id": call.id, "status_summary": listing.summary})
    }))
}

/// PIPE-3.
fn report(call: &Call<'_>, unknown_statuses: &[String]) {
    if !unknown_statuses.is_empty() {
        call.log(&format!("The run {} has jobs of an unknown status: {}.", call.id, unknown_statuses.join(", ")));
    }
}

fn job(call: &Call<'_>) -> Answer {
    match call.service.job(call.caller, call.id) {
        // PIPE-6.
        Err(missing @ Error::NotFound(_)) => Ok(Reply::bare(
            404,
            json!({"error": "Job not found", "message": missing.to_string(), "error_code": Code::NotFound.parts().0}),
        )),
        found => Ok(Reply::data(found?)),
    }
}

/// INT-16.
fn signalling() -> Vec<Route> {
    fn signal(call: &Call<'_>, signal: RunSignal, status: u16) -> Answer {
        Ok(Reply::data_with(status, call.service.signal_run(call.caller, call.id, signal, call.body)?))
    }
    let control = |action: &str, summary, handler| {
        let paths = format!("/flowdrop/api/pipelines/{{pipeline_id}}/{action} pipeline/{{pipeline_id}}/{action}");
        Route::new(POST, &paths, Scope::RunsControl, summary, handler).takes(Takes::Optional("Reason"))
    };
    vec![
        control("cancel", "End a run once its work in flight has finished", |call| {
            signal(call, RunSignal::Cancel, 202)
        })
        .gives(202, Data("Interrupt")),
        control("pause", "Hold a run between jobs", |call| signal(call, RunSignal::Pause, 202))
            .gives(202, Data("Interrupt")),
        control("resume", "Lift a pause", |call| signal(call, RunSignal::Resume, 200))
            .gives(200, Data("MaybeInterrupt")),
        control("stop", "End a run now, paused or not", |call| {
            signal(call, RunSignal::Stop, 200).map(|_| Reply::done("Pipeline stopped"))
        })
        .gives(200, Done),
    ]
}
