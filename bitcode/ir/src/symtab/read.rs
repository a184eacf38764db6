//! Builds a symbol table from a file's global records.

use super::{Kind, State, Symbol, embedded};
use crate::Result;
use crate::bitstream::codes::module;
use crate::ir::{ComdatKind, Linkage, UnnamedAddr};
use crate::read::{File, GlobalRecord, Outline};
use rustc_hash::FxHashMap;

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
        symbol_table(bytes)
    }

    /// The major version of the LLVM that wrote the file, if it says.
    pub fn llvm_version(&self) -> Option<u32> {
        crate::read::llvm_version(&self.producer)
    }
}

fn symbol_table(bytes: &[u8]) -> Result<SymbolTable<'_>> {
    let file = File::read(bytes)?;
    let first = &file.modules[0];
    let mut table =
        SymbolTable { producer: first.producer.clone(), triple: first.triple.clone(), ..Default::default() };
    let mut comdat_numbers = FxHashMap::default();
    for outline in &file.modules {
        for global in &outline.globals {
            if global.linkage.is_local() || is_for_llvm_only(outline, global) {
                continue;
            }
            let object = aliased_object(outline, global);
            let comdat = object.comdat.map(|index| outline.comdats[index as usize]);
            let comdat = comdat.filter(|&(_, kind)| kind != ComdatKind::NoDeduplicate).map(|(name, _)| {
                *comdat_numbers.entry(name).or_insert_with(|| {
                    table.comdats.push(name);
                    table.comdats.len() as u32 - 1
                })
            });
            table.symbols.push(Symbol { comdat, ..describe(outline, global, object) });
        }
    }
    match embedded::Table::new(file.symbol_table, first.strings) {
        Some(embedded) => {
            table.dependent_libraries = embedded.dependent_libraries();
            if file.modules.iter().any(|module| !module.asm.is_empty()) {
                for (symbol, is_local) in embedded.assembly_symbols() {
                    if !is_local {
                        table.symbols.push(symbol);
                    }
                }
            }
        }
        None => table.symbols.extend(file.modules.iter().flat_map(|module| super::assembly::symbols(&module.asm))),
    }
    Ok(table)
}

pub(super) fn is_for_llvm_only(outline: &Outline<'_>, global: &GlobalRecord<'_>) -> bool {
    global.name.starts_with(b"llvm.") || outline.section(global) == Some(b"llvm.metadata")
}

/// The function or variable that an alias names directly, or else the global itself.
pub(super) fn aliased_object<'a, 'data>(
    outline: &'a Outline<'data>,
    global: &'a GlobalRecord<'data>,
) -> &'a GlobalRecord<'data> {
    let aliasee = |alias: &&GlobalRecord<'_>| match alias.code {
        module::ALIAS => outline.globals.get(outline.fields(alias)[2] as usize),
        _ => None,
    };
    std::iter::successors(Some(global), aliasee).take(outline.globals.len()).last().unwrap_or(global)
}

pub(super) fn describe<'data>(
    outline: &Outline<'data>,
    global: &GlobalRecord<'data>,
    object: &GlobalRecord<'_>,
) -> Symbol<'data> {
    let is_mutable = global.code == module::VARIABLE && !outline.is_constant(global);
    Symbol {
        name: outline.symbol_name(global),
        state: match global.linkage {
            Linkage::Common => State::Common,
            Linkage::AvailableExternally => State::Undefined,
            _ if global.is_definition => State::Defined,
            _ => State::Undefined,
        },
        kind: match object.code {
            _ if global.thread_local != 0 => Kind::ThreadLocal,
            module::FUNCTION | module::IFUNC => Kind::Function,
            module::VARIABLE => Kind::Data,
            _ => Kind::Unknown,
        },
        weak: global.linkage.is_weak(),
        visibility: global.visibility,
        comdat: None,
        omittable: global.linkage == Linkage::LinkOnceOdr
            && (global.unnamed_addr == UnnamedAddr::Global || global.unnamed_addr == UnnamedAddr::Local && !is_mutable),
    }
}
