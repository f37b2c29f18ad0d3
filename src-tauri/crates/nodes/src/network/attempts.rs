//! Sending one request: at its rate, and again if that may help (ERR-11). Every attempt is a line of the node's log.

use std::time::{Duration, Instant};

use runnel_connectors::http::retry::{self, Backoff};
use runnel_connectors::http::{HttpError, Request, Response};
use runnel_model::value::excerpt;
use runnel_model::{LogLevel, Question};
use serde_json::Map;

use crate::support::prelude::*;
use crate::support::values::integer;

pub const MAX_ATTEMPTS: i64 = 10;
/// How much of a failed response's body its error carries.
const ERROR_BODY_CHARACTERS: usize = 4_000;
/// A timer that fires later than this was held up, as by a restart, together with the others that were due.
const LATE_MILLISECONDS: i64 = 1_000;

pub struct Sender<'a> {
    host: &'a dyn Host,
    most_attempts: u32,
    /// The least time between two requests, and the name under which they are counted.
    pace: Option<(Duration, &'a str)>,
    pub attempts: u32,
}

impl<'a> Sender<'a> {
    pub fn new(params: &'a Params, host: &'a dyn Host) -> Self {
        const SLOWEST: f64 = 1.0 / 86_400.0;
        let gap = |rate: f64| Duration::from_millis((1000.0 / rate.max(SLOWEST)).ceil() as u64);
        Self {
            host,
            most_attempts: integer(params.get("attempts")).unwrap_or(1).clamp(1, MAX_ATTEMPTS) as u32,
            pace: params
                .get("rate")
                .as_f64()
                .filter(|rate| *rate > 0.0)
                .map(|rate| (gap(rate), params.text("rate_name"))),
            attempts: 0,
        }
    }

    /// A status of 400 or more is an error.
    pub async fn send(&mut self, request: &Request) -> Result<Response, NodeError> {
        let target = format!(
            "{} {}{}",
            request.method(),
            request.url().authority().rsplit('@').next().unwrap_or_default(),
            request.url().path()
        );
        let mut attempt = 0;
        loop {
            self.wait_for_turn(request).await?;
            (attempt, self.attempts) = (attempt + 1, self.attempts + 1);
            let began = Instant::now();
            // `allow_internal_requests` is not read here: a setting can come from anyone's file, so only grants open addresses.
            let result = self.host.http().send(request.clone(), &self.host.network_access()).await;
            let outcome = result.as_ref().map_or_else(HttpError::to_string, |response| response.status_line() + ".");
            let line = format!("Attempt {attempt}, {} ms: {target}: {outcome}", began.elapsed().as_millis());
            let error = match &result {
                Ok(response) if response.status < 400 => {
                    self.host.log(LogLevel::Info, &line);
                    return result.map_err(failure);
                }
                Ok(response) => refusal(response),
                Err(cause) => failure(cause.clone()),
            };
            match self.next_wait(request, &result, attempt) {
                Ok(wait) => {
                    self.host.log(LogLevel::Warning, &format!("{line} Trying again in {:.1} s.", wait.as_secs_f64()));
                    tokio::time::sleep(wait).await;
                }
                Err(why_not) => {
                    self.host.log(LogLevel::Error, format!("{line} {why_not}").trim_end());
                    return Err(error);
                }
            }
        }
    }

    /// `Err` says why there is no further attempt, where that is not plain.
    fn next_wait(
        &self,
        request: &Request,
        result: &Result<Response, HttpError>,
        attempt: u32,
    ) -> Result<Duration, String> {
        let may_pass =
            result.as_ref().map_or_else(HttpError::is_transient, |response| retry::is_passing(response.status));
        if !may_pass || attempt >= self.most_attempts {
            return Err(String::new());
        }
        // After a redirect, the refusal is not of the request that did the work.
        let was_not_done = result
            .as_ref()
            .map_or_else(HttpError::sent_nothing, |response| response.status == 429 && !response.redirected);
        if !(was_not_done || request.method().is_idempotent() || request.has_header("idempotency-key")) {
            return Err(
                "It is not tried again, since it may have taken effect. An Idempotency-Key header allows that."
                    .to_owned(),
            );
        }
        let asked = result.as_ref().ok().and_then(|response| retry::retry_after(response, self.host.now()));
        let too_long =
            || format!("The server asks for a wait of {} s, which is too long.", asked.unwrap_or_default().as_secs());
        Backoff::default().wait(attempt, asked, self.host.random()).ok_or_else(too_long)
    }

    async fn wait_for_turn(&self, request: &Request) -> Result<(), NodeError> {
        let Some((gap, name)) = self.pace else { return Ok(()) };
        let (driver, now) = (self.host.driver()?, || self.host.now().as_millisecond());
        let booked = driver.reply().and_then(|(timer, _)| timer.wake_at).filter(|_| self.attempts == 0);
        if booked.is_some_and(|turn| now() - turn < LATE_MILLISECONDS) {
            return Ok(());
        }
        let turn = driver.reserve(name, 1, gap);
        match u64::try_from(turn - now()) {
            Err(_) | Ok(0) => {}
            // It waits on record, so that a crash meanwhile leaves nothing in doubt.
            Ok(_) if self.attempts == 0 && !request.method().is_safe() => {
                return Err(driver.suspend(Question::timer("Waiting for its turn under the rate limit.", turn)));
            }
            Ok(wait) => tokio::time::sleep(Duration::from_millis(wait)).await,
        }
        Ok(())
    }
}

pub fn headers(response: &Response) -> Map<String, Value> {
    let mut headers = Map::new();
    for (name, value) in &response.headers {
        if let Value::Array(values) = headers.entry(name).or_insert_with(|| json!([])) {
            values.push(json!(value));
        }
    }
    headers
}

pub(super) fn refusal(response: &Response) -> NodeError {
    let (mut message, body) =
        (format!("{} answered {}", response.authority(), response.status_line()), response.text());
    // An API's reason is in the body. An error page is mostly markup.
    let reason = excerpt(body.trim());
    message += &if reason.is_empty() || reason.starts_with('<') { ".".to_owned() } else { format!(": {reason}") };
    let details = json!({
        "status_code": response.status,
        "headers": headers(response),
        "body": body.chars().take(ERROR_BODY_CHARACTERS).collect::<String>(),
    });
    let error = NodeError::new(message).with_code("HTTP_STATUS").with_details(details);
    if response.status == 429 || response.status >= 500 { error.retryable() } else { error }
}

pub fn failure(cause: HttpError) -> NodeError {
    let mut error = NodeError::new(cause.to_string()).with_code(match cause {
        HttpError::NotAllowed { .. } => "ADDRESS_NOT_ALLOWED",
        HttpError::InvalidUrl(_) | HttpError::Scheme(_) | HttpError::InvalidHeader { .. } => "INVALID_REQUEST",
        HttpError::TimedOut { .. } => "TIMEOUT",
        HttpError::TooManyRedirects(_) => "TOO_MANY_REDIRECTS",
        HttpError::TooLarge { .. } => "RESPONSE_TOO_LARGE",
        _ => "NETWORK_ERROR",
    });
    if let Some(grant) = cause.missing_grant() {
        error = error.with_details(json!({"grant": grant}));
    }
    if cause.is_transient() { error.retryable() } else { error }
}
