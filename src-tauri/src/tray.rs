//! While a trigger or the API is on, closing the window leaves the app in the tray.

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
    // Linux's tray library is loaded only now, and panics if it is not installed.
    let has_icon =
        app.tray_by_id(TRAY).is_some() || matches!(catch_unwind(AssertUnwindSafe(|| add_icon(app))), Ok(Ok(())));
    if has_icon && window.hide().is_ok() {
        api.prevent_close();
        notifications::show(
            "Runnel is still running".into(),
            "Its triggers and its API go on. Quit it from its tray icon.".into(),
        );
    } else {
        eprintln!("There is no tray to stay in, so no trigger fires until Runnel is opened again.");
    }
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
