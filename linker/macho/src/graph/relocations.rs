//! Decodes each processor's relocations into the linker's own, and hands them to their atoms.

use super::atom::{Kind, Relocation, Via};
use super::atom_map::{is_eh_frame, is_literal};
use super::builder::{Builder, NO_TARGET};
use crate::bytes::{Cursor, sign_extend};
use crate::input::Section;
use crate::target::Cpu;
use ingot_linker_common::{ParseError, ParseResult};
use object::LittleEndian as LE;
use object::macho::{self, RelocationInfo};

/// What a relocation's type means, apart from its target.
#[derive(Clone, Copy)]
enum Meaning {
    /// An address that the field holds part of.
    Address(Kind),
    /// An x86-64 displacement, which this many bytes of its instruction follow.
    Displacement(Kind, Via, i64),
    /// A field that holds no addend.
    Bare(Kind, Via),
    Subtractor,
    Addend,
}

fn meaning(cpu: Cpu, raw: &RelocationInfo) -> Option<Meaning> {
    use {Kind::*, Meaning::*};
    Some(match (cpu, raw.r_type, raw.r_pcrel, raw.r_length) {
        (_, macho::X86_64_RELOC_UNSIGNED, false, 3) => Address(Pointer),
        (_, macho::X86_64_RELOC_UNSIGNED, false, 2) => Address(Absolute32),
        (Cpu::X86_64, macho::X86_64_RELOC_SUBTRACTOR, false, 2 | 3) => Subtractor,
        (Cpu::X86_64, kind, true, 2) => match kind {
            macho::X86_64_RELOC_SIGNED => Displacement(Delta32, Via::Direct, 0),
            macho::X86_64_RELOC_SIGNED_1 => Displacement(Delta32, Via::Direct, 1),
            macho::X86_64_RELOC_SIGNED_2 => Displacement(Delta32, Via::Direct, 2),
            macho::X86_64_RELOC_SIGNED_4 => Displacement(Delta32, Via::Direct, 4),
            macho::X86_64_RELOC_BRANCH => Displacement(Call32, Via::Direct, 0),
            macho::X86_64_RELOC_GOT => Displacement(Delta32, Via::Slot, 0),
            macho::X86_64_RELOC_GOT_LOAD => Displacement(Load32, Via::Slot, 0),
            macho::X86_64_RELOC_TLV => Displacement(Load32, Via::ThreadLocalSlot, 0),
            _ => return None,
        },
        (Cpu::Arm64, macho::ARM64_RELOC_SUBTRACTOR, false, 2 | 3) => Subtractor,
        (Cpu::Arm64, macho::ARM64_RELOC_POINTER_TO_GOT, false, 3) => Bare(Pointer, Via::Slot),
        (Cpu::Arm64, kind, is_relative, 2) => match (kind, is_relative) {
            (macho::ARM64_RELOC_ADDEND, false) => Addend,
            (macho::ARM64_RELOC_BRANCH26, true) => Bare(Branch26, Via::Direct),
            (macho::ARM64_RELOC_PAGE21, true) => Bare(Page21, Via::Direct),
            (macho::ARM64_RELOC_PAGEOFF12, false) => Bare(PageOffset12, Via::Direct),
            (macho::ARM64_RELOC_GOT_LOAD_PAGE21, true) => Bare(Page21, Via::Slot),
            (macho::ARM64_RELOC_GOT_LOAD_PAGEOFF12, false) => Bare(LoadOffset12, Via::Slot),
            (macho::ARM64_RELOC_TLVP_LOAD_PAGE21, true) => Bare(Page21, Via::ThreadLocalSlot),
            (macho::ARM64_RELOC_TLVP_LOAD_PAGEOFF12, false) => Bare(LoadOffset12, Via::ThreadLocalSlot),
            (macho::ARM64_RELOC_POINTER_TO_GOT, true) => Bare(Delta32, Via::Slot),
            _ => return None,
        },
        _ => return None,
    })
}

/// Whether a relocation adds its symbol's address to its field, or takes it away, or does neither.
pub fn sign(cpu: Cpu, raw: &RelocationInfo) -> i64 {
    match meaning(cpu, raw) {
        Some(Meaning::Address(_)) => 1,
        Some(Meaning::Subtractor) => -1,
        _ => 0,
    }
}

