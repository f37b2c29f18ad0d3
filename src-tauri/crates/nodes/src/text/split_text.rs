use std::ops::Range;

use crate::support::allowance::{MAX_ITEMS, too_large};
use crate::support::prelude::*;
use crate::support::values::integer;

pub struct SplitText;

/// The bytes of each unit of a text, given the separator.
type Units<'t> = Box<dyn Iterator<Item = Range<usize>> + 't>;

const METHOD: Choice<for<'t> fn(&'t str, &'t str) -> Units<'t>> = Choice {
    key: "method",
    options: &[("words", words), ("characters", characters), ("sentences", sentences), ("paragraphs", paragraphs)],
};

const DEFAULT_SIZE: i64 = 100;

impl Processor for SplitText {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "text": schema::text("Text", "The text to split.").format("multiline"),
            "method": METHOD.property(
                "Unit",
                "A sentence ends at `.`, `!` or `?` before a space, and a paragraph at a blank line.",
            ),
            "chunkSize": schema::integer("Units in a chunk", "1 gives each word, sentence or paragraph by itself.")
                .at_least(1)
                .default(DEFAULT_SIZE),
            "separator": schema::text(
                "Word separator",
                "What `words` cuts at, such as a comma, or `\\n` for lines. A space means any white space.",
            )
            .default(" "),
        });
        let outputs = json!({
            "chunks": schema::list("Chunks", "The pieces, each as it was written."),
            "total_chunks": schema::integer("Count", "How many there are."),
            "method": schema::echo("string", "Unit"),
            "chunk_size": schema::echo("integer", "Units in a chunk"),
        });
        stock_spec("split_text", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("split_text", "Split Text", &self.spec())
            .listed("text", "mdi:content-cut", "Cuts a text into chunks of words, characters, sentences or paragraphs.")
            .tagged(&["chunk", "lines", "explode"])
            .connectable(&["text"])
            .configurable(&["method", "chunkSize", "separator"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(run)
    }
}

fn run(params: &Params, _: &dyn Host) -> Result<Outputs, NodeError> {
    let (text, size) = (params.text("text"), integer(params.get("chunkSize")).unwrap_or(DEFAULT_SIZE).max(1));
    let mut units = METHOD.read(params)?(text, params.text("separator"));
    let mut chunks = Vec::new();
    while let Some(first) = units.next() {
        if chunks.len() == MAX_ITEMS {
            return Err(too_large(format!("The text would make more than {MAX_ITEMS} chunks.")));
        }
        let end = units.by_ref().take(size as usize - 1).last().map_or(first.end, |last| last.end);
        chunks.push(Value::from(&text[first.start..end]));
    }
    let count = chunks.len();
    Ok(Outputs::new()
        .with("chunks", chunks)
        .with("total_chunks", count)
        .passing_on(params, &["method"])
        .with("chunk_size", size))
}

/// What lies between the cuts, less the white space around it and leaving out what is then empty.
fn between<'t>(text: &'t str, cuts: impl Iterator<Item = Range<usize>> + 't) -> Units<'t> {
    let mut start = 0;
    let pieces = cuts.chain(std::iter::once(text.len()..text.len())).map(move |cut| {
        let piece = text[std::mem::replace(&mut start, cut.end)..cut.start].trim_start();
        let from = cut.start - piece.len();
        from..from + piece.trim_end().len()
    });
    Box::new(pieces.filter(|piece| !piece.is_empty()))
}

fn words<'t>(text: &'t str, separator: &'t str) -> Units<'t> {
    let cut = |(at, found): (usize, &str)| at..at + found.len();
    match separator {
        "" | " " => between(text, text.match_indices(char::is_whitespace).map(cut)),
        // A one-line field cannot hold a real line break or tab.
        "\\n" => between(text, text.match_indices('\n').map(cut)),
        "\\t" => between(text, text.match_indices('\t').map(cut)),
        _ => between(text, text.match_indices(separator).map(cut)),
    }
}

fn characters<'t>(text: &'t str, _: &'t str) -> Units<'t> {
    Box::new(text.char_indices().map(|(at, c)| at..at + c.len_utf8()))
}

fn sentences<'t>(text: &'t str, _: &'t str) -> Units<'t> {
    let ends = text.match_indices(['.', '!', '?', '。', '！', '？']).filter_map(|(at, mark)| {
        let rest = text[at + mark.len()..].trim_start_matches(['"', '\'', '”', '’', '»', ')', '」']);
        // The point in `3.14` ends nothing. Scripts with full-width marks put no space after them.
        (!mark.is_ascii() || rest.starts_with(char::is_whitespace)).then(|| text.len() - rest.len())
    });
    between(text, ends.map(|end| end..end))
}

fn paragraphs<'t>(text: &'t str, _: &'t str) -> Units<'t> {
    let before_blank_line = |at: &usize| text[at + 1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n');
    between(text, text.match_indices('\n').map(|(at, _)| at).filter(before_blank_line).map(|at| at..at))
}
