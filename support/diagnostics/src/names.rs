//! Symbol names as the programmer wrote them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Messages are made in every crate and on every thread, so the choice belongs to the process.
static SHOWS_MANGLED: AtomicBool = AtomicBool::new(false);

/// `--no-demangle`
pub fn show_mangled_names(is_wanted: bool) {
    SHOWS_MANGLED.store(is_wanted, Relaxed);
}

/// A name for a message: as in the source, unless the user has asked for mangled names.
pub fn demangle(name: &[u8]) -> String {
    if SHOWS_MANGLED.load(Relaxed) { String::from_utf8_lossy(name).into_owned() } else { source_name(name) }
}

/// Demangles a Rust or C++ name; any other name comes back as it is.
pub fn source_name(name: &[u8]) -> String {
    let text = String::from_utf8_lossy(name);
    // Legacy Rust names are valid C++ names too, but only they end in a hash.
    if (text.starts_with("_R") || text.contains("17h"))
        && let Ok(rust) = rustc_demangle::try_demangle(&text)
    {
        return format!("{rust:#}");
    }
    crate::itanium::demangle(&text).unwrap_or_else(|| text.into_owned())
}

/// The symbols that options such as `--why-live` ask about.
#[derive(Clone, Debug, Default)]
pub struct NameFilter(Vec<(String, Option<glob::Pattern>)>);

impl NameFilter {
    /// Text that is no valid glob, such as `operator[]`, still matches itself.
    pub fn add(&mut self, pattern: &str) {
        // The glob crate reads `**` as a run of folders.
        let mut characters: Vec<char> = pattern.chars().collect();
        characters.dedup_by(|a, b| *a == '*' && *b == '*');
        self.0.push((pattern.to_owned(), glob::Pattern::new(&String::from_iter(characters)).ok()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Tries the name as it is, demangled, and demangled without its parameters.
    pub fn matches(&self, name: &[u8]) -> bool {
        let fits = |name: &str| {
            self.0.iter().any(|(text, glob)| text == name || glob.as_ref().is_some_and(|glob| glob.matches(name)))
        };
        if self.is_empty() {
            return false;
        }
        let readable = source_name(name);
        fits(&String::from_utf8_lossy(name))
            || fits(&readable)
            || readable.match_indices('(').any(|(end, _)| end > 0 && fits(&readable[..end]))
    }
}

impl<S: AsRef<str>> FromIterator<S> for NameFilter {
    fn from_iter<I: IntoIterator<Item = S>>(patterns: I) -> Self {
        let mut filter = Self::default();
        for pattern in patterns {
            filter.add(pattern.as_ref());
        }
        filter
    }
}

impl std::fmt::Display for NameFilter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.iter().map(|(text, _)| &text[..]).collect::<Vec<_>>().join(" or "))
    }
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn each_language_reads_as_its_source() {
        assert_eq!(demangle(b"_ZN2ns3addEii"), "ns::add(int, int)");
        assert_eq!(demangle(b"_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
        assert_eq!(demangle(b"main"), "main");
        assert_eq!(demangle(b"i"), "i");
    }
}
