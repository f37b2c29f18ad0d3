//! Regular expressions as PHP authors write them, on an engine that gives up rather than backtrack for ever.

use std::sync::OnceLock;

use fancy_regex::{Regex, RegexBuilder};

use crate::error::{Error, Result, excerpt};
use crate::limits::Budget;

const MAX_PATTERN_BYTES: usize = 8 << 10;
const MAX_COMPILED_BYTES: usize = 4 << 20;
/// Most searches end within the first limit. The few that need the second pay for it.
const FEW_BACKTRACKS: usize = 1_000;
const MANY_BACKTRACKS: usize = 2_000_000;

#[derive(Debug)]
pub struct Pattern {
    /// With its flags inline.
    source: String,
    quick: Regex,
    patient: OnceLock<Result<Regex>>,
    /// PCRE's `$` also matches before a final line break.
    lenient_end: bool,
}

impl Pattern {
    /// `/…/flags`, with any of PHP's delimiters.
    pub fn delimited(source: &str) -> Result<Self> {
        let (body, flags) = split(source.trim_start()).ok_or_else(|| {
            Error::new(format!("the pattern `{}` needs delimiters, as in `/^a+$/i`", excerpt(source)))
        })?;
        Self::build(body, flags)
    }

    /// A pattern with or without delimiters. Ignoring case is a flag and leaves the pattern alone (LANG-28).
    pub fn new(source: &str, ignore_case: bool) -> Result<Self> {
        // Brackets and other operators would be mistaken for delimiters in `(a|b)` or `[a-z]`.
        let delimited = split(source).filter(|(_, flags)| {
            source.starts_with(['/', '#', '~', '%', '@', '!']) && flags.chars().all(|flag| FLAGS.contains(flag))
        });
        let (body, flags) = delimited.unwrap_or((source, "u"));
        Self::build(body, &format!("{flags}{}", if ignore_case { "i" } else { "" }))
    }

    fn build(body: &str, flags: &str) -> Result<Self> {
        if let Some(flag) = flags.chars().find(|flag| !FLAGS.contains(*flag)) {
            return Err(Error::new(format!("`{flag}` is not a flag of a pattern")));
        }
        if body.len() > MAX_PATTERN_BYTES {
            return Err(Error::new(format!("a pattern is longer than {} KiB", MAX_PATTERN_BYTES >> 10)));
        }
        let mut source = translate(body, flags.contains('u'));
        if flags.contains('A') {
            source = format!("\\A(?:{source})");
        }
        let inline: String = "imsxU".chars().filter(|flag| flags.contains(*flag)).collect();
        if !inline.is_empty() {
            source = format!("(?{inline}){source}");
        }
        let quick = compile(&source, FEW_BACKTRACKS)
            .map_err(|error| Error::new(format!("the pattern `{}` does not compile: {error}", excerpt(body))))?;
        let lenient_end = body.contains('$') && !flags.contains(['D', 'm']);
        Ok(Self { source, quick, patient: OnceLock::new(), lenient_end })
    }

    /// Whether it matches anywhere in the text.
    pub fn is_match(&self, text: &str) -> Result<bool> {
        self.is_match_within(text, &Budget::new())
    }

    pub(crate) fn is_match_within(&self, text: &str, budget: &Budget) -> Result<bool> {
        let last_line = text.strip_suffix('\n').filter(|_| self.lenient_end);
        Ok(self.search(text, budget)? || last_line.map_or(Ok(false), |text| self.search(text, budget))?)
    }

    fn search(&self, text: &str, budget: &Budget) -> Result<bool> {
        budget.bytes(text.len() + FEW_BACKTRACKS)?;
        if let Ok(found) = self.quick.is_match(text) {
            return Ok(found);
        }
        budget.bytes(MANY_BACKTRACKS)?;
        let patient = self.patient.get_or_init(|| compile(&self.source, MANY_BACKTRACKS)).as_ref();
        let found = patient.map_err(Error::clone)?.is_match(text);
        found.map_err(|_| Error::new("the pattern takes too much work on this text"))
    }
}

const FLAGS: &str = "imsxuUADS";

fn compile(source: &str, backtracks: usize) -> Result<Regex> {
    let built = RegexBuilder::new(source).backtrack_limit(backtracks).delegate_size_limit(MAX_COMPILED_BYTES).build();
    built.map_err(|error| Error::new(error.to_string()))
}

fn split(source: &str) -> Option<(&str, &str)> {
    let open = source.chars().next().filter(|c| c.is_ascii_punctuation() && *c != '\\')?;
    let close = match open {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        same => same,
    };
    source[1..].rsplit_once(close)
}

/// Respells what PCRE reads differently. Without `unicode`, its `\d` and `\w` are ASCII only.
fn translate(body: &str, unicode: bool) -> String {
    let mut out = String::with_capacity(body.len());
    // Where the members of the open character class begin.
    let mut class = None;
    let mut rest = body;
    while let Some(c) = rest.chars().next() {
        let escaped = rest[c.len_utf8()..].chars().next().filter(|_| c == '\\');
        let (token, after) = rest.split_at(c.len_utf8() + escaped.map_or(0, char::len_utf8));
        rest = after;
        match (token, class) {
            ("\\Q", _) => {
                let (quoted, after) = rest.split_once("\\E").unwrap_or((rest, ""));
                quoted.chars().for_each(|c| out.push_str(&format!("\\x{{{:x}}}", u32::from(c))));
                rest = after;
            }
            ("\\<" | "\\>", _) => out.push_str(&token[1..]),
            ("\\h", _) => out.push_str("[\\t\\p{Zs}]"),
            ("\\H", _) => out.push_str("[^\\t\\p{Zs}]"),
            ("\\d", _) if !unicode => out.push_str("[[:digit:]]"),
            ("\\D", _) if !unicode => out.push_str("[[:^digit:]]"),
            ("\\w", _) if !unicode => out.push_str("[[:word:]]"),
            ("\\W", _) if !unicode => out.push_str("[[:^word:]]"),
            ("[", None) => {
                out.push('[');
                class = Some(out.len() + usize::from(rest.starts_with('^')));
            }
            ("[", Some(_)) if rest.starts_with(':') && rest.contains(":]") => {
                let (name, after) = rest.split_once(":]").unwrap_or_default();
                out.extend(["[", name, ":]"]);
                rest = after;
            }
            ("]", Some(start)) if out.len() > start => {
                out.push(']');
                class = None;
            }
            // Inside a class these would nest or intersect sets.
            ("[" | "]" | "&" | "~", Some(_)) => out.extend(["\\", token]),
            _ => out.push_str(token),
        }
    }
    out
}
