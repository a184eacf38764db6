//! Copies the atoms into the image and fills in their references.

use crate::graph::{AtomId, Graph, Kind, Location, Relocation};
use crate::layout::Layout;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::RelocationError;
use ingot_linker_common::aarch64::{Immediate, access_size_log2, load_to_add};
use rayon::prelude::*;

const ATOMS_PER_JOB: usize = 256;
const X86_LEA: u8 = 0x8D;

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
                Kind::Delta32 | Kind::Delta64 | Kind::Call32 | Kind::Load32 | Kind::Branch26 | Kind::Page21 => place,
                Kind::ImageOffset32 => self.layout.base,
                Kind::ThreadOffset => self.thread_base,
            };
            if kind == Kind::Load32 {
                bytes[offset - 2] = X86_LEA;
            }
            let field = &mut bytes[offset..][..kind.size()];
            if let Err(error) = store(kind, target.wrapping_sub(origin), place, field) {
                errors.push(self.explain(id, relocation, error));
            }
        }
    }

    fn explain(&self, atom: AtomId, relocation: &Relocation, error: RelocationError) -> Diagnostic {
        let name = self.graph.describe_target(relocation.target);
        let (headline, remedy) = match error {
            RelocationError::Overflow { .. } | RelocationError::OutsideSection => {
                (format!("{name} is too far away"), "make the code and data between them smaller")
            }
            RelocationError::Misaligned { .. } => (
                format!("{name} is not aligned as an instruction that uses it requires"),
                "give it the alignment of its type",
            ),
            RelocationError::UnexpectedCode => {
                (format!("the GOT slot of {name} is not read with a 64-bit ldr"), "correct the assembly")
            }
        };
        let places = self.graph.places_of(relocation.target, &[Location { atom, offset: relocation.offset.into() }]);
        Diagnostic { places, ..Diagnostic::new(headline).remedy(remedy) }
    }
}

/// Writes `value`, which is already relative to what its kind counts from, into the field at address `place`.
fn store(kind: Kind, value: u64, place: u64, field: &mut [u8]) -> std::result::Result<(), RelocationError> {
    let Ok(old) = <[u8; 4]>::try_from(&*field).map(u32::from_le_bytes) else {
        field.copy_from_slice(&value.to_le_bytes());
        return Ok(());
    };
    let new = match kind {
        Kind::Absolute32 | Kind::ImageOffset32 if value >> 32 == 0 => value as u32,
        Kind::Branch26 => Immediate::Branch.encode(old, value, place)?,
        Kind::Page21 => Immediate::Page.encode(old, value, place)?,
        Kind::PageOffset12 => Immediate::Low12(access_size_log2(old)).encode(old, value, place)?,
        Kind::LoadOffset12 => Immediate::Low12(0).encode(load_to_add(old)?, value, place)?,
        _ => {
            let value = value as i64;
            let overflow = RelocationError::Overflow { value, min: i32::MIN.into(), max: i32::MAX.into() };
            i32::try_from(value).map_err(|_| overflow)? as u32
        }
    };
    field.copy_from_slice(&new.to_le_bytes());
    Ok(())
}
