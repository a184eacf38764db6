//! SystemTap's static tracing probes (USDT), which gdb, perf and bpftrace also read.
//!
//! Each is a note in `.note.stapsdt` that starts with three addresses: its site in the code, `.stapsdt.base`, and its
//! semaphore if it has one. The notes are not loaded, so like debug information they keep no code alive. Unlike it they
//! have no tombstone: a tracer writes to the addresses that it reads. So a probe whose site survives keeps the other
//! two, and a probe whose site is removed goes with it.

use crate::program::{LoadedObject, Place, Program, Relocation, Role, Section, keep_relocations};
use ingot_diagnostics::Result;
use ingot_files::Storage;
use ingot_linker_common::ids::{Id, SectionId, Table};
use ingot_linker_common::{ParseError, ParseResult};
use object::{LittleEndian as LE, elf, pod};
use rayon::prelude::*;
use std::ops::Range;

/// Each section of notes, with the probes in it.
pub struct Probes(Vec<(SectionId, Vec<Probe>)>);

struct Probe {
    bytes: Range<usize>,
    /// By offset, each with its index in the section's list.
    relocations: Vec<(usize, Relocation)>,
    /// The place that its first address lies in.
    site: Place,
}

impl Probe {
    fn is_live(&self, is_section_live: impl Fn(SectionId) -> bool) -> bool {
        match self.site {
            Place::Section(section) => is_section_live(section),
            Place::Discarded => false,
            _ => true,
        }
    }
}

impl Probes {
    pub fn read(program: &Program<'_>) -> Result<Self> {
        let holds_probes = |section: &Section<'_>| {
            section.kind == elf::SHT_NOTE && section.role == Role::Content && section.name == b".note.stapsdt"
        };
        let sections = program.sections.par_iter().enumerate().filter(|(_, section)| holds_probes(section));
        let sections: Vec<SectionId> = sections.map(|(index, _)| SectionId::at(index)).collect();
        let mut all = Vec::new();
        for id in sections {
            let section = &program.sections[id];
            let Some(object) = program.object_of(section) else { continue };
            let file = &program.resolved.files[object.file];
            all.push((id, split(program, object, section).map_err(|error| error.in_file(file.name()))?));
        }
        Ok(Self(all))
    }

    fn all(&self) -> impl Iterator<Item = &Probe> {
        self.0.iter().flat_map(|(_, probes)| probes)
    }

    /// The sections of code that have probes.
    pub fn sites(&self) -> impl Iterator<Item = SectionId> {
        self.all().filter_map(|probe| if let Place::Section(section) = probe.site { Some(section) } else { None })
    }

    /// What the probes in live code refer to.
    pub fn references(&self, is_live: impl Fn(SectionId) -> bool) -> impl Iterator<Item = Relocation> {
        let live = self.all().filter(move |probe| probe.is_live(&is_live));
        live.flat_map(|probe| probe.relocations.iter().map(|&(_, relocation)| relocation))
    }

    /// Takes the probes of removed code out of their sections.
    pub fn drop_dead<'a>(&self, program: &mut Program<'a>, live: &Table<SectionId, bool>, storage: &'a Storage) {
        let is_live = |probe: &&Probe| probe.is_live(|site| live[site]);
        for (id, probes) in self.0.iter().filter(|(_, probes)| !probes.iter().all(|probe| is_live(&probe))) {
            let section = &mut program.sections[*id];
            let mut data = Vec::new();
            let mut relocations = Vec::new();
            for probe in probes.iter().filter(is_live) {
                let shift = (probe.bytes.start - data.len()) as u64;
                for &(index, relocation) in &probe.relocations {
                    let mut moved = section.relocations[index];
                    moved.r_offset.set(LE, relocation.offset - shift);
                    relocations.push(moved);
                }
                data.extend(&section.data[probe.bytes.clone()]);
            }
            section.size = data.len() as u64;
            section.data = storage.keep(data);
            section.relocations = keep_relocations(&relocations, storage);
        }
    }
}

fn split(program: &Program<'_>, object: &LoadedObject<'_>, section: &Section<'_>) -> ParseResult<Vec<Probe>> {
    let mut relocations: Vec<_> = section.relocations.iter().map(|rela| object.decode(rela)).enumerate().collect();
    relocations.sort_by_key(|(_, relocation)| relocation.offset);
    let mut remaining = &relocations[..];
    let mut probes = Vec::new();
    let mut start = 0;
    while start < section.data.len() {
        let size = note_size(&section.data[start..]).ok_or_else(|| ParseError::from("a tracing probe is cut short"))?;
        let end = start + size;
        let (own, later) = remaining.split_at(remaining.partition_point(|(_, it)| it.offset < end as u64));
        let site = own.first().map_or(Place::Absolute, |(_, first)| program.symbols[first.symbol].place);
        probes.push(Probe { bytes: start..end, relocations: own.to_vec(), site });
        remaining = later;
        start = end;
    }
    Ok(probes)
}

/// The size of the first note, with its padding if that is there.
fn note_size(notes: &[u8]) -> Option<usize> {
    let (header, _) = pod::from_bytes::<elf::NoteHeader64<LE>>(notes).ok()?;
    let name_size = (header.n_namesz.get(LE) as usize).next_multiple_of(4);
    let size = size_of_val(header) + name_size + header.n_descsz.get(LE) as usize;
    (size <= notes.len()).then(|| size.next_multiple_of(4).min(notes.len()))
}
