//! The global symbols of an object or bitcode file, in the one shape that resolution reads.

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub state: State<'a>,
    /// A definition that may be overridden, or a reference that may stay null.
    pub weak: bool,
    pub scope: Scope,
    /// Its place in the file's own symbol table.
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State<'a> {
    Undefined,
    Defined,
    Common {
        size: u64,
        align: u8,
    },
    /// Another name for the symbol given.
    Alias(&'a [u8]),
}

/// How far a definition may be seen. Of several copies, the widest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    #[default]
    Hidden,
    /// Every user has a copy and ignores its address, so it is exported only on request.
    Omittable,
    Visible,
}
