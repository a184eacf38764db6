//! Constants. A global is one too: the constant is its address.

use super::{BinaryOp, CastOp, Context, Flags, GlobalId, Type, TypeId};
use rustc_hash::FxHashSet;

handle! {
    /// An interned [`Constant`].
    ConstId
}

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
    /// All bits zero, in any type but an integer of up to 128 bits.
    Zero,
    Undef,
    Poison,
    /// Up to 128 bits, zero-extended, low word first. With a vector type, a splat.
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

impl Context {
    pub fn intern_constant(&self, ty: TypeId, kind: ConstKind) -> ConstId {
        ConstId(self.constants.intern(Constant { ty, kind }))
    }

    #[inline]
    pub fn constant(&self, id: ConstId) -> &Constant {
        self.constants.get(id.0)
    }

    /// An integer of a type of up to 128 bits; higher bits of `value` are dropped.
    pub fn int(&self, ty: TypeId, value: u128) -> ConstId {
        let bits = self.int_bits(self.scalar_type(ty)).unwrap_or(128).min(128);
        let value = value & (u128::MAX >> (128 - bits));
        self.intern_constant(ty, ConstKind::Int([value as u64, (value >> 64) as u64]))
    }

    pub fn zero(&self, ty: TypeId) -> ConstId {
        self.intern_constant(
            ty,
            if matches!(self.ty(ty), Type::Int(..=128)) { ConstKind::Int([0, 0]) } else { ConstKind::Zero },
        )
    }

    pub fn undef(&self, ty: TypeId) -> ConstId {
        self.intern_constant(ty, ConstKind::Undef)
    }

    pub fn poison(&self, ty: TypeId) -> ConstId {
        self.intern_constant(ty, ConstKind::Poison)
    }

    pub fn address_of(&self, global: GlobalId, address_space: u32) -> ConstId {
        self.intern_constant(self.pointer_type(address_space), ConstKind::Global(global))
    }

    /// The value, zero-extended, and the width of a scalar integer of up to 128 bits.
    #[inline]
    pub fn as_int(&self, id: ConstId) -> Option<(u128, u32)> {
        match *self.constant(id) {
            Constant { ty, kind: ConstKind::Int([low, high]) } => {
                Some((u128::from(high) << 64 | u128::from(low), self.int_bits(ty)?))
            }
            _ => None,
        }
    }

    /// The value of a scalar integer, sign-extended.
    pub fn as_signed(&self, id: ConstId) -> Option<i128> {
        self.as_int(id).map(|(value, bits)| (value as i128) << (128 - bits) >> (128 - bits))
    }

    #[inline]
    pub fn as_global(&self, id: ConstId) -> Option<GlobalId> {
        match self.constant(id).kind {
            ConstKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The size of one element of a [`ConstKind::Data`] of this type.
    pub fn data_element_size(&self, ty: TypeId) -> Option<usize> {
        let (Type::Array { element, .. } | Type::Vector { element, .. }) = *self.ty(ty) else { return None };
        let bits = self.int_bits(element).or(self.ty(element).float_bits())?;
        matches!(bits, 8 | 16 | 32 | 64).then_some(bits as usize / 8)
    }

    /// Visits a constant and all that it is built from, without recursion. Parts with operands are visited once.
    pub fn walk_constant(&self, root: ConstId, mut visit: impl FnMut(&Constant)) {
        let constant = self.constant(root);
        visit(constant);
        if constant.kind.operands().is_empty() {
            return;
        }
        let mut seen = FxHashSet::default();
        let mut stack = vec![constant];
        while let Some(parent) = stack.pop() {
            for &id in parent.kind.operands() {
                let part = self.constant(id);
                if part.kind.operands().is_empty() {
                    visit(part);
                } else if seen.insert(id) {
                    visit(part);
                    stack.push(part);
                }
            }
        }
    }

    /// Visits each global whose address is part of a constant, possibly more than once.
    pub fn for_each_global_in(&self, root: ConstId, mut visit: impl FnMut(GlobalId)) {
        self.walk_constant(root, |part| {
            if let ConstKind::Global(global) = part.kind {
                visit(global);
            }
        });
    }
}
