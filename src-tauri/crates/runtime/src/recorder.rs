//! Gathers a run's records into chunks, commits them, and publishes what has been committed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use runnel_compiler::Plan;
use runnel_engine::{Ending, Micros, Record, Status};
use runnel_store::runs::{self, Chunk, Summary};
use runnel_store::{Error, Store};
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

use crate::Progress;

/// Pure steps can be done again, so they are committed no sooner than this, or when a chunk is full.
const COMMIT_INTERVAL: Micros = 50_000;
/// How many commits a run may be ahead of the disk.
const MOST_UNCONFIRMED: usize = 4;

pub(crate) struct Recorder {
    store: Store,
    plan: Arc<Plan>,
    run_id: Arc<str>,
    publisher: watch::Sender<Progress>,
    clock: Instant,
    chunk: Chunk,
    ending: Option<Summary>,
    sequence: u32,
    submitted_at: Micros,
    unconfirmed: VecDeque<oneshot::Receiver<Result<(), Error>>>,
}

impl Recorder {
    pub fn new(store: Store, plan: Arc<Plan>, publisher: watch::Sender<Progress>) -> Self {
        let run_id = publisher.borrow().row.id.as_str().into();
        let (chunk, unconfirmed) = Default::default();
        Self {
            store,
            plan,
            run_id,
            publisher,
            clock: Instant::now(),
            chunk,
            ending: None,
            sequence: 0,
            submitted_at: 0,
            unconfirmed,
        }
    }

    pub fn start_clock(&mut self) {
        self.clock = Instant::now();
    }

    pub fn now(&self) -> Micros {
        self.clock.elapsed().as_micros() as Micros
    }

    pub fn push(&mut self, record: Record) -> Result<(), Error> {
        if self.chunk.is_full() {
            self.submit();
        }
        if let Record::Ended(ending) = &record {
            self.ending = Some(self.summary(ending));
        }
        self.chunk.push(&record)
    }

    pub fn is_due(&self, now: Micros) -> bool {
        self.chunk.is_full() || now.saturating_sub(self.submitted_at) >= COMMIT_INTERVAL
    }

    /// Returns once every record so far is on disk.
    pub async fn commit(&mut self) -> Result<(), Error> {
        self.submit();
        self.confirm(0).await
    }

    /// Hands the records to the writer and goes on, giving other runs their turn.
    pub async fn commit_behind(&mut self) -> Result<(), Error> {
        self.submit();
        tokio::task::yield_now().await;
        self.confirm(MOST_UNCONFIRMED).await
    }

    /// A run whose journal cannot be written must not go on, and fails with the cause (ERR-3).
    pub async fn abandon(&mut self, cause: &Error) {
        let failure = json!({"code": "JOURNAL_FAILED", "message": format!("The run was ended because it could not be recorded. {cause}")});
        let summary = Summary { status: "failed".to_owned(), duration: Some(self.now() as i64), failure };
        let (run_id, stored, (sender, written)) = (self.run_id.clone(), summary.clone(), oneshot::channel());
        self.store.submit(
            move |connection| runs::summarize(connection, &run_id, &stored),
            move |result| _ = sender.send(result),
        );
        // If this fails too, the run is later seen as interrupted, which is as true.
        let _ = written.await;
        self.publisher.send_modify(|progress| progress.row.summary = summary);
    }

    async fn confirm(&mut self, leaving: usize) -> Result<(), Error> {
        let count = self.unconfirmed.len().saturating_sub(leaving);
        for confirmation in self.unconfirmed.drain(..count) {
            confirmation.await.map_err(|_| Error::Journal("the writer has stopped".to_owned()))??;
        }
        Ok(())
    }

    fn submit(&mut self) {
        self.submitted_at = self.now();
        if self.chunk.is_empty() {
            return;
        }
        let (chunk, mut ending) = (std::mem::take(&mut self.chunk), self.ending.take());
        let (run_id, sequence, publisher, clock) =
            (self.run_id.clone(), self.sequence, self.publisher.clone(), self.clock);
        let (confirm, confirmation) = oneshot::channel();
        self.sequence += 1;
        self.unconfirmed.push_back(confirmation);

        let write = move |connection: &runnel_store::Connection| -> Result<_, Error> {
            runs::append(connection, &run_id, sequence, &chunk)?;
            if let Some(summary) = &mut ending {
                summary.duration = Some(clock.elapsed().as_micros() as i64);
                runs::summarize(connection, &run_id, summary)?;
            }
            Ok((chunk, ending))
        };
        self.store.submit(write, move |committed| {
            let publish = |(chunk, ending): (Chunk, Option<Summary>)| {
                publisher.send_modify(|progress| {
                    progress.directory.append(chunk.directory());
                    if let Some(summary) = ending {
                        // Whoever waits is told the time up to the last commit, which the commit itself cannot hold.
                        progress.row.summary =
                            Summary { duration: Some(clock.elapsed().as_micros() as i64), ..summary };
                    }
                });
            };
            let _ = confirm.send(committed.map(publish));
        });
    }

    fn summary(&self, ending: &Ending) -> Summary {
        let status = match ending.status {
            Status::Completed => "completed",
            Status::Failed => "failed",
            Status::Cancelled => "cancelled",
        };
        let failure = ending.failure.as_ref().map_or(Value::Null, |(node, fault)| {
            // The details can be a whole response, and are in the journal; a list of runs needs only the grant.
            let grant = fault.details.as_ref().map(|details| &details.0["grant"]);
            json!({"node_id": self.plan.nodes[*node].id, "code": fault.code, "message": fault.message, "details": {"grant": grant}})
        });
        Summary { status: status.to_owned(), duration: None, failure }
    }
}
