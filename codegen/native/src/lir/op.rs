//! The types and operations of LIR.

use crate::elf::SymbolId;
use crate::machine::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ty {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// A shorter vector takes the low lanes.
    V128,
    Void,
}

impl Ty {
    /// The narrowest integer type that has this many bits, up to 64.
    pub fn holding(bits: u32) -> Self {
        match bits {
            ..=8 => Self::I8,
            9..=16 => Self::I16,
            17..=32 => Self::I32,
            _ => Self::I64,
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
            Self::V128 => 16,
            Self::Void => 0,
        }
    }

    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    pub fn is_int(self) -> bool {
        self <= Self::I64
    }

    /// The integer type of a scalar's size.
    pub fn as_int(self) -> Self {
        Self::holding(self.bits())
    }

    pub fn signed(self, number: i64) -> i64 {
        let spare = 64 - self.bits();
        number << spare >> spare
    }

    pub fn unsigned(self, number: i64) -> u64 {
        let spare = 64 - self.bits();
        (number as u64) << spare >> spare
    }
}

/// Each comment lists the arguments, unless they are the usual one or two of the result's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Sign-extended; for a floating-point type, its bits.
    Const(i64),
    /// A position in the function's list of vectors.
    Vector(u32),
    /// May be another value at each use.
    Undef,
    /// The address of a symbol that binds within the output, plus an offset.
    Symbol(SymbolId, i32),
    /// The address of a symbol, as the GOT holds it.
    Got(SymbolId),
    Frame(Area, i32),

    Param,
    /// `[replacement]`
    Alias,
    /// Reads a variable that is yet to be put into SSA form.
    Get(u32),
    /// `[value]`
    Set(u32),

    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// The amount has any integer type, and counts modulo 64 for `I64` and modulo 32 otherwise.
    Shl,
    /// This and all up to [`Op::Bswap`] take only `I32` and `I64`.
    LShr,
    AShr,
    Rotl,
    Rotr,
    Div {
        is_signed: bool,
    },
    /// Its second result is the upper half of the product.
    MulWide {
        is_signed: bool,
    },
    /// Its second result is 1 if it overflowed.
    Checked(Overflow),
    /// Undefined for zero.
    Clz,
    /// Undefined for zero.
    Ctz,
    Popcount,
    Bswap,
    /// `[node with two results]`
    Second,
    ZExt,
    SExt,
    Trunc,
    /// Keeps the low bits, between an integer, a floating-point type and a vector. A vector's other bits are undefined.
    Bitcast,
    Freeze,
    /// Gives an `I8` that is 0 or 1.
    Cmp(Cond),
    /// `[0 or 1, if 1, if 0]`
    Select,

    FAdd,
    FSub,
    FMul,
    FDiv,
    FNeg,
    FAbs,
    FSqrt,
    FRound(Rounding),
    /// `[factor, factor, addend]`, rounded once.
    Fma,
    FCmp(FloatCond),
    /// To the other floating-point type.
    FConvert,
    /// From `I32` or `I64`.
    IntToFloat {
        is_signed: bool,
    },
    FloatToInt {
        is_signed: bool,
    },
    /// To an `I64`, rounding as the floating-point environment says. Only for a target without [`Op::FRound`].
    FloatToNearest,

    /// Works on each lane of this type.
    Lanes(VectorOp, Ty),
    /// `[scalar]`
    Splat,
    /// `[vector]`, of which it gathers the top bit of each lane of this type into an `I32`.
    SignBits(Ty),
    /// `[vector]`, whose upper 64 bits become the lower.
    HighHalf,
    /// `[vector, vector]`, whose lowest lanes of this type become the first two.
    Interleave(Ty),
    /// `[vector]`, whose 32-bit lane with this number becomes the first.
    Lower(u8),

    /// `[address]`
    Load(Order),
    /// `[address, value]`
    Store(Order),
    /// `[to, from]`, which may overlap if the flag is set.
    Copy(u32, bool),
    /// `[to]`, with the size and the byte.
    Fill(u32, u8),
    /// `[address, value]`; gives the old value.
    Rmw(Atomic, Order),
    /// `[address, expected, new]`; gives the old value.
    CmpXchg(Order),
    Fence(Order),
    /// `[address]`, with whether it is for writing and the locality.
    Prefetch(bool, u8),
    /// The slot's contents start or stop to matter.
    Lifetime(u32, bool),
    ThreadLocal(SymbolId, TlsModel),

    /// `[value]`, for the next call or return of the block.
    Pass(Reg),
    /// What a register holds after the last call, or at the start of the function or a landing pad.
    Receive(Reg),
    /// `[callee]` unless it is direct. The number is a position in the function's list of calls.
    Call(u32),

    /// `[size]`, a multiple of 16.
    Alloca,
    StackSave,
    /// `[saved]`
    StackRestore,
    FrameAddress,
    ReturnAddress,
    /// `[address]`, where it puts the stack protector's guard.
    SetGuard,
    /// `[address]`; gives 1 if the guard there has changed.
    CheckGuard,
    Trap,
    DebugTrap,
    /// With the kind of check that failed.
    SanitizerTrap(u8),
    /// The hint for a loop that waits.
    Pause,
    /// A position in the function's list of debug records.
    Debug(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It is in no block.
    Floating,
    /// It may run anywhere that its arguments are known.
    Pure,
    /// It stays where it is, unless nothing uses it.
    Pinned,
    /// It stays, and touches no memory.
    Marker,
    /// It stays, and may write memory.
    Writes,
}

