//! Standard input, on its way to the protocol's library. That library drops a request which is too large or too deep,
//! and its client would wait for ever. Here such a request is swapped for a small one, whose answer is the refusal.

use std::io::{self, BufRead, BufReader, Read};

use rmcp::model::RequestId;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWriteExt};

use crate::nesting::levels;

const MOST_BYTES: u64 = 8 << 20;
/// Less than the parser's own limit, and room for an argument of 63 levels.
const MOST_LEVELS: usize = 100;
/// How far into a message its id is looked for. Some clients write it last.
const MOST_SEARCHED: u64 = 256 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// The method of the request that stands in for one past a limit.
pub(super) const REFUSED: &str = "runnel/refused";

pub(super) fn refusal() -> String {
    format!("A message may have {} MiB and be nested {MOST_LEVELS} levels deep.", MOST_BYTES >> 20)
}

pub(super) fn standard_input() -> impl AsyncRead + Send + Unpin {
    let ((mut passed_on, messages), tokio) = (tokio::io::duplex(BUFFER_BYTES), tokio::runtime::Handle::current());
    tokio::task::spawn_blocking(move || -> io::Result<()> {
        while let Some(message) = next_message(&mut io::stdin().lock())? {
            tokio.block_on(passed_on.write_all(&message))?;
        }
        Ok(())
    });
    messages
}

#[derive(Deserialize)]
struct Request {
    id: RequestId,
    #[serde(rename = "method")]
    _method: IgnoredAny,
}

/// `None` at the end of the input. What is past a limit and wants no answer becomes an empty line.
fn next_message(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut start = Vec::new();
    if input.take(MOST_BYTES + 1).read_until(b'\n', &mut start)? == 0 {
        return Ok(None);
    }
    let has_ended = start.ends_with(b"\n");
    if (has_ended || start.len() as u64 <= MOST_BYTES) && levels(&start) <= MOST_LEVELS {
        return Ok(Some(start));
    }
    let mut rest = RestOfLine { input, has_ended };
    let request = serde_json::from_reader(BufReader::new(start.chain(&mut rest).take(MOST_SEARCHED)));
    io::copy(&mut rest, &mut io::sink())?;
    let stand_in = request.map(|Request { id, .. }| json!({"jsonrpc": "2.0", "id": id, "method": REFUSED}).to_string());
    Ok(Some((stand_in.unwrap_or_default() + "\n").into()))
}

struct RestOfLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut piece = Vec::new();
        self.input.take(into.len() as u64).read_until(b'\n', &mut piece)?;
        self.has_ended = piece.ends_with(b"\n");
        piece.as_slice().read(into)
    }
}
