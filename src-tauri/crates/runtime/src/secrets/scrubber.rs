//! Takes secrets' values out of whatever comes back.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use runnel_model::Shared;
use runnel_model::secret::MASK;
use serde_json::Value;

/// A shorter text would be found all over innocent data.
const SHORTEST_SCRUBBED: usize = 4;

/// Every spelling in which a server might echo a run's secrets, longest first.
#[derive(Default)]
pub(crate) struct Scrubber(Vec<String>);

impl Scrubber {
    pub fn of<'a>(secrets: impl Iterator<Item = &'a String>) -> Self {
        let mut forms: Vec<_> = secrets.flat_map(|secret| spellings(secret)).collect();
        forms.retain(|form| form.len() >= SHORTEST_SCRUBBED);
        forms.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        forms.dedup();
        Self(forms)
    }

    pub fn text(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, form| text.replace(form, MASK))
    }

    /// The very same value unless it holds one.
    pub fn value(&self, value: Shared) -> Shared {
        if self.finds(&value) { Arc::new(self.scrubbed(&value)) } else { value }
    }

    fn finds(&self, value: &Value) -> bool {
        let is_in = |text: &str| self.0.iter().any(|form| text.contains(form));
        match value {
            Value::String(text) => is_in(text),
            Value::Number(number) => is_in(&number.to_string()),
            Value::Array(items) => items.iter().any(|item| self.finds(item)),
            Value::Object(map) => map.iter().any(|(key, item)| is_in(key) || self.finds(item)),
            _ => false,
        }
    }

    fn scrubbed(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Number(_) if self.finds(value) => MASK.into(),
            Value::Array(items) => items.iter().map(|item| self.scrubbed(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, item)| (self.text(key), self.scrubbed(item))).collect(),
            other => other.clone(),
        }
    }
}

fn spellings(secret: &str) -> Vec<String> {
    let form_encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let in_query =
        url::Url::parse(&format!("http://host/?{secret}")).ok().and_then(|url| url.query().map(str::to_owned));
    let quoted = Value::from(secret).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    let in_html = secret
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#039;");
    let mut forms = vec![
        secret.to_owned(),
        form_encoded.replace('+', "%20").replace("%7E", "~"),
        form_encoded,
        in_json.to_owned(),
        in_json.replace('/', "\\/"),
        in_html,
    ];
    forms.extend(in_query.filter(|_| !secret.contains('#')));
    // Inside longer text, as in Basic authentication, its base64 depends on where it starts. The characters at either
    // end also hold bits of its neighbours, so they are left out.
    for offset in 0..3 {
        let shifted = [&[0; 2][..offset], secret.as_bytes()].concat();
        let own = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        forms.extend(
            [STANDARD_NO_PAD, URL_SAFE_NO_PAD]
                .iter()
                .filter_map(|engine| engine.encode(&shifted).get(own.clone()).map(str::to_owned)),
        );
    }
    forms
}
