//! Writes `.eh_frame`, and the sorted index of it that unwinders search.

use super::encoding::put_all;
use super::relocate::{self, Destination};
use crate::arch::Arch;
use crate::layout::Image;
use crate::program::{LoadedObject, Record};
use crate::sections::{Chunk, Synthetic};
use crate::tables::EhFramePart;
use ingot_diagnostics::Diagnostic;
use object::{I32, LittleEndian as LE};

/// The version, then the encodings of the pointer to `.eh_frame` (PC-relative), of the count (unsigned) and of the
/// table (from the start of the index), all in 32 bits.
const INDEX_FORMAT: [u8; 4] = [1, 0x1B, 0x03, 0x3B];

pub fn records<A: Arch>(
    image: &Image<'_>,
    part: u32,
    mut address: u64,
    mut out: &mut [u8],
    errors: &mut Vec<Diagnostic>,
) {
    let section_start = image.layout.address_of(Synthetic::EhFrame);
    let mut copy = |object: &LoadedObject<'_>, record: &Record<'_>, cie: Option<u64>| {
        let bytes = out.split_off_mut(..record.bytes.len()).unwrap_or_default();
        bytes.copy_from_slice(record.bytes);
        if let Some(cie) = cie {
            bytes[4..8].copy_from_slice(&((address + 4 - (section_start + cie)) as u32).to_le_bytes());
        }
        let section = object.section(record.section as usize);
        let destination = Destination { bytes, address, section, start: record.start, errors };
        if !image.program.options.relocatable {
            relocate::apply_loaded::<A>(image, object, record.relocations, destination);
        } else if !A::FORMAT.has_addends {
            super::retained::store_addends::<A>(image, object, record.relocations, destination);
        }
        address += record.bytes.len() as u64;
    };
    match &image.tables.frames.parts[part as usize] {
        EhFramePart::Cie(object, record) => copy(object, record, None),
        EhFramePart::Fdes(object, records) => {
            for &(record, cie) in records.iter() {
                copy(object, record, Some(cie));
            }
        }
        EhFramePart::End => {}
    }
}

pub fn index(image: &Image<'_>, address: u64, out: &mut [u8]) -> Result<(), Diagnostic> {
    let Some(frames) = image.layout.synthetic(Synthetic::EhFrame) else { return Ok(()) };
    let relative = |target: u64| {
        i32::try_from(image.program.format.wrap(target.wrapping_sub(address)) as i64).map_err(|_| {
            Diagnostic::new("code lies more than 2 GiB from .eh_frame_hdr").remedy("pass --no-eh-frame-hdr")
        })
    };
    let mut table = Vec::with_capacity(out.len() / 8);
    for (index, part) in (0..).zip(&image.tables.frames.parts) {
        let EhFramePart::Fdes(object, records) = part else { continue };
        let mut record_address = image.layout.chunk_address(Chunk::Synthetic(Synthetic::EhFrame, index));
        for (record, _) in records {
            let function = object.decode(&record.relocations[0]);
            table.push([relative(image.target(function.symbol, function.addend))?, relative(record_address)?]);
            record_address += record.bytes.len() as u64;
        }
    }
    table.sort();
    let header = [i32::from_le_bytes(INDEX_FORMAT), relative(frames.address - 4)?, table.len() as i32];
    put_all(out, header.into_iter().chain(table.into_iter().flatten()).map(|word| I32::new(LE, word)));
    Ok(())
}
