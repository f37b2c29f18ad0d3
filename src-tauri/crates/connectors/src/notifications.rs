//! Desktop notifications. The app brings its own way of showing them; a terminal asks the system's program, so that
//! the command line links to no desktop library.

use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// Takes a title and a body, both plain text. It may block. `Err` says why nothing was shown.
pub type Presenter = fn(&str, &str) -> Result<(), String>;

static PRESENTER: OnceLock<Presenter> = OnceLock::new();

/// The first call counts.
pub fn present_with(presenter: Presenter) {
    let _ = PRESENTER.set(presenter);
}

pub fn presenter() -> Presenter {
    PRESENTER.get().copied().unwrap_or(through_system_program)
}

/// Linux's notification services read a body as markup.
pub fn as_body(text: &str) -> String {
    if cfg!(target_os = "linux") { text.replace('&', "&amp;").replace('<', "&lt;") } else { text.to_owned() }
}

const APPLE_SCRIPT: &str = "on run texts\ndisplay notification (item 2 of texts) with title (item 1 of texts)\nend run";
/// The texts come in variables, since PowerShell reads its arguments as code.
const POWERSHELL_SCRIPT: &str = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; \
    $icon = New-Object Windows.Forms.NotifyIcon -Property @{Icon = [Drawing.SystemIcons]::Information; Visible = $true}; \
    $icon.ShowBalloonTip(5000, $env:notice_title, $env:notice_body + ' ', 'None'); Start-Sleep 3; $icon.Dispose()";

fn through_system_program(title: &str, body: &str) -> Result<(), String> {
    let program = match std::env::consts::OS {
        "macos" => "osascript",
        "windows" => "powershell",
        _ => "notify-send",
    };
    let mut command = Command::new(program);
    match program {
        "osascript" => command.args(["-e", APPLE_SCRIPT, "--", title, body]),
        "powershell" => command
            .args(["-NoProfile", "-NonInteractive", "-Command", POWERSHELL_SCRIPT])
            .envs([("notice_title", title), ("notice_body", body)]),
        // It also reads backslashes as escapes.
        _ => command.args(["--app-name", "Runnel", "--", title, &as_body(body).replace('\\', "\\\\")]),
    };
    match command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("{program} found no desktop to show it on")),
        Err(_) => Err(format!("outside the app that takes the program {program}, which is not installed")),
    }
}
