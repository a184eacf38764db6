//! The intrinsics that the back end knows, by name. A function that calls any other goes to libLLVM.

use crate::lir::{Cond, FloatCond, Rounding};
use ingot_bitcode::ir::BinaryOp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// It only tells the optimizer something.
    Hint,
    /// It gives its first argument.
    Identity,
    IsConstant,
    Lifetime {
        starts: bool,
    },
    Copy {
        may_overlap: bool,
    },
    Fill,
    Prefetch,
    Trap,
    DebugTrap,
    SanitizerTrap,
    Pause,
    VaStart,
    VaCopy,
    StackSave,
    StackRestore,
    FrameAddress,
    ReturnAddress,
    TypeId,
    PointerMask,
    LoadRelative,
    Int(IntOp),
    Float(FloatOp),
    Saturate {
        is_signed: bool,
    },
    /// Joins a vector's lanes.
    Reduce(BinaryOp),
    ReduceBy(Cond),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntOp {
    /// The first operand if the comparison holds, and else the second.
    Choose(Cond),
    Abs,
    /// -1, 0 or 1, with this comparison for "less".
    Order(Cond),
    Clz,
    Ctz,
    Popcount,
    Bswap,
    BitReverse,
    Funnel {
        is_left: bool,
    },
    /// With whether it is signed.
    Checked(BinaryOp, bool),
    Saturating(BinaryOp, bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FloatOp {
    Abs,
    Sqrt,
    CopySign,
    Fma,
    /// It may be fused or not.
    MulAdd,
    Round(Rounding),
    /// A minimum or maximum that passes over NaN.
    Choose(FloatCond),
    /// One that does not.
    Extreme(FloatCond),
    /// The C library's function of this name.
    Library(&'static str),
    /// With halves going away from zero.
    RoundAway,
    /// The same, to an integer.
    AwayToInt,
    /// To an integer, as the floating-point environment says.
    NearestInt,
    PowerOfInt,
    Classify,
}

const LIBRARY: [&str; 18] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp2", "exp10", "ldexp", "log", "log10", "log2", "pow",
    "sin", "sinh", "tan", "tanh",
];

impl Intrinsic {
    /// The name is without its `llvm.`.
    pub fn named(name: &[u8]) -> Option<Self> {
        use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
        use Intrinsic::{Float, Int};
        let name = without_types(str::from_utf8(name).ok()?);
        Some(match name {
            "assume" | "donothing" | "experimental.noalias.scope.decl" | "invariant.end" | "invariant.start" => {
                Self::Hint
            }
            "sideeffect" | "va_end" | "var.annotation" => Self::Hint,
            "annotation" | "expect" | "expect.with.probability" | "launder.invariant.group" => Self::Identity,
            "ptr.annotation" | "ssa.copy" | "strip.invariant.group" | "threadlocal.address" => Self::Identity,
            "is.constant" => Self::IsConstant,
            "lifetime.start" => Self::Lifetime { starts: true },
            "lifetime.end" => Self::Lifetime { starts: false },
            "memcpy" => Self::Copy { may_overlap: false },
            "memmove" => Self::Copy { may_overlap: true },
            "memset" => Self::Fill,
            "prefetch" => Self::Prefetch,
            "trap" => Self::Trap,
            "debugtrap" => Self::DebugTrap,
            "ubsantrap" => Self::SanitizerTrap,
            "x86.sse2.pause" => Self::Pause,
            "va_start" => Self::VaStart,
            "va_copy" => Self::VaCopy,
            "stacksave" => Self::StackSave,
            "stackrestore" => Self::StackRestore,
            "frameaddress" => Self::FrameAddress,
            "returnaddress" => Self::ReturnAddress,
            "eh.typeid.for" => Self::TypeId,
            "ptrmask" => Self::PointerMask,
            "load.relative" => Self::LoadRelative,
            "smin" => Int(IntOp::Choose(Cond::SLt)),
            "smax" => Int(IntOp::Choose(Cond::SGt)),
            "umin" => Int(IntOp::Choose(Cond::ULt)),
            "umax" => Int(IntOp::Choose(Cond::UGt)),
            "abs" => Int(IntOp::Abs),
            "scmp" => Int(IntOp::Order(Cond::SLt)),
            "ucmp" => Int(IntOp::Order(Cond::ULt)),
            "ctlz" => Int(IntOp::Clz),
            "cttz" => Int(IntOp::Ctz),
            "ctpop" => Int(IntOp::Popcount),
            "bswap" => Int(IntOp::Bswap),
            "bitreverse" => Int(IntOp::BitReverse),
            "fshl" => Int(IntOp::Funnel { is_left: true }),
            "fshr" => Int(IntOp::Funnel { is_left: false }),
            "sadd.with.overflow" | "uadd.with.overflow" => Int(IntOp::Checked(Add, name.starts_with('s'))),
            "ssub.with.overflow" | "usub.with.overflow" => Int(IntOp::Checked(Sub, name.starts_with('s'))),
            "smul.with.overflow" | "umul.with.overflow" => Int(IntOp::Checked(Mul, name.starts_with('s'))),
            "sadd.sat" | "uadd.sat" => Int(IntOp::Saturating(Add, name.starts_with('s'))),
            "ssub.sat" | "usub.sat" => Int(IntOp::Saturating(Sub, name.starts_with('s'))),
            "fabs" => Float(FloatOp::Abs),
            "sqrt" => Float(FloatOp::Sqrt),
            "copysign" => Float(FloatOp::CopySign),
            "fma" => Float(FloatOp::Fma),
            "fmuladd" => Float(FloatOp::MulAdd),
            "roundeven" => Float(FloatOp::Round(Rounding::Even)),
            "floor" => Float(FloatOp::Round(Rounding::Down)),
            "ceil" => Float(FloatOp::Round(Rounding::Up)),
            "trunc" => Float(FloatOp::Round(Rounding::TowardZero)),
            "nearbyint" => Float(FloatOp::Round(Rounding::Current)),
            "rint" => Float(FloatOp::Round(Rounding::CurrentExact)),
            "round" => Float(FloatOp::RoundAway),
            "lround" | "llround" => Float(FloatOp::AwayToInt),
            "lrint" | "llrint" => Float(FloatOp::NearestInt),
            "minnum" => Float(FloatOp::Choose(FloatCond::LESS)),
            "maxnum" => Float(FloatOp::Choose(FloatCond::GREATER)),
            "minimum" => Float(FloatOp::Extreme(FloatCond::LESS)),
            "maximum" => Float(FloatOp::Extreme(FloatCond::GREATER)),
            "powi" => Float(FloatOp::PowerOfInt),
            "is.fpclass" => Float(FloatOp::Classify),
            "fptosi.sat" => Self::Saturate { is_signed: true },
            "fptoui.sat" => Self::Saturate { is_signed: false },
            "vector.reduce.add" => Self::Reduce(Add),
            "vector.reduce.mul" => Self::Reduce(Mul),
            "vector.reduce.and" => Self::Reduce(And),
            "vector.reduce.or" => Self::Reduce(Or),
            "vector.reduce.xor" => Self::Reduce(Xor),
            "vector.reduce.smin" => Self::ReduceBy(Cond::SLt),
            "vector.reduce.smax" => Self::ReduceBy(Cond::SGt),
            "vector.reduce.umin" => Self::ReduceBy(Cond::ULt),
            "vector.reduce.umax" => Self::ReduceBy(Cond::UGt),
            _ => Float(FloatOp::Library(LIBRARY.into_iter().find(|&known| known == name)?)),
        })
    }
}

/// Drops the endings that name an overload, such as `.p0` and `.v4f32`.
fn without_types(mut name: &str) -> &str {
    while let Some((stem, ending)) = name.rsplit_once('.')
        && matches!(ending.as_bytes(), [b'i' | b'f' | b'p' | b'v' | b'b', b'0'..=b'9', ..])
    {
        name = stem;
    }
    name
}
