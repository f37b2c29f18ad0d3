//! Server-sent events, of which only the data matters to us.

#[derive(Default)]
pub(super) struct Events {
    /// The start of a line whose end has not come. It may stop inside a character.
    line: Vec<u8>,
    /// The event's lines so far, each followed by a line break.
    data: String,
    after_return: bool,
}

impl Events {
    /// The data of each event that these bytes complete.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut complete = Vec::new();
        for &byte in bytes {
            match (byte, std::mem::replace(&mut self.after_return, byte == b'\r')) {
                (b'\n', true) => {}
                (b'\n' | b'\r', _) => complete.extend(self.end_line()),
                _ => self.line.push(byte),
            }
        }
        complete
    }

    /// How many bytes are kept for an event whose end has not come.
    pub fn held(&self) -> usize {
        self.line.len() + self.data.len()
    }

    fn end_line(&mut self) -> Option<String> {
        let line = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&line);
        if let Some(data) = line.trim_start_matches('\u{feff}').strip_prefix("data:") {
            self.data.extend([data.trim_start(), "\n"]);
        }
        (line.is_empty() && self.data.pop().is_some()).then(|| std::mem::take(&mut self.data))
    }
}

#[cfg(test)]
mod tests {
    use super::Events;

    #[test]
    fn events_are_the_same_wherever_the_stream_is_cut() {
        let stream =
            "\u{feff}data: {\"é\":1}\r\n\r\n: ping\n\nevent: x\ndata:a\ndata: b\r\rdata: unfinished\n".as_bytes();
        for size in 1..stream.len() {
            let mut events = Events::default();
            let found: Vec<_> = stream.chunks(size).flat_map(|chunk| events.feed(chunk)).collect();
            assert_eq!(found, ["{\"é\":1}", "a\nb"]);
        }
    }
}
