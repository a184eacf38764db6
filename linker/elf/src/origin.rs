//! Where an input came from, for messages and for the file patterns of linker scripts.

/// Where a file came from.
#[derive(Clone, Default)]
pub struct Origin {
    /// The name for messages: `main.o` or `libfoo.a(bar.o)`.
    pub name: String,
    /// The file name of the archive that holds it.
    pub archive: Option<String>,
    /// It joins the link only if it defines a name that is needed.
    pub lazy: bool,
}

impl Origin {
    /// The path of the archive, and the name of the member.
    pub fn member_of(&self) -> Option<(&str, &str)> {
        let archive = self.archive.as_ref()?;
        let (path, member) = self.name.split_at(self.name.find(&format!("{archive}("))? + archive.len());
        Some((path, member.strip_prefix('(')?.strip_suffix(')')?))
    }
}
