//! Relocations of 32-bit Arm, with Thumb.
//!
//! The symbol of a Thumb function has its lowest bit set, so addresses computed from it say which instruction set they
//! lead to. A call becomes `bl` or `blx` by that bit, and a jump to the other set goes through a thunk.

mod abi;
mod operand;
pub mod plt;
pub mod thunks;

pub use abi::{Features, float_abi_clash, merge};
pub use operand::Operand;

use super::attributes::Abi;
use super::relocation::{DynamicKind, Field, Formula, load, relocations};
use super::target::{Arch, Plt, PltStyle, ThunkShape, Unsupported};
use Operand::*;
use ingot_linker_common::Machine;
use object::elf::*;

pub struct Arm;

// The ABI's present names.
const R_ARM_THM_CALL: u32 = R_ARM_THM_PC22;
const R_ARM_GOTOFF32: u32 = R_ARM_GOTOFF;
const R_ARM_BASE_PREL: u32 = R_ARM_GOTPC;
const R_ARM_GOT_BREL: u32 = R_ARM_GOT32;
const R_ARM_THM_JUMP11: u32 = R_ARM_THM_PC11;
const R_ARM_THM_JUMP8: u32 = R_ARM_THM_PC9;
const R_ARM_LDR_PC_G0: u32 = R_ARM_PC13;
const R_ARM_THM_ALU_ABS_G0_NC: u32 = 132;
const R_ARM_THM_ALU_ABS_G1_NC: u32 = 133;
const R_ARM_THM_ALU_ABS_G2_NC: u32 = 134;
const R_ARM_THM_ALU_ABS_G3: u32 = 135;

/// The thread pointer points at this many bytes of the C library's, which the executable's variables follow.
const THREAD_CONTROL_BLOCK: u64 = 8;

impl Arch for self::Arm {
    const MACHINE: Machine = Machine::Arm;
    const MAX_PAGE_SIZE: u64 = 64 << 10;
    const COMMON_PAGE_SIZE: u64 = 4096;
    const IMAGE_BASE: u64 = 0x1_0000;
    const TRAP: u8 = 0xD4;
    /// `mov r8, r8` twice. Only Thumb code leaves gaps.
    const NOP: [u8; 4] = [0xC0, 0x46, 0xC0, 0x46];
    const GOT_BASE_IS_PLT_SLOTS: bool = true;
    const RELAXES_TLS_CALLS: bool = false;
    const NEEDS_THUNKS: bool = true;

