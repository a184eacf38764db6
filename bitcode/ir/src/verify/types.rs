//! The number and types of each operation's operands.

use crate::ir::{Body, Call, CastOp, Context, DebugRecord, InstId, Op, Type, TypeId, Value};
use smallvec::SmallVec;

const LABEL: TypeId = TypeId::LABEL;
const METADATA: TypeId = TypeId::METADATA;

pub(super) fn is_pointer(context: &Context, ty: TypeId) -> bool {
    matches!(context.ty(ty), Type::Pointer(_))
}

/// `result` is the type that the function returns.
pub(super) fn is_well_typed(context: &Context, body: &Body, id: InstId, result: TypeId) -> bool {
    let operands = body.operands(id);
    let ty = body[id].ty;
    let types: SmallVec<[TypeId; 8]> = operands.iter().map(|&value| body.type_of(context, value)).collect();
    let scalar = |ty| context.ty(context.scalar_type(ty));
    let int = |ty| matches!(scalar(ty), Type::Int(_));
    let float = |ty| scalar(ty).float_bits().is_some();
    let pointer = |ty| is_pointer(context, ty);
    let vector = |ty| matches!(context.ty(ty), Type::Vector { .. });
    let labels = |types: &[TypeId]| types.iter().all(|&ty| ty == LABEL);
    let data = |ty| !matches!(ty, TypeId::VOID | LABEL | METADATA);
    match (body[id].op, &types[..]) {
        (Op::Ret, []) => result == TypeId::VOID,
        (Op::Ret, &[value]) => value == result && data(value),
        (Op::Br, [LABEL] | [TypeId::I1, LABEL, LABEL]) | (Op::Unreachable | Op::Fence(..), []) => {
            operands.iter().skip(operands.len() / 2).all(|target| target.as_block().is_some())
        }
        (Op::Switch, &[value, LABEL, ref cases @ ..]) => {
            let constant = |case: &[Value]| matches!(case, [Value::Constant(_), Value::Block(_)]);
            context.int_bits(value).is_some()
                && operands[1].as_block().is_some()
                && cases.chunks(2).all(|case| case == [value, LABEL])
                && operands[2..].chunks(2).all(constant)
        }
        (Op::IndirectBr, &[address, ref targets @ ..]) => pointer(address) && labels(targets),
        (Op::Resume, &[exception]) => data(exception),
        (Op::CleanupRet, [TypeId::TOKEN] | [TypeId::TOKEN, LABEL]) | (Op::CatchRet, [TypeId::TOKEN, LABEL]) => true,
        (Op::CatchSwitch { .. }, [TypeId::TOKEN, LABEL, targets @ ..]) => labels(targets),
        (Op::CatchPad | Op::CleanupPad, [TypeId::TOKEN, ..]) => true,
        (Op::LandingPad { cleanup }, clauses) => {
            (cleanup || !clauses.is_empty()) && operands.iter().all(|clause| clause.as_constant().is_some())
        }
        (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), &[callee, ..]) => {
            let targets = operands.iter().filter(|value| value.as_block().is_some()).count();
            let right_targets = match body[id].op {
                Op::Call(_) => targets == 0,
                Op::Invoke(_) => targets == 2,
                _ => targets >= 1,
            };
            pointer(callee) && right_targets && call_fits(context, call, ty, &types[1..=body.arguments(id).len()])
        }
        (Op::Phi(_), pairs) => {
            data(ty) && pairs.chunks(2).all(|pair| pair == [ty, LABEL]) && body.incoming(id).count() * 2 == pairs.len()
        }
        (Op::Binary(op, _), &[a, b]) => a == ty && b == ty && if op.is_float() { float(ty) } else { int(ty) },
        (Op::FNeg(_), &[value]) => value == ty && float(ty),
        (Op::Cast(op, _), &[from]) => cast_fits(context, op, from, ty),
        (Op::Compare(predicate, _), &[a, b]) => {
            let comparable =
                if predicate.is_float() { float(a) } else { int(a) || matches!(scalar(a), Type::Pointer(_)) };
            a == b && comparable && ty == context.shaped_like(a, TypeId::I1)
        }
        (Op::Select(_), &[condition, a, b]) => {
            a == ty
                && b == ty
                && data(ty)
                && (condition == TypeId::I1 || condition == context.shaped_like(ty, TypeId::I1))
        }
        (Op::Freeze, &[value]) => value == ty && data(ty),
        (Op::Gep { .. }, &[base, ref indices @ ..]) => {
            let base = context.scalar_type(base);
            pointer(base) && context.scalar_type(ty) == base && indices.iter().all(|&index| int(index))
        }
        (Op::ExtractElement, &[from, index]) => vector(from) && context.scalar_type(from) == ty && int(index),
        (Op::InsertElement, &[into, new, index]) => {
            into == ty && vector(ty) && context.scalar_type(ty) == new && int(index)
        }
        (Op::Shuffle, &[a, b, mask]) => a == b && vector(a) && vector(mask) && operands[2].as_constant().is_some(),
        (Op::ExtractValue, &[from, _, ..]) => member_at(context, from, &operands[1..]) == Some(ty),
        (Op::InsertValue, &[into, new, _, ..]) => into == ty && member_at(context, ty, &operands[2..]) == Some(new),
        (Op::Alloca { element, .. }, &[count]) => pointer(ty) && data(element) && context.int_bits(count).is_some(),
        (Op::Load(_) | Op::VaArg, &[address]) => pointer(address) && data(ty),
        (Op::Store(_), &[address, value]) => pointer(address) && data(value),
        (Op::CmpXchg { .. }, &[address, expected, new]) => pointer(address) && expected == new,
        (Op::AtomicRmw(..), &[address, value]) => pointer(address) && value == ty,
        (Op::Debug(record), types) => body[id].location.is_some() && record_fits(record, types),
        _ => false,
    }
}

