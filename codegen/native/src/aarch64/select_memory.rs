//! The selection rules for loads, stores and atomic operations. The last are loops of exclusive accesses, which every
//! CPU has.

use super::condition::Condition;
use super::encode::{Access, Index, Word};
use super::op::{Address, Op as A, Test};
use super::select::{Rules, S};
use super::{cc, forms};
use crate::lir::{Atomic, Op, Order, Ty, Value};
use crate::machine::{Kind, Role};

/// The exclusive load and store for an ordering.
fn exclusive(order: Order, ty: Ty) -> (Word, Word) {
    let acquires = matches!(order, Order::Acquire | Order::AcquireRelease | Order::Sequential);
    let releases = matches!(order, Order::Release | Order::AcquireRelease | Order::Sequential);
    let load = if acquires { forms::LDAXRB } else { forms::LDXRB };
    let store = if releases { forms::STLXRB } else { forms::STXRB };
    (load.plain().accessing(ty), store.plain().accessing(ty))
}

impl Rules {
    pub fn select_memory(s: &mut S<'_>, value: Value) {
        let node = s.function[value];
        let [address, b, _] = node.args;
        match node.op {
            Op::Load(Order::Plain | Order::Relaxed) => Self::load(s, value, Access::load(node.ty), address),
            Op::Load(_) => Self::plain(s, value, forms::LDARB.plain().accessing(node.ty), &[address]),
            Op::Store(Order::Plain | Order::Relaxed) => {
                let ty = s.function[b].ty;
                let is_zero = s.function.as_constant(b) == Some(0);
                Self::store(s, if is_zero { ty.as_int() } else { ty }, address, (!is_zero).then_some(b));
            }
            Op::Store(_) => {
                s.read(b, Role::Use);
                s.read(address, Role::Use);
                s.finish(A::Plain(forms::STLRB.plain().accessing(s.function[b].ty)));
            }
            Op::Rmw(atomic, order) => {
                let form = match atomic {
                    Atomic::Exchange => None,
                    Atomic::Add => Some(forms::ADD),
                    Atomic::And => Some(forms::AND),
                    Atomic::Or => Some(forms::ORR),
                    Atomic::Xor => Some(forms::EOR),
                };
                let (load, store) = exclusive(order, node.ty);
                Self::retry(s, value, A::Modify(load, form.map(|form| form.of(node.ty)), store));
            }
            Op::CmpXchg(order) => {
                let compare = [forms::CMP_UXTB, forms::CMP_UXTH, forms::CMP, forms::CMP][node.ty as usize];
                let (load, store) = exclusive(order, node.ty);
                Self::retry(s, value, A::CompareExchange(load, compare.of(node.ty), store));
            }
            Op::Fence(Order::Relaxed) => {}
            Op::Fence(order) => {
                s.finish(A::Plain(if order == Order::Acquire { forms::DMB_LOADS } else { forms::DMB }.plain()))
            }
            Op::Prefetch(is_for_writing, locality) => {
                let level = if locality == 0 { 1 } else { (3 - locality.min(3)) << 1 };
                let address = Self::address(s, address, Access::prefetch());
                s.finish(A::Prefetch(address, u8::from(is_for_writing) << 4 | level));
            }
            _ => Self::guard(s, value, address),
        }
    }

    fn retry(s: &mut S<'_>, value: Value, op: A) {
        s.write(value, Role::EarlyDef);
        for &operand in s.function[value].uses() {
            s.read(operand, Role::Use);
        }
        s.finish(op);
    }

    fn guard(s: &mut S<'_>, value: Value, slot: Value) {
        let guard = s.temporary(Kind::Wide);
        Self::give(s, guard, A::Guard, &[]);
        if s.function[value].op == Op::SetGuard {
            return Self::store(s, Ty::I64, slot, Some(guard));
        }
        let stored = s.temporary(Kind::Wide);
        Self::load(s, stored, Access::load(Ty::I64), slot);
        let test = Test(forms::CMP.of(Ty::I64), None);
        Self::set(s, value, &Condition { test, operands: [guard, stored].into(), code: cc::NE });
    }

    fn load(s: &mut S<'_>, value: Value, access: Access, address: Value) {
        s.def(value);
        let address = Self::address(s, address, access);
        s.finish(A::Access(access, address, true));
    }

    /// Says whether the value is a load that can extend its sign itself.
    pub fn load_signed(s: &mut S<'_>, value: Value, narrow: Value) -> bool {
        let Some(address) = s.foldable_load(narrow) else { return false };
        Self::load(s, value, Access::load_signed(s.function[narrow].ty, s.function[value].ty), address);
        true
    }

    /// Without a value, it stores zero.
    fn store(s: &mut S<'_>, ty: Ty, address: Value, value: Option<Value>) {
        if let Some(value) = value {
            s.read(value, Role::Use);
        }
        let address = Self::address(s, address, Access::store(ty));
        s.finish(A::Access(Access::store(ty), address, value.is_some()));
    }

    fn address(s: &mut S<'_>, address: Value, access: Access) -> Address {
        let function = s.function;
        let [mut base, mut index, _] = function[address].args;
        match function[address].op {
            Op::Frame(area, offset) => return Address::Frame(area, offset),
            Op::Add
                if let Some(offset) = function.as_constant(index).filter(|&it| access.offset_mode(it).is_some()) =>
            {
                s.read(base, Role::Use);
                return Address::Offset(offset as i32);
            }
            Op::Add if s.owns(address) => {}
            _ => {
                s.read(address, Role::Use);
                return Address::Offset(0);
            }
        }
        let scaled = |value: Value| {
            let node = &function[value];
            let is_scaled = node.op == Op::Shl && function.as_constant(node.args[1]) == Some(access.scale.into());
            (is_scaled && s.is_near(value)).then_some(node.args[0])
        };
        if scaled(base).is_some() {
            std::mem::swap(&mut base, &mut index);
        }
        let unscaled = scaled(index);
        let index = unscaled.unwrap_or(index);
        let narrow = function[index].args[0];
        let (index, kind) = match function[index].op {
            Op::SExt if function[narrow].ty == Ty::I32 && s.is_near(index) => (narrow, Index::Signed),
            Op::ZExt if function[narrow].ty == Ty::I32 && s.is_near(index) => (narrow, Index::Unsigned),
            _ => (index, Index::Whole),
        };
        s.read(base, Role::Use);
        s.read(index, Role::Use);
        Address::Indexed(kind, unscaled.is_some())
    }
}
