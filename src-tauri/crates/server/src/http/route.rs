//! One entry of the table of routes, from which both the dispatcher and the OpenAPI document are made.

use axum::http::Method;
use runnel_service::api::Scope;

use super::call::Call;
use super::reply::Answer;

const BASE: &str = "/api/flowdrop/";

type Handler = fn(&Call<'_>) -> Answer;

/// What is sent, by the name of its schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Takes {
    Nothing,
    Optional(&'static str),
    Required(&'static str),
    /// A webhook's sender chooses the type, and may have no way to set a header, so its token may be in the address.
    Anything,
}

/// What is answered, by its envelope and the name of its schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gives {
    Bare(&'static str),
    Data(&'static str),
    List(&'static str),
    Page(&'static str),
    Done,
    Events,
    Nothing,
}

pub(super) struct Route {
    pub method: Method,
    /// The first is the one to use, and the others are spellings that some clients have.
    pub paths: Vec<String>,
    /// Checked before the handler (META-9). With none, no token is needed.
    pub scope: Option<Scope>,
    pub summary: &'static str,
    pub query: &'static [&'static str],
    pub takes: Takes,
    pub gives: Vec<(u16, Gives)>,
    /// It starts a run, and so counts against the queue's limit.
    pub launches: bool,
    /// What a caller is told of an internal error, in place of the usual words (META-3).
    pub failure: Option<&'static str>,
    pub handler: Handler,
}

impl Route {
    /// `paths` are separated by spaces. One that does not start with a slash is under the API's base.
    pub fn new(
        method: Method,
        paths: &str,
        scope: impl Into<Option<Scope>>,
        summary: &'static str,
        handler: Handler,
    ) -> Self {
        let whole = |path: &str| if path.starts_with('/') { path.to_owned() } else { format!("{BASE}{path}") };
        // Whatever is posted is gated, whether or not it is read (API-1).
        let takes = if method == Method::POST { Takes::Optional("Object") } else { Takes::Nothing };
        let (paths, scope) = (paths.split_whitespace().map(whole).collect(), scope.into());
        Self {
            method,
            paths,
            scope,
            summary,
            query: &[],
            takes,
            gives: Vec::new(),
            launches: false,
            failure: None,
            handler,
        }
    }

    pub fn query(self, query: &'static [&'static str]) -> Self {
        Self { query, ..self }
    }

    pub fn takes(self, takes: Takes) -> Self {
        Self { takes, ..self }
    }

    pub fn gives(mut self, status: u16, gives: Gives) -> Self {
        self.gives.push((status, gives));
        self
    }

    pub fn launches(self) -> Self {
        Self { launches: true, ..self }
    }

    pub fn failing_as(self, message: &'static str) -> Self {
        Self { failure: Some(message), ..self }
    }

    /// What stands for its placeholders, if one of its paths is this one.
    pub fn matches<'s>(&self, segments: &'s [String]) -> Option<Vec<&'s str>> {
        self.paths.iter().find_map(|path| {
            let (mut pattern, mut given) = (path.split('/'), Vec::new());
            for segment in segments {
                match pattern.next()? {
                    placeholder if placeholder.starts_with('{') && !segment.is_empty() => given.push(segment.as_str()),
                    literal if literal == segment => {}
                    _ => return None,
                }
            }
            pattern.next().is_none().then_some(given)
        })
    }
}
