//! The two ways in which the ELF files of processors differ: the size of a word, and REL or RELA relocations.
//!
//! Inside the linker there is one form, that of 64-bit RELA. `input::widen` brings other inputs to it, layout takes the
//! sizes of entries from here, and `write::encoding` narrows each entry as it is written.

use ingot_linker_common::Machine;
use object::elf;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    /// The size of an address in bytes.
    pub word: u64,
    /// Relocations hold their addends. Otherwise each is in the place that it applies to.
    pub has_addends: bool,
}

impl Format {
    pub const fn of(machine: Machine) -> Self {
        match machine {
            Machine::X86_64 | Machine::AArch64 | Machine::RiscV64 => Self { word: 8, has_addends: true },
            Machine::RiscV32 => Self { word: 4, has_addends: true },
            Machine::Arm => Self { word: 4, has_addends: false },
        }
    }

    pub const fn is_wide(self) -> bool {
        self.word == 8
    }

    pub fn file_header_size(self) -> u64 {
        if self.is_wide() { 64 } else { 52 }
    }

    pub fn program_header_size(self) -> u64 {
        if self.is_wide() { 56 } else { 32 }
    }

    pub fn section_header_size(self) -> u64 {
        if self.is_wide() { 64 } else { 40 }
    }

    pub fn symbol_size(self) -> u64 {
        if self.is_wide() { 24 } else { 16 }
    }

    pub fn relocation_size(self) -> u64 {
        self.word * if self.has_addends { 3 } else { 2 }
    }

    pub fn relocation_section_type(self) -> u32 {
        if self.has_addends { elf::SHT_RELA } else { elf::SHT_REL }
    }

    /// A sum or difference of addresses as the processor computes it, with the sign of its word extended.
    #[inline]
    pub const fn wrap(self, value: u64) -> u64 {
        if self.is_wide() { value } else { value as i32 as u64 }
    }
}
