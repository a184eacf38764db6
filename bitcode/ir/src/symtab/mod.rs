//! The symbols of a bitcode file as a linker sees them, and what the linker answers about each.
//!
//! Reading a table decodes no function body, constant or metadata, and works on bitcode from LLVM 5 onwards.

mod assembly;
mod embedded;
mod library;
mod listing;
mod read;
mod runtime;

pub use crate::ir::Visibility;
pub use assembly::{Statement, identifiers as assembly_identifiers, statements as assembly_statements};
pub use library::{is_allocation_function, is_library_function};
pub use listing::{Listed, Listing};
pub use runtime::{is_runtime_function, runtime_functions};

use crate::Result;
use std::borrow::Cow;

/// Whether the bytes start like LLVM bitcode, bare or in Darwin's wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(&0x0B17_C0DE_u32.to_le_bytes())
}

/// The non-local symbols of every module in one file.
#[derive(Debug, Default)]
pub struct SymbolTable<'data> {
    /// What wrote the file, such as `LLVM22.1.8`.
    pub producer: String,
    pub triple: String,
    pub symbols: Vec<Symbol<'data>>,
    /// Names of the comdat groups of which the link keeps only one copy.
    pub comdats: Vec<&'data [u8]>,
    /// Libraries named by `#pragma comment(lib, ...)`.
    pub dependent_libraries: Vec<&'data [u8]>,
}

impl<'data> SymbolTable<'data> {
    pub fn read(bytes: &'data [u8]) -> Result<Self> {
        read::symbol_table(bytes)
    }

    /// The major version of the LLVM that wrote the file, if it says.
    pub fn llvm_version(&self) -> Option<u32> {
        crate::read::llvm_version(&self.producer)
    }
}

#[derive(Clone, Debug)]
pub struct Symbol<'data> {
    /// The name as it will stand in an object file.
    pub name: Cow<'data, [u8]>,
    pub state: State,
    pub kind: Kind,
    pub weak: bool,
    pub visibility: Visibility,
    /// An index into [`SymbolTable::comdats`].
    pub comdat: Option<u32>,
    /// Every user of this definition has a copy and ignores its address, so a shared library need not export it.
    pub omittable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Undefined,
    Defined,
    /// A tentative definition. Its size appears only in the compiled object.
    Common,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Data,
    ThreadLocal,
    /// A symbol of module-level assembly, or an alias into the middle of something.
    Unknown,
}

/// What symbol resolution found out about one [`Symbol`], defined or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    /// This is the definition that the link keeps.
    pub prevailing: bool,
    /// The name is defined in the output, and nothing can preempt it at run time.
    pub final_definition: bool,
    /// Something outside the bitcode needs the name: a native object, the entry point, an option or a script.
    pub visible_to_native: bool,
    /// The name goes into the dynamic symbol table.
    pub exported: bool,
    /// The linker rebinds the name (`--wrap`, `--defsym`), so its definition says nothing about its uses.
    pub redefined: bool,
    /// No input is known to define the name. The linker may yet, or a label in a function's inline assembly.
    pub undefined: bool,
    /// The name may lead into an object that the bitcode also knows under another.
    pub overlaps: bool,
}
