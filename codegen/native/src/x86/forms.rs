//! The table of x86-64 instructions that have a ModRM byte. The encoder and its test know them only from here.

use crate::lir::Ty::{self, I8, I16, I32, I64};

/// What the `reg` field of ModRM holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// A part of the opcode.
    Digit(u8),
    Int,
    Xmm,
}

/// What the `r/m` field names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rm {
    /// A register or memory of the instruction's size.
    Int,
    /// The same, of this size.
    Sized(Ty),
    /// Memory of the instruction's size.
    Memory,
    /// A vector register, or this many bytes of memory. With none, it must be a register.
    Xmm(u8),
    /// Memory that is not accessed as a value.
    Address,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extra {
    None,
    /// The `r/m` operand is written first.
    Stores,
    Byte,
    /// An immediate of the instruction's size, but of at most 32 bits.
    Immediate,
    /// The count is `cl`, or one.
    Cl,
    One,
}

#[derive(Debug, PartialEq)]
pub struct Form {
    pub name: &'static str,
    /// Zero for none.
    pub prefix: u8,
    /// For `I8`, the last byte is one less.
    pub opcode: &'static [u8],
    pub field: Field,
    pub rm: Rm,
    pub extra: Extra,
    /// `I32` stands for an instruction that has only one size.
    pub sizes: &'static [Ty],
}

const ALL: &[Ty] = &[I8, I16, I32, I64];
const WORDS: &[Ty] = &[I16, I32, I64];
const WIDE: &[Ty] = &[I32, I64];
const ONE: &[Ty] = &[I32];

/// Each row is `CONSTANT = "mnemonic" prefix [opcode] field, r/m, extra, sizes`.
macro_rules! forms {
    ($($constant:ident = $name:literal $prefix:literal $opcode:tt $field:expr, $rm:expr, $extra:ident, $sizes:expr;)*) => {
        $(pub const $constant: &Form = {
            #[allow(unused_imports)]
            use Field::*;
            &Form { name: $name, prefix: $prefix, opcode: &$opcode, field: $field, rm: $rm, extra: Extra::$extra, sizes: $sizes }
        };)*

        #[cfg(test)]
        pub const FORMS: &[&Form] = &[$($constant),*];
    };
}

