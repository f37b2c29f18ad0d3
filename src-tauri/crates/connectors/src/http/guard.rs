//! Decides whether a URL may be dialled, and at which addresses.

use std::io;
use std::net::{IpAddr, Ipv6Addr};
use std::pin::Pin;

use url::{Host, Url};

use super::{HttpError, address};

/// The internal addresses that one call may reach. By default, none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NetworkAccess {
    /// Each admits one host, as a URL names it, on one port.
    pub hosts: Vec<(String, u16)>,
    pub all_internal: bool,
}

impl NetworkAccess {
    fn admits(&self, host: &Host<&str>, port: u16) -> bool {
        let names_host = |granted: &str| {
            let parsed = granted.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(granted));
            parsed.is_ok_and(|granted| granted == *host)
        };
        self.all_internal || self.hosts.iter().any(|(granted, at)| *at == port && names_host(granted))
    }
}

pub type Resolving<'a> = Pin<Box<dyn Future<Output = io::Result<Vec<IpAddr>>> + Send + 'a>>;

/// The guard's view of the network, which a test replaces in order to stay on loopback.
pub trait Network: Send + Sync {
    /// Every address of a name, IPv4 and IPv6.
    fn resolve<'a>(&'a self, host: &'a str) -> Resolving<'a>;

    fn is_public(&self, address: IpAddr, _port: u16) -> bool {
        address::is_public(address)
    }
}

/// The operating system's resolver.
pub struct SystemNetwork;

impl Network for SystemNetwork {
    fn resolve<'a>(&'a self, host: &'a str) -> Resolving<'a> {
        Box::pin(async move { Ok(tokio::net::lookup_host((host, 0)).await?.map(|found| found.ip()).collect()) })
    }
}

/// `host:port`, as a grant spells it. Unlike the whole URL it holds no key or password, so messages use it.
pub(super) fn authority(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

pub(super) fn check_scheme(url: &Url) -> Result<(), HttpError> {
    match url.scheme() {
        "http" | "https" => Ok(()),
        other => Err(HttpError::Scheme(other.to_owned())),
    }
}

/// The addresses to connect to. One internal address among them refuses them all (NET-1).
pub(super) async fn check(url: &Url, access: &NetworkAccess, network: &dyn Network) -> Result<Vec<IpAddr>, HttpError> {
    check_scheme(url)?;
    let (Some(host), Some(port)) = (url.host(), url.port_or_known_default()) else {
        return Err(HttpError::InvalidUrl("it has no host".to_owned()));
    };
    let addresses = match host {
        Host::Ipv4(address) => vec![address.into()],
        Host::Ipv6(address) => vec![address.into()],
        Host::Domain(name) => {
            let unresolved = |cause: String| HttpError::Unresolved { host: name.to_owned(), cause };
            let found = network.resolve(name).await.map_err(|error| unresolved(error.to_string()))?;
            if found.is_empty() {
                return Err(unresolved("it has no address".to_owned()));
            }
            found
        }
    };
    match addresses.iter().find(|address| !network.is_public(**address, port)) {
        Some(&address) if !access.admits(&host, port) => Err(HttpError::NotAllowed { host: authority(url), address }),
        _ => Ok(addresses),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_names_an_ipv6_host_with_or_without_brackets() {
        let url = Url::parse("http://[FD00:0::1]:8080/").unwrap();
        let admits = |granted: &str| {
            NetworkAccess { hosts: vec![(granted.to_owned(), 8080)], all_internal: false }
                .admits(&url.host().unwrap(), 8080)
        };
        assert_eq!(["fd00::1", "[fd00::1]", "FD00:0:0::1", "fd00::2"].map(admits), [true, true, true, false]);
        assert_eq!(authority(&url), "[fd00::1]:8080");
    }
}
