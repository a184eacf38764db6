//! Writes the island that follows a section, and the branches into detours.

use super::image::Image;
use crate::elf::arch::aarch64::AArch64;
use crate::elf::arch::aarch64::code::Assembler;
use crate::elf::relocate::{self, Destination};
use crate::elf::veneers::{Slot, VENEER_SIZE, Veneer};
use ingot_diagnostics::Diagnostic;
use ingot_linker_common::ids::SectionId;

/// `out` holds the relocated section, and room for its island.
pub fn finish_section(image: &Image<'_>, id: SectionId, address: u64, out: &mut [u8], errors: &mut Vec<Diagnostic>) {
    let veneers = &image.layout.veneers;
    for (offset, slot) in veneers.detours_of(id) {
        Assembler::new(&mut out[offset as usize..], address + offset).branch(slot.address(image));
    }
    let first = Slot::first_of(id).address(image);
    for (index, &veneer) in (0..).zip(veneers.island(id)) {
        let place = first + index * VENEER_SIZE;
        let code = &mut out[(place - address) as usize..];
        match veneer {
            Veneer::Thunk { symbol, addend, landing_pad } => {
                let target = landing_pad.map_or_else(|| image.callee(symbol, addend), |pad| pad.address(image));
                if !Assembler::new(code, place).jump_far(target) && image.program.options.is_position_independent() {
                    let name = image.program.describe_symbol(symbol);
                    errors.push(Diagnostic::new(format!(
                        "{name} lies more than 4 GiB from position-independent callers"
                    )));
                }
            }
            Veneer::LandingPad { symbol, addend } => {
                Assembler::new(code, place).landing_pad_if(true).branch(image.callee(symbol, addend));
            }
            Veneer::Detour(section, offset) => {
                let origin = image.layout.placements[section].address + offset;
                copy_instruction(image, section, offset, origin, &mut code[..4]);
                Assembler::new(&mut code[4..], place + 4).branch(origin + 4);
            }
        }
    }
}

/// Any error is reported where the section itself is written.
fn copy_instruction(image: &Image<'_>, id: SectionId, start: u64, address: u64, bytes: &mut [u8]) {
    let section = &image.program.sections[id];
    bytes.copy_from_slice(&section.data[start as usize..][..4]);
    let own = section.relocations.iter().find(|rela| rela.r_offset.get(object::LittleEndian) == start);
    if let Some((object, own)) = image.program.object_of(section).zip(own) {
        let destination = Destination { bytes, address, section: id, start, errors: &mut Vec::new() };
        relocate::apply_loaded::<AArch64>(image, object, std::slice::from_ref(own), destination);
    }
}
