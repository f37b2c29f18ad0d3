#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// The UI is embedded here and not in the library, so that a change to it does not compile the commands again.
fn main() -> ExitCode {
    runnel_desktop_shell::run(tauri::generate_context!())
}
