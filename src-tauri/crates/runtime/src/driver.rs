//! Carries out the scheduler's effects, and feeds it what comes of them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use runnel_engine::{Effect, Event, Scheduler};
use runnel_store::Error;
use tokio::task::JoinSet;

use crate::Stop;
use crate::door::Door;
use crate::recorder::Recorder;

/// Returns once the run's ending is committed, or its journal can no longer be written.
pub(crate) async fn drive(
    mut scheduler: Scheduler,
    door: Arc<Door>,
    recorder: &mut Recorder,
    stop: &Stop,
) -> Result<(), Error> {
    let (mut effects, mut inline, mut waiting) = (Vec::new(), VecDeque::new(), Vec::new());
    // Dropping this aborts whatever is still in flight.
    let mut in_flight = JoinSet::new();
    let (mut event, mut arrived) = (Event::Start, false);
    recorder.start_clock();
    loop {
        let now = recorder.now();
        scheduler.handle(now, event, &mut effects);
        for effect in effects.drain(..) {
            match effect {
                Effect::Record(record) => recorder.push(record)?,
                Effect::Execute(job) if door.is_inline(job.node) => inline.push_back(job),
                Effect::Execute(job) => waiting.push(job),
            }
        }
        if scheduler.has_ended() {
            drop(in_flight);
            return recorder.commit().await;
        }

        if inline.is_empty() {
            // Commit before acting: after a crash, every effect that may have happened is on record.
            recorder.commit().await?;
        } else if arrived || recorder.is_due(now) {
            recorder.commit_behind().await?;
        }
        arrived = false;

        event = if stop.asked.load(Ordering::Relaxed) {
            Event::Cancel
        } else if let Some(job) = inline.pop_front() {
            door.run_inline(&job)
        } else {
            waiting.drain(..).for_each(|job| _ = in_flight.spawn(door.clone().run(job)));
            arrived = true;
            tokio::select! {
                Some(Ok(finished)) = in_flight.join_next() => finished,
                () = stop.wake.notified() => Event::Cancel,
            }
        };
    }
}
