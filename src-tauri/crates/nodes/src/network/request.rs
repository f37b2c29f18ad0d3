//! From an HTTP node's parameters to its request. Whatever is put into a URL or a form is encoded.

use base64::Engine;
use runnel_connectors::http::{Method, Request, Url};
use runnel_model::value::{entries, excerpt, kind};

use super::attempts::failure;
use crate::support::prelude::*;
use crate::support::timeout::Timeout;
use crate::support::values::{integer, to_text};

pub const METHOD: Choice<&Method> = Choice {
    key: "method",
    options: &[
        ("GET", &Method::GET),
        ("POST", &Method::POST),
        ("PUT", &Method::PUT),
        ("PATCH", &Method::PATCH),
        ("DELETE", &Method::DELETE),
        ("HEAD", &Method::HEAD),
        ("OPTIONS", &Method::OPTIONS),
    ],
};

#[derive(Clone, Copy)]
pub enum BodyType {
    Auto,
    Json,
    Form,
}

pub const BODY_TYPE: Choice<BodyType> = Choice {
    key: "body_type",
    options: &[("auto", BodyType::Auto), ("json", BodyType::Json), ("form", BodyType::Form)],
};

#[derive(Clone, Copy, PartialEq)]
pub enum Auth {
    None,
    Bearer,
    Basic,
    Header,
    Query,
}

pub const AUTH: Choice<Auth> = Choice {
    key: "auth",
    options: &[
        ("none", Auth::None),
        ("bearer", Auth::Bearer),
        ("basic", Auth::Basic),
        ("header", Auth::Header),
        ("query", Auth::Query),
    ],
};

pub const TIMEOUT: Timeout = Timeout { default: 30, most: 3600 };
pub const DEFAULT_MEGABYTES: i64 = 32;
pub const MAX_MEGABYTES: i64 = 256;

fn invalid(message: impl Into<String>) -> NodeError {
    NodeError::new(message).with_code("INVALID_REQUEST")
}

pub fn build(params: &Params) -> Result<Request, NodeError> {
    let (method, written) = (METHOD.read(params)?, params.text("url").trim());
    let values = Some(params.get("values")).filter(|values| !values.is_null() || params.has_arrived("values"));
    if written.is_empty() {
        return Err(invalid("There is no URL to request."));
    }
    let mut request = Request::new(method.clone(), &fill(written, values, url_part)?).map_err(failure)?;
    request.timeout = TIMEOUT.read(params);
    request.follow_redirects = params.get("follow_redirects") != false;
    let megabytes = integer(params.get("max_response_size")).unwrap_or(DEFAULT_MEGABYTES).clamp(1, MAX_MEGABYTES);
    request.max_response_bytes = (megabytes as usize) << 20;

    for (name, text) in pairs(params.get("query"), "query parameter")? {
        let text = fill(&text, values, |_, text| Ok(text.to_owned()))?;
        request.url_mut().query_pairs_mut().append_pair(name, &text);
    }
    for (name, text) in pairs(params.get("headers"), "header")? {
        request.add_header(name, &text).map_err(failure)?;
    }
    authenticate(&mut request, params)?;
    if [Method::POST, Method::PUT, Method::PATCH].contains(method) {
        let (body, content_type) = body(params.get("body"), BODY_TYPE.read(params)?)?;
        if !body.is_empty() && !request.has_header("content-type") {
            request.add_header("content-type", content_type).map_err(failure)?;
        }
        request.body = Some(body.into_bytes());
    }
    Ok(request)
}

pub(super) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

/// Puts each field of `values` in the place of its `{name}`. With no values, braces are only braces.
fn fill(
    text: &str,
    values: Option<&Value>,
    encode: fn(&str, &str) -> Result<String, NodeError>,
) -> Result<String, NodeError> {
    let Some(values) = values else { return Ok(text.to_owned()) };
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('{') {
        let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
            filled.extend([before, "{"]);
            rest = after;
            continue;
        };
        let value = match values {
            Value::Object(fields) => {
                fields.get(name).ok_or_else(|| invalid(format!("Values has no field \"{name}\".")))?
            }
            Value::Null => {
                return Err(invalid(format!("Values is null, so there is nothing to fill {{{name}}} with.")));
            }
            single => single,
        };
        if value.is_array() || value.is_object() {
            return Err(invalid(format!("The value for {{{name}}} is {}, which a URL cannot hold.", kind(value))));
        }
        filled.extend([before, &encode(name, &to_text(value))?]);
        rest = after;
    }
    Ok(filled + rest)
}

