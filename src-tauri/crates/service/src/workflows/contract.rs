//! Keeps a stored contract in step with the inputs and outputs being edited, so that a draft runs by what it declares.

use runnel_compiler::interface::Contract;
use runnel_editor::{DeclaredDetail, Edit, EditError};
use runnel_model::value::text;
use runnel_model::{Catalog, Direction, Document};

use super::drafts::Draft;
use crate::{Error, Service};

pub(super) fn has_contract(document: &Document) -> bool {
    !document.extension(Document::CONTRACT).is_null()
}

/// What the author said of an input. Real files keep it in the contract alone.
pub(super) fn input_details(document: &Document, index: usize) -> (String, bool) {
    let Some(entry) = document.interface(Direction::Input).nth(index) else { return Default::default() };
    let contract = Contract::stored(document);
    let inherited = &contract.fragment(Direction::Input, entry.name())["description"];
    (text(entry.json.get("description").unwrap_or(inherited)).to_owned(), contract.is_required(entry))
}

/// The document with those details on its entries, where a rebuild of the contract finds them.
fn with_details_lifted(document: &Document, catalog: &Catalog) -> Result<Document, EditError> {
    let mut lifted = document.clone();
    for entry in document.manifest(Direction::Input) {
        let (description, required) = input_details(document, entry.index);
        for detail in [DeclaredDetail::Description { description }, DeclaredDetail::Required { required }] {
            let edit = Edit::SetDeclared { side: Direction::Input, index: entry.index as u32, detail };
            lifted = edit.apply(&lifted, catalog)?;
        }
    }
    Ok(lifted)
}

impl Service {
    /// What `change` makes of the draft, with its contract rebuilt if it touched the interface (MAN-18).
    pub(super) fn changed_with_contract(
        &self,
        draft: &Draft,
        catalog: &Catalog,
        touches_details: bool,
        change: impl Fn(&Document) -> Result<Document, EditError>,
    ) -> Result<Document, Error> {
        let before = &draft.document;
        let after = crate::foreign::settle(before, change(before).map_err(super::WorkflowError::Edit)?, catalog)?;
        if !has_contract(before) || (!touches_details && before.json()["interface"] == after.json()["interface"]) {
            return Ok(after);
        }
        let lifted = with_details_lifted(before, catalog).and_then(|lifted| change(&lifted));
        let mut after = lifted.map_err(super::WorkflowError::Edit)?;
        // Measured from what callers last saw, so that many edits before one save raise the version once.
        let published = match self.linked_source(&draft.id)? {
            Some(file) => Some(file.into_document()),
            None => self.saved_workflow(&draft.id)?,
        };
        Contract::refresh(
            &mut after,
            Some(published.as_ref().unwrap_or(before)),
            catalog,
            &|id| catalog.workflow(id),
            true,
        );
        Ok(after)
    }
}
