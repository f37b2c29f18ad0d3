use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use runnel_connectors::files::Use;
use runnel_model::Policy;

use super::{IfExists, Place};
use crate::support::blocking::unblock;
use crate::support::prelude::*;

pub struct MoveFile {
    pub copies: bool,
}

const IF_EXISTS: Choice<IfExists> = Choice {
    key: "if_exists",
    options: &[("keep_both", IfExists::KeepBoth), ("replace", IfExists::Replace), ("fail", IfExists::Fail)],
};

impl MoveFile {
    fn id(&self) -> &'static str {
        if self.copies { "copy_file" } else { "move_file" }
    }

    /// Moving a file both takes it away and lets it be read elsewhere.
    fn uses(&self) -> &'static [Use] {
        if self.copies { &[Use::Read] } else { &[Use::Read, Use::Write] }
    }
}

impl Processor for MoveFile {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "path": super::path_property("File", "The file as it is now.", "file", self.uses()),
            "folder": super::path_property("To folder", "It is made if need be. When empty, the file's own.", "folder", &[Use::Write]),
            "name": schema::text("New name", "When empty, it keeps its name.").with("x-plain-text", "path"),
            "if_exists": IF_EXISTS.property("If it exists", "To keep both, this file gets a number."),
        });
        super::spec(self.id(), parameters, json!({"path": schema::text("Path", "The new full path.")}))
    }

    fn node_type(&self) -> NodeType {
        let (label, icon, description) = match self.copies {
            true => ("Copy File", "mdi:file-multiple-outline", "Copies a file to another folder or name."),
            false => ("Move File", "mdi:file-move-outline", "Moves a file to another folder, or renames it."),
        };
        NodeType::seed(self.id(), label, &self.spec())
            .listed("files", icon, description)
            .tagged(&["rename", "archive", "backup"])
            .connectable(&["path", "folder", "name"])
            .configurable(&["path", "folder", "name", "if_exists"])
            .required(&["path"])
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        let (copies, uses) = (self.copies, self.uses());
        Executor::Async(Box::new(move |params, host| {
            let (source, folder) = (Place::of(params, &["path"], host), Place::of(params, &["folder"], host));
            let params = params.clone();
            Box::pin(unblock(move || {
                uses.iter().try_for_each(|wanted| source.check(*wanted).map(drop))?;
                let from = source.check(Use::Read)?;
                let to = carry(
                    &from,
                    &target(&from, folder, params.text("name").trim())?,
                    IF_EXISTS.read(&params)?,
                    copies,
                )?;
                Ok(Outputs::new().with("path", super::shown(&to)))
            }))
        }))
    }
}

fn target(from: &Path, folder: Place, name: &str) -> Result<Place, NodeError> {
    if name.contains(std::path::is_separator) || [".", ".."].contains(&name) {
        return Err(NodeError::new(format!("\"{name}\" is a path, not a name.")).with_code("INVALID_PATH"));
    }
    let name = if name.is_empty() { from.file_name().unwrap_or_default() } else { name.as_ref() };
    Ok(match folder.written.as_os_str().is_empty() {
        true => Place { written: from.with_file_name(name), keys: &["path", "name"], ..folder },
        false => Place { written: folder.written.join(name), ..folder },
    })
}

fn carry(from: &Path, target: &Place, if_exists: IfExists, copies: bool) -> Result<PathBuf, NodeError> {
    let to = target.check(Use::Write)?;
    let unusable = |error| super::io_failure(from, if copies { "copied" } else { "moved" }, &error);
    fs::metadata(from).and_then(|metadata| super::require_file(&metadata)).map_err(unusable)?;
    if to == from && !(copies && if_exists == IfExists::KeepBoth) {
        return Err(unusable(io::Error::other("it is there already")));
    }
    let folder = to.parent().unwrap_or(&to);
    let failed = |error| super::io_failure(&to, "written", &error);
    fs::create_dir_all(folder).map_err(failed)?;

    // The file appears whole under its new name before the old one goes, so a crash loses nothing.
    let stage = |staged: &Path| match (!copies).then(|| fs::hard_link(from, staged)) {
        Some(Ok(())) => Ok(()),
        _ => copy(from, staged),
    };
    let put = |path: &Path| {
        let staged = tempfile::Builder::new().prefix(".runnel-").make_in(folder, stage)?;
        Ok(if if_exists == IfExists::Replace { staged.persist(path) } else { staged.persist_noclobber(path) }?)
    };
    let arrived = super::under_free_name(target, &to, if_exists == IfExists::KeepBoth, put)?;
    #[cfg(unix)]
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
    if !copies {
        fs::remove_file(from).map_err(|error| super::io_failure(from, "removed, though it was copied", &error))?;
    }
    Ok(arrived)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let (mut source, mut copy) = (File::open(from)?, File::create_new(to)?);
    let mut fill = || {
        copy.set_permissions(source.metadata()?.permissions())?;
        io::copy(&mut source, &mut copy)?;
        copy.sync_all()
    };
    fill().inspect_err(|_| _ = fs::remove_file(to))
}
