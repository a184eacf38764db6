//! A link as data: its options and the inputs that joined it. From these it can be repeated where none of its files
//! are.

pub use crate::input::decompress;

use ingot_linker_common::Machine;

/// Holds the link, without what `strip` should remove.
pub const SECTION: &str = ".ingot.bitcode";
/// Holds the rest. Every `strip` removes what starts with `.debug`, and `dwz` refuses an unknown `.debug_`.
pub const DEBUG_SECTION: &str = ".debug.ingot";
/// The type of a program header for [`SECTION`]. `llvm-strip` removes every unloaded section that has none.
pub(crate) const SEGMENT: u32 = object::elf::PT_LOOS + u32::from_be_bytes(*b"\0ING");

/// One that is not loaded.
pub struct Section {
    pub name: &'static str,
    pub contents: Vec<u8>,
}

#[derive(Clone)]
pub struct Snapshot {
    pub machine: Machine,
    /// Each option's name without dashes, and its value. Those that name a file have its contents instead.
    pub options: Vec<(String, Option<Vec<u8>>)>,
    /// In the order in which they joined the link.
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub role: Role,
    /// For messages. It holds no folder.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Object,
    /// The optimized program. The linker leaves one of these empty, where the optimizer's modules belong.
    Bitcode,
    /// The interface of a shared library.
    Library,
    LibraryAsNeeded,
    /// The linked device code.
    Registration,
    /// An archive member that only device code may need.
    DeviceMember,
}

impl Snapshot {
    pub fn has_option(&self, name: &str) -> bool {
        self.options.iter().any(|(stored, _)| stored == name)
    }
}