forms! {
    MOV_LOAD   = "mov"        0x00 [0x8B]             Int,      Rm::Int,        None,      ALL;
    MOV_STORE  = "mov"        0x00 [0x89]             Int,      Rm::Int,        Stores,    ALL;
    MOV_IMM    = "mov"        0x00 [0xC7]             Digit(0), Rm::Int,        Immediate, ALL;
    MOVZX_8    = "movzx"      0x00 [0x0F, 0xB6]       Int,      Rm::Sized(I8),  None,      ONE;
    MOVZX_16   = "movzx"      0x00 [0x0F, 0xB7]       Int,      Rm::Sized(I16), None,      ONE;
    MOVSX_8    = "movsx"      0x00 [0x0F, 0xBE]       Int,      Rm::Sized(I8),  None,      WIDE;
    MOVSX_16   = "movsx"      0x00 [0x0F, 0xBF]       Int,      Rm::Sized(I16), None,      WIDE;
    MOVSX_32   = "movsxd"     0x00 [0x63]             Int,      Rm::Sized(I32), None,      &[I64];
    LEA        = "lea"        0x00 [0x8D]             Int,      Rm::Address,    None,      WIDE;
    XCHG       = "xchg"       0x00 [0x87]             Int,      Rm::Int,        Stores,    ALL;
    XADD       = "xadd"       0x00 [0x0F, 0xC1]       Int,      Rm::Memory,     Stores,    ALL;
    CMPXCHG    = "cmpxchg"    0x00 [0x0F, 0xB1]       Int,      Rm::Memory,     Stores,    ALL;
    TEST       = "test"       0x00 [0x85]             Int,      Rm::Int,        Stores,    ALL;
    TEST_IMM   = "test"       0x00 [0xF7]             Digit(0), Rm::Int,        Immediate, ALL;
    BT         = "bt"         0x00 [0x0F, 0xA3]       Int,      Rm::Int,        Stores,    WIDE;
    BT_IMM     = "bt"         0x00 [0x0F, 0xBA]       Digit(4), Rm::Int,        Byte,      WIDE;
    INC        = "inc"        0x00 [0xFF]             Digit(0), Rm::Int,        None,      ALL;
    DEC        = "dec"        0x00 [0xFF]             Digit(1), Rm::Int,        None,      ALL;
    NOT        = "not"        0x00 [0xF7]             Digit(2), Rm::Int,        None,      WIDE;
    NEG        = "neg"        0x00 [0xF7]             Digit(3), Rm::Int,        None,      WIDE;
    MUL_WIDE   = "mul"        0x00 [0xF7]             Digit(4), Rm::Int,        None,      WIDE;
    IMUL_WIDE  = "imul"       0x00 [0xF7]             Digit(5), Rm::Int,        None,      WIDE;
    DIV        = "div"        0x00 [0xF7]             Digit(6), Rm::Int,        None,      WIDE;
    IDIV       = "idiv"       0x00 [0xF7]             Digit(7), Rm::Int,        None,      WIDE;
    IMUL       = "imul"       0x00 [0x0F, 0xAF]       Int,      Rm::Int,        None,      WIDE;
    IMUL_BYTE  = "imul"       0x00 [0x6B]             Int,      Rm::Int,        Byte,      WIDE;
    IMUL_IMM   = "imul"       0x00 [0x69]             Int,      Rm::Int,        Immediate, WIDE;
    BSR        = "bsr"        0x00 [0x0F, 0xBD]       Int,      Rm::Int,        None,      WIDE;
    TZCNT      = "tzcnt"      0xF3 [0x0F, 0xBC]       Int,      Rm::Int,        None,      WIDE;
    POPCNT     = "popcnt"     0xF3 [0x0F, 0xB8]       Int,      Rm::Int,        None,      WIDE;
    CALL       = "call"       0x00 [0xFF]             Digit(2), Rm::Sized(I64), None,      ONE;
    JMP        = "jmp"        0x00 [0xFF]             Digit(4), Rm::Sized(I64), None,      ONE;
    PREFETCH_0 = "prefetchnta" 0x00 [0x0F, 0x18]      Digit(0), Rm::Address,    None,      ONE;
    PREFETCH_1 = "prefetcht2" 0x00 [0x0F, 0x18]       Digit(3), Rm::Address,    None,      ONE;
    PREFETCH_2 = "prefetcht1" 0x00 [0x0F, 0x18]       Digit(2), Rm::Address,    None,      ONE;
    PREFETCH_3 = "prefetcht0" 0x00 [0x0F, 0x18]       Digit(1), Rm::Address,    None,      ONE;

    MOVSS_LOAD   = "movss"    0xF3 [0x0F, 0x10]       Xmm,      Rm::Xmm(4),     None,      ONE;
    MOVSS_STORE  = "movss"    0xF3 [0x0F, 0x11]       Xmm,      Rm::Xmm(4),     Stores,    ONE;
    MOVSD_LOAD   = "movsd"    0xF2 [0x0F, 0x10]       Xmm,      Rm::Xmm(8),     None,      ONE;
    MOVSD_STORE  = "movsd"    0xF2 [0x0F, 0x11]       Xmm,      Rm::Xmm(8),     Stores,    ONE;
    MOVUPS_LOAD  = "movups"   0x00 [0x0F, 0x10]       Xmm,      Rm::Xmm(16),    None,      ONE;
    MOVUPS_STORE = "movups"   0x00 [0x0F, 0x11]       Xmm,      Rm::Xmm(16),    Stores,    ONE;
    MOVAPS     = "movaps"     0x00 [0x0F, 0x28]       Xmm,      Rm::Xmm(16),    None,      ONE;
    MOVD_IN    = "movd"       0x66 [0x0F, 0x6E]       Xmm,      Rm::Int,        None,      ONE;
    MOVD_OUT   = "movd"       0x66 [0x0F, 0x7E]       Xmm,      Rm::Int,        Stores,    ONE;
    MOVQ_IN    = "movq"       0x66 [0x0F, 0x6E]       Xmm,      Rm::Int,        None,      &[I64];
    MOVQ_OUT   = "movq"       0x66 [0x0F, 0x7E]       Xmm,      Rm::Int,        Stores,    &[I64];
    ANDPS      = "andps"      0x00 [0x0F, 0x54]       Xmm,      Rm::Xmm(16),    None,      ONE;
    ANDNPS     = "andnps"     0x00 [0x0F, 0x55]       Xmm,      Rm::Xmm(16),    None,      ONE;
    ORPS       = "orps"       0x00 [0x0F, 0x56]       Xmm,      Rm::Xmm(16),    None,      ONE;
    XORPS      = "xorps"      0x00 [0x0F, 0x57]       Xmm,      Rm::Xmm(16),    None,      ONE;
    UCOMISS    = "ucomiss"    0x00 [0x0F, 0x2E]       Xmm,      Rm::Xmm(4),     None,      ONE;
    UCOMISD    = "ucomisd"    0x66 [0x0F, 0x2E]       Xmm,      Rm::Xmm(8),     None,      ONE;
    CMPSS      = "cmpss"      0xF3 [0x0F, 0xC2]       Xmm,      Rm::Xmm(4),     Byte,      ONE;
    CMPSD      = "cmpsd"      0xF2 [0x0F, 0xC2]       Xmm,      Rm::Xmm(8),     Byte,      ONE;
    SQRTSS     = "sqrtss"     0xF3 [0x0F, 0x51]       Xmm,      Rm::Xmm(4),     None,      ONE;
    SQRTSD     = "sqrtsd"     0xF2 [0x0F, 0x51]       Xmm,      Rm::Xmm(8),     None,      ONE;
    ADDSS      = "addss"      0xF3 [0x0F, 0x58]       Xmm,      Rm::Xmm(4),     None,      ONE;
    ADDSD      = "addsd"      0xF2 [0x0F, 0x58]       Xmm,      Rm::Xmm(8),     None,      ONE;
    ADDPS      = "addps"      0x00 [0x0F, 0x58]       Xmm,      Rm::Xmm(16),    None,      ONE;
    ADDPD      = "addpd"      0x66 [0x0F, 0x58]       Xmm,      Rm::Xmm(16),    None,      ONE;
    MULSS      = "mulss"      0xF3 [0x0F, 0x59]       Xmm,      Rm::Xmm(4),     None,      ONE;
    MULSD      = "mulsd"      0xF2 [0x0F, 0x59]       Xmm,      Rm::Xmm(8),     None,      ONE;
    MULPS      = "mulps"      0x00 [0x0F, 0x59]       Xmm,      Rm::Xmm(16),    None,      ONE;
    MULPD      = "mulpd"      0x66 [0x0F, 0x59]       Xmm,      Rm::Xmm(16),    None,      ONE;
    SUBSS      = "subss"      0xF3 [0x0F, 0x5C]       Xmm,      Rm::Xmm(4),     None,      ONE;
    SUBSD      = "subsd"      0xF2 [0x0F, 0x5C]       Xmm,      Rm::Xmm(8),     None,      ONE;
    SUBPS      = "subps"      0x00 [0x0F, 0x5C]       Xmm,      Rm::Xmm(16),    None,      ONE;
    SUBPD      = "subpd"      0x66 [0x0F, 0x5C]       Xmm,      Rm::Xmm(16),    None,      ONE;
    DIVSS      = "divss"      0xF3 [0x0F, 0x5E]       Xmm,      Rm::Xmm(4),     None,      ONE;
    DIVSD      = "divsd"      0xF2 [0x0F, 0x5E]       Xmm,      Rm::Xmm(8),     None,      ONE;
    DIVPS      = "divps"      0x00 [0x0F, 0x5E]       Xmm,      Rm::Xmm(16),    None,      ONE;
    DIVPD      = "divpd"      0x66 [0x0F, 0x5E]       Xmm,      Rm::Xmm(16),    None,      ONE;
    MINSS      = "minss"      0xF3 [0x0F, 0x5D]       Xmm,      Rm::Xmm(4),     None,      ONE;
    MINSD      = "minsd"      0xF2 [0x0F, 0x5D]       Xmm,      Rm::Xmm(8),     None,      ONE;
    MAXSS      = "maxss"      0xF3 [0x0F, 0x5F]       Xmm,      Rm::Xmm(4),     None,      ONE;
    MAXSD      = "maxsd"      0xF2 [0x0F, 0x5F]       Xmm,      Rm::Xmm(8),     None,      ONE;
    ROUNDSS    = "roundss"    0x66 [0x0F, 0x3A, 0x0A] Xmm,      Rm::Xmm(4),     Byte,      ONE;
    ROUNDSD    = "roundsd"    0x66 [0x0F, 0x3A, 0x0B] Xmm,      Rm::Xmm(8),     Byte,      ONE;
    CVTSS2SD   = "cvtss2sd"   0xF3 [0x0F, 0x5A]       Xmm,      Rm::Xmm(4),     None,      ONE;
    CVTSD2SS   = "cvtsd2ss"   0xF2 [0x0F, 0x5A]       Xmm,      Rm::Xmm(8),     None,      ONE;
    CVTSI2SS   = "cvtsi2ss"   0xF3 [0x0F, 0x2A]       Xmm,      Rm::Int,        None,      WIDE;
    CVTSI2SD   = "cvtsi2sd"   0xF2 [0x0F, 0x2A]       Xmm,      Rm::Int,        None,      WIDE;
    CVTSS2SI   = "cvtss2si"   0xF3 [0x0F, 0x2D]       Int,      Rm::Xmm(4),     None,      WIDE;
    CVTSD2SI   = "cvtsd2si"   0xF2 [0x0F, 0x2D]       Int,      Rm::Xmm(8),     None,      WIDE;
    CVTTSS2SI  = "cvttss2si"  0xF3 [0x0F, 0x2C]       Int,      Rm::Xmm(4),     None,      WIDE;
    CVTTSD2SI  = "cvttsd2si"  0xF2 [0x0F, 0x2C]       Int,      Rm::Xmm(8),     None,      WIDE;

    PADDB      = "paddb"      0x66 [0x0F, 0xFC]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PADDW      = "paddw"      0x66 [0x0F, 0xFD]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PADDD      = "paddd"      0x66 [0x0F, 0xFE]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PADDQ      = "paddq"      0x66 [0x0F, 0xD4]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PSUBB      = "psubb"      0x66 [0x0F, 0xF8]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PSUBW      = "psubw"      0x66 [0x0F, 0xF9]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PSUBD      = "psubd"      0x66 [0x0F, 0xFA]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PSUBQ      = "psubq"      0x66 [0x0F, 0xFB]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PMULLW     = "pmullw"     0x66 [0x0F, 0xD5]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PCMPEQB    = "pcmpeqb"    0x66 [0x0F, 0x74]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PCMPEQW    = "pcmpeqw"    0x66 [0x0F, 0x75]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PCMPEQD    = "pcmpeqd"    0x66 [0x0F, 0x76]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PCMPGTB    = "pcmpgtb"    0x66 [0x0F, 0x64]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PCMPGTW    = "pcmpgtw"    0x66 [0x0F, 0x65]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PCMPGTD    = "pcmpgtd"    0x66 [0x0F, 0x66]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PSLLW      = "psllw"      0x66 [0x0F, 0x71]       Digit(6), Rm::Xmm(0),     Byte,      ONE;
    PSLLD      = "pslld"      0x66 [0x0F, 0x72]       Digit(6), Rm::Xmm(0),     Byte,      ONE;
    PSLLQ      = "psllq"      0x66 [0x0F, 0x73]       Digit(6), Rm::Xmm(0),     Byte,      ONE;
    PSRLW      = "psrlw"      0x66 [0x0F, 0x71]       Digit(2), Rm::Xmm(0),     Byte,      ONE;
    PSRLD      = "psrld"      0x66 [0x0F, 0x72]       Digit(2), Rm::Xmm(0),     Byte,      ONE;
    PSRLQ      = "psrlq"      0x66 [0x0F, 0x73]       Digit(2), Rm::Xmm(0),     Byte,      ONE;
    PSRAW      = "psraw"      0x66 [0x0F, 0x71]       Digit(4), Rm::Xmm(0),     Byte,      ONE;
    PSRAD      = "psrad"      0x66 [0x0F, 0x72]       Digit(4), Rm::Xmm(0),     Byte,      ONE;
    PACKSSWB   = "packsswb"   0x66 [0x0F, 0x63]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PUNPCKLBW  = "punpcklbw"  0x66 [0x0F, 0x60]       Xmm,      Rm::Xmm(16),    None,      ONE;
    UNPCKLPS   = "unpcklps"   0x00 [0x0F, 0x14]       Xmm,      Rm::Xmm(16),    None,      ONE;
    UNPCKLPD   = "unpcklpd"   0x66 [0x0F, 0x14]       Xmm,      Rm::Xmm(16),    None,      ONE;
    PSHUFD     = "pshufd"     0x66 [0x0F, 0x70]       Xmm,      Rm::Xmm(16),    Byte,      ONE;
    PSHUFLW    = "pshuflw"    0xF2 [0x0F, 0x70]       Xmm,      Rm::Xmm(16),    Byte,      ONE;
    PMOVMSKB   = "pmovmskb"   0x66 [0x0F, 0xD7]       Int,      Rm::Xmm(0),     None,      ONE;
    MOVMSKPS   = "movmskps"   0x00 [0x0F, 0x50]       Int,      Rm::Xmm(0),     None,      ONE;
    MOVMSKPD   = "movmskpd"   0x66 [0x0F, 0x50]       Int,      Rm::Xmm(0),     None,      ONE;
}

