use std::borrow::Cow;

use runnel_expr::path::is_jsonpath;
use runnel_expr::{Engine, Scope};
use runnel_model::value::excerpt;
use runnel_model::{EngineChoice, ExpressionSite};

use crate::support::expression::{self, Expression};
use crate::support::prelude::*;

pub struct DataExtractor;

const ENGINE: Engine = Engine::JsonPath;

impl Processor for DataExtractor {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "data": schema::any("Data", "What to read from. A text that is JSON is read as what it spells."),
            "path": schema::text(
                "Path",
                "A JSONPath such as `$.items[0].name`, or a property path such as `user.email`. Empty gives all the data.",
            )
            .default(""),
            "extract_all": schema::boolean(
                "All matches",
                "Gives a list of every match. When off, a JSONPath that finds a list gives only its first item.",
            )
            .default(false),
            "default": schema::any("Default", "Given when the path finds nothing, or null. With none, all matches are an empty list.").format("json"),
            "engine": expression::engine_property(ENGINE, "The language of the path. `jsonpath` also reads property paths.")
                .advanced(),
        });
        let outputs = json!({
            "data": schema::any("Data", "What was found, or else the default."),
            "success": schema::boolean("Found", "Whether the path found something other than null."),
            "match_count": schema::number("Matches", "How many values the path found."),
            "path": schema::echo("string", "Path"),
            "engine": schema::echo("string", "Engine"),
            "is_jsonpath": schema::boolean("Is JSONPath", "Whether the path starts with `$`.").hidden(),
        });
        let site = ExpressionSite::whole("path", EngineChoice::Parameter, runnel_model::Scope::Parameter("data"));
        stock_spec("data_extractor", parameters, outputs).with_expressions(site)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("data_extractor", "Data Extractor", &self.spec())
            .listed("data", "mdi:filter-variant", "Picks a value out of data by its path.")
            .tagged(&["jsonpath", "get", "field", "query"])
            .connectable(&["data"])
            .configurable(&["path", "extract_all", "default", "engine"])
    }

    fn prepare(&self, fixed: &Params) -> Executor {
        let path = Prepared::new(fixed, &["engine", "path"], compile);
        Executor::inline(move |params, host| path.with(params, |(engine, path)| run(*engine, path, params, host)))
    }
}

/// LANG-22: a failure names both the path and the engine.
fn compile(params: &Params) -> Result<(Engine, Expression), NodeError> {
    let (engine, path) = (expression::engine(params, ENGINE)?, params.text("path"));
    Ok((engine, Expression::compile(engine, path, format!("Path \"{}\" ({})", excerpt(path), engine.id()))?))
}

fn run(engine: Engine, path: &Expression, params: &Params, host: &dyn Host) -> Result<Outputs, NodeError> {
    let rooted = is_jsonpath(params.text("path"));
    let (data, success, count) = if params.text("path").trim().is_empty() {
        // LANG-3.
        (params.shared("data"), true, 0)
    } else {
        let result = path.evaluate(Scope::Context(params.get("data")), &host)?;
        match select(result, rooted && engine == Engine::JsonPath, params.flag("extract_all")) {
            // With no default, a list of all matches is still a list (LANG-19).
            (found, _) if found.is_null() && params.flag("extract_all") && params.get("default").is_null() => {
                (json!([]).into(), false, 0)
            }
            // LANG-24.
            (found, _) if found.is_null() => (params.shared("default"), false, 0),
            (found, count) => (expression::share(found, params), true, count),
        }
    };
    Ok(Outputs::new()
        .with_shared("data", data)
        .with("success", success)
        .with("match_count", count)
        .passing_on(params, &["path", "engine"])
        .with("is_jsonpath", rooted))
}

/// What to deliver, and the number of matches. Only a JSONPath query's list counts as several (LANG-19, LANG-23).
fn select(result: Cow<'_, Value>, is_query: bool, all: bool) -> (Cow<'_, Value>, usize) {
    match &*result {
        Value::Null => (result, 0),
        Value::Array(matches) if is_query => match matches.first() {
            Some(first) if !all => (Cow::Owned(first.clone()), matches.len()),
            _ => {
                let count = matches.len().max(1);
                (result, count)
            }
        },
        _ if all => (Cow::Owned(Value::Array(vec![result.into_owned()])), 1),
        _ => (result, 1),
    }
}
