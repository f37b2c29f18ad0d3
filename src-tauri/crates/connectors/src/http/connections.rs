//! Clients that can reach only the addresses that the guard checked.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, redirect, retry};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use url::{Origin, Url};

use super::HttpError;

const MAX_CLIENTS: usize = 32;
const USER_AGENT: &str = concat!("Runnel/", env!("CARGO_PKG_VERSION"));

/// A client's pool is keyed by name alone. With a client for each origin and set of addresses, a connection that was
/// opened under a grant is never handed to a call for which the name has since resolved to something public.
#[derive(Default)]
pub struct Connections {
    /// The most recently used is last.
    clients: Mutex<VecDeque<(Destination, Client)>>,
    trusting_the_system: OnceLock<Result<ClientConfig, rustls::Error>>,
}

type Destination = (Origin, Vec<IpAddr>);

impl Connections {
    pub fn pinned_to(&self, url: &Url, addresses: Vec<IpAddr>) -> Result<Client, HttpError> {
        let mut destination = (url.origin(), addresses.clone());
        destination.1.sort();
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        let known = clients.iter().position(|(known, _)| *known == destination).and_then(|index| clients.remove(index));
        let client = match known {
            Some((_, client)) => client,
            None => self.build(url, addresses)?,
        };
        if clients.len() == MAX_CLIENTS {
            clients.pop_front();
        }
        clients.push_back((destination, client.clone()));
        Ok(client)
    }

    /// NET-3 asks for each of these to be set, not left to the library's defaults.
    fn build(&self, url: &Url, addresses: Vec<IpAddr>) -> Result<Client, HttpError> {
        Client::builder()
            .dns_resolver(Pinned(addresses))
            // A proxy would resolve the name again, past the guard.
            .no_proxy()
            .redirect(redirect::Policy::none())
            .referer(false)
            .retry(retry::never())
            .user_agent(USER_AGENT)
            .tls_backend_preconfigured(self.tls(url).map_err(|error| HttpError::Tls(error.to_string()))?)
            .build()
            .map_err(|error| HttpError::transport(url, error))
    }

    fn tls(&self, url: &Url) -> Result<ClientConfig, rustls::Error> {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes minutes to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        if url.scheme() == "http" {
            // Plain HTTP must neither wait for the system's certificates nor fail for want of them.
            return Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth());
        }
        self.trusting_the_system.get_or_init(|| Ok(builder.with_platform_verifier()?.with_no_client_auth())).clone()
    }
}

/// Answers every name with the same addresses. The port comes from the URL.
struct Pinned(Vec<IpAddr>);

impl Resolve for Pinned {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses: Addrs = Box::new(self.0.clone().into_iter().map(|address| SocketAddr::new(address, 0)));
        Box::pin(std::future::ready(Ok(addresses)))
    }
}
