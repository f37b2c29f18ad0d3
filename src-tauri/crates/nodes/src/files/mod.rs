//! Nodes that use the user's files. Every path goes through [`Place`], and so through the grants.

pub mod list_files;
pub mod move_file;
pub mod output_folder;
pub mod read_file;
pub mod read_table;
pub mod sqlite;
pub mod write_file;
pub mod write_table;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use runnel_connectors::files::{FileAccess, PathError, Use};
use runnel_model::Effect;

use crate::support::prelude::*;
use crate::support::schema::Property;

const MAX_FILE_BYTES: u64 = 256 << 20;

fn spec(name: &str, parameters: Value, outputs: Value) -> ProcessorSpec {
    ProcessorSpec::new(&format!("runnel:{name}"), parameters, outputs).with_effect(Effect::External)
}

/// `chooser` is `file`, `new_file` or `folder`. Choosing the path, or naming it as a run's input, grants these `uses`.
fn path_property(title: &str, description: &str, chooser: &str, uses: &[Use]) -> Property {
    let uses: Vec<_> = uses.iter().map(|each| each.word()).collect();
    schema::text(title, description).widget(chooser).with("x-grants", uses).with("x-plain-text", "path")
}

/// For a node whose `path` may start in a folder that comes on a wire.
fn folder_property() -> Property {
    let description = "Where a relative path starts. When empty, that is the workflow's own folder.";
    path_property("In folder", description, "folder", &[Use::Write])
}

/// A path that the parameters name, not yet checked.
struct Place {
    written: PathBuf,
    /// The parameters that it is made of.
    keys: &'static [&'static str],
    access: FileAccess,
}

impl Place {
    fn of(params: &Params, keys: &'static [&'static str], host: &dyn Host) -> Self {
        // Windows puts a path in quotes when it is copied.
        let part =
            |key: &&str| runnel_connectors::files::with_home(Path::new(params.text(key).trim().trim_matches('"')));
        let is_named = keys.last().is_some_and(|key| !part(key).as_os_str().is_empty());
        let written = if is_named { keys.iter().map(part).collect() } else { PathBuf::new() };
        Self { written, keys, access: host.file_access() }
    }

    /// So that the grant that it may need is for this folder, and not for the one around it.
    fn as_folder(&self) -> Self {
        Self { written: self.written.join(""), keys: self.keys, access: self.access.clone() }
    }

    fn check(&self, wanted: Use) -> Result<PathBuf, NodeError> {
        self.check_other(&self.written, wanted)
    }

    /// For a path that follows from this one, such as a file in this folder.
    fn check_other(&self, path: &Path, wanted: Use) -> Result<PathBuf, NodeError> {
        self.access.check(path, wanted).map_err(|cause| {
            let error = NodeError::new(cause.to_string());
            match cause {
                PathError::NotGranted { grant, .. } => {
                    error.with_code(PATH_NOT_ALLOWED).with_details(json!({"grant": grant, "parameters": self.keys}))
                }
                PathError::Closed(_) => error.with_code(PATH_NOT_ALLOWED),
                _ => error.with_code("INVALID_PATH"),
            }
        })
    }
}

/// Nothing has been done yet. If a grant would help, `details` has it, and the `parameters` that make up the path.
pub const PATH_NOT_ALLOWED: &str = "PATH_NOT_ALLOWED";

/// `verb` completes "cannot be".
fn io_failure(path: &Path, verb: &str, error: &io::Error) -> NodeError {
    let (cause, code) = match error.kind() {
        io::ErrorKind::NotFound => ("there is no such file or folder".to_owned(), "FILE_NOT_FOUND"),
        io::ErrorKind::AlreadyExists => ("a file of that name is there already".to_owned(), "FILE_EXISTS"),
        _ => (error.to_string(), "FILE_ERROR"),
    };
    NodeError::new(format!("{} cannot be {verb}: {cause}.", path.display())).with_code(code)
}

/// Names the file in an error about its content.
fn in_file(path: &Path) -> impl Fn(NodeError) -> NodeError {
    move |error| NodeError { message: format!("{}: {}", path.display(), error.message), ..error }
}

/// A pipe or a device could keep a node waiting for ever.
fn require_file(metadata: &fs::Metadata) -> io::Result<()> {
    match metadata.is_dir() {
        true => Err(io::Error::other("it is a folder")),
        false if !metadata.is_file() => Err(io::Error::other("it is not an ordinary file")),
        false => Ok(()),
    }
}

fn read_whole(path: &Path) -> Result<Vec<u8>, NodeError> {
    let read = || {
        require_file(&fs::metadata(path)?)?;
        let mut bytes = Vec::new();
        match File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 {
            ..=MAX_FILE_BYTES => Ok(bytes),
            _ => Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20))),
        }
    };
    read().map_err(|error| io_failure(path, "read", &error))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum IfExists {
    Replace,
    Fail,
    /// As `report (2).csv`.
    KeepBoth,
    Append,
}

/// Writes the whole file or nothing, with any folders that it needs. Gives where it went.
fn write_whole(place: &Place, if_exists: IfExists, bytes: &[u8]) -> Result<PathBuf, NodeError> {
    let path = place.check(Use::Write)?;
    let failed = |error| io_failure(&path, "written", &error);
    let existing = fs::metadata(&path).ok();
    existing.iter().try_for_each(require_file).map_err(failed)?;
    path.parent().map(fs::create_dir_all).transpose().map_err(failed)?;
    match if_exists {
        IfExists::Append if existing.is_some() => append(&path, bytes).map_err(failed)?,
        IfExists::Replace => runnel_formats::write_atomically(&path, bytes).map_err(failed)?,
        _ => {
            let create = |path: &Path| runnel_formats::create_atomically(path, bytes);
            return under_free_name(place, &path, if_exists == IfExists::KeepBoth, create);
        }
    }
    Ok(path)
}

/// In place, so that two runs that add to one log lose neither's lines. A failed write is taken back.
fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use io::Write;
    let mut file = File::options().read(true).append(true).open(path)?;
    file.lock()?;
    let length = file.metadata()?.len();
    file.write_all(bytes).and_then(|()| file.sync_all()).inspect_err(|_| _ = file.set_len(length))
}

/// `create` must fail with `AlreadyExists` rather than replace anything.
fn under_free_name(
    place: &Place,
    path: &Path,
    may_number: bool,
    create: impl Fn(&Path) -> io::Result<()>,
) -> Result<PathBuf, NodeError> {
    let (mut candidate, mut number) = (path.to_owned(), 1);
    loop {
        match create(&candidate) {
            Ok(()) => return Ok(candidate),
            Err(error) if may_number && error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(io_failure(&candidate, "written", &error)),
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let extension = path.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
        candidate = place.check_other(&path.with_file_name(format!("{stem} ({number}){extension}")), Use::Write)?;
    }
}

fn shown(path: &Path) -> Value {
    path.to_string_lossy().into()
}

fn path_output() -> Property {
    schema::text("Path", "The file's full path.")
}
