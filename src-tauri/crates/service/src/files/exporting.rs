//! Writing a workflow in a format of the user's choice.

use std::path::Path;

use runnel_formats::{Container, Format, WorkflowFile, flowdrop, foreign, write_atomically};
use runnel_model::{Catalog, Document};

use super::{beside, bundles};
use crate::{Error, Result};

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
