//! What a request becomes when it is redirected (NET-3).

use reqwest::header::{self, HeaderName};
use reqwest::{Method, StatusCode};

use super::{HttpError, Request};

pub const MAX_REDIRECTS: usize = 5;

/// All that another origin gets to see. Keys travel under many names, so the harmless headers are listed instead.
const HARMLESS: [HeaderName; 6] = [
    header::ACCEPT,
    header::ACCEPT_LANGUAGE,
    header::CACHE_CONTROL,
    header::CONTENT_TYPE,
    header::RANGE,
    header::USER_AGENT,
];

pub fn location(reply: &reqwest::Response) -> Option<String> {
    let location = reply.headers().get(header::LOCATION)?;
    matches!(reply.status().as_u16(), 301..=303 | 307 | 308)
        .then(|| String::from_utf8_lossy(location.as_bytes()).into())
}

pub fn next(mut request: Request, status: StatusCode, location: &str) -> Result<Request, HttpError> {
    let target = request.url.join(location);
    let target = target.map_err(|error| HttpError::InvalidUrl(format!("the server redirected to one with {error}")))?;

    // A POST becomes a GET even on 307 and 308, where HTTP would keep it.
    let keeps_method = matches!(status.as_u16(), 307 | 308) && request.method != Method::POST;
    if !keeps_method && !request.method.is_safe() {
        request.method = Method::GET;
        request.body = None;
        request.headers.remove(header::CONTENT_TYPE);
        request.headers.remove(header::CONTENT_ENCODING);
    }
    request.headers.remove(header::REFERER);
    if target.origin() != request.url.origin() {
        let kept = request.headers.iter().filter(|(name, _)| HARMLESS.contains(name));
        request.headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    }
    request.url = target;
    Ok(request)
}
