//! A request and its response.

use std::borrow::Cow;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use reqwest::Method;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::HttpError;
use super::guard::{authority, check_scheme};

const MAX_HEADERS: usize = 200;

#[derive(Debug, Clone)]
pub struct Request {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// For the whole exchange: every lookup, every hop and the body.
    pub timeout: Duration,
    pub follow_redirects: bool,
    /// Counted after decompression.
    pub max_response_bytes: usize,
}

impl Request {
    pub fn new(method: Method, url: &str) -> Result<Self, HttpError> {
        let no_scheme = || HttpError::InvalidUrl("it must start with http:// or https://".to_owned());
        let parsed = Url::parse(url).map_err(|error| match error {
            url::ParseError::RelativeUrlWithoutBase => no_scheme(),
            other => HttpError::InvalidUrl(other.to_string()),
        })?;
        // `localhost:8080` parses, with `localhost` for its scheme.
        check_scheme(&parsed).map_err(|error| if url.contains("://") { error } else { no_scheme() })?;
        Ok(Self {
            method,
            url: parsed,
            headers: HeaderMap::new(),
            body: None,
            timeout: Duration::from_secs(30),
            follow_redirects: true,
            max_response_bytes: 32 << 20,
        })
    }

    /// Refuses a name or value that could be read as more than one header. The headers that frame the body are left
    /// out, because a wrong length would let the body pass for a second request.
    pub fn add_header(&mut self, name: &str, value: &str) -> Result<(), HttpError> {
        let invalid = |cause| HttpError::InvalidHeader { name: name.escape_debug().take(80).collect(), cause };
        let name = HeaderName::try_from(name.trim())
            .map_err(|_| invalid("its name may hold only letters, digits and dashes"))?;
        let value = HeaderValue::from_bytes(value.trim().as_bytes())
            .map_err(|_| invalid("its value holds a line break or a control character"))?;
        if self.headers.len() == MAX_HEADERS {
            return Err(invalid("the request has too many headers"));
        }
        // Only what we can decompress may be asked for.
        if ![header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::ACCEPT_ENCODING].contains(&name) {
            self.headers.append(name, value);
        }
        Ok(())
    }

    pub fn method(&self) -> &Method {
        &self.method
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Whatever it becomes is checked when it is sent.
    pub fn url_mut(&mut self) -> &mut Url {
        &mut self.url
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.headers.contains_key(name)
    }
}

#[derive(Debug, Clone)]
pub struct Response {
    pub status: u16,
    /// Where the redirects ended.
    pub url: Url,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub redirected: bool,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Such as `404 Not Found`.
    pub fn status_line(&self) -> String {
        let reason = reqwest::StatusCode::from_u16(self.status).ok().and_then(|status| status.canonical_reason());
        reason.map_or_else(|| self.status.to_string(), |reason| format!("{} {reason}", self.status))
    }

    /// `host:port`
    pub fn authority(&self) -> String {
        authority(&self.url)
    }

    /// The content type in lower case, without its parameters.
    pub fn media_type(&self) -> String {
        let content_type = self.header("content-type").unwrap_or_default();
        content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// The body, decoded by its byte-order mark, else its declared charset, else as UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        let declared = self.header("content-type").and_then(|header| encoding_after("charset=", header));
        declared.or_else(|| self.encoding_in_markup()).unwrap_or(UTF_8).decode(&self.body).0
    }

    /// A page or feed may name its encoding in its first lines instead of in the header.
    fn encoding_in_markup(&self) -> Option<&'static Encoding> {
        let keyword = match self.media_type() {
            html if html == "text/html" => "charset=",
            xml if xml.ends_with("xml") => "encoding=",
            _ => return None,
        };
        let start = String::from_utf8_lossy(&self.body[..self.body.len().min(1024)]);
        // A declaration that could be read as ASCII is wrong if it says UTF-16.
        encoding_after(keyword, &start).map(Encoding::output_encoding)
    }
}

fn encoding_after(keyword: &str, text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let label = text.split_once(keyword)?.1.trim_start_matches(['"', '\'', ' ']);
    Encoding::for_label_no_replacement(label.split(['"', '\'', ';', ' ', '>', '/']).next()?.as_bytes())
}
