//! The envelopes. No route builds its own (API-5, META-1).

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use runnel_service::api::{Page, RunEvents, Window};
use serde_json::{Value, json};

use super::refusal::{Code, Refusal};

pub(super) type Answer = Result<Reply, Refusal>;

pub(super) enum Reply {
    Json { status: u16, headers: Vec<(HeaderName, String)>, body: Value },
    Events(Box<RunEvents>),
}

impl Reply {
    pub fn bare(status: u16, body: Value) -> Self {
        Self::Json { status, headers: Vec::new(), body }
    }

    pub fn data(data: impl Into<Value>) -> Self {
        Self::data_with(200, data)
    }

    pub fn data_with(status: u16, data: impl Into<Value>) -> Self {
        let mut body = json!({"success": true});
        body["data"] = data.into();
        Self::bare(status, body)
    }

    pub fn done(message: &str) -> Self {
        Self::bare(200, json!({"success": true, "message": message}))
    }

    pub fn page(Page { rows, total }: Page, Window { offset, limit }: Window) -> Self {
        let has_more = offset.saturating_add(limit) < total;
        Self::data(rows)
            .beside("pagination", json!({"total": total, "limit": limit, "offset": offset, "has_more": has_more}))
    }

    /// Adds a key next to `data`.
    pub fn beside(mut self, key: &str, value: impl Into<Value>) -> Self {
        if let Self::Json { body, .. } = &mut self {
            body[key] = value.into();
        }
        self
    }

    pub fn with_header(mut self, name: HeaderName, value: impl ToString) -> Self {
        if let Self::Json { headers, .. } = &mut self {
            headers.push((name, value.to_string()));
        }
        self
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        let reply = Self::bare(refusal.code.parts().1, refusal.body());
        match refusal.code {
            Code::Unauthenticated => reply.with_header(header::WWW_AUTHENTICATE, "Bearer"),
            Code::QueueFull => reply.with_header(header::RETRY_AFTER, 1),
            _ => reply,
        }
    }
}

pub(super) fn json_response(status: u16, headers: Vec<(HeaderName, String)>, body: &Value) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let content = if status == StatusCode::NOT_MODIFIED { Body::empty() } else { body.to_string().into() };
    // What one token was shown must never be kept for another (PIPE-6).
    let usual = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "private, no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let mut response = (status, usual, content).into_response();
    for (name, value) in
        headers.into_iter().filter_map(|(name, value)| Some((name, HeaderValue::try_from(value).ok()?)))
    {
        response.headers_mut().insert(name, value);
    }
    response
}
