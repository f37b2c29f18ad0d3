//! Regular expressions as JavaScript reads them.

pub struct Pattern {
    regex: regress::Regex,
    is_sticky: bool,
}

impl Pattern {
    /// `Err` is the cause.
    pub fn new(source: &str, flags: &str) -> Result<Self, String> {
        let is_known = |(at, flag): (usize, char)| "dgimsuvy".contains(flag) && !flags[..at].contains(flag);
        if !flags.char_indices().all(is_known) || flags.contains('u') && flags.contains('v') {
            return Err(format!("\"{flags}\" are not JavaScript's flags"));
        }
        let regex = regress::Regex::with_flags(source, flags).map_err(|error| error.to_string().to_lowercase())?;
        Ok(Self { regex, is_sticky: flags.contains('y') })
    }

    pub fn is_found_in(&self, text: &str) -> bool {
        self.regex.find(text).is_some_and(|found| !self.is_sticky || found.start() == 0)
    }
}
