//! Language models. The two wire formats are spoken over our own HTTP client, so that its guard and limits hold, and so
//! that a stream which stops early is told from one that ended.

mod anthropic;
mod conversation;
mod error;
mod events;
mod openai;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::http::retry::{Backoff, retry_after};
use crate::http::{HttpClient, HttpError, Method, NetworkAccess, Request, Streaming, Url};
use conversation::Arriving;
pub use conversation::{Message, Prompt, Reply, ToolCall, ToolSpec, Usage};
pub use error::ModelError;

const ATTEMPTS: u32 = 5;
/// A local model may take this long to load, or a large one to think, before its first word.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
/// Of what the model says, of one event, and of an answer that is not a stream.
const MOST_REPLY_BYTES: usize = 8 << 20;
/// A stream spends some 300 bytes on each token, and a reply can have 128,000 of them.
const MOST_STREAM_BYTES: usize = 256 << 20;
const MOST_CALLS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, specta::Type)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenAi,
    Anthropic,
}

#[derive(Clone)]
pub struct Endpoint {
    pub provider: Provider,
    /// The API's base, with or without `/v1`; or the full address.
    pub url: String,
    pub key: Option<String>,
    pub model: String,
}

/// What happens while a reply is waited for.
pub enum Progress<'a> {
    /// The next piece of the reply's text.
    Text(&'a str),
    Retrying {
        after: &'a ModelError,
        wait: Duration,
    },
}

impl Endpoint {
    pub fn address(&self) -> Result<Url, HttpError> {
        let mut url = Request::new(Method::POST, self.url.trim())?.url().clone();
        let own = if self.provider == Provider::OpenAi { openai::PATH } else { anthropic::PATH };
        let base = url.path().trim_end_matches('/').trim_end_matches(own).to_owned();
        let lacks_version = match self.provider {
            Provider::OpenAi => url.path() == "/",
            Provider::Anthropic => !base.ends_with("/v1"),
        };
        url.set_path(&format!("{base}{}{own}", if lacks_version { "/v1" } else { "" }));
        Ok(url)
    }

