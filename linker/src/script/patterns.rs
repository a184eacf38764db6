//! Matches symbol names against the patterns of version scripts and dynamic lists.

use ingot_diagnostics::demangle;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Pattern<'a> {
    text: &'a [u8],
    glob: Option<glob::Pattern>,
    /// It stands in `extern "C++"`, so it describes demangled names.
    demangled: bool,
}

impl<'a> Pattern<'a> {
    pub fn new(text: &'a [u8], literal: bool, demangled: bool) -> Result<Self, String> {
        let mut glob = None;
        if !literal && text.iter().any(|byte| b"*?[".contains(byte)) {
            // The glob crate reads `**` as a run of folders, and negates only with `!`.
            let mut characters = text.to_vec();
            characters.dedup_by(|a, b| *a == b'*' && *b == b'*');
            let source = String::from_utf8_lossy(&characters).replace("[^", "[!");
            glob = Some(glob::Pattern::new(&source).map_err(|error| format!("bad pattern `{source}`: {}", error.msg))?);
        }
        Ok(Self { text, glob, demangled })
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        let Some(glob) = &self.glob else { return self.text == name };
        // Nearly every pattern of a linker script is a prefix and a star.
        let (literal, rest) = self.text.split_at(self.text.iter().take_while(|it| !b"*?[".contains(it)).count());
        name.starts_with(literal) && (rest == b"*" || glob.matches(&String::from_utf8_lossy(name)))
    }

    /// The one symbol that it names, if it is that simple.
    pub fn exact_name(&self) -> Option<&'a [u8]> {
        (self.glob.is_none() && !self.demangled).then_some(self.text)
    }
}

/// Maps names to values. An exact name beats a wildcard, which beats a lone `*`; among equals the first added wins.
#[derive(Default)]
pub struct Matcher<'a, T> {
    exact: FxHashMap<&'a [u8], T>,
    exact_demangled: FxHashMap<&'a [u8], T>,
    wildcards: Vec<(glob::Pattern, bool, T)>,
    everything: Option<T>,
    demangles: bool,
}

impl<'a, T: Copy> Matcher<'a, T> {
    pub fn add(&mut self, pattern: Pattern<'a>, value: T) {
        self.demangles |= pattern.demangled;
        match pattern.glob {
            Some(_) if pattern.text == b"*" => self.everything = self.everything.or(Some(value)),
            Some(glob) => self.wildcards.push((glob, pattern.demangled, value)),
            None => {
                let names = if pattern.demangled { &mut self.exact_demangled } else { &mut self.exact };
                names.entry(pattern.text).or_insert(value);
            }
        }
    }

    pub fn find(&self, name: &[u8]) -> Option<T> {
        if let Some(&value) = self.exact.get(name) {
            return Some(value);
        }
        if !self.demangles && self.wildcards.is_empty() {
            return self.everything;
        }
        let plain = String::from_utf8_lossy(name);
        let readable = if self.demangles { demangle(name) } else { String::new() };
        let wildcard = || {
            let mut wildcards = self.wildcards.iter();
            wildcards.find(|(glob, demangled, _)| glob.matches(if *demangled { &readable } else { &plain }))
        };
        let exact = self.exact_demangled.get(readable.as_bytes()).copied();
        exact.or_else(|| wildcard().map(|&(.., value)| value)).or(self.everything)
    }
}
