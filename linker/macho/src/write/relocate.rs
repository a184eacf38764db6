//! Copies the atoms into the image and fills in their references.

use crate::graph::{AtomId, Graph, Kind, Location, Relocation};
use crate::layout::Layout;
use ingot_diagnostics::{Diagnostic, Error, Result};
use rayon::prelude::*;

const ATOMS_PER_JOB: usize = 256;
const X86_LEA: u8 = 0x8D;
const ARM64_ADD: u32 = 0x9100_0000;

enum Misfit {
    Range,
    Alignment,
    Instruction,
}

pub fn write_sections(graph: &Graph<'_>, layout: &Layout, mut image: &mut [u8]) -> Result<()> {
    let mut jobs = Vec::new();
    let mut reached = 0;
    for section in layout.sections().filter(|section| section.offset != 0) {
        for atoms in section.atoms.chunks(ATOMS_PER_JOB) {
            let start = layout.addresses[atoms[0]];
            let last = atoms[atoms.len() - 1];
            let offset = (section.offset + start - section.address) as usize;
            let end = offset + (layout.addresses[last] + graph.atoms[last].size - start) as usize;
            let bytes = image.split_off_mut(..end - reached).unwrap_or_default();
            jobs.push((atoms, start, &mut bytes[offset - reached..]));
            reached = end;
        }
    }
    let template = layout.sections().find(|section| graph.sections[section.id].is_thread_template());
    let writer = Writer { graph, layout, thread_base: template.map_or(0, |section| section.address) };
    let errors = jobs.into_par_iter().flat_map_iter(|(atoms, start, bytes)| {
        let mut errors = Vec::new();
        for &atom in atoms {
            writer.write(atom, &mut bytes[(layout.addresses[atom] - start) as usize..], &mut errors);
        }
        errors
    });
    Error::unless_empty(errors.collect())
}

struct Writer<'a> {
    graph: &'a Graph<'a>,
    layout: &'a Layout,
    thread_base: u64,
}

impl Writer<'_> {
    fn write(&self, id: AtomId, bytes: &mut [u8], errors: &mut Vec<Diagnostic>) {
        let atom = &self.graph.atoms[id];
        let mut subtrahend = 0;
        bytes[..atom.data.len()].copy_from_slice(atom.data);
        for relocation in &atom.relocations {
            let offset = relocation.offset as usize;
            let kind = relocation.kind;
            let target =
                self.layout.target_address(self.graph, relocation.target).wrapping_add_signed(relocation.addend);
            let place = self.layout.addresses[id] + offset as u64;
            let origin = match kind {
                Kind::Subtrahend => {
                    subtrahend = target;
                    continue;
                }
                Kind::Pointer | Kind::Absolute32 | Kind::PageOffset12 | Kind::LoadOffset12 => 0,
                Kind::Difference32 | Kind::Difference64 => subtrahend,
                Kind::Delta32 | Kind::Delta64 | Kind::Call32 | Kind::Load32 | Kind::Branch26 => place,
                Kind::Page21 => (place & !0xFFF).wrapping_add(target & 0xFFF),
                Kind::ImageOffset32 => self.layout.base,
                Kind::ThreadOffset => self.thread_base,
            };
            if kind == Kind::Load32 {
                bytes[offset - 2] = X86_LEA;
            }
            if let Err(misfit) = store(kind, target.wrapping_sub(origin) as i64, &mut bytes[offset..][..kind.size()]) {
                errors.push(self.explain(id, relocation, &misfit));
            }
        }
    }

    fn explain(&self, atom: AtomId, relocation: &Relocation, misfit: &Misfit) -> Diagnostic {
        let name = self.graph.describe_target(relocation.target);
        let (headline, remedy) = match misfit {
            Misfit::Range => (format!("{name} is too far away"), "make the code and data between them smaller"),
            Misfit::Alignment => (
                format!("{name} is not aligned as an instruction that uses it requires"),
                "give it the alignment of its type",
            ),
            Misfit::Instruction => {
                (format!("the GOT slot of {name} is not read with a 64-bit ldr"), "correct the assembly")
            }
        };
        let places = self.graph.places_of(relocation.target, &[Location { atom, offset: relocation.offset.into() }]);
        Diagnostic { places, ..Diagnostic::new(headline).remedy(remedy) }
    }
}

fn store(kind: Kind, value: i64, field: &mut [u8]) -> std::result::Result<(), Misfit> {
    let Ok(old) = <[u8; 4]>::try_from(&*field).map(u32::from_le_bytes) else {
        field.copy_from_slice(&value.to_le_bytes());
        return Ok(());
    };
    let signed = |bits: u32| if matches!(value >> (bits - 1), 0 | -1) { Ok(value) } else { Err(Misfit::Range) };
    let scaled = |value: i64, shift: u32| {
        if value.trailing_zeros() < shift { Err(Misfit::Alignment) } else { Ok((value >> shift) as u32) }
    };
    let new = match kind {
        Kind::Absolute32 | Kind::ImageOffset32 if value >> 32 == 0 => value as u32,
        Kind::Branch26 => old & 0xFC00_0000 | scaled(signed(28)?, 2)? & 0x03FF_FFFF,
        Kind::Page21 => {
            let pages = (signed(33)? >> 12) as u32;
            old & 0x9F00_001F | (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5
        }
        Kind::PageOffset12 => old & !(0xFFF << 10) | scaled(value & 0xFFF, access_size(old))? << 10,
        Kind::LoadOffset12 if old & 0xFFC0_0000 != 0xF940_0000 => return Err(Misfit::Instruction),
        Kind::LoadOffset12 => ARM64_ADD | old & 0x3FF | (value as u32 & 0xFFF) << 10,
        _ => signed(32)? as u32,
    };
    field.copy_from_slice(&new.to_le_bytes());
    Ok(())
}

/// The logarithm of the unit of an arm64 instruction's 12-bit offset: the size of what it loads or stores.
fn access_size(instruction: u32) -> u32 {
    let is_memory = instruction & 0x3B00_0000 == 0x3900_0000;
    let is_vector_128 = instruction & 0xC480_0000 == 0x0480_0000;
    match (is_memory, is_vector_128) {
        (false, _) => 0,
        (true, true) => 4,
        (true, false) => instruction >> 30,
    }
}
