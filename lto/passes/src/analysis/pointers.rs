//! What pointers point into.

use crate::engine::View;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Body, Cfg, ConstKind, Expression, InstId, Op, Type, TypeId, Value};

/// The bytes that constant indices add to a pointer.
pub fn constant_offset(view: &View<'_>, source: TypeId, indices: impl Iterator<Item = Value>) -> Option<i64> {
    let context = view.context;
    let layout = &view.layout;
    let mut offset = 0i64;
    let mut within = None;
    for index in indices {
        let index = i64::try_from(context.as_signed(index.as_constant()?)?).ok()?;
        let ty = match within {
            Some(outer) => context.ty(outer).member(index as u64)?,
            None => source,
        };
        let step = match within.map(|outer| (outer, context.ty(outer))) {
            Some((outer, Type::Struct { .. })) => layout.of(context, outer)?.offsets[index as usize] as i64,
            Some((_, Type::Vector { .. })) => return None,
            _ => index.checked_mul(layout.size(context, ty)? as i64)?,
        };
        offset = offset.checked_add(step)?;
        within = Some(ty);
    }
    // Narrower address spaces wrap; offsets this small mean the same in all of them.
    i32::try_from(offset).ok().map(i64::from)
}

/// One step of address arithmetic: its pointer, and its offset if that is constant.
fn step_back(view: &View<'_>, body: &Body, pointer: Value) -> Option<(Value, Option<i64>)> {
    match pointer {
        Value::Inst(id) => match (body[id].op, body.operands(id)) {
            (Op::Gep { source, .. }, [base, indices @ ..])
                if matches!(view.context.ty(body[id].ty), Type::Pointer(_)) =>
            {
                Some((*base, constant_offset(view, source, indices.iter().copied())))
            }
            _ => None,
        },
        Value::Constant(id) => match &view.context.constant(id).kind {
            ConstKind::Expression(Expression::Gep { source, .. }, operands) => {
                Some((operands[0].into(), constant_offset(view, *source, operands[1..].iter().map(|&id| id.into()))))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Chains are short in practice; the limit also ends the cycles that unreachable code may hold.
const MAX_STEPS: usize = 12;

/// A pointer as another pointer plus a constant.
pub fn split_address(view: &View<'_>, body: &Body, mut pointer: Value) -> (Value, i64) {
    let mut offset = 0;
    for _ in 0..MAX_STEPS {
        let Some((base, Some(step))) = step_back(view, body, pointer) else { break };
        pointer = base;
        offset += step;
    }
    (pointer, offset)
}

/// The pointer that address arithmetic, constant or not, starts from.
pub fn strip_offsets(view: &View<'_>, body: &Body, pointer: Value) -> Value {
    let steps = std::iter::successors(Some(pointer), |&pointer| Some(step_back(view, body, pointer)?.0));
    steps.take(MAX_STEPS).last().unwrap_or(pointer)
}

/// A set of things that a pointer may be based on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Provenance(u64);

ingot_bitcode::encodable!(struct Provenance(bits));

impl Provenance {
    pub const NONE: Self = Self(0);
    /// An alloca of this function.
    pub const STACK: Self = Self(1 << 61);
    pub const GLOBAL: Self = Self(1 << 62);
    /// Loaded, returned by a call or made from an integer: anything whose address has escaped.
    pub const UNKNOWN: Self = Self(1 << 63);
    /// Later parameters share one bit.
    pub const DISTINCT_PARAMETERS: u32 = 60;
    pub const PARAMETERS: Self = Self((1 << 61) - 1);

    pub fn parameter(index: u32) -> Self {
        Self(1 << index.min(Self::DISTINCT_PARAMETERS))
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The provenance of one value, given that of the body's instructions.
    pub fn of(view: &View<'_>, instructions: &[Self], value: Value) -> Self {
        match value {
            Value::Inst(id) => instructions[id.index()],
            Value::Argument(index) => Self::parameter(index),
            Value::Constant(id) => match view.context.constant(id).kind {
                ConstKind::Undef | ConstKind::Poison => Self::NONE,
                _ => Self::GLOBAL,
            },
            _ => Self::NONE,
        }
    }

    /// The operands whose provenance an instruction's result inherits; `None` if it makes a pointer of its own.
    pub fn forwarded<'b>(view: &View<'_>, body: &'b Body, id: InstId) -> Option<&'b [Value]> {
        if !matches!(view.context.ty(body[id].ty), Type::Pointer(_)) {
            return None;
        }
        let operands = body.operands(id);
        match body[id].op {
            Op::Gep { .. } | Op::Freeze => Some(&operands[..1]),
            Op::Select(_) => Some(&operands[1..]),
            Op::Phi(_) => Some(operands),
            Op::Call(_) if view.intrinsic(body, id) == Some(Intrinsic::ThreadLocalAddress) => Some(&operands[1..2]),
            _ => None,
        }
    }

    /// That of every instruction's result. Derived pointers start with none and only gain, up to a fixed point.
    pub fn compute(view: &View<'_>, body: &Body, cfg: &Cfg) -> Vec<Self> {
        let mut provenance = vec![Self::UNKNOWN; body.inst_capacity()];
        let mut derived = Vec::new();
        for &id in cfg.order.iter().flat_map(|&block| &body[block].insts) {
            if let Some(sources) = Self::forwarded(view, body, id) {
                provenance[id.index()] = Self::NONE;
                derived.push((id, sources));
            } else if let Op::Alloca { .. } = body[id].op {
                provenance[id.index()] = Self::STACK;
            }
        }
        let mut changed = true;
        while changed {
            changed = false;
            for &(id, sources) in &derived {
                let all =
                    sources.iter().fold(Self::NONE, |all, &source| all.union(Self::of(view, &provenance, source)));
                changed |= provenance[id.index()] != all;
                provenance[id.index()] = all;
            }
        }
        provenance
    }
}
