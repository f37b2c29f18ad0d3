//! How deep JSON is nested, told without parsing it.

/// Of well-formed JSON.
pub(crate) fn levels(json: &[u8]) -> usize {
    let (mut bytes, mut level, mut deepest, mut is_quoted) = (json.iter(), 0_usize, 0, false);
    while let Some(byte) = bytes.next() {
        match (is_quoted, byte) {
            (true, b'\\') => _ = bytes.next(),
            (_, b'"') => is_quoted = !is_quoted,
            (false, b'[' | b'{') => level += 1,
            (false, b']' | b'}') => level = level.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(level);
    }
    deepest
}