const fn form(name: &'static str, opcode: &'static [u8], field: Field, extra: Extra, sizes: &'static [Ty]) -> Form {
    Form { name, prefix: 0, opcode, field, rm: Rm::Int, extra, sizes }
}

/// The forms of one arithmetic operation.
#[derive(Debug, PartialEq)]
pub struct Alu {
    pub load: Form,
    pub store: Form,
    pub byte: Form,
    pub immediate: Form,
    /// The opcode for an immediate and the accumulator.
    pub accumulator: u8,
}

/// Those of one shift.
#[derive(Debug, PartialEq)]
pub struct Shift {
    pub by_one: Form,
    pub by_byte: Form,
    pub by_cl: Form,
}

macro_rules! families {
    (alu: $($alu:ident = $alu_name:literal $code:literal),*; shifts: $($shift:ident = $shift_name:literal $digit:literal),*;) => {
        $(pub const $alu: &Alu = &Alu {
            load: form($alu_name, &[$code * 8 + 3], Field::Int, Extra::None, ALL),
            store: form($alu_name, &[$code * 8 + 1], Field::Int, Extra::Stores, ALL),
            byte: form($alu_name, &[0x83], Field::Digit($code), Extra::Byte, WORDS),
            immediate: form($alu_name, &[0x81], Field::Digit($code), Extra::Immediate, ALL),
            accumulator: $code * 8 + 5,
        };)*
        $(pub const $shift: &Shift = &Shift {
            by_one: form($shift_name, &[0xD1], Field::Digit($digit), Extra::One, WIDE),
            by_byte: form($shift_name, &[0xC1], Field::Digit($digit), Extra::Byte, WIDE),
            by_cl: form($shift_name, &[0xD3], Field::Digit($digit), Extra::Cl, WIDE),
        };)*

        #[cfg(test)]
        pub const ALUS: &[&Alu] = &[$($alu),*];
        #[cfg(test)]
        pub const SHIFTS: &[&Shift] = &[$($shift),*];
    };
}

