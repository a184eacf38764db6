//! Objects that hold GCC's intermediate code. Only GCC's plugin reads them, so their symbols come from it.

use super::symbols::{FileSymbols, Name, SymbolEntry};
use super::{Contents, File};
use crate::gcc_plugin::{Location, Plugin, Symbol};
use crate::options::Options;
use ingot_bitcode::symtab::{State, Visibility};
use ingot_diagnostics::Result;
use ingot_files::Storage;
use ingot_plugin_shim::api::{definition, visibility};
use rustc_hash::FxHashMap;

/// Fills in the symbols of the files that have GCC's code.
pub fn read_symbols<'data>(files: &mut [File<'data>], options: &Options, storage: &'data Storage) -> Result<()> {
    let Some(path) = options.gcc_plugin.as_ref().filter(|_| files.iter().any(|file| file.gcc_code().is_some())) else {
        return Ok(());
    };
    let mut plugin = Plugin::load(path, options)?;
    for file in files {
        if let Contents::GccCode(location) = &file.contents {
            file.interface = interface(plugin.claim(file.name(), location)?, storage);
        }
    }
    Ok(())
}

impl File<'_> {
    pub fn gcc_code(&self) -> Option<&Location> {
        if let Contents::GccCode(location) = &self.contents { Some(location) } else { None }
    }
}

/// Whether gcc itself was given `-flto`. Without it, an object that also has machine code is not compiled again.
pub fn is_lto_requested() -> bool {
    std::env::var("COLLECT_GCC_OPTIONS").is_ok_and(|options| options.contains("'-flto"))
}

fn interface(symbols: Vec<Symbol>, storage: &Storage) -> FileSymbols<'_> {
    let mut interface = FileSymbols::default();
    let mut comdats = FxHashMap::default();
    for symbol in symbols {
        let state = match symbol.definition {
            definition::UNDEFINED | definition::WEAK_UNDEFINED => State::Undefined,
            definition::COMMON => State::Common,
            _ => State::Defined,
        };
        let comdat = symbol.comdat.filter(|_| state == State::Defined).map(|key| {
            *comdats.entry(key).or_insert_with_key(|key| {
                interface.comdats.push(Name::new(storage.keep(key.clone())));
                interface.comdats.len() as u32 - 1
            })
        });
        interface.symbols.push(SymbolEntry {
            name: Name::of_symbol(storage.keep(symbol.name)),
            state,
            weak: matches!(symbol.definition, definition::WEAK | definition::WEAK_UNDEFINED),
            visibility: match symbol.visibility {
                visibility::DEFAULT => Visibility::Default,
                visibility::PROTECTED => Visibility::Protected,
                _ => Visibility::Hidden,
            },
            comdat,
        });
    }
    interface
}
