//! The process's one writer. It commits all that is queued together, so that many runs share one sync to disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use rusqlite::{Connection, Transaction, ffi};

use crate::connection::begin;
use crate::{Error, SqlError};

/// Makes a change, and returns whether to keep it and what to do once the commit's fate is known.
type Change = Box<dyn FnOnce(Result<&Connection, &SqlError>) -> (bool, Reply) + Send>;
type Reply = Box<dyn FnOnce(Result<(), &SqlError>)>;

/// Which thread makes a commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Committer {
    Background,
    /// The one that submits the change, unless it would have to wait for other changes or another process. For a
    /// thread that has nothing else to do: waking another, and being woken by it, takes as long as the writing.
    CallerIfFree,
}

pub(crate) struct Writer {
    desk: Arc<Desk>,
    thread: Option<JoinHandle<()>>,
}

struct Desk {
    state: Mutex<State>,
    has_work: Condvar,
}

struct State {
    /// Whoever has taken it is the writer, until they put it back.
    connection: Option<Connection>,
    queue: Vec<Change>,
    is_closing: bool,
}

impl Desk {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Commits what is queued, unless another thread is committing.
    fn commit_queued<'d>(&'d self, mut state: MutexGuard<'d, State>, by: Committer) -> MutexGuard<'d, State> {
        let Some(mut connection) = state.connection.take() else { return state };
        let mut changes = std::mem::take(&mut state.queue);
        drop(state);
        match begin(&mut connection, by == Committer::Background) {
            Err(_) if by == Committer::CallerIfFree => {}
            // A reply that panics must not take the connection with it.
            begun => _ = catch_unwind(AssertUnwindSafe(|| commit(begun, std::mem::take(&mut changes)))),
        }
        let mut state = self.lock();
        state.queue.splice(..0, changes);
        state.connection = Some(connection);
        state
    }

    fn attend(&self) {
        let mut state = self.lock();
        while !(state.is_closing && state.queue.is_empty()) {
            state = if state.queue.is_empty() || state.connection.is_none() {
                self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner)
            } else {
                self.commit_queued(state, Committer::Background)
            };
        }
    }
}

impl Writer {
    pub fn start(connection: Connection) -> Result<Self, Error> {
        let state = State { connection: Some(connection), queue: Vec::new(), is_closing: false };
        let desk = Arc::new(Desk { state: Mutex::new(state), has_work: Condvar::new() });
        let (attended, thread) = (desk.clone(), thread::Builder::new().name("store-writer".to_owned()));
        Ok(Self { desk, thread: Some(thread.spawn(move || attended.attend()).map_err(Error::Thread)?) })
    }

    pub fn submit<T: Send + 'static, E: From<SqlError> + Send + 'static>(
        &self,
        committer: Committer,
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
        let mut state = self.desk.lock();
        state.queue.push(change);
        if committer == Committer::CallerIfFree && state.queue.len() == 1 {
            state = self.desk.commit_queued(state, committer);
        }
        // Whoever is committing looks at the queue again afterwards.
        let is_left_undone = !state.queue.is_empty() && state.connection.is_some();
        drop(state);
        if is_left_undone {
            self.desk.has_work.notify_one();
        }
    }
}

/// What was queued is committed before the process goes on to exit.
impl Drop for Writer {
    fn drop(&mut self) {
        self.desk.lock().is_closing = true;
        self.desk.has_work.notify_one();
        if let Some(thread) = self.thread.take().filter(|thread| thread.thread().id() != thread::current().id()) {
            let _ = thread.join();
        }
    }
}

fn commit<'c>(mut transaction: Result<Transaction<'c>, SqlError>, changes: Vec<Change>) {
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

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    fn writer() -> Writer {
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch("CREATE TABLE seen (client, number)").unwrap();
        Writer::start(connection).unwrap()
    }

    #[test]
    fn each_clients_changes_commit_in_order_whichever_thread_commits() {
        let (writer, (tell, told)) = (writer(), mpsc::channel());
        thread::scope(|scope| {
            for client in 0..4_u32 {
                let (writer, tell, mut rng) = (&writer, tell.clone(), fastrand::Rng::with_seed(client.into()));
                scope.spawn(move || {
                    for number in 0..200_u32 {
                        let (committer, tell) =
                            ([Committer::Background, Committer::CallerIfFree][rng.usize(..2)], tell.clone());
                        let change = move |db: &Connection| {
                            let before =
                                db.query_row("SELECT count(*) FROM seen WHERE client = ?", [client], |row| row.get(0))?;
                            db.execute("INSERT INTO seen VALUES (?, ?)", [client, number]).map(|_| before)
                        };
                        writer.submit(committer, change, move |before| tell.send(before == Ok(number)).unwrap());
                    }
                });
            }
        });
        assert!((0..800).all(|_| told.recv_timeout(PATIENCE).unwrap()));
    }

    #[test]
    fn what_is_queued_during_a_callers_commit_is_committed_without_another_call() {
        let (writer, (tell, told)) = (Arc::new(writer()), mpsc::channel());
        // Once the background thread has committed, it sleeps until it is woken.
        let (wake, woken) = mpsc::channel();
        writer.submit(Committer::Background, |_| Ok::<_, SqlError>(()), move |_| wake.send(()).unwrap());
        woken.recv_timeout(PATIENCE).unwrap();
        while writer.desk.lock().connection.is_none() {
            thread::yield_now();
        }
        let meanwhile = writer.clone();
        let change = move |_: &Connection| {
            let committed = move |result| tell.send(result).unwrap();
            meanwhile.submit(Committer::CallerIfFree, |_| Ok::<_, SqlError>(thread::current().id()), committed);
            Ok::<_, SqlError>(())
        };
        writer.submit(Committer::CallerIfFree, change, drop);
        assert_ne!(told.recv_timeout(PATIENCE).unwrap().unwrap(), thread::current().id());
    }

    #[test]
    fn a_caller_does_not_wait_for_another_process_and_its_change_is_not_lost() {
        let (folder, (tell, told)) = (tempfile::tempdir().unwrap(), mpsc::channel());
        let [own, other] = [(); 2].map(|()| crate::connection::open_for_writing(folder.path(), "test.db").unwrap());
        let writer = Writer::start(own).unwrap();
        other.execute_batch("BEGIN IMMEDIATE").unwrap();
        writer.submit(
            Committer::CallerIfFree,
            |db| db.execute_batch("CREATE TABLE made (x)"),
            move |made| tell.send(made).unwrap(),
        );
        assert!(told.try_recv().is_err());
        other.execute_batch("COMMIT").unwrap();
        assert_eq!(told.recv_timeout(PATIENCE).unwrap(), Ok(()));
    }
}
