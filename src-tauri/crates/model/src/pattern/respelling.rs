//! A valid JavaScript pattern in the syntax of `fancy_regex`.

const WORD: &str = "[0-9A-Za-z_]";
const SPACES: &str = r"\t-\r\p{Zs}\x{2028}\x{2029}\x{feff}";
const NOTHING: &str = r"[^\s\S]";

enum Atom {
    /// It may be half of a surrogate pair, which no text holds.
    Character(u32),
    Set(String),
}

struct Reader<'a> {
    rest: &'a str,
    is_unicode: bool,
    /// Each capturing group's name, which is empty for most.
    groups: Vec<&'a str>,
}

pub(super) fn respell(source: &str, is_unicode: bool) -> Option<String> {
    // What `\2` means depends on the groups that follow it too, so a first reading counts them.
    let (_, groups) = Reader { rest: source, is_unicode, groups: Vec::new() }.pattern()?;
    Some(Reader { rest: source, is_unicode, groups }.pattern()?.0)
}

fn span(first: u32, last: u32) -> String {
    let parts = [(first, last.min(0xd7ff)), (first.max(0xe000), last)].into_iter().filter(|(from, to)| from <= to);
    parts.map(|(from, to)| format!(r"\x{{{from:x}}}-\x{{{to:x}}}")).collect()
}

impl Atom {
    fn in_class(self) -> String {
        match self {
            Self::Character(code) => span(code, code),
            Self::Set(set) => set,
        }
    }

    fn alone(self) -> String {
        match self {
            Self::Character(code) => char::from_u32(code).map_or(NOTHING.to_owned(), |_| format!(r"\x{{{code:x}}}")),
            Self::Set(set) => set,
        }
    }
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    fn character(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|c| self.rest = &self.rest[c.len_utf8()..])
    }

    fn digits(&mut self, count: usize, radix: u32) -> Option<u32> {
        let digits = self.rest.get(..count).filter(|digits| digits.chars().all(|c| c.is_digit(radix)))?;
        u32::from_str_radix(digits, radix).ok().inspect(|_| self.rest = &self.rest[count..])
    }

    /// With the groups that it has.
    fn pattern(mut self) -> Option<(String, Vec<&'a str>)> {
        let (mut out, mut groups) = (String::new(), Vec::new());
        while let Some(c) = self.character() {
            match c {
                '(' if self.eat("?<=") => out += "(?<=",
                '(' if self.eat("?<!") => out += "(?<!",
                '(' if self.rest.starts_with('?') && !self.rest.starts_with("?<") => {
                    let (opening, rest) = self.rest.split_at(self.rest.find([':', '=', '!'])? + 1);
                    (out, self.rest) = (out + "(" + opening, rest);
                }
                '(' => {
                    groups.push(if self.eat("?<") { self.until('>')? } else { "" });
                    out.push('(');
                }
                '{' if self.is_at_count() => out += &format!("{{{}}}", self.until('}')?),
                '[' => out += &self.class()?,
                '\\' => out += &self.assertion_or_reference().or_else(|| self.escape().map(Atom::alone))?,
                ')' | '|' | '^' | '$' | '.' | '*' | '+' | '?' => out.push(c),
                c => out += &Atom::Character(c.into()).alone(),
            }
        }
        Some((out, groups))
    }

    /// Any other brace stands for itself.
    fn is_at_count(&self) -> bool {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let end = after.strip_prefix(',').unwrap_or(after).trim_start_matches(|c: char| c.is_ascii_digit());
        after.len() < self.rest.len() && end.starts_with('}')
    }

    fn assertion_or_reference(&mut self) -> Option<String> {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = self.rest[..self.rest.len() - after.len()].parse().ok().filter(|_| !self.rest.starts_with('0'));
        let group: usize = if self.eat("b") {
            return Some(format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"));
        } else if self.eat("B") {
            return Some(format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"));
        } else if self.groups.iter().any(|name| !name.is_empty()) && self.eat("k<") {
            let name = self.until('>')?;
            self.groups.iter().position(|own| *own == name)? + 1
        } else {
            number.filter(|number| *number <= self.groups.len()).inspect(|_| self.rest = after)?
        };
        // A group that took no part matches the empty text.
        Some(format!(r"(?({group})\k<{group}>|)"))
    }

    /// What follows a backslash.
    fn escape(&mut self) -> Option<Atom> {
        if self.rest.starts_with(|c: char| c.is_digit(8)) {
            let longest = if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
            return (1..=longest).rev().find_map(|count| self.digits(count, 8)).map(Atom::Character);
        }
        let before = self.rest;
        Some(match self.character()? {
            'd' => Atom::Set("[0-9]".to_owned()),
            'D' => Atom::Set("[^0-9]".to_owned()),
            'w' => Atom::Set(WORD.to_owned()),
            'W' => Atom::Set(format!("[^{WORD}]")),
            's' => Atom::Set(format!("[{SPACES}]")),
            'S' => Atom::Set(format!("[^{SPACES}]")),
            sign @ ('p' | 'P') if self.is_unicode => Atom::Set(format!(r"\{sign}{}}}", self.until('}')?)),
            'c' if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                Atom::Character(u32::from(self.character()?) % 32)
            }
            'c' => {
                self.rest = before;
                Atom::Character('\\'.into())
            }
            'x' => Atom::Character(self.digits(2, 16).unwrap_or('x'.into())),
            'u' if self.is_unicode && self.eat("{") => Atom::Character(u32::from_str_radix(self.until('}')?, 16).ok()?),
            'u' => Atom::Character(self.code_units().unwrap_or('u'.into())),
            other => Atom::Character("btnvfr".find(other).map_or(other.into(), |place| 8 + place as u32)),
        })
    }

    fn code_units(&mut self) -> Option<u32> {
        let first = self.digits(4, 16)?;
        let between = self.rest;
        let second = ((0xd800..0xdc00).contains(&first) && self.eat(r"\u")).then(|| self.digits(4, 16)).flatten();
        if let Some(second @ 0xdc00..0xe000) = second {
            return Some(0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00));
        }
        self.rest = between;
        Some(first)
    }

    fn member(&mut self) -> Option<Atom> {
        if self.eat("\\") { self.escape() } else { Some(Atom::Character(self.character()?.into())) }
    }

    fn class(&mut self) -> Option<String> {
        let (negation, mut members) = (if self.eat("^") { "^" } else { "" }, String::new());
        while !self.eat("]") {
            let first = self.member()?;
            members += &if !self.rest.starts_with("-]") && self.eat("-") {
                match (first, self.member()?) {
                    (Atom::Character(first), Atom::Character(last)) => span(first, last),
                    (first, last) => first.in_class() + r"\-" + &last.in_class(),
                }
            } else {
                first.in_class()
            };
        }
        Some(format!("[{negation}{}]", if members.is_empty() { NOTHING } else { &members }))
    }
}
