//! A file's bytes as text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use runnel_model::{NodeError, Params};

use super::schema::{self, Property};

pub fn encoding_property() -> Property {
    schema::text("Encoding", "Such as `shift_jis`. When empty, UTF-8, UTF-16 and Windows-1252 are told apart.")
        .advanced()
}

pub fn encoding(params: &Params) -> Result<Option<&'static Encoding>, NodeError> {
    let known = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| NodeError::new(format!("There is no encoding \"{label}\".")))
    };
    Some(params.text("encoding").trim()).filter(|label| !label.is_empty()).map(known).transpose()
}

/// With a note if the encoding was a guess.
pub fn decode<'a>(
    bytes: &'a [u8],
    chosen: Option<&'static Encoding>,
) -> Result<(Cow<'a, str>, Option<String>), NodeError> {
    let encoding = chosen.unwrap_or_else(|| match bytes {
        [1..=0xff, 0, ..] => UTF_16LE,
        [0, 1..=0xff, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    });
    // A byte-order mark overrides it.
    let (text, used, is_malformed) = encoding.decode(bytes);
    let not_text = |message: String| Err(NodeError::new(message).with_code("NOT_TEXT"));
    let line_of = |sign: char| text.find(sign).map(|at| text[..at].matches('\n').count() + 1);
    if let Some(line) = line_of('\0') {
        return not_text(format!("It is not text: line {line} holds a NUL character."));
    }
    if let Some(line) = is_malformed.then(|| line_of(char::REPLACEMENT_CHARACTER)).flatten() {
        return not_text(format!("Line {line} is not valid {}.", used.name()));
    }
    let note = "It is not UTF-8, and was read as Windows-1252. Set Encoding if letters look wrong.";
    Ok((text, (chosen.is_none() && used == WINDOWS_1252).then(|| note.to_owned())))
}
