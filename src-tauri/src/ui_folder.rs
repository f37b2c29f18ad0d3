//! For working on the UI: a debug build serves it from `RUNNEL_UI_DIR`, so a change needs no Rust build.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Context, Wry};

struct UiFolder(PathBuf);

pub fn if_asked_for(mut context: Context) -> Context {
    if let Some(folder) = std::env::var_os("RUNNEL_UI_DIR") {
        context.set_assets(Box::new(UiFolder(folder.into())));
    }
    context
}

impl Assets<Wry> for UiFolder {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let inside = Path::new(key.as_ref()).components().filter(|part| matches!(part, Component::Normal(_)));
        std::fs::read(self.0.join(inside.collect::<PathBuf>())).ok().map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
