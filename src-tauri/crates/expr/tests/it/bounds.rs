//! No source may panic, overflow a test thread's 2 MiB stack, or take unbounded memory or work.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runnel_expr::{Engine, Pattern, outline, validate};
use serde_json::{Value, json};

use crate::{render, run};

fn cause(template: &str) -> String {
    run(Engine::Twig, template, &json!({})).unwrap_err().cause().to_owned()
}

#[test]
fn every_kind_of_nesting_works_up_to_a_limit_and_is_then_refused() {
    for (open, close) in [
        ("(", ")"),
        ("[", "]"),
        ("{a: ", " }"),
        ("- ", ""),
        ("not ", ""),
        ("a[", "]"),
        ("a ?? ", ""),
        ("1 ** ", ""),
        ("a ? 1 : ", ""),
        ("max(1, ", ")"),
        ("\"x#{", "}\""),
        ("[1, 2]|sort((a, b) => b == 9 ? 1 : 0)|slice(1)|map(v => ", ")"),
        ("1 is same as ", ""),
        ("", "|upper"),
        ("", ".a"),
        ("", " ~ 1"),
        ("", " is odd"),
    ] {
        let template = |depth| format!("{{{{ {}(1){} }}}}", open.repeat(depth), close.repeat(depth));
        let deepest = (1..).take_while(|depth| validate(Engine::Twig, &template(*depth)).is_ok()).last().unwrap();
        assert!((50..300).contains(&deepest), "{open}{close} goes {deepest} deep");
        assert!(outline(Engine::Twig, &template(deepest)).is_some());
        assert!(run(Engine::Twig, &template(deepest), &json!({})).is_ok(), "{open}{close}");
        assert!(validate(Engine::Twig, &template(10_000)).is_err());
    }
}

#[test]
fn the_deepest_tags_around_the_longest_chain_on_the_deepest_value_fit_the_stack() {
    let deep = (0..126).fold(json!(1), |inner, _| json!({"a": inner}));
    let nested = |depth: usize| {
        let print =
            format!("{{{{ (deep == deep and deep|json_encode and deep|url_encode){} }}}}", "|upper".repeat(245));
        format!("{}{print}{}", "{% for i in [1] %}".repeat(depth), "{% endfor %}".repeat(depth))
    };
    assert_eq!(render(&nested(58), json!({"deep": deep})), "1");
    assert_eq!(cause(&nested(5_000)), "it is nested more than 64 levels deep");
}

#[test]
fn a_loop_cannot_nest_a_value_without_end() {
    let template = "{% set a = 1 %}{% for i in 1..100000 %}{% set a = [a] %}{% endfor %}";
    assert_eq!(cause(template), "a value is nested more than 127 levels deep");
}

#[test]
fn texts_and_lists_are_refused_before_they_are_built() {
    let long = "{% set s = '%-1000000s'|format('x') %}";
    for growth in [
        "{% for i in 1..60 %}{% set s = s ~ s %}{% endfor %}",
        "{% for i in 1..100 %}{{ s|raw }}{% endfor %}",
        "{{ s|replace({' ': s}) }}",
        "{{ (1..1000)|join(s) }}",
        "{{ 1e300|number_format(0, '.', s) }}",
        "{{ '%99999999999999999999999d'|format(1) }}",
    ] {
        assert_eq!(cause(&format!("{long}{growth}")), "a text would be longer than 32 MiB");
    }
    for list in ["0..9223372036854775807", "range(0, 1, 1e-300)", "[1]|batch(1e18, 0)"] {
        assert_eq!(cause(&format!("{{{{ {list} }}}}")), "a list would have more than 1000000 items");
    }
}

#[test]
fn work_that_makes_no_output_is_bounded_too() {
    let long = "{% set s = '%-1000000s'|format('x') %}";
    let doubled = "{% set a = s %}{% for i in 1..100 %}{% set a = [a, a] %}{% endfor %}";
    for work in [
        format!("{doubled}{{{{ a == a }}}}"),
        "{% for i in 1..999 %}{% for j in 1..999 %}{% set t = s ~ j %}{% endfor %}{% endfor %}".into(),
    ] {
        assert!(cause(&format!("{long}{work}")).starts_with("it takes too much work"));
    }
}

#[test]
fn a_pattern_gives_up_rather_than_backtrack_for_ever() {
    let text = format!("{}!", "a".repeat(60));
    assert_eq!(Pattern::delimited("/^(a+)+$/").unwrap().is_match(&text), Ok(false));
    let error = Pattern::delimited(r"/^(a|aa)+\1$/").unwrap().is_match(&text).unwrap_err();
    assert_eq!(error.cause(), "the pattern takes too much work on this text");
    assert!(Pattern::delimited(&format!("/{}a{}/", "(".repeat(2_000), ")".repeat(2_000))).is_err());
}

