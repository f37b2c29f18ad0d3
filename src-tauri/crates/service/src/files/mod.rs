//! Checking and converting workflow files, with no library involved.

mod bundles;

use std::path::{Path, PathBuf};

use runnel_formats::text::Source;
use runnel_formats::{Cause, Container, Format, ReadError, WorkflowFile, flowdrop, foreign, write_atomically};
use runnel_model::{Catalog, Diagnostic, Document};
use serde_json::{Map, Value, json};

pub use bundles::{ImportRefusal, Imported, Trust};
pub(crate) use bundles::{is_well_formed_id, saved};

use crate::{Error, Result};

pub struct CheckedFile {
    pub file: WorkflowFile,
    /// With their lines.
    pub diagnostics: Vec<Diagnostic>,
}

impl CheckedFile {
    /// Of a WorkRail file: the oldest that accepts it.
    pub fn schema_version(&self) -> Option<&'static str> {
        let WorkflowFile::Foreign(file) = &self.file else { return None };
        runnel_formats::workrail::schema_version(file.native()).filter(|_| self.file.format() == Format::Workrail)
    }

    pub fn is_valid(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// For programs.
    pub fn as_json(&self) -> Value {
        let locator = |diagnostic: &Diagnostic| match (&diagnostic.pointer, self.file.format()) {
            (Some(pointer), _) => pointer.locator.clone(),
            (None, Format::Flowdrop) => diagnostic.target.locator(),
            (None, _) => String::new(),
        };
        let entry = |diagnostic: &Diagnostic| {
            json!({
                "code": diagnostic.code,
                "severity": diagnostic.severity,
                "message": diagnostic.message,
                "locator": locator(diagnostic),
                "line": diagnostic.line,
                "rule": diagnostic.rule,
                "fix": diagnostic.fix.as_ref().map(|fix| &fix.title),
            })
        };
        let diagnostics: Value = self.diagnostics.iter().map(entry).collect();
        let mut result = json!({"format": self.file.format(), "valid": self.is_valid(), "diagnostics": diagnostics});
        self.schema_version().inspect(|version| result["schema_version"] = json!(version));
        result
    }

    pub(crate) fn of(file: WorkflowFile, catalog: &Catalog) -> Self {
        let mut diagnostics = match &file {
            WorkflowFile::Flowdrop(own) => runnel_compiler::check(own.document(), catalog),
            WorkflowFile::Foreign(other) => {
                crate::foreign::with_errors_of_graph(other.check(), other.document(), catalog)
            }
        };
        file.add_lines(&mut diagnostics);
        Self { file, diagnostics }
    }
}

/// With no `format`, the content tells it.
pub fn check(path: &Path, format: Option<Format>, catalog: &Catalog) -> Result<CheckedFile, ReadError> {
    Ok(CheckedFile::of(WorkflowFile::read_as(path, format, catalog)?, &beside(path, catalog)))
}

/// As `check`, for a workflow that is in no file.
pub fn check_text(text: &str, format: Option<Format>, catalog: &Catalog) -> Result<CheckedFile, ReadError> {
    Ok(CheckedFile::of(WorkflowFile::from_bytes_as(text.as_bytes(), None, format, catalog)?, catalog))
}

/// As `CheckedFile::as_json`, for what could not be read.
pub fn unreadable_as_json(error: &ReadError, line: Option<u32>) -> Value {
    let diagnostic = json!({"code": error.cause.code(), "severity": "error", "message": error.to_string(), "locator": "", "line": line});
    json!({"format": null, "valid": false, "diagnostics": [diagnostic]})
}

/// A folder stands for the workflows in it, at any depth; anything else for itself.
pub fn workflows_at(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let refuse = |cause| ReadError { cause, path: Some(path.to_owned()), line: None };
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    match runnel_formats::find_workflows(path) {
        Ok(found) if found.is_empty() => Err(refuse(Cause::Shape("there is no workflow in this folder".to_owned()))),
        Ok(found) => Ok(found),
        Err(error) => Err(refuse(Cause::Io(error.to_string()))),
    }
}

/// A file that holds one object, such as a run's inputs.
pub fn read_object(path: &Path) -> Result<Map<String, Value>, ReadError> {
    read_as(path, "an object", |source| source.value().as_object().cloned())
}

/// As `read_object`, for a run of `document`. Where those are evidence, no number in them is rounded.
pub fn read_inputs(path: &Path, document: &Document) -> Result<Map<String, Value>, ReadError> {
    match document.nodes().filter_map(|node| node.node_type_id()).any(|id| Format::of_node_type(id) == Format::Ixo) {
        true => read_as(path, "an object", |source| source.exact_value().as_object().cloned()),
        false => read_object(path),
    }
}

/// A file that holds one list, such as a run's answers. A number that would be rounded is text.
pub fn read_list(path: &Path) -> Result<Vec<Value>, ReadError> {
    read_as(path, "a list", |source| source.exact_value().as_array().cloned())
}

fn read_as<T>(path: &Path, wanted: &str, take: fn(&Source) -> Option<T>) -> Result<T, ReadError> {
    let source = Source::read(path)?;
    take(&source).ok_or_else(|| {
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
    /// One of the other four formats, refused if anything would be lost.
    Foreign(Format),
    /// Such a workflow as strict JSON, without its comments or prose.
    Lossy,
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
    let converted = || foreign::runnable(document.clone());
    let document = &if matches!(export, Export::Foreign(_) | Export::Lossy) { document.clone() } else { converted() };
    let written = match (export, origin) {
        (Export::Foreign(format), _) => {
            write_atomically(path, &in_format(document, format, origin.map(|(file, _)| file), path, catalog)?)
        }
        (Export::Lossy, _) => write_atomically(path, foreign::lossy_json(document)?.as_bytes()),
        (Export::File(container), Some((WorkflowFile::Flowdrop(file), _))) if file.container() == container => {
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

/// The text of `origin` is kept, unless `path` asks for another syntax.
fn in_format(
    document: &Document,
    format: Format,
    origin: Option<&WorkflowFile>,
    path: &Path,
    catalog: &Catalog,
) -> Result<Vec<u8>> {
    let (held, asked) = (foreign::held_to(format, document)?, runnel_formats::text::Syntax::of_extension(path));
    Ok(match origin.filter(|file| file.format() == format) {
        Some(file @ WorkflowFile::Foreign(own)) if asked.is_none() || asked == own.syntax() => {
            file.rewritten(&held, catalog)?
        }
        _ => foreign::render(&held, path)?.into_bytes(),
    })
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
