//! The one way out for any request whose URL comes from a workflow (NET-1 to NET-3).

mod address;
mod connections;
mod error;
mod guard;
mod message;
mod redirect;

use std::sync::Arc;

use reqwest::header::CONTENT_LENGTH;

pub use address::is_public;
pub use error::HttpError;
pub use guard::{Network, NetworkAccess, Resolving, SystemNetwork};
pub use message::{Request, Response};
pub use reqwest::Method;
pub use url::Url;

use connections::Connections;

/// Checks every hop of a request, and connects only to the addresses that it checked.
pub struct HttpClient {
    network: Arc<dyn Network>,
    connections: Connections,
}

impl Default for HttpClient {
    fn default() -> Self {
        Self::new()
    }
}

impl HttpClient {
    /// Cheap: certificates are not loaded until the first HTTPS request.
    pub fn new() -> Self {
        Self::with_network(Arc::new(SystemNetwork))
    }

    pub fn with_network(network: Arc<dyn Network>) -> Self {
        Self { network, connections: Connections::default() }
    }

    /// Any status is a response; judging it is the caller's business.
    pub async fn send(&self, request: Request, access: &NetworkAccess) -> Result<Response, HttpError> {
        let timed_out = HttpError::TimedOut { host: guard::authority(&request.url), limit: request.timeout };
        tokio::time::timeout(request.timeout, self.follow(request, access)).await.map_err(|_| timed_out)?
    }

    async fn follow(&self, mut request: Request, access: &NetworkAccess) -> Result<Response, HttpError> {
        for _ in 0..=redirect::MAX_REDIRECTS {
            let addresses = guard::check(&request.url, access, &*self.network).await?;
            let client = self.connections.pinned_to(&request.url, addresses)?;
            let mut outgoing =
                client.request(request.method.clone(), request.url.clone()).headers(request.headers.clone());
            if let Some(body) = &request.body {
                // The library leaves out a length of 0, which some servers insist on.
                outgoing = outgoing.header(CONTENT_LENGTH, body.len()).body(body.clone());
            }
            let reply = outgoing.send().await.map_err(|error| HttpError::transport(&request.url, error))?;
            match redirect::location(&reply).filter(|_| request.follow_redirects) {
                Some(location) => request = redirect::next(request, reply.status(), &location)?,
                None => return Response::read(reply, request).await,
            }
        }
        Err(HttpError::TooManyRedirects(redirect::MAX_REDIRECTS))
    }
}
