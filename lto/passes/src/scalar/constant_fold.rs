//! Operations on constants. Flags are ignored: where they would make the result poison, any value will do.
//! Floating-point arithmetic is left to LLVM, which knows the function's denormal and rounding modes.

use crate::analysis::{constant_offset, split_address};
use crate::engine::View;
use ingot_bitcode::ir::{
    BinaryOp, Body, CastOp, ConstId, ConstKind, Context, Expression, Flags, Linkage, Predicate, Type, TypeId, Value,
};
use std::cmp::Ordering;

pub fn binary(context: &Context, op: BinaryOp, left: ConstId, right: ConstId) -> Option<ConstId> {
    let (a, bits) = context.as_int(left)?;
    let (b, _) = context.as_int(right)?;
    let signed_a = context.as_signed(left)?;
    let signed_b = context.as_signed(right)?;
    let shift = (b < bits.into()).then_some(b as u32);
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv => signed_a.checked_div(signed_b)? as u128,
        BinaryOp::SRem => signed_a.checked_rem(signed_b)? as u128,
        BinaryOp::Shl => a << shift?,
        BinaryOp::LShr => a >> shift?,
        BinaryOp::AShr => (signed_a >> shift?) as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    };
    Some(context.int(context.constant(left).ty, result))
}

pub fn cast(context: &Context, op: CastOp, value: ConstId, to: TypeId) -> Option<ConstId> {
    let to_int = |number: u128| context.int_bits(to).filter(|&bits| bits <= 128).map(|_| context.int(to, number));
    match op {
        CastOp::Trunc | CastOp::ZExt => to_int(context.as_int(value)?.0),
        CastOp::SExt => to_int(context.as_signed(value)? as u128),
        CastOp::PtrToInt => to_int(plain_address(context, value)?),
        CastOp::IntToPtr if to == TypeId::PTR => Some(match context.as_int(value)?.0 {
            0 => ConstId::NULL,
            _ => context.intern_constant(to, ConstKind::Expression(Expression::Cast(op), [value].into())),
        }),
        _ => None,
    }
}

/// The number of a pointer that is null or made from a small integer.
fn plain_address(context: &Context, pointer: ConstId) -> Option<u128> {
    let constant = context.constant(pointer);
    if constant.ty != TypeId::PTR {
        return None;
    }
    match &constant.kind {
        ConstKind::Zero => Some(0),
        ConstKind::Expression(Expression::Cast(CastOp::IntToPtr), operands) => {
            let (address, _) = context.as_int(operands[0])?;
            (address < 1 << 31).then_some(address)
        }
        _ => None,
    }
}

/// Whether an integer predicate holds, given how its operands are ordered as unsigned and as signed numbers.
pub fn holds(predicate: Predicate, unsigned: Ordering, signed: Ordering) -> Option<bool> {
    Some(match predicate {
        Predicate::Eq => unsigned.is_eq(),
        Predicate::Ne => unsigned.is_ne(),
        Predicate::UGt => unsigned.is_gt(),
        Predicate::UGe => unsigned.is_ge(),
        Predicate::ULt => unsigned.is_lt(),
        Predicate::ULe => unsigned.is_le(),
        Predicate::SGt => signed.is_gt(),
        Predicate::SGe => signed.is_ge(),
        Predicate::SLt => signed.is_lt(),
        Predicate::SLe => signed.is_le(),
        _ => return None,
    })
}

pub fn compare(view: &View<'_>, predicate: Predicate, left: ConstId, right: ConstId) -> Option<bool> {
    let context = view.context;
    if let (Some((a, _)), Some((b, _))) = (context.as_int(left), context.as_int(right)) {
        return holds(predicate, a.cmp(&b), context.as_signed(left).cmp(&context.as_signed(right)));
    }
    if let (Some(a), Some(b)) = (plain_address(context, left), plain_address(context, right)) {
        return holds(predicate, a.cmp(&b), a.cmp(&b));
    }
    let is_present = |pointer| {
        let global = context.as_global(pointer).map(|id| view.interface(id));
        global.is_some_and(|global| {
            global.linkage != Linkage::ExternalWeak
                && global.attachments.iter().all(|(kind, _)| context.text(*kind) != b"absolute_symbol")
        })
    };
    let differ = right == ConstId::NULL && is_present(left) || left == ConstId::NULL && is_present(right);
    match predicate {
        Predicate::Eq if differ => Some(false),
        Predicate::Ne if differ => Some(true),
        _ => None,
    }
}

/// A global's address plus a constant, in one canonical form so that equal addresses are equal constants.
pub fn address(view: &View<'_>, body: &Body, source: TypeId, operands: &[Value]) -> Option<ConstId> {
    let context = view.context;
    let (base, before) = split_address(view, body, operands[0].as_constant()?.into());
    let global = view.as_global(base).filter(|&id| view.interface(id).thread_local == 0)?;
    let offset = before + constant_offset(view, source, operands[1..].iter().copied())?;
    let base = view.address(global);
    if offset == 0 {
        return Some(base);
    }
    let index_type = context.int_type(view.layout.index_bits(view.interface(global).address_space));
    let index = context.int(index_type, offset as u128);
    let expression = Expression::Gep { source: TypeId::I8, flags: Flags::NONE, in_range: None };
    Some(context.intern_constant(context.constant(base).ty, ConstKind::Expression(expression, [base, index].into())))
}

/// One member of a constant struct or array.
pub fn member(context: &Context, aggregate: ConstId, index: u64) -> Option<ConstId> {
    let constant = context.constant(aggregate);
    let ty = context.ty(constant.ty).member(index)?;
    match &constant.kind {
        ConstKind::Zero => Some(context.zero(ty)),
        ConstKind::Undef => Some(context.undef(ty)),
        ConstKind::Poison => Some(context.poison(ty)),
        ConstKind::Aggregate(members) => members.get(index as usize).copied(),
        ConstKind::Data(bytes) => {
            let element = bytes.chunks_exact(context.data_element_size(constant.ty)?).nth(index as usize)?;
            from_bits(context, ty, element.iter().rev().fold(0, |all, &byte| all << 8 | u128::from(byte)))
        }
        _ => None,
    }
}

/// The number, or null pointer, with a bit pattern.
pub fn from_bits(context: &Context, ty: TypeId, bits: u128) -> Option<ConstId> {
    match context.ty(ty) {
        Type::Int(..=128) | Type::Byte(..=128) => Some(context.int(ty, bits)),
        Type::Half | Type::BFloat | Type::Float | Type::Double if bits != 0 => {
            Some(context.intern_constant(ty, ConstKind::Float([bits as u64, 0])))
        }
        Type::Half | Type::BFloat | Type::Float | Type::Double | Type::Pointer(0) if bits == 0 => {
            Some(context.zero(ty))
        }
        _ => None,
    }
}
