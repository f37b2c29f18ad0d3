//! Parses a page from anywhere as a browser would, but not one nested without end.

use std::cell::Cell;

use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::Tracer;
use markup5ever_rcdom::{Handle, RcDom};
use runnel_model::NodeError;

/// What walks the tree recurses once for each level.
const MAX_DEPTH: usize = 200;
const PIECE_BYTES: usize = 4 << 10;

pub fn parse(html: &str) -> Result<Handle, NodeError> {
    let too_deep = || NodeError::new(format!("The HTML is nested more than {MAX_DEPTH} levels deep."));
    let mut parser = html5ever::parse_document(RcDom::default(), Default::default()).from_utf8();
    // Each tag makes the parser search all the open ones, so a hostile page must be stopped on the way.
    for piece in html.as_bytes().chunks(PIECE_BYTES) {
        parser.process(piece.into());
        let open = Count::default();
        parser.inner_sink.tokenizer.sink.trace_handles(&open);
        // An open formatting element is counted twice.
        if open.0.get() > 2 * MAX_DEPTH {
            return Err(too_deep());
        }
    }
    let document = parser.finish().document;
    let mut pending = vec![(document.clone(), 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        pending.extend(node.children.borrow().iter().map(|child| (child.clone(), depth + 1)));
    }
    Ok(document)
}

#[derive(Default)]
struct Count(Cell<usize>);

impl Tracer for Count {
    type Handle = Handle;

    fn trace_handle(&self, _: &Handle) {
        self.0.set(self.0.get() + 1);
    }
}
