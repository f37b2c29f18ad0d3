use std::ops::Range;

use compact_str::CompactString;
use serde_json::Value;
use smallvec::SmallVec;

use crate::builtins::Builtin;
use crate::builtins::escape::Strategy;
use crate::pattern::Pattern;

pub type Span = Range<usize>;

/// A variable's place in [`Parsed::names`], and in the evaluator's table of values.
pub type Slot = usize;

#[derive(Debug)]
pub struct Parsed {
    pub root: Root,
    pub names: SmallVec<[CompactString; 2]>,
}

#[derive(Debug)]
pub enum Root {
    Template(Vec<Statement>),
    Expression { expression: Expr, required: Vec<(Slot, Span)> },
}

#[derive(Debug)]
pub enum Statement {
    Text(String),
    Print(Expr),
    If {
        arms: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    For(Box<ForLoop>),
    Set(Vec<(Slot, Expr)>),
    Capture(Slot, Vec<Statement>),
    /// A body with no meaning of its own, left by `autoescape` and `apply`.
    Group(Vec<Statement>),
}

#[derive(Debug)]
pub struct ForLoop {
    pub key: Option<Slot>,
    pub value: Slot,
    pub sequence: Expr,
    pub body: Vec<Statement>,
    pub otherwise: Vec<Statement>,
    /// The slot of `loop`, if the body reads it.
    pub state: Option<Slot>,
    /// Whether the body may read `loop.parent`, which is costly to build.
    pub needs_parent: bool,
    /// What the body sets. Those that did not exist before the loop end with it.
    pub assigned: Vec<Slot>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: Box<Kind>,
    pub span: Span,
    pub height: usize,
}

#[derive(Debug)]
pub enum Kind {
    /// Never an array or object.
    Literal(Value),
    Variable(Slot),
    /// Twig's `_context`.
    AllVariables,
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    /// The parts of a text with `#{…}` in it.
    Interpolation(Vec<Expr>),
    Member {
        of: Expr,
        key: Expr,
        access: Access,
    },
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    /// `matches` with a literal pattern, compiled once.
    Matches(Expr, Box<Pattern>),
    Conditional {
        test: Expr,
        then: Expr,
        otherwise: Expr,
    },
    /// `a ?: b`
    Elvis(Expr, Expr),
    /// `a ?? b`
    Coalesce(Expr, Expr),
    Defined(Expr),
    /// A function, filter or test. The subject of a filter or test is its first argument.
    Call {
        builtin: &'static Builtin,
        arguments: Vec<Option<Expr>>,
        arrow: Option<Arrow>,
    },
    /// Inserted by the parser where Twig escapes without being asked.
    AutoEscape(Strategy, Expr),
}

#[derive(Debug)]
pub struct Arrow {
    pub parameters: Vec<Slot>,
    pub body: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Dot,
    Bracket,
    /// `a?.b`
    NullSafe,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unary {
    Not,
    Negate,
    Plus,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Binary {
    Or,
    Xor,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Spaceship,
    In,
    NotIn,
    Matches,
    Contains,
    StartsWith,
    EndsWith,
    Range,
    Add,
    Subtract,
    Concat,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

impl Expr {
    /// The variable of `a`, `a.b` or `a[0].c`.
    pub fn root_variable(&self) -> Option<Slot> {
        match &*self.kind {
            Kind::Variable(slot) => Some(*slot),
            Kind::Member { of, .. } => of.root_variable(),
            _ => None,
        }
    }

    pub fn literal_text(&self) -> Option<&str> {
        match &*self.kind {
            Kind::Literal(value) => value.as_str(),
            _ => None,
        }
    }
}

impl Kind {
    /// In source order.
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Kind::Literal(_) | Kind::Variable(_) | Kind::AllVariables => Vec::new(),
            Kind::List(items) | Kind::Interpolation(items) => items.iter().collect(),
            Kind::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            Kind::Unary(_, only) | Kind::Matches(only, _) | Kind::Defined(only) | Kind::AutoEscape(_, only) => {
                vec![only]
            }
            Kind::Member { of: a, key: b, .. } | Kind::Binary(_, a, b) | Kind::Elvis(a, b) | Kind::Coalesce(a, b) => {
                vec![a, b]
            }
            Kind::Conditional { test, then, otherwise } => vec![test, then, otherwise],
            Kind::Call { arguments, arrow, .. } => {
                arguments.iter().flatten().chain(arrow.as_ref().map(|arrow| &arrow.body)).collect()
            }
        }
    }
}

impl Binary {
    pub fn is_arithmetic(self) -> bool {
        use Binary::*;
        matches!(self, Add | Subtract | Multiply | Divide | FloorDivide | Modulo | Power | BitAnd | BitOr | BitXor)
    }
}
