//! Regular expressions as JavaScript reads them, on an engine that gives up rather than backtrack for ever.

mod respelling;

use std::sync::OnceLock;

use crate::value::excerpt;

const MOST_BYTES: usize = 8 << 10;
/// The reader recurses for each.
const MOST_ALTERNATIVES: usize = 500;
const MOST_BACKTRACKS: usize = 2_000_000;

#[derive(Debug, Clone)]
pub struct Pattern {
    source: String,
    flags: String,
    /// The judge of what is a pattern. It has no limit, so it searches only for one that the other engine cannot take.
    exact: regress::Regex,
    bounded: OnceLock<Option<fancy_regex::Regex>>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("The pattern {0} takes too much work on this text. Avoid a repetition inside a repetition.")]
pub struct TooMuchWork(String);

impl Pattern {
    /// `Err` is the cause.
    pub fn new(source: &str, flags: &str) -> Result<Self, String> {
        let is_known = |(at, flag): (usize, char)| "dgimsuvy".contains(flag) && !flags[..at].contains(flag);
        if !flags.char_indices().all(is_known) || flags.contains('u') && flags.contains('v') {
            return Err(format!("\"{}\" are not JavaScript's flags", excerpt(flags)));
        }
        if source.len() > MOST_BYTES {
            return Err(format!("it is longer than {} KiB", MOST_BYTES >> 10));
        } else if source.matches('|').count() >= MOST_ALTERNATIVES {
            return Err(format!("it has more than {MOST_ALTERNATIVES} alternatives"));
        }
        let exact = regress::Regex::with_flags(source, flags).map_err(|error| error.to_string().to_lowercase())?;
        Ok(Self { source: source.to_owned(), flags: flags.to_owned(), exact, bounded: OnceLock::new() })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn is_found_in(&self, text: &str) -> Result<bool, TooMuchWork> {
        match self.bounded() {
            Some(regex) => regex.is_match(text).map_err(|_| TooMuchWork(excerpt(&self.source))),
            None => Ok(self.exact.find(text).is_some_and(|found| !self.flags.contains('y') || found.start() == 0)),
        }
    }

    /// False for the few whose search has no limit.
    pub fn is_bounded(&self) -> bool {
        self.bounded().is_some()
    }

    fn bounded(&self) -> Option<&fancy_regex::Regex> {
        let has = |flag| self.flags.contains(flag);
        let build = || {
            let respelled = respelling::respell(&self.source, has('u')).filter(|_| !has('v'))?;
            fancy_regex::RegexBuilder::new(&if has('y') { format!(r"\A(?:{respelled})") } else { respelled })
                .case_insensitive(has('i'))
                .multi_line(has('m'))
                .dot_matches_new_line(has('s'))
                .crlf(true)
                .backtrack_limit(MOST_BACKTRACKS)
                .build()
                .ok()
        };
        self.bounded.get_or_init(build).as_ref()
    }
}
