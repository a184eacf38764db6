//! Matches symbol names against all the patterns of version scripts and export lists at once.
//!
//! Generated scripts have thousands of globs, and trying each on each symbol would take quadratic time. A glob can
//! match only a name that holds every run of plain characters in it. So each glob is filed under one of its runs, the
//! one that the fewest others share, and a single pass over a name finds the globs that are worth trying.

use crate::pattern::Pattern;
use aho_corasick::AhoCorasick;
use ingot_diagnostics::source_name;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// Maps names to values. An exact name beats a wildcard, which beats a lone `*`; among equals the first added wins.
#[derive(Default)]
pub struct Matcher<'a, T> {
    plain: Patterns<'a>,
    demangled: Patterns<'a>,
    /// One for each pattern, in the order of adding. A pattern's place here is its rank.
    values: Vec<T>,
    everything: Option<T>,
}

/// The patterns for one spelling of names, each with its rank.
#[derive(Default)]
struct Patterns<'a> {
    exact: FxHashMap<&'a [u8], usize>,
    globs: Vec<(glob::Pattern, usize)>,
    index: OnceLock<Index>,
}

/// The numbers are positions in [`Patterns::globs`].
struct Index {
    runs: Option<AhoCorasick>,
    globs_of_run: Vec<Vec<usize>>,
    /// These must be tried on every name.
    unfiled: Vec<usize>,
}

impl<'a, T: Copy> Matcher<'a, T> {
    pub fn add(&mut self, pattern: Pattern<'a>, value: T) {
        let patterns = if pattern.demangled { &mut self.demangled } else { &mut self.plain };
        let rank = self.values.len();
        self.values.push(value);
        match pattern.glob {
            Some(_) if pattern.text == b"*" => self.everything = self.everything.or(Some(value)),
            Some(glob) => {
                patterns.globs.push((glob, rank));
                patterns.index.take();
            }
            None => {
                patterns.exact.entry(pattern.text).or_insert(rank);
            }
        }
    }

    pub fn find(&self, name: &[u8]) -> Option<T> {
        self.best_rank(name).map(|rank| self.values[rank]).or(self.everything)
    }

    fn best_rank(&self, name: &[u8]) -> Option<usize> {
        if let Some(&rank) = self.plain.exact.get(name) {
            return Some(rank);
        }
        if self.demangled.exact.is_empty() && self.demangled.globs.is_empty() {
            return self.plain.first_glob(name);
        }
        let readable = source_name(name);
        if let Some(&rank) = self.demangled.exact.get(readable.as_bytes()) {
            return Some(rank);
        }
        [self.plain.first_glob(name), self.demangled.first_glob(readable.as_bytes())].into_iter().flatten().min()
    }
}

impl Patterns<'_> {
    fn first_glob(&self, name: &[u8]) -> Option<usize> {
        if self.globs.is_empty() {
            return None;
        }
        let name = String::from_utf8_lossy(name);
        let index = self.index.get_or_init(|| Index::new(&self.globs));
        let mut candidates = index.candidates(&name).into_iter().map(|position| &self.globs[position]);
        candidates.find(|(glob, _)| glob.matches(&name)).map(|&(_, rank)| rank)
    }
}

impl Index {
    fn new(globs: &[(glob::Pattern, usize)]) -> Self {
        let runs_of_glob: Vec<Vec<&str>> = globs.iter().map(|(glob, _)| plain_runs(glob.as_str())).collect();
        let mut uses = FxHashMap::<&str, usize>::default();
        for &run in runs_of_glob.iter().flatten() {
            *uses.entry(run).or_default() += 1;
        }
        let mut filed = FxHashMap::<&str, Vec<usize>>::default();
        let mut unfiled = Vec::new();
        for (position, runs) in runs_of_glob.iter().enumerate() {
            match runs.iter().min_by_key(|&run| (uses[run], std::cmp::Reverse(run.len()))) {
                Some(&run) => filed.entry(run).or_default().push(position),
                None => unfiled.push(position),
            }
        }
        let (runs, globs_of_run): (Vec<&str>, Vec<Vec<usize>>) = filed.into_iter().unzip();
        match AhoCorasick::new(runs) {
            Ok(runs) => Self { runs: Some(runs), globs_of_run, unfiled },
            // Only gigabytes of patterns overflow the automaton.
            Err(_) => Self { runs: None, globs_of_run: Vec::new(), unfiled: (0..globs.len()).collect() },
        }
    }

    /// The globs that may match, in order.
    fn candidates(&self, name: &str) -> Vec<usize> {
        let mut candidates = self.unfiled.clone();
        if let Some(runs) = &self.runs {
            for found in runs.find_overlapping_iter(name) {
                candidates.extend(&self.globs_of_run[found.pattern()]);
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}

/// The stretches of a valid glob that stand for themselves.
fn plain_runs(mut glob: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    while let Some(start) = glob.find(['*', '?', '[']) {
        runs.push(&glob[..start]);
        let wildcard = &glob[start..];
        // The first member of a class may be `]`.
        let length = match wildcard.as_bytes() {
            [b'[', b'!', _, rest @ ..] | [b'[', _, rest @ ..] => {
                memchr::memchr(b']', rest).map_or(wildcard.len(), |end| wildcard.len() - rest.len() + end + 1)
            }
            _ => 1,
        };
        glob = &wildcard[length..];
    }
    runs.push(glob);
    runs.retain(|run| !run.is_empty());
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matcher(globs: &[String]) -> Matcher<'_, usize> {
        let mut matcher = Matcher::default();
        for (rank, glob) in globs.iter().enumerate() {
            matcher.add(Pattern::new(glob.as_bytes(), false, false).unwrap(), rank);
        }
        matcher
    }

    #[test]
    fn the_index_finds_what_trying_each_glob_finds() {
        let globs =
            ["ab*ba", "a[]b]a?", "[!]a]b*", "*b]a", "?[ab]?", "é*[é]", "*aab*", "b*a*b", "[^a]*"].map(String::from);
        let matcher = matcher(&globs);
        let mut names = vec![String::new()];
        for _ in 0..5 {
            names =
                names.iter().flat_map(|name| ["a", "b", "]", "é"].map(|letter| format!("{name}{letter}"))).collect();
            for name in names.iter().map(String::as_bytes) {
                let fits = |glob: &String| Pattern::new(glob.as_bytes(), false, false).unwrap().matches(name);
                assert_eq!(matcher.find(name), globs.iter().position(fits));
            }
        }
    }

    #[test]
    fn a_name_meets_few_of_many_globs() {
        for shape in ["api_N_*", "*_N_get", "*_N_*", "api_*_N_*", "ap[hi]_?*_N_g?t"] {
            let globs: Vec<String> = (0..5000).map(|number| shape.replace('N', &number.to_string())).collect();
            let matcher = matcher(&globs);
            let name = if shape == "api_N_*" { "api_1234_get" } else { "api_x_1234_get" };
            assert_eq!(matcher.find(name.as_bytes()), Some(1234));
            assert_eq!(matcher.plain.index.get().unwrap().candidates(name), [1234]);
        }
    }
}
