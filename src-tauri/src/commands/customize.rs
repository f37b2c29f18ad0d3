use runnel_service::Service;
use runnel_service::customize::{LaneDraft, LaneEntry, NodeTypeDraft, NodeTypeEntry, NodeTypePreview, Theme};

use super::{Answer, State};

#[tauri::command]
#[specta::specta]
pub async fn theme(backend: State<'_>) -> Answer<Theme> {
    backend.ask(Service::theme).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_theme(backend: State<'_>, theme: Theme) -> Answer<()> {
    backend.ask(move |service| service.set_theme(theme)).await
}

#[tauri::command]
#[specta::specta]
pub async fn list_node_types(backend: State<'_>) -> Answer<Vec<NodeTypeEntry>> {
    backend.ask(Service::list_node_types).await
}

#[tauri::command]
#[specta::specta]
pub async fn node_type_draft(backend: State<'_>, id: String) -> Answer<NodeTypeDraft> {
    backend.ask(move |service| service.node_type_draft(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn new_node_type_draft(backend: State<'_>, processor: String) -> Answer<NodeTypeDraft> {
    backend.ask(move |service| service.new_node_type_draft(&processor)).await
}

#[tauri::command]
#[specta::specta]
pub async fn preview_node_type(backend: State<'_>, draft: NodeTypeDraft) -> Answer<NodeTypePreview> {
    backend.ask(move |service| service.preview_node_type(&draft)).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_node_type(backend: State<'_>, draft: NodeTypeDraft) -> Answer<()> {
    backend.ask(move |service| service.save_node_type(&draft)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_node_type(backend: State<'_>, id: String) -> Answer<()> {
    backend.ask(move |service| service.remove_node_type(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn list_lanes(backend: State<'_>) -> Answer<Vec<LaneEntry>> {
    backend.ask(Service::list_lanes).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_lane(backend: State<'_>, draft: LaneDraft) -> Answer<()> {
    backend.ask(move |service| service.save_lane(&draft)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_lane(backend: State<'_>, id: String) -> Answer<()> {
    backend.ask(move |service| service.remove_lane(&id)).await
}
