use std::fs;
use std::path::{Path, PathBuf};

use runnel_connectors::files::{FileAccess, PathError, Use, real_path};

/// `granted/` may be read, and `granted/out/` written. `other/` holds `private.txt`.
fn place() -> (tempfile::TempDir, PathBuf, FileAccess) {
    let temporary = tempfile::tempdir().unwrap();
    let root = real_path(temporary.path()).unwrap();
    ["granted/out", "other"].iter().for_each(|folder| fs::create_dir_all(root.join(folder)).unwrap());
    fs::write(root.join("other/private.txt"), "").unwrap();
    let access = FileAccess {
        granted: vec![(Use::Read, root.join("granted")), (Use::Write, root.join("granted/out"))],
        closed: vec![root.join("granted/runnel.db")],
        folder: Some(root.join("granted")),
    };
    (temporary, root, access)
}

fn needed(access: &FileAccess, path: &str, wanted: Use) -> String {
    match access.check(Path::new(path), wanted) {
        Err(PathError::NotGranted { grant, .. }) => grant,
        other => panic!("{path}: {other:?}"),
    }
}

#[test]
fn a_path_is_judged_by_where_it_leads() {
    let (_keep, root, access) = place();
    let inside = access.check(Path::new("./new/../out/deep/a.txt"), Use::Write).unwrap();
    assert_eq!(inside, root.join("granted/out/deep/a.txt"));
    let other = format!("read:{}", root.join("other").display());
    assert_eq!(needed(&access, "../other/private.txt", Use::Read), other);
    assert_eq!(needed(&access, "missing/../../other/private.txt", Use::Read), other);
    assert!(needed(&access, "../granted-too/a.txt", Use::Read).ends_with("granted-too"));
    assert_eq!(needed(&access, "a.txt", Use::Write), format!("write:{}", root.join("granted").display()));
}

#[cfg(unix)]
#[test]
fn a_link_opens_nothing_outside_a_grant() {
    use std::os::unix::fs::symlink;
    let (_keep, root, mut access) = place();
    for (name, target) in [("folder", "../../other"), ("dangling", "../../other/new.txt"), ("circle", "circle")] {
        symlink(target, root.join("granted/out").join(name)).unwrap();
    }
    let other = format!("write:{}", root.join("other").display());
    for path in ["out/folder/private.txt", "out/folder/new.txt", "out/dangling", "out/missing/../dangling"] {
        assert_eq!(needed(&access, path, Use::Write), other, "{path}");
    }
    // `..` leaves the folder that the link leads to, not the one that holds it.
    assert_eq!(needed(&access, "out/folder/../x", Use::Write), format!("write:{}", root.display()));
    assert!(matches!(access.check(Path::new("out/circle"), Use::Write), Err(PathError::Unusable { .. })));

    access.granted = vec![(Use::Write, root.join("granted/out/dangling"))];
    assert_eq!(needed(&access, "out/dangling", Use::Write), other);
}

#[test]
fn the_apps_own_data_and_paths_that_lead_nowhere_are_refused() {
    let (_keep, _, mut access) = place();
    let check = |access: &FileAccess, path: &str| access.check(Path::new(path), Use::Read).unwrap_err();
    assert!(matches!(check(&access, "runnel.db-wal"), PathError::Closed(_)));
    assert!(matches!(check(&access, ""), PathError::Empty));
    assert!(matches!(check(&access, "a\0b"), PathError::Unusable { .. }));
    access.folder = None;
    assert!(matches!(check(&access, "a.txt"), PathError::Relative(_)));
}
