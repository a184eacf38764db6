//! Relocations and PLT code of RISC-V. Its relaxations delete bytes, and so are a phase of their own, `relax`.

mod abi;
mod operand;

pub use abi::merge;
pub use operand::Operand;

use super::attributes::Abi;
use super::relocation::{DynamicKind, Field, emit, relocations};
use super::target::{Arch, Plt, PltStyle, Unsupported};
use Operand::*;
use ingot_linker_common::Machine;
use object::elf::*;

/// With registers of this many bits.
pub struct RiscV<const XLEN: u32>;

const R_RISCV_GOT32_PCREL: u32 = 41;
const R_RISCV_PLT32: u32 = 59;
const R_RISCV_TLSDESC: u32 = 12;
const R_RISCV_TLSDESC_HI20: u32 = 62;
const R_RISCV_TLSDESC_CALL: u32 = 65;
const R_RISCV_VENDOR: u32 = 191;
pub const DT_VARIANT_CC: u32 = 0x7000_0001;

pub const NOP: u32 = 0x13;
const AUIPC_T2: u32 = 0x0000_0397;
const AUIPC_T3: u32 = 0x0000_0E17;
const JR_T3: u32 = 0x000E_0067;
/// `jalr t1, t3`
const CALL_T3: u32 = 0x000E_0367;
const T0: u32 = 5;
const T2: u32 = 7;
const T3: u32 = 28;

impl<const XLEN: u32> RiscV<XLEN> {
    const UPPER: Field = Field::RiscV(Upper { wraps: XLEN == 32 });
    const CALL: Field = Field::RiscV(Call { wraps: XLEN == 32 });

    /// `lw` or `ld`
    fn load_word(to: u32, base: u32, offset: u64) -> u32 {
        let width = if XLEN == 32 { 2 } else { 3 };
        low(base << 15 | width << 12 | to << 7 | 0x03, offset)
    }

    fn jump_through(code: &mut [u8], address: u64, slot: u64, jump: u32) {
        let distance = slot.wrapping_sub(address);
        emit(code, &[upper(AUIPC_T3, distance), Self::load_word(T3, T3, distance), jump, NOP]);
    }
}

/// Turns the `auipc` at an offset into `lui`, which counts from zero and not from its own address.
pub fn count_from_zero(code: &mut [u8], offset: usize) {
    const LUI_NOT_AUIPC: u8 = 0x20;
    if let Some(opcode) = code.get_mut(offset) {
        *opcode |= LUI_NOT_AUIPC;
    }
}

fn upper(instruction: u32, value: u64) -> u32 {
    Upper { wraps: true }.encode(instruction, value as i64).unwrap_or(0)
}

fn low(instruction: u32, value: u64) -> u32 {
    Low.encode(instruction, value as i64).unwrap_or(0)
}

impl<const XLEN: u32> Arch for RiscV<XLEN> {
    const MACHINE: Machine = if XLEN == 32 { Machine::RiscV32 } else { Machine::RiscV64 };
    const MAX_PAGE_SIZE: u64 = 4096;
    const COMMON_PAGE_SIZE: u64 = 4096;
    const IMAGE_BASE: u64 = 0x1_0000;
    const TRAP: u8 = 0;
    /// `c.nop` twice. Only compressed code leaves gaps.
    const NOP: [u8; 4] = [1, 0, 1, 0];
    const GOT_BASE_IS_PLT_SLOTS: bool = false;
    const RELAXES_TLS_CALLS: bool = false;
    const MODULE_OFFSET_BIAS: u64 = 0x800;
    const RESERVED_PLT_SLOTS: usize = 2;

