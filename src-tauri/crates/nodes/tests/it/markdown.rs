use serde_json::{Value, json};

use crate::harness::*;

fn html(markdown: &str) -> String {
    run("markdown_to_html", json!({"text": markdown}))["html"].as_str().unwrap().to_owned()
}

fn markdown(html: &str, more: Value) -> Value {
    run("html_to_markdown", with(json!({"html": html}), more))["markdown"].take()
}

#[test]
fn rule_md_1_html_in_the_source_is_visible_text_in_every_kind_of_block() {
    let tag = "<script>alert(1)</script>";
    for block in [
        "_",
        "a _ b",
        "# _",
        "- _",
        "1. a\n   _",
        "> _\n> _",
        "`_`",
        "```\n_\n```",
        "    _",
        "| a |\n|---|\n| _ |",
        "[_](a)",
        "<div>\n_\n</div>",
    ] {
        let out = html(&block.replace('_', tag));
        assert!(
            out.contains("&lt;script&gt;alert(1)&lt;/script&gt;") && !out.contains("<script") && !out.contains("<div"),
            "{out}"
        );
    }
    assert_eq!(html("<img src=x onerror=alert(1)>"), "<p>&lt;img src=x onerror=alert(1)&gt;</p>");
}

#[test]
fn rule_md_2_text_is_encoded_once_and_quotes_only_in_attributes() {
    assert_eq!(html("a < b & `<c>`"), "<p>a &lt; b &amp; <code>&lt;c&gt;</code></p>");
    assert_eq!(html("He said \"hi\" and it's fine"), "<p>He said \"hi\" and it's fine</p>");
    assert_eq!(
        html("![x\" onerror=\"alert(1)](a.png)"),
        "<p><img src=\"a.png\" alt=\"x&quot; onerror=&quot;alert(1)\" /></p>"
    );
    assert_eq!(html("[a](b\"c?d&e 'f\"g')"), "<p><a href=\"b%22c?d&amp;e\" title=\"f&quot;g\">a</a></p>");
    assert!(!html("```a\"onclick=\"b\nc\n```").contains("\"onclick"));
}

#[test]
fn rule_md_2_a_dangerous_url_is_dropped_and_its_text_kept() {
    for url in [
        "javascript:alert(1)",
        "JaVaScRiPt:a",
        "java&#9;script:a",
        "&#106;avascript&colon;a",
        "< javascript:a>",
        "data:text/html,a",
        "vbscript:a",
        "file:///a",
    ] {
        for source in [format!("[text]({url})"), format!("![text]({url})"), format!("[text][1]\n\n[1]: {url}")] {
            assert_eq!(html(&source), "<p>text</p>", "{source}");
        }
    }
    assert_eq!(html("<javascript:a> [![alt](data:a)](/b)"), "<p>javascript:a <a href=\"/b\">alt</a></p>");
    for url in ["HTTPS://a.test/", "mailto:a@a.test", "tel:1", "/a:b", "#a:b", "a.html?b=c:d"] {
        assert_eq!(html(&format!("[text]({url})")), format!("<p><a href=\"{url}\">text</a></p>"));
    }
}

#[test]
fn only_the_first_title_is_left_out() {
    let out = run("markdown_to_html", json!({"text": "## A\n# *B*\n# C", "strip_h1": true}));
    assert_eq!(out["html"], "<h2>A</h2>\n<h1>C</h1>");
}

#[test]
fn a_document_is_split_into_its_parts() {
    let text = "---\r\ntags: [a]\r\n---\r\n# The *Title*\n\nIntro <b>here</b>.\n\n## Use\n\n```\n# not a heading\n```\n\n- one\n- [two](x)\n";
    let out = run("markdown_extractor", json!({"text": text}));
    let usage = "```\n# not a heading\n```\n\n- one\n- [two](x)";
    assert_eq!((&out["title"], &out["front_matter"]), (&json!("The Title"), &json!({"tags": ["a"]})));
    assert_eq!(out["body"], format!("Intro <b>here</b>.\n\n## Use\n\n{usage}"));
    let sections = json!([{"heading": "The Title", "level": 1, "content": "Intro <b>here</b>."}, {"heading": "Use", "level": 2, "content": usage}]);
    assert_eq!(out["sections"], sections);
    assert_eq!(out["plain_text"], "The Title\n\nIntro here.\n\nUse\n\n# not a heading\n\none\ntwo");
}

#[test]
fn front_matter_gives_a_title_is_told_from_prose_and_is_refused_when_broken() {
    let extract = |text| run("markdown_extractor", json!({"text": text}));
    assert_eq!(extract("---\ntitle: From above\n---\nText")["title"], "From above");
    assert_eq!(extract("---\nJust prose\n\n---\nText")["body"], "---\nJust prose\n\n---\nText");
    assert!(
        failure("markdown_extractor", json!({"text": "---\ntags: [a\n---\n"}))
            .starts_with("The front matter cannot be read.")
    );
}

#[test]
fn a_page_becomes_markdown_without_what_a_reader_does_not_see() {
    let page = "<html><head><title>T</title><style>p{}</style></head><body><h1>Café</h1><script>x()</script>\
                <p>Some <b>bold </b>and <em>soft</em> <a href='/a'>link</a> <a href='#'>top</a><ul><li>one<li>two</ul>";
    assert_eq!(markdown(page, json!({})), "# Café\n\nSome **bold** and *soft* [link](/a) [top](#)\n\n- one\n- two");
    let styled =
        json!({"heading_style": "setext", "bold_style": "__", "italic_style": "_", "strip_placeholder_links": true});
    assert_eq!(markdown(page, styled), "Café\n====\n\nSome __bold__ and _soft_ [link](/a) top\n\n- one\n- two");
    assert_eq!(markdown(&format!("<p>a{}", "é".repeat(5_000)), json!({})), format!("a{}", "é".repeat(5_000)));
}

#[test]
fn deep_pages_convert_up_to_a_limit_and_are_then_refused() {
    for (open, levels) in [("<div>", 1), ("<b>", 1), ("<blockquote>", 1), ("<ul><li>", 2), ("<table><tr><td>", 4)] {
        let page = |depth: usize| format!("{}deep", open.repeat(depth / levels));
        assert!(markdown(&page(196), json!({})).as_str().unwrap().contains("deep"), "{open}");
        for depth in [210, 500_000] {
            assert_eq!(
                failure("html_to_markdown", json!({"html": page(depth)})),
                "The HTML is nested more than 200 levels deep."
            );
        }
    }
}

#[test]
fn deep_markdown_does_not_overflow_the_stack() {
    for text in [">".repeat(10_000) + "a", "![".repeat(5_000) + "a" + &"](b)".repeat(5_000)] {
        assert!(html(&text).contains('a'));
        assert_eq!(run("markdown_extractor", json!({"text": text}))["plain_text"], "a");
    }
}
