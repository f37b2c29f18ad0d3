//! The workflows that ship inside the app.

use runnel_model::Document;

use super::views::LibraryEntry;
use super::{WorkflowError, library};
use crate::{Error, Service};

const EXAMPLES: [&str; 5] = [
    include_str!("../../../../../examples/hello.flow.json"),
    include_str!("../../../../../examples/order-total.flow.json"),
    include_str!("../../../../../examples/ticket-router.flow.json"),
    include_str!("../../../../../examples/handle-a-failure.flow.json"),
    include_str!("../../../../../examples/approve-expenses.flow.json"),
];

fn examples() -> impl Iterator<Item = Document> {
    EXAMPLES.into_iter().filter_map(|text| serde_json::from_str(text).ok())
}

impl Service {
    pub fn list_examples(&self) -> Result<Vec<LibraryEntry>, Error> {
        let catalog = self.catalog()?;
        Ok(examples().map(|example| library::entry_of(example.id().to_owned(), &example, &catalog)).collect())
    }

    /// Gives the id of the user's copy. Looking at an example twice makes one copy, as long as it is untouched.
    pub fn copy_example(&self, example_id: &str) -> Result<String, Error> {
        let example = examples().find(|example| example.id() == example_id);
        let mut example = example.ok_or_else(|| WorkflowError::NotFound(example_id.to_owned()))?;
        for row in self.store.read(runnel_store::library::workflows)?.into_iter().filter(|row| row.path.is_none()) {
            example.map_mut().insert("id".to_owned(), row.id.as_str().into());
            if row.draft == *example.json() {
                return Ok(row.id);
            }
        }
        example.map_mut().insert("id".to_owned(), example_id.into());
        self.add_to_library(example)
    }
}
