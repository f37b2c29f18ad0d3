//! Checking and converting workflow files, with no library involved.

mod bundles;

use std::path::{Path, PathBuf};

use runnel_formats::text::Source;
use runnel_formats::{Cause, Container, ReadError, WorkflowFile, flowdrop, write_atomically};
use runnel_model::{Catalog, Diagnostic, Document};
use serde_json::{Map, Value};

pub(crate) use bundles::saved;
pub use bundles::{ImportRefusal, Imported, Trust};

use crate::{Error, Result};

pub struct CheckedFile {
    pub file: WorkflowFile,
    /// With their lines.
    pub diagnostics: Vec<Diagnostic>,
}

impl CheckedFile {
    pub fn is_valid(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

pub fn check(path: &Path, catalog: &Catalog) -> Result<CheckedFile, ReadError> {
    let file = WorkflowFile::read(path, catalog)?;
    let mut diagnostics = runnel_compiler::check(file.document(), &beside(path, catalog));
    file.add_lines(&mut diagnostics);
    Ok(CheckedFile { file, diagnostics })
}

/// A folder stands for the workflows in it, at any depth; anything else for itself.
pub fn workflows_at(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let refuse = |cause| ReadError { cause, path: Some(path.to_owned()), line: None };
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    match flowdrop::find_workflows(path) {
        Ok(found) if found.is_empty() => Err(refuse(Cause::Shape("there is no workflow in this folder".to_owned()))),
        Ok(found) => Ok(found),
        Err(error) => Err(refuse(Cause::Io(error.to_string()))),
    }
}

/// A file that holds one object, such as a run's inputs.
pub fn read_object(path: &Path) -> Result<Map<String, Value>, ReadError> {
    read_as(path, "an object", |value| value.as_object().cloned())
}

/// A file that holds one list, such as a run's answers.
pub fn read_list(path: &Path) -> Result<Vec<Value>, ReadError> {
    read_as(path, "a list", |value| value.as_array().cloned())
}

fn read_as<T>(path: &Path, wanted: &str, take: fn(&Value) -> Option<T>) -> Result<T, ReadError> {
    let source = Source::read(path)?;
    take(source.value()).ok_or_else(|| {
        let cause =
            Cause::Shape(format!("it must hold {wanted}, but holds {}", runnel_model::value::kind(source.value())));
        ReadError { cause, path: Some(path.to_owned()), line: None }
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Export {
    File(Container),
    /// JSON in which each node carries its type's full metadata, which FlowDrop's own editor draws it from.
    EditorJson,
    /// The workflow with its node types and the workflows it calls.
    Bundle,
}

/// Writes a workflow, valid or not. `origin` is the file it was read from and where that is: in the same container
/// its text is kept, and its sub-workflows are looked for beside it first.
pub fn export(
    document: &Document,
    origin: Option<(&WorkflowFile, &Path)>,
    (path, export): (&Path, Export),
    catalog: &Catalog,
) -> Result<()> {
    let catalog = &origin.map_or_else(|| catalog.clone(), |(_, path)| beside(path, catalog));
    let written = match (export, origin) {
        (Export::File(container), Some((file, _))) if file.container() == container => {
            file.write_copy(document, path, catalog)
        }
        (Export::File(container), _) => flowdrop::write(document, path, container, catalog),
        (Export::EditorJson, _) => {
            let mut enriched = document.clone();
            catalog.for_document(document).enrich(&mut enriched);
            flowdrop::write(&enriched, path, Container::Json, catalog)
        }
        (Export::Bundle, _) => write_atomically(path, bundles::pack(document, catalog)?.render(catalog).as_bytes()),
    };
    written.map_err(|source| Error::Write { path: path.to_owned(), source })
}

/// The catalog for a workflow in `file`: those that it calls are looked for beside it, then in the library.
pub fn beside(file: &Path, catalog: &Catalog) -> Catalog {
    let (file, reading) = (file.to_owned(), catalog.clone());
    catalog.clone().with_workflows(move |id| workflow_beside(&file, id, &reading))
}

/// The workflow with this id in the folder of `file`.
pub fn workflow_beside(file: &Path, id: &str, catalog: &Catalog) -> Option<Document> {
    // The id comes from a file, and must not steer where we read.
    if id.contains(['/', '\\']) {
        return None;
    }
    let named = [Container::Json, Container::Yaml].map(|container| file.with_file_name(container.file_name(id)));
    named
        .iter()
        .filter_map(|path| WorkflowFile::read(path, catalog).ok())
        .map(WorkflowFile::into_document)
        .find(|found| found.id() == id)
        .or_else(|| {
            // A file need not be named after its id.
            let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let mut others: Vec<_> = folder
                .read_dir()
                .ok()?
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| path.to_string_lossy().to_lowercase().ends_with(".flow.json"))
                .collect();
            others.sort();
            others
                .iter()
                .filter_map(|path| WorkflowFile::read(path, catalog).ok())
                .map(WorkflowFile::into_document)
                .find(|found| found.id() == id)
        })
}
