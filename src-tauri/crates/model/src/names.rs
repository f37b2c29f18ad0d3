//! Making names and ids.

/// The first of `make(1)`, `make(2)`, … that is not taken.
pub fn first_free(make: impl Fn(u32) -> String, is_taken: impl Fn(&str) -> bool) -> String {
    (1..).map(make).find(|name| !is_taken(name)).unwrap_or_default()
}

/// `base`, else `base_2`, `base_3`, …
pub fn free_name(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    free_name_with("_", base, is_taken)
}

pub fn free_name_with(separator: &str, base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    first_free(|number| if number == 1 { base.to_owned() } else { format!("{base}{separator}{number}") }, is_taken)
}

/// The words' letters and digits in lower case. It leaves room for a suffix within the 64 characters of an id (STORE-9).
pub fn slug(words: &str, separator: &str) -> String {
    let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join(separator).to_ascii_lowercase();
    joined[..joined.len().min(56)].trim_end_matches(separator).to_owned()
}
