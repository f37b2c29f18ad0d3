//! The expression grammar that Twig and the expression language share, by precedence climbing.

use indexmap::IndexSet;
use serde_json::Value;

use super::lexer::{Token, TokenKind, token_at};
use super::{Access, Binary, Expr, Kind, Slot, Unary};
use crate::Engine;
use crate::error::{Error, Result, excerpt};
use crate::limits::{MAX_HEIGHT, MAX_NESTING};
use crate::pattern::Pattern;

/// Literal patterns compiled ahead. Any more wait for evaluation, where the budget pays for them.
const MAX_COMPILED_PATTERNS: usize = 32;

pub struct Parser<'s> {
    pub source: &'s str,
    pub twig: bool,
    /// The next token, not yet consumed.
    pub token: Token<'s>,
    /// Where the last consumed token ended.
    pub consumed: usize,
    pub names: IndexSet<&'s str>,
    /// Running counts, from which a `for` learns what its body reads.
    pub loop_reads: usize,
    pub parent_reads: usize,
    patterns: usize,
    nesting: usize,
}

#[derive(Clone, Copy)]
enum Infix {
    Binary(Binary),
    Coalesce,
    Test,
    Quantifier(&'static str),
}

impl<'s> Parser<'s> {
    pub fn new(engine: Engine, source: &'s str) -> Self {
        Self {
            source,
            twig: engine == Engine::Twig,
            token: Token { kind: TokenKind::End, text: "", start: 0 },
            consumed: 0,
            names: IndexSet::new(),
            loop_reads: 0,
            parent_reads: 0,
            patterns: 0,
            nesting: 0,
        }
    }

    pub fn seek(&mut self, position: usize) -> Result<()> {
        self.consumed = position;
        self.token = token_at(self.source, position, self.twig, false)?;
        Ok(())
    }

    pub fn advance(&mut self) -> Result<Token<'s>> {
        let token = self.token;
        self.consumed = token.end();
        self.token = token_at(self.source, token.end(), self.twig, matches!(token.text, "." | "?."))?;
        Ok(token)
    }

