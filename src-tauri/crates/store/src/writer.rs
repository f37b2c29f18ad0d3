//! The process's one writer. It commits all that is queued together, so that many runs share one sync to disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use rusqlite::{Connection, Transaction, TransactionBehavior, ffi};

use crate::{Error, SqlError};

/// Makes a change, and returns whether to keep it and what to do once the commit's fate is known.
type Change = Box<dyn FnOnce(Result<&Connection, &SqlError>) -> (bool, Reply) + Send>;
type Reply = Box<dyn FnOnce(Result<(), &SqlError>)>;

pub(crate) struct Writer {
    queue: Option<Sender<Change>>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub fn start(mut connection: Connection) -> Result<Self, Error> {
        let (queue, changes) = mpsc::channel::<Change>();
        let work = move || {
            while let Ok(first) = changes.recv() {
                commit(&mut connection, [first].into_iter().chain(changes.try_iter()).collect());
            }
        };
        let thread = thread::Builder::new().name("store-writer".to_owned()).spawn(work).map_err(Error::Thread)?;
        Ok(Self { queue: Some(queue), thread: Some(thread) })
    }

    pub fn submit<T: Send + 'static, E: From<SqlError> + Send + 'static>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T, E> + Send + 'static,
        committed: impl FnOnce(Result<T, E>) + Send + 'static,
    ) {
        let change: Change = Box::new(move |connection| {
            let result = match connection {
                Ok(connection) => {
                    catch_unwind(AssertUnwindSafe(|| change(connection))).unwrap_or_else(|_| Err(abandoned().into()))
                }
                Err(error) => Err(copy(error).into()),
            };
            (
                result.is_ok(),
                Box::new(move |commit| {
                    committed(result.and_then(|value| commit.map(|()| value).map_err(|error| copy(error).into())))
                }),
            )
        });
        if let Some(Err(mpsc::SendError(change))) = self.queue.as_ref().map(|queue| queue.send(change)) {
            change(Err(&abandoned())).1(Ok(()));
        }
    }
}

/// What was queued is committed before the process goes on to exit.
impl Drop for Writer {
    fn drop(&mut self) {
        self.queue = None;
        if let Some(thread) = self.thread.take().filter(|thread| thread.thread().id() != thread::current().id()) {
            let _ = thread.join();
        }
    }
}

fn commit<'c>(connection: &'c mut Connection, changes: Vec<Change>) {
    let mut transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate);
    let (is_alone, mut replies) = (changes.len() == 1, Vec::with_capacity(changes.len()));
    let mut keeps_any = false;
    for change in changes {
        // A savepoint each, so that one refused change leaves the others whole. It costs a copy of each page changed.
        let within =
            |open: Transaction<'c>, sql| if is_alone { Ok(open) } else { open.execute_batch(sql).map(|()| open) };
        transaction = transaction.and_then(|open| within(open, "SAVEPOINT change"));
        let (keep, reply) = change(transaction.as_deref());
        let close = if keep { "RELEASE change" } else { "ROLLBACK TO change; RELEASE change" };
        transaction = transaction.and_then(|open| within(open, close));
        keeps_any |= keep;
        replies.push(reply);
    }
    let committed = transaction.and_then(|open| if keeps_any { open.commit() } else { open.rollback() });
    replies.into_iter().for_each(|reply| reply(committed.as_ref().copied()));
}

fn copy(error: &SqlError) -> SqlError {
    let code = error.sqlite_error().copied().unwrap_or(ffi::Error::new(ffi::SQLITE_ERROR));
    SqlError::SqliteFailure(code, Some(error.to_string()))
}

pub(crate) fn abandoned() -> SqlError {
    SqlError::SqliteFailure(ffi::Error::new(ffi::SQLITE_ABORT), Some("the change was abandoned".to_owned()))
}
