use runnel_expr::{Engine, outline};

/// An optional one ends in `?`.
fn variables(engine: Engine, source: &str) -> String {
    let found = outline(engine, source).unwrap().variables;
    found.iter().map(|v| format!("{}{}", v.name, if v.optional { "?" } else { "" })).collect::<Vec<_>>().join(" ")
}

fn escaped(template: &str) -> Vec<&str> {
    outline(Engine::Twig, template)
        .unwrap()
        .escaped_prints
        .into_iter()
        .map(|print| &template[print.expression])
        .collect()
}

#[test]
fn only_variables_that_must_come_from_outside_are_listed() {
    for (template, expected) in [
        ("{{ a.b[c] }} {{ a }}", "a c"),
        ("{% set a = a ~ b %}{% set c %}{{ d }}{% endset %}{{ a }}{{ c }}", "a b d"),
        ("{% for k, v in list %}{{ k }}{{ v }}{{ loop.index }}{% set w = 1 %}{% endfor %}{{ v }}{{ w }}", "list v w"),
        ("{{ list|map(v => v * factor)|join }}", "list factor"),
        ("{% apply upper %}{{ a }}{% endapply %}{% verbatim %}{{ b }}{% endverbatim %}", "a"),
    ] {
        assert_eq!(variables(Engine::Twig, template), expected, "{template}");
    }
}

#[test]
fn a_variable_is_optional_only_if_every_use_allows_for_its_absence() {
    for (template, expected) in [
        ("{{ a.b|upper|default(c) }} {{ d ?? e }} {{ f ?: g }}", "a? c d? e f? g"),
        ("{% if a is defined and a %}{{ a }}{{ b }}{% endif %}", "a? b"),
        ("{% if a %}{{ a }}{% endif %}{{ a }}", "a"),
        ("{% if count > 1 %}{% elseif items|length > 0 %}{{ items|join }}{% endif %}", "count items?"),
        ("{{ sticky ? 'Yes' : 'No' }}", "sticky?"),
    ] {
        assert_eq!(variables(Engine::Twig, template), expected, "{template}");
    }
    assert_eq!(variables(Engine::ExpressionLanguage, "(a.b ?? c) ~ (d ? 1 : 2) ~ (e ?: 3)"), "a? c d e");
}

#[test]
fn prints_that_escaping_could_change_are_found() {
    assert_eq!(
        escaped("?q={{- q|trim }}&r={{ (a ~ b) }}{{ ok ? 'x' : name }}"),
        ["q|trim", "(a ~ b)", "ok ? 'x' : name"]
    );
    assert_eq!(escaped("{{ 5|json_encode }}{{ {a: 1, b: 2}|url_encode }}").len(), 2);
    assert_eq!(escaped("{% set t = title %}{% for v in list %}{{ v }}{{ t }}{% endfor %}"), ["v", "t"]);
}

#[test]
fn prints_that_escaping_leaves_alone_or_that_ask_for_it_are_not() {
    for template in [
        "{{ '<' }}{{ a|raw }}{{ a|e }}{{ a|e('url') }}{{ a|url_encode }}{{ a|nl2br }}",
        "{{ a + 1 }}{{ a|length }}{{ a|round(2) }}{{ a|number_format(2) }}{{ a|date('Y-m-d') }}{{ a is empty }}",
        "{{ a ? 'Yes' : 'No' }}{{ 'n=' ~ (a * 2) }}",
        "{% autoescape false %}{{ a }}{% endautoescape %}",
        "{% for i in 1..n %}{{ i }}{{ loop.index }}{% endfor %}",
        "{% set n = 0 %}{% set text %}<b>{% endset %}{{ n }}{{ text }}",
    ] {
        assert_eq!(escaped(template), [""; 0], "{template}");
    }
}

#[test]
fn the_keys_of_a_map_literal_are_known_only_when_all_are_fixed() {
    let keys = |source| outline(Engine::ExpressionLanguage, source).unwrap().map_keys;
    assert_eq!(keys("{'a': x, b: 1, 7: 2}"), Some(vec!["a".into(), "b".into(), "7".into()]));
    assert_eq!((keys("{a: 1, (key): 2}"), keys("{a: {b: 1}}.a")), (None, None));
}

#[test]
fn paths_and_broken_sources_have_no_outline() {
    assert_eq!((outline(Engine::JsonPath, "$.a"), outline(Engine::Twig, "{{ a")), (None, None));
}
