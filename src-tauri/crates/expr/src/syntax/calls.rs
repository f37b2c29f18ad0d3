//! Functions, filters and tests: finding them by name and matching arguments to parameters.

use super::lexer::{Token, TokenKind};
use super::parser::Parser;
use super::{Access, Arrow, Expr, Kind, Span, Unary, autoescape};
use crate::builtins::escape::Strategy;
use crate::builtins::{self, ARROW, Builtin, FILTERS, FUNCTIONS, QUANTIFIERS, TESTS};
use crate::error::{Error, Result, unknown};

enum Argument {
    Value(Expr),
    Arrow(Arrow),
}

type Arguments<'s> = Vec<(Option<Token<'s>>, Argument)>;

fn find(
    what: &str,
    name: &str,
    span: Span,
    table: impl Iterator<Item = &'static Builtin> + Clone,
) -> Result<&'static Builtin> {
    let found = table.clone().find(|builtin| builtin.name == name);
    found.ok_or_else(|| unknown(what, name, table.map(|builtin| builtin.name)).at(span))
}

impl<'s> Parser<'s> {
    pub fn function(&mut self, name: Token<'s>) -> Result<Expr> {
        if self.twig && name.text == "attribute" {
            return self.attribute_function(name);
        }
        let builtin = if self.twig {
            find("function", name.text, name.span(), FUNCTIONS.iter())?
        } else {
            find("function", name.text, name.span(), builtins::expression_functions())?
        };
        let arguments = self.arguments()?;
        self.call(name.start, builtin, None, arguments)
    }

    fn attribute_function(&mut self, name: Token<'s>) -> Result<Expr> {
        self.expect("(")?;
        match <[Expr; 2]>::try_from(self.separated(")", Self::expression)?) {
            Ok([of, key]) => self.member(name.start, of, key, Access::Bracket),
            Err(_) => Err(Error::new("`attribute` takes a value and a key").at(name.span())),
        }
    }

    /// After the `|`.
    pub fn filter(&mut self, mut subject: Expr) -> Result<Expr> {
        let name = self.word("the name of a filter")?;
        let builtin = find("filter", name.text, name.span(), FILTERS.iter())?;
        if autoescape::makes_html(builtin) {
            subject = autoescape::unless_safe(subject, Strategy::Html);
        }
        let arguments = self.arguments()?;
        self.call(subject.span.start, builtin, Some(subject), arguments)
    }

    /// `subject[start:length]`
    pub fn slice(&mut self, subject: Expr, start: Expr, length: Option<Expr>) -> Result<Expr> {
        let builtin = find("filter", "slice", subject.span.clone(), FILTERS.iter())?;
        let arguments = [start].into_iter().chain(length).map(|bound| (None, Argument::Value(bound))).collect();
        self.call(subject.span.start, builtin, Some(subject), arguments)
    }

    /// After the `is`.
    pub fn test(&mut self, subject: Expr) -> Result<Expr> {
        let start = subject.span.start;
        let negated = self.eat("not")?;
        let first = self.word("the name of a test")?;
        let test = if first.text == "defined" {
            if matches!(*subject.kind, Kind::Binary(..) | Kind::Unary(..) | Kind::Call { .. }) {
                return Err(Error::new("`is defined` works only on a variable or a part of one").at(subject.span));
            }
            self.node(start, Kind::Defined(subject))?
        } else {
            let two_words = format!("{} {}", first.text, self.token.text);
            let builtin = match TESTS.iter().find(|test| test.name == two_words) {
                Some(builtin) => self.advance().map(|_| builtin)?,
                None => TESTS.iter().find(|test| test.name == first.text).ok_or_else(|| {
                    unknown("test", first.text, TESTS.iter().map(|test| test.name).chain(["defined"])).at(first.span())
                })?,
            };
            // A test's one argument may go without parentheses: `is same as false`.
            let arguments = if builtin.required == 2 && self.token.text != "(" {
                vec![(None, Argument::Value(self.nested(Self::unary)?))]
            } else {
                self.arguments()?
            };
            self.call(start, builtin, Some(subject), arguments)?
        };
        if negated { self.node(start, Kind::Unary(Unary::Not, test)) } else { Ok(test) }
    }

