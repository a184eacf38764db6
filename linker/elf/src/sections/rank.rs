//! The default order of output sections.

/// The order of output sections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Interpreter,
    Note,
    LoaderTable,
    LargeReadOnly,
    ReadOnly,
    Code,
    TlsData,
    TlsZeros,
    Relro,
    RelroZeros,
    Data,
    Zeros,
    LargeData,
    LargeZeros,
    #[default]
    Unloaded,
}

impl Rank {
    pub fn is_relro(self) -> bool {
        (Self::TlsData..=Self::RelroZeros).contains(&self)
    }
}
