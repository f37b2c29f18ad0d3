use runnel_store::library;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Error, Service};

const SETTING: &str = "theme";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

impl Service {
    pub fn theme(&self) -> Result<Theme, Error> {
        let stored = self.store.read(|db| library::setting(db, SETTING))?;
        Ok(stored.and_then(|theme| serde_json::from_value(theme).ok()).unwrap_or_default())
    }

    pub fn set_theme(&self, theme: Theme) -> Result<(), Error> {
        Ok(self.store.write(move |tx| library::put_setting(tx, SETTING, &serde_json::json!(theme)))?)
    }
}
