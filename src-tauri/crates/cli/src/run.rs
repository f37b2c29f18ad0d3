use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::ProgressBar;
use runnel_service::files::{self, CheckedFile};
use runnel_service::{
    Direction, Error, Launch, LiveRun, LogLevel, NodeStatus, PortValue, Result, RunProgress, RunStatus, Service,
    WorkflowFile, home,
};
use serde_json::{Value, json};

use crate::{Exit, args, diagnostics, output};

pub fn run(args: args::Run) -> Result<Exit> {
    let home = home()?;
    // A file that cannot be read must leave the data folder as it was, so the store is opened only afterwards.
    let file = WorkflowFile::read(&args.file, &runnel_service::catalog_at(&home)?)?;
    let launch = Launch {
        inputs: args.inputs.as_deref().map(files::read_object).transpose()?.unwrap_or_default(),
        typed: args.typed,
        message: args.message,
        grants: args.allow,
        strategy: args.strategy,
        waits: true,
        ..Launch::new(file.document().clone())
    };
    let service = Service::open(&home)?;
    let live = match service.start_run(launch) {
        Err(Error::Invalid(mut errors)) => {
            file.add_lines(&mut errors);
            let checked = CheckedFile { file, diagnostics: errors };
            if args.json {
                output::print(diagnostics::as_json(&args.file, &checked));
            }
            output::aside(diagnostics::for_people(&args.file, &checked, &stderr()));
            return Ok(Exit::Failed);
        }
        started => started?,
    };

    let progress = service.block_on(follow(live));
    let run = &progress.run;
    let outputs = service.run_outputs(&run.run_id)?;
    let declared = || file.document().manifest(Direction::Output).map(|entry| entry.name());
    let absent: Vec<_> = declared().filter(|name| outputs.iter().all(|output| output.port != *name)).collect();
    if args.json {
        let mut result = as_json(&progress, &outputs);
        result["missing_outputs"] = json!(absent);
        output::print(result);
    } else {
        print_outputs(&outputs, declared().count());
        if let Some(failure) = &run.error {
            let place = failure.node_id.as_ref().map_or(String::new(), |node| format!(" at {node}"));
            let advice =
                failure.grant.as_ref().map_or(String::new(), |grant| format!("\nTo allow it, add: --allow {grant}"));
            output::complain(format!(
                "The run failed{place}: {}{advice}\nSee: runnel runs show {}",
                failure.message, run.run_id
            ));
        } else if stderr().is_terminal() {
            sum_up(&service, &progress, &absent)?;
        }
    }
    Ok(if run.status == RunStatus::Completed { Exit::Done } else { Exit::Failed })
}

async fn follow(mut live: LiveRun) -> RunProgress {
    if stderr().is_terminal() {
        let spinner = ProgressBar::new_spinner();
        spinner.enable_steady_tick(Duration::from_millis(100));
        while live.changed().await {
            let nodes = live.progress().nodes;
            let running: Vec<_> = nodes
                .iter()
                .filter(|node| node.status == NodeStatus::Running)
                .map(|node| node.node_id.as_str())
                .collect();
            let done = nodes.iter().filter(|node| node.executions > 0).count();
            spinner.set_message(output::harmless(&format!(
                "{done} of {} nodes done  {}",
                nodes.len(),
                running.join(", ")
            )));
        }
        spinner.finish_and_clear();
    }
    live.finished().await
}

/// A workflow's only output is printed bare, so that it can be piped.
fn print_outputs(outputs: &[PortValue], declared: usize) {
    match outputs {
        [only] if declared == 1 => output::print_value(&only.value),
        _ => outputs
            .iter()
            .for_each(|named| output::say(format_args!("{}: {}", named.port, output::shown(&named.value)))),
    }
}

fn sum_up(service: &Service, progress: &RunProgress, absent: &[&str]) -> Result<()> {
    let run = &progress.run;
    for report in service.node_reports(&run.run_id)? {
        for notice in
            report.execution.iter().flat_map(|execution| &execution.log).filter(|entry| entry.level == LogLevel::Notice)
        {
            output::aside(output::harmless(&format!("{}: {}", report.title, notice.message)));
        }
    }
    absent
        .iter()
        .for_each(|name| output::aside(format_args!("warning: This run did not produce the output \"{name}\".")));
    let time = output::duration(run.duration_ms.unwrap_or_default());
    output::aside(format_args!("{} in {time}. See: runnel runs show {}", output::word(run.status), run.run_id));
    Ok(())
}

pub fn as_json(RunProgress { run, nodes }: &RunProgress, outputs: &[PortValue]) -> Value {
    let skipped: Vec<_> =
        nodes.iter().filter(|node| node.status == NodeStatus::Skipped).map(|node| &node.node_id).collect();
    let nodes = nodes.iter().map(|node| {
        let mut entry = json!({"status": node.status, "executions": node.executions, "duration_ms": node.duration_ms});
        if node.status == NodeStatus::Skipped {
            entry["skip_reason"] = json!(runnel_service::SKIP_REASON);
        }
        (node.node_id.as_str(), entry)
    });
    json!({
        "run_id": run.run_id,
        "status": run.status,
        "outputs": values(outputs),
        "error": run.error.as_ref().map(failure),
        "duration_ms": run.duration_ms,
        "nodes": nodes.collect::<Value>(),
        "waiting": [],
        "nodes_skipped": skipped.len(),
        "skipped_node_ids": skipped,
    })
}

pub fn values(ports: &[PortValue]) -> Value {
    ports.iter().map(|port| (port.port.as_str(), Value::clone(&port.value))).collect()
}

pub fn failure(failure: &runnel_service::Failure) -> Value {
    json!({"message": failure.message, "code": failure.code, "node_id": failure.node_id, "grant": failure.grant})
}
