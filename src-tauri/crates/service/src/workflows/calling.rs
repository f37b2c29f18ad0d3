//! The workflows that a draft can call: those beside its file, and the saved ones of the library.

use runnel_editor::Edit;
use runnel_model::calls::NODE_TYPE_PREFIX;
use runnel_model::{Catalog, Document, NodeRef};
use runnel_store::library;
use serde_json::json;

use super::library::display_name;
use super::looks;
use super::views::{FormItem, NodeForm, PaletteEntry, SelectOption, Widget};
use crate::{Error, Service, files};

/// A workflow's node type exists only once a node names it.
fn knowing(catalog: &Catalog, node_types: impl IntoIterator<Item = String>) -> Catalog {
    let nodes = node_types.into_iter().map(|id| json!({"data": {"metadata": {"node_type_id": id}}}));
    let mut naming = Document::new("", "");
    naming.map_mut().insert("nodes".to_owned(), nodes.collect());
    catalog.for_document(&naming).into_owned()
}

/// The catalog that has the node type which this edit brings in.
pub(super) fn catalog_for_edit(catalog: Catalog, edit: &Edit) -> Catalog {
    match edit {
        Edit::AddNode { node_type, .. } | Edit::ReplaceNodeType { node_type, .. } => {
            knowing(&catalog, [node_type.clone()])
        }
        _ => catalog,
    }
}

impl Service {
    /// The catalog of `document`, which is or was the library's workflow `id`.
    pub(super) fn catalog_of(&self, id: &str, document: &Document) -> Result<Catalog, Error> {
        let mut catalog = self.catalog()?;
        if let Some(path) = self.store.read(|db| library::linked_path(db, id))? {
            catalog = files::beside(path.as_ref(), &catalog);
        }
        Ok(catalog.for_document(document).into_owned())
    }

    /// The id and name of each saved workflow but the caller.
    fn callable(&self, caller: &str) -> Result<Vec<(String, String)>, Error> {
        let mut callable = Vec::new();
        for id in self.store.read(library::saved_ids)?.into_iter().filter(|id| id != caller) {
            let name = self.saved_workflow(&id)?.map(|saved| display_name(&saved).to_owned());
            callable.extend(name.map(|name| (id, name)));
        }
        Ok(callable)
    }

    /// With a node for each workflow that it can call.
    pub(super) fn palette_of(&self, id: &str, catalog: &Catalog) -> Result<Vec<PaletteEntry>, Error> {
        let node_types = self.callable(id)?.into_iter().map(|(id, _)| format!("{NODE_TYPE_PREFIX}{id}"));
        Ok(looks::palette(&knowing(catalog, node_types)))
    }

    /// Makes the setting that names a workflow a choice. A linked workflow keeps the text field, as it may name a file.
    pub(super) fn offer_workflows(
        &self,
        id: &str,
        node: NodeRef<'_>,
        catalog: &Catalog,
        form: &mut NodeForm,
    ) -> Result<(), Error> {
        let Some(key) = catalog.instance(node).and_then(|instance| instance.definition.processor.calls) else {
            return Ok(());
        };
        if self.store.read(|db| library::linked_path(db, id))?.is_some() {
            return Ok(());
        }
        let unset = SelectOption { value: String::new(), label: "Choose a saved workflow".to_owned() };
        let saved = self.callable(id)?.into_iter().map(|(value, label)| SelectOption { value, label });
        let options: Vec<_> = [unset].into_iter().chain(saved).collect();
        for item in form.groups.iter_mut().flat_map(|group| &mut group.fields) {
            if let FormItem::Field { field } = item
                && field.key == key
            {
                field.widget = Widget::Choice { options: options.clone() };
            }
        }
        Ok(())
    }
}
