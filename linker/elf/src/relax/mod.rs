//! RISC-V's relaxation, which replaces sequences of instructions by shorter ones where their targets are near.
//!
//! Whether a target is near depends on the layout, and the layout on what was deleted. So the two alternate: `choose`
//! picks an [`Edit`] for every site by the last layout, and `rewrite` applies the edits to the sections as the inputs had
//! them. When a layout calls for no change, each edit is valid in it. Deleting bytes can also lengthen a distance, across
//! alignment or to a fixed address. A site that has had to grow never shrinks again, so the search ends.
//!
//! The result is an ordinary program with shorter sections, moved symbols and other relocations, and no later phase
//! knows of relaxation. Debug information and unwind data stay right because the assembler expresses each distance in
//! them by relocations against labels, and labels move like any symbol.

mod choose;
mod rewrite;

use crate::input::Rela;
use crate::layout::Image;
use crate::program::{Deletions, Place, Program, keep_relocations};
use crate::prune::Kept;
use ingot_diagnostics::Result;
use ingot_files::Storage;
use ingot_linker_common::ParseError;
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::ids::{SectionId, SymbolId};
use object::{LittleEndian as LE, elf};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// What becomes of the instruction at a relocation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    Keep,
    /// `auipc` and `jalr` become `jal`, or else `c.j` or `c.jal`.
    Jump,
    ShortJump,
    /// `lui` becomes `c.lui`.
    ShortUpper,
    /// It computes an upper part that nothing needs any more.
    Delete,
    /// It takes this register as its base, in place of that upper part.
    Rebase(u8),
}

impl Edit {
    fn bytes_saved(self) -> u8 {
        match self {
            Self::Keep | Self::Rebase(_) => 0,
            Self::ShortUpper => 2,
            Self::Jump | Self::Delete => 4,
            Self::ShortJump => 6,
        }
    }
}

/// A section of code as its input has it.
struct Original<'a> {
    id: SectionId,
    data: &'a [u8],
    relocations: &'a [Rela],
    /// For each relocation, its edit and the most bytes that it may still save.
    sites: Vec<(Edit, u8)>,
    /// Its symbols, each with its value and size.
    symbols: Vec<(SymbolId, u64, u64)>,
    is_stale: bool,
}

#[derive(Default)]
pub struct Relaxer<'a> {
    sections: Vec<Original<'a>>,
}

impl<'a> Relaxer<'a> {
    /// It has nothing to do for another processor, or for `-r`.
    pub fn new(program: &Program<'a>, kept: &Kept) -> Self {
        if !program.machine.is_riscv() || program.options.relocatable {
            return Self::default();
        }
        let is_marker = |rela: &Rela| matches!(rela.r_type(LE, false), elf::R_RISCV_RELAX | elf::R_RISCV_ALIGN);
        let mut sections = Vec::new();
        let mut positions = FxHashMap::default();
        for (id, section) in program.sections.entries() {
            if kept.is_emitted(id) && section.has(elf::SHF_EXECINSTR) && section.relocations.iter().any(is_marker) {
                positions.insert(id, sections.len());
                sections.push(Original {
                    id,
                    data: section.data,
                    relocations: section.relocations,
                    sites: vec![(Edit::Keep, u8::MAX); section.relocations.len()],
                    symbols: Vec::new(),
                    is_stale: true,
                });
            }
        }
        for (id, symbol) in program.symbols.entries() {
            if let Place::Section(section) = symbol.place
                && let Some(&position) = positions.get(&kept.leaders[section])
            {
                sections[position].symbols.push((id, symbol.value, symbol.size));
            }
        }
        Self { sections }
    }

    /// Chooses the edits that suit a layout. Returns whether any differs from what that layout has.
    pub fn revise(&mut self, image: &Image<'_>) -> bool {
        if image.program.options.relax {
            self.sections.par_iter_mut().for_each(|section| choose::revise(section, image));
        }
        self.sections.iter().any(|section| section.is_stale)
    }

    /// Brings the program up to date with the edits. Even without any, that removes the padding that alignment does not
    /// need.
    pub fn apply(&mut self, program: &mut Program<'a>, storage: &'a Storage) -> Result<()> {
        let stale = self.sections.par_iter().filter(|section| section.is_stale);
        let rewritten = all_or_errors(stale.map(|section| {
            let damaged = |what: &str| ParseError::from(what).in_file(&program.describe_section(section.id));
            rewrite::rewrite(section).map_err(damaged)
        }))?;
        for (original, new) in self.sections.iter_mut().filter(|section| section.is_stale).zip(rewritten) {
            original.is_stale = false;
            let section = &mut program.sections[original.id];
            section.size = new.data.len() as u64;
            section.data = storage.keep(new.data);
            section.relocations = keep_relocations(&new.relocations, storage);
            section.alignment_log2 = section.alignment_log2.max(new.alignment.ilog2() as u8);
            move_symbols(program, original, &new.deletions);
            program.deletions.insert(original.id, new.deletions);
        }
        Ok(())
    }
}

fn move_symbols(program: &mut Program<'_>, original: &Original<'_>, deletions: &Deletions) {
    for &(id, value, size) in &original.symbols {
        let symbol = &mut program.symbols[id];
        symbol.value = deletions.moved(value);
        symbol.size = deletions.moved(value.saturating_add(size)) - symbol.value;
    }
}
