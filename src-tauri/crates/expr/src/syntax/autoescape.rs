//! Where Twig escapes without being asked (LANG-7). It decides by the form of an expression, not by its value.

use super::{Expr, Kind};
use crate::builtins::Builtin;
use crate::builtins::escape::Strategy;

/// These filters escape their subject and then add markup of their own.
pub fn makes_html(builtin: &Builtin) -> bool {
    matches!(builtin.name, "nl2br" | "spaceless")
}

/// The expression of a `{{ … }}`. A choice between a safe and an unsafe value escapes only the unsafe one.
pub fn printed(expression: Expr, strategy: Strategy) -> Expr {
    let differ = |a: &Expr, b: &Expr| is_safe(a, strategy) != is_safe(b, strategy);
    let each = |branch| printed(branch, strategy);
    let Expr { kind, span, height } = expression;
    let kind = match *kind {
        Kind::Conditional { test, then, otherwise } if differ(&then, &otherwise) => {
            Kind::Conditional { test, then: each(then), otherwise: each(otherwise) }
        }
        Kind::Elvis(a, b) if differ(&a, &b) => Kind::Elvis(each(a), each(b)),
        Kind::Coalesce(a, b) if differ(&a, &b) => Kind::Coalesce(each(a), each(b)),
        kind => return unless_safe(Expr { kind: Box::new(kind), span, height }, strategy),
    };
    Expr { kind: Box::new(kind), span, height: height + 1 }
}

pub fn unless_safe(expression: Expr, strategy: Strategy) -> Expr {
    if is_safe(&expression, strategy) {
        return expression;
    }
    let (span, height) = (expression.span.clone(), expression.height + 1);
    Expr { kind: Box::new(Kind::AutoEscape(strategy, expression)), span, height }
}

fn is_safe(expression: &Expr, strategy: Strategy) -> bool {
    match &*expression.kind {
        Kind::Literal(_) => true,
        Kind::Conditional { then: a, otherwise: b, .. } | Kind::Elvis(a, b) | Kind::Coalesce(a, b) => {
            is_safe(a, strategy) && is_safe(b, strategy)
        }
        Kind::Call { builtin, arguments, .. } => match builtin.name {
            "raw" => true,
            "escape" | "e" => {
                let applied = match arguments.get(1) {
                    Some(Some(name)) => name.literal_text().and_then(|name| Strategy::named(name).ok()),
                    _ => Some(Strategy::Html),
                };
                applied == Some(strategy) || (applied, strategy) == (Some(Strategy::HtmlAttribute), Strategy::Html)
            }
            _ => makes_html(builtin) && strategy == Strategy::Html,
        },
        _ => false,
    }
}