#[test]
fn a_query_cannot_nest_or_multiply_without_end() {
    assert!(validate(Engine::JsonPath, &format!("${}{}", "[?@".repeat(6), "]".repeat(6))).is_ok());
    assert!(validate(Engine::JsonPath, &format!("${}{}", "[?@".repeat(500), "]".repeat(500))).is_err());
    let deep = (0..60).fold(json!(1), |inner, _| json!([inner]));
    assert!(run(Engine::JsonPath, &format!("${}", "[0,0]".repeat(60)), &deep).is_err());
}

#[test]
fn a_large_honest_job_is_within_the_bounds() {
    let rows: Vec<Value> = (0..100_000).map(|id| json!({"id": id, "name": "Ada"})).collect();
    let text = render("{% for row in rows %}{{ row.id }},{{ row.name|upper }}\n{% endfor %}", json!({"rows": rows}));
    assert_eq!(text.lines().nth(99_999), Some("99999,ADA"));
}

fn words(list: &'static str) -> impl Strategy<Value = &'static str> + Clone {
    proptest::sample::select(list.split_whitespace().collect::<Vec<_>>())
}

/// Pieces of all four languages in any order, to reach the parsers' corners.
fn soup() -> impl Strategy<Value = String> {
    let pieces = words(
        r#"{{ }} {% %} {# #} - ~ ( ) [ ] { } . .. ?. , : ? ?? | = => == ' " \ #{ $ @ * / a é 😀 0 1.5 1e9 if endif for in
           endfor else set endset verbatim endverbatim apply autoescape is not defined same as has some b-and upper max"#,
    );
    let spaced = (pieces, prop_oneof![Just(""), Just(" ")]).prop_map(|(piece, gap)| format!("{piece}{gap}"));
    (prop_oneof![Just(""), Just("{{ "), Just("{% "), Just("$")], proptest::collection::vec(spaced, 0..12))
        .prop_map(|(start, pieces)| format!("{start}{}", pieces.concat()))
}

/// Well-formed expressions over awkward values, to reach the evaluator's corners.
fn expression() -> impl Strategy<Value = String> {
    let leaf = words(
        r"null true 0 1 2 (-1) 0.5 1e308 (1e308*10) ((-1)**0.5) 9223372036854775807 (-9223372036854775807-1) nope list map
          18446744073709551615 [] '' 'é😀' '..' 'a..é' '%s%5$é' '%-0é' '<é<' '/[é/' '/\\Qé/' '9999-12-31+9999999999year' '-1.' 'UTC'",
    );
    leaf.prop_map(str::to_owned).prop_recursive(3, 12, 3, |inner| {
        let operator = words("+ - * / // % ** ~ .. == < <=> in matches b-and ?? ?: and");
        let filter = words(
            "abs batch capitalize column date date_modify default e first format join json_encode keys last length merge
             nl2br number_format replace reverse round slice sort spaceless split striptags title trim url_encode",
        );
        let arguments = proptest::collection::vec(inner.clone(), 0..3).prop_map(|all| all.join(", "));
        prop_oneof![
            1 => (inner.clone(), operator, inner.clone()).prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
            3 => (inner.clone(), filter, arguments.clone()).prop_map(|(a, filter, given)| format!("{a}|{filter}({given})")),
            1 => (words("range random cycle max date"), arguments).prop_map(|(name, given)| format!("{name}({given})")),
            1 => (inner.clone(), inner).prop_map(|(a, b)| format!("{{({a}): list|sort((x, y) => {b})}}")),
        ]
    })
}

fn assert_survives(engine: Engine, source: &str) {
    let context = json!({"a": "é", "list": [3, "x", null, [1]], "map": {"9223372036854775807": 1, "é": {"b": 2}}});
    if let Some(span) = run(engine, source, &context).err().and_then(|error| error.span()) {
        assert!(source.get(span.clone()).is_some(), "{span:?} is not within {source:?}");
    }
    for print in outline(engine, source).into_iter().flat_map(|outline| outline.escaped_prints) {
        assert!(source.get(print.expression).is_some());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_source_panics_or_points_outside_itself(source in soup()) {
        Engine::ALL.into_iter().for_each(|engine| assert_survives(engine, &source));
    }

    #[test]
    fn no_operation_panics_on_any_value(expression in expression()) {
        assert_survives(Engine::Twig, &format!("{{{{ {expression} }}}}"));
    }

    #[test]
    fn no_text_panics_the_date_reader(pieces in proptest::collection::vec(words("0 12 31 2024 9999 9999999999 - + / . : , t z am mar fri next last ago day year é @"), 0..9), gap in " ?") {
        let _ = run(Engine::Twig, "{{ text|date('c W e T') }}", &json!({"text": pieces.join(&gap)}));
    }
}
