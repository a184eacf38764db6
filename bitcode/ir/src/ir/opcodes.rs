//! The table of opcodes: for each instruction, operator and flag, its number in bitcode, its keyword in text, the flags
//! that it takes and its properties. The reader, the writer, the parser and the printer know these only from here.
//!
//! A new operator, predicate, ordering or flag is one row. A new instruction is a row and a variant of
//! [`Op`](super::Op); the compiler then points out where its operands must be read, written and parsed.

use super::Dialect;
use super::keywords::{Bits, Words};
use crate::Result;

/// Declares an enum whose rows are `Variant = code "keyword"`, and then `since RELEASE` unless every dialect has it.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($variant:ident = $code:literal $keyword:literal $(since $since:literal)?,)* }) => {
        coded! { $(#[$meta])* $name, $what { $($variant = $code),* } }

        impl $name {
            pub(crate) const KEYWORDS: Words<Self> = Words(&[$((Self::$variant, $keyword)),*]);

            /// The first dialect that has it.
            pub fn since(self) -> Dialect {
                match self {
                    $($(Self::$variant => const { Dialect::llvm($since) },)?)*
                    _ => Dialect::OLDEST,
                }
            }

            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }
        }
    };
}

/// Declares an enum whose rows are `Variant = code "keyword" FLAGS [Property...]`, and then perhaps `; since RELEASE`.
macro_rules! operations {
    (
        $(#[$meta:meta])* $name:ident, $what:literal {
            $($variant:ident = $code:literal $keyword:literal $flags:ident $([$($property:ident)*])? $(; since $since:literal)?,)*
        }
    ) => {
        keywords! { $(#[$meta])* $name, $what { $($variant = $code $keyword $(since $since)?,)* } }

        impl $name {
            /// What the bits of its [`Flags`] mean.
            pub(crate) fn flags(self) -> Bits {
                match self {
                    $(Self::$variant => $flags,)*
                }
            }

            #[inline]
            pub fn has(self, property: Property) -> bool {
                let properties: u8 = match self {
                    $(Self::$variant => 0 $($(| 1 << Property::$property as u8)*)?,)*
                };
                properties >> property as u8 & 1 != 0
            }
        }
    };
}

/// Declares sets of flags, and a constant of [`Flags`] for each row. A row that covers others comes before them.
macro_rules! flags {
    ($($set:ident { $($name:ident = $bits:literal $keyword:literal,)* })*) => {
        $(const $set: Bits = Words(&[$(($bits, $keyword)),*]);)*

        impl Flags {
            $($(#[doc = concat!("`", $keyword, "`")] pub const $name: Self = Self($bits);)*)*
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// It ends a block.
    Terminator,
    /// It must come first after the phis of a block that only unwinding reaches.
    Pad,
    /// It is a debug record, not an instruction.
    Debug,
    Commutative,
    /// Its operands are floating-point numbers.
    Float,
    /// A binary operator that a constant expression may use.
    Constant,
}

operations! {
    /// A kind of record in a function block. One without a keyword takes that and its flags from its operator.
    Opcode, "instruction record" {
        Ret               = 10 "ret"                NO_FLAGS  [Terminator],
        Br                = 11 "br"                 NO_FLAGS  [Terminator],
        Switch            = 12 "switch"             NO_FLAGS  [Terminator],
        IndirectBr        = 31 "indirectbr"         NO_FLAGS  [Terminator],
        Invoke            = 13 "invoke"             FAST_MATH [Terminator],
        CallBr            = 57 "callbr"             FAST_MATH [Terminator],
        Resume            = 39 "resume"             NO_FLAGS  [Terminator],
        Unreachable       = 15 "unreachable"        NO_FLAGS  [Terminator],
        CleanupRet        = 48 "cleanupret"         NO_FLAGS  [Terminator],
        CatchRet          = 49 "catchret"           NO_FLAGS  [Terminator],
        CatchSwitch       = 52 "catchswitch"        NO_FLAGS  [Terminator Pad],
        CatchPad          = 50 "catchpad"           NO_FLAGS  [Pad],
        CleanupPad        = 51 "cleanuppad"         NO_FLAGS  [Pad],
        LandingPad        = 47 "landingpad"         NO_FLAGS  [Pad],
        Call              = 34 "call"               FAST_MATH,
        Phi               = 16 "phi"                FAST_MATH,
        Binary            =  2 ""                   NO_FLAGS,
        FNeg              = 56 "fneg"               FAST_MATH [Float],
        Cast              =  3 ""                   NO_FLAGS,
        Compare           = 28 ""                   NO_FLAGS,
        Select            = 29 "select"             FAST_MATH,
        Freeze            = 58 "freeze"             NO_FLAGS,
        Gep               = 43 "getelementptr"      ADDRESSING,
        ExtractElement    =  6 "extractelement"     NO_FLAGS,
        InsertElement     =  7 "insertelement"      NO_FLAGS,
        Shuffle           =  8 "shufflevector"      NO_FLAGS,
        ExtractValue      = 26 "extractvalue"       NO_FLAGS,
        InsertValue       = 27 "insertvalue"        NO_FLAGS,
        Alloca            = 19 "alloca"             NO_FLAGS,
        Load              = 20 "load"               NO_FLAGS,
        AtomicLoad        = 41 "load"               NO_FLAGS,
        Store             = 44 "store"              NO_FLAGS,
        AtomicStore       = 45 "store"              NO_FLAGS,
        CmpXchg           = 46 "cmpxchg"            NO_FLAGS,
        AtomicRmw         = 59 "atomicrmw"          NO_FLAGS,
        Fence             = 36 "fence"              NO_FLAGS,
        VaArg             = 23 "va_arg"             NO_FLAGS,
        DebugValue        = 61 "#dbg_value"         NO_FLAGS  [Debug],
        DebugSimpleValue  = 64 "#dbg_value"         NO_FLAGS  [Debug],
        DebugDeclare      = 62 "#dbg_declare"       NO_FLAGS  [Debug],
        DebugDeclareValue = 66 "#dbg_declare_value" NO_FLAGS  [Debug],
        DebugAssign       = 63 "#dbg_assign"        NO_FLAGS  [Debug],
        DebugLabel        = 65 "#dbg_label"         NO_FLAGS  [Debug],
    }
}

operations! {
    /// Bitcode gives a floating-point operator the code of an integer one; here it has that code plus 16.
    BinaryOp, "binary operation" {
        Add  =  0 "add"  WRAPPING  [Commutative Constant],
        Sub  =  1 "sub"  WRAPPING  [Constant],
        Mul  =  2 "mul"  WRAPPING  [Commutative],
        UDiv =  3 "udiv" EXACTNESS,
        SDiv =  4 "sdiv" EXACTNESS,
        URem =  5 "urem" NO_FLAGS,
        SRem =  6 "srem" NO_FLAGS,
        Shl  =  7 "shl"  WRAPPING,
        LShr =  8 "lshr" EXACTNESS,
        AShr =  9 "ashr" EXACTNESS,
        And  = 10 "and"  NO_FLAGS  [Commutative],
        Or   = 11 "or"   OVERLAP   [Commutative],
        Xor  = 12 "xor"  NO_FLAGS  [Commutative Constant],
        FAdd = 16 "fadd" FAST_MATH [Float Commutative],
        FSub = 17 "fsub" FAST_MATH [Float],
        FMul = 18 "fmul" FAST_MATH [Float Commutative],
        FDiv = 20 "fdiv" FAST_MATH [Float],
        FRem = 22 "frem" FAST_MATH [Float],
    }
}

operations! {
    CastOp, "cast" {
        Trunc         =  0 "trunc"         WRAPPING,
        ZExt          =  1 "zext"          SIGN,
        SExt          =  2 "sext"          NO_FLAGS,
        FpToUi        =  3 "fptoui"        NO_FLAGS  [Float],
        FpToSi        =  4 "fptosi"        NO_FLAGS  [Float],
        UiToFp        =  5 "uitofp"        FAST_MATH_AND_SIGN,
        SiToFp        =  6 "sitofp"        FAST_MATH,
        FpTrunc       =  7 "fptrunc"       FAST_MATH [Float],
        FpExt         =  8 "fpext"         FAST_MATH [Float],
        PtrToInt      =  9 "ptrtoint"      NO_FLAGS,
        IntToPtr      = 10 "inttoptr"      NO_FLAGS,
        BitCast       = 11 "bitcast"       NO_FLAGS,
        AddrSpaceCast = 12 "addrspacecast" NO_FLAGS,
        PtrToAddr     = 13 "ptrtoaddr"     NO_FLAGS,
    }
}

operations! {
    /// Bitcode tells these apart by the predicate. Each has the code of its first.
    CompareOp, "comparison" {
        Float =  0 "fcmp" FAST_MATH [Float],
        Int   = 32 "icmp" SIGNS,
    }
}

keywords! {
    /// A floating-point predicate's bits say whether it holds for equal, greater, less and unordered operands.
    Predicate, "comparison" {
        False = 0 "false", OEq = 1 "oeq", OGt = 2 "ogt", OGe = 3 "oge", OLt = 4 "olt", OLe = 5 "ole", ONe = 6 "one",
        Ordered = 7 "ord", Unordered = 8 "uno", FuEq = 9 "ueq", FuGt = 10 "ugt", FuGe = 11 "uge", FuLt = 12 "ult",
        FuLe = 13 "ule", FuNe = 14 "une", True = 15 "true",

        Eq = 32 "eq", Ne = 33 "ne", UGt = 34 "ugt", UGe = 35 "uge", ULt = 36 "ult", ULe = 37 "ule", SGt = 38 "sgt",
        SGe = 39 "sge", SLt = 40 "slt", SLe = 41 "sle",
    }
}

keywords! {
    RmwOp, "atomic operation" {
        Exchange = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "and", Nand = 4 "nand", Or = 5 "or", Xor = 6 "xor",
        Max = 7 "max", Min = 8 "min", UMax = 9 "umax", UMin = 10 "umin", FAdd = 11 "fadd", FSub = 12 "fsub",
        FMax = 13 "fmax", FMin = 14 "fmin", UIncWrap = 15 "uinc_wrap", UDecWrap = 16 "udec_wrap",
        USubCond = 17 "usub_cond", USubSat = 18 "usub_sat", FMaximum = 19 "fmaximum", FMinimum = 20 "fminimum",
        FMaximumNum = 21 "fmaximumnum" since 23, FMinimumNum = 22 "fminimumnum" since 23,
    }
}

keywords! {
    Ordering, "atomic ordering" {
        NotAtomic = 0 "", Unordered = 1 "unordered", Monotonic = 2 "monotonic", Acquire = 3 "acquire",
        Release = 4 "release", AcquireRelease = 5 "acq_rel", Sequential = 6 "seq_cst",
    }
}

flags! {
    NO_FLAGS {}
    WRAPPING { NO_UNSIGNED_WRAP = 1 "nuw", NO_SIGNED_WRAP = 2 "nsw", }
    EXACTNESS { EXACT = 1 "exact", }
    OVERLAP { DISJOINT = 1 "disjoint", }
    SIGN { NON_NEGATIVE = 1 "nneg", }
    SIGNS { SAME_SIGN = 1 "samesign", }
    ADDRESSING { IN_BOUNDS = 3 "inbounds", GEP_NO_SIGNED_WRAP = 2 "nusw", GEP_NO_UNSIGNED_WRAP = 4 "nuw", }
    FAST_MATH {
        FAST = 0xFE "fast", REASSOCIATE = 128 "reassoc", NO_NANS = 2 "nnan", NO_INFINITIES = 4 "ninf",
        NO_SIGNED_ZEROS = 8 "nsz", RECIPROCAL = 16 "arcp", CONTRACT = 32 "contract", APPROXIMATE = 64 "afn",
    }
}

const FAST_MATH_AND_SIGN: Bits = Words(&{
    let mut rows = [SIGN.0[0]; FAST_MATH.0.len() + 1];
    rows.split_at_mut(FAST_MATH.0.len()).0.copy_from_slice(FAST_MATH.0);
    rows
});

/// Optional flags, as bitcode packs them. Their meaning depends on the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Self = Self(0);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BinaryOp {
    const FLOAT_OFFSET: u64 = 16;

    pub(crate) fn from_code(code: u64, is_float: bool) -> Result<Self> {
        Self::decode(if is_float { code.saturating_add(Self::FLOAT_OFFSET) } else { code })
    }

    pub(crate) fn code(self) -> u64 {
        self as u64 % Self::FLOAT_OFFSET
    }

    pub fn is_float(self) -> bool {
        self.has(Property::Float)
    }

    pub fn is_commutative(self) -> bool {
        self.has(Property::Commutative)
    }
}

impl CastOp {
    /// In memory, fast-math flags have the same bits everywhere. The record of `uitofp` has them one place higher.
    pub(crate) fn encode_flags(self, flags: Flags) -> u64 {
        let bits = u64::from(flags.0);
        if self == Self::UiToFp { bits & 1 | (bits & !1) << 1 } else { bits }
    }

    pub(crate) fn decode_flags(self, bits: u64) -> u64 {
        if self == Self::UiToFp { bits & 1 | bits >> 1 & !1 } else { bits }
    }

    /// The first dialect in which it can have these flags.
    pub(crate) fn since_with(self, flags: Flags) -> Dialect {
        let is_fast = matches!(self, Self::UiToFp | Self::SiToFp) && flags.0 & Flags::FAST.0 != 0;
        self.since().max(if is_fast { Dialect::FAST_CONVERSIONS } else { Dialect::OLDEST })
    }
}

impl RmwOp {
    /// A bit of the record's field that holds the operation.
    pub(crate) const ELEMENTWISE: u64 = 1 << 5;
}

impl Predicate {
    /// Integer and floating-point predicates share some keywords.
    pub(crate) fn named(comparison: CompareOp, keyword: &str) -> Option<Self> {
        let mut rows = Self::KEYWORDS.0.iter();
        rows.find(|&&(predicate, own)| own == keyword && predicate.comparison() == comparison).map(|row| row.0)
    }

    pub fn comparison(self) -> CompareOp {
        if self.is_float() { CompareOp::Float } else { CompareOp::Int }
    }

    pub fn is_float(self) -> bool {
        (self as u8) < CompareOp::Int as u8
    }
}