    fn interpreter(abi: &Abi) -> &'static [u8] {
        match (XLEN, abi.flags & EF_RISCV_FLOAT_ABI) {
            (32, EF_RISCV_FLOAT_ABI_SOFT) => b"/lib/ld-linux-riscv32-ilp32.so.1",
            (32, _) => b"/lib/ld-linux-riscv32-ilp32d.so.1",
            (_, EF_RISCV_FLOAT_ABI_SOFT) => b"/lib/ld-linux-riscv64-lp64.so.1",
            _ => b"/lib/ld-linux-riscv64-lp64d.so.1",
        }
    }

    relocations! {
        R_RISCV_NONE => None, Wrapping(0);
        R_RISCV_RELAX => None, Wrapping(0);
        R_RISCV_ALIGN => None, Wrapping(0);
        R_RISCV_TPREL_ADD => None, Wrapping(0);
        R_RISCV_32 => Absolute, if XLEN == 32 { Wrapping(4) } else { Either(4) };
        R_RISCV_64 => Absolute, Word;
        R_RISCV_32_PCREL => PcRelative, Signed(4);
        R_RISCV_PLT32 => Call, Signed(4);
        R_RISCV_GOT32_PCREL => GotEntry, Signed(4);
        R_RISCV_BRANCH => Call, Field::RiscV(Branch);
        R_RISCV_JAL => Call, Field::RiscV(Jump);
        R_RISCV_RVC_BRANCH => Call, Field::RiscV(ShortBranch);
        R_RISCV_RVC_JUMP => Call, Field::RiscV(ShortJump);
        R_RISCV_CALL => Call, Self::CALL;
        R_RISCV_CALL_PLT => Call, Self::CALL;
        R_RISCV_HI20 => Absolute, Self::UPPER;
        R_RISCV_RVC_LUI => Absolute, Field::RiscV(ShortUpper);
        R_RISCV_LO12_I => Absolute, Field::RiscV(Low);
        R_RISCV_LO12_S => Absolute, Field::RiscV(LowOfStore);
        R_RISCV_GPREL_I => FromGlobalPointer, Field::RiscV(Low);
        R_RISCV_GPREL_S => FromGlobalPointer, Field::RiscV(LowOfStore);
        R_RISCV_PCREL_HI20 => PcRelative, Self::UPPER;
        R_RISCV_GOT_HI20 => GotEntry, Self::UPPER;
        R_RISCV_TLS_GOT_HI20 => InitialExec, Self::UPPER;
        R_RISCV_TLS_GD_HI20 => GeneralDynamic, Self::UPPER;
        R_RISCV_PCREL_LO12_I => LowPart, Field::RiscV(Low);
        R_RISCV_PCREL_LO12_S => LowPart, Field::RiscV(LowOfStore);
        R_RISCV_TPREL_HI20 => LocalExec, Self::UPPER;
        R_RISCV_TPREL_LO12_I => LocalExec, Field::RiscV(Low);
        R_RISCV_TPREL_LO12_S => LocalExec, Field::RiscV(LowOfStore);
        R_RISCV_TLS_DTPREL32 => ModuleOffset, Wrapping(4);
        R_RISCV_TLS_DTPREL64 => ModuleOffset, Word;
        R_RISCV_SET6 => Label, Field::RiscV(Set(6));
        R_RISCV_SET8 => Label, Field::RiscV(Set(8));
        R_RISCV_SET16 => Label, Field::RiscV(Set(16));
        R_RISCV_SET32 => Label, Field::RiscV(Set(32));
        R_RISCV_ADD8 => Label, Field::RiscV(Add(8));
        R_RISCV_ADD16 => Label, Field::RiscV(Add(16));
        R_RISCV_ADD32 => Label, Field::RiscV(Add(32));
        R_RISCV_ADD64 => Label, Field::RiscV(Add(64));
        R_RISCV_SUB6 => Label, Field::RiscV(Subtract(6));
        R_RISCV_SUB8 => Label, Field::RiscV(Subtract(8));
        R_RISCV_SUB16 => Label, Field::RiscV(Subtract(16));
        R_RISCV_SUB32 => Label, Field::RiscV(Subtract(32));
        R_RISCV_SUB64 => Label, Field::RiscV(Subtract(64));
        R_RISCV_SET_ULEB128 => Label, Field::RiscV(SetUleb128);
        R_RISCV_SUB_ULEB128 => Label, Field::RiscV(SubtractUleb128);
    }

    fn unsupported_feature(relocation: u32) -> Option<Unsupported> {
        match relocation {
            R_RISCV_TLSDESC_HI20..=R_RISCV_TLSDESC_CALL => {
                Some(Unsupported { feature: "TLS descriptors", remedy: "recompile with -mtls-dialect=trad" })
            }
            R_RISCV_VENDOR..=255 => Some(Unsupported {
                feature: "vendors' relocations",
                remedy: "recompile without the vendor's extensions",
            }),
            _ => None,
        }
    }

    fn dynamic_type(kind: DynamicKind) -> u32 {
        let by_width = |narrow, wide| if XLEN == 32 { narrow } else { wide };
        match kind {
            DynamicKind::Relative => R_RISCV_RELATIVE,
            DynamicKind::Absolute | DynamicKind::GotEntry => by_width(R_RISCV_32, R_RISCV_64),
            DynamicKind::Copy => R_RISCV_COPY,
            DynamicKind::Module => by_width(R_RISCV_TLS_DTPMOD32, R_RISCV_TLS_DTPMOD64),
            DynamicKind::ModuleOffset => by_width(R_RISCV_TLS_DTPREL32, R_RISCV_TLS_DTPREL64),
            DynamicKind::ThreadPointerOffset => by_width(R_RISCV_TLS_TPREL32, R_RISCV_TLS_TPREL64),
            DynamicKind::Descriptor => R_RISCV_TLSDESC,
            DynamicKind::JumpSlot => R_RISCV_JUMP_SLOT,
            DynamicKind::Ifunc => R_RISCV_IRELATIVE,
        }
    }

    fn thread_pointer(start: u64, _: u64, _: u64) -> u64 {
        start
    }

    fn plt_header_size(_: PltStyle) -> u64 {
        32
    }

    fn plt_entry_size(_: PltStyle) -> u64 {
        16
    }

    fn stub_size(_: PltStyle) -> u64 {
        16
    }

    // An entry arrives with the header's address in t3 and its own, plus 12, in t1. The loader wants the offset of the
    // entry's slot in t1, and its own second slot's contents in t0.
    fn write_plt_header(code: &mut [u8], plt: &Plt) {
        let distance = plt.got_plt.wrapping_sub(plt.address);
        let word = Self::FORMAT.word;
        let instructions = [
            upper(AUIPC_T2, distance),
            0x41C3_0333, // sub t1, t1, t3
            Self::load_word(T3, T2, distance),
            low(0x0003_0313, (32 + 12_u64).wrapping_neg()), // addi t1, t1
            low(0x0003_8293, distance),                     // addi t0, t2
            low(0x0003_5313, (16 / word).ilog2().into()),   // srli t1, t1
            Self::load_word(T0, T0, word),
            JR_T3,
        ];
        emit(code, &instructions);
    }

    fn write_plt_entry(code: &mut [u8], _: &Plt, _: u32, address: u64, slot: u64) {
        Self::jump_through(code, address, slot, CALL_T3);
    }

    fn lazy_target(plt: &Plt, _: u64) -> u64 {
        plt.address
    }

    fn write_stub(code: &mut [u8], _: &Plt, address: u64, slot: u64) {
        Self::jump_through(code, address, slot, JR_T3);
    }
}
