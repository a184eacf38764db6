//! One name or wildcard of a script or an option.

/// The wildcards, and the backslash that makes one stand for itself.
const SPECIAL: &[u8] = b"*?[\\";

#[derive(Clone)]
pub struct Pattern<'a> {
    pub(super) text: &'a [u8],
    pub(super) glob: Option<glob::Pattern>,
    /// It stands in `extern "C++"`, so it describes demangled names.
    pub(super) demangled: bool,
}

impl<'a> Pattern<'a> {
    /// A `literal` has no wildcards, as a name in quotes has none.
    pub fn new(text: &'a [u8], literal: bool, demangled: bool) -> Result<Self, String> {
        let mut glob = None;
        if !literal && text.iter().any(|byte| SPECIAL.contains(byte)) {
            let source = in_glob_syntax(&String::from_utf8_lossy(text));
            glob = Some(glob::Pattern::new(&source).map_err(|error| format!("bad pattern `{source}`: {}", error.msg))?);
        }
        Ok(Self { text, glob, demangled })
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        let Some(glob) = &self.glob else { return self.text == name };
        // Nearly every pattern of a linker script is a prefix and a star.
        let (literal, rest) = self.text.split_at(self.text.iter().take_while(|it| !SPECIAL.contains(it)).count());
        name.starts_with(literal) && (rest == b"*" || glob.matches(&String::from_utf8_lossy(name)))
    }

    /// The one symbol that it names, if it is that simple.
    pub fn exact_name(&self) -> Option<&'a [u8]> {
        (self.glob.is_none() && !self.demangled).then_some(self.text)
    }
}

/// The glob crate reads `**` as a run of folders, and quotes a wildcard only by putting it in a class.
fn in_glob_syntax(text: &str) -> String {
    let mut source = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '*' if source.ends_with('*') => {}
            '[' => source += &class(&mut characters),
            '\\' => match characters.next().unwrap_or('\\') {
                wildcard @ ('*' | '?' | '[') => source.extend(['[', wildcard, ']']),
                plain => source.push(plain),
            },
            other => source.push(other),
        }
    }
    source
}

/// Reads a class after its `[`. The crate negates only with `!`, and takes a plain `]` only first and a `-` only last.
fn class(characters: &mut std::str::Chars<'_>) -> String {
    let mut opening = "[";
    if characters.as_str().starts_with(['!', '^']) {
        characters.next();
        opening = "[!";
    }
    let mut members = String::new();
    let mut last_members = String::new();
    while let Some(character) = characters.next() {
        match character {
            ']' if !members.is_empty() || !last_members.is_empty() => {
                return format!("{opening}{members}{last_members}]");
            }
            '\\' => match characters.next().unwrap_or('\\') {
                ']' => members.insert(0, ']'),
                '!' => last_members.insert(0, '!'),
                '-' => last_members.push('-'),
                plain => members.push(plain),
            },
            other => members.push(other),
        }
    }
    format!("{opening}{members}")
}
