//! Finds the names in bitcode that may lead into an object which it also knows under another name.
//!
//! An optimizer takes two names for two objects. That is harmless while each file uses one of them, and wrong once
//! inlining has brought the uses together. Native aliases, `--wrap` and linker scripts all make such names.

use super::Resolved;
use super::names::Definition;
use crate::input::SymbolSection;
use crate::script::Expression;
use ingot_linker_common::ids::{FileId, SymbolId};
use object::LittleEndian as LE;
use rustc_hash::FxHashMap;

/// A file, a section and an offset.
type Address = (FileId, usize, u64);

impl Resolved<'_> {
    /// Of several names for one address, all but the first.
    pub(super) fn overlapping_names(&self, sources: &[FileId]) -> Vec<SymbolId> {
        let mut first_names = FxHashMap::default();
        let mut names = Vec::new();
        for &id in sources.iter().flat_map(|&file| &self.bindings[file].symbols) {
            let is_second =
                self.native_address(id).is_some_and(|address| *first_names.entry(address).or_insert(id) != id);
            if is_second || self.is_defined_by_linker(id) {
                names.push(id);
            }
        }
        names
    }

    fn is_defined_by_linker(&self, id: SymbolId) -> bool {
        let global = &self.names[id];
        match global.definition {
            // A plain number is the address of a device, or no address at all.
            Definition::Assigned(index) => {
                !matches!(self.script().assignments[index as usize].value.expression, Expression::Number(_))
            }
            _ => global.redefined,
        }
    }

    fn native_address(&self, id: SymbolId) -> Option<Address> {
        match self.names[id].definition {
            Definition::Regular { file, index, .. } => {
                let object = self.files[file].object()?;
                let index = object.first_global + index as usize;
                let Ok(SymbolSection::Index(section)) = object.symbol_section(index) else { return None };
                Some((file, section, object.symbols[index].st_value.get(LE)))
            }
            Definition::Shared { file, index } => {
                let symbol = self.files[file].shared()?.symbols.get(index as usize)?.elf;
                Some((file, symbol.st_shndx.get(LE).into(), symbol.st_value.get(LE)))
            }
            _ => None,
        }
    }
}