    /// After `has some` or `has every`.
    pub fn quantifier(&mut self, name: &str, subject: Expr) -> Result<Expr> {
        let builtin = find("operator", name, subject.span.clone(), QUANTIFIERS.iter())?;
        let arrow = self.arrow()?.ok_or_else(|| self.unexpected("an arrow function such as `v => v > 1`"))?;
        self.call(subject.span.start, builtin, Some(subject), vec![(None, Argument::Arrow(arrow))])
    }

    fn arguments(&mut self) -> Result<Arguments<'s>> {
        if !self.eat("(")? {
            return Ok(Vec::new());
        }
        self.separated(")", |parser| {
            let mut name = None;
            if parser.twig && parser.token.kind == TokenKind::Word && matches!(parser.second(), "=" | ":") {
                name = Some(parser.advance()?);
                parser.advance()?;
            }
            Ok(match parser.arrow()? {
                Some(arrow) => (name, Argument::Arrow(arrow)),
                None => (name, Argument::Value(parser.expression()?)),
            })
        })
    }

    /// Consumes nothing unless an arrow function is ahead.
    fn arrow(&mut self) -> Result<Option<Arrow>> {
        let before = (self.token, self.consumed);
        let names = match self.token.kind {
            TokenKind::Word => self.advance().map(|name| vec![name]),
            _ => self.expect_names(),
        };
        let (Some(names), "=>") = (names.ok(), self.token.text) else {
            (self.token, self.consumed) = before;
            return Ok(None);
        };
        self.advance()?;
        let parameters = names.iter().map(|name| self.slot(name.text)).collect();
        Ok(Some(Arrow { parameters, body: self.expression()? }))
    }

    fn expect_names(&mut self) -> Result<Vec<Token<'s>>> {
        self.expect("(")?;
        self.separated(")", |parser| parser.word("a name"))
    }

    fn call(&self, start: usize, builtin: &'static Builtin, subject: Option<Expr>, given: Arguments) -> Result<Expr> {
        let Builtin { name, parameters, required, .. } = *builtin;
        let fault = |cause: String| Error::new(cause).at(start..self.consumed);
        let first_free = usize::from(subject.is_some());
        let mut arguments: Vec<Option<Expr>> = subject.into_iter().map(Some).collect();
        let mut arrow = None;
        for (position, (label, argument)) in (first_free..).zip(given) {
            let index = match label {
                None => position,
                Some(label) => parameters.iter().position(|parameter| *parameter == label.text).ok_or_else(|| {
                    unknown(&format!("`{name}` argument"), label.text, parameters.iter().copied()).at(label.span())
                })?,
            };
            if index >= parameters.len() && !builtin.is_variadic() {
                return Err(fault(format!("`{name}` was given more arguments than it takes")));
            }
            if arguments.len() <= index {
                arguments.resize_with(index + 1, || None);
            }
            let repeated = match (argument, parameters.get(index) == Some(&ARROW)) {
                (Argument::Arrow(given), true) => arrow.replace(given).is_some(),
                (Argument::Value(given), false) => arguments[index].replace(given).is_some(),
                (_, true) => return Err(fault(format!("`{name}` needs an arrow function such as `v => v.name`"))),
                (_, false) => return Err(fault(format!("`{name}` takes no arrow function there"))),
            };
            if repeated {
                return Err(fault(format!("`{name}` was given one argument twice")));
            }
        }
        for (index, &parameter) in parameters.iter().enumerate().take(required) {
            let given =
                if parameter == ARROW { arrow.is_some() } else { matches!(arguments.get(index), Some(Some(_))) };
            if !given {
                return Err(fault(format!("`{name}` needs its argument `{}`", parameter.trim_end_matches('…'))));
            }
        }
        self.node(start, Kind::Call { builtin, arguments, arrow })
    }
}