    fn interpreter(abi: &Abi) -> &'static [u8] {
        if abi.flags & EF_ARM_ABI_FLOAT_HARD != 0 { b"/lib/ld-linux-armhf.so.3" } else { b"/lib/ld-linux.so.3" }
    }

    // The two `TARGET` relocations have their meanings on Linux. Options may turn them into others before they get here.
    relocations! {
        R_ARM_NONE => None, Wrapping(0);
        R_ARM_V4BX => None, Wrapping(0);
        R_ARM_ABS32 => Absolute, Wrapping(4);
        R_ARM_TARGET1 => Absolute, Wrapping(4);
        R_ARM_ABS16 => Absolute, Either(2);
        R_ARM_ABS8 => Absolute, Either(1);
        R_ARM_REL32 => PcRelative, Wrapping(4);
        R_ARM_PREL31 => Call, Field::Arm(Prel31);
        R_ARM_CALL => Call, Field::Arm(Call);
        R_ARM_JUMP24 => Call, Field::Arm(Jump);
        R_ARM_PC24 => Call, Field::Arm(Jump);
        R_ARM_PLT32 => Call, Field::Arm(Jump);
        R_ARM_THM_CALL => Call, Field::Arm(ThumbCall);
        R_ARM_THM_JUMP24 => Call, Field::Arm(ThumbJump);
        R_ARM_THM_JUMP19 => Call, Field::Arm(ThumbConditionalJump);
        R_ARM_THM_JUMP11 => Call, Field::Arm(ThumbShortJump(11));
        R_ARM_THM_JUMP8 => Call, Field::Arm(ThumbShortJump(8));
        R_ARM_MOVW_ABS_NC => Absolute, Field::Arm(Move(0));
        R_ARM_MOVT_ABS => Absolute, Field::Arm(Move(16));
        R_ARM_MOVW_PREL_NC => PcRelative, Field::Arm(Move(0));
        R_ARM_MOVT_PREL => PcRelative, Field::Arm(Move(16));
        R_ARM_THM_MOVW_ABS_NC => Absolute, Field::Arm(ThumbMove(0));
        R_ARM_THM_MOVT_ABS => Absolute, Field::Arm(ThumbMove(16));
        R_ARM_THM_MOVW_PREL_NC => PcRelative, Field::Arm(ThumbMove(0));
        R_ARM_THM_MOVT_PREL => PcRelative, Field::Arm(ThumbMove(16));
        R_ARM_THM_ALU_ABS_G0_NC => Absolute, Field::Arm(ThumbByte(0));
        R_ARM_THM_ALU_ABS_G1_NC => Absolute, Field::Arm(ThumbByte(8));
        R_ARM_THM_ALU_ABS_G2_NC => Absolute, Field::Arm(ThumbByte(16));
        R_ARM_THM_ALU_ABS_G3 => Absolute, Field::Arm(ThumbByte(24));
        R_ARM_SBREL32 => FromStaticBase, Wrapping(4);
        R_ARM_MOVW_BREL_NC => FromStaticBase, Field::Arm(Move(0));
        R_ARM_MOVT_BREL => FromStaticBase, Field::Arm(Move(16));
        R_ARM_THM_MOVW_BREL_NC => FromStaticBase, Field::Arm(ThumbMove(0));
        R_ARM_THM_MOVT_BREL => FromStaticBase, Field::Arm(ThumbMove(16));
        R_ARM_LDR_PC_G0 => PcRelative, Field::Arm(Literal);
        R_ARM_ALU_PC_G0 => PcRelative, Field::Arm(Address);
        R_ARM_THM_PC8 => PcRelative, Field::Arm(ThumbShortLiteral);
        R_ARM_THM_PC12 => PcRelative, Field::Arm(ThumbLiteral);
        R_ARM_THM_ALU_PREL_11_0 => PcRelative, Field::Arm(ThumbAddress);
        R_ARM_GOTOFF32 => FromGotBase, Wrapping(4);
        R_ARM_BASE_PREL => GotBase, Wrapping(4);
        R_ARM_GOT_BREL => GotEntryFromGotBase, Wrapping(4);
        R_ARM_GOT_PREL => GotEntry, Wrapping(4);
        R_ARM_TARGET2 => GotEntry, Wrapping(4);
        R_ARM_TLS_GD32 => GeneralDynamic, Wrapping(4);
        R_ARM_TLS_LDM32 => LocalDynamic, Wrapping(4);
        R_ARM_TLS_LDO32 => ModuleOffset, Wrapping(4);
        R_ARM_TLS_IE32 => InitialExec, Wrapping(4);
        R_ARM_TLS_LE32 => LocalExec, Wrapping(4);
    }

    fn unsupported_feature(relocation: u32) -> Option<Unsupported> {
        match relocation {
            R_ARM_TLS_GOTDESC..=R_ARM_THM_TLS_CALL | R_ARM_THM_TLS_DESCSEQ16 | R_ARM_THM_TLS_DESCSEQ32 => {
                Some(Unsupported { feature: "TLS descriptors", remedy: "recompile with -mtls-dialect=gnu" })
            }
            R_ARM_ALU_PC_G0_NC..=R_ARM_LDC_SB_G2 => {
                Some(Unsupported { feature: "group relocations", remedy: "load the address with movw and movt" })
            }
            _ => None,
        }
    }

    fn dynamic_type(kind: DynamicKind) -> u32 {
        match kind {
            DynamicKind::Relative => R_ARM_RELATIVE,
            DynamicKind::Absolute => R_ARM_ABS32,
            DynamicKind::GotEntry => R_ARM_GLOB_DAT,
            DynamicKind::Copy => R_ARM_COPY,
            DynamicKind::Module => R_ARM_TLS_DTPMOD32,
            DynamicKind::ModuleOffset => R_ARM_TLS_DTPOFF32,
            DynamicKind::ThreadPointerOffset => R_ARM_TLS_TPOFF32,
            DynamicKind::Descriptor => R_ARM_TLS_DESC,
            DynamicKind::JumpSlot => R_ARM_JUMP_SLOT,
            DynamicKind::Ifunc => R_ARM_IRELATIVE,
        }
    }

    // The shortest branch that a thunk helps reaches 1 MiB.
    fn thunk_shape(abi: &Abi, is_position_independent: bool) -> ThunkShape {
        ThunkShape { size: thunks::size(abi.arm, is_position_independent), alignment: 4, spacing: 768 << 10 }
    }

    // Only a function's symbol tells its instruction set. For a mere label, the instruction is taken at its word.
    fn branch_destination(abi: &Abi, field: Field, instruction: &[u8], target: u64, is_function: bool) -> u64 {
        let address = target.wrapping_add(field.pipeline_offset());
        match field {
            _ if abi.arm.is_thumb_only => address | 1,
            Field::Arm(operand) if !is_function => {
                address & !1 | field.mode() ^ u64::from(operand.exchanges(instruction))
            }
            _ => address,
        }
    }

    fn needs_thunk(abi: &Abi, field: Field, from: u64, destination: u64) -> bool {
        let (reach, may_exchange): (i32, _) = match field {
            Field::Arm(Call) => (32 << 20, abi.arm.has_blx),
            Field::Arm(Jump) => (32 << 20, false),
            Field::Arm(ThumbCall) => (if abi.arm.has_long_calls { 16 << 20 } else { 4 << 20 }, abi.arm.has_blx),
            Field::Arm(ThumbJump) => (16 << 20, false),
            Field::Arm(ThumbConditionalJump) => (1 << 20, false),
            _ => return false,
        };
        let exchanges = destination & 1 != field.mode();
        let base = from.wrapping_add(field.pipeline_offset()) & if exchanges { !3 } else { !0 };
        let distance = (destination & !1).wrapping_sub(base) as i32;
        exchanges && !may_exchange || !(-reach..reach).contains(&distance)
    }

    fn thread_pointer(start: u64, _: u64, alignment: u64) -> u64 {
        start.wrapping_sub(THREAD_CONTROL_BLOCK.next_multiple_of(alignment))
    }

    fn plt_header_size(_: PltStyle) -> u64 {
        plt::HEADER_SIZE
    }

    fn plt_entry_size(_: PltStyle) -> u64 {
        plt::ENTRY_SIZE
    }

    fn stub_size(_: PltStyle) -> u64 {
        plt::ENTRY_SIZE
    }

    fn write_plt_header(code: &mut [u8], plt: &Plt) {
        plt::write_header(code, plt);
    }

    fn write_plt_entry(code: &mut [u8], plt: &Plt, _: u32, address: u64, slot: u64) {
        plt::write_entry(code, plt.style, address, slot);
    }

    fn lazy_target(plt: &Plt, _: u64) -> u64 {
        plt.address | u64::from(plt.style.is_thumb)
    }

    fn write_stub(code: &mut [u8], plt: &Plt, address: u64, slot: u64) {
        plt::write_entry(code, plt.style, address, slot);
    }
}

/// What a mapping symbol tells a disassembler about the bytes from it on.
#[derive(Clone, Copy)]
pub enum Mapping {
    Arm,
    Thumb,
    Data,
}

impl Mapping {
    pub fn name(self) -> &'static [u8] {
        match self {
            Self::Arm => b"$a",
            Self::Thumb => b"$t",
            Self::Data => b"$d",
        }
    }
}

/// The addend of a REL relocation. One that is unknown or lies outside its section is reported when it is applied.
pub fn implicit_addend(relocation: u32, bytes: &[u8], offset: usize) -> i64 {
    match Arm::describe(relocation) {
        None | Some((Formula::None, _)) => 0,
        Some((_, Field::Arm(operand))) => operand.read_addend(bytes, offset).unwrap_or(0),
        Some((_, Field::Either(1))) => (load(bytes, offset, 1).unwrap_or(0) as i8).into(),
        Some((_, Field::Either(2))) => (load(bytes, offset, 2).unwrap_or(0) as i16).into(),
        Some(_) => (load(bytes, offset, 4).unwrap_or(0) as i32).into(),
    }
}
