//! The files that a workflow may use, and the ways in which naming one grants it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runnel_compiler::interface::InitialData;
use runnel_connectors::files::{real_path, with_home};
use runnel_model::value::{items, text};
use runnel_model::{Catalog, Direction, Document, Grant};
use serde_json::Value;

use crate::Service;

/// With its folder as it really is now. That is what a grant goes on meaning, whatever becomes of a link on the way.
pub fn settled(grant: Grant) -> Grant {
    let real = |path: PathBuf| real_path(&with_home(&path)).unwrap_or(path);
    match grant {
        Grant::Read(path) => Grant::Read(real(path)),
        Grant::Write(path) => Grant::Write(real(path)),
        other => other,
    }
}

/// What choosing `path` for a parameter with this schema grants: that file or folder, and no more.
pub(crate) fn grants_for(property: &Value, path: &Path) -> Vec<Grant> {
    let grant = |word: &Value| match text(word) {
        "read" => Some(Grant::Read(path.to_owned())),
        "write" => Some(Grant::Write(path.to_owned())),
        _ => None,
    };
    items(&property["x-grants"]).iter().filter_map(grant).map(settled).collect()
}

/// Makes whole each path among a run's inputs, starting from `from`, and gives the grants for them.
pub(crate) fn grant_named(
    document: &Document,
    catalog: &Catalog,
    initial: &mut InitialData,
    from: &Path,
) -> Vec<Grant> {
    let mut grant = |node_id: &str, port: &str| {
        let property = catalog.instance(document.node(node_id)?)?.definition.port_schema(Direction::Input, port)?;
        let given = initial.of(node_id).find(|(given, _)| *given == port)?.1.as_str()?.trim().trim_matches('"');
        let path =
            (!given.is_empty() && property["x-grants"].is_array()).then(|| from.join(with_home(given.as_ref())))?;
        initial.insert(node_id, port, Arc::new(path.to_string_lossy().into()));
        Some(grants_for(property, &path))
    };
    document.manifest(Direction::Input).filter_map(|entry| grant(entry.node_id(), entry.port())).flatten().collect()
}

/// Where a workflow's relative paths start.
pub(crate) struct Base {
    pub folder: Option<PathBuf>,
    /// What it may do there without asking.
    pub grants: Vec<Grant>,
}

impl Service {
    /// A folder in the data folder, for a workflow of the library that has no file. It is made when first written in.
    pub(crate) fn own_folder(&self, library_id: &str) -> PathBuf {
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(&byte);
        let spelled = |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02x}") };
        let folder = self.store.home().join("files").join(library_id.bytes().map(spelled).collect::<String>());
        real_path(&folder).unwrap_or(folder)
    }

    pub(crate) fn base_of(&self, library_id: Option<&str>, file: Option<&Path>) -> Base {
        let own = library_id.map(|id| self.own_folder(id));
        let grants = own.iter().flat_map(|own| [Grant::Read(own.clone()), Grant::Write(own.clone())]).collect();
        let beside = file.and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned()));
        Base { folder: beside.or(own), grants }
    }
}