impl Builder<'_> {
    pub(super) fn add_relocations(&mut self, index: usize) -> ParseResult<()> {
        let native = self.native;
        let cpu = self.resolved.options.cpu;
        let section = &native.sections[index];
        let raws = section.relocations.iter().map(|raw| raw.info(LE));
        // The addresses in frame records are found by reading the records, as most have no relocations.
        let mut raws = raws.filter(|raw| !is_eh_frame(section) || sign(cpu, raw) == 0);
        let understand = |raw: &RelocationInfo| {
            meaning(cpu, raw).ok_or_else(|| {
                let name = String::from_utf8_lossy(section.name);
                let bytes = 1 << raw.r_length;
                ParseError::Unsupported(format!(
                    "{name}+{:#x} has a {bytes}-byte relocation of type {}",
                    raw.r_address, raw.r_type
                ))
            })
        };
        while let Some(raw) = raws.next() {
            let mut partner =
                || raws.next().filter(|next| next.r_address == raw.r_address).ok_or("a relocation lacks its pair");
            match understand(&raw)? {
                Meaning::Subtractor => {
                    let pair = self.difference(section, &raw, &partner()?)?;
                    for relocation in pair {
                        self.attach(index, relocation)?;
                    }
                }
                Meaning::Addend => {
                    let addend = sign_extend(raw.r_symbolnum.into(), 24);
                    let next = partner()?;
                    let Meaning::Bare(kind, Via::Direct) = understand(&next)? else {
                        return Err("a relocation cannot take an addend".into());
                    };
                    self.attach(index, Relocation::new(raw.r_address, kind, self.named_target(&next)?, addend))?;
                }
                Meaning::Bare(kind, via) => {
                    let relocation = Relocation::new(raw.r_address, kind, self.named_target(&raw)?, 0);
                    self.attach(index, Relocation { via, ..relocation })?;
                }
                Meaning::Address(kind) => {
                    let stored = stored(section, &raw)?;
                    let (target, addend) = if raw.r_extern {
                        (self.named_target(&raw)?, stored)
                    } else {
                        (self.target_at(&raw, stored as u64)?, 0)
                    };
                    self.attach(index, Relocation::new(raw.r_address, kind, target, addend))?;
                }
                Meaning::Displacement(kind, via, rest) => {
                    let stored = stored(section, &raw)?;
                    let next = section.address + u64::from(raw.r_address) + 4;
                    let (target, addend) = if raw.r_extern || via != Via::Direct {
                        (self.named_target(&raw)?, stored - 4)
                    } else {
                        (self.target_at(&raw, next.wrapping_add_signed(stored + rest))?, -4 - rest)
                    };
                    self.attach(index, Relocation { via, ..Relocation::new(raw.r_address, kind, target, addend) })?;
                }
            }
        }
        Ok(())
    }

    fn difference(
        &self,
        section: &Section<'_>,
        minus: &RelocationInfo,
        plus: &RelocationInfo,
    ) -> ParseResult<[Relocation; 2]> {
        if sign(self.resolved.options.cpu, plus) != 1 || plus.r_length != minus.r_length {
            return Err("a relocation lacks its pair".into());
        }
        let mut addend = stored(section, plus)?;
        // A side without a symbol has its address in the field. No symbol precedes it, or the assembler would have
        // used that, so it is in its section's first atom, unless the section holds literals.
        let mut side = |raw: &RelocationInfo, sign: i64| {
            if raw.r_extern {
                return self.named_target(raw);
            }
            let owner = self.native.sections.get((raw.r_symbolnum as usize).wrapping_sub(1)).ok_or(NO_TARGET)?;
            let address = if sign == 1 && is_literal(owner) { addend as u64 } else { owner.address };
            addend = addend.wrapping_sub(sign.wrapping_mul(address as i64));
            self.target_at(raw, address)
        };
        let subtrahend = side(minus, -1)?;
        let target = side(plus, 1)?;
        let kind = if plus.r_length == 3 { Kind::Difference64 } else { Kind::Difference32 };
        Ok([
            Relocation::new(plus.r_address, Kind::Subtrahend, subtrahend, 0),
            Relocation::new(plus.r_address, kind, target, addend),
        ])
    }
}

fn stored(section: &Section<'_>, raw: &RelocationInfo) -> ParseResult<i64> {
    Cursor::at(section.data, raw.r_address as usize).signed(1 << raw.r_length)
}
