//! Relocations, relaxations and PLT code of the AArch64 psABI.

pub mod code;

use super::attributes::Abi;
use super::relocation::{DynamicKind, Field, Relaxation, Site, relocations};
use super::target::{Arch, Plt, PltStyle, ThunkShape};
use code::Assembler;
use ingot_linker_common::Machine;
use ingot_linker_common::RelocationError;
use ingot_linker_common::aarch64::Immediate::*;
use ingot_linker_common::aarch64::{LDR, OPERATION, branch_reaches, load_to_add, read_instruction};
use object::elf::*;

pub struct AArch64;

const R_AARCH64_PLT32: u32 = 314;
const R_AARCH64_GOTPCREL32: u32 = 315;
const DT_AARCH64_BTI_PLT: u32 = 0x7000_0001;
const DT_AARCH64_PAC_PLT: u32 = 0x7000_0003;
pub const DT_VARIANT_PCS: u32 = 0x7000_0005;
pub const STO_VARIANT_PCS: u8 = 0x80;

/// The thread pointer points at this many bytes of the C library's, which the executable's variables follow.
const THREAD_CONTROL_BLOCK: u64 = 16;

impl Arch for AArch64 {
    const MACHINE: Machine = Machine::AArch64;
    const MAX_PAGE_SIZE: u64 = 64 << 10;
    const COMMON_PAGE_SIZE: u64 = 4096;
    const IMAGE_BASE: u64 = 0x20_0000;
    const TRAP: u8 = 0;
    const NOP: [u8; 4] = code::NOP.to_le_bytes();
    const FEATURE_PROPERTY: Option<u32> = Some(GNU_PROPERTY_AARCH64_FEATURE_1_AND);
    const GOT_BASE_IS_PLT_SLOTS: bool = false;
    const RELAXES_TLS_CALLS: bool = false;
    const NEEDS_THUNKS: bool = true;

