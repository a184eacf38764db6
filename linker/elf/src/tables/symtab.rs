//! Chooses and orders the entries of `.symtab`, which debuggers and profilers read.

use super::dynsym::DynamicSymbols;
use crate::options::{Discard, Strip};
use crate::program::{Place, Program, Symbol};
use crate::prune::Kept;
use crate::sections::{Chunk, OutputSection};
use ingot_linker_common::collect::running_totals;
use ingot_linker_common::ids::{Id, SectionId, SymbolId, Table};
use object::elf;
use rayon::prelude::*;

/// Entries are written this many at a time.
const BATCH: usize = 4096;

#[derive(Clone, Copy)]
pub enum SymtabEntry {
    Null,
    /// The nameless file that separates the linker's locals from the last object's.
    Separator,
    Symbol(SymbolId),
    /// The symbol of the output section that holds this one.
    Section(SectionId),
    /// Only there to name the section group at this index.
    Signature(u32),
    /// An index into [`SymbolTable::labels`].
    Label(u32),
}

/// A local symbol for code that the linker writes.
pub struct Label {
    pub name: Vec<u8>,
    pub address: u64,
    /// The index of its section's header.
    pub header: u32,
    /// That of a function, and zero for a mere place.
    pub size: u64,
}

#[derive(Default)]
pub struct SymbolTable<'a> {
    entries: Vec<SymtabEntry>,
    pub first_global: u32,
    /// Where each batch's names start in `.strtab`, then where the last ends.
    pub name_offsets: Vec<usize>,
    /// If the output keeps relocations, the index of each symbol; zero if it is not listed.
    pub indices: Table<SymbolId, u32>,
    /// The index of the symbol that names each section group.
    pub signatures: Vec<u32>,
    group_names: Vec<&'a [u8]>,
    pub labels: Vec<Label>,
}

