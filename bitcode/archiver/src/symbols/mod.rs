//! The symbols of any object file in one form, with the letters of `llvm-nm`.

mod bitcode;
mod native;
mod table;

pub use table::{Family, Symbol, Symbols};

use ingot_bitcode::symtab::{Listing, is_bitcode};
use ingot_diagnostics::{Diagnostic, Result};
use object::FileKind;

impl<'a> Symbols<'a> {
    /// Returns `None` for a file that is no object.
    pub fn read(bytes: &'a [u8], dynamic: bool, name: impl Fn() -> String) -> Result<Option<Self>> {
        let symbols = if is_bitcode(bytes) {
            Listing::read(bytes).map(|listing| Some(bitcode::symbols(listing))).map_err(|error| error.to_string())
        } else {
            native::symbols(bytes, dynamic).map_err(|error| format!("the object is damaged: {error}"))
        };
        symbols.map_err(|error| Diagnostic::new(format!("{}: {error}", name())).remedy("compile it again").into())
    }

    /// The names for which a linker would load this file from an archive.
    pub fn index_names(&self) -> impl Iterator<Item = &[u8]> {
        self.list.iter().filter(|symbol| symbol.defined && symbol.global && !symbol.special).map(|symbol| &*symbol.name)
    }

    /// Whether `gcc -flto` wrote it, with no machine code.
    pub fn is_gcc_ir(&self) -> bool {
        self.index_names().any(|name| name == b"__gnu_lto_slim")
    }
}

pub fn is_for_darwin(bytes: &[u8]) -> bool {
    matches!(FileKind::parse(bytes), Ok(FileKind::MachO32 | FileKind::MachO64))
        || is_bitcode(bytes) && Listing::read(bytes).is_ok_and(|listing| bitcode::is_for_darwin(&listing))
}