fn call_fits(context: &Context, call: Call, ty: TypeId, arguments: &[TypeId]) -> bool {
    context.signature(call.signature).is_some_and(|(result, parameters, variadic)| {
        result == ty && if variadic { arguments.starts_with(parameters) } else { arguments == parameters }
    })
}

fn member_at(context: &Context, aggregate: TypeId, path: &[Value]) -> Option<TypeId> {
    path.iter().try_fold(aggregate, |ty, step| match (context.ty(ty), *step) {
        (ty, Value::Index(index)) if ty.is_aggregate() && u64::from(index) < ty.member_count() => {
            ty.member(index.into())
        }
        _ => None,
    })
}

pub(crate) fn cast_fits(context: &Context, op: CastOp, from: TypeId, to: TypeId) -> bool {
    let a = context.ty(context.scalar_type(from));
    let b = context.ty(context.scalar_type(to));
    let same_shape = context.shaped_like(from, context.scalar_type(to)) == to;
    let a_float = a.float_bits();
    let b_float = b.float_bits();
    match (op, a, b) {
        (CastOp::BitCast, ..) => {
            let has_bytes = matches!(a, Type::Byte(_)) || matches!(b, Type::Byte(_));
            let keeps_kind = matches!(a, Type::Pointer(_)) == matches!(b, Type::Pointer(_));
            !a.is_aggregate() && !b.is_aggregate() && (keeps_kind || has_bytes)
        }
        _ if !same_shape => false,
        (CastOp::Trunc, Type::Int(a), Type::Int(b)) => a > b,
        (CastOp::ZExt | CastOp::SExt, Type::Int(a), Type::Int(b)) => a < b,
        (CastOp::FpToUi | CastOp::FpToSi, _, Type::Int(_)) => a_float.is_some(),
        (CastOp::UiToFp | CastOp::SiToFp, Type::Int(_), _) => b_float.is_some(),
        (CastOp::FpTrunc, ..) => b_float.is_some() && a_float > b_float,
        (CastOp::FpExt, ..) => a_float.is_some() && a_float < b_float,
        (CastOp::PtrToInt | CastOp::PtrToAddr, Type::Pointer(_), Type::Int(_)) => true,
        (CastOp::IntToPtr, Type::Int(_), Type::Pointer(_)) => true,
        (CastOp::AddrSpaceCast, Type::Pointer(a), Type::Pointer(b)) => a != b,
        _ => false,
    }
}

fn record_fits(record: DebugRecord, types: &[TypeId]) -> bool {
    match (record, types) {
        (DebugRecord::Label, [METADATA]) => true,
        (DebugRecord::Assign { list }, [METADATA, METADATA, METADATA, METADATA, _, values @ ..])
        | (
            DebugRecord::Value { list } | DebugRecord::Declare { list } | DebugRecord::DeclareValue { list },
            [METADATA, METADATA, values @ ..],
        ) => list || values.len() == 1,
        _ => false,
    }
}
