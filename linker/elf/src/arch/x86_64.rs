//! Relocations, relaxations and PLT code of the x86-64 psABI.

use super::attributes::Abi;
use super::relocation::{DynamicKind, Field, Relaxation, Site, relocations};
use super::target::{Arch, Plt, PltStyle};
use ingot_linker_common::{Machine, RelocationError};
use object::elf::{self, *};

pub struct X86_64;

// Forms for instructions with the longer prefixes of APX.
const R_X86_64_CODE_4_GOTPCRELX: u32 = 43;
const R_X86_64_CODE_4_GOTTPOFF: u32 = 44;
const R_X86_64_CODE_4_GOTPC32_TLSDESC: u32 = 45;
const R_X86_64_CODE_6_GOTTPOFF: u32 = 50;

const ENDBR64: [u8; 4] = [0xF3, 0x0F, 0x1E, 0xFA];
const PUSH_FROM_RIP: [u8; 2] = [0xFF, 0x35];
const JUMP_FROM_RIP: [u8; 2] = [0xFF, 0x25];
/// `mov %fs:0, %rax`
const LOAD_THREAD_POINTER: [u8; 9] = [0x64, 0x48, 0x8B, 0x04, 0x25, 0, 0, 0, 0];
const MOV: u8 = 0x8B;
const ADD: u8 = 0x03;
const LEA: u8 = 0x8D;
const MOV_IMMEDIATE: u8 = 0xC7;

impl Arch for X86_64 {
    const MACHINE: Machine = Machine::X86_64;
    const MAX_PAGE_SIZE: u64 = 4096;
    const COMMON_PAGE_SIZE: u64 = 4096;
    const IMAGE_BASE: u64 = 0x20_0000;
    const TRAP: u8 = 0xCC;
    const NOP: [u8; 4] = [0x90; 4];
    const FEATURE_PROPERTY: Option<u32> = Some(elf::GNU_PROPERTY_X86_FEATURE_1_AND);
    const GOT_BASE_IS_PLT_SLOTS: bool = true;
    const RELAXES_TLS_CALLS: bool = true;