    /// The text of the token after the next one.
    pub fn second(&self) -> &'s str {
        token_at(self.source, self.token.end(), self.twig, false).map_or("", |token| token.text)
    }

    pub fn eat(&mut self, text: &str) -> Result<bool> {
        let found = self.token.text == text;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text)? { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn word(&mut self, what: &str) -> Result<Token<'s>> {
        if self.token.kind == TokenKind::Word { self.advance() } else { Err(self.unexpected(what)) }
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let found = match self.token.kind {
            TokenKind::End => "the end".to_owned(),
            TokenKind::Quote => "a quoted text".to_owned(),
            _ if self.twig && self.source[self.token.start..].starts_with("}}") => "`}}`".to_owned(),
            _ => format!("`{}`", excerpt(self.token.text)),
        };
        let hint = match self.token.text {
            "=" => " (to compare, write `==`)",
            "&&" if self.twig => " (Twig writes `and`)",
            "||" if self.twig => " (Twig writes `or`)",
            "!" if self.twig => " (Twig writes `not`)",
            _ => "",
        };
        Error::new(format!("expected {expected} but found {found}{hint}")).at(self.token.span())
    }

    pub fn slot(&mut self, name: &'s str) -> Slot {
        self.names.insert_full(name).0
    }

    /// A node that runs from `start` to the last consumed token.
    pub fn node(&self, start: usize, kind: Kind) -> Result<Expr> {
        let span = start..self.consumed.max(start);
        let height = 1 + kind.children().iter().map(|child| child.height).max().unwrap_or(0);
        if height > MAX_HEIGHT {
            return Err(Error::new(format!("more than {MAX_HEIGHT} operations are chained together")).at(span));
        }
        Ok(Expr { kind: Box::new(kind), span, height })
    }

    pub fn literal(&self, start: usize, value: impl Into<Value>) -> Result<Expr> {
        self.node(start, Kind::Literal(value.into()))
    }

    /// Every recursion of the parser passes through here.
    pub fn enter(&mut self) -> Result<()> {
        if self.nesting == MAX_NESTING {
            return Err(Error::new(format!("it is nested more than {MAX_NESTING} levels deep")).at(self.token.span()));
        }
        self.nesting += 1;
        Ok(())
    }

    pub fn leave(&mut self) {
        self.nesting -= 1;
    }

    pub fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.enter()?;
        let parsed = parse(self);
        self.leave();
        parsed
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.nested(Self::conditional)
    }

    fn conditional(&mut self) -> Result<Expr> {
        let start = self.token.start;
        let mut test = self.binary(0)?;
        // Twig binds `??` tightest of all, and so never leaves one here. Symfony binds it loosest.
        if self.eat("??")? {
            let fallback = self.expression()?;
            return self.node(start, Kind::Coalesce(test, fallback));
        }
        while self.eat("?")? {
            let kind = if self.eat(":")? {
                Kind::Elvis(test, self.expression()?)
            } else {
                let then = self.expression()?;
                let nothing = if self.twig { Value::from("") } else { Value::Null };
                let otherwise = if self.eat(":")? { self.expression()? } else { self.literal(start, nothing)? };
                Kind::Conditional { test, then, otherwise }
            };
            test = self.node(start, kind)?;
        }
        Ok(test)
    }

    fn binary(&mut self, lowest: u16) -> Result<Expr> {
        let start = self.token.start;
        let mut left = self.unary()?;
        while let Some((infix, precedence, tokens)) = self.infix().filter(|(_, precedence, _)| *precedence >= lowest) {
            for _ in 0..tokens {
                self.advance()?;
            }
            left = match infix {
                Infix::Test => self.test(left)?,
                Infix::Quantifier(name) => self.quantifier(name, left)?,
                Infix::Coalesce => {
                    let right = self.nested(|parser| parser.binary(precedence))?;
                    self.node(start, Kind::Coalesce(left, right))?
                }
                Infix::Binary(operator) => {
                    let next = if operator == Binary::Power { precedence } else { precedence + 1 };
                    let right = self.nested(|parser| parser.binary(next))?;
                    self.combine(start, operator, left, right)?
                }
            };
        }
        Ok(left)
    }

    fn combine(&mut self, start: usize, operator: Binary, left: Expr, right: Expr) -> Result<Expr> {
        if operator == Binary::Matches && self.patterns < MAX_COMPILED_PATTERNS {
            self.patterns += 1;
            // A pattern that does not compile is a fault of the run, not of the syntax, as in the originals.
            if let Some(Ok(pattern)) = right.literal_text().map(Pattern::delimited) {
                return self.node(start, Kind::Matches(left, Box::new(pattern)));
            }
        }
        self.node(start, Kind::Binary(operator, left, right))
    }

    /// The operator ahead: what it is, how tightly it binds and how many tokens spell it.
    fn infix(&self) -> Option<(Infix, u16, usize)> {
        use Binary::*;
        let two_words = |operator| Some((Infix::Binary(operator), 20, 2));
        let (operator, precedence) = match (self.token.text, self.twig) {
            ("or", _) | ("||", false) => (Or, 10),
            ("xor", _) => (Xor, 12),
            ("and", _) | ("&&", false) => (And, 15),
            ("b-or", true) | ("|", false) => (BitOr, 16),
            ("b-xor", true) | ("^", false) => (BitXor, 17),
            ("b-and", true) | ("&", false) => (BitAnd, 18),
            ("==", _) => (Equal, 20),
            ("!=", _) => (NotEqual, 20),
            ("===", _) => (Identical, 20),
            ("!==", _) => (NotIdentical, 20),
            ("<", _) => (Less, 20),
            ("<=", _) => (LessOrEqual, 20),
            (">", _) => (Greater, 20),
            (">=", _) => (GreaterOrEqual, 20),
            ("<=>", true) => (Spaceship, 20),
            ("in", _) => (In, 20),
            ("matches", _) => (Matches, 20),
            ("contains", false) => (Contains, 20),
            ("not", _) if self.second() == "in" => return two_words(NotIn),
            ("starts", _) if self.second() == "with" => return two_words(StartsWith),
            ("ends", _) if self.second() == "with" => return two_words(EndsWith),
            ("has", true) if self.second() == "some" => return Some((Infix::Quantifier("has some"), 20, 2)),
            ("has", true) if self.second() == "every" => return Some((Infix::Quantifier("has every"), 20, 2)),
            ("..", _) => (Range, 25),
            ("+", _) => (Add, 30),
            ("-", _) => (Subtract, 30),
            ("~", _) => (Concat, 40),
            ("*", _) => (Multiply, 60),
            ("/", _) => (Divide, 60),
            ("//", true) => (FloorDivide, 60),
            ("%", _) => (Modulo, 60),
            ("is", true) => return Some((Infix::Test, 100, 1)),
            ("**", _) => (Power, 200),
            ("??", true) => return Some((Infix::Coalesce, 300, 1)),
            _ => return None,
        };
        Some((Infix::Binary(operator), precedence, 1))
    }

    pub fn unary(&mut self) -> Result<Expr> {
        let start = self.token.start;
        let (operator, precedence) = match (self.token.text, self.twig) {
            ("not", _) | ("!", false) => (Unary::Not, 50),
            ("-", _) => (Unary::Negate, 500),
            ("+", _) => (Unary::Plus, 500),
            _ => {
                let primary = self.primary()?;
                return self.postfix(start, primary);
            }
        };
        self.advance()?;
        let mut operand = self.nested(|parser| parser.binary(precedence))?;
        // `-2 ** 2` is -4 in Twig and 4 in the expression language.
        if self.twig && self.eat("**")? {
            let exponent = self.nested(|parser| parser.binary(200))?;
            operand = self.node(operand.span.start, Kind::Binary(Binary::Power, operand, exponent))?;
        }
        self.node(start, Kind::Unary(operator, operand))
    }

    fn primary(&mut self) -> Result<Expr> {
        match (self.token.kind, self.token.text) {
            (TokenKind::Number, _) => self.number(),
            (TokenKind::Quote, _) => self.quoted(),
            (TokenKind::Word, _) => self.name(),
            (_, "[") => self.list(),
            (_, "{") => self.map(),
            (_, "(") => {
                let start = self.advance()?.start;
                let inner = self.expression()?;
                self.expect(")")?;
                Ok(Expr { span: start..self.consumed, ..inner })
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    fn name(&mut self) -> Result<Expr> {
        let name = self.advance()?;
        match name.text {
            "true" | "TRUE" => self.literal(name.start, true),
            "false" | "FALSE" => self.literal(name.start, false),
            "null" | "NULL" => self.literal(name.start, Value::Null),
            "none" | "NONE" if self.twig => self.literal(name.start, Value::Null),
            _ if self.token.text == "(" => self.function(name),
            _ => self.variable(name),
        }
    }

    pub fn variable(&mut self, name: Token<'s>) -> Result<Expr> {
        if self.twig && name.text == "_context" {
            return self.node(name.start, Kind::AllVariables);
        }
        self.loop_reads += usize::from(name.text == "loop");
        let slot = self.slot(name.text);
        self.node(name.start, Kind::Variable(slot))
    }

    fn postfix(&mut self, start: usize, mut subject: Expr) -> Result<Expr> {
        // After one `?.` the rest of the chain is skipped too.
        let mut null_safe = false;
        loop {
            null_safe |= self.token.text == "?.";
            let access = |plain| if null_safe { Access::NullSafe } else { plain };
            subject = match self.token.text {
                "." | "?." => self.attribute(start, subject, access(Access::Dot))?,
                "[" => self.subscript(start, subject, access(Access::Bracket))?,
                "|" if self.twig => {
                    self.advance()?;
                    self.filter(subject)?
                }
                _ => return Ok(subject),
            };
        }
    }

    fn attribute(&mut self, start: usize, of: Expr, access: Access) -> Result<Expr> {
        self.advance()?;
        if !matches!(self.token.kind, TokenKind::Word | TokenKind::Number) {
            return Err(self.unexpected("a name after the dot"));
        }
        let name = self.advance()?;
        if self.token.text == "(" {
            let advice =
                if self.twig { "use a filter, as in `name|upper`" } else { "use a function, as in `upper(name)`" };
            let cause = format!("data has no methods, so `.{}()` cannot be called; {advice}", excerpt(name.text));
            return Err(Error::new(cause).at(name.span()));
        }
        let key = self.literal(name.start, name.text)?;
        self.member(start, of, key, access)
    }

    fn subscript(&mut self, start: usize, of: Expr, access: Access) -> Result<Expr> {
        let open = self.advance()?.start;
        let key = if self.twig && self.token.text == ":" { self.literal(open, 0)? } else { self.expression()? };
        if self.twig && self.eat(":")? {
            let length = if self.token.text == "]" { None } else { Some(self.expression()?) };
            self.expect("]")?;
            return self.slice(of, key, length);
        }
        self.expect("]")?;
        self.member(start, of, key, access)
    }

    pub fn member(&mut self, start: usize, of: Expr, key: Expr, access: Access) -> Result<Expr> {
        self.parent_reads += usize::from(key.literal_text() == Some("parent"));
        self.node(start, Kind::Member { of, key, access })
    }
}
