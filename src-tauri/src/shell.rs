//! What the system adds around the webview: the menu bar, and files dropped on the window.
//!
//! The UI has the list of commands, and describes the menus. What happens here reaches it through one channel, so the
//! window needs no permission to listen to events.

use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::ipc::Channel;
use tauri::menu::{IsMenuItem, Menu, MenuEvent, MenuItem, MenuItemKind, PredefinedMenuItem, Submenu};
use tauri::{AppHandle, DragDropEvent, Manager, Window, WindowEvent, Wry};

/// Tells the menu bar's items from those of any other menu.
const COMMAND_PREFIX: &str = "command:";

#[derive(Debug, Clone, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ShellEvent {
    Command { id: String },
    FilesOver { over: bool },
    FilesDropped { paths: Vec<String> },
}

#[derive(Debug, Clone, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum MenuEntry {
    Command { id: String, label: String, accelerator: Option<String>, enabled: bool },
    Submenu { label: String, entries: Vec<MenuEntry> },
    Separator,
}

#[derive(Default)]
pub struct Shell(Mutex<Option<Channel<ShellEvent>>>);

impl Shell {
    fn tell(&self, event: ShellEvent) {
        // Before the UI listens, there is nobody to tell.
        if let Some(listener) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            _ = listener.send(event);
        }
    }
}

pub fn on_menu_event(app: &AppHandle, event: MenuEvent) {
    if let Some(id) = event.id().as_ref().strip_prefix(COMMAND_PREFIX) {
        app.state::<Shell>().tell(ShellEvent::Command { id: id.to_owned() });
    }
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    let WindowEvent::DragDrop(drag) = event else { return };
    window.state::<Shell>().tell(match drag {
        DragDropEvent::Enter { .. } => ShellEvent::FilesOver { over: true },
        DragDropEvent::Leave => ShellEvent::FilesOver { over: false },
        DragDropEvent::Drop { paths, .. } => {
            ShellEvent::FilesDropped { paths: paths.iter().map(|path| path.to_string_lossy().into_owned()).collect() }
        }
        _ => return,
    });
}

#[tauri::command]
#[specta::specta]
pub fn listen_to_shell(shell: tauri::State<'_, Shell>, events: Channel<ShellEvent>) {
    *shell.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(events);
}

#[tauri::command]
#[specta::specta]
pub fn quit(app: AppHandle) {
    app.exit(0);
}

/// So that the title bar and the menus match the page. `None` follows the system.
#[tauri::command]
#[specta::specta]
pub fn dress_window(window: Window, title: String, dark: Option<bool>) -> Result<(), String> {
    let theme = dark.map(|dark| if dark { tauri::Theme::Dark } else { tauri::Theme::Light });
    window.set_title(&title).and_then(|()| window.set_theme(theme)).map_err(|error| error.to_string())
}

#[tauri::command]
#[specta::specta]
pub fn set_menus(app: AppHandle, menus: Vec<MenuEntry>) -> Result<(), String> {
    show(&app, &menus).map_err(|error| error.to_string())
}

/// A bar that is there is changed in place: a new one would make the window jump.
fn show(app: &AppHandle, menus: &[MenuEntry]) -> tauri::Result<()> {
    let Some(bar) = app.menu().filter(|bar| bar.get(COMMAND_PREFIX).is_some()) else {
        return app.set_menu(new_bar(app, menus)?).map(drop);
    };
    let shown = bar.items()?;
    let shown =
        shown.iter().filter_map(|item| item.as_submenu()).filter(|menu| menu.id().as_ref().starts_with(COMMAND_PREFIX));
    for (menu, wanted) in shown.zip(menus) {
        if let MenuEntry::Submenu { entries, .. } = wanted
            && !enable_as(menu, entries)?
        {
            while menu.remove_at(0)?.is_some() {}
            entries.iter().try_for_each(|entry| menu.append(&*item(app, entry)?))?;
        }
    }
    Ok(())
}

/// Tells whether the menu has these very entries, so that no more was needed. It may be open, and keeps its place.
fn enable_as(menu: &Submenu<Wry>, entries: &[MenuEntry]) -> tauri::Result<bool> {
    let items = menu.items()?;
    for (item, entry) in items.iter().zip(entries) {
        let is_same = match (item, entry) {
            (MenuItemKind::MenuItem(item), MenuEntry::Command { id, enabled, .. }) => {
                item.set_enabled(*enabled)?;
                item.id().as_ref().strip_prefix(COMMAND_PREFIX) == Some(id)
            }
            (MenuItemKind::Submenu(inner), MenuEntry::Submenu { entries, .. }) => enable_as(inner, entries)?,
            (item, _) => matches!(item, MenuItemKind::Predefined(_)),
        };
        if !is_same {
            return Ok(false);
        }
    }
    Ok(items.len() == entries.len())
}

fn new_bar(app: &AppHandle, menus: &[MenuEntry]) -> tauri::Result<Menu<Wry>> {
    let bar = Menu::new(app)?;
    // macOS keeps About, Hide and Quit in a first menu of the app's own.
    if cfg!(target_os = "macos")
        && let Some(own) = Menu::default(app)?.remove_at(0)?
    {
        bar.append(&own)?;
    }
    for (index, menu) in menus.iter().enumerate() {
        if let MenuEntry::Submenu { label, entries } = menu {
            let id = if index == 0 { COMMAND_PREFIX.to_owned() } else { format!("{COMMAND_PREFIX}{index}") };
            let menu = Submenu::with_id(app, id, label, true)?;
            entries.iter().try_for_each(|entry| menu.append(&*item(app, entry)?))?;
            bar.append(&menu)?;
        }
    }
    Ok(bar)
}

fn item(app: &AppHandle, entry: &MenuEntry) -> tauri::Result<Box<dyn IsMenuItem<Wry>>> {
    // An ampersand would mark the next letter as the item's key.
    let plain = |label: &str| label.replace('&', "&&");
    Ok(match entry {
        MenuEntry::Separator => Box::new(PredefinedMenuItem::separator(app)?),
        // On macOS the clipboard's keys reach a webview only through the system's own items.
        MenuEntry::Command { id, .. }
            if cfg!(target_os = "macos") && ["cut", "copy", "paste", "selectAll"].contains(&&**id) =>
        {
            Box::new(match id.as_str() {
                "cut" => PredefinedMenuItem::cut(app, None)?,
                "copy" => PredefinedMenuItem::copy(app, None)?,
                "paste" => PredefinedMenuItem::paste(app, None)?,
                _ => PredefinedMenuItem::select_all(app, None)?,
            })
        }
        MenuEntry::Command { id, label, accelerator, enabled } => Box::new(MenuItem::with_id(
            app,
            format!("{COMMAND_PREFIX}{id}"),
            plain(label),
            *enabled,
            accelerator.as_deref(),
        )?),
        MenuEntry::Submenu { label, entries } => {
            let menu = Submenu::new(app, plain(label), !entries.is_empty())?;
            entries.iter().try_for_each(|entry| menu.append(&*item(app, entry)?))?;
            Box::new(menu)
        }
    })
}
