//! Atomic operations on up to 64 bits. Those that LIR lacks are loops around a compare-and-exchange.

use super::{Result, Scalar, Translator, one};
use crate::lir::{Atomic, Cond, Edge, Op, Order, Ty, Value, Values};
use ingot_bitcode::ir::{self, Access, Name, Ordering, RmwOp};
use ingot_codegen::Obstacle;

/// Others need the runtime's locks, or instructions that not every CPU has.
pub fn check(access: Access, scalar: Scalar) -> Result<()> {
    let is_aligned = access.align.bytes().is_some_and(|align| align * 8 >= scalar.bits().into());
    let is_whole = matches!(scalar, Scalar::Int(8 | 16 | 32 | 64) | Scalar::Float(_));
    if is_aligned && is_whole { Ok(()) } else { Err(Obstacle::Instruction) }
}

pub fn order_of(ordering: Ordering, scope: Name) -> Order {
    match ordering {
        // A signal handler sees its own thread's accesses in order.
        _ if scope == Name::SINGLE_THREAD => Order::Relaxed,
        Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic => Order::Relaxed,
        Ordering::Acquire => Order::Acquire,
        Ordering::Release => Order::Release,
        Ordering::AcquireRelease => Order::AcquireRelease,
        Ordering::Sequential => Order::Sequential,
    }
}

pub fn is_known(op: RmwOp) -> bool {
    use RmwOp::*;
    matches!(op, Exchange | Add | Sub | And | Nand | Or | Xor | Max | Min | UMax | UMin | FAdd | FSub)
}

impl Translator<'_, '_> {
    pub(super) fn fence(&mut self, ordering: Ordering, scope: Name) {
        self.b.add(Op::Fence(order_of(ordering, scope)), Ty::Void, &[]);
    }

    pub(super) fn compare_exchange(
        &mut self,
        access: Access,
        failure: Ordering,
        operands: &[ir::Value],
    ) -> Result<Values> {
        check(access, self.scalar_of(operands[1])?)?;
        let order = match (order_of(access.ordering, access.scope), order_of(failure, access.scope)) {
            (_, Order::Sequential) => Order::Sequential,
            (Order::Relaxed, Order::Acquire) => Order::Acquire,
            (Order::Release, Order::Acquire) => Order::AcquireRelease,
            (order, _) => order,
        };
        let address = self.single(operands[0])?;
        let expected = self.single(operands[1])?;
        let new = self.single(operands[2])?;
        Ok(self.exchange_if(order, address, expected, new).as_slice().into())
    }

    /// The old value, and whether it was the expected one.
    fn exchange_if(&mut self, order: Order, address: Value, expected: Value, new: Value) -> [Value; 2] {
        let old = self.b.add(Op::CmpXchg(order), self.b.ty(new), &[address, expected, new]);
        [old, self.b.compare(Cond::Eq, old, expected)]
    }

    pub(super) fn read_modify_write(&mut self, op: RmwOp, access: Access, operands: &[ir::Value]) -> Result<Values> {
        check(access, self.scalar_of(operands[1])?)?;
        let order = order_of(access.ordering, access.scope);
        let address = self.single(operands[0])?;
        let value = self.single(operands[1])?;
        let ty = self.b.ty(value);
        let direct = match op {
            RmwOp::Exchange => Some((Atomic::Exchange, self.b.reinterpret(value, ty.as_int()))),
            RmwOp::Add => Some((Atomic::Add, value)),
            RmwOp::Sub => Some((Atomic::Add, self.b.negate(value))),
            RmwOp::And => Some((Atomic::And, value)),
            RmwOp::Or => Some((Atomic::Or, value)),
            RmwOp::Xor => Some((Atomic::Xor, value)),
            _ => None,
        };
        if let Some((atomic, operand)) = direct {
            let old = self.b.add(Op::Rmw(atomic, order), ty.as_int(), &[address, operand]);
            return Ok(one(self.b.reinterpret(old, ty)));
        }
        let first = self.b.add(Op::Load(Order::Relaxed), ty.as_int(), &[address]);
        let again = self.b.add_block();
        let done = self.b.add_block();
        let seen = self.b.add_param(again, ty.as_int());
        self.b.jump(Edge::with(again, &[first]));
        self.b.block = again;
        let old = self.b.reinterpret(seen, ty);
        let new = self.modify(op, old, value)?;
        let new = self.b.reinterpret(new, ty.as_int());
        let [found, is_done] = self.exchange_if(order, address, seen, new);
        self.b.branch(is_done, Edge::to(done).weighing(100.0), Edge::with(again, &[found]));
        self.b.block = done;
        Ok(one(old))
    }

    fn modify(&mut self, op: RmwOp, old: Value, value: Value) -> Result<Value> {
        let keeps_old = match op {
            RmwOp::Nand => {
                let both = self.b.binary(Op::And, old, value);
                return Ok(self.b.immediate(Op::Xor, both, -1));
            }
            RmwOp::FAdd => return Ok(self.b.binary(Op::FAdd, old, value)),
            RmwOp::FSub => return Ok(self.b.binary(Op::FSub, old, value)),
            RmwOp::Max => Cond::SGt,
            RmwOp::Min => Cond::SLt,
            RmwOp::UMax => Cond::UGt,
            RmwOp::UMin => Cond::ULt,
            _ => return Err(Obstacle::Instruction),
        };
        let is_kept = self.b.compare(keeps_old, old, value);
        Ok(self.b.select(is_kept, old, value))
    }
}
