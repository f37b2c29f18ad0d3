use runnel_service::Service;
use runnel_service::models::{CallKind, Exchange, ModelConnection, ModelOverview, ModelSettings, RunCalls, ToolServer};
use runnel_service::sessions::{ChatMessage, ChatState, SessionEntry};

use super::{Answer, Parcel, State};

#[tauri::command]
#[specta::specta]
pub async fn model_overview(backend: State<'_>) -> Answer<ModelOverview> {
    backend.ask(Service::model_overview).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_model_settings(backend: State<'_>, settings: ModelSettings) -> Answer<()> {
    backend.ask(move |service| service.set_model_settings(settings)).await
}

#[tauri::command]
#[specta::specta]
pub async fn test_connection(backend: State<'_>, connection: ModelConnection) -> Answer<String> {
    backend.ask(move |service| service.test_connection(&connection)).await
}

#[tauri::command]
#[specta::specta]
pub async fn test_tool_server(backend: State<'_>, server: ToolServer) -> Answer<Vec<String>> {
    backend.ask(move |service| service.test_tool_server(&server)).await
}

#[tauri::command]
#[specta::specta]
pub async fn run_calls(backend: State<'_>, run_id: String) -> Answer<Parcel<RunCalls>> {
    backend.pack(backend.ask(move |service| service.run_calls(&run_id)).await)
}

#[tauri::command]
#[specta::specta]
pub async fn call_exchange(backend: State<'_>, kind: CallKind, id: String) -> Answer<Parcel<Exchange>> {
    backend.pack(backend.ask(move |service| service.call_exchange(kind, &id)).await)
}

#[tauri::command]
#[specta::specta]
pub async fn can_chat(backend: State<'_>, workflow_id: String) -> Answer<bool> {
    backend.ask(move |service| service.can_chat(&workflow_id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn list_sessions(backend: State<'_>, workflow_id: String) -> Answer<Vec<SessionEntry>> {
    backend.ask(move |service| service.sessions(&workflow_id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn send_message(
    backend: State<'_>,
    workflow_id: String,
    session_id: Option<String>,
    message: String,
) -> Answer<String> {
    backend.ask(move |service| service.send_message(&workflow_id, session_id, message)).await
}

#[tauri::command]
#[specta::specta]
pub async fn chat_messages(
    backend: State<'_>,
    session_id: String,
    before: Option<u32>,
) -> Answer<Parcel<Vec<ChatMessage>>> {
    backend.pack(backend.ask(move |service| service.chat_messages(&session_id, before)).await)
}

#[tauri::command]
#[specta::specta]
pub async fn chat_state(backend: State<'_>, session_id: String) -> Answer<Parcel<ChatState>> {
    backend.pack(backend.ask(move |service| service.chat_state(&session_id)).await)
}

#[tauri::command]
#[specta::specta]
pub async fn delete_session(backend: State<'_>, session_id: String) -> Answer<()> {
    backend.ask(move |service| service.delete_session(&session_id)).await
}