    /// Tries again while the provider is busy, but never once a reply has begun, since that one is paid for.
    pub async fn ask(
        &self,
        http: &HttpClient,
        prompt: &Prompt,
        tell: impl Fn(Progress<'_>),
    ) -> Result<Reply, ModelError> {
        let mut body = match self.provider {
            Provider::OpenAi => openai::body(&self.model, prompt),
            Provider::Anthropic => anthropic::body(&self.model, prompt),
        };
        let mut attempt = 1;
        loop {
            let response = self.open(http, &body).await?;
            if (200..300).contains(&response.head.status) {
                return self.read(response, &tell).await;
            }
            let response = response.read_start(MOST_REPLY_BYTES).await?;
            let error = ModelError::of(&response);
            if matches!(response.status, 400 | 422) && adapt(&mut body, &response.text()) {
                continue;
            }
            let wait =
                Backoff::default().wait(attempt, retry_after(&response, jiff::Timestamp::now()), fastrand::f64());
            let Some(wait) = wait.filter(|_| error.may_pass() && attempt < ATTEMPTS) else { return Err(error) };
            tell(Progress::Retrying { after: &error, wait });
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }

    async fn open(&self, http: &HttpClient, body: &Value) -> Result<Streaming, HttpError> {
        let url = self.address()?;
        let mut request = Request::new(Method::POST, url.as_str())?;
        (request.body, request.timeout) = (Some(body.to_string().into()), LONGEST_SILENCE);
        request.max_response_bytes = MOST_STREAM_BYTES;
        // The key goes to the address that the user gave, and nowhere else.
        request.follow_redirects = false;
        request.add_header("content-type", "application/json")?;
        if self.provider == Provider::Anthropic {
            request.add_header("anthropic-version", anthropic::VERSION)?;
        }
        match (self.provider, &self.key) {
            (Provider::OpenAi, Some(key)) => request.add_header("authorization", &format!("Bearer {}", key.trim()))?,
            (Provider::Anthropic, Some(key)) => request.add_header("x-api-key", key)?,
            (_, None) => {}
        }
        // The user set this address up, and no workflow can change it, so a private one needs no grant.
        http.open(request, &NetworkAccess { all_internal: true, ..NetworkAccess::default() }).await
    }

    async fn read(&self, mut response: Streaming, tell: &impl Fn(Progress<'_>)) -> Result<Reply, ModelError> {
        let (mut arriving, mut events, mut whole) = (Arriving::default(), events::Events::default(), Some(Vec::new()));
        let cause = loop {
            let (bytes, ending) = match response.chunk().await {
                Ok(Some(bytes)) => (bytes, None),
                // A last event may lack its blank line.
                Ok(None) => (b"\n\n".to_vec(), Some("the server closed the connection".to_owned())),
                Err(error) => (Vec::new(), Some(error.to_string().trim_end_matches('.').to_owned())),
            };
            whole.iter_mut().for_each(|whole| whole.extend(&bytes));
            let (mut is_done, mut is_damaged, told) = (false, false, arriving.reply.text.len());
            for data in events.feed(&bytes) {
                whole = None;
                match data.parse() {
                    Ok(event) => self.take(&mut arriving, &event),
                    Err(_) if data == "[DONE]" => is_done = true,
                    Err(_) => is_damaged |= !data.is_empty(),
                }
            }
            refuse_if_too_large(&arriving, whole.as_ref().map_or(events.held(), Vec::len))?;
            tell(Progress::Text(&arriving.reply.text[told..]));
            arriving.is_complete = (arriving.is_complete || is_done) && !is_damaged;
            let stop = is_damaged.then(|| "a part of it is not JSON".to_owned()).or(ending);
            if stop.is_some() || is_done || arriving.error.is_some() {
                break stop.unwrap_or_default();
            }
        };
        // With no event at all, it is a server that does not stream.
        if let Some(whole) = whole.filter(|_| response.head.media_type() != "text/event-stream") {
            serde_json::from_slice(&whole).iter().for_each(|reply| self.take(&mut arriving, reply));
            refuse_if_too_large(&arriving, 0)?;
            if !arriving.is_complete && arriving.error.is_none() {
                return Err(ModelError::NotAReply(error::excerpt(&String::from_utf8_lossy(&whole))));
            }
        }
        let received = arriving.received();
        match arriving
            .error
            .take()
            .map(|error| error::reason(&error).unwrap_or_else(|| error::excerpt(&error.to_string())))
        {
            Some(cause) if received == 0 => Err(ModelError::Unavailable(cause)),
            Some(cause) => Err(ModelError::CutOff { cause, received }),
            None if arriving.is_complete => Ok(arriving.finish()),
            None => Err(ModelError::CutOff { cause, received }),
        }
    }

    fn take(&self, arriving: &mut Arriving, event: &Value) {
        match self.provider {
            _ if !event["error"].is_null() => arriving.error = Some(event["error"].clone()),
            Provider::OpenAi => openai::take(arriving, event),
            Provider::Anthropic => anthropic::take(arriving, event),
        }
    }
}

/// `unread` is how many bytes wait for their end before they can be read.
fn refuse_if_too_large(arriving: &Arriving, unread: usize) -> Result<(), ModelError> {
    let received = arriving.received();
    let limit = match (received.max(unread) > MOST_REPLY_BYTES, arriving.calls.len() > MOST_CALLS) {
        (true, _) => format!("{} MiB", MOST_REPLY_BYTES >> 20),
        (_, true) => format!("{MOST_CALLS} tool calls"),
        _ => return Ok(()),
    };
    Err(ModelError::TooLarge { limit, received })
}

/// Takes out a parameter that the refusal names. Reasoning models take no temperature and call their limit otherwise,
/// and older servers do not know `stream_options`. False if there is none.
fn adapt(body: &mut Value, refusal: &str) -> bool {
    let Some(body) = body.as_object_mut() else { return false };
    if refusal.contains("max_completion_tokens")
        && let Some(limit) = body.shift_remove("max_tokens")
    {
        return body.insert("max_completion_tokens".to_owned(), limit).is_none();
    }
    ["temperature", "stream_options"].iter().any(|key| refusal.contains(key) && body.shift_remove(*key).is_some())
}
