//! Finds an existing value or a constant that an instruction is equal to. It never makes an instruction.

use super::constant_fold;
use super::constant_load::read_constant;
use crate::analysis::{constant_offset, split_address};
use crate::engine::View;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{BinaryOp, Body, CastOp, ConstId, ConstKind, InstId, Op, Predicate, Type, TypeId, Value};
use std::cmp::Ordering::Equal;

/// `operands` stand in for the instruction's own, so that a caller can ask "what if".
pub fn simplify_instruction(view: &View<'_>, body: &Body, id: InstId, operands: &[Value]) -> Option<Value> {
    let context = view.context;
    let ty = body[id].ty;
    let simplifier = Simplifier { view, body };
    match (body[id].op, operands) {
        (Op::Binary(op, _), &[left, right]) => simplifier.binary(op, ty, left, right),
        (Op::Cast(op, _), &[value]) => simplifier.cast(op, value, ty),
        (Op::Compare(predicate, _), &[left, right]) if ty == TypeId::I1 => simplifier.compare(predicate, left, right),
        (Op::Select(_), &[condition, yes, no]) => match (condition, yes, no) {
            (Value::Constant(ConstId::TRUE), ..) => Some(yes),
            (Value::Constant(ConstId::FALSE), ..) => Some(no),
            (_, Value::Constant(ConstId::TRUE), Value::Constant(ConstId::FALSE)) => Some(condition),
            (_, Value::Constant(ConstId::TRUE), _) if no == condition => Some(condition),
            _ => (yes == no).then_some(yes),
        },
        (Op::Freeze, &[value]) => simplifier.int(value).map(|_| value),
        (Op::Phi(_), _) => simplifier.phi(id, operands),
        (Op::Gep { source, .. }, &[base, ref indices @ ..]) if matches!(context.ty(ty), Type::Pointer(_)) => {
            let unmoved = constant_offset(view, source, indices.iter().copied())? == 0;
            if unmoved { Some(base) } else { constant_fold::address(view, body, source, operands).map(Value::from) }
        }
        (Op::ExtractValue, &[aggregate, ref path @ ..]) => simplifier.extract(aggregate, path),
        (Op::Load(access), &[pointer @ Value::Constant(_)]) if access.is_plain() => {
            let (base, offset) = split_address(view, body, pointer);
            let global = view.as_global(base).filter(|&global| view.facts(global).immutable)?;
            let value = read_constant(view, view.interface(global).initializer()?, offset.try_into().ok()?, ty)?;
            view.is_portable(value).then_some(value.into())
        }
        (Op::Call(_), [_, arguments @ ..]) => simplifier.intrinsic(view.intrinsic(body, id)?, arguments),
        _ => None,
    }
}

struct Simplifier<'a> {
    view: &'a View<'a>,
    body: &'a Body,
}

