//! The reader is compiled in by itself, since its crate would bring every node's libraries along.

#![no_main]

#[allow(dead_code)]
#[path = "../../src-tauri/crates/nodes/src/network/curl.rs"]
mod curl;

libfuzzer_sys::fuzz_target!(|command: &str| {
    let Ok(read) = curl::read(command, &|_, _| true) else { return };
    for (name, _) in &read.secrets {
        let reference = format!("${{{{ secrets.{name} }}}}");
        assert!(runnel_model::secret::references(&reference).next().is_some(), "{name} is no name for a secret");
    }
});
