use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::{BulletListMarker, HeadingStyle, HrStyle, Options};
use htmd::{Element, HtmlToMarkdown as Converter};

use super::html;
use crate::support::prelude::*;

pub struct HtmlToMarkdown;

const HEADINGS: Choice<HeadingStyle> =
    Choice { key: "heading_style", options: &[("atx", HeadingStyle::Atx), ("setext", HeadingStyle::Setex)] };
const BOLD: Choice<&str> = Choice { key: "bold_style", options: &[("**", "**"), ("__", "__")] };
const ITALIC: Choice<&str> = Choice { key: "italic_style", options: &[("*", "*"), ("_", "_")] };

const UNSEEN: [&str; 6] = ["head", "script", "style", "template", "noscript", "svg"];

impl Processor for HtmlToMarkdown {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "html": schema::text("HTML", "A page or a part of one. Its head, scripts and styles are left out.").format("multiline"),
            "heading_style": HEADINGS.property("Headings", "`atx` puts `#` before them; `setext` underlines the top two levels."),
            "bold_style": BOLD.property("Bold", "The marks around bold text.").advanced(),
            "italic_style": ITALIC.property("Italic", "The marks around italic text.").advanced(),
            "strip_placeholder_links": schema::boolean(
                "Drop empty links",
                "Keeps only the text of a link whose address is empty, `#` or a script.",
            )
            .default(false),
        });
        let outputs = json!({
            "markdown": schema::text("Markdown", "The page's content."),
            "success": schema::boolean("Success", "Always true, since HTML is mended as a browser would.").hidden(),
        });
        stock_spec("html_to_markdown", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("html_to_markdown", "HTML to Markdown", &self.spec())
            .listed("text", "mdi:language-markdown-outline", "Turns a web page into Markdown.")
            .tagged(&["convert", "scrape", "readable"])
            .connectable(&["html"])
            .configurable(&["heading_style", "bold_style", "italic_style", "strip_placeholder_links"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let converted = converter(params)?.convert(html::parse(params.text("html"))?);
            let markdown =
                converted.map_err(|error| NodeError::new(format!("The HTML cannot be converted: {error}.")))?;
            Ok(Outputs::new().with("markdown", markdown).with("success", true))
        })
    }
}

fn converter(params: &Params) -> Result<Converter, NodeError> {
    let options = Options {
        heading_style: HEADINGS.read(params)?,
        hr_style: HrStyle::Dashes,
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let mut builder = Converter::builder().options(options).skip_tags(UNSEEN.to_vec());
    for (tags, marks) in [(["strong", "b"], BOLD.read(params)?), (["em", "i"], ITALIC.read(params)?)] {
        // The library writes only stars.
        if marks.starts_with('_') {
            builder = builder
                .add_handler(tags.to_vec(), move |all: &dyn Handlers, element: &Element| emphasis(all, element, marks));
        }
    }
    if params.flag("strip_placeholder_links") {
        builder = builder.add_handler(vec!["a"], link);
    }
    Ok(builder.build())
}

/// Spaces go outside the marks, where Markdown needs them.
fn emphasis(handlers: &dyn Handlers, element: &Element, marks: &str) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    let words = content.trim();
    Some(
        if words.is_empty() { content.clone() } else { content.replacen(words, &format!("{marks}{words}{marks}"), 1) }
            .into(),
    )
}

fn link(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let address = element.node.attr("href").map(|href| href.trim().to_ascii_lowercase()).unwrap_or_default();
    if matches!(address.as_str(), "" | "#") || address.starts_with("javascript:") {
        Some(handlers.walk_children(element.node, element.context))
    } else {
        handlers.fallback(element)
    }
}
