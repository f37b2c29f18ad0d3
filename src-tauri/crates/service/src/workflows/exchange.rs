//! Workflows on their way in and out: a file or a bundle to open, a copy to export.

use std::path::Path;

use runnel_formats::Container;

use super::WorkflowError;
use super::drafts::Draft;
use super::library::{display_name, slug};
use super::views::{FileFormat, FileKind, OpenedFile};
use crate::files::{self, Export, ImportRefusal, Trust};
use crate::{Error, Service};

impl FileFormat {
    fn export(self) -> Export {
        match self {
            Self::Json => Export::File(Container::Json),
            Self::Yaml => Export::File(Container::Yaml),
            Self::EditorJson => Export::EditorJson,
            Self::Bundle => Export::Bundle,
        }
    }
}

impl Service {
    /// A workflow file is opened and stays linked; a bundle is imported.
    pub fn open_or_import(&self, path: &Path) -> Result<OpenedFile, Error> {
        if !Self::is_bundle(path) {
            let id = self.open_workflow_file(path)?;
            self.note_file_of(&id)?;
            return Ok(OpenedFile::Workflow { id });
        }
        match self.import_bundle(path, Trust::NotConfirmed) {
            Err(Error::Import(ImportRefusal::Untrusted { publisher })) => {
                let path = path.to_str().ok_or_else(|| WorkflowError::PathNotText(path.to_owned()))?;
                Ok(OpenedFile::Untrusted { path: path.to_owned(), publisher })
            }
            imported => Ok(OpenedFile::Workflow { id: imported?.id }),
        }
    }

    /// Gives the id of the bundle's workflow.
    pub fn import_confirmed(&self, path: &Path, always_trust: bool) -> Result<String, Error> {
        Ok(self.import_bundle(path, if always_trust { Trust::Always } else { Trust::Once })?.id)
    }

    /// The ways to write a workflow. The first is the one that it is in now.
    pub fn file_kinds(&self, id: &str) -> Result<Vec<FileKind>, Error> {
        let document = self.draft_document(id)?;
        let name = slug(display_name(&document));
        let mut kinds = [
            (
                FileFormat::Json,
                "Runnel file",
                Container::Json.file_name(&name),
                "One JSON file, fit for version control.",
            ),
            (
                FileFormat::Yaml,
                "FlowDrop YAML",
                Container::Yaml.file_name(&slug(document.id())),
                "Drupal's configuration format. Node types that came with the workflow are written beside it.",
            ),
            (
                FileFormat::EditorJson,
                "FlowDrop editor JSON",
                format!("{name}.json"),
                "Each node carries its type's ports, which FlowDrop's own editor needs to draw it.",
            ),
            (
                FileFormat::Bundle,
                "Bundle",
                format!("{name}.bundle.json"),
                "With every node type it uses and every workflow it calls, for another machine.",
            ),
        ];
        if self.link_of(id)?.is_some_and(|link| Container::of_extension(link.path.as_ref()) == Some(Container::Yaml)) {
            kinds.swap(0, 1);
        }
        let kind = |(format, label, suggested_name, description): (_, &str, _, &str)| FileKind {
            format,
            label: label.to_owned(),
            description: description.to_owned(),
            suggested_name,
        };
        Ok(kinds.into_iter().map(kind).collect())
    }

    /// Writes the draft, valid or not. The workflow is not linked to the copy.
    pub fn export_workflow(&self, id: &str, format: FileFormat, path: &Path) -> Result<(), Error> {
        let (container, expected) =
            if format == FileFormat::Yaml { (Container::Yaml, ".yml") } else { (Container::Json, ".json") };
        // A reader goes by the extension, and could not read the file.
        if Container::of_extension(path).is_some_and(|named| named != container) {
            return Err(WorkflowError::WrongExtension { path: path.to_owned(), expected }.into());
        }
        self.write_copy(&self.draft(id)?, path, format.export())
    }

    pub(super) fn write_copy(&self, draft: &Draft, path: &Path, export: Export) -> Result<(), Error> {
        let (file, link) = (self.linked_source(&draft.id)?, self.link_of(&draft.id)?);
        let origin = file.as_ref().zip(link.as_ref().map(|link| Path::new(&link.path)));
        files::export(&draft.document, origin, (path, export), &self.catalog()?)
    }
}