impl<'a> SymbolTable<'a> {
    pub fn new(program: &Program<'a>, kept: &Kept, dynsym: &DynamicSymbols, sections: &[OutputSection<'_>]) -> Self {
        let options = program.options;
        if options.strip == Strip::All {
            return Self::default();
        }
        let retained = if options.keeps_relocations() { None } else { program.resolved.retained_symbols.as_ref() };
        let is_retained = |id: SymbolId| retained.is_none_or(|names| names.contains(program.symbols[id].name));
        let is_wanted_local = |symbol: &Symbol<'_>| match options.discard {
            _ if symbol.name.is_empty() => false,
            // A label may be all that tells a relocation which string it means.
            _ if options.keeps_relocations() => true,
            Discard::Nothing => true,
            Discard::Temporaries => !symbol.name.starts_with(b".L"),
            Discard::All => false,
        };
        let locals = (program.globals().end..program.symbols.len()).into_par_iter().map(SymbolId::at);
        let locals = locals
            .filter(|&id| is_wanted_local(&program.symbols[id]) && is_present(program, kept, id) && is_retained(id));
        let globals = program.globals().into_par_iter().map(SymbolId::at);
        let globals =
            globals.filter(|&id| (dynsym.indices[id] != 0 || is_present(program, kept, id)) && is_retained(id));
        let (demoted, globals): (Vec<_>, Vec<_>) = globals.partition(|&id| program.symbols[id].is_local());

        let mut table = Self { entries: vec![SymtabEntry::Null], ..Self::default() };
        let groups = if options.keeps_relocations() { table.add_sections(program, kept, sections) } else { Vec::new() };
        table.entries.par_extend(locals.map(SymtabEntry::Symbol));
        if !demoted.is_empty() {
            table.entries.push(SymtabEntry::Separator);
            table.entries.extend(demoted.into_iter().map(SymtabEntry::Symbol));
        }
        table.first_global = table.entries.len() as u32;
        table.entries.extend(globals.into_iter().map(SymtabEntry::Symbol));
        if options.keeps_relocations() {
            table.number(program, &groups);
        }
        table.measure_names(program);
        table
    }

    /// They become the last locals. It may be called once.
    pub fn add_labels(&mut self, program: &Program<'a>, labels: Vec<Label>) {
        let count = labels.len() as u32;
        let end = self.first_global;
        self.entries.splice(end as usize..end as usize, (0..count).map(SymtabEntry::Label));
        for index in self.indices.iter_mut().chain(&mut self.signatures).filter(|index| **index >= end) {
            *index += count;
        }
        self.first_global += count;
        self.labels = labels;
        self.measure_names(program);
    }

    fn measure_names(&mut self, program: &Program<'a>) {
        let name_size = |&entry: &SymtabEntry| self.name(program, entry).len() + 1;
        let sizes: Vec<usize> = self.entries.par_chunks(BATCH).map(|batch| batch.iter().map(name_size).sum()).collect();
        self.name_offsets = running_totals(sizes.into_iter());
    }

    #[inline]
    pub fn name(&self, program: &Program<'a>, entry: SymtabEntry) -> &[u8] {
        match entry {
            SymtabEntry::Symbol(id) => program.symbols[id].name,
            SymtabEntry::Signature(group) => self.group_names[group as usize],
            SymtabEntry::Label(index) => &self.labels[index as usize].name,
            SymtabEntry::Null | SymtabEntry::Separator | SymtabEntry::Section(_) => b"",
        }
    }

    pub fn batches(&self) -> impl Iterator<Item = &[SymtabEntry]> {
        self.entries.chunks(BATCH)
    }

    pub fn batch(&self, index: u32) -> &[SymtabEntry] {
        self.entries.chunks(BATCH).nth(index as usize).unwrap_or_default()
    }

    /// Returns the global that names each group, if one does.
    fn add_sections(
        &mut self,
        program: &Program<'a>,
        kept: &Kept,
        sections: &[OutputSection<'_>],
    ) -> Vec<Option<SymbolId>> {
        let chunks = || sections.iter().map(|section| section.members[0].chunk);
        self.entries.extend(
            chunks().filter_map(|it| if let Chunk::Input(id) = it { Some(SymtabEntry::Section(id)) } else { None }),
        );
        let mut globals = Vec::new();
        for chunk in chunks() {
            let Chunk::Group(object, group) = chunk else { continue };
            let elf = program.objects[object].elf;
            let name = elf.signature(elf.groups[group as usize].signature).unwrap_or_default();
            let global =
                program.find(name).filter(|&id| program.symbols[id].name == name && is_present(program, kept, id));
            if global.is_none() {
                self.entries.push(SymtabEntry::Signature(globals.len() as u32));
            }
            self.signatures.push(self.entries.len() as u32 - 1);
            self.group_names.push(name);
            globals.push(global);
        }
        globals
    }

    fn number(&mut self, program: &Program<'_>, groups: &[Option<SymbolId>]) {
        self.indices = vec![0; program.symbols.len()].into();
        for (index, entry) in (0..).zip(&self.entries) {
            if let SymtabEntry::Symbol(id) = *entry {
                self.indices[id] = index;
            }
        }
        for (signature, global) in self.signatures.iter_mut().zip(groups) {
            if let Some(id) = *global {
                *signature = self.indices[id];
            }
        }
    }
}

fn is_present(program: &Program<'_>, kept: &Kept, id: SymbolId) -> bool {
    let symbol = &program.symbols[id];
    match symbol.place {
        Place::Section(section) => match &program.sections[section].pieces {
            Some(pieces) => kept.merged.translate(pieces, symbol.value).is_some(),
            None => kept.live.sections[section] && !program.is_exception_index(&program.sections[section]),
        },
        Place::Absolute | Place::LinkerSymbol(_) | Place::Computed { .. } | Place::Common => true,
        Place::Undefined => {
            (symbol.visibility == elf::STV_DEFAULT || program.options.relocatable)
                && kept.live.imports[id]
                && symbol.referenced
        }
        Place::Discarded | Place::Shared(_) => false,
    }
}
