//! The relocations that the loader applies at start-up, in their plain and their packed form.
//!
//! `.relr.dyn` holds only relative relocations of aligned words. An address relocates one word, and each bitmap after
//! it relocates up to 63 of those that follow, or 31 of a 32-bit output's. A run never spans a distance that layout may still change, so the
//! table's size is known before any address.

use super::slots::Slots;
use crate::arch::DynamicKind;
use crate::program::Program;
use crate::scan::DynamicRelocation;
use crate::sections::{Chunk, OutputSection};
use ingot_linker_common::ids::SectionId;
use object::elf;
use rustc_hash::FxHashMap;

/// One word of `.relr.dyn`.
#[derive(Clone, Copy)]
pub enum PackedWord {
    Address(Chunk, u64),
    /// Which of the next words are relocated too.
    Bitmap(u64),
}

pub struct Relocations {
    pub at_start: Vec<DynamicRelocation>,
    pub packed: Vec<PackedWord>,
    pub relative_count: usize,
    /// Some apply to a section that is not writable.
    pub touch_text: bool,
}

impl Relocations {
    pub fn new(
        program: &Program<'_>,
        mut all: Vec<DynamicRelocation>,
        slots: &mut Slots,
        sections: &[OutputSection<'_>],
    ) -> Self {
        all.append(&mut slots.relocations);
        let is_text =
            |it: &DynamicRelocation| matches!(it.chunk, Chunk::Input(id) if !program.sections[id].has(elf::SHF_WRITE));
        let touch_text = program.options.text_relocations && all.iter().any(is_text);
        let word_size = program.format.word;
        let mut packed = Vec::new();
        if program.options.pack_relative_relocations {
            let is_packable = |relocation: &mut DynamicRelocation| {
                let is_aligned =
                    !matches!(relocation.chunk, Chunk::Input(id) if program.sections[id].alignment() < word_size);
                relocation.kind == DynamicKind::Relative && is_aligned && relocation.offset.is_multiple_of(word_size)
            };
            packed = pack(all.extract_if(.., is_packable).collect(), sections, word_size);
        }
        let relative_count = all.iter().filter(|relocation| relocation.kind == DynamicKind::Relative).count();
        Self { at_start: all, packed, relative_count, touch_text }
    }
}

/// Starts afresh in each output section, so that the size depends on no address.
fn pack(relocations: Vec<DynamicRelocation>, sections: &[OutputSection<'_>], word_size: u64) -> Vec<PackedWord> {
    let span = 8 * word_size - 1;
    let mut positions = FxHashMap::<SectionId, (usize, u64)>::default();
    for (index, section) in sections.iter().enumerate().filter(|(_, section)| section.has(elf::SHF_ALLOC)) {
        // A script's statements, or thunks, may yet move the members apart.
        let is_final = section.description.is_none() && !section.has(elf::SHF_EXECINSTR);
        for member in &section.members {
            if let Chunk::Input(id) = member.chunk {
                positions.insert(
                    id,
                    if is_final { (index, member.offset) } else { (sections.len() + 1 + id.0 as usize, 0) },
                );
            }
        }
    }
    let locate = |relocation: DynamicRelocation| {
        let input = if let Chunk::Input(id) = relocation.chunk { positions.get(&id).copied() } else { None };
        // The only other section with relative relocations is the GOT.
        let (section, start) = input.unwrap_or((sections.len(), 0));
        (section, start.wrapping_add(relocation.offset) / word_size, relocation)
    };
    let mut words: Vec<_> = relocations.into_iter().map(locate).collect();
    words.sort_unstable_by_key(|&(section, word, _)| (section, word));
    words.dedup_by_key(|&mut (section, word, _)| (section, word));

    let mut packed = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some((section, first, relocation)) = words.next() {
        packed.push(PackedWord::Address(relocation.chunk, relocation.offset));
        for base in (first + 1..).step_by(span as usize) {
            let nearby =
                std::iter::from_fn(|| words.next_if(|&(other, word, _)| other == section && word < base + span));
            match nearby.fold(0, |bitmap, (_, word, _)| bitmap | 1 << (word - base)) {
                0 => break,
                bitmap => packed.push(PackedWord::Bitmap(bitmap << 1 | 1)),
            }
        }
    }
    packed
}
