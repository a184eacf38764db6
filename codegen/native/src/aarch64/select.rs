//! The selection rules for integers and control.

use super::encode::{Word, arithmetic_immediate, logical_immediate};
use super::forms::{self, Form};
use super::op::Op as A;
use super::{CARRIER, X};
use crate::lir::{Callee, Exit, Function, Op, Overflow, TlsModel, Ty, Value};
use crate::machine::{Kind, Role, Select, Selector};

pub type S<'a> = Selector<'a, Rules>;

pub struct Rules;

/// Narrower integers are computed in 32 bits.
pub fn size_of(ty: Ty) -> Ty {
    ty.max(Ty::I32)
}

impl Select for Rules {
    type Op = A;

    fn clears_upper_bits(function: &Function, value: Value) -> bool {
        use Op::*;
        let node = &function[value];
        match node.op {
            Load(_) | ZExt | Cmp(_) | FCmp(_) | CmpXchg(_) | Rmw(..) => true,
            Const(number) => number >= 0,
            And if node.ty < Ty::I32 => function.as_constant(node.args[1]).is_some_and(|mask| mask >= 0),
            Add
            | Sub
            | Mul
            | And
            | Or
            | Xor
            | Shl
            | LShr
            | AShr
            | Rotl
            | Rotr
            | Div { .. }
            | Clz
            | Ctz
            | Bswap
            | SExt
            | Select
            | FloatToInt { .. }
            | SignBits(_)
            | Checked(_) => node.ty == Ty::I32,
            _ => false,
        }
    }

    fn select(s: &mut S<'_>, value: Value) {
        let node = s.function[value];
        let [a, b, c] = node.args;
        let size = size_of(node.ty);
        match node.op {
            Op::Add => Self::add(s, value, a, b),
            Op::Sub => Self::subtract(s, value, a, b),
            Op::And | Op::Or | Op::Xor => Self::logical(s, value, a, b),
            Op::Mul => {
                match s.function.as_constant(b).filter(|&factor| factor > 2 && (factor as u64 - 1).is_power_of_two()) {
                    Some(factor) => Self::plain(s, value, forms::ADD.of(size).shifted(0, factor.ilog2()), &[a, a]),
                    None => Self::plain(s, value, forms::MUL.of(size), &[a, b]),
                }
            }
            Op::Shl | Op::LShr | Op::AShr | Op::Rotl | Op::Rotr => Self::shift(s, value, a, b),
            Op::Div { is_signed } => {
                Self::plain(s, value, if is_signed { forms::SDIV } else { forms::UDIV }.of(size), &[a, b])
            }
            Op::MulWide { is_signed } => {
                let high = s.second(value);
                if let Some(high) = high {
                    Self::plain(s, high, if is_signed { forms::SMULH } else { forms::UMULH }.plain(), &[a, b]);
                }
                if high.is_none() || !s.has_one_use(value) {
                    Self::plain(s, value, forms::MUL.of(size), &[a, b]);
                }
            }
            Op::Checked(kind) => {
                if let Some(flag) = s.second(value) {
                    let condition = Self::overflow(s, value);
                    Self::set(s, flag, &condition);
                }
                let form = match kind {
                    Overflow::SignedAdd => forms::ADD,
                    Overflow::SignedSub => forms::SUB,
                    _ => forms::MUL,
                };
                Self::plain(s, value, form.of(size), &[a, b]);
            }
            Op::Clz => Self::plain(s, value, forms::CLZ.of(size), &[a]),
            Op::Ctz => {
                let reversed = s.temporary(Kind::of(size));
                Self::plain(s, reversed, forms::RBIT.of(size), &[a]);
                Self::plain(s, value, forms::CLZ.of(size), &[reversed]);
            }
            Op::Bswap => {
                Self::plain(s, value, if size == Ty::I64 { forms::REV_64 } else { forms::REV_32 }.plain(), &[a])
            }
            Op::ZExt => Self::plain(s, value, forms::UBFM.plain().bitfield(0, s.function[a].ty.bits() - 1), &[a]),
            Op::SExt if Self::load_signed(s, value, a) => {}
            Op::SExt => Self::plain(s, value, forms::SBFM.of(size).bitfield(0, s.function[a].ty.bits() - 1), &[a]),
            Op::Cmp(_) | Op::FCmp(_) => {
                let condition = Self::condition(s, value);
                Self::set(s, value, &condition);
            }
            Op::Select if node.ty != Ty::V128 => {
                let condition = Self::condition(s, a);
                let form = if node.ty.is_int() { forms::CSEL } else { forms::FCSEL };
                Self::flagged(s, value, &condition, form.of(node.ty).with(condition.code << 12), &[b, c]);
            }
            Op::Load(_) | Op::Store(_) | Op::Rmw(..) | Op::CmpXchg(_) | Op::Fence(_) | Op::Prefetch(..) => {
                Self::select_memory(s, value)
            }
            Op::SetGuard | Op::CheckGuard => Self::select_memory(s, value),
            Op::ThreadLocal(symbol, TlsModel::Dynamic) => {
                s.write(value, Role::FixedDef(X[0]));
                s.finish_call(A::ThreadLocal(symbol, TlsModel::Dynamic));
            }
            Op::ThreadLocal(symbol, model) => Self::give(s, value, A::ThreadLocal(symbol, model), &[]),
            Op::Call(site) => Self::call(s, site, a),
            Op::Alloca => Self::give(s, value, A::Alloca, &[a]),
            Op::StackSave => Self::give(s, value, A::StackSave, &[]),
            Op::StackRestore => {
                s.read(a, Role::Use);
                s.finish(A::StackRestore);
            }
            Op::FrameAddress => Self::give(s, value, A::FrameAddress, &[]),
            Op::ReturnAddress => Self::give(s, value, A::ReturnAddress, &[]),
            Op::Trap => s.finish(A::Plain(forms::BRK.plain().with(1 << 5))),
            Op::DebugTrap => s.finish(A::Plain(forms::BRK.plain().with(0xF000 << 5))),
            Op::SanitizerTrap(kind) => s.finish(A::Plain(forms::BRK.plain().with((0x5500 | u32::from(kind)) << 5))),
            Op::Pause => s.finish(A::Plain(forms::YIELD.plain())),
            _ => Self::select_float(s, value),
        }
    }

