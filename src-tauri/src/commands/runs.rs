use runnel_service::workflows::views::{Canvas, RunForm};
use runnel_service::{NodeReport, PortValue, RunProgress, RunSummary, TypedInput, ValueAddress, ValuePage};
use tauri::ipc::Channel;

use super::{Answer, State};

#[tauri::command]
#[specta::specta]
pub async fn run_form(backend: State<'_>, id: String) -> Answer<RunForm> {
    backend.ask(move |service| service.run_form(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_run(backend: State<'_>, id: String, typed: Vec<TypedInput>) -> Answer<String> {
    backend.ask(move |service| service.run_draft(&id, typed)).await
}

/// Answers when the run has ended.
#[tauri::command]
#[specta::specta]
pub async fn follow_run(backend: State<'_>, run_id: String, updates: Channel<RunProgress>) -> Answer<()> {
    // A window that has gone away is no concern of the run's.
    Ok(backend.workbench.clone()?.service().follow_run(&run_id, |progress| _ = updates.send(progress)).await?)
}

#[tauri::command]
#[specta::specta]
pub async fn stop_run(backend: State<'_>, run_id: String) -> Answer<()> {
    backend.ask(move |service| service.stop_run(&run_id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn list_runs(backend: State<'_>, id: String, limit: u32) -> Answer<Vec<RunSummary>> {
    backend.ask(move |service| service.list_runs(Some(&id), limit)).await
}

#[tauri::command]
#[specta::specta]
pub async fn run_canvas(backend: State<'_>, run_id: String) -> Answer<Canvas> {
    backend.ask(move |service| service.run_canvas(&run_id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn run_outputs(backend: State<'_>, run_id: String) -> Answer<Vec<PortValue>> {
    backend.ask(move |service| service.run_outputs(&run_id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn node_report(
    backend: State<'_>,
    run_id: String,
    node: String,
    execution: Option<u32>,
) -> Answer<NodeReport> {
    backend.ask(move |service| service.node_report(&run_id, &node, execution)).await
}

#[tauri::command]
#[specta::specta]
pub async fn value_page(backend: State<'_>, address: ValueAddress, offset: u32) -> Answer<ValuePage> {
    backend.ask(move |service| service.value_page(&address, offset)).await
}
