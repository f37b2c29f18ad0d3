use runnel_model::constraints::Constraints;
use runnel_model::pattern::Pattern;
use serde_json::json;

const PIECES: &str = r"a b A é 😀 1 _ - . ^ $ | * + ? *? {2} {1,} {,2} { } ] & ~ # \d \D \w \W \s \S \b \B \. \- \/ \e \n \r \v
    \x61 \xg \u0061 \ud83d\ude00 \cJ \0 \141 \p{L} [ab] [^a] [a-c] [\w-] [\d-a] [^\s] [] [^] [\b] [[a] [a&&b] [+--] [\x00-\x7f]";

fn pattern(random: &mut fastrand::Rng, depth: u32) -> String {
    let pieces: Vec<_> = PIECES.split_whitespace().collect();
    let part = |_| match random.u8(..6) {
        0 if depth > 0 => {
            let opening = random.choice(["(", "(?:", "(?=", "(?!", "(?<n>", "(?<=", "(?<!"]).unwrap();
            format!("{opening}{})", pattern(random, depth - 1))
        }
        _ => random.choice(&pieces).unwrap().to_string(),
    };
    (0..3).map(part).collect()
}

#[test]
fn a_search_finds_what_a_javascript_engine_does() {
    let (mut random, mut bounded, mut found) = (fastrand::Rng::with_seed(7), 0, 0);
    let letters: Vec<_> = "aaabbAé😀1_- .{}\n\r\u{a0}".chars().collect();
    for _ in 0..1500 {
        let (source, flags) = (pattern(&mut random, 2), random.choice(["", "", "i", "s", "u", "m"]).unwrap());
        let Ok(pattern) = Pattern::new(&source, flags) else { continue };
        let exact = regress::Regex::with_flags(&source, flags).unwrap();
        bounded += u32::from(pattern.is_bounded());
        for length in 0..12 {
            let text: String = (0..length).map(|_| random.choice(&letters).unwrap()).collect();
            // JavaScript sees a line between the two, and we do not.
            let text = text.replace("\r\n", "\n").replace("\r\n", "\n");
            let expected = exact.find(&text).is_some();
            assert_eq!(pattern.is_found_in(&text), Ok(expected), "/{source}/{flags} in {text:?}");
            found += u32::from(expected);
        }
    }
    assert!(bounded > 750 && found > 750, "{bounded} {found}");
}

#[test]
fn the_longest_pattern_fits_the_stack() {
    assert_eq!(Pattern::new(&"a|".repeat(499), "").unwrap().is_found_in("b"), Ok(true));
    assert_eq!(Pattern::new(&"a?".repeat(4096), "").unwrap().is_found_in("b"), Ok(true));
    assert!(Pattern::new(&"|".repeat(8192), "").unwrap_err().contains("500 alternatives"));
    assert!(Pattern::new(&("(".repeat(4096) + &")".repeat(4096)), "").is_err());
}

#[test]
fn references_and_stickiness_are_javascripts() {
    for (source, flags, text, is_found) in [
        (r"(a|b)\1", "", "ab ba", false),
        (r"(?<one>a|b)\k<one>", "", "abb", true),
        (r"^(?:(a)|b)\1$", "", "b", true),
        (r"(a)\2", "", "a\u{2}", true),
        ("b", "y", "ab", false),
        ("a$", "", "a\n", false),
    ] {
        let pattern = Pattern::new(source, flags).unwrap();
        assert_eq!((pattern.is_bounded(), pattern.is_found_in(text)), (true, Ok(is_found)), "{source}");
    }
}

#[test]
fn a_pattern_that_would_backtrack_for_years_is_answered_or_given_up() {
    let text = "a".repeat(60) + "!";
    assert_eq!(Pattern::new("^(a+)+$", "").unwrap().is_found_in(&text), Ok(false));
    let violations = Constraints::of(&json!({"pattern": r"^(a+)+\1$"})).check(&json!(text));
    assert!(violations[0].message.contains("too much work"), "{violations:?}");
}
