//! Calls of intrinsics.

use super::intrinsic_table::IntOp;
use super::{Intrinsic, Result, Scalar, Translator, call_runtime, one};
use crate::lir::{Area, Op, Order, Tail, Ty, Value, Values};
use crate::opt::MAX_INLINE_COPY;
use ingot_bitcode::ir::{self, InstId};
use ingot_codegen::Obstacle;
use smallvec::SmallVec;

type Arguments = SmallVec<[Values; 4]>;

impl Translator<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, id: InstId) -> Result<Values> {
        let arguments = self.body.arguments(id);
        let result = self.body[id].ty;
        match intrinsic {
            Intrinsic::Hint if result == ir::TypeId::VOID => return Ok(Values::new()),
            Intrinsic::Hint => return self.constant(self.context.zero(result)),
            Intrinsic::Identity => return self.operand(arguments[0]),
            Intrinsic::TypeId => {
                let id = self.type_id(arguments[0].as_constant().ok_or(Obstacle::Constant)?)?;
                return Ok(self.int(32, id.into()));
            }
            _ => {}
        }
        let args: Arguments = arguments.iter().map(|&argument| self.operand(argument)).collect::<Result<_>>()?;
        let arg = |index: usize| args[index][0];
        let number = |this: &Self, index: usize| this.b.as_constant(arg(index)).unwrap_or(0);
        let is_marked = self.body[id].op.call().is_some_and(|call| call.tail == ir::Tail::Allowed);
        let tail = if is_marked { Tail::Allowed } else { Tail::Perhaps };
        match intrinsic {
            Intrinsic::IsConstant => {
                let is_constant = args[0].iter().all(|&part| self.b.as_constant(part).is_some());
                return Ok(self.int(1, is_constant.into()));
            }
            Intrinsic::Lifetime { starts } => {
                if let Op::Frame(Area::Slot(slot), 0) = self.b[arg(args.len() - 1)].op {
                    self.b.add(Op::Lifetime(slot, starts), Ty::Void, &[]);
                }
            }
            Intrinsic::Copy { .. } | Intrinsic::Fill if number(self, 3) != 0 => return Err(Obstacle::Intrinsic),
            Intrinsic::Copy { may_overlap } => self.copy(arg(0), arg(1), arg(2), may_overlap, tail),
            Intrinsic::Fill => self.fill(arg(0), arg(1), arg(2), tail),
            // Code is not prefetched.
            Intrinsic::Prefetch if number(self, 3) == 0 => {}
            Intrinsic::Prefetch => self.act(Op::Prefetch(number(self, 1) != 0, number(self, 2) as u8), &[arg(0)]),
            Intrinsic::Trap => self.act(Op::Trap, &[]),
            Intrinsic::DebugTrap => self.act(Op::DebugTrap, &[]),
            Intrinsic::SanitizerTrap => self.act(Op::SanitizerTrap(number(self, 0) as u8), &[]),
            Intrinsic::Pause => self.act(Op::Pause, &[]),
            Intrinsic::VaStart => self.start_variable_arguments(arg(0))?,
            Intrinsic::VaCopy => self.act(Op::Copy(self.unit.target.list_size, false), &[arg(0), arg(1)]),
            Intrinsic::StackSave => {
                self.b.has_dynamic_alloca = true;
                return Ok(one(self.b.add(Op::StackSave, Ty::I64, &[])));
            }
            Intrinsic::StackRestore => {
                self.b.has_dynamic_alloca = true;
                self.act(Op::StackRestore, &[arg(0)]);
            }
            Intrinsic::FrameAddress | Intrinsic::ReturnAddress => {
                if number(self, 0) != 0 {
                    return Err(Obstacle::Intrinsic);
                }
                self.b.needs_frame_pointer = true;
                let op = if intrinsic == Intrinsic::FrameAddress { Op::FrameAddress } else { Op::ReturnAddress };
                return Ok(one(self.b.add(op, Ty::I64, &[])));
            }
            Intrinsic::PointerMask if self.b.ty(arg(1)) == Ty::I64 => {
                return Ok(one(self.b.binary(Op::And, arg(0), arg(1))));
            }
            Intrinsic::LoadRelative => {
                let offset = self.b.resize(arg(1), Ty::I64, true);
                let entry = self.b.binary(Op::Add, arg(0), offset);
                let distance = self.b.add(Op::Load(Order::Plain), Ty::I32, &[entry]);
                let distance = self.b.resize(distance, Ty::I64, true);
                return Ok(one(self.b.binary(Op::Add, arg(0), distance)));
            }
            Intrinsic::Reduce(_) | Intrinsic::ReduceBy(_) => return self.reduce(intrinsic, arguments[0], arg(0)),
            _ => return self.compute(intrinsic, id, &args),
        }
        Ok(Values::new())
    }

    fn act(&mut self, op: Op, args: &[Value]) {
        self.b.add(op, Ty::Void, args);
    }

    /// The size, if it is known and short enough for loads and stores.
    fn inline_size(&self, size: Value, share: u64) -> Option<u32> {
        let limit = MAX_INLINE_COPY / if self.b.is_small { 2 } else { share };
        self.b.as_constant(size).map(|size| size as u64).filter(|&size| size <= limit).map(|size| size as u32)
    }

    pub(super) fn copy(&mut self, to: Value, from: Value, size: Value, may_overlap: bool, tail: Tail) {
        let size = self.b.zero_extend(size, Ty::I64);
        match self.inline_size(size, 1) {
            Some(0) => {}
            Some(size) => self.act(Op::Copy(size, may_overlap), &[to, from]),
            None => self.call_block_function(if may_overlap { "memmove" } else { "memcpy" }, [to, from, size], tail),
        }
    }

    fn fill(&mut self, to: Value, byte: Value, size: Value, tail: Tail) {
        let size = self.b.zero_extend(size, Ty::I64);
        match (self.inline_size(size, 1), self.b.as_constant(byte)) {
            (Some(0), _) => {}
            (Some(size), Some(byte)) => self.act(Op::Fill(size, byte as u8), &[to]),
            (Some(size @ ..=32), None) => {
                let ty = Ty::holding(8 << size.ilog2());
                let byte = self.b.zero_extend(byte, ty);
                let word = self.b.immediate(Op::Mul, byte, i64::from_le_bytes([1; 8]));
                for offset in (0..size).step_by(ty.bytes() as usize) {
                    self.b.store(to, offset.min(size - ty.bytes()), word);
                }
            }
            _ => {
                let byte = self.b.zero_extend(byte, Ty::I32);
                self.call_block_function("memset", [to, byte, size], tail);
            }
        }
    }

    fn call_block_function(&mut self, name: &str, args: [Value; 3], tail: Tail) {
        call_runtime(&mut self.b, self.unit, name, &args, &[]);
        if let Some(call) = self.b.calls.last_mut() {
            call.tail = tail;
        }
    }

    fn reduce(&mut self, intrinsic: Intrinsic, argument: ir::Value, vector: Value) -> Result<Values> {
        let ty = self.scalar_of(argument)?;
        let bits = ty.lanes().ok_or(Obstacle::Type)?.0.bits();
        let lanes = self.lanes(ty, vector);
        let mut all = one(lanes[0]);
        for &lane in &lanes[1..] {
            all = match intrinsic {
                Intrinsic::Reduce(op) => self.arithmetic(op, bits, &all, &[lane]),
                Intrinsic::ReduceBy(cond) => self.int_intrinsic(IntOp::Choose(cond), bits, bits, &[all, one(lane)])?,
                _ => return Err(Obstacle::Intrinsic),
            };
        }
        Ok(all)
    }

    /// An intrinsic of arithmetic, on scalars or on each lane.
    fn compute(&mut self, intrinsic: Intrinsic, id: InstId, args: &[Values]) -> Result<Values> {
        let arguments = self.body.arguments(id);
        let ty = self.scalar_of(arguments[0])?;
        let (result, _) = *self.leaves(self.body[id].ty)?.first().ok_or(Obstacle::Type)?;
        let (Some((element, count)), Some((result_element, _))) = (ty.lanes(), result.lanes()) else {
            return self.compute_scalar(intrinsic, ty, result, args);
        };
        if self.context.ty(self.body[id].ty).is_aggregate() {
            return Err(Obstacle::Intrinsic);
        }
        let mut columns = Arguments::new();
        for (&argument, parts) in arguments.iter().zip(args) {
            let ty = self.scalar_of(argument)?;
            let is_vector = ty.lanes().is_some();
            columns.push(if is_vector {
                self.lanes(ty, parts[0])
            } else {
                Values::from_elem(parts[0], count as usize)
            });
        }
        let mut lanes = Values::new();
        for index in 0..count as usize {
            let row: Arguments = columns.iter().map(|column| one(column[index])).collect();
            lanes.extend(self.compute_scalar(intrinsic, element, result_element, &row)?);
        }
        Ok(one(self.build_vector(result, &lanes)))
    }

    fn compute_scalar(&mut self, intrinsic: Intrinsic, ty: Scalar, result: Scalar, args: &[Values]) -> Result<Values> {
        match (intrinsic, ty) {
            (Intrinsic::Int(op), Scalar::Int(bits)) => self.int_intrinsic(op, bits, result.bits(), args),
            (Intrinsic::Saturate { is_signed }, _) => Ok(self.saturate(args[0][0], result.bits(), is_signed)),
            (Intrinsic::Float(op), Scalar::Float(_)) if result.bits() <= 64 => {
                let args: Values = args.iter().map(|parts| parts[0]).collect();
                // The C library takes an `int` for an exponent.
                if args.iter().any(|&arg| self.b.ty(arg).is_int() && self.b.ty(arg) != Ty::I32) {
                    return Err(Obstacle::Intrinsic);
                }
                let value = result.parts().map(|ty| self.float_intrinsic(op, ty, &args)).collect();
                Ok(if let Scalar::Int(bits) = result { self.normalize(bits, value) } else { value })
            }
            _ => Err(Obstacle::Intrinsic),
        }
    }
}
