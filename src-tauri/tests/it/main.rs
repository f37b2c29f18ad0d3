use std::fs;
use std::path::Path;

use specta_typescript::Typescript;

/// When they are not, it writes the fresh ones, so that the next run passes.
#[test]
fn the_typescript_bindings_are_fresh() {
    let committed = Path::new("../ui/src/backend/bindings.ts");
    let folder = tempfile::tempdir().unwrap();
    let generated = folder.path().join("bindings.ts");
    runnel_desktop_shell::bindings().export(Typescript::default(), &generated).unwrap();

    let fresh = fs::read_to_string(generated).unwrap();
    if fs::read_to_string(committed).unwrap_or_default().replace("\r\n", "\n") != fresh {
        fs::write(committed, fresh).unwrap();
        panic!("ui/src/backend/bindings.ts was stale and has been written anew. Commit it.");
    }
}
