//! Twig beyond the truth table. Unless a test says otherwise, the expected texts are Twig 3.5's.

use runnel_expr::{Engine, Pattern, validate};
use serde_json::json;

use crate::render;

fn assert_renders(cases: &[(&str, &str)]) {
    for (template, expected) in cases {
        let context = json!({"list": [3, 1, 2], "map": {"a": "é/"}, "tag": "<b>", "yes": true});
        assert_eq!(render(template, context), *expected, "{template}");
    }
}

#[test]
fn a_loop_keeps_changes_to_outer_variables_and_forgets_its_own() {
    assert_renders(&[
        (
            "{% for tag in list %}{% set yes = tag %}{% set new = 1 %}{% endfor %}{{ yes }}[{{ new }}]{{ tag|raw }}",
            "2[]<b>",
        ),
        (
            "{% for a in 1..2 %}{% for a in list %}{{ loop.parent.a }}{% endfor %}{{ loop.last }};{% endfor %}",
            "111;2221;",
        ),
        ("{% set a, b = 1, 2 %}{% set a, b = b, a %}{{ a }}{{ b }}", "21"),
        ("{{ list|map(tag => tag * 2)|join }}{{ tag|raw }}", "624<b>"),
    ]);
}

#[test]
fn escaping_follows_the_form_of_the_expression() {
    assert_renders(&[
        ("{{ nope ?? '<' }}{{ tag ?? '<' }}", "<&lt;b&gt;"),
        ("{{ yes ? tag|raw : tag }}", "<b>"),
        ("{{ yes ? (yes ? '<' : tag) : tag }}", "&lt;"),
        ("{% autoescape 'js' %}{{ tag }}{% endautoescape %}", "\\u003Cb\\u003E"),
        ("{% set kept %}<i>{{ tag }}{% endset %}{{ kept }}", "<i>&lt;b&gt;"),
    ]);
}

#[test]
fn delimiters_and_line_ends_are_read_as_twig_reads_them() {
    assert_renders(&[
        ("{{ {a:{b:1}}|json_encode|raw}}", r#"{"a":{"b":1}}"#),
        ("{{ '}}' ~ \"%}\" }}", "}}%}"),
        ("a\r\nb{% if yes %}\r\nc{% endif %}", "a\nbc"),
        ("{{ 5 -}} {{ 7 % 4 ~}} {{ 6 b-and 3 }}", "532"),
    ]);
}

#[test]
fn filters_beyond_the_truth_table_agree_with_twig() {
    assert_renders(&[
        ("{{ map|json_encode(constant('JSON_PRETTY_PRINT') b-or 320)|raw }}", "{\n    \"a\": \"é/\"\n}"),
        ("{{ list has some v => v > 2 }}/{{ list has every v => v > 2 }}", "1/"),
        ("{{ 1.005|round(2) }} {{ (-0.4)|number_format }} {{ cycle(list, 4) }}", "1.01 0 1"),
        ("{{ \"%'*6s|%08.2f|%.1e\"|format('ab', -3.14159, 1250.5) }}", "****ab|-0003.14|1.3e+3"),
        ("{{ 'abcxyz'|trim('a..c') }} {{ \"o'neil 1st\"|title|raw }}", "xyz O'neil 1St"),
        ("{% apply spaceless %}<a> <b> x </b>\n</a>{% endapply %}", "<a><b> x </b></a>"),
    ]);
}

#[test]
fn dates_are_read_in_their_usual_spellings() {
    for (text, expected) in [
        ("3/5/24", "2024-03-05 00:00"),
        ("5.3.2024 14:30", "2024-03-05 14:30"),
        ("5th March 2024 2pm", "2024-03-05 14:00"),
        ("Tue, 05 Mar 2024 10:00:00 PDT", "2024-03-05 17:00"),
        ("Tue Mar 05 10:00:00 +0200 2024", "2024-03-05 08:00"),
        ("20240305T101500Z", "2024-03-05 10:15"),
        ("2024-07-05 10:00 Europe/Berlin", "2024-07-05 08:00"),
        ("2024-01-31 +1 month", "2024-03-02 00:00"),
        ("last day of february 2024", "2024-02-29 00:00"),
    ] {
        assert_eq!(render("{{ text|date('Y-m-d H:i') }}", json!({"text": text})), expected, "{text}");
    }
}

/// Worked out for the tests' own clock and die.
#[test]
fn time_and_chance_come_from_the_caller() {
    assert_renders(&[
        ("{{ 'now'|date('c') }}", "2025-01-15T10:30:00+00:00"),
        ("{{ 'tomorrow noon'|date('D H:i') }}, {{ '3 days ago'|date('j H:i') }}", "Thu 12:00, 12 10:30"),
        ("{{ 'wednesday'|date('j') }} {{ 'next wednesday'|date('j') }} {{ 'last friday'|date('j') }}", "15 22 10"),
        ("{{ date('-1 hour') < date() }} {{ 'today'|date_modify('+1 week')|date('j') }}", "1 22"),
        ("{{ random(list) }} {{ random(10, 20) }} {{ random('abc') }}", "1 15 b"),
    ]);
}

#[test]
fn patterns_mean_what_they_mean_in_pcre() {
    for (pattern, text, expected) in [
        (r"/^\w$/", "é", false),
        (r"/^\w$/u", "é", true),
        (r"/^[\w-.]+$/", "a-b.c", true),
        (r"/^[^\d]$/", "7", false),
        (r"/a$/", "a\n", true),
        (r"/a$/D", "a\n", false),
        (r"/^\Qa.\E\h$/", "a. ", true),
        (r"/^[][&&~~[:upper:]]+$/", "[]&~A", true),
        (r"/\<b\>/", "<b>", true),
        (r"{(?<=a)(b)\1}i", "ABB", true),
    ] {
        assert_eq!(Pattern::delimited(pattern).unwrap().is_match(text), Ok(expected), "{pattern}");
    }
}

#[test]
fn a_mistake_is_named_with_what_to_write_instead() {
    for (template, cause) in [
        ("{{ a && b }}", "expected `}}` but found `&&` (Twig writes `and`)"),
        ("{% if a = 1 %}{% endif %}", "expected `%}` but found `=` (to compare, write `==`)"),
        ("{% if a %}", "`if` is never closed with `{% endif %}`"),
        ("{% for a in b %}{% endif %}", "expected `endfor` but found `endif`"),
        ("{% if a %}{% elif b %}{% endif %}", "there is no tag `elif` (the nearest is `elseif`)"),
        ("{{ component_catalog() }}", "there is no function `component_catalog`"),
        ("{{ a|split }}", "`split` needs its argument `delimiter`"),
        ("{{ a|trim(sid='left') }}", "there is no `trim` argument `sid` (the nearest is `side`)"),
        ("{{ a|map('upper') }}", "`map` needs an arrow function such as `v => v.name`"),
        ("{{ a.trim() }}", "data has no methods, so `.trim()` cannot be called; use a filter, as in `name|upper`"),
        ("{{ “a” }}", "the character `“` has no meaning here"),
    ] {
        assert_eq!(validate(Engine::Twig, template).unwrap_err().cause(), cause);
    }
}
