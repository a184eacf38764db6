//! Vectors of up to 128 bits. What the target has no instruction for is done lane by lane.

use super::integers::cond_of;
use super::{Result, Scalar, Translator, one};
use crate::lir::{Cond, Op, Ty, Value, Values, VectorOp};
use ingot_bitcode::ir::{self, BinaryOp, Flags, Predicate, TypeId};
use ingot_codegen::Obstacle;

impl Translator<'_, '_> {
    /// Each lane as a scalar. Those that go unused are removed later.
    pub(super) fn lanes(&mut self, ty: Scalar, vector: Value) -> Values {
        let lane = ty.lane_type();
        let count = ty.lanes().map_or(0, |(_, count)| count);
        let mut lanes = match self.known_lanes.get(&(vector, lane)) {
            Some(known) if known.len() == count as usize => known.clone(),
            _ => (0..count).map(|index| self.extract(vector, lane, index)).collect(),
        };
        if let Scalar::Mask(_) = ty {
            for lane in &mut lanes {
                let low = self.b.zero_extend(*lane, Ty::I8);
                *lane = self.b.mask(low, 1);
            }
        }
        lanes
    }

    fn extract(&mut self, vector: Value, lane: Ty, index: u32) -> Value {
        let start = index * lane.bits();
        if self.b[vector].op == Op::Undef {
            return self.b.floating(Op::Undef, lane);
        }
        if let Some(bits) = self.b.as_vector(vector) {
            return self.b.constant(lane, (bits >> start) as i64);
        }
        if lane.bits() == 32 && index % 2 == 1 {
            let moved = self.b.unary(Op::Lower(index as u8), vector);
            return self.b.reinterpret(moved, lane);
        }
        let half = if start >= 64 { self.b.unary(Op::HighHalf, vector) } else { vector };
        if start.is_multiple_of(64) {
            return self.b.reinterpret(half, lane);
        }
        let word = self.b.reinterpret(half, Ty::I64);
        let lowered = self.b.shift_down(word, start % 64);
        self.b.reinterpret(lowered, lane)
    }

    pub(super) fn build_vector(&mut self, ty: Scalar, lanes: &[Value]) -> Value {
        let lane = ty.lane_type();
        let mut lanes = Values::from_slice(lanes);
        if let Scalar::Mask(_) = ty {
            for flag in &mut lanes {
                *flag = self.extend(*flag, 1, lane, true);
            }
        }
        let defined: Values = lanes.iter().copied().filter(|&value| self.b[value].op != Op::Undef).collect();
        let Some(&first) = defined.first() else { return self.b.floating(Op::Undef, Ty::V128) };
        if defined.iter().all(|&value| self.b.as_constant(value).is_some()) {
            let bits = |value: &Value| u128::from(lane.unsigned(self.b.as_constant(*value).unwrap_or(0)));
            let all = lanes.iter().rev().fold(0, |all, value| all << lane.bits() | bits(value));
            return self.b.vector(all);
        }
        let vector = if defined.iter().all(|&value| value == first) {
            lanes.fill(first);
            self.b.add(Op::Splat, Ty::V128, &[first])
        } else {
            self.gather(lane, &lanes)
        };
        self.known_lanes.insert((vector, lane), lanes);
        vector
    }

    fn gather(&mut self, lane: Ty, lanes: &[Value]) -> Value {
        let mut width = lane.as_int();
        let mut pieces = Values::from_slice(lanes);
        if lane.bits() < 32 {
            width = Ty::I64;
            pieces = lanes.chunks(8 / lane.bytes() as usize).map(|lanes| self.pack_word(lanes)).collect();
        }
        pieces = pieces.iter().map(|&piece| self.b.reinterpret(piece, Ty::V128)).collect();
        while pieces.len() > 1 {
            pieces = pieces.chunks(2).map(|pair| self.b.add(Op::Interleave(width), Ty::V128, pair)).collect();
            width = Ty::I64;
        }
        pieces[0]
    }

    fn pack_word(&mut self, lanes: &[Value]) -> Value {
        let mut word = self.b.constant(Ty::I64, 0);
        for (index, &lane) in (0..).zip(lanes) {
            let shift = index * self.b.ty(lane).bits();
            let wide = self.b.zero_extend(lane, Ty::I64);
            let placed = self.b.immediate(Op::Shl, wide, shift.into());
            word = self.b.binary(Op::Or, word, placed);
        }
        word
    }

    /// The operation, if the target has it.
    fn try_lanes(&mut self, op: VectorOp, lane: Ty, args: &[Value]) -> Option<Value> {
        (self.unit.target.has_vector_op)(op, lane).then(|| self.b.add(Op::Lanes(op, lane), Ty::V128, args))
    }

    fn bitwise(&mut self, op: VectorOp, left: Value, right: Value) -> Value {
        self.b.binary(Op::Lanes(op, Ty::I64), left, right)
    }

