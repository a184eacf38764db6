//! Chooses and orders the entries of `.symtab`, which debuggers and profilers read.

use super::dynsym::DynamicSymbols;
use crate::elf::program::{Place, Program, Symbol};
use crate::elf::{Kept, running_totals};
use crate::ids::{Id, SymbolId};
use crate::options::{Discard, Strip};
use object::elf;
use rayon::prelude::*;

/// Entries are written this many at a time.
const BATCH: usize = 4096;

#[derive(Default)]
pub struct SymbolTable {
    /// `None` is the null entry, or the nameless file that separates the linker's locals from the last object's.
    entries: Vec<Option<SymbolId>>,
    pub first_global: u32,
    /// Where each batch's names start in `.strtab`, then where the last ends.
    pub name_offsets: Vec<usize>,
}

impl SymbolTable {
    pub fn new(program: &Program<'_>, kept: &Kept, dynsym: &DynamicSymbols) -> Self {
        let options = program.options;
        if options.strip == Strip::All {
            return Self::default();
        }
        let is_wanted_local = |symbol: &Symbol<'_>| match options.discard {
            _ if symbol.name.is_empty() => false,
            Discard::Nothing => true,
            Discard::Temporaries => !symbol.name.starts_with(b".L"),
            Discard::All => false,
        };
        let locals = (program.globals().end..program.symbols.len()).into_par_iter().map(SymbolId::at);
        let locals = locals.filter(|&id| is_wanted_local(&program.symbols[id]) && is_present(program, kept, id));
        let globals = program.globals().into_par_iter().map(SymbolId::at);
        let globals = globals.filter(|&id| dynsym.indices[id] != 0 || is_present(program, kept, id));
        let (demoted, globals): (Vec<_>, Vec<_>) = globals.partition(|&id| program.symbols[id].is_local());

        let mut entries = vec![None];
        entries.par_extend(locals.map(Some));
        if !demoted.is_empty() {
            entries.push(None);
            entries.extend(demoted.into_iter().map(Some));
        }
        let first_global = entries.len() as u32;
        entries.extend(globals.into_iter().map(Some));
        let name_size = |entry: &Option<SymbolId>| entry.map_or(0, |id| program.symbols[id].name.len()) + 1;
        let sizes: Vec<usize> = entries.par_chunks(BATCH).map(|batch| batch.iter().map(name_size).sum()).collect();
        Self { entries, first_global, name_offsets: running_totals(sizes.into_iter()) }
    }

    pub fn batches(&self) -> impl Iterator<Item = &[Option<SymbolId>]> {
        self.entries.chunks(BATCH)
    }

    pub fn batch(&self, index: u32) -> &[Option<SymbolId>] {
        self.entries.chunks(BATCH).nth(index as usize).unwrap_or_default()
    }
}

fn is_present(program: &Program<'_>, kept: &Kept, id: SymbolId) -> bool {
    let symbol = &program.symbols[id];
    match symbol.place {
        Place::Section(section) => match &program.sections[section].pieces {
            Some(pieces) => kept.merged.translate(pieces, symbol.value).is_some(),
            None => kept.live.sections[section],
        },
        Place::Absolute | Place::Marker(_) => true,
        Place::Undefined => symbol.visibility == elf::STV_DEFAULT && kept.live.imports[id] && symbol.referenced,
        Place::Discarded | Place::Shared(_) => false,
    }
}
