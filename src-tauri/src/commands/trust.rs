use runnel_service::Service;
use runnel_service::secrets::{SecretList, WorkflowGrants};

use super::{Answer, State};

#[tauri::command]
#[specta::specta]
pub async fn list_secrets(backend: State<'_>) -> Answer<SecretList> {
    backend.ask(Service::secrets).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_secret(backend: State<'_>, name: String, value: String) -> Answer<()> {
    backend.ask(move |service| service.set_secret(&name, &value)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_secret(backend: State<'_>, name: String) -> Answer<()> {
    backend.ask(move |service| service.remove_secret(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn list_grants(backend: State<'_>) -> Answer<Vec<WorkflowGrants>> {
    backend.ask(Service::all_grants).await
}

#[tauri::command]
#[specta::specta]
pub async fn revoke_grant(backend: State<'_>, workflow_id: String, grant: String) -> Answer<()> {
    backend.ask(move |service| service.set_workflow_grant(&workflow_id, &grant, false)).await
}
