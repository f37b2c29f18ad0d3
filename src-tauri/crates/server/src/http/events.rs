//! A run's progress as server-sent events.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use runnel_service::api::RunEvents;

use super::Shared;
use super::dispatch::blocking;

/// The store is what is looked at, since any process may be driving the run.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// It ends after the run's `end` event. If it ends sooner, a client connects again and is told all so far.
pub(super) fn stream(shared: Arc<Shared>, run: RunEvents) -> Response {
    let looks = stream::unfold((run, Duration::ZERO), move |(mut run, pause)| {
        let (shared, log) = (shared.clone(), shared.options.log);
        async move {
            if run.has_ended {
                return None;
            }
            tokio::time::sleep(pause).await;
            if *shared.stopping.borrow() {
                return None;
            }
            let looked = blocking(move || Ok((run.news(shared.service())?, (run, LOOK_EVERY)))).await;
            looked.inspect_err(|refusal| log(&format!("A run's events cannot be read: {}", refusal.message))).ok()
        }
    });
    let event = |(name, data): (&str, serde_json::Value)| {
        Ok::<_, Infallible>(Event::default().event(name).data(data.to_string()))
    };
    Sse::new(looks.flat_map(stream::iter).map(event)).keep_alive(KeepAlive::default()).into_response()
}
