//! The global symbols of an input in one shape, whatever its format. They are all that resolution reads.

use ingot_bitcode::symtab::{State, Visibility};
use twox_hash::XxHash3_64;

/// What a file offers to others and asks of them.
#[derive(Default)]
pub struct FileSymbols<'data> {
    /// The non-local symbols, in the order of the file's own table.
    pub symbols: Vec<SymbolEntry<'data>>,
    pub comdats: Vec<Name<'data>>,
    pub dependent_libraries: Vec<&'data [u8]>,
}

/// One file's mention of a global name.
#[derive(Clone, Copy)]
pub struct SymbolEntry<'data> {
    pub name: Name<'data>,
    pub state: State,
    pub weak: bool,
    pub visibility: Visibility,
    /// An index into [`FileSymbols::comdats`].
    pub comdat: Option<u32>,
}

/// A name with its hash, which is computed once, while files are parsed in parallel.
#[derive(Clone, Copy)]
pub struct Name<'data> {
    pub bytes: &'data [u8],
    pub hash: u64,
}

impl<'data> Name<'data> {
    pub fn new(bytes: &'data [u8]) -> Self {
        Self { bytes, hash: XxHash3_64::oneshot(bytes) }
    }

    /// The name that a symbol resolves under: `f@@V`, the default version of `f`, satisfies references to `f`.
    pub(super) fn of_symbol(bytes: &'data [u8]) -> Self {
        match split_version(bytes) {
            (base, Some([b'@', ..])) => Self::new(base),
            _ => Self::new(bytes),
        }
    }
}

/// Splits `name@version`. A default version keeps its second `@`.
pub fn split_version(name: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr::memchr(b'@', name) {
        Some(at) if at > 0 => (&name[..at], Some(&name[at + 1..])),
        _ => (name, None),
    }
}
