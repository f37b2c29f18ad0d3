//! Every route, a file an area.

mod catalog;
mod interrupts;
mod runs;
mod sessions;
mod snapshots;
mod triggers;
mod workflows;

use std::sync::LazyLock;

use serde_json::json;

use super::route::Route;
use prelude::*;

mod prelude {
    pub use axum::http::Method;
    pub use runnel_service::api::Scope;

    pub(super) use crate::http::call::Call;
    pub(super) use crate::http::reply::{Answer, Reply};
    pub(super) use crate::http::route::Gives::{self, Bare, Data, Done, List, Page};
    pub(super) use crate::http::route::{Route, Takes};

    pub const GET: Method = Method::GET;
    pub const POST: Method = Method::POST;
    pub const PUT: Method = Method::PUT;
    pub const DELETE: Method = Method::DELETE;
}

pub(super) static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    let areas = [
        own(),
        catalog::routes(),
        workflows::routes(),
        runs::routes(),
        sessions::routes(),
        interrupts::routes(),
        snapshots::routes(),
        triggers::routes(),
    ];
    areas.into_iter().flatten().collect()
});

fn own() -> Vec<Route> {
    vec![
        Route::new(GET, "health /health", None, "Tell that the server is up", health).gives(200, Bare("Health")),
        Route::new(GET, "openapi.json", None, "Give this document", |_| Ok(Reply::bare(200, super::openapi())))
            .gives(200, Bare("Object")),
    ]
}

fn health(call: &Call<'_>) -> Answer {
    let (timestamp, uptime) = (format!("{:.3}", jiff::Timestamp::now()), call.shared.since.elapsed().as_secs());
    let version = env!("CARGO_PKG_VERSION");
    Ok(Reply::bare(
        200,
        json!({"status": "healthy", "timestamp": timestamp, "version": version, "service": "runnel", "uptime": uptime}),
    ))
}
