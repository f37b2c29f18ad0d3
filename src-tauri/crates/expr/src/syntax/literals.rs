//! Numbers, quoted texts, lists and maps.

use super::lexer::TokenKind;
use super::parser::Parser;
use super::{Expr, Kind};
use crate::error::{Error, Result};

impl Parser<'_> {
    pub fn number(&mut self) -> Result<Expr> {
        let token = self.advance()?;
        let digits = token.text.replace('_', "");
        if let Ok(whole) = digits.parse::<u64>() {
            return self.literal(token.start, whole);
        }
        match digits.parse::<f64>() {
            Ok(float) if float.is_finite() => self.literal(token.start, float),
            _ => Err(Error::new("the number is too large").at(token.span())),
        }
    }

    pub fn quoted(&mut self) -> Result<Expr> {
        let (source, start) = (self.source, self.token.start);
        let bytes = source.as_bytes();
        let quote = bytes[start];
        let mut parts = Vec::new();
        let (mut from, mut at) = (start + 1, start + 1);
        loop {
            match bytes.get(at) {
                None => return Err(Error::new("a quote is never closed").at(start..source.len())),
                Some(b'\\') => at += 2,
                Some(&byte) if byte == quote => break,
                Some(b'#') if self.twig && quote == b'"' && bytes.get(at + 1) == Some(&b'{') => {
                    parts.push(self.literal(from, unescape(&source[from..at]))?);
                    self.seek(at + 2)?;
                    parts.push(self.expression()?);
                    if self.token.text != "}" {
                        return Err(self.unexpected("`}`"));
                    }
                    (from, at) = (self.token.end(), self.token.end());
                }
                Some(_) => at += 1,
            }
        }
        self.seek(at + 1)?;
        let last = self.literal(start, unescape(&source[from..at]))?;
        if parts.is_empty() {
            return Ok(last);
        }
        parts.push(last);
        parts.retain(|part| part.literal_text() != Some(""));
        // In Twig, `"#{a}"` is just `a`.
        match <[Expr; 1]>::try_from(parts) {
            Ok([only]) => Ok(Expr { span: start..self.consumed, ..only }),
            Err(parts) => self.node(start, Kind::Interpolation(parts)),
        }
    }

    pub fn list(&mut self) -> Result<Expr> {
        let start = self.advance()?.start;
        let items = self.separated("]", Self::expression)?;
        self.node(start, Kind::List(items))
    }

    pub fn map(&mut self) -> Result<Expr> {
        let start = self.advance()?.start;
        let entries = self.separated("}", Self::entry)?;
        self.node(start, Kind::Map(entries))
    }

    fn entry(&mut self) -> Result<(Expr, Expr)> {
        let key = match self.token.kind {
            TokenKind::Quote => self.quoted()?,
            TokenKind::Number => self.number()?,
            TokenKind::Word => {
                let name = self.advance()?;
                let key = self.literal(name.start, name.text)?;
                // `{a}` is short for `{a: a}`.
                if self.twig && matches!(self.token.text, "," | "}") {
                    return Ok((key, self.variable(name)?));
                }
                key
            }
            _ if self.token.text == "(" => self.expression()?,
            _ => return Err(self.unexpected("a key")),
        };
        self.expect(":")?;
        Ok((key, self.expression()?))
    }

    /// Items up to and including `close`, with commas between and perhaps one after.
    pub fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            items.push(item(self)?);
            if self.token.text != close && !self.eat(",")? {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}

/// PHP's `stripcslashes`, which both languages apply to both kinds of quote.
fn unescape(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let mut bytes = text.bytes().peekable();
    let mut plain = Vec::with_capacity(text.len());
    while let Some(byte) = bytes.next() {
        let Some(escaped) = bytes.next_if(|_| byte == b'\\') else {
            plain.push(byte);
            continue;
        };
        let hex_follows = bytes.peek().is_some_and(u8::is_ascii_hexdigit);
        let mut two_more_digits = |radix: u32, first: u32| {
            let digits = std::iter::from_fn(|| bytes.next_if(|&next| char::from(next).is_digit(radix)));
            digits.take(2).filter_map(|digit| char::from(digit).to_digit(radix)).fold(first, |sum, d| sum * radix + d)
        };
        plain.push(match escaped {
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'a' => 0x07,
            b'b' => 0x08,
            b'v' => 0x0b,
            b'f' => 0x0c,
            b'x' if hex_follows => two_more_digits(16, 0) as u8,
            b'0'..=b'7' => two_more_digits(8, u32::from(escaped - b'0')) as u8,
            other => other,
        });
    }
    String::from_utf8_lossy(&plain).into_owned()
}
