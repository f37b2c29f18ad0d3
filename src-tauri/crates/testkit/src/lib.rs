//! What the tests of several crates share: the corpus, a mock server and a workflow builder.

mod flow;
mod mock_server;
mod model_server;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use flow::Flow;
pub use mock_server::{MockServer, Reply, Request};
pub use model_server::{ModelServer, Says};

/// The root of the repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

/// Other people's files, which live beside the repository because their licences differ from ours.
/// Without them a test is skipped, except in CI.
pub fn corpus() -> Option<PathBuf> {
    let folder = repository().join("../shared/corpus");
    if folder.is_dir() {
        return Some(folder);
    }
    assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs the corpus at {}", folder.display());
    // Written past the harness's capture, which would hide it for a passing test.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let _ = writeln!(std::io::stderr(), "skipped {test}: there is no corpus at ../shared/corpus");
    None
}

/// Every FlowDrop workflow file of the corpus, sorted.
pub fn corpus_workflows() -> Option<Vec<PathBuf>> {
    fn collect(folder: &Path, found: &mut Vec<PathBuf>) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                collect(&path, found);
            } else if path.file_name().unwrap().to_string_lossy().starts_with("flowdrop_workflow.") {
                found.push(path);
            }
        }
    }
    let mut found = Vec::new();
    collect(&corpus()?.join("flowdrop"), &mut found);
    found.sort();
    Some(found)
}
