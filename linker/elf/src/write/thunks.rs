//! Writes the island of thunks that follows a section, and the branches into erratum patches.

use super::relocate::{self, Destination};
use crate::arch::aarch64::AArch64;
use crate::arch::aarch64::code::Assembler;
use crate::arch::arm;
use crate::layout::{Image, Slot, Thunk};
use ingot_diagnostics::Diagnostic;
use ingot_linker_common::Machine;
use ingot_linker_common::ids::SectionId;

/// `out` holds the relocated section, and room for its island.
pub fn finish_section(image: &Image<'_>, id: SectionId, address: u64, out: &mut [u8], errors: &mut Vec<Diagnostic>) {
    let thunks = &image.layout.thunks;
    for (offset, slot) in thunks.patches_of(id) {
        Assembler::new(&mut out[offset as usize..], address + offset).branch(image.thunk_address(slot));
    }
    let first = image.thunk_address(Slot::first_of(id));
    for (index, &thunk) in (0..).zip(thunks.island(id)) {
        let place = first + index * thunks.shape.size;
        let code = &mut out[(place - address) as usize..];
        match thunk {
            Thunk::Range { symbol, addend, mode, .. } if image.program.machine == Machine::Arm => {
                let target = image.callee(symbol, 0).wrapping_add_signed(addend);
                let is_relative = image.program.options.has_relative_thunks();
                arm::thunks::write(code, image.program.abi.arm, is_relative, place | mode, target);
            }
            Thunk::Range { symbol, addend, landing_pad, .. } => {
                let target = match landing_pad {
                    Some(pad) => image.thunk_address(pad),
                    None => image.callee(symbol, addend),
                };
                if !Assembler::new(code, place).jump_far(target) && image.program.options.is_position_independent() {
                    let name = image.program.describe_symbol(symbol);
                    errors.push(Diagnostic::new(format!(
                        "{name} lies more than 4 GiB from position-independent callers"
                    )));
                }
            }
            Thunk::LandingPad { symbol, addend } => {
                Assembler::new(code, place).landing_pad_if(true).branch(image.callee(symbol, addend));
            }
            Thunk::ErratumPatch(section, offset) => {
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
    if let Some(own) = own
        && let Some(object) = image.program.object_of(section)
    {
        let destination = Destination { bytes, address, section: id, start, errors: &mut Vec::new() };
        relocate::apply_loaded::<AArch64>(image, object, std::slice::from_ref(own), destination);
    }
}
