mod bounds;
mod corpus;
mod outline;
mod paths;
mod rules;
mod twig;

use runnel_expr::{Ambient, Engine, Error, Program, Scope};
use serde_json::Value;

/// Wednesday 2025-01-15, 10:30 UTC, and a die that always shows one half.
struct Still;

impl Ambient for Still {
    fn now(&self) -> jiff::Timestamp {
        "2025-01-15T10:30:00Z".parse().unwrap()
    }

    fn random(&self) -> f64 {
        0.5
    }
}

fn run(engine: Engine, source: &str, context: &Value) -> Result<Value, Error> {
    Ok(Program::compile(engine, source)?.evaluate(Scope::Context(context), &Still)?.into_owned())
}

fn render(template: &str, context: Value) -> String {
    run(Engine::Twig, template, &context).unwrap().as_str().unwrap().to_owned()
}

fn evaluate(expression: &str, context: Value) -> Value {
    run(Engine::ExpressionLanguage, expression, &context).unwrap()
}
