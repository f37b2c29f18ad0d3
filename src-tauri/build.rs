fn main() {
    // The UI is embedded, and its files get new names when it is rebuilt.
    println!("cargo::rerun-if-changed=../ui/dist");
    tauri_build::build();
}