families! {
    alu: ADD = "add" 0, OR = "or" 1, ADC = "adc" 2, SBB = "sbb" 3, AND = "and" 4, SUB = "sub" 5, XOR = "xor" 6, CMP = "cmp" 7;
    shifts: ROL = "rol" 0, ROR = "ror" 1, SHL = "shl" 4, SHR = "shr" 5, SAR = "sar" 7;
}

macro_rules! conditions {
    ($($code:literal $suffix:literal),*) => {
        /// For each condition code.
        pub const CMOV: [Form; 16] =
            [$(form(concat!("cmov", $suffix), &[0x0F, 0x40 + $code], Field::Int, Extra::None, WIDE)),*];
        pub const SET: [Form; 16] = [$(Form {
            rm: Rm::Sized(I8),
            ..form(concat!("set", $suffix), &[0x0F, 0x90 + $code], Field::Digit(0), Extra::None, ONE)
        }),*];
    };
}

conditions!(0 "o", 1 "no", 2 "b", 3 "ae", 4 "e", 5 "ne", 6 "be", 7 "a", 8 "s", 9 "ns", 10 "p", 11 "np", 12 "l", 13 "ge", 14 "le", 15 "g");

impl Form {
    /// The type of the operands, for an instruction of this size.
    pub fn operand_type(&self, size: Ty) -> Ty {
        match self.rm {
            Rm::Xmm(4) => Ty::F32,
            Rm::Xmm(8) => Ty::F64,
            Rm::Xmm(_) => Ty::V128,
            _ => size,
        }
    }
}
