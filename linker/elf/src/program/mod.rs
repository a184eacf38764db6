//! The loaded objects as one program: every section and symbol under a dense id, and every reference resolved.

mod assignments;
mod build;
mod define_symbols;
mod deletions;
mod frames;
mod huge_pages;
mod linker_symbols;
mod loaded_object;
mod origins;
mod pieces;
mod read_sections;
mod rules;
mod section;
mod stack;
mod symbol;

pub use deletions::Deletions;
pub use frames::Record;
pub use loaded_object::{LoadedObject, Relocation};
pub use pieces::Pieces;
pub use rules::NO_RULE;
pub use section::{Role, SHF_LARGE, Section, keep_relocations, temperature};
pub use stack::check_executable_stack;
pub use symbol::{LinkerSymbol, Place, Symbol, without_suffix};

use crate::arch::Abi;
use crate::arch::aarch64::STO_VARIANT_PCS;
use crate::format::Format;
use crate::input::{SharedFile, SharedSymbol};
use crate::options::Options;
use crate::resolve::Resolved;
use ingot_diagnostics::demangle;
use ingot_linker_common::Machine;
use ingot_linker_common::ids::{ObjectId, SectionId, SymbolId, Table};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

pub struct Program<'a> {
    pub options: &'a Options,
    pub resolved: &'a Resolved<'a>,
    pub machine: Machine,
    pub format: Format,
    pub abi: Abi,
    /// For each section that relaxation has rewritten.
    pub deletions: FxHashMap<SectionId, Deletions>,
    pub objects: Table<ObjectId, LoadedObject<'a>>,
    /// The sections of each object in turn, then those that the linker adds.
    pub sections: Table<SectionId, Section<'a>>,
    pub symbols: Table<SymbolId, Symbol<'a>>,
    pub linker_symbols: Vec<LinkerSymbol<'a>>,
    /// The number of pieces in all mergeable sections.
    pub piece_count: usize,
    /// Some section has [`SHF_LARGE`]. Knowing that none has spares many relocations a look at their target's.
    pub has_large_sections: bool,
    /// The output has a dynamic section.
    pub is_dynamic: bool,
    /// The functions that objects mark as passing values in registers that lazy binding would overwrite.
    variant_calls: FxHashSet<SymbolId>,
    /// The script's rule for each section; empty if it has none.
    rules: Vec<u32>,
    disabled_outputs: Vec<usize>,
}

impl<'a> Program<'a> {
    pub fn globals(&self) -> Range<usize> {
        0..self.resolved.names.globals.len()
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.resolved.names.find(name)
    }

    pub fn object_of(&self, section: &Section<'_>) -> Option<&LoadedObject<'a>> {
        section.object.map(|object| &self.objects[object])
    }

    /// The section and offset that a reference means. Only a section's own symbol lets the addend choose among
    /// its pieces; with any other, the addend applies after merging.
    pub fn target(&self, symbol: SymbolId, addend: i64) -> Option<(SectionId, u64)> {
        let symbol = &self.symbols[symbol];
        let Place::Section(section) = symbol.place else { return None };
        Some((section, symbol.value.wrapping_add_signed(if symbol.kind == elf::STT_SECTION { addend } else { 0 })))
    }

    /// The library that defines a symbol, and its entry there.
    pub fn import(&self, symbol: &Symbol<'_>) -> Option<(&'a SharedFile<'a>, &'a SharedSymbol<'a>)> {
        let Place::Shared(file) = symbol.place else { return None };
        let library = self.resolved.files[file].shared()?;
        Some((library, &library.symbols[symbol.value as usize]))
    }

    pub fn has_variant_calling_convention(&self, id: SymbolId) -> bool {
        self.variant_calls.contains(&id)
            || self.import(&self.symbols[id]).is_some_and(|(_, it)| it.elf.st_other & STO_VARIANT_PCS != 0)
    }

    /// Whether it holds entries of Arm's index for unwinding, which the output has in one sorted table instead.
    pub fn is_exception_index(&self, section: &Section<'_>) -> bool {
        self.machine == Machine::Arm && section.kind == elf::SHT_ARM_EXIDX && !self.options.relocatable
    }

    /// The section of such entries that describes some code.
    pub fn exception_index_of(&self, code: SectionId) -> Option<SectionId> {
        let object = self.object_of(&self.sections[code]).filter(|_| self.machine == Machine::Arm)?;
        object.dependents_of(code).find(|&id| {
            let section = &self.sections[id];
            section.role == Role::Content && self.is_exception_index(section) && object.described_by(id) == Some(code)
        })
    }

    /// Whether a call may lead to an address that is simply given, as that of a routine in ROM is.
    pub fn may_call_outside_code(&self) -> bool {
        self.symbols
            .iter()
            .take(self.globals().end)
            .any(|symbol| matches!(symbol.place, Place::Absolute | Place::Computed { .. }))
    }

    pub fn describe_symbol(&self, symbol: SymbolId) -> String {
        match self.symbols[symbol] {
            Symbol { name: [], place: Place::Section(section), .. } => {
                String::from_utf8_lossy(self.sections[section].name).into_owned()
            }
            Symbol { name: [], .. } => "a local symbol".to_owned(),
            Symbol { name, .. } => demangle(without_suffix(name)),
        }
    }
}
