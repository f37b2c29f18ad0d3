use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The data folder {} cannot be used: {source}. Set RUNNEL_HOME to use another.", path.display())]
    Folder { path: PathBuf, source: io::Error },
    #[error("The database {} cannot be opened: {cause}. It was left as it is.", path.display())]
    Open { path: PathBuf, cause: String },
    #[error("The database {} was written by a newer Runnel, and was left as it is. Update Runnel to open it.", path.display())]
    TooNew { path: PathBuf },
    #[error("The database failed: {0}.")]
    Sql(#[from] rusqlite::Error),
    #[error("The record of this run cannot be read: {0}.")]
    Journal(String),
    #[error("A thread cannot be started: {0}.")]
    Thread(io::Error),
}

impl Error {
    pub(crate) fn journal(cause: impl ToString) -> Self {
        Self::Journal(cause.to_string())
    }
}
