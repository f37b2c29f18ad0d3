//! Finding the workflows and tests in a folder.

use std::io;
use std::path::{Path, PathBuf};

use crate::file::is_markdown;
use crate::text::{Source, Syntax, Text};
use crate::{Cause, Format, aios, flowdrop, read_bounded};

/// The files under `folder` that are, or are named like, workflows of any format; sorted.
pub fn find_workflows(folder: &Path) -> io::Result<Vec<PathBuf>> {
    find_files(folder, &|path| !holds_test(path) && (flowdrop::holds_workflow(path) || holds_foreign(path)))
}

/// How the name of a workflow test ends.
pub const TEST_SUFFIX: &str = ".test.json";

/// The workflow tests under `folder`; sorted.
pub fn find_tests(folder: &Path) -> io::Result<Vec<PathBuf>> {
    find_files(folder, &holds_test)
}

/// Other tools name their files so too. One of ours counts even if it is broken.
pub fn holds_test(path: &Path) -> bool {
    let is_marked = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains("\"runnel_test\"");
    path.to_string_lossy().to_lowercase().ends_with(TEST_SUFFIX)
        && read_bounded(path).map_or_else(|error| error.cause == Cause::TooLarge, is_marked)
}

/// One that is broken must be reported, not passed over, so telling keys are enough.
fn holds_foreign(path: &Path) -> bool {
    const TELLING: [&str; 5] =
        ["\"workflowTitle\"", "\"stepId\"", "urn:ixo:decision-to-pay:template:", "\"metaGuidance\"", "\"responsavel\""];
    let text = || Text::decode(&read_bounded(path).ok()?).ok();
    match Syntax::of_extension(path).map(|_| Source::read(path)) {
        Some(Ok(source)) => Format::detect(source.value()) != Format::Flowdrop,
        Some(Err(_)) => text().is_some_and(|text| TELLING.iter().any(|key| text.as_str().contains(key))),
        None => is_markdown(path) && text().is_some_and(|text| aios::markdown::is_task(text.as_str())),
    }
}

/// Hidden folders and links to folders are left out.
fn find_files(folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        if name.starts_with('.') || name == "node_modules" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            found.extend(find_files(&path, is_wanted)?);
        } else if path.is_file() && is_wanted(&path) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}
