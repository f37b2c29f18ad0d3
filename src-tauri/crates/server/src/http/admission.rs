//! Who is let in. A page in the user's browser can reach loopback too, so `Host` and `Origin` count as well as the token.

use std::net::IpAddr;

use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::uri::Authority;
use runnel_service::api::{Caller, is_same_token};
use url::Url;

use super::refusal::{Code, Refusal};
use super::{Options, Shared, StartError};

/// Spells the options' addresses as a request would.
pub(super) fn settle(options: &mut Options) -> Result<(), StartError> {
    let parse = |written: &str| {
        let url = Url::parse(written.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        url.ok_or_else(|| StartError::NotAnAddress(written.to_owned()))
    };
    for origin in &mut options.origins {
        *origin = parse(origin)?.origin().ascii_serialization();
    }
    if let Some(written) = &mut options.public_url {
        let url = parse(written)?;
        options.host_names.extend(url.host_str().map(str::to_owned));
        *written = url.as_str().trim_end_matches('/').to_owned();
    }
    Ok(())
}

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A name that someone else controls can be made to point here. An address cannot.
pub(super) fn check_host(options: &Options, headers: &HeaderMap) -> Result<(), Refusal> {
    let authority = text(headers, "host").and_then(|host| host.parse::<Authority>().ok());
    let host = authority.as_ref().map_or("", Authority::host);
    let is_own = |address: IpAddr| address.is_loopback() || address == options.host || options.host.is_unspecified();
    let mut names = options.host_names.iter().map(String::as_str).chain(["localhost"]);
    if host.trim_matches(['[', ']']).parse().is_ok_and(is_own) || names.any(|name| name.eq_ignore_ascii_case(host)) {
        return Ok(());
    }
    Err(Code::HostRefused.into())
}

/// The origin of the page that sent the request, if a page did.
pub(super) fn check_origin(options: &Options, headers: &HeaderMap) -> Result<Option<HeaderValue>, Refusal> {
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(None) };
    let own = format!("http://{}", text(headers, "host").unwrap_or_default());
    let is_named = options.origins.iter().chain([&own]).any(|named| named == origin);
    is_named.then(|| Some(origin.clone())).ok_or(Code::OriginRefused.into())
}

pub(super) fn allow_origin(origin: HeaderValue, request: &HeaderMap, response: &mut HeaderMap) {
    response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    // The editor asks to send cookies. None is ever read (INT-19).
    response.insert(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, HeaderValue::from_static("true"));
    response.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("ETag, Retry-After"));
    if request.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD) {
        response.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, PUT, DELETE"));
        response.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("600"));
        let asked = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
        response.extend(asked.map(|asked| (header::ACCESS_CONTROL_ALLOW_HEADERS, asked)));
    }
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, "authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub(super) fn identify(shared: &Shared, token: Option<&str>) -> Result<Caller, Refusal> {
    let token = token.filter(|token| !token.is_empty()).ok_or(Code::Unauthenticated)?;
    if shared.options.token.as_deref().is_some_and(|own| is_same_token(token, own)) {
        return Ok(Caller::user());
    }
    Ok(shared.service().caller_with(token)?.ok_or(Code::Unauthenticated)?)
}
