//! Identical code folding.
//!
//! Two sections are identical if their bytes and unwind data are equal and their relocations lead to the same
//! places, or to sections that are identical in turn. That definition is circular, so the search is optimistic: it
//! starts from classes of sections that look alike, then splits each class whose members refer to different classes
//! until none does. Mutually recursive functions therefore fold too. An LSDA is just another read-only section, so
//! functions with equal exception tables fold as well.
//!
//! The result is the coarsest partition in which the members of each class agree, edge for edge, on the classes that
//! they refer to. A round that splits nothing has found it, and every other round adds a class, so the search ends.
//! Each round reads the classes of the round before, which makes it independent of the number of threads.

mod eligible;

use super::gc::Liveness;
use super::merge::Merged;
use super::probes::Probes;
use crate::input::Rela;
use crate::options::Folding;
use crate::program::{LoadedObject, Place, Program, Record, temperature};
use ingot_diagnostics::Reporter;
use ingot_linker_common::ids::{Id, SectionId, Table};
use object::elf;
use rayon::prelude::*;
use std::cmp::Reverse;
use twox_hash::XxHash3_128;

struct Candidate {
    section: SectionId,
    /// A hash of everything but the identity of the candidates that it refers to.
    hash: u128,
    /// Those candidates, in the order of its relocations.
    edges: Vec<SectionId>,
}

/// For each section, the one that stands for it in the output.
pub fn fold(
    program: &Program<'_>,
    live: &Liveness,
    merged: &Merged,
    probes: &Probes,
    reporter: &Reporter,
) -> Table<SectionId, SectionId> {
    // A class goes by the id of one of its members.
    let mut classes: Table<SectionId, SectionId> = program.sections.ids().collect();
    let default = if program.resolved.has_bitcode() { Folding::Safe } else { Folding::None };
    let folding = program.options.folding.unwrap_or(default);
    if folding == Folding::None {
        return classes;
    }
    let eligible = eligible::sections(program, live, probes, folding);
    let ids = (0..eligible.len()).into_par_iter().map(SectionId::at).filter(|&id| eligible[id]);
    let describe =
        |bytes: &mut Vec<u8>, id| ContentHasher { program, merged, eligible: &eligible, bytes, edges: vec![] }.run(id);
    let mut candidates: Vec<Candidate> = ids.map_init(Vec::new, describe).collect();
    candidates.par_sort_unstable_by_key(|candidate| (candidate.hash, candidate.section));

    let mut groups: Vec<&mut [Candidate]> = candidates.chunk_by_mut(|a, b| a.hash == b.hash).collect();
    loop {
        for group in &groups {
            for member in group.iter() {
                classes[member.section] = group[0].section;
            }
        }
        groups.retain(|group| group.len() > 1);
        let before = groups.len();
        groups = groups.into_par_iter().flat_map_iter(|group| split(group, &classes)).collect();
        if groups.len() == before {
            break;
        }
    }
    for group in groups {
        // The leader must satisfy everyone's alignment, and should not drag hot code into the cold part.
        let rank = |&id: &SectionId| {
            let section = &program.sections[id];
            (Reverse(section.alignment_log2), temperature(section), id)
        };
        let leader = group.iter().map(|member| member.section).min_by_key(rank).unwrap_or_default();
        for member in group.iter() {
            classes[member.section] = leader;
        }
        reporter.count("sections folded", group.len() - 1);
    }
    classes
}

fn split<'a>(group: &'a mut [Candidate], classes: &Table<SectionId, SectionId>) -> Vec<&'a mut [Candidate]> {
    let compare =
        |a: &Candidate, b: &Candidate| a.edges.iter().map(|&it| classes[it]).cmp(b.edges.iter().map(|&it| classes[it]));
    group.sort_by(compare);
    group.chunk_by_mut(|a, b| compare(a, b).is_eq()).collect()
}

/// Spells out, as bytes to hash, all that makes a section what it is.
struct ContentHasher<'a> {
    program: &'a Program<'a>,
    merged: &'a Merged,
    eligible: &'a Table<SectionId, bool>,
    bytes: &'a mut Vec<u8>,
    edges: Vec<SectionId>,
}

impl<'a> ContentHasher<'a> {
    fn run(mut self, id: SectionId) -> Candidate {
        let section = &self.program.sections[id];
        self.bytes.clear();
        self.number((section.flags & !elf::SHF_GROUP).into());
        self.number(self.program.rule_of(id).into());
        self.text(self.program.output_name(section));
        self.text(section.data);
        if let Some(object) = self.program.object_of(section) {
            self.relocations(object, section.relocations, 0);
            if let Some(index) = self.program.exception_index_of(id).map(|it| &self.program.sections[it]) {
                self.text(index.data);
                self.relocations(object, index.relocations, 0);
            }
            for fde in object.frames.of(section) {
                self.record(object, &fde.record);
                self.record(object, &object.frames.cies[fde.cie as usize]);
            }
        }
        Candidate { section: id, hash: XxHash3_128::oneshot(self.bytes), edges: self.edges }
    }

    /// Leaves out the length, the pointer to the CIE and the padding, which depend on where the record stands.
    fn record(&mut self, object: &LoadedObject<'_>, record: &Record<'_>) {
        let body = &record.bytes[8..];
        self.text(&body[..body.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
        self.relocations(object, record.relocations, record.start);
    }

    fn relocations(&mut self, object: &LoadedObject<'_>, relocations: &[Rela], start: u64) {
        self.number(relocations.len() as u64);
        for relocation in relocations.iter().map(|rela| object.decode(rela)) {
            let symbol = &self.program.symbols[relocation.symbol];
            let mut addend = relocation.addend;
            let is_opaque = symbol.preemptible || symbol.is_local_ifunc();
            let (tag, identity, offset) = match symbol.place {
                Place::Section(section) if !is_opaque => match &self.program.sections[section].pieces {
                    Some(pieces) => {
                        let within = if symbol.kind == elf::STT_SECTION { std::mem::take(&mut addend) } else { 0 };
                        let location = self.merged.translate(pieces, symbol.value.wrapping_add_signed(within));
                        location.map_or((0, 0, 0), |(section, offset)| (1, section.0, offset))
                    }
                    None if self.eligible[section] => {
                        self.edges.push(section);
                        (2, 0, symbol.value)
                    }
                    None => (1, section.0, symbol.value),
                },
                _ => (3, relocation.symbol.0, 0),
            };
            self.number(relocation.offset.wrapping_sub(start));
            self.number(u64::from(relocation.kind) << 34 | tag << 32 | u64::from(identity));
            self.number(offset);
            self.number(addend as u64);
        }
    }

    fn number(&mut self, value: u64) {
        self.bytes.extend(value.to_le_bytes());
    }

    fn text(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.bytes.extend(bytes);
    }
}
