//! Bitcode files, whether they stand alone or ride in a section of a native object.

use super::error::{FileError, FileResult};
use super::symbols::{Entry, Scope, State};
use crate::target::Cpu;
use ingot_bitcode::symtab::{self, SymbolTable, Visibility};
use ingot_files::Storage;
use ingot_linker_common::bitcode::read_symbol_table;
use std::borrow::Cow;

pub struct BitcodeFile<'a> {
    pub bytes: &'a [u8],
    pub table: SymbolTable<'a>,
}

impl<'a> BitcodeFile<'a> {
    /// There is an entry for each symbol of the table.
    pub fn parse(bytes: &'a [u8], cpu: Cpu, storage: &'a Storage) -> FileResult<(Self, Vec<Entry<'a>>)> {
        let table = read_symbol_table(bytes)?;
        if !is_for(&table.triple, cpu) {
            return Err(FileError::Foreign(if table.triple.is_empty() { "no target".into() } else { table.triple }));
        }
        let entries = (0..).zip(&table.symbols).map(|(index, symbol)| Entry {
            name: match &symbol.name {
                Cow::Borrowed(name) => name,
                Cow::Owned(name) => storage.keep(name.clone()),
            },
            state: match symbol.state {
                symtab::State::Undefined => State::Undefined,
                symtab::State::Defined => State::Defined,
                symtab::State::Common => State::Common { size: 0, align: 0 },
            },
            weak: symbol.weak,
            scope: match symbol.visibility {
                Visibility::Hidden => Scope::Hidden,
                _ if symbol.omittable => Scope::Omittable,
                _ => Scope::Visible,
            },
            index,
        });
        let entries = entries.collect();
        Ok((Self { bytes, table }, entries))
    }

    pub fn has_category(&self) -> bool {
        let is_list = |section: &[u8]| section.starts_with(b"__DATA,__objc_catlist");
        ingot_bitcode::read::File::read(self.bytes).is_ok_and(|file| {
            file.modules.iter().any(|module| module.globals.iter().filter_map(|it| module.section(it)).any(is_list))
        })
    }
}

fn is_for(triple: &str, cpu: Cpu) -> bool {
    let (processor, rest) = triple.split_once('-').unwrap_or_default();
    let is_same_cpu = processor == cpu.name() || cpu == Cpu::Arm64 && processor == "aarch64";
    is_same_cpu && (rest.contains("-macos") || rest.contains("-darwin"))
}
