//! Constants. A global is one too: the constant is its address.

use super::{BinaryOp, CastOp, ConstId, Flags, GlobalId, TypeId};

impl ConstId {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const NULL: Self = Self(2);

    pub fn from_bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

pub(super) const WELL_KNOWN: [Constant; 3] = [
    Constant { ty: TypeId::I1, kind: ConstKind::Int([0, 0]) },
    Constant { ty: TypeId::I1, kind: ConstKind::Int([1, 0]) },
    Constant { ty: TypeId::PTR, kind: ConstKind::Zero },
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// All bits zero, in any type but an integer or byte type of up to 128 bits.
    Zero,
    Undef,
    Poison,
    /// Up to 128 bits, zero-extended, low word first. With a vector type, a splat. It may have a byte type.
    Int([u64; 2]),
    WideInt(Box<[u64]>),
    /// The words of the bitcode record; for types of up to 64 bits, the first is the bit pattern.
    Float([u64; 2]),
    /// The elements of an array or vector of simple numbers, each little-endian.
    Data(Box<[u8]>),
    Aggregate(Box<[ConstId]>),
    Global(GlobalId),
    Expression(Expression, Box<[ConstId]>),
    InlineAsm(Box<InlineAsm>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Binary(BinaryOp, Flags),
    Cast(CastOp),
    /// `in_range` is the index width, then the two bounds in their bitcode encoding.
    Gep {
        source: TypeId,
        flags: Flags,
        in_range: Option<Box<[u64; 3]>>,
    },
    ExtractElement,
    InsertElement,
    Shuffle,
    /// The block with this [`label`](super::Block::label) in the function that is the operand.
    BlockAddress(u32),
    DsoLocalEquivalent,
    NoCfi,
    PtrAuth,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub signature: TypeId,
    /// Side effects, stack alignment, dialect and unwinding, as bitcode packs them.
    pub flags: u8,
    pub text: Box<[u8]>,
    pub constraints: Box<[u8]>,
}

impl ConstKind {
    pub fn operands(&self) -> &[ConstId] {
        match self {
            Self::Aggregate(operands) | Self::Expression(_, operands) => operands,
            _ => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [ConstId] {
        match self {
            Self::Aggregate(operands) | Self::Expression(_, operands) => operands,
            _ => &mut [],
        }
    }
}