    fn interpreter(_: &Abi) -> &'static [u8] {
        b"/lib64/ld-linux-x86-64.so.2"
    }

    relocations! {
        R_X86_64_NONE => None, Word;
        R_X86_64_64 => Absolute, Word;
        R_X86_64_32 => Absolute, Unsigned(4);
        R_X86_64_32S => Absolute, Signed(4);
        R_X86_64_16 => Absolute, Either(2);
        R_X86_64_8 => Absolute, Either(1);
        R_X86_64_PC64 => PcRelative, Word;
        R_X86_64_PC32 => PcRelative, Signed(4);
        R_X86_64_PC16 => PcRelative, Signed(2);
        R_X86_64_PC8 => PcRelative, Signed(1);
        R_X86_64_PLT32 => Call, Signed(4);
        R_X86_64_GOTOFF64 => FromGotBase, Word;
        R_X86_64_PLTOFF64 => CallFromGotBase, Word;
        R_X86_64_GOTPC32 => GotBase, Signed(4);
        R_X86_64_GOTPC64 => GotBase, Word;
        R_X86_64_GOTPCREL => GotEntry, Signed(4);
        R_X86_64_GOTPCRELX => GotEntry, Signed(4);
        R_X86_64_REX_GOTPCRELX => GotEntry, Signed(4);
        R_X86_64_CODE_4_GOTPCRELX => GotEntry, Signed(4);
        R_X86_64_GOTPCREL64 => GotEntry, Word;
        R_X86_64_GOT32 => GotEntryFromGotBase, Signed(4);
        R_X86_64_GOT64 => GotEntryFromGotBase, Word;
        R_X86_64_GOTPLT64 => GotEntryFromGotBase, Word;
        R_X86_64_SIZE32 => Size, Either(4);
        R_X86_64_SIZE64 => Size, Word;
        R_X86_64_TLSGD => GeneralDynamic, Signed(4);
        R_X86_64_TLSLD => LocalDynamic, Signed(4);
        R_X86_64_GOTTPOFF => InitialExec, Signed(4);
        R_X86_64_CODE_4_GOTTPOFF => InitialExec, Signed(4);
        R_X86_64_CODE_6_GOTTPOFF => InitialExec, Signed(4);
        R_X86_64_TPOFF32 => LocalExec, Signed(4);
        R_X86_64_TPOFF64 => LocalExec, Word;
        R_X86_64_DTPOFF32 => ModuleOffset, Signed(4);
        R_X86_64_DTPOFF64 => ModuleOffset, Word;
        R_X86_64_GOTPC32_TLSDESC => Descriptor, Signed(4);
        R_X86_64_CODE_4_GOTPC32_TLSDESC => Descriptor, Signed(4);
        R_X86_64_TLSDESC_CALL => DescriptorCall, Word;
    }

    fn dynamic_type(kind: DynamicKind) -> u32 {
        match kind {
            DynamicKind::Relative => R_X86_64_RELATIVE,
            DynamicKind::Absolute => R_X86_64_64,
            DynamicKind::GotEntry => R_X86_64_GLOB_DAT,
            DynamicKind::Copy => R_X86_64_COPY,
            DynamicKind::Module => R_X86_64_DTPMOD64,
            DynamicKind::ModuleOffset => R_X86_64_DTPOFF64,
            DynamicKind::ThreadPointerOffset => R_X86_64_TPOFF64,
            DynamicKind::Descriptor => R_X86_64_TLSDESC,
            DynamicKind::JumpSlot => R_X86_64_JUMP_SLOT,
            DynamicKind::Ifunc => R_X86_64_IRELATIVE,
        }
    }

    fn can_bypass_got(relocation: u32, code: &[u8], offset: u64, addend: i64) -> bool {
        // Any other addend reads only part of the word.
        if addend != -4 {
            return false;
        }
        let Some(before) = code.get(..offset as usize) else { return false };
        match (relocation, before) {
            (R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX | R_X86_64_CODE_4_GOTPCRELX, [.., MOV, _]) => true,
            (R_X86_64_GOTPCRELX, [.., 0xFF, 0x15 | 0x25]) => true,
            (R_X86_64_GOTTPOFF, [.., 0x48 | 0x4C, MOV | ADD, modrm]) => modrm & 0xC7 == 0x05,
            _ => false,
        }
    }

    fn relocations_replaced(relaxation: Relaxation) -> usize {
        use Relaxation::*;
        // These take the call to `__tls_get_addr` with them.
        matches!(relaxation, GeneralToLocalExec | GeneralToInitialExec | ModuleToLocalExec).into()
    }

    fn relax(relaxation: Relaxation, mut site: Site<'_>, target: u64) -> Result<(), RelocationError> {
        let from_here = target.wrapping_add_signed(site.addend).wrapping_sub(site.address);
        // The addend made up for the distance from the field to the next instruction, which an immediate lacks.
        let immediate = target.wrapping_add_signed(site.addend).wrapping_add(4);
        let value = match relaxation {
            Relaxation::BypassGot => {
                let instruction = window(&mut site, 2, 2)?;
                // A prefix that changes nothing keeps the length of a direct call or jump equal to the indirect one's.
                let replacement = match *instruction {
                    [0xFF, 0x15] => [0x67, 0xE8],
                    [0xFF, 0x25] => [Self::NOP[0], 0xE9],
                    _ => [LEA, instruction[1]],
                };
                instruction.copy_from_slice(&replacement);
                from_here
            }
            Relaxation::InitialToLocalExec | Relaxation::DescriptorToLocalExec => {
                to_immediate_operand(&mut site)?;
                immediate
            }
            Relaxation::DescriptorToInitialExec => {
                let [opcode @ LEA] = window(&mut site, 2, 1)? else { return Err(RelocationError::UnexpectedCode) };
                *opcode = MOV;
                from_here
            }
            Relaxation::DropDescriptorCall => {
                fill_with_nops(window(&mut site, 0, 2)?);
                return Ok(());
            }
            Relaxation::ModuleToLocalExec => {
                let (_, sequence) = tls_call_sequence(&mut site, false)?;
                let (load, rest) = sequence.split_at_mut(LOAD_THREAD_POINTER.len());
                load.copy_from_slice(&LOAD_THREAD_POINTER);
                fill_with_nops(rest);
                return Ok(());
            }
            Relaxation::GeneralToLocalExec | Relaxation::GeneralToInitialExec => {
                let (lead, sequence) = tls_call_sequence(&mut site, true)?;
                let moved = 12 - lead as u64;
                // `lea offset(%rax), %rax` or `add word(%rip), %rax`
                let (instruction, value) = match relaxation {
                    Relaxation::GeneralToLocalExec => ([0x48, LEA, 0x80], immediate),
                    _ => ([0x48, ADD, 0x05], from_here.wrapping_sub(moved)),
                };
                sequence[..9].copy_from_slice(&LOAD_THREAD_POINTER);
                sequence[9..12].copy_from_slice(&instruction);
                fill_with_nops(&mut sequence[16..]);
                return Field::Signed(4).write(sequence, 12, value, 0);
            }
        };
        Field::Signed(4).write(site.code, site.offset, value, site.address)
    }

    fn thread_pointer(start: u64, size: u64, alignment: u64) -> u64 {
        start + size.next_multiple_of(alignment)
    }

    fn plt_header_size(style: PltStyle) -> u64 {
        if tracks_branches(style) { 32 } else { 16 }
    }

    fn plt_entry_size(_: PltStyle) -> u64 {
        16
    }

    fn stub_size(style: PltStyle) -> u64 {
        if tracks_branches(style) { 16 } else { 8 }
    }

    fn plt_jump_offset(style: PltStyle) -> u64 {
        if tracks_branches(style) { 10 } else { 0 }
    }

    // With indirect branch tracking, the slot cannot point into the middle of an entry. There the entry passes its
    // index in %r11, which no call preserves, and the slot starts out pointing at the header.
    fn write_plt_header(code: &mut [u8], plt: &Plt) {
        let mut out = Assembler { code, address: plt.address, length: 0 };
        if tracks_branches(plt.style) {
            out.emit(&ENDBR64).emit(&[0x41, 0x53]);
        }
        out.emit(&PUSH_FROM_RIP).displacement(plt.got_plt + 8).emit(&JUMP_FROM_RIP).displacement(plt.got_plt + 16);
    }

    fn write_plt_entry(code: &mut [u8], plt: &Plt, index: u32, address: u64, slot: u64) {
        let mut out = Assembler { code, address, length: 0 };
        if tracks_branches(plt.style) {
            out.emit(&ENDBR64).emit(&[0x41, 0xBB]).emit(&index.to_le_bytes()).emit(&JUMP_FROM_RIP).displacement(slot);
        } else {
            out.emit(&JUMP_FROM_RIP).displacement(slot);
            out.emit(&[0x68]).emit(&index.to_le_bytes()).emit(&[0xE9]).displacement(plt.address);
        }
    }

    fn lazy_target(plt: &Plt, entry_address: u64) -> u64 {
        if tracks_branches(plt.style) { plt.address } else { entry_address + 6 }
    }

    fn write_stub(code: &mut [u8], plt: &Plt, address: u64, slot: u64) {
        let mut out = Assembler { code, address, length: 0 };
        // Code of the large model calls a stub through a register.
        if tracks_branches(plt.style) {
            out.emit(&ENDBR64);
        }
        out.emit(&JUMP_FROM_RIP).displacement(slot);
    }
}