impl Op {
    #[inline]
    pub fn effect(self) -> Effect {
        use Op::*;
        match self {
            Const(_) | Vector(_) | Undef | Symbol(..) | Got(_) | Frame(..) => Effect::Floating,
            Param | Get(_) | Div { .. } | Load(Order::Plain) | Receive(_) | StackSave | ReturnAddress => Effect::Pinned,
            Second | ThreadLocal(_, TlsModel::Dynamic) => Effect::Pinned,
            Set(_) | Lifetime(..) | Pass(_) | Debug(_) | Prefetch(..) => Effect::Marker,
            Load(_) | Store(_) | Copy(..) | Fill(..) | Rmw(..) | CmpXchg(_) | Fence(_) | Call(_) => Effect::Writes,
            Alloca | StackRestore | SetGuard | CheckGuard | Trap | DebugTrap | SanitizerTrap(_) | Pause => {
                Effect::Writes
            }
            _ => Effect::Pure,
        }
    }

    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul | MulWide { .. })
            || matches!(self, Checked(kind) if kind != Overflow::SignedSub)
    }
}

/// A part of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    Slot(u32),
    /// The arguments that the caller put on the stack.
    Incoming,
    Outgoing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    SignedAdd,
    SignedSub,
    SignedMul,
    UnsignedMul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Eq,
    Ne,
    ULt,
    UGe,
    UGt,
    ULe,
    SLt,
    SGe,
    SGt,
    SLe,
}

impl Cond {
    pub fn inverse(self) -> Self {
        use Cond::*;
        [Ne, Eq, UGe, ULt, ULe, UGt, SGe, SLt, SLe, SGt][self as usize]
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        use Cond::*;
        [Eq, Ne, UGt, ULe, ULt, UGe, SGt, SLe, SLt, SGe][self as usize]
    }

    pub fn unsigned(self) -> Self {
        use Cond::*;
        [Eq, Ne, ULt, UGe, UGt, ULe, ULt, UGe, UGt, ULe][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Both numbers are sign-extended, which keeps their unsigned order too.
    pub fn holds(self, left: i64, right: i64) -> bool {
        let order = if self.is_signed() { left.cmp(&right) } else { (left as u64).cmp(&(right as u64)) };
        match self.unsigned() {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::ULt => order.is_lt(),
            Self::UGe => order.is_ge(),
            Self::UGt => order.is_gt(),
            _ => order.is_le(),
        }
    }
}

/// The outcomes for which it holds, one bit each, as LLVM numbers its predicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatCond(pub u8);

impl FloatCond {
    pub const EQUAL: Self = Self(1);
    pub const GREATER: Self = Self(2);
    pub const AT_LEAST: Self = Self(3);
    pub const LESS: Self = Self(4);
    pub const AT_MOST: Self = Self(5);
    pub const DIFFERENT: Self = Self(6);
    pub const ORDERED: Self = Self(7);
    pub const UNORDERED: Self = Self(8);

    pub fn inverse(self) -> Self {
        Self(self.0 ^ 15)
    }

    pub fn swapped(self) -> Self {
        Self(self.0 & 9 | (self.0 & 2) << 1 | (self.0 & 4) >> 1)
    }

    pub fn holds_for_nan(self) -> bool {
        self.0 & Self::UNORDERED.0 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Even,
    Down,
    Up,
    TowardZero,
    /// As the floating-point environment says, without raising "inexact".
    Current,
    /// The same, with it.
    CurrentExact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    Add,
    Sub,
    Mul,
    Div,
    And,
    Or,
    Xor,
    /// This and the next give lanes of all ones or all zeros.
    Equal,
    SignedGreater,
    Shl(u8),
    LShr(u8),
    AShr(u8),
}

/// What a memory access promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Plain,
    /// It must happen as written: it is volatile, or atomic without ordering.
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Exchange,
    Add,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TlsModel {
    Dynamic,
    InitialExec,
    LocalExec,
}
