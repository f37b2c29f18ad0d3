//! Keys and tokens written into a workflow, where everyone who gets the file gets them too.

use runnel_model::value::excerpt;
use runnel_model::{Diagnostic, Target};

use crate::subject::Subject;

/// How well-known services begin their keys.
const PREFIXES: [&str; 15] = [
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "hf_",
    "eyJ",
];
/// How the name of a header, query parameter or field that holds one ends, in lower case and letters only.
const NAMES: [&str; 7] = ["apikey", "token", "secret", "password", "authorization", "bearer", "accesskey"];
const SHORTEST_KEY: usize = 16;

pub(super) fn check(subject: &Subject<'_>, found: &mut Vec<Diagnostic>) {
    for node in &subject.nodes {
        let mut last_key = None;
        crate::validate::strings(node.raw_config(), &mut Vec::new(), &mut |path, text| {
            let (Some(key), Some(name)) = (path.first(), path.last()) else { return };
            if last_key.as_ref() != Some(key) && !keys_in(name, text).is_empty() {
                last_key = Some(key.clone());
                // The message must not repeat the key.
                let message = format!(
                    "The setting \"{}\" of {} seems to hold a key, which everyone who gets this workflow would get too. Write ${{{{ secrets.NAME }}}} in its place.",
                    excerpt(key),
                    node.describe(),
                );
                found.push(Diagnostic::warning("W_SECRET_PASTED", "R6.l", Target::config(*node, path), message));
            }
        });
    }
}

/// The parts of a text that seem to be keys. `name` is what it stands under, which counts as the word before its first.
pub fn keys_in<'t>(name: &'t str, text: &'t str) -> Vec<&'t str> {
    if text.contains("-----BEGIN") && text.contains("PRIVATE KEY-----") {
        return vec![text];
    }
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-+".contains(c)).filter(|word| !word.is_empty());
    let words = words.filter(|word| !word.eq_ignore_ascii_case("basic"));
    let keys = [name].into_iter().chain(words.clone()).zip(words).filter(|(before, word)| {
        looks_random(word) && (PREFIXES.iter().any(|prefix| word.starts_with(prefix)) || names_key(before))
    });
    keys.map(|(_, word)| word).chain(url_credentials(text)).collect()
}

/// A password before the host, or a query parameter called just `key`, a word that is too common to count elsewhere.
fn url_credentials(text: &str) -> impl Iterator<Item = &str> {
    let password =
        text.split("://").skip(1).filter_map(|rest| rest.split(['/', ' ']).next()?.split_once('@')?.0.split_once(':'));
    let keys = text.split(['?', '&']).skip(1).filter_map(|parameter| parameter.strip_prefix("key="));
    let is_written_out = |value: &&str| !value.contains(['{', ' ']) && looks_random(value);
    password.map(|(_, password)| password).chain(keys).filter(is_written_out)
}

fn names_key(word: &str) -> bool {
    let letters: String = word.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    NAMES.iter().any(|name| letters.ends_with(name))
}

/// Long, with a run that mixes letters and digits or cases as words and identifiers do not.
fn looks_random(word: &str) -> bool {
    let is_mixed = |run: &str| {
        let has_digits = run.contains(|c: char| c.is_ascii_digit()) && run.contains(|c: char| c.is_ascii_alphabetic());
        let humps = run
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            .count();
        run.len() >= 12 && (has_digits || humps * 4 >= run.len())
    };
    word.len() >= SHORTEST_KEY && word.split(['-', '_']).any(is_mixed)
}
