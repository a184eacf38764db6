//! Writes the relocations and section groups that `-r` and `--emit-relocs` carry over from the inputs.

use super::encoding::{put_all, put_relocations};
use super::relocate::Destination;
use super::relocate::tombstone;
use crate::arch::{Arch, Formula};
use crate::input::Rela;
use crate::layout::Image;
use crate::program::{LoadedObject, Place, Relocation};
use crate::scan::describe_relocation_error;
use crate::sections::{Chunk, Synthetic};
use ingot_diagnostics::Diagnostic;
use ingot_linker_common::RelocationError;
use ingot_linker_common::ids::{ObjectId, SectionId};
use object::{I64, LittleEndian as LE, U32, U64, elf};

pub fn relocations(image: &Image<'_>, id: SectionId, out: &mut [u8], errors: &mut Vec<Diagnostic>) {
    let section = &image.program.sections[id];
    let Some(object) = image.program.object_of(section) else { return };
    let address = image.layout.placements[id].address;
    put_relocations(
        image.program.format,
        out,
        section.relocations.iter().map(|rela| translate(image, object, id, rela, address, errors)),
    );
}

pub fn frame_relocations(image: &Image<'_>, part: u32, out: &mut [u8], errors: &mut Vec<Diagnostic>) {
    let mut address = image.layout.chunk_address(Chunk::Synthetic(Synthetic::EhFrame, part));
    let mut all = Vec::new();
    for (object, record) in image.tables.frames.parts[part as usize].records() {
        let section = object.section(record.section as usize);
        let base = address.wrapping_sub(record.start);
        all.extend(record.relocations.iter().map(|rela| translate(image, object, section, rela, base, errors)));
        address += record.bytes.len() as u64;
    }
    put_relocations(image.program.format, out, all.into_iter());
}

/// In an object with REL relocations, the new addends go into the section's bytes.
pub fn store_addends<A: Arch>(
    image: &Image<'_>,
    object: &LoadedObject<'_>,
    relocations: &[Rela],
    out: Destination<'_>,
) {
    for rela in relocations {
        let relocation = object.decode(rela);
        // A reference that cannot be translated is reported with the table of relocations.
        let addend = translate(image, object, out.section, rela, 0, &mut Vec::new()).r_addend.get(LE);
        let result = match A::describe(relocation.kind) {
            _ if addend == relocation.addend => Ok(()),
            Some((Formula::None, _)) => Ok(()),
            Some((_, field)) => {
                field.write_addend(out.bytes, relocation.offset.wrapping_sub(out.start) as usize, addend)
            }
            None => Err(RelocationError::UnexpectedCode),
        };
        if let Err(error) = result {
            out.errors.push(describe_relocation_error::<A>(image.program, out.section, &relocation, error));
        }
    }
}

pub fn group(image: &Image<'_>, object: ObjectId, group: u32, out: &mut [u8]) {
    let is_comdat = image.program.objects[object].elf.groups[group as usize].comdat.is_some();
    let headers = image.program.group_members(image.kept, object, group).flat_map(|id| {
        let header = image.layout.placements[id].header;
        [header, image.layout.sections[header as usize - 1].relocations]
    });
    let words = std::iter::once(if is_comdat { elf::GRP_COMDAT } else { 0 }).chain(headers.filter(|&it| it != 0));
    put_all(out, words.map(|word| U32::new(LE, word)));
}

/// A symbol that the output does not list is replaced by that of its output section.
fn translate(
    image: &Image<'_>,
    object: &LoadedObject<'_>,
    id: SectionId,
    rela: &Rela,
    base: u64,
    errors: &mut Vec<Diagnostic>,
) -> Rela {
    let Relocation { offset, kind, symbol, addend } = object.decode(rela);
    let program = image.program;
    let section = &image.program.sections[id];
    let defining =
        program.target(symbol, addend).map(|(defining, at)| image.layout.place_byte(program, image.kept, defining, at));
    let defining = defining.and_then(|defining| image.layout.sections.get((defining.header as usize).checked_sub(1)?));
    let (index, addend) = match (image.tables.symtab.indices[symbol], defining) {
        (index @ 1.., _) => (index, addend as u64),
        (_, Some(defining)) if defining.symbol != 0 => {
            (defining.symbol, image.target(symbol, addend).wrapping_sub(defining.address))
        }
        _ if program.symbols[symbol].place == Place::Absolute => (0, image.target(symbol, addend)),
        _ if !section.has(elf::SHF_ALLOC) => (0, tombstone(section.name)),
        _ if program.options.relocatable && kind != 0 => {
            let error = Diagnostic::new(format!(
                "reference to {}, which is in a discarded section",
                program.describe_symbol(symbol)
            ));
            errors.push(error.place(format!("referenced by {}", program.describe_section(id))));
            (0, 0)
        }
        _ => (0, image.target(symbol, addend)),
    };
    Rela {
        r_offset: U64::new(LE, base.wrapping_add(offset)),
        r_info: U64::new(LE, u64::from(index) << 32 | u64::from(kind)),
        r_addend: I64::new(LE, addend as i64),
    }
}
