//! Picks, for each site that the assembler has marked with `R_RISCV_RELAX`, the shortest code that a layout allows.

use super::{Edit, Original};
use crate::layout::Image;
use crate::program::Relocation;
use ingot_linker_common::aarch64::read_instruction;
use object::{LittleEndian as LE, elf};

pub const ZERO: u8 = 0;
const RETURN_ADDRESS: u8 = 1;
const STACK_POINTER: u8 = 2;
pub const GLOBAL_POINTER: u8 = 3;
const THREAD_POINTER: u8 = 4;

pub fn revise(original: &mut Original<'_>, image: &Image<'_>) {
    let section = &image.program.sections[original.id];
    let Some(object) = image.program.object_of(section) else { return };
    let chooser = Chooser { image, code: original.data, may_compress: object.elf.flags() & elf::EF_RISCV_RVC != 0 };
    let start = image.layout.placements[original.id].address;
    for (index, pair) in original.relocations.windows(2).enumerate() {
        if pair[1].r_type(LE, false) != elf::R_RISCV_RELAX || pair[1].r_offset != pair[0].r_offset {
            continue;
        }
        let place = start.wrapping_add(section.relocations[index].r_offset.get(LE));
        let (old, limit) = original.sites[index];
        let new = chooser.choose(&object.decode(&pair[0]), place, limit).unwrap_or(Edit::Keep);
        if new != old {
            let has_grown = new.bytes_saved() < old.bytes_saved();
            original.sites[index] = (new, if has_grown { new.bytes_saved() } else { limit });
            original.is_stale = true;
        }
    }
}

/// The register that an instruction writes.
pub fn destination(instruction: u32) -> u8 {
    (instruction >> 7 & 31) as u8
}

struct Chooser<'a> {
    image: &'a Image<'a>,
    code: &'a [u8],
    may_compress: bool,
}

impl Chooser<'_> {
    /// `relocation` is as the input has it, and `place` is where its instruction is now.
    fn choose(&self, relocation: &Relocation, place: u64, limit: u8) -> Option<Edit> {
        let Relocation { offset, kind, symbol, addend } = *relocation;
        let image = self.image;
        let first = read_instruction(self.code, offset as usize)?;
        let allowed = |edit: Edit, is_possible: bool| (is_possible && edit.bytes_saved() <= limit).then_some(edit);
        // One upper part may serve accesses to several fields of a variable.
        let last = addend.max(image.program.symbols[symbol].size.saturating_sub(1) as i64);
        let thread_offset = |addend| image.thread_pointer_offset(symbol).wrapping_add_signed(addend);
        match kind {
            elf::R_RISCV_CALL | elf::R_RISCV_CALL_PLT if !image.program.symbols[symbol].is_null() => {
                let link = destination(read_instruction(self.code, offset as usize + 4)?);
                let distance = image.callee(symbol, addend).wrapping_sub(place);
                let has_short_form = link == ZERO || link == RETURN_ADDRESS && !image.program.format.is_wide();
                let is_even = distance.is_multiple_of(2);
                allowed(Edit::ShortJump, is_even && self.may_compress && has_short_form && self.fits(distance, 12))
                    .or(allowed(Edit::Jump, is_even && self.fits(distance, 21)))
            }
            elf::R_RISCV_HI20 => {
                let address = image.target(symbol, addend);
                let has_base = self.base_for(address).is_some() && self.base_for(image.target(symbol, last)).is_some();
                let has_short_form = self.may_compress && !matches!(destination(first), ZERO | STACK_POINTER);
                allowed(Edit::Delete, has_base)
                    .or(allowed(Edit::ShortUpper, has_short_form && self.fits(address.wrapping_add(0x800), 18)))
            }
            elf::R_RISCV_LO12_I | elf::R_RISCV_LO12_S => self.base_for(image.target(symbol, addend)).map(Edit::Rebase),
            elf::R_RISCV_TPREL_HI20 | elf::R_RISCV_TPREL_ADD => {
                allowed(Edit::Delete, self.fits(thread_offset(addend), 12) && self.fits(thread_offset(last), 12))
            }
            elf::R_RISCV_TPREL_LO12_I | elf::R_RISCV_TPREL_LO12_S => {
                allowed(Edit::Rebase(THREAD_POINTER), self.fits(thread_offset(addend), 12))
            }
            _ => None,
        }
    }

    /// A register from which a low part alone reaches an address.
    fn base_for(&self, address: u64) -> Option<u8> {
        if self.fits(address, 12) {
            return Some(ZERO);
        }
        self.fits(address.wrapping_sub(self.image.global_pointer?), 12).then_some(GLOBAL_POINTER)
    }

    fn fits(&self, value: u64, bits: u32) -> bool {
        let value = self.image.program.format.wrap(value) as i64;
        (-1 << (bits - 1)..1 << (bits - 1)).contains(&value)
    }
}
