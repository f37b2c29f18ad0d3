//! A model's stream gives the same events wherever it is cut.

#![no_main]

#[path = "../../src-tauri/crates/connectors/src/models/events.rs"]
mod events;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut in_pieces = events::Events::default();
    let found: Vec<_> = bytes.chunks(1 + bytes.len() % 5).flat_map(|piece| in_pieces.feed(piece)).collect();
    assert_eq!(found, events::Events::default().feed(bytes));
});