    fn interpreter(_: &Abi) -> &'static [u8] {
        b"/lib/ld-linux-aarch64.so.1"
    }

    // The low bits of an address count as relative to the place: like a distance, they are the same wherever the
    // output is loaded.
    relocations! {
        R_AARCH64_NONE => None, Word;
        R_AARCH64_ABS64 => Absolute, Word;
        R_AARCH64_ABS32 => Absolute, Either(4);
        R_AARCH64_ABS16 => Absolute, Either(2);
        R_AARCH64_PREL64 => PcRelative, Word;
        R_AARCH64_PREL32 => PcRelative, Either(4);
        R_AARCH64_PREL16 => PcRelative, Either(2);
        R_AARCH64_PLT32 => Call, Signed(4);
        R_AARCH64_GOTPCREL32 => GotEntry, Signed(4);
        R_AARCH64_GOTREL64 => FromGotBase, Word;
        R_AARCH64_GOTREL32 => FromGotBase, Signed(4);
        R_AARCH64_MOVW_UABS_G0 => Absolute, Instruction(Move(0));
        R_AARCH64_MOVW_UABS_G0_NC => Absolute, Instruction(MoveKeep(0));
        R_AARCH64_MOVW_UABS_G1 => Absolute, Instruction(Move(1));
        R_AARCH64_MOVW_UABS_G1_NC => Absolute, Instruction(MoveKeep(1));
        R_AARCH64_MOVW_UABS_G2 => Absolute, Instruction(Move(2));
        R_AARCH64_MOVW_UABS_G2_NC => Absolute, Instruction(MoveKeep(2));
        R_AARCH64_MOVW_UABS_G3 => Absolute, Instruction(MoveKeep(3));
        R_AARCH64_MOVW_SABS_G0 => Absolute, Instruction(MoveSigned(0));
        R_AARCH64_MOVW_SABS_G1 => Absolute, Instruction(MoveSigned(1));
        R_AARCH64_MOVW_SABS_G2 => Absolute, Instruction(MoveSigned(2));
        R_AARCH64_MOVW_PREL_G0 => PcRelative, Instruction(MoveSigned(0));
        R_AARCH64_MOVW_PREL_G0_NC => PcRelative, Instruction(MoveKeep(0));
        R_AARCH64_MOVW_PREL_G1 => PcRelative, Instruction(MoveSigned(1));
        R_AARCH64_MOVW_PREL_G1_NC => PcRelative, Instruction(MoveKeep(1));
        R_AARCH64_MOVW_PREL_G2 => PcRelative, Instruction(MoveSigned(2));
        R_AARCH64_MOVW_PREL_G2_NC => PcRelative, Instruction(MoveKeep(2));
        R_AARCH64_MOVW_PREL_G3 => PcRelative, Instruction(MoveSigned(3));
        R_AARCH64_LD_PREL_LO19 => PcRelative, Instruction(Words(19));
        R_AARCH64_ADR_PREL_LO21 => PcRelative, Instruction(Bytes);
        R_AARCH64_ADR_PREL_PG_HI21 => PcRelative, Instruction(Page);
        R_AARCH64_ADR_PREL_PG_HI21_NC => PcRelative, Instruction(AnyPage);
        R_AARCH64_ADD_ABS_LO12_NC => PcRelative, Instruction(InPage(0));
        R_AARCH64_LDST8_ABS_LO12_NC => PcRelative, Instruction(InPage(0));
        R_AARCH64_LDST16_ABS_LO12_NC => PcRelative, Instruction(InPage(1));
        R_AARCH64_LDST32_ABS_LO12_NC => PcRelative, Instruction(InPage(2));
        R_AARCH64_LDST64_ABS_LO12_NC => PcRelative, Instruction(InPage(3));
        R_AARCH64_LDST128_ABS_LO12_NC => PcRelative, Instruction(InPage(4));
        R_AARCH64_TSTBR14 => Call, Instruction(Words(14));
        R_AARCH64_CONDBR19 => Call, Instruction(Words(19));
        R_AARCH64_JUMP26 => Call, Instruction(Branch);
        R_AARCH64_CALL26 => Call, Instruction(Branch);
        R_AARCH64_GOT_LD_PREL19 => GotEntry, Instruction(Words(19));
        R_AARCH64_ADR_GOT_PAGE => GotEntry, Instruction(Page);
        R_AARCH64_LD64_GOT_LO12_NC => GotEntry, Instruction(InPage(3));
        R_AARCH64_LD64_GOTOFF_LO15 => GotEntryFromGotBase, Instruction(Offset(3));
        R_AARCH64_LD64_GOTPAGE_LO15 => GotEntryFromGotPage, Instruction(Offset(3));
        R_AARCH64_TLSGD_ADR_PREL21 => GeneralDynamic, Instruction(Bytes);
        R_AARCH64_TLSGD_ADR_PAGE21 => GeneralDynamic, Instruction(Page);
        R_AARCH64_TLSGD_ADD_LO12_NC => GeneralDynamic, Instruction(InPage(0));
        R_AARCH64_TLSLD_ADR_PREL21 => LocalDynamic, Instruction(Bytes);
        R_AARCH64_TLSLD_ADR_PAGE21 => LocalDynamic, Instruction(Page);
        R_AARCH64_TLSLD_ADD_LO12_NC => LocalDynamic, Instruction(InPage(0));
        R_AARCH64_TLSLD_ADD_DTPREL_HI12 => ModuleOffset, Instruction(High12);
        R_AARCH64_TLSLD_ADD_DTPREL_LO12 => ModuleOffset, Instruction(Offset(0));
        R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC => ModuleOffset, Instruction(Low12(0));
        R_AARCH64_TLS_DTPREL => ModuleOffset, Word;
        R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 => InitialExec, Instruction(Page);
        R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => InitialExec, Instruction(InPage(3));
        R_AARCH64_TLSIE_LD_GOTTPREL_PREL19 => InitialExec, Instruction(Words(19));
        R_AARCH64_TLSLE_MOVW_TPREL_G0 => LocalExec, Instruction(MoveSigned(0));
        R_AARCH64_TLSLE_MOVW_TPREL_G0_NC => LocalExec, Instruction(MoveKeep(0));
        R_AARCH64_TLSLE_MOVW_TPREL_G1 => LocalExec, Instruction(MoveSigned(1));
        R_AARCH64_TLSLE_MOVW_TPREL_G1_NC => LocalExec, Instruction(MoveKeep(1));
        R_AARCH64_TLSLE_MOVW_TPREL_G2 => LocalExec, Instruction(MoveSigned(2));
        R_AARCH64_TLSLE_ADD_TPREL_HI12 => LocalExec, Instruction(High12);
        R_AARCH64_TLSLE_ADD_TPREL_LO12 => LocalExec, Instruction(Offset(0));
        R_AARCH64_TLSLE_ADD_TPREL_LO12_NC => LocalExec, Instruction(Low12(0));
        R_AARCH64_TLSLE_LDST8_TPREL_LO12 => LocalExec, Instruction(Offset(0));
        R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC => LocalExec, Instruction(Low12(0));
        R_AARCH64_TLSLE_LDST16_TPREL_LO12 => LocalExec, Instruction(Offset(1));
        R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC => LocalExec, Instruction(Low12(1));
        R_AARCH64_TLSLE_LDST32_TPREL_LO12 => LocalExec, Instruction(Offset(2));
        R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC => LocalExec, Instruction(Low12(2));
        R_AARCH64_TLSLE_LDST64_TPREL_LO12 => LocalExec, Instruction(Offset(3));
        R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC => LocalExec, Instruction(Low12(3));
        R_AARCH64_TLSLE_LDST128_TPREL_LO12 => LocalExec, Instruction(Offset(4));
        R_AARCH64_TLSLE_LDST128_TPREL_LO12_NC => LocalExec, Instruction(Low12(4));
        R_AARCH64_TLSDESC_ADR_PAGE21 => Descriptor, Instruction(Page);
        R_AARCH64_TLSDESC_LD64_LO12 => Descriptor, Instruction(InPage(3));
        R_AARCH64_TLSDESC_ADD_LO12 => Descriptor, Instruction(InPage(0));
        R_AARCH64_TLSDESC_CALL => DescriptorCall, Word;
    }

    fn dynamic_type(kind: DynamicKind) -> u32 {
        match kind {
            DynamicKind::Relative => R_AARCH64_RELATIVE,
            DynamicKind::Absolute => R_AARCH64_ABS64,
            DynamicKind::GotEntry => R_AARCH64_GLOB_DAT,
            DynamicKind::Copy => R_AARCH64_COPY,
            DynamicKind::Module => R_AARCH64_TLS_DTPMOD,
            DynamicKind::ModuleOffset => R_AARCH64_TLS_DTPREL,
            DynamicKind::ThreadPointerOffset => R_AARCH64_TLS_TPREL,
            DynamicKind::Descriptor => R_AARCH64_TLSDESC,
            DynamicKind::JumpSlot => R_AARCH64_JUMP_SLOT,
            DynamicKind::Ifunc => R_AARCH64_IRELATIVE,
        }
    }

    // The answer must not depend on the code: the halves of an access may lie far apart, and need not pair up one
    // to one, so either all of a symbol's are rewritten or none.
    fn can_bypass_got(relocation: u32, _: &[u8], _: u64, addend: i64) -> bool {
        addend == 0
            && matches!(
                relocation,
                R_AARCH64_ADR_GOT_PAGE
                    | R_AARCH64_LD64_GOT_LO12_NC
                    | R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21
                    | R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC
            )
    }

    // A thunk may hold an address.
    fn thunk_shape(_: &Abi, _: bool) -> ThunkShape {
        ThunkShape { size: 16, alignment: 8, spacing: 96 << 20 }
    }

    fn needs_thunk(_: &Abi, field: Field, from: u64, destination: u64) -> bool {
        field == Field::Instruction(Branch) && !branch_reaches(from, destination)
    }

    fn relax(relaxation: Relaxation, site: Site<'_>, target: u64) -> Result<(), RelocationError> {
        let old = read_instruction(site.code, site.offset).ok_or(RelocationError::OutsideSection)?;
        let target = target.wrapping_add_signed(site.addend);
        let distance = target.wrapping_sub(site.address);
        let is_first = code::is_adrp(old);
        let is_last = matches!(site.relocation, R_AARCH64_TLSDESC_ADD_LO12 | R_AARCH64_TLSDESC_CALL);
        if !is_first && !is_last && old & OPERATION != LDR {
            return Err(RelocationError::UnexpectedCode);
        }
        // A descriptor's result is always in x0.
        let register = if relaxation == Relaxation::InitialToLocalExec { old & 31 } else { 0 };
        let (new, operand) = match (relaxation, is_first) {
            _ if is_last => (code::NOP, None),
            (Relaxation::BypassGot, true) => (old, Some((Page, distance))),
            (Relaxation::BypassGot, false) => (load_to_add(old)?, Some((InPage(0), distance))),
            (Relaxation::DescriptorToInitialExec, true) => (code::ADRP, Some((Page, distance))),
            (Relaxation::DescriptorToInitialExec, false) => (LDR, Some((InPage(3), distance))),
            (_, true) => (code::MOVZ_HIGH | register, Some((Move(1), target))),
            (_, false) => (code::MOVK | register, Some((MoveKeep(0), target))),
        };
        site.code[site.offset..][..4].copy_from_slice(&new.to_le_bytes());
        match operand {
            Some((immediate, value)) => immediate.write(site.code, site.offset, value, site.address),
            None => Ok(()),
        }
    }

    fn thread_pointer(start: u64, _: u64, alignment: u64) -> u64 {
        start.wrapping_sub(THREAD_CONTROL_BLOCK.next_multiple_of(alignment))
    }

    fn plt_header_size(_: PltStyle) -> u64 {
        32
    }

    fn plt_entry_size(style: PltStyle) -> u64 {
        if guards_branches(style) || style.signed { 24 } else { 16 }
    }

    fn stub_size(_: PltStyle) -> u64 {
        16
    }

    fn plt_tags(style: PltStyle) -> Vec<u32> {
        let mut tags = Vec::new();
        if guards_branches(style) {
            tags.push(DT_AARCH64_BTI_PLT);
        }
        if style.signed {
            tags.push(DT_AARCH64_PAC_PLT);
        }
        tags
    }

    fn write_plt_header(code: &mut [u8], plt: &Plt) {
        let mut out = Assembler::new(code, plt.address);
        out.landing_pad_if(guards_branches(plt.style)).emit(code::SAVE_X16_AND_X30);
        out.load_x17(plt.got_plt + 16).complete_x16(plt.got_plt + 16).emit(code::BR_X17);
    }

    fn write_plt_entry(code: &mut [u8], plt: &Plt, _: u32, address: u64, slot: u64) {
        let mut out = Assembler::new(code, address);
        out.landing_pad_if(guards_branches(plt.style)).load_x17(slot).complete_x16(slot);
        if plt.style.signed {
            out.emit(code::AUTIA1716);
        }
        out.emit(code::BR_X17);
    }

    fn lazy_target(plt: &Plt, _: u64) -> u64 {
        plt.address
    }

    fn write_stub(code: &mut [u8], plt: &Plt, address: u64, slot: u64) {
        Assembler::new(code, address).landing_pad_if(guards_branches(plt.style)).load_x17(slot).emit(code::BR_X17);
    }
}

/// Whether an indirect branch must land on a marked instruction.
pub fn guards_branches(style: PltStyle) -> bool {
    style.features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI != 0
}