    fn select_exit(s: &mut S<'_>) {
        let operand = s.function[s.block].operand;
        let op = match s.function[s.block].exit {
            Exit::Branch => return Self::branch(s, operand),
            Exit::Table(_) => A::Table,
            Exit::Indirect(_) => A::Plain(forms::BR.plain()),
            Exit::Return => {
                s.add_passed();
                return s.finish(A::Return);
            }
            _ => return,
        };
        s.read(operand, Role::Use);
        s.finish(op);
    }
}

impl Rules {
    pub fn give(s: &mut S<'_>, value: Value, op: A, operands: &[Value]) {
        s.def(value);
        for &operand in operands {
            s.read(operand, Role::Use);
        }
        s.finish(op);
    }

    pub fn plain(s: &mut S<'_>, value: Value, word: Word, operands: &[Value]) {
        Self::give(s, value, A::Plain(word), operands);
    }

    /// The operand and the constant of a node that only the current one uses.
    pub fn owned(s: &S<'_>, op: Op, value: Value) -> Option<(Value, i64)> {
        let node = &s.function[value];
        (node.op == op && s.owns(value)).then(|| Some((node.args[0], s.function.as_constant(node.args[1])?)))?
    }

    /// An instruction on two registers, of which the second may be shifted. They may be exchanged for that if it commutes.
    fn with_shift(s: &mut S<'_>, value: Value, form: &Form, [a, b]: [Value; 2], commutes: bool) {
        let word = form.of(s.function[value].ty);
        for (plain, other) in [(a, b), (b, a)].into_iter().take(1 + usize::from(commutes)) {
            for (kind, op) in (0..).zip([Op::Shl, Op::LShr, Op::AShr]) {
                if let Some((source, amount)) = Self::owned(s, op, other) {
                    return Self::plain(s, value, word.shifted(kind, amount as u32), &[plain, source]);
                }
            }
        }
        Self::plain(s, value, word, &[a, b]);
    }

    fn add(s: &mut S<'_>, value: Value, a: Value, b: Value) {
        let function = s.function;
        let ty = function[value].ty;
        if let Some(number) = function.as_constant(b) {
            for (form, number) in [(forms::ADD_IMM, number), (forms::SUB_IMM, number.wrapping_neg())] {
                if let Some(field) = arithmetic_immediate(number) {
                    return Self::plain(s, value, form.of(ty).with(field), &[a]);
                }
            }
        }
        for (plain, other) in [(a, b), (b, a)].into_iter().filter(|&(_, other)| s.owns(other)) {
            let [left, right, _] = function[other].args;
            match function[other].op {
                Op::Mul => return Self::plain(s, value, forms::MADD.of(ty), &[left, right, plain]),
                Op::SExt if function[left].ty == Ty::I32 => {
                    return Self::plain(s, value, forms::ADD_SXTW.plain(), &[plain, left]);
                }
                _ => {}
            }
        }
        Self::with_shift(s, value, forms::ADD, [a, b], true);
    }

