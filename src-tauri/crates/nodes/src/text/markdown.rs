//! Markdown to HTML that is safe to show, whoever wrote it (MD-1, MD-2).

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// CommonMark, with GitHub's tables, task lists and strikethrough.
pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH)
}

/// HTML in the source comes out as visible text, and a link that could run code comes out as its text alone.
pub fn markdown_to_html(markdown: &str) -> String {
    to_html(parser(markdown))
}

/// Leaves out the first level-1 heading, for a page that shows its title itself.
pub fn without_title<'a>(events: impl Iterator<Item = Event<'a>>) -> impl Iterator<Item = Event<'a>> {
    let (mut seen, mut inside) = (false, false);
    events.filter(move |event| match event {
        Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }) if !seen => {
            (seen, inside) = (true, true);
            false
        }
        Event::End(TagEnd::Heading(_)) => !std::mem::take(&mut inside),
        _ => !inside,
    })
}

pub fn to_html<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    // For each open link or image, whether it was kept.
    let mut kept = Vec::new();
    let safe = events.filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::Link { ref dest_url, .. } | Tag::Image { ref dest_url, .. }) => {
            let keep = is_harmless(dest_url);
            kept.push(keep);
            keep.then_some(event)
        }
        Event::End(TagEnd::Link | TagEnd::Image) => (kept.pop() == Some(true)).then_some(event),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, safe);
    html.truncate(html.trim_end().len());
    html
}

/// The parser has decoded character references. Browsers ignore spaces and control characters in a scheme.
fn is_harmless(url: &str) -> bool {
    let start = url.split(['/', '?', '#']).next().unwrap_or_default();
    start.split_once(':').is_none_or(|(scheme, _)| {
        let scheme = scheme.replace(|c: char| c.is_whitespace() || c.is_control(), "").to_ascii_lowercase();
        ["http", "https", "mailto", "tel"].contains(&scheme.as_str())
    })
}
