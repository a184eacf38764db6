//! Input files, parsed as far as symbol resolution needs and presented to it in one shape, whatever their format.

mod assemble;
mod bitcode;
mod ir_text;
mod lines;
mod loader;
mod object_file;
mod raw;
mod search;
mod shared;
mod stub;

pub use assemble::wrap_in_section;
pub use bitcode::{BitcodeFile, adopt_rlib_bitcode};
pub use loader::{Loader, is_linkable};
pub use object_file::{Home, ObjectFile, Rela, SHT_LLVM_DEPENDENT_LIBRARIES, decompress};
pub use shared::{SharedFile, SharedSymbol};

use ingot_bitcode::symtab::{State, Visibility};
use ingot_diagnostics::Result;
use twox_hash::XxHash3_64;

pub struct File<'data> {
    pub origin: Origin,
    pub interface: Interface<'data>,
    pub contents: Contents<'data>,
}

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

/// What a file offers to others and asks of them.
#[derive(Default)]
pub struct Interface<'data> {
    /// The non-local symbols, in the order of the file's own table.
    pub symbols: Vec<Entry<'data>>,
    pub comdats: Vec<Name<'data>>,
    pub dependent_libraries: Vec<&'data [u8]>,
}

pub enum Contents<'data> {
    Object(ObjectFile<'data>),
    Bitcode(BitcodeFile<'data>),
    Shared(SharedFile<'data>),
}

/// One file's mention of a global name.
#[derive(Clone, Copy)]
pub struct Entry<'data> {
    pub name: Name<'data>,
    pub state: State,
    pub weak: bool,
    pub visibility: Visibility,
    /// An index into [`Interface::comdats`].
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
    fn of_symbol(bytes: &'data [u8]) -> Self {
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

impl<'data> File<'data> {
    pub fn name(&self) -> &str {
        &self.origin.name
    }

    pub fn object(&self) -> Option<&ObjectFile<'data>> {
        if let Contents::Object(object) = &self.contents { Some(object) } else { None }
    }

    pub fn bitcode(&self) -> Option<&BitcodeFile<'data>> {
        if let Contents::Bitcode(bitcode) = &self.contents { Some(bitcode) } else { None }
    }

    pub fn shared(&self) -> Option<&SharedFile<'data>> {
        if let Contents::Shared(shared) = &self.contents { Some(shared) } else { None }
    }

    /// Parses an object that the optimizer returned.
    pub fn compiled(name: String, bytes: &'data [u8]) -> Result<Self> {
        let (object, interface) = ObjectFile::parse(bytes).map_err(|error| error.in_file(&name))?;
        Ok(Self { origin: Origin { name, ..Origin::default() }, interface, contents: Contents::Object(object) })
    }
}