fn tracks_branches(style: PltStyle) -> bool {
    style.features & elf::GNU_PROPERTY_X86_FEATURE_1_IBT != 0
}

struct Assembler<'a> {
    code: &'a mut [u8],
    address: u64,
    length: usize,
}

impl Assembler<'_> {
    fn emit(&mut self, bytes: &[u8]) -> &mut Self {
        self.code[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
        self
    }

    /// Ends an instruction with the distance from its end to `target`.
    fn displacement(&mut self, target: u64) -> &mut Self {
        self.emit(&(target.wrapping_sub(self.address + self.length as u64 + 4) as u32).to_le_bytes())
    }
}

/// `length` bytes of code, from `lead` bytes before the relocated field.
fn window<'a>(site: &'a mut Site<'_>, lead: usize, length: usize) -> Result<&'a mut [u8], RelocationError> {
    let start = site.offset.checked_sub(lead).ok_or(RelocationError::OutsideSection)?;
    site.code.get_mut(start..).and_then(|rest| rest.get_mut(..length)).ok_or(RelocationError::OutsideSection)
}

/// Turns `mov`, `lea` or `add` of `x(%rip)` to a register into `mov` or `add` of `$x`.
fn to_immediate_operand(site: &mut Site<'_>) -> Result<(), RelocationError> {
    let register_bits = if site.relocation == R_X86_64_CODE_4_GOTPC32_TLSDESC { 0x44 } else { 0x04 };
    let [prefix, opcode @ (MOV | LEA | ADD), modrm] = window(site, 3, 3)? else {
        return Err(RelocationError::UnexpectedCode);
    };
    // The register moves from the `reg` field to the `r/m` field, and its high bits in the prefix move with it.
    *prefix = *prefix & !register_bits | (*prefix & register_bits) >> 2;
    *modrm = 0xC0 | *modrm >> 3 & 7;
    *opcode = if *opcode == ADD { 0x81 } else { MOV_IMMEDIATE };
    Ok(())
}

/// The `lea x(%rip), %rdi` and the call to `__tls_get_addr` after it, with the relocated field's offset in them.
fn tls_call_sequence<'a>(site: &'a mut Site<'_>, padded: bool) -> Result<(usize, &'a mut [u8]), RelocationError> {
    let (lead, length) = match (site.next_relocation, padded) {
        (Some(R_X86_64_PLTOFF64), _) => (3, 22),
        (Some(R_X86_64_PLT32 | R_X86_64_PC32 | R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX), true) => (4, 16),
        (Some(R_X86_64_PLT32 | R_X86_64_PC32), false) => (3, 12),
        (Some(R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX), false) => (3, 13),
        _ => return Err(RelocationError::UnexpectedCode),
    };
    let sequence = window(site, lead, length)?;
    if sequence[..lead].ends_with(&[0x48, LEA, 0x3D]) {
        Ok((lead, sequence))
    } else {
        Err(RelocationError::UnexpectedCode)
    }
}

fn fill_with_nops(code: &mut [u8]) {
    const NOPS: [&[u8]; 4] = [&[0x90], &[0x66, 0x90], &[0x0F, 0x1F, 0], &[0x0F, 0x1F, 0x40, 0]];
    for part in code.chunks_mut(NOPS.len()) {
        part.copy_from_slice(NOPS[part.len() - 1]);
    }
}
