//! The files that were last opened or saved to.

use std::path::Path;

use runnel_model::value::{items, text};
use runnel_store::library::{self, SqlResult};

use crate::{Error, Service};

const SETTING: &str = "recent_files";
const MOST: usize = 10;

impl Service {
    /// Newest first, less those that are gone.
    pub fn recent_files(&self) -> Result<Vec<String>, Error> {
        let stored = self.store.read(|db| library::setting(db, SETTING))?.unwrap_or_default();
        Ok(items(&stored).iter().map(text).filter(|path| Path::new(path).is_file()).map(str::to_owned).collect())
    }

    /// Puts the workflow's file first, if it has one.
    pub(super) fn note_file_of(&self, id: &str) -> Result<(), Error> {
        let Some(path) = self.store.read(|db| library::linked_path(db, id))? else { return Ok(()) };
        Ok(self.store.write(move |tx| -> SqlResult<()> {
            let stored = library::setting(tx, SETTING)?.unwrap_or_default();
            let others = items(&stored).iter().map(text).filter(|other| *other != path);
            library::put_setting(tx, SETTING, &[path.as_str()].into_iter().chain(others).take(MOST).collect())
        })?)
    }
}
