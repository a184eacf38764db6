//! Applies the chosen edits to a section's bytes and relocations, and trims the padding that `R_RISCV_ALIGN` marks.

use super::choose::{GLOBAL_POINTER, ZERO, destination};
use super::{Edit, Original};
use crate::arch::riscv::NOP;
use crate::input::Rela;
use crate::program::Deletions;
use ingot_linker_common::aarch64::read_instruction;
use object::{LittleEndian as LE, elf};

const JAL: u32 = 0x6F;
const C_J: u32 = 0xA001;
const C_JAL: u32 = 0x2001;
const C_LUI: u32 = 0x6001;
const C_NOP: u32 = 0x0001;
const BASE_SHIFT: u32 = 15;

pub struct Rewritten {
    pub data: Vec<u8>,
    /// One for each of the input's.
    pub relocations: Vec<Rela>,
    pub deletions: Deletions,
    /// What the section needs for its padding to be right.
    pub alignment: u64,
}

pub fn rewrite(original: &Original<'_>) -> Result<Rewritten, &'static str> {
    let mut data = original.data.to_vec();
    let mut relocations = original.relocations.to_vec();
    let mut deletions = Deletions::default();
    let mut alignment = 1;
    // Where the last instruction that was changed ends.
    let mut done = 0;
    for (rela, &(edit, _)) in relocations.iter_mut().zip(&original.sites) {
        let kind = rela.r_type(LE, false);
        if edit == Edit::Keep && kind != elf::R_RISCV_ALIGN {
            continue;
        }
        let offset = rela.r_offset.get(LE);
        let code =
            data.get_mut(offset as usize..).filter(|_| offset >= done).ok_or("relaxable code is out of place")?;
        let (new_kind, kept, deleted) = if kind == elf::R_RISCV_ALIGN {
            let padding = code.get_mut(..rela.r_addend.get(LE) as usize).ok_or("padding runs past its section")?;
            let size = padding.len() as u64;
            // The assembler pads for the worst case, which is one shortest instruction less than the alignment.
            let wanted = (size + 1).next_power_of_two();
            alignment = alignment.max(wanted);
            let kept = (offset - deletions.total()).wrapping_neg() % wanted;
            fill_with_nops(padding.get_mut(..kept as usize).ok_or("there is too little padding to align its code")?);
            (elf::R_RISCV_NONE, kept, size - kept)
        } else {
            let (new_kind, instruction, size) = replacement(edit, kind, code);
            code[..size].copy_from_slice(&instruction.to_le_bytes()[..size]);
            (new_kind, size as u64, edit.bytes_saved().into())
        };
        done = offset + kept + deleted;
        deletions.push(offset + kept..done);
        rela.set_r_info(LE, false, rela.r_sym(LE, false), new_kind);
    }
    for rela in &mut relocations {
        rela.r_offset.set(LE, deletions.moved(rela.r_offset.get(LE)));
    }
    Ok(Rewritten { data: deletions.remove_from(&data), relocations, deletions, alignment })
}

/// The new relocation, and the new instruction with its size. The relocation fills in the operand.
fn replacement(edit: Edit, kind: u32, code: &[u8]) -> (u32, u32, usize) {
    let first = read_instruction(code, 0).unwrap_or(0);
    let link = destination(read_instruction(code, 4).unwrap_or(0));
    match edit {
        Edit::Keep => (kind, first, 4),
        Edit::Jump => (elf::R_RISCV_JAL, JAL | u32::from(link) << 7, 4),
        Edit::ShortJump => (elf::R_RISCV_RVC_JUMP, if link == ZERO { C_J } else { C_JAL }, 2),
        Edit::ShortUpper => (elf::R_RISCV_RVC_LUI, C_LUI | u32::from(destination(first)) << 7, 2),
        Edit::Delete => (elf::R_RISCV_NONE, 0, 0),
        Edit::Rebase(register) => {
            let kind = match (register, kind) {
                (GLOBAL_POINTER, elf::R_RISCV_LO12_I) => elf::R_RISCV_GPREL_I,
                (GLOBAL_POINTER, _) => elf::R_RISCV_GPREL_S,
                _ => kind,
            };
            (kind, first & !(31 << BASE_SHIFT) | u32::from(register) << BASE_SHIFT, 4)
        }
    }
}

fn fill_with_nops(padding: &mut [u8]) {
    for part in padding.chunks_mut(4) {
        let nop = if part.len() == 4 { NOP } else { C_NOP };
        part.copy_from_slice(&nop.to_le_bytes()[..part.len()]);
    }
}
