//! One name or wildcard of a script or an option.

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
