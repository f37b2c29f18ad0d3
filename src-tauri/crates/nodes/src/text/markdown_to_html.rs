use super::markdown;
use crate::support::prelude::*;

pub struct MarkdownToHtml;

impl Processor for MarkdownToHtml {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "text": schema::text("Markdown", "CommonMark, with tables, task lists and strikethrough.").format("markdown"),
            "strip_h1": schema::boolean("Leave out the title", "Drops the first level-1 heading.").default(false),
        });
        let outputs = json!({
            "html": schema::text(
                "HTML",
                "Tags in the source show as text. Links keep their address only if it is relative, http, https, mailto or tel.",
            ),
            "raw": schema::text("Markdown", "The source, passed on.").hidden(),
        });
        stock_spec("markdown_to_html", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("markdown_to_html", "Markdown to HTML", &self.spec())
            .listed("text", "mdi:language-html5", "Turns Markdown into HTML that is safe to show.")
            .tagged(&["convert", "render"])
            .connectable(&["text"])
            .configurable(&["strip_h1"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let source = params.text("text");
            let html = if params.flag("strip_h1") {
                markdown::to_html(markdown::without_title(markdown::parser(source)))
            } else {
                markdown::markdown_to_html(source)
            };
            Ok(Outputs::new().with("html", html).with_shared("raw", params.shared("text")))
        })
    }
}
