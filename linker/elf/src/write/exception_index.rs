//! Writes `.ARM.exidx`, sorted by the addresses of the code.

use crate::arch::arm::{Arm, Operand};
use crate::layout::Image;
use crate::scan::describe_relocation_error;
use crate::tables::{INDEX_ENTRY_SIZE, IndexEntry, Unwinding};
use ingot_diagnostics::Diagnostic;

/// What a distance of 31 bits spans, less room for the table itself.
const REACH: u32 = (1 << 30) - (16 << 20);

pub fn write(image: &Image<'_>, address: u64, out: &mut [u8], errors: &mut Vec<Diagnostic>) {
    let program = image.program;
    let start_of = |entry: &IndexEntry| image.layout.placements[entry.code].address.wrapping_add(entry.offset);
    let mut entries: Vec<&IndexEntry> = image.tables.exception_index.iter().collect();
    // Code that cannot be unwound may lie out of the table's reach. A repeat of another entry fills its place.
    let is_near = |entry: &IndexEntry| (start_of(entry).wrapping_sub(address) as i32).unsigned_abs() < REACH;
    if let Some(near) = entries.iter().copied().find(|entry| is_near(entry)) {
        for entry in entries.iter_mut().filter(|entry| entry.cannot_unwind() && !is_near(entry)) {
            *entry = near;
        }
    }
    // Where one section ends and the next starts, the search must find the start.
    entries.sort_by_key(|entry| (start_of(entry), entry.offset < program.sections[entry.code].size));
    for (position, entry) in (0..).step_by(INDEX_ENTRY_SIZE as usize).zip(entries) {
        let place = address.wrapping_add(position as u64);
        if Operand::Prel31.write(out, position, start_of(entry).wrapping_sub(place), place).is_err() {
            let code = program.describe_section(entry.code);
            let error = Diagnostic::new(format!("{code} lies more than 1 GiB from .ARM.exidx"));
            errors.push(error.remedy("place them closer together, or discard .ARM.exidx* in the script"));
        }
        match entry.unwinding {
            Unwinding::Inline(word) => out[position + 4..][..4].copy_from_slice(&word.to_le_bytes()),
            Unwinding::Table(relocation) => {
                let distance = image.target(relocation.symbol, relocation.addend).wrapping_sub(place + 4);
                if let Err(error) = Operand::Prel31.write(out, position + 4, distance, place + 4) {
                    errors.push(describe_relocation_error::<Arm>(program, entry.code, &relocation, error));
                }
            }
        }
    }
}
