//! The OpenAPI document, made from the table of routes and the schemas beside this file.

use runnel_service::api::Scope;
use serde_json::{Map, Value, json};

use super::refusal::Code;
use super::route::{Gives, Route, Takes};
use super::routes::ROUTES;

pub fn document() -> Value {
    let mut paths = json!({});
    for route in ROUTES.iter() {
        for path in &route.paths {
            paths[path][route.method.as_str().to_lowercase()] = operation(route, path);
        }
    }
    let mut schemas: Value = include_str!("schemas.json").parse().unwrap_or_default();
    let code = |code: &Code| {
        let (id, status, meaning) = code.parts();
        json!({"const": id, "description": meaning, "x-status": status})
    };
    schemas["ErrorCode"] = json!({"oneOf": Code::ALL.iter().map(code).collect::<Value>()});
    let scopes: Value = Scope::ALL.iter().map(|scope| (scope.id(), scope.meaning())).collect();
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Runnel", "version": env!("CARGO_PKG_VERSION"), "license": {"name": "MIT", "identifier": "MIT"}},
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "x-scopes": scopes}},
            "responses": {"Refusal": response(Gives::Bare("Refusal"), "Refused, with nothing changed")},
            "schemas": schemas,
        },
    })
}

fn operation(route: &Route, path: &str) -> Value {
    let parameter = |name: &str, place: &str| {
        let kind = if ["limit", "offset"].contains(&name) { "integer" } else { "string" };
        json!({"name": name, "in": place, "required": place == "path", "schema": {"type": kind}})
    };
    let is_paged = route.gives.iter().any(|(_, gives)| matches!(gives, Gives::Page(_)));
    let in_path = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let in_query = route.query.iter().chain(["limit", "offset"].iter().filter(|_| is_paged));
    let parameters = in_path.map(|name| parameter(name, "path")).chain(in_query.map(|name| parameter(name, "query")));
    let parameters: Value = parameters.chain(route.launches.then(|| parameter("Idempotency-Key", "header"))).collect();

    let described = |(status, gives): &(u16, Gives)| {
        let reason = axum::http::StatusCode::from_u16(*status).ok().and_then(|status| status.canonical_reason());
        (status.to_string(), response(*gives, reason.unwrap_or_default()))
    };
    let mut responses: Map<_, _> = route.gives.iter().map(described).collect();
    responses.extend(["4XX", "5XX"].map(|range| (range.to_owned(), json!({"$ref": "#/components/responses/Refusal"}))));
    let security: Value = route.scope.iter().map(|scope| json!({"token": [scope.id()]})).collect();
    let mut operation =
        json!({"summary": route.summary, "security": security, "parameters": parameters, "responses": responses});
    let (name, is_required) = match route.takes {
        Takes::Nothing => return operation,
        Takes::Optional(name) => (name, false),
        Takes::Required(name) => (name, true),
        Takes::Anything => ("Object", false),
    };
    operation["requestBody"] =
        json!({"required": is_required, "content": {"application/json": {"schema": named(name)}}});
    if route.takes == Takes::Anything {
        operation["requestBody"]["content"]["text/plain"] = json!({"schema": {"type": "string"}});
        operation["requestBody"]["content"]["application/x-www-form-urlencoded"] = json!({"schema": named(name)});
    }
    operation
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn response(gives: Gives, description: &str) -> Value {
    let envelope = |mut properties: Value, required: &[&str]| {
        properties["success"] = json!({"const": true});
        json!({"type": "object", "properties": properties, "required": ([&["success"], required].concat()), "additionalProperties": false})
    };
    let rows = |name| json!({"data": {"type": "array", "items": named(name)}, "pagination": named("Pagination")});
    let (media_type, schema) = match gives {
        Gives::Nothing => return json!({"description": description}),
        Gives::Events => ("text/event-stream", json!({})),
        Gives::Bare(name) => ("application/json", named(name)),
        Gives::Data(name) => ("application/json", envelope(json!({"data": named(name)}), &["data"])),
        Gives::List(name) => ("application/json", envelope(rows(name), &["data"])),
        Gives::Page(name) => ("application/json", envelope(rows(name), &["data", "pagination"])),
        Gives::Done => ("application/json", envelope(json!({"message": {"type": "string"}}), &["message"])),
    };
    json!({"description": description, "content": {media_type: {"schema": schema}}})
}
