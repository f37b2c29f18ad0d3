//! The rules that are about the engines themselves. Those about nodes are tested with the nodes.

use std::borrow::Cow;

use runnel_expr::{Engine, Program, Scope, Stage, validate};
use serde_json::{Value, json};

use crate::{Still, evaluate, render, run};

#[test]
fn rule_lang_1_paths_walk_the_context_and_transformations_name_its_keys() {
    let context = json!({"user": {"name": "Ada"}});
    for (engine, source, extracts) in [
        (Engine::PropertyPath, "user.name", true),
        (Engine::JsonPath, "$.user.name", true),
        (Engine::ExpressionLanguage, "user.name ~ ''", false),
        (Engine::Twig, "{{ user.name }}", false),
    ] {
        assert_eq!(run(engine, source, &context).unwrap(), "Ada");
        assert_eq!(engine.extracts(), extracts);
    }
    // A list is the document of a path, but only the variable `data` of a transformation.
    assert_eq!(run(Engine::PropertyPath, "0", &json!(["a"])).unwrap(), "a");
    assert_eq!(run(Engine::PropertyPath, "data", &json!(["a"])).unwrap(), Value::Null);
}

#[test]
fn rule_lang_2_only_the_exact_ids_name_an_engine() {
    assert_eq!(Engine::ALL.map(Engine::id), ["expression_language", "twig", "property_path", "jsonpath"]);
    assert_eq!(Engine::ALL.map(|engine| Engine::from_id(engine.id())), Engine::ALL.map(Some));
    assert_eq!(["Twig", "", "json_path"].map(Engine::from_id), [None; 3]);
}

#[test]
fn rule_lang_3_an_empty_expression_is_valid_and_null_under_every_engine() {
    for engine in Engine::ALL {
        for source in ["", " \n"] {
            assert_eq!(validate(engine, source), Ok(()));
            assert_eq!(run(engine, source, &json!({"a": 1})), Ok(Value::Null));
        }
    }
}

#[test]
fn rule_lang_4_a_context_that_is_not_a_map_is_the_one_variable_data() {
    assert_eq!(evaluate("data[1]", json!(["a", "b"])), "b");
    assert_eq!(evaluate("data", Value::Null), Value::Null);
    assert_eq!(render("{{ data|raw }}/{{ a }}/{{ _context|keys|join }}", json!(r#"{"a":1}"#)), r#"{"a":1}//data"#);
    assert!(run(Engine::ExpressionLanguage, "data", &json!({"a": 1})).is_err());
}

#[test]
fn rule_lang_6_a_parse_failure_a_run_failure_and_a_missing_name_are_errors() {
    let failure = |source| run(Engine::ExpressionLanguage, source, &json!({"total": 0})).unwrap_err();
    assert_eq!(failure("1 +").stage(), Stage::Compile);
    assert_eq!(failure("1 / total").to_string(), "the expression failed: division by zero");
    let missing = failure("true ? 1 : totl");
    assert_eq!(missing.cause(), "there is no variable `totl` (the nearest is `total`)");
    assert_eq!((missing.stage(), missing.span()), (Stage::Evaluate, Some(11..15)));
}

#[test]
fn rule_lang_7_twig_gives_escaped_text_and_forgives_undefined_variables() {
    assert_eq!(run(Engine::Twig, "{{ 1 + 1 }}", &json!({})), Ok(json!("2")));
    assert_eq!(
        render("{{ v }} {{ v|raw }}", json!({"v": "<a href='/'>&\""})),
        "&lt;a href=&#039;/&#039;&gt;&amp;&quot; <a href='/'>&\""
    );
    assert_eq!(render("[{{ nope }}{{ nope.a }}{{ false }}{{ true }}]", json!({})), "[1]");
}

#[test]
fn rule_lang_7_an_error_says_whether_compiling_or_rendering_failed() {
    let failure = |source| run(Engine::Twig, source, &json!({})).unwrap_err().to_string();
    assert_eq!(failure("a\n{{ b + }}"), "the template does not compile at line 2: expected a value but found `}}`");
    assert_eq!(failure("{{ 1 / 0 }}"), "the template failed to render: division by zero");
}

#[test]
fn rule_lang_10_validation_only_parses_and_takes_every_name_to_exist() {
    let check = |source| validate(Engine::ExpressionLanguage, source);
    assert_eq!((check("nope + 1"), check("1 / 0")), (Ok(()), Ok(())));
    assert_eq!(check("1 +").unwrap_err().span(), Some(3..3));
    assert_eq!(check("lenght(a)").unwrap_err().cause(), "there is no function `lenght` (the nearest is `length`)");
}

#[test]
fn rule_lang_13_twig_validation_compiles_and_never_renders() {
    assert_eq!(validate(Engine::Twig, "{{ 1 / 0 }}{{ 'x'|date }}{{ a matches '/(/' }}"), Ok(()));
    let error = validate(Engine::Twig, "{% if false %}{{ a|uper }}{% endif %}").unwrap_err();
    assert_eq!(error.cause(), "there is no filter `uper` (the nearest is `upper`)");
    assert_eq!(error.span(), Some(19..23));
}

#[test]
fn newer_symfony_operators_work() {
    let context = json!({"user": null, "name": "report.pdf", "tags": ["a", "b"]});
    assert_eq!(
        evaluate("[nope ?? 1, nope.a.b ?? 2, user.a ?? 3, user?.a.b, 0 ?? 4]", context.clone()),
        json!([1, 2, 3, null, 0])
    );
    assert_eq!(
        evaluate("[name starts with 're', name ends with 'x', name contains '.']", context.clone()),
        json!([true, false, true])
    );
    assert_eq!(evaluate("[true xor true, 1_000 * .5 /* half */, max(1, 3)]", json!({})), json!([false, 500.0, 3]));
    assert_eq!(evaluate("upper(join(tags, '+')) ~ length(tags)", context), "A+B2");
}

#[test]
fn an_empty_map_stays_a_map_and_a_long_id_stays_exact() {
    let context = json!({"id": u64::MAX, "other": u64::MAX - 1, "empty": {}});
    assert_eq!(evaluate("[{}, empty, id, id == other]", context.clone()), json!([{}, {}, u64::MAX, false]));
    assert_eq!(render("{{ id }} {{ [id]|json_encode }}", context), "18446744073709551615 [18446744073709551615]");
}

#[test]
fn a_result_that_json_cannot_hold_is_an_error_rather_than_null() {
    let error = run(Engine::ExpressionLanguage, "{a: [1, 10.0 ** 400]}", &json!({})).unwrap_err();
    assert_eq!(error.leaf().unwrap(), ["a", "1"]);
}

#[test]
fn a_part_of_the_input_is_borrowed_not_copied() {
    let rows = json!({"rows": [1, 2]});
    for engine in [Engine::ExpressionLanguage, Engine::PropertyPath] {
        let program = Program::compile(engine, "table.rows").unwrap();
        let scope = [("table", &rows)];
        let result = program.evaluate(Scope::Named(&scope), &Still).unwrap();
        assert!(matches!(result, Cow::Borrowed(part) if std::ptr::eq(part, &rows["rows"])));
    }
}
