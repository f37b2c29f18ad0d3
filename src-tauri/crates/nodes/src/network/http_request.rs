use std::time::Duration;

use runnel_connectors::http::{HttpError, Method, Request, Response};
use runnel_model::value::{entries, excerpt, kind};
use runnel_model::{Effect, Policy};
use serde_json::Map;

use crate::support::prelude::*;
use crate::support::values::{integer, to_text};

pub struct HttpRequest;

const METHOD: Choice<&Method> = Choice {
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

const DEFAULT_SECONDS: i64 = 30;
const MAX_SECONDS: i64 = 3600;
/// How much of a failed response's body its error carries.
const ERROR_BODY_CHARACTERS: usize = 4_000;

impl Processor for HttpRequest {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "url": schema::text("URL", "The address, starting with `http://` or `https://`.").with("x-plain-text", "URL"),
            "method": METHOD.property("Method", "What to ask of the server."),
            "headers": schema::object("Headers", "Each name with its value, or with a list of values.")
                .format("json")
                .default(json!({})),
            "body": schema::any("Body", "Sent with POST, PUT and PATCH. An object or list is sent as JSON.")
                .with("type", json!(["string", "object", "array", "number", "boolean"]))
                .format("multiline"),
            "timeout": schema::integer("Timeout", "The seconds allowed for the whole request, redirects included.")
                .at_least(1)
                .at_most(MAX_SECONDS)
                .default(DEFAULT_SECONDS)
                .advanced(),
            "follow_redirects": schema::boolean("Follow redirects", "Follows up to five, checking each address.")
                .default(true)
                .advanced(),
            "allow_internal_requests": schema::boolean(
                "Allow internal addresses",
                "Lets this node reach this computer and its private network, once you grant that.",
            )
            .default(false)
            .advanced(),
        });
        let outputs = json!({
            "body": schema::text("Body", "The response as text."),
            "json": schema::any("JSON", "The response as data, if its content type is JSON; otherwise null."),
            "status_code": schema::integer("Status", "Such as 200. A status of 400 or more fails the node."),
            "headers": schema::object("Headers", "Each name, in lower case, with a list of its values."),
            "url": schema::text("URL", "The address that answered, after any redirects."),
            "method": schema::echo("string", "Method"),
            "request_time": schema::number("Request time", "The Unix time at which the request began.").hidden(),
        });
        stock_spec("http_request", parameters, outputs).with_effect(Effect::External)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("http_request", "HTTP Request", &self.spec())
            .listed("network", "mdi:web", "Calls a web address and gives its response.")
            .tagged(&["api", "rest", "fetch", "get", "post", "download"])
            .connectable(&["url", "headers", "body"])
            .configurable(&[
                "url",
                "method",
                "headers",
                "body",
                "timeout",
                "follow_redirects",
                "allow_internal_requests",
            ])
            .required(&["url"])
            .with_policy(Policy::Skip)
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::Async(Box::new(|params, host| Box::pin(run(params, host))))
    }

    fn is_repeatable(&self, params: &Params) -> bool {
        METHOD.read(params).is_ok_and(|method| method.is_safe())
    }
}

async fn run(params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
    let began = host.now();
    // `allow_internal_requests` is not read here: a setting can come from anyone's file, so only grants open addresses.
    let response = host.http().send(request(params)?, &host.network_access()).await.map_err(failure)?;
    let body = response.text().into_owned();
    if response.status >= 400 {
        return Err(refusal(&response, &body));
    }
    let is_json = response.media_type().ends_with("json");
    let json: Value = is_json.then(|| serde_json::from_str(&body).ok()).flatten().unwrap_or_default();
    let url = if params.text("url") == response.url.as_str() {
        params.shared("url")
    } else {
        json!(response.url.as_str()).into()
    };
    Ok(Outputs::new()
        .with("body", body)
        .with("json", json)
        .with("status_code", response.status)
        .with("headers", headers(&response))
        .with_shared("url", url)
        .passing_on(params, &["method"])
        .with("request_time", began.as_second()))
}

fn request(params: &Params) -> Result<Request, NodeError> {
    let (method, url) = (METHOD.read(params)?, params.text("url").trim());
    if url.is_empty() {
        return Err(NodeError::new("There is no URL to request.").with_code("INVALID_REQUEST"));
    }
    let mut request = Request::new(method.clone(), url).map_err(failure)?;
    let seconds = integer(params.get("timeout")).unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS);
    request.timeout = Duration::from_secs(seconds as u64);
    request.follow_redirects = params.get("follow_redirects") != false;

    for (name, values) in entries(params.get("headers")) {
        for value in values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice) {
            match value {
                Value::Null => {}
                Value::Array(_) | Value::Object(_) => {
                    let message = format!("The header \"{}\" must be text, but is {}.", excerpt(name), kind(value));
                    return Err(NodeError::new(message).with_code("INVALID_REQUEST"));
                }
                _ => request.add_header(name, &to_text(value)).map_err(failure)?,
            }
        }
    }
    if [Method::POST, Method::PUT, Method::PATCH].contains(method) {
        let body = to_text(params.get("body"));
        if !body.is_empty() && !request.has_header("content-type") {
            request.add_header("content-type", content_type(params.get("body"))).map_err(failure)?;
        }
        request.body = Some(body.into_owned().into_bytes());
    }
    Ok(request)
}

fn content_type(body: &Value) -> &'static str {
    let spells_json = |text: &str| {
        text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
    };
    if body.as_str().is_none_or(spells_json) { "application/json" } else { "text/plain; charset=utf-8" }
}

fn headers(response: &Response) -> Map<String, Value> {
    let mut headers = Map::new();
    for (name, value) in &response.headers {
        if let Value::Array(values) = headers.entry(name).or_insert_with(|| json!([])) {
            values.push(json!(value));
        }
    }
    headers
}

fn refusal(response: &Response, body: &str) -> NodeError {
    let mut message = format!("{} answered {}", response.authority(), response.status_line());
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

fn failure(cause: HttpError) -> NodeError {
    let mut error = NodeError::new(cause.to_string()).with_code(match cause {
        HttpError::NotAllowed { .. } => "ADDRESS_NOT_ALLOWED",
        HttpError::InvalidUrl(_) | HttpError::Scheme(_) | HttpError::InvalidHeader { .. } => "INVALID_REQUEST",
        HttpError::TimedOut { .. } => "TIMEOUT",
        HttpError::TooManyRedirects(_) => "TOO_MANY_REDIRECTS",
        HttpError::TooLarge { .. } => "RESPONSE_TOO_LARGE",
        HttpError::Unresolved { .. } | HttpError::Transport { .. } | HttpError::Tls(_) => "NETWORK_ERROR",
    });
    if let Some(grant) = cause.missing_grant() {
        error = error.with_details(json!({"grant": grant}));
    }
    if cause.is_transient() { error.retryable() } else { error }
}