fn url_part(name: &str, text: &str) -> Result<String, NodeError> {
    // No encoding keeps these from changing which resource is meant.
    if ["", ".", ".."].contains(&text) {
        return Err(invalid(format!("The value for {{{name}}} is \"{text}\", which would make it another address.")));
    }
    Ok(url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20"))
}

/// Each name with its value, or with each of a list of them. Null is left out.
pub(super) fn pairs<'a>(fields: &'a Value, noun: &str) -> Result<Vec<(&'a str, String)>, NodeError> {
    let mut pairs = Vec::new();
    for (name, values) in entries(fields) {
        for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
            match value {
                Value::Null => {}
                Value::Array(_) | Value::Object(_) => {
                    return Err(invalid(format!(
                        "The {noun} \"{}\" must be text, but is {}.",
                        excerpt(name),
                        kind(value)
                    )));
                }
                _ => pairs.push((name.as_str(), to_text(value).into_owned())),
            }
        }
    }
    Ok(pairs)
}

fn authenticate(request: &mut Request, params: &Params) -> Result<(), NodeError> {
    let (auth, name, credential) = (AUTH.read(params)?, params.text("auth_name").trim(), params.text("credential"));
    let (header, value) = match auth {
        Auth::None => return Ok(()),
        // Some APIs take their key as the user, with no password.
        _ if credential.is_empty() && (auth != Auth::Basic || name.is_empty()) => {
            return Err(invalid("Authentication is chosen, but there is no credential."));
        }
        Auth::Bearer => ("authorization", format!("Bearer {credential}")),
        Auth::Basic => {
            let encoded = base64::engine::general_purpose::STANDARD.encode(format!("{name}:{credential}"));
            ("authorization", format!("Basic {encoded}"))
        }
        _ if name.is_empty() => {
            return Err(invalid("Name the header or the query parameter that takes the credential."));
        }
        Auth::Header => (name, credential.to_owned()),
        Auth::Query => {
            set_parameter(request.url_mut(), name, credential);
            return Ok(());
        }
    };
    request.add_header(header, &value).map_err(failure)
}

/// In place of any that the URL has. The others keep their spelling.
pub fn set_parameter(url: &mut Url, name: &str, value: &str) {
    let is_other =
        |pair: &&str| url::form_urlencoded::parse(pair.as_bytes()).next().is_some_and(|(key, _)| key != name);
    let others = url.query().unwrap_or_default().split('&').filter(is_other).collect::<Vec<_>>().join("&");
    url.set_query(Some(&others));
    url.query_pairs_mut().append_pair(name, value);
}

fn body(body: &Value, body_type: BodyType) -> Result<(String, &'static str), NodeError> {
    const JSON: &str = "application/json";
    const FORM: &str = "application/x-www-form-urlencoded";
    let text = to_text(body).into_owned();
    let parsed = || serde_json::from_str::<serde::de::IgnoredAny>(&text);
    Ok(match (body_type, body) {
        (BodyType::Form, Value::Object(_)) => (
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs(body, "form field")?).finish(),
            FORM,
        ),
        (BodyType::Form, Value::String(_) | Value::Null) => match text.parse() {
            Ok(fields @ Value::Object(_)) => self::body(&fields, body_type)?,
            _ => (text, FORM),
        },
        (BodyType::Form, other) => {
            return Err(invalid(format!("A form is an object of fields, but the body is {}.", kind(other))));
        }
        (BodyType::Json, Value::String(_)) => match parsed() {
            Err(error) if !text.is_empty() => return Err(invalid(format!("The body is not valid JSON: {error}."))),
            _ => (text, JSON),
        },
        (BodyType::Auto, Value::String(_)) if !text.trim_start().starts_with(['{', '[']) || parsed().is_err() => {
            (text, "text/plain; charset=utf-8")
        }
        _ => (text, JSON),
    })
}
