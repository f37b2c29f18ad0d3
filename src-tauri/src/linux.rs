use std::env;
use std::time::Duration;

const NO_DMABUF: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";

/// Must be called before any thread starts.
pub fn prepare() -> Result<(), &'static str> {
    if ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| env::var_os(name).is_none_or(|value| value.is_empty())) {
        return Err("there is no display. The `runnel` command runs workflows without one.");
    }
    // With no GPU, WebKit's default renderer makes pans and drags several times slower.
    if !has_gpu() && env::var_os(NO_DMABUF).is_none() {
        #[expect(unsafe_code, reason = "WebKit takes this setting from the environment alone")]
        // SAFETY: the process has one thread, so nothing reads the environment meanwhile.
        unsafe {
            env::set_var(NO_DMABUF, "1");
        }
    }
    Ok(())
}

/// Adding an icon succeeds whether or not anything shows it, and GNOME, as it comes, shows none.
pub fn has_tray() -> bool {
    let Ok(bus) = dbus::blocking::Connection::new_session() else { return false };
    let names = bus.with_proxy("org.freedesktop.DBus", "/org/freedesktop/DBus", Duration::from_secs(2));
    let answer = names.method_call("org.freedesktop.DBus", "NameHasOwner", ("org.kde.StatusNotifierWatcher",));
    answer.is_ok_and(|(has_owner,)| has_owner)
}

fn has_gpu() -> bool {
    let devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.into_iter().any(|device| device.file_name().to_string_lossy().starts_with("renderD"))
}
