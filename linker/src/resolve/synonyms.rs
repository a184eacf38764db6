//! Finds the variables that bitcode knows under several names, because an alias or `--defsym` outside it joins them.
//!
//! An optimizer takes two names for two objects. That is harmless while each file uses one of them, and wrong once
//! inlining has brought the uses together.

use super::{Definition, Resolved};
use crate::ids::{FileId, SymbolId};
use crate::input::Home;
use crate::script::Expression;
use ingot_bitcode::symtab::Kind;
use object::LittleEndian as LE;
use rustc_hash::FxHashMap;
use std::num::NonZeroU32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address {
    /// A section and an offset.
    Object(FileId, usize, u64),
    Library(FileId, u64),
    Bitcode(SymbolId),
}

impl Resolved<'_> {
    /// Numbers each address that the bitcode has more than one name for.
    pub(super) fn synonyms(&self, sources: &[FileId]) -> FxHashMap<SymbolId, NonZeroU32> {
        let mut first_names = FxHashMap::default();
        let mut numbers = FxHashMap::default();
        for (file, bitcode) in self.bitcode_files(sources) {
            for (symbol, &id) in bitcode.table.symbols.iter().zip(&self.bindings[file].symbols) {
                if symbol.kind != Kind::Data {
                    continue;
                }
                let Some(address) = self.address_of(id) else { continue };
                let first = *first_names.entry(address).or_insert(id);
                if first != id {
                    let unused = NonZeroU32::MIN.saturating_add(numbers.len() as u32);
                    let number = *numbers.entry(first).or_insert(unused);
                    numbers.insert(id, number);
                }
            }
        }
        numbers
    }

    /// `None` unless the name will lead there whatever else is loaded at run time.
    fn address_of(&self, mut id: SymbolId) -> Option<Address> {
        if let Definition::Assigned(index) = self.names[id].definition {
            let Expression::Symbol(target) = self.script().assignments[index as usize].value.expression else {
                return None;
            };
            if self.scope(&self.names[id], self.names[id].name, false, false).preemptible {
                return None;
            }
            id = self.names.find(target)?;
        }
        let global = &self.names[id];
        match global.definition {
            _ if global.redefined => None,
            Definition::Regular { .. } if self.scope(global, global.name, false, true).preemptible => None,
            Definition::Regular { file, index, .. } => {
                let Some(object) = self.files[file].object() else { return Some(Address::Bitcode(id)) };
                let index = object.first_global + index as usize;
                let Ok(Home::Section(section)) = object.home(index) else { return None };
                Some(Address::Object(file, section, object.symbols[index].st_value.get(LE)))
            }
            Definition::Shared { file, index } if !self.options.shared => {
                let symbol = self.files[file].shared()?.symbols.get(index as usize)?.elf;
                // An empty symbol marks a place, and stays behind when a copy relocation moves what is there.
                (symbol.st_size.get(LE) > 0).then(|| Address::Library(file, symbol.st_value.get(LE)))
            }
            _ => None,
        }
    }
}
