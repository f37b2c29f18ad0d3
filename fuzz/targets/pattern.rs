//! A line with a JavaScript pattern, and then a text. The bounded search must find what an exact one does.

#![no_main]

use runnel_model::pattern::Pattern;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((source, text)) = input.split_once('\n') else { return };
    let flags = if text.len() % 2 == 0 { "" } else { "u" };
    let Some(pattern) = Pattern::new(source, flags).ok().filter(Pattern::is_bounded) else { return };
    let Ok(is_found) = pattern.is_found_in(text) else { return };
    // The exact search has no limit, so it gets only what it is sure to finish.
    let is_small = source.len() <= 24 && text.len() <= 6 && source.matches(['*', '+', '{']).count() <= 2;
    if is_small && !text.contains(['\r', '\u{2028}', '\u{2029}']) {
        assert_eq!(is_found, regress::Regex::with_flags(source, flags).unwrap().find(text).is_some());
    }
});
