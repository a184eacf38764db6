//! The loaded objects as one program: every section and symbol under a dense id, and every reference resolved.

mod assignments;
mod frames;
mod markers;
mod origins;
mod pieces;
mod rules;
mod sections;
mod symbols;

pub use frames::Record;
pub use markers::Marker;
pub use origins::without_suffix;
pub use pieces::Pieces;
pub use rules::NO_RULE;
pub use sections::{Role, Section, keep_relocations};
pub use symbols::{Place, Symbol};

use super::arch::aarch64::STO_VARIANT_PCS;
use crate::input::{ObjectFile, Rela, SharedFile, SharedSymbol};
use crate::options::Options;
use crate::resolve::Resolved;
use frames::Frames;
use ingot_diagnostics::{Result, demangle};
use ingot_files::Storage;
use ingot_linker_common::collect::{all_or_errors, running_totals, split_by_lengths};
use ingot_linker_common::ids::{FileId, Id, ObjectId, SectionId, SymbolId, Table};
use object::{LittleEndian as LE, elf};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::OnceLock;

pub struct Program<'a> {
    pub options: &'a Options,
    pub resolved: &'a Resolved<'a>,
    pub objects: Table<ObjectId, Object<'a>>,
    /// The sections of each object in turn, then those that the linker adds.
    pub sections: Table<SectionId, Section<'a>>,
    pub symbols: Table<SymbolId, Symbol<'a>>,
    pub markers: Vec<Marker<'a>>,
    /// The number of pieces in all mergeable sections.
    pub piece_count: usize,
    /// The output has a dynamic section.
    pub is_dynamic: bool,
    /// The functions that objects mark as passing values in registers that lazy binding would overwrite.
    variant_calls: FxHashSet<SymbolId>,
    /// The script's rule for each section; empty if it has none.
    rules: Vec<u32>,
    disabled_outputs: Vec<usize>,
}

pub struct Object<'a> {
    pub file: FileId,
    pub elf: &'a ObjectFile<'a>,
    pub frames: Frames<'a>,
    /// Sorted pairs in which the second section stays whenever the first does.
    pub companions: Vec<(SectionId, SectionId)>,
    first_section: usize,
    /// The id of each entry of its symbol table.
    symbols: Vec<SymbolId>,
    /// What a symbol index beyond the table stands for.
    invalid_symbol: SymbolId,
    /// For one of LTO's, the input that each section came from.
    origins: OnceLock<Vec<Option<FileId>>>,
}

/// A relocation with its symbol resolved.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u64,
    pub kind: u32,
    pub symbol: SymbolId,
    pub addend: i64,
}

impl Object<'_> {
    pub fn section(&self, index: usize) -> SectionId {
        SectionId::at(self.first_section + index)
    }

    pub fn sections(&self) -> impl Iterator<Item = SectionId> + use<> {
        (self.first_section..self.first_section + self.elf.sections.len()).map(SectionId::at)
    }

    /// The ids of its symbol table's entries, in order.
    pub fn symbols(&self) -> &[SymbolId] {
        &self.symbols
    }

    #[inline]
    pub fn decode(&self, rela: &Rela) -> Relocation {
        let info = rela.r_info.get(LE);
        let symbol = self.symbols.get((info >> 32) as usize).copied().unwrap_or(self.invalid_symbol);
        Relocation { offset: rela.r_offset.get(LE), kind: info as u32, symbol, addend: rela.r_addend.get(LE) }
    }
}

impl<'a> Program<'a> {
    pub fn build(resolved: &'a Resolved<'a>, storage: &'a Storage) -> Result<Self> {
        let natives: Vec<(FileId, &ObjectFile<'_>)> =
            resolved.loaded.iter().filter_map(|&file| Some((file, resolved.files[file].object()?))).collect();
        let section_counts = || natives.iter().map(|(_, elf)| elf.sections.len());
        let local_counts = || natives.iter().map(|(_, elf)| elf.first_global);
        let first_sections = running_totals(section_counts());
        let first_locals = running_totals(local_counts());
        let global_count = resolved.names.globals.len();
        let invalid_symbol = SymbolId::at(global_count + first_locals[natives.len()]);

        let mut sections = filled(first_sections[natives.len()], Section::default);
        let mut symbols = filled(invalid_symbol.index() + 1, Symbol::default);
        symbols[invalid_symbol.index()] = Symbol::invalid();
        let shares = (
            &natives,
            split_by_lengths(&mut sections, section_counts()),
            split_by_lengths(&mut symbols[global_count..], local_counts()),
        );
        let shares = shares.into_par_iter().with_max_len(1).enumerate();
        let objects = all_or_errors(shares.map(|(index, (&(file, elf), sections, locals))| {
            let first_local = global_count + first_locals[index];
            let local_ids = (first_local..first_local + locals.len()).map(SymbolId::at);
            let global_ids = resolved.bindings[file].symbols.iter().map(|&symbol| resolved.redirected(symbol));
            let mut object = Object {
                file,
                elf,
                frames: Frames::default(),
                companions: Vec::new(),
                first_section: first_sections[index],
                symbols: local_ids.chain(global_ids).collect(),
                invalid_symbol,
                origins: OnceLock::new(),
            };
            sections::read(&mut object, ObjectId::at(index), sections, resolved, storage)
                .and_then(|()| symbols::read_locals(&object, sections, locals))
                .map_err(|error| error.in_file(resolved.files[file].name()))?;
            Ok(object)
        }))?;

        let options = resolved.options;
        let mut program = Self {
            options,
            resolved,
            objects: objects.into(),
            sections: sections.into(),
            symbols: symbols.into(),
            markers: Vec::new(),
            piece_count: 0,
            rules: Vec::new(),
            disabled_outputs: Vec::new(),
            variant_calls: FxHashSet::default(),
            is_dynamic: resolved.has_libraries() || options.is_position_independent(),
        };
        program.sections.add(Section::comment(storage));
        if options.relocatable {
            program.sections.extend(Section::libraries_of_bitcode(resolved, storage));
        }
        program.number_pieces();
        program.define_globals()?;
        Ok(program)
    }

    pub fn globals(&self) -> Range<usize> {
        0..self.resolved.names.globals.len()
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.resolved.names.find(name)
    }

    pub fn object_of(&self, section: &Section<'_>) -> Option<&Object<'a>> {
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

    fn number_pieces(&mut self) {
        for pieces in self.sections.iter_mut().filter_map(|section| section.pieces.as_mut()) {
            pieces.first = self.piece_count;
            self.piece_count += pieces.len();
        }
    }
}

/// Fills a large vector on all threads, which share its page faults. It leaves room for the linker's additions.
fn filled<T: Send>(length: usize, value: fn() -> T) -> Vec<T> {
    let mut values = Vec::with_capacity(length + 1024);
    values.par_extend((0..length).into_par_iter().map(|_| value()));
    values
}
