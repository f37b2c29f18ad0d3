//! Reads one token at a time, on demand: only the parser knows whether `}}` closes two maps or a tag.

use super::Span;
use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenKind {
    /// A name, or an operator spelled in letters.
    Word,
    Number,
    /// The opening quote alone. The parser reads the text, which may hold expressions.
    Quote,
    Symbol,
    End,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Span {
        self.start..self.end()
    }
}

const TWIG_SYMBOLS: &[&str] = &["-}}", "~}}", "-%}", "~%}", "%}", "<=>", "//", "=>"];
const TWIG_WORDS: &[&str] = &["b-and", "b-xor", "b-or"];
const SYMBOLS: &[&str] = &["===", "!==", "==", "!=", "<=", ">=", "**", "..", "??", "&&", "||"];

/// The token at or after `from`. After a dot, `0.1` is two indexes rather than a fraction.
pub fn token_at(source: &str, from: usize, twig: bool, after_dot: bool) -> Result<Token<'_>> {
    let rest = skip_blank(&source[from..], twig);
    let start = source.len() - rest.len();
    let token = |kind, length: usize| Ok(Token { kind, text: &rest[..length], start });
    let Some(first) = rest.chars().next() else { return token(TokenKind::End, 0) };
    let digit_at = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);

    if digit_at(0) || (!twig && first == '.' && digit_at(1)) {
        return token(TokenKind::Number, number_length(rest.as_bytes(), after_dot));
    }
    if is_word_character(first) {
        let is_whole =
            |word: &&&str| rest.strip_prefix(**word).is_some_and(|tail| !tail.starts_with(is_word_character));
        let hyphenated = TWIG_WORDS.iter().filter(|_| twig && !after_dot).find(is_whole);
        let plain = || rest.find(|c| !is_word_character(c)).unwrap_or(rest.len());
        return token(TokenKind::Word, hyphenated.map_or_else(plain, |word| word.len()));
    }
    if matches!(first, '"' | '\'') {
        return token(TokenKind::Quote, 1);
    }
    if rest.starts_with("?.") && !digit_at(2) {
        return token(TokenKind::Symbol, 2);
    }
    let own = if twig { TWIG_SYMBOLS } else { &[] };
    match own.iter().chain(SYMBOLS).find(|symbol| rest.starts_with(**symbol)) {
        Some(symbol) => token(TokenKind::Symbol, symbol.len()),
        None if "()[]{}?:.,|&^!<>=+-*/%~".contains(first) => token(TokenKind::Symbol, 1),
        None => Err(Error::new(format!("the character `{}` has no meaning here", first.escape_debug()))
            .at(start..start + first.len_utf8())),
    }
}

fn skip_blank(mut text: &str, twig: bool) -> &str {
    loop {
        text = text.trim_start();
        match text.strip_prefix("/*").filter(|_| !twig).and_then(|comment| comment.split_once("*/")) {
            Some((_, after)) => text = after,
            None => return text,
        }
    }
}

fn is_word_character(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || c.is_whitespace() || "‘’“”".contains(c))
}

fn number_length(bytes: &[u8], whole_only: bool) -> usize {
    let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let past_digits = |mut at: usize| {
        while digit_at(at) || (bytes.get(at) == Some(&b'_') && digit_at(at + 1)) {
            at += 1;
        }
        at
    };
    let mut end = past_digits(0);
    if whole_only && end > 0 {
        return end;
    }
    if bytes.get(end) == Some(&b'.') && digit_at(end + 1) {
        end = past_digits(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let digits = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if digit_at(digits) {
            end = past_digits(digits);
        }
    }
    end
}
