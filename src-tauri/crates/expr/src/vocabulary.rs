//! The names that an editor can offer while an expression is being written.

use crate::Engine;
use crate::builtins::{self, Builtin};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Callable {
    pub name: &'static str,
    /// Without a filter's subject.
    pub parameters: &'static [&'static str],
}

fn callable(builtin: &Builtin, subjects: usize) -> Callable {
    Callable { name: builtin.name, parameters: &builtin.parameters[subjects..] }
}

/// What may follow a `|`.
pub fn filters(engine: Engine) -> Vec<Callable> {
    builtins::FILTERS.iter().filter(|_| engine == Engine::Twig).map(|filter| callable(filter, 1)).collect()
}

pub fn functions(engine: Engine) -> Vec<Callable> {
    match engine {
        Engine::Twig => builtins::FUNCTIONS.iter().map(|function| callable(function, 0)).collect(),
        Engine::ExpressionLanguage => builtins::expression_functions().map(|function| callable(function, 0)).collect(),
        Engine::PropertyPath | Engine::JsonPath => Vec::new(),
    }
}
