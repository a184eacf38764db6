//! Input files, parsed as far as symbol resolution needs and presented to it in one shape, whatever their format.

mod assemble;
mod bitcode;
mod debug_info;
mod gateways;
mod gcc;
mod ir_text;
mod lines;
mod loader;
mod object_file;
mod raw;
mod rlib;
mod search;
mod shared;
mod stub;
mod symbols;
mod widen;

pub use assemble::wrap_in_section;
pub use bitcode::{BitcodeFile, DefinedGlobal};
pub use gateways::{ENTRY_PREFIX, GATEWAY_ALIGNMENT, GATEWAY_SIZE, gateway_object, read_import_library};
pub use loader::{Loader, is_linkable};
pub use object_file::{ObjectFile, Rela, SHT_LLVM_DEPENDENT_LIBRARIES, SymbolSection, decompress};
pub use rlib::adopt_rlib_bitcode;
pub use shared::{SharedFile, SharedSymbol};
pub use symbols::{Name, SymbolEntry, split_version};

use crate::origin::Origin;
use ingot_diagnostics::Result;
use ingot_files::Storage;
use symbols::FileSymbols;

pub struct File<'data> {
    pub origin: Origin,
    pub interface: FileSymbols<'data>,
    pub contents: Contents<'data>,
}

pub enum Contents<'data> {
    Object(ObjectFile<'data>),
    Bitcode(BitcodeFile<'data>),
    Shared(SharedFile<'data>),
    GccCode(crate::gcc_plugin::Location),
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
    pub fn compiled(name: String, bytes: Vec<u8>, storage: &'data Storage) -> Result<Self> {
        let parsed = widen::widen(storage.keep(bytes), storage).and_then(ObjectFile::parse);
        let (object, interface) = parsed.map_err(|error| error.in_file(&name))?;
        Ok(Self { origin: Origin { name, ..Origin::default() }, interface, contents: Contents::Object(object) })
    }
}
