//! The symbols of a bitcode file as a linker sees them, and what the linker answers about each.
//!
//! Reading a table decodes no function body, constant or metadata, and works on bitcode from LLVM 5 onwards.

mod assembly;
mod embedded;
mod library;
mod listing;
mod read;
mod runtime;
mod symbol;

pub use crate::ir::Visibility;
pub use assembly::{Statement, identifiers as assembly_identifiers, statements as assembly_statements};
pub use library::{is_allocation_function, is_library_function};
pub use listing::{Listed, Listing};
pub use read::SymbolTable;
pub use runtime::{is_runtime_function, runtime_functions};
pub use symbol::{Kind, Resolution, State, Symbol};

/// Whether the bytes start like LLVM bitcode, bare or in Darwin's wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(&0x0B17_C0DE_u32.to_le_bytes())
}