    pub(super) fn vector_binary(&mut self, op: BinaryOp, ty: Scalar, left: Value, right: Value) -> Value {
        let lane = ty.lane_type();
        let rights = self.b.as_vector(right).map(|_| self.lanes(ty, right)).unwrap_or_default();
        let uniform = rights.first().filter(|&first| rights.iter().all(|lane| lane == first));
        let amount = uniform.and_then(|&it| self.b.as_constant(it)).filter(|it| (1..lane.bits().into()).contains(it));
        let whole = match (op, amount) {
            (BinaryOp::And, _) => return self.bitwise(VectorOp::And, left, right),
            (BinaryOp::Or, _) => return self.bitwise(VectorOp::Or, left, right),
            (BinaryOp::Xor, _) => return self.bitwise(VectorOp::Xor, left, right),
            _ if matches!(ty, Scalar::Mask(_)) => None,
            (BinaryOp::Add | BinaryOp::FAdd, _) => self.try_lanes(VectorOp::Add, lane, &[left, right]),
            (BinaryOp::Sub | BinaryOp::FSub, _) => self.try_lanes(VectorOp::Sub, lane, &[left, right]),
            (BinaryOp::Mul | BinaryOp::FMul, _) => self.try_lanes(VectorOp::Mul, lane, &[left, right]),
            (BinaryOp::FDiv, _) => self.try_lanes(VectorOp::Div, lane, &[left, right]),
            (BinaryOp::Shl, Some(amount)) => self.try_lanes(VectorOp::Shl(amount as u8), lane, &[left]),
            (BinaryOp::LShr, Some(amount)) => self.try_lanes(VectorOp::LShr(amount as u8), lane, &[left]),
            (BinaryOp::AShr, Some(amount)) => self.try_lanes(VectorOp::AShr(amount as u8), lane, &[left]),
            _ => None,
        };
        whole.unwrap_or_else(|| {
            self.lane_by_lane(ty, ty, left, right, |this, element, a, b| this.binary(op, Flags::NONE, element, a, b)[0])
        })
    }

    fn lane_by_lane(
        &mut self,
        ty: Scalar,
        result: Scalar,
        left: Value,
        right: Value,
        operate: impl Fn(&mut Self, Scalar, &[Value], &[Value]) -> Value,
    ) -> Value {
        let element = ty.lanes().map_or(ty, |(element, _)| element);
        let pairs = self.lanes(ty, left).into_iter().zip(self.lanes(ty, right));
        let lanes: Values = pairs.map(|(a, b)| operate(self, element, &[a], &[b])).collect();
        self.build_vector(result, &lanes)
    }

    pub(super) fn vector_compare(&mut self, predicate: Predicate, ty: Scalar, left: Value, right: Value) -> Value {
        if let Scalar::Vector(lane, _) = ty
            && lane.is_int()
            && ty.bits() == 128
            && let Some(mask) = self.compare_lanes(cond_of(predicate), lane, left, right)
        {
            return mask;
        }
        let result = Scalar::Mask(ty.lanes().map_or(0, |(_, count)| count));
        self.lane_by_lane(ty, result, left, right, |this, element, a, b| this.compare(predicate, element, a, b))
    }

    fn compare_lanes(&mut self, cond: Cond, lane: Ty, left: Value, right: Value) -> Option<Value> {
        match cond {
            Cond::Eq => self.try_lanes(VectorOp::Equal, lane, &[left, right]),
            Cond::SGt => self.try_lanes(VectorOp::SignedGreater, lane, &[left, right]),
            Cond::SLt | Cond::ULt => self.compare_lanes(cond.swapped(), lane, right, left),
            Cond::UGt => {
                let sign = self.b.constant(lane, 1 << (lane.bits() - 1));
                let signs = self.b.add(Op::Splat, Ty::V128, &[sign]);
                let [left, right] = [left, right].map(|side| self.bitwise(VectorOp::Xor, side, signs));
                self.compare_lanes(Cond::SGt, lane, left, right)
            }
            _ => {
                let opposite = self.compare_lanes(cond.inverse(), lane, left, right)?;
                let ones = self.b.vector(u128::MAX);
                Some(self.bitwise(VectorOp::Xor, opposite, ones))
            }
        }
    }

    /// A select with a flag for each lane.
    pub(super) fn blend(&mut self, ty: Scalar, mask: Value, yes: Value, no: Value) -> Value {
        if matches!(ty, Scalar::Mask(_)) || ty.bits() == 128 {
            // Each must be one value, as it is used twice.
            let no = self.b.unary(Op::Freeze, no);
            let difference = self.bitwise(VectorOp::Xor, yes, no);
            let chosen = self.bitwise(VectorOp::And, difference, mask);
            return self.bitwise(VectorOp::Xor, chosen, no);
        }
        let flags = self.lanes(Scalar::Mask(ty.lanes().map_or(0, |(_, count)| count)), mask);
        let sides = self.lanes(ty, yes).into_iter().zip(self.lanes(ty, no));
        let lanes: Values = flags.into_iter().zip(sides).map(|(flag, (a, b))| self.b.select(flag, a, b)).collect();
        self.build_vector(ty, &lanes)
    }

    /// `extractelement`, `insertelement` or `shufflevector`.
    pub(super) fn lane_instruction(&mut self, op: ir::Op, result: TypeId, operands: &[ir::Value]) -> Result<Values> {
        let ty = self.scalar_of(operands[0])?;
        let vector = self.single(operands[0])?;
        let mut lanes = self.lanes(ty, vector);
        let second = self.single(operands[1])?;
        match op {
            ir::Op::ExtractElement => {
                let mut chosen = lanes[0];
                for (index, &lane) in (0..).zip(&lanes).skip(1) {
                    let is_chosen = self.b.compare_with(Cond::Eq, second, index);
                    chosen = self.b.select(is_chosen, lane, chosen);
                }
                return Ok(one(chosen));
            }
            ir::Op::InsertElement => {
                let position = self.single(operands[2])?;
                for (index, lane) in (0..).zip(&mut lanes) {
                    let is_chosen = self.b.compare_with(Cond::Eq, position, index);
                    *lane = self.b.select(is_chosen, second, *lane);
                }
            }
            _ => {
                lanes.extend(self.lanes(ty, second));
                let mask = operands[2].as_constant().ok_or(Obstacle::Instruction)?;
                let sources = self.constant_numbers(mask)?;
                lanes = sources.iter().map(|&source| *lanes.get(source as usize).unwrap_or(&lanes[0])).collect();
            }
        }
        Ok(one(self.build_vector(self.scalar(result)?, &lanes)))
    }
}
