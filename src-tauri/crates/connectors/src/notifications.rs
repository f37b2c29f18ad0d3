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

fn through_system_program(title: &str, body: &str) -> Result<(), String> {
    const SCRIPT: &str = "on run texts\ndisplay notification (item 2 of texts) with title (item 1 of texts)\nend run";
    let (program, options, body) = if cfg!(target_os = "macos") {
        ("osascript", ["-e", SCRIPT, "--"], body.to_owned())
    } else {
        // It also reads backslashes as escapes.
        ("notify-send", ["--app-name", "Runnel", "--"], as_body(body).replace('\\', "\\\\"))
    };
    let mut command = Command::new(program);
    command.args(options).args([title, &body]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("{program} found no desktop to show it on")),
        Err(_) => Err(format!("outside the app that takes the program {program}, which is not installed")),
    }
}
