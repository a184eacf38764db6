//! Bitcode files, whether they stand alone or ride in a section of a native object.

use super::symbols::{FileSymbols, Name, SymbolEntry};
use ingot_bitcode::ir::{Context, Slot};
use ingot_bitcode::read;
use ingot_bitcode::symtab::SymbolTable;
use ingot_files::Storage;
use ingot_linker_common::bitcode::read_symbol_table;
use ingot_linker_common::{Machine, ParseError, ParseResult};
use std::borrow::Cow;
use std::sync::OnceLock;

pub struct BitcodeFile<'data> {
    pub bytes: &'data [u8],
    pub table: SymbolTable<'data>,
    definitions: OnceLock<Vec<DefinedGlobal>>,
}

/// A function or variable, local or not.
pub struct DefinedGlobal {
    pub name: Vec<u8>,
    pub is_local: bool,
    pub is_function: bool,
    /// The section that its source names for it.
    pub section: Option<Vec<u8>>,
}

impl<'data> BitcodeFile<'data> {
    pub fn parse(
        bytes: &'data [u8],
        wanted: Machine,
        storage: &'data Storage,
    ) -> ParseResult<(Self, FileSymbols<'data>)> {
        let table = read_symbol_table(bytes)?;
        // A module without a triple takes that of the link.
        if !table.triple.is_empty() && Machine::of_triple(&table.triple) != Some(wanted) {
            return Err(ParseError::Foreign { found: table.triple, wanted });
        }
        let symbols = table.symbols.iter().map(|symbol| SymbolEntry {
            name: Name::of_symbol(match &symbol.name {
                Cow::Borrowed(name) => name,
                Cow::Owned(name) => storage.keep(name.clone()),
            }),
            state: symbol.state,
            weak: symbol.weak,
            visibility: symbol.visibility,
            comdat: symbol.comdat.filter(|&comdat| (comdat as usize) < table.comdats.len()),
        });
        let interface = FileSymbols {
            symbols: symbols.collect(),
            comdats: table.comdats.iter().map(|name| Name::new(name)).collect(),
            dependent_libraries: table.dependent_libraries.clone(),
        };
        Ok((Self { bytes, table, definitions: OnceLock::new() }, interface))
    }

    /// The functions that non-secure code may call. Their symbols say so only once they are compiled.
    pub fn secure_entry_functions(&self) -> Vec<Vec<u8>> {
        let mut names = Vec::new();
        let architecture = self.table.triple.split('-').next().unwrap_or_default();
        if !architecture.ends_with("m.base") && !architecture.ends_with("m.main") {
            return names;
        }
        let context = Context::default();
        let mark = context.name("cmse_nonsecure_entry");
        for outline in read::File::read(self.bytes).map(|file| file.modules).unwrap_or_default() {
            let Ok(module) = read::read_module(&context, &outline) else { continue };
            for (record, global) in outline.globals.iter().zip(&module.globals) {
                if record.is_definition && context.attributes(global.attributes, Slot::Function).text(mark).is_some() {
                    names.push(outline.symbol_name(record).into_owned());
                }
            }
        }
        names
    }

    /// Only scripts and reports need these, so they are read on demand. The optimizer reports a file that is damaged.
    pub fn definitions(&self) -> &[DefinedGlobal] {
        self.definitions.get_or_init(|| {
            let modules = read::File::read(self.bytes).map(|file| file.modules).unwrap_or_default();
            let all = modules.iter().flat_map(|module| {
                module.globals.iter().filter(|global| global.is_definition).map(|global| DefinedGlobal {
                    name: module.symbol_name(global).into_owned(),
                    is_local: global.linkage.is_local(),
                    is_function: global.is_function(),
                    section: module.section(global).map(Vec::from),
                })
            });
            all.collect()
        })
    }
}
