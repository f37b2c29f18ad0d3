use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

/// Something that the user lets a workflow do. Grants live in the store or on the command line, never in a file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Grant {
    /// `read:DIR`
    Read(PathBuf),
    /// `write:DIR`
    Write(PathBuf),
    /// `net:HOST:PORT`, for one private address. The host is in lower case, with no brackets.
    Net { host: String, port: u16 },
    /// `internal:NODE_ID`: any private address, for that node while its `allow_internal_requests` is on (NET-3).
    Internal { node_id: String },
    /// `secret:NAME`
    Secret(String),
    /// `mcp:NAME`, for one of the user's MCP servers.
    ToolServer(String),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GrantError {
    #[error("\"{0}\" is not a grant. Write read:DIR, write:DIR, net:HOST:PORT, secret:NAME or mcp:NAME.")]
    Unknown(String),
    #[error("\"{0}\" needs a host and a port, as in net:localhost:8080.")]
    Address(String),
}

impl FromStr for Grant {
    type Err = GrantError;

    fn from_str(text: &str) -> Result<Self, GrantError> {
        match text.split_once(':').filter(|(_, subject)| !subject.is_empty()) {
            Some(("read", folder)) => Ok(Self::Read(folder.into())),
            Some(("write", folder)) => Ok(Self::Write(folder.into())),
            Some(("secret", name)) => Ok(Self::Secret(name.to_owned())),
            Some(("mcp", name)) => Ok(Self::ToolServer(name.to_owned())),
            Some(("internal", node_id)) => Ok(Self::Internal { node_id: node_id.to_owned() }),
            Some(("net", address)) => net(address).ok_or_else(|| GrantError::Address(text.to_owned())),
            _ => Err(GrantError::Unknown(text.to_owned())),
        }
    }
}

fn net(address: &str) -> Option<Grant> {
    let (host, port) = address.rsplit_once(':')?;
    let host = host.trim_start_matches('[').trim_end_matches(']').to_lowercase();
    let plausible = !host.is_empty() && !host.contains(['/', '*', ' ']);
    Some(Grant::Net { host, port: port.parse().ok()? }).filter(|_| plausible)
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(folder) => write!(f, "read:{}", folder.display()),
            Self::Write(folder) => write!(f, "write:{}", folder.display()),
            Self::Net { host, port } if host.contains(':') => write!(f, "net:[{host}]:{port}"),
            Self::Net { host, port } => write!(f, "net:{host}:{port}"),
            Self::Internal { node_id } => write!(f, "internal:{node_id}"),
            Self::Secret(name) => write!(f, "secret:{name}"),
            Self::ToolServer(name) => write!(f, "mcp:{name}"),
        }
    }
}
