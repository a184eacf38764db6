//! The table of AArch64 instructions. The encoder and its test know them only from here.
//!
//! In a form's text, `%N` is operand N as an integer register of the instruction's size, `$N` as a floating-point one,
//! and `#N` its bare number. Immediates are shown as zero, and are put in by the functions of `encode`.

use crate::lir::Ty;

#[derive(Debug, PartialEq)]
pub struct Form {
    #[cfg_attr(not(test), allow(dead_code))]
    pub text: &'static str,
    pub word: u32,
    /// The lowest bit of each operand's field.
    pub fields: &'static [u8],
    /// What makes it work on 64 bits.
    pub wide: u32,
}

impl Form {
    pub fn sized(&self, ty: Ty) -> u32 {
        self.word | if ty.bytes() == 8 { self.wide } else { 0 }
    }
}

const SF: u32 = 1 << 31;
const BITFIELD: u32 = 1 << 31 | 1 << 22;
/// The bit for `double`, in a form that also has an integer's size.
pub const DOUBLE: u32 = 1 << 22;

macro_rules! forms {
    ($($constant:ident = $text:literal $word:literal $fields:tt $wide:expr;)*) => {
        $(pub const $constant: &Form = &Form { text: $text, word: $word, fields: &$fields, wide: $wide };)*

        #[cfg(test)]
        pub const FORMS: &[&Form] = &[$($constant),*];
    };
}

