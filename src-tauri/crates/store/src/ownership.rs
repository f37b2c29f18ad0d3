//! A run's one owner holds a lock on a file named after it. The system lets go of the lock when the process dies.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::Error;

#[derive(Debug)]
pub struct Ownership {
    _lock: File,
    path: PathBuf,
}

fn lock_path(home: &Path, run_id: &str) -> PathBuf {
    home.join("running").join(run_id)
}

impl Ownership {
    pub(crate) fn claim(home: &Path, run_id: &str) -> Result<Option<Self>, Error> {
        let path = lock_path(home, run_id);
        let unusable = |source| Error::Folder { path: home.to_owned(), source };
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unusable)?;
        let file = File::create(&path).map_err(unusable)?;
        // Whoever only looks at the lock holds it for an instant, and must not be taken for an owner.
        for _ in 0..20 {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { _lock: file, path })),
                Err(TryLockError::WouldBlock) => std::thread::sleep(std::time::Duration::from_millis(1)),
                Err(TryLockError::Error(error)) => return Err(unusable(error)),
            }
        }
        Ok(None)
    }

    pub(crate) fn is_held(home: &Path, run_id: &str) -> bool {
        File::open(lock_path(home, run_id))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Only once the run has ended: before that, a second process could lock a new file of the same name.
    pub fn release_ended(self) {
        let _ = fs::remove_file(&self.path);
    }
}
