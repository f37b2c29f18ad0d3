//! Checking and converting workflow files, with no library involved.

mod bundles;

use std::path::{Path, PathBuf};

use runnel_formats::text::Source;
use runnel_formats::{Cause, Container, ReadError, WorkflowFile, flowdrop, write_atomically};
use runnel_model::{Catalog, Diagnostic, Document};
use serde_json::{Map, Value};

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
    let mut diagnostics = runnel_compiler::check(file.document(), catalog);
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
    let source = Source::read(path)?;
    source.value().as_object().cloned().ok_or_else(|| {
        let cause =
            Cause::Shape(format!("it must hold an object, but holds {}", runnel_model::value::kind(source.value())));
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
/// its text is kept, and its sub-workflows are looked for beside it, then through `library`.
pub fn export(
    document: &Document,
    origin: Option<(&WorkflowFile, &Path)>,
    (path, export): (&Path, Export),
    catalog: &Catalog,
    library: &dyn Fn(&str) -> Option<Document>,
) -> Result<()> {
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
        (Export::Bundle, _) => {
            let find =
                |id: &str| origin.and_then(|(_, path)| workflow_beside(path, id, catalog)).or_else(|| library(id));
            write_atomically(path, bundles::pack(document, catalog, &find)?.render(catalog).as_bytes())
        }
    };
    written.map_err(|source| Error::Write { path: path.to_owned(), source })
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
}