    fn subtract(s: &mut S<'_>, value: Value, a: Value, b: Value) {
        let ty = s.function[value].ty;
        let [left, right, _] = s.function[b].args;
        if s.function.as_constant(a) == Some(0) {
            Self::plain(s, value, forms::NEG.of(ty), &[b]);
        } else if s.function[b].op == Op::Mul && s.owns(b) {
            Self::plain(s, value, forms::MSUB.of(ty), &[left, right, a]);
        } else {
            Self::with_shift(s, value, forms::SUB, [a, b], false);
        }
    }

    fn logical(s: &mut S<'_>, value: Value, a: Value, b: Value) {
        let node = s.function[value];
        let size = size_of(node.ty);
        let (form, with_immediate) = match node.op {
            Op::And => (forms::AND, forms::AND_IMM),
            Op::Or => (forms::ORR, forms::ORR_IMM),
            _ => (forms::EOR, forms::EOR_IMM),
        };
        let number = s.function.as_constant(b);
        let low_ones = number.filter(|&mask| mask > 0 && mask & mask.wrapping_add(1) == 0).map(i64::count_ones);
        if let (Op::And, Some(width), Some((source, start))) = (node.op, low_ones, Self::owned(s, Op::LShr, a)) {
            let top = (start as u32 + width).min(size.bits()) - 1;
            return Self::plain(s, value, forms::UBFM.of(size).bitfield(start as u32, top), &[source]);
        }
        if node.op == Op::Xor && number == Some(-1) {
            return Self::plain(s, value, forms::MVN.of(size), &[a]);
        }
        if let Some(field) = number.and_then(|number| logical_immediate(size, number)) {
            return Self::plain(s, value, with_immediate.of(size).with(field), &[a]);
        }
        for (kept, other) in [(a, b), (b, a)].into_iter().filter(|_| node.op == Op::And && number.is_none()) {
            if let Some((cleared, -1)) = Self::owned(s, Op::Xor, other) {
                return Self::plain(s, value, forms::BIC.of(size), &[kept, cleared]);
            }
        }
        Self::with_shift(s, value, form, [a, b], true);
    }

    fn shift(s: &mut S<'_>, value: Value, a: Value, amount: Value) {
        let op = s.function[value].op;
        let size = size_of(s.function[value].ty);
        let top = size.bits() - 1;
        let Some(count) = s.function.as_constant(amount).map(|count| count as u32) else {
            let mut amount = amount;
            if op == Op::Rotl {
                let negated = s.temporary(Kind::Narrow);
                Self::plain(s, negated, forms::NEG.plain(), &[std::mem::replace(&mut amount, negated)]);
            }
            let form = match op {
                Op::Shl => forms::LSL,
                Op::LShr => forms::LSR,
                Op::AShr => forms::ASR,
                _ => forms::ROR,
            };
            return Self::plain(s, value, form.of(size), &[a, amount]);
        };
        let back = count.wrapping_neg() & top;
        match op {
            Op::Shl => Self::plain(s, value, forms::UBFM.of(size).bitfield(back, top - count), &[a]),
            Op::LShr => Self::plain(s, value, forms::UBFM.of(size).bitfield(count, top), &[a]),
            Op::AShr => Self::plain(s, value, forms::SBFM.of(size).bitfield(count, top), &[a]),
            _ => Self::plain(
                s,
                value,
                forms::EXTR.of(size).bitfield(0, if op == Op::Rotl { back } else { count }),
                &[a, a],
            ),
        }
    }

    fn call(s: &mut S<'_>, site: u32, pointer: Value) {
        let is_tail = s.ends_block() && s.function[s.block].exit == Exit::TailCall;
        match s.function.calls[site as usize].callee {
            Callee::Assembly(index) => return s.finish_assembly(index, A::Call(site, false)),
            // Only a jump through this register may land where a call could.
            Callee::Pointer => s.read(pointer, if is_tail { Role::Fixed(CARRIER) } else { Role::Use }),
            Callee::Direct(_) => {}
        }
        s.add_passed();
        if is_tail {
            return s.finish(A::Call(site, true));
        }
        s.add_results();
        s.finish_call(A::Call(site, false));
    }
}
