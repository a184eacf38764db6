//! Making and looking at constants.

use super::Context;
use crate::ir::{ConstId, ConstKind, Constant, GlobalId, Type, TypeId};
use rustc_hash::FxHashSet;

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
        let bits = self.ty(self.scalar_type(ty)).int_or_byte_bits().unwrap_or(128).min(128);
        let value = value & (u128::MAX >> (128 - bits));
        self.intern_constant(ty, ConstKind::Int([value as u64, (value >> 64) as u64]))
    }

    pub fn zero(&self, ty: TypeId) -> ConstId {
        self.intern_constant(
            ty,
            if matches!(self.ty(ty), Type::Int(..=128) | Type::Byte(..=128)) {
                ConstKind::Int([0, 0])
            } else {
                ConstKind::Zero
            },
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
        let bits = self.ty(element).int_or_byte_bits().or(self.ty(element).float_bits())?;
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
