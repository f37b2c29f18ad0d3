//! While a trigger or the API is on, closing the window leaves the app in the tray, or else minimised.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tauri::menu::MenuBuilder;
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, Manager, Window, WindowEvent};

use crate::commands::Backend;
use crate::notifications;

const TRAY: &str = "runnel";
const OPEN: &str = "tray:open";
const QUIT: &str = "tray:quit";

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else { return };
    let app = window.app_handle();
    if !app.state::<Backend>().has_work_unattended() {
        return;
    }
    api.prevent_close();
    let advice = if has_icon(app) && window.hide().is_ok() {
        "Its triggers and its API go on. Quit it from its tray icon."
    } else {
        // With no icon to bring it back, a hidden window would be out of reach.
        _ = window.minimize();
        "Its triggers and its API go on. There is no tray, so its window is minimised. Quit it from the File menu."
    };
    notifications::show("Runnel is still running".into(), advice.into());
}

fn has_icon(app: &AppHandle) -> bool {
    #[cfg(target_os = "linux")]
    if !crate::linux::has_tray() {
        return false;
    }
    // Linux's tray library is loaded only now, and panics if it is not installed.
    app.tray_by_id(TRAY).is_some() || matches!(catch_unwind(AssertUnwindSafe(|| add_icon(app))), Ok(Ok(())))
}

fn add_icon(app: &AppHandle) -> tauri::Result<()> {
    let menu = MenuBuilder::new(app)
        .text(OPEN, "Open Runnel")
        .separator()
        .text(QUIT, "Quit, and stop the triggers and the API")
        .build()?;
    let mut icon = TrayIconBuilder::with_id(TRAY).tooltip("Runnel").menu(&menu);
    if let Some(picture) = app.default_window_icon() {
        icon = icon.icon(picture.clone());
    }
    let icon = icon.on_menu_event(|app, event| match event.id().as_ref() {
        OPEN => app.webview_windows().values().for_each(|window| _ = window.show().and_then(|()| window.set_focus())),
        QUIT => app.exit(0),
        _ => {}
    });
    icon.build(app).map(drop)
}
