use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use serde_json::Value;

/// Speaks HTTP by hand, so that a test decides every byte and header.
#[derive(Clone)]
pub struct ApiClient {
    pub address: SocketAddr,
    headers: Vec<(String, String)>,
    /// Is shown the method, the path and the answer of every request.
    pub check: fn(&str, &str, &Answered),
}

#[derive(Debug, Clone)]
pub struct Answered {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub text: String,
    /// Null unless the body is JSON.
    pub json: Value,
}

impl Answered {
    pub fn header(&self, name: &str) -> Option<String> {
        let values: Vec<_> =
            self.headers.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    /// Of a success.
    #[track_caller]
    pub fn data(&self) -> Value {
        assert_eq!(self.json["success"], true, "{self:?}");
        self.json["data"].clone()
    }

    pub fn refusal(&self) -> (u16, &str) {
        (self.status, self.json["error_code"].as_str().unwrap_or_default())
    }
}

impl ApiClient {
    pub fn new(address: SocketAddr, token: &str) -> Self {
        let client = Self { address, headers: Vec::new(), check: |_, _, _| {} };
        client.with("host", &address.to_string()).with("content-type", "application/json").with_token(token)
    }

    /// An empty value takes the header away.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(key, _)| key != name);
        client.headers.extend((!value.is_empty()).then(|| (name.to_owned(), value.to_owned())));
        client
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn get(&self, path: &str) -> Answered {
        self.send("GET", path, "")
    }

    pub fn post(&self, path: &str, body: Value) -> Answered {
        self.send("POST", path, body.to_string())
    }

    pub fn put(&self, path: &str, body: Value) -> Answered {
        self.send("PUT", path, body.to_string())
    }

    pub fn delete(&self, path: &str) -> Answered {
        self.send("DELETE", path, "")
    }

    /// A path that does not start with a slash is under `/api/flowdrop/`.
    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Answered {
        let (mut answered, mut rest) = self.open(method, path, body.as_ref());
        rest.read_to_string(&mut answered.text).unwrap();
        answered.json = answered.text.parse().unwrap_or_default();
        (self.check)(method, &whole(path), &answered);
        answered
    }

    /// Each server-sent event's name and data, as it arrives.
    pub fn events(&self, path: &str) -> impl Iterator<Item = (String, Value)> + use<> {
        let (answered, rest) = self.open("GET", path, b"");
        assert_eq!(answered.header("content-type").as_deref(), Some("text/event-stream"));
        let mut lines = rest.lines().map(Result::unwrap);
        std::iter::from_fn(move || {
            let name = lines.find_map(|line| Some(line.strip_prefix("event: ")?.to_owned()))?;
            Some((name, lines.next()?.strip_prefix("data: ")?.parse().unwrap()))
        })
    }

    /// Version 1.0 has no chunks, and ends a body by closing.
    fn open(&self, method: &str, path: &str, body: &[u8]) -> (Answered, BufReader<TcpStream>) {
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("{method} {} HTTP/1.0\r\n{headers}content-length: {}\r\n\r\n", whole(path), body.len());
        let mut connection = TcpStream::connect(self.address).unwrap();
        connection.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut reader = BufReader::new(connection);
        let mut lines = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let status = lines.next().unwrap().split(' ').nth(1).unwrap().parse().unwrap();
        let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        (
            Answered { status, headers: lines.filter_map(header).collect(), text: String::new(), json: Value::Null },
            reader,
        )
    }
}

fn whole(path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("/api/flowdrop/{path}") }
}