impl Simplifier<'_> {
    fn int(&self, value: Value) -> Option<i128> {
        self.view.context.as_signed(value.as_constant()?)
    }

    fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        value.as_inst().map(|id| (self.body[id].op, self.body.operands(id)))
    }

    fn type_of(&self, value: Value) -> TypeId {
        self.body.type_of(self.view.context, value)
    }

    fn binary(&self, op: BinaryOp, ty: TypeId, left: Value, right: Value) -> Option<Value> {
        use BinaryOp::{AShr, Add, And, LShr, Mul, Or, SDiv, Shl, Sub, UDiv, Xor};
        let context = self.view.context;
        let (left, right) = match (left, right) {
            (Value::Constant(a), Value::Constant(b)) => {
                return constant_fold::binary(context, op, a, b).map(Value::from);
            }
            (Value::Constant(_), _) if op.is_commutative() => (right, left),
            _ => (left, right),
        };
        match (op, self.int(right)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0)) | (Mul | UDiv | SDiv, Some(1)) | (And, Some(-1)) => {
                Some(left)
            }
            (Mul | And, Some(0)) | (Or, Some(-1)) => Some(right),
            (And | Or, _) if left == right => Some(left),
            (Sub | Xor, _) if left == right => Some(context.zero(ty).into()),
            (Shl | LShr | AShr, _) if self.int(left) == Some(0) => Some(left),
            (Sub | Xor, _) => match (op, self.definition(left)?) {
                (Sub, (Op::Binary(Add, _), &[a, b])) | (Xor, (Op::Binary(Xor, _), &[a, b])) if b == right => Some(a),
                (Sub, (Op::Binary(Add, _), &[a, b])) | (Xor, (Op::Binary(Xor, _), &[a, b])) if a == right => Some(b),
                (Sub, (Op::Binary(Mul, _), &[a, b] | &[b, a])) if a == right && self.int(b) == Some(2) => Some(a),
                (Sub, (Op::Binary(Shl, _), &[a, b])) if a == right && self.int(b) == Some(1) => Some(a),
                _ => None,
            },
            _ => None,
        }
    }

    fn cast(&self, op: CastOp, value: Value, to: TypeId) -> Option<Value> {
        if let Value::Constant(constant) = value {
            return constant_fold::cast(self.view.context, op, constant, to).map(Value::from);
        }
        match (op, self.definition(value)?) {
            (CastOp::Trunc, (Op::Cast(CastOp::ZExt | CastOp::SExt, _), &[original]))
            | (CastOp::BitCast, (Op::Cast(CastOp::BitCast, _), &[original])) => {
                // Bytes lose their provenance, and their poison spreads, on the way through another type.
                let context = self.view.context;
                let is_bytes = matches!(context.ty(context.scalar_type(to)), Type::Byte(_));
                (self.type_of(original) == to && !is_bytes).then_some(original)
            }
            _ => None,
        }
    }

    fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Option<Value> {
        let answer = |holds: bool| Value::from(ConstId::from_bool(holds));
        if left == right {
            return constant_fold::holds(predicate, Equal, Equal).map(answer);
        }
        match (predicate, left, right.as_constant()?) {
            (_, Value::Constant(left), right) => constant_fold::compare(self.view, predicate, left, right).map(answer),
            (Predicate::ULt | Predicate::UGe, ..) if self.int(right) == Some(0) => {
                Some(answer(predicate == Predicate::UGe))
            }
            (Predicate::Eq | Predicate::Ne, _, ConstId::NULL) => {
                let (op, _) = self.definition(left)?;
                matches!(op, Op::Alloca { .. }).then(|| answer(predicate == Predicate::Ne))
            }
            (Predicate::Ne, ..) if self.int(right) == Some(0) => match self.definition(left)? {
                (Op::Cast(CastOp::ZExt | CastOp::SExt, _), &[flag]) if self.type_of(flag) == TypeId::I1 => Some(flag),
                _ => None,
            },
            _ => None,
        }
    }

    fn phi(&self, id: InstId, operands: &[Value]) -> Option<Value> {
        let is_poison = |value: &Value| {
            value.as_constant().is_some_and(|id| self.view.context.constant(id).kind == ConstKind::Poison)
        };
        let values = || operands.iter().step_by(2).copied().filter(|&value| value != id.into());
        let first = values().find(|value| !is_poison(value)).or_else(|| values().next())?;
        // An instruction need not dominate the edges that bring poison, so only other values may stand in there.
        values().all(|value| value == first || is_poison(&value) && first.as_inst().is_none()).then_some(first)
    }

    fn extract(&self, mut aggregate: Value, path: &[Value]) -> Option<Value> {
        while let Some((Op::InsertValue, &[before, inserted, ref at @ ..])) = self.definition(aggregate) {
            if at == path {
                return Some(inserted);
            }
            let overlaps = at.iter().zip(path).all(|(a, b)| a == b);
            if overlaps {
                return None;
            }
            aggregate = before;
        }
        let mut member = aggregate.as_constant()?;
        for &step in path {
            let Value::Index(index) = step else { return None };
            member = constant_fold::member(self.view.context, member, index.into())?;
        }
        Some(member.into())
    }

    fn intrinsic(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let pick = |predicate| {
            let &[Value::Constant(a), Value::Constant(b)] = arguments else { return None };
            let picks_first = constant_fold::compare(self.view, predicate, a, b)?;
            Some(Value::Constant(if picks_first { a } else { b }))
        };
        match intrinsic {
            Intrinsic::UMin => pick(Predicate::ULt),
            Intrinsic::UMax => pick(Predicate::UGt),
            Intrinsic::SMin => pick(Predicate::SLt),
            Intrinsic::SMax => pick(Predicate::SGt),
            Intrinsic::IsConstant => self.int(*arguments.first()?).map(|_| ConstId::TRUE.into()),
            _ => None,
        }
    }
}