forms! {
    ADD       = "add %0, %1, %2"              0x0B00_0000 [0, 5, 16]     SF;
    SUB       = "sub %0, %1, %2"              0x4B00_0000 [0, 5, 16]     SF;
    NEG       = "neg %0, %1"                  0x4B00_03E0 [0, 16]        SF;
    AND       = "and %0, %1, %2"              0x0A00_0000 [0, 5, 16]     SF;
    ORR       = "orr %0, %1, %2"              0x2A00_0000 [0, 5, 16]     SF;
    EOR       = "eor %0, %1, %2"              0x4A00_0000 [0, 5, 16]     SF;
    BIC       = "bic %0, %1, %2"              0x0A20_0000 [0, 5, 16]     SF;
    MOV       = "mov %0, %1"                  0x2A00_03E0 [0, 16]        SF;
    MVN       = "mvn %0, %1"                  0x2A20_03E0 [0, 16]        SF;
    ADD_IMM   = "add %0, %1, 0"               0x1100_0000 [0, 5]         SF;
    SUB_IMM   = "sub %0, %1, 0"               0x5100_0000 [0, 5]         SF;
    AND_IMM   = "and %0, %1, 1"               0x1200_0000 [0, 5]         SF;
    ORR_IMM   = "orr %0, %1, 1"               0x3200_0000 [0, 5]         SF;
    EOR_IMM   = "eor %0, %1, 1"               0x5200_0000 [0, 5]         SF;
    ADD_SXTW  = "add x#0, x#1, w#2, sxtw"     0x8B20_C000 [0, 5, 16]     0;
    ADD_SP    = "add x#0, x#1, x#2, uxtx"     0x8B20_6000 [0, 5, 16]     0;
    SUB_SP    = "sub x#0, x#1, x#2, uxtx"     0xCB20_6000 [0, 5, 16]     0;
    CMP       = "cmp %0, %1"                  0x6B00_001F [5, 16]        SF;
    CMN       = "cmn %0, %1"                  0x2B00_001F [5, 16]        SF;
    TST       = "tst %0, %1"                  0x6A00_001F [5, 16]        SF;
    CMP_IMM   = "cmp %0, 0"                   0x7100_001F [5]            SF;
    CMN_IMM   = "cmn %0, 0"                   0x3100_001F [5]            SF;
    TST_IMM   = "tst %0, 1"                   0x7200_001F [5]            SF;
    CMP_UXTB  = "cmp w#0, w#1, uxtb"          0x6B20_001F [5, 16]        0;
    CMP_UXTH  = "cmp w#0, w#1, uxth"          0x6B20_201F [5, 16]        0;
    CMP_SXTW  = "cmp x#0, w#1, sxtw"          0xEB20_C01F [5, 16]        0;
    CMP_SP    = "cmp x#0, x#1, uxtx"          0xEB20_601F [5, 16]        0;
    MUL       = "mul %0, %1, %2"              0x1B00_7C00 [0, 5, 16]     SF;
    MADD      = "madd %0, %1, %2, %3"         0x1B00_0000 [0, 5, 16, 10] SF;
    MSUB      = "msub %0, %1, %2, %3"         0x1B00_8000 [0, 5, 16, 10] SF;
    SMULL     = "smull x#0, w#1, w#2"         0x9B20_7C00 [0, 5, 16]     0;
    UMULL     = "umull x#0, w#1, w#2"         0x9BA0_7C00 [0, 5, 16]     0;
    SMULH     = "smulh x#0, x#1, x#2"         0x9B40_7C00 [0, 5, 16]     0;
    UMULH     = "umulh x#0, x#1, x#2"         0x9BC0_7C00 [0, 5, 16]     0;
    UDIV      = "udiv %0, %1, %2"             0x1AC0_0800 [0, 5, 16]     SF;
    SDIV      = "sdiv %0, %1, %2"             0x1AC0_0C00 [0, 5, 16]     SF;
    LSL       = "lsl %0, %1, %2"              0x1AC0_2000 [0, 5, 16]     SF;
    LSR       = "lsr %0, %1, %2"              0x1AC0_2400 [0, 5, 16]     SF;
    ASR       = "asr %0, %1, %2"              0x1AC0_2800 [0, 5, 16]     SF;
    ROR       = "ror %0, %1, %2"              0x1AC0_2C00 [0, 5, 16]     SF;
    UBFM      = "ubfm %0, %1, 0, 0"           0x5300_0000 [0, 5]         BITFIELD;
    SBFM      = "sbfm %0, %1, 0, 0"           0x1300_0000 [0, 5]         BITFIELD;
    EXTR      = "extr %0, %1, %2, 0"          0x1380_0000 [0, 5, 16]     BITFIELD;
    CLZ       = "clz %0, %1"                  0x5AC0_1000 [0, 5]         SF;
    RBIT      = "rbit %0, %1"                 0x5AC0_0000 [0, 5]         SF;
    REV_32    = "rev w#0, w#1"                0x5AC0_0800 [0, 5]         0;
    REV_64    = "rev x#0, x#1"                0xDAC0_0C00 [0, 5]         0;
    CSEL      = "csel %0, %1, %2, eq"         0x1A80_0000 [0, 5, 16]     SF;
    CSET      = "cset %0, ne"                 0x1A9F_07E0 [0]            SF;
    MOVZ      = "movz %0, 0"                  0x5280_0000 [0]            SF;
    MOVN      = "movn %0, 0"                  0x1280_0000 [0]            SF;
    MOVK      = "movk %0, 0"                  0x7280_0000 [0]            SF;
    ADRP      = "adrp x#0, 0"                 0x9000_0000 [0]            0;
    THREAD    = "mrs x#0, tpidr_el0"          0xD53B_D040 [0]            0;
    CBZ       = "cbz %0, 0"                   0x3400_0000 [0]            SF;
    TBZ       = "tbz w#0, 0, 0"               0x3600_0000 [0]            0;
    B_COND    = "b.eq 0"                      0x5400_0000 []             0;
    B         = "b 0"                         0x1400_0000 []             0;
    BL        = "bl 0"                        0x9400_0000 []             0;
    BR        = "br x#0"                      0xD61F_0000 [5]            0;
    BLR       = "blr x#0"                     0xD63F_0000 [5]            0;
    RET       = "ret"                         0xD65F_03C0 []             0;
    BRK       = "brk 0"                       0xD420_0000 []             0;
    NOP       = "nop"                         0xD503_201F []             0;
    YIELD     = "yield"                       0xD503_203F []             0;
    BTI_C     = "hint 34"                     0xD503_245F []             0;
    BTI_J     = "hint 36"                     0xD503_249F []             0;
    PACIASP   = "hint 25"                     0xD503_233F []             0;
    AUTIASP   = "hint 29"                     0xD503_23BF []             0;
    XPACLRI   = "hint 7"                      0xD503_20FF []             0;
    DMB       = "dmb ish"                     0xD503_3BBF []             0;
    DMB_LOADS = "dmb ishld"                   0xD503_39BF []             0;
    LDARB     = "ldarb w#0, [x#1]"            0x08DF_FC00 [0, 5]         0;
    STLRB     = "stlrb w#0, [x#1]"            0x089F_FC00 [0, 5]         0;
    LDXRB     = "ldxrb w#0, [x#1]"            0x085F_7C00 [0, 5]         0;
    LDAXRB    = "ldaxrb w#0, [x#1]"           0x085F_FC00 [0, 5]         0;
    STXRB     = "stxrb w#0, w#1, [x#2]"       0x0800_7C00 [16, 0, 5]     0;
    STLXRB    = "stlxrb w#0, w#1, [x#2]"      0x0800_FC00 [16, 0, 5]     0;

    FADD      = "fadd $0, $1, $2"             0x1E20_2800 [0, 5, 16]     DOUBLE;
    FSUB      = "fsub $0, $1, $2"             0x1E20_3800 [0, 5, 16]     DOUBLE;
    FMUL      = "fmul $0, $1, $2"             0x1E20_0800 [0, 5, 16]     DOUBLE;
    FDIV      = "fdiv $0, $1, $2"             0x1E20_1800 [0, 5, 16]     DOUBLE;
    FMADD     = "fmadd $0, $1, $2, $3"        0x1F00_0000 [0, 5, 16, 10] DOUBLE;
    FMOV      = "fmov $0, $1"                 0x1E20_4000 [0, 5]         DOUBLE;
    FABS      = "fabs $0, $1"                 0x1E20_C000 [0, 5]         DOUBLE;
    FNEG      = "fneg $0, $1"                 0x1E21_4000 [0, 5]         DOUBLE;
    FSQRT     = "fsqrt $0, $1"                0x1E21_C000 [0, 5]         DOUBLE;
    FRINTN    = "frintn $0, $1"               0x1E24_4000 [0, 5]         DOUBLE;
    FRINTP    = "frintp $0, $1"               0x1E24_C000 [0, 5]         DOUBLE;
    FRINTM    = "frintm $0, $1"               0x1E25_4000 [0, 5]         DOUBLE;
    FRINTZ    = "frintz $0, $1"               0x1E25_C000 [0, 5]         DOUBLE;
    FRINTX    = "frintx $0, $1"               0x1E27_4000 [0, 5]         DOUBLE;
    FRINTI    = "frinti $0, $1"               0x1E27_C000 [0, 5]         DOUBLE;
    FCVT_UP   = "fcvt d#0, s#1"               0x1E22_C000 [0, 5]         0;
    FCVT_DOWN = "fcvt s#0, d#1"               0x1E62_4000 [0, 5]         0;
    FCMP      = "fcmp $0, $1"                 0x1E20_2000 [5, 16]        DOUBLE;
    FCMP_ZERO = "fcmp $0, 0.0"                0x1E20_2008 [5]            DOUBLE;
    FCCMP     = "fccmp $0, $1, 1, ne"         0x1E20_1401 [5, 16]        DOUBLE;
    FCSEL     = "fcsel $0, $1, $2, eq"        0x1E20_0C00 [0, 5, 16]     DOUBLE;
    SCVTF     = "scvtf s#0, %1"               0x1E22_0000 [0, 5]         SF;
    UCVTF     = "ucvtf s#0, %1"               0x1E23_0000 [0, 5]         SF;
    FCVTZS    = "fcvtzs %0, s#1"              0x1E38_0000 [0, 5]         SF;
    FCVTZU    = "fcvtzu %0, s#1"              0x1E39_0000 [0, 5]         SF;
    FMOV_IN   = "fmov $0, %1"                 0x1E27_0000 [0, 5]         BITFIELD;
    FMOV_OUT  = "fmov %0, $1"                 0x1E26_0000 [0, 5]         BITFIELD;

    VECTOR_ZERO  = "movi v#0.2d, 0"                   0x6F00_E400 [0]        0;
    VECTOR_AND   = "and v#0.16b, v#1.16b, v#2.16b"    0x4E20_1C00 [0, 5, 16] 0;
    VECTOR_ORR   = "orr v#0.16b, v#1.16b, v#2.16b"    0x4EA0_1C00 [0, 5, 16] 0;
    VECTOR_EOR   = "eor v#0.16b, v#1.16b, v#2.16b"    0x6E20_1C00 [0, 5, 16] 0;
    VECTOR_ADD   = "add v#0.16b, v#1.16b, v#2.16b"    0x4E20_8400 [0, 5, 16] 0;
    VECTOR_SUB   = "sub v#0.16b, v#1.16b, v#2.16b"    0x6E20_8400 [0, 5, 16] 0;
    VECTOR_MUL   = "mul v#0.16b, v#1.16b, v#2.16b"    0x4E20_9C00 [0, 5, 16] 0;
    VECTOR_CMEQ  = "cmeq v#0.16b, v#1.16b, v#2.16b"   0x6E20_8C00 [0, 5, 16] 0;
    VECTOR_CMGT  = "cmgt v#0.16b, v#1.16b, v#2.16b"   0x4E20_3400 [0, 5, 16] 0;
    VECTOR_ZIP1  = "zip1 v#0.16b, v#1.16b, v#2.16b"   0x4E00_3800 [0, 5, 16] 0;
    VECTOR_FADD  = "fadd v#0.4s, v#1.4s, v#2.4s"      0x4E20_D400 [0, 5, 16] 0;
    VECTOR_FSUB  = "fsub v#0.4s, v#1.4s, v#2.4s"      0x4EA0_D400 [0, 5, 16] 0;
    VECTOR_FMUL  = "fmul v#0.4s, v#1.4s, v#2.4s"      0x6E20_DC00 [0, 5, 16] 0;
    VECTOR_FDIV  = "fdiv v#0.4s, v#1.4s, v#2.4s"      0x6E20_FC00 [0, 5, 16] 0;
    VECTOR_SHL   = "shl v#0.16b, v#1.16b, 0"          0x4F08_5400 [0, 5]     0;
    VECTOR_USHR  = "ushr v#0.16b, v#1.16b, 8"         0x6F08_0400 [0, 5]     0;
    VECTOR_SSHR  = "sshr v#0.16b, v#1.16b, 8"         0x4F08_0400 [0, 5]     0;
    VECTOR_USRA  = "usra v#0.16b, v#1.16b, 8"         0x6F08_1400 [0, 5]     0;
    DUP_INT      = "dup v#0.16b, w#1"                 0x4E01_0C00 [0, 5]     0;
    DUP_LANE     = "dup v#0.16b, v#1.b[0]"            0x4E01_0400 [0, 5]     0;
    UMOV         = "umov w#0, v#1.b[0]"               0x0E01_3C00 [0, 5]     0;
}
