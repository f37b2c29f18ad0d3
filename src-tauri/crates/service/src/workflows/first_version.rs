use super::files::Saving;
use crate::{Error, Service};

impl Service {
    /// As `open_workflow_file`, and follows a change that was made to the file since it was last opened.
    pub fn open_current_file(&self, path: &std::path::Path) -> Result<String, Error> {
        let id = self.open_workflow_file(path)?;
        self.catch_up_with_file(&self.draft(&id)?)?;
        Ok(id)
    }

    /// Makes sure that there is a version for a trigger to run. A file that was only opened has none yet, and nor has
    /// the copy of an example. Edits that were made since a version stay unsaved.
    pub(crate) fn ensure_version(&self, id: &str) -> Result<(), Error> {
        let draft = self.draft(id)?;
        if draft.unsaved && (self.saved_workflow(id)?.is_some() || self.link_of(id)?.is_some()) {
            return Ok(());
        }
        match self.save(&draft, None)? {
            Saving::Invalid(found) => Error::unless_valid(found),
            _ => Ok(()),
        }
    }
}
