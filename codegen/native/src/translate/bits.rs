//! The integer intrinsics: counting and moving bits, and arithmetic that checks or saturates.

use super::intrinsic_table::IntOp;
use super::{Intrinsic, Result, Translator, one};
use crate::lir::{Cond, Op, Overflow, Ty, Value, Values};
use ingot_bitcode::ir::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, Shl, Sub, URem, Xor};
use ingot_bitcode::ir::{self, Predicate};
use ingot_codegen::Obstacle;

impl Translator<'_, '_> {
    /// `result_bits` differs from `bits` only for a three-way comparison.
    pub(super) fn int_intrinsic(&mut self, op: IntOp, bits: u32, result_bits: u32, args: &[Values]) -> Result<Values> {
        let a = &args[0][..];
        let b = args.get(1).map_or(&[][..], |b| b);
        Ok(match op {
            IntOp::Choose(cond) => {
                let is_first = self.int_compare(cond, bits, a, b);
                self.select(is_first, a, b)
            }
            IntOp::Abs => {
                let zero = self.int(bits, 0);
                let negated = self.arithmetic(Sub, bits, &zero, a);
                let is_negative = self.is_negative(bits, a);
                self.select(is_negative, &negated, a)
            }
            IntOp::Order(less) => {
                let is_less = self.int_compare(less, bits, a, b);
                let is_unequal = self.int_compare(Cond::Ne, bits, a, b);
                let otherwise = self.resize(&[is_unequal], 1, result_bits, false);
                let minus_one = self.int(result_bits, u128::MAX);
                self.select(is_less, &minus_one, &otherwise)
            }
            IntOp::Clz | IntOp::Ctz | IntOp::Popcount => {
                let may_be_zero = b.first().is_none_or(|&flag| self.b.as_constant(flag) != Some(1));
                let count = self.count_bits(op, bits, a, may_be_zero);
                self.resize(&[count], self.b.ty(count).bits(), bits, false)
            }
            IntOp::Bswap => self.swap_bytes(bits, a),
            IntOp::BitReverse => self.reverse_bits(bits, a),
            IntOp::Funnel { is_left } => self.funnel_shift(is_left, bits, a, b, &args[2]),
            IntOp::Checked(op, is_signed) => {
                let (mut result, overflows) = self.checked(op, is_signed, bits, a, b)?;
                result.push(overflows);
                result
            }
            IntOp::Saturating(op, is_signed) => {
                let (result, overflows) = self.checked(op, is_signed, bits, a, b)?;
                let limit = if is_signed {
                    // Overflow goes the way of the first operand's sign.
                    let signs = self.with_number(AShr, bits, a, (bits - 1).into());
                    self.with_number(Xor, bits, &signs, (1 << (bits - 1)) - 1)
                } else {
                    self.int(bits, if op == Add { u128::MAX } else { 0 })
                };
                self.select(overflows, &limit, &result)
            }
        })
    }

    fn count_bits(&mut self, op: IntOp, bits: u32, parts: &[Value], may_be_zero: bool) -> Value {
        if let &[low, high] = parts {
            let halves = [(low, 64), (high, bits - 64)];
            let [(first, first_bits), (second, second_bits)] =
                if op == IntOp::Clz { [halves[1], halves[0]] } else { halves };
            let counts = [(first, first_bits, false), (second, second_bits, may_be_zero)];
            let [near, far] = counts.map(|(half, bits, may_be_zero)| self.count_in(op, bits, half, may_be_zero));
            if op == IntOp::Popcount {
                return self.b.binary(Op::Add, near, far);
            }
            let far = self.b.immediate(Op::Add, far, first_bits.into());
            let is_empty = self.b.compare_with(Cond::Eq, first, 0);
            return self.b.select(is_empty, far, near);
        }
        let value = self.b.zero_extend(parts[0], Ty::holding(bits).max(Ty::I32));
        self.count_in(op, bits, value, may_be_zero)
    }

    /// `value` is an `I32` or an `I64` of which only `bits` count.
    fn count_in(&mut self, op: IntOp, bits: u32, value: Value, may_be_zero: bool) -> Value {
        let ty = self.b.ty(value);
        let count = match op {
            IntOp::Popcount => return self.population(value),
            IntOp::Ctz if may_be_zero && bits < ty.bits() => {
                let bounded = self.b.immediate(Op::Or, value, 1 << bits);
                return self.b.unary(Op::Ctz, bounded);
            }
            IntOp::Ctz => self.b.unary(Op::Ctz, value),
            _ => {
                let count = self.b.unary(Op::Clz, value);
                self.b.immediate(Op::Sub, count, (ty.bits() - bits).into())
            }
        };
        if !may_be_zero {
            return count;
        }
        let is_zero = self.b.compare_with(Cond::Eq, value, 0);
        let all = self.b.constant(ty, bits.into());
        self.b.select(is_zero, all, count)
    }

    /// Whether at most one bit is set, or exactly one, needs no count.
    pub(super) fn test_population(&mut self, predicate: Predicate, operands: &[ir::Value]) -> Result<Option<Value>> {
        let count = operands[0].as_inst().filter(|&id| self.intrinsic_of(id) == Some(Intrinsic::Int(IntOp::Popcount)));
        let bound = operands[1].as_constant().and_then(|id| self.context.as_int(id));
        let (Some(count), Some((bound, 8 | 16 | 32 | 64))) = (count, bound) else { return Ok(None) };
        let value = self.single(self.body.arguments(count)[0])?;
        let below = self.b.immediate(Op::Add, value, -1);
        Ok(Some(match (predicate, bound) {
            (Predicate::ULt, 2) | (Predicate::UGt, 1) => {
                let rest = self.b.binary(Op::And, value, below);
                self.b.compare_with(if predicate == Predicate::ULt { Cond::Eq } else { Cond::Ne }, rest, 0)
            }
            (Predicate::Eq | Predicate::Ne, 1) => {
                let up_to_lowest = self.b.binary(Op::Xor, value, below);
                self.b.compare(if predicate == Predicate::Eq { Cond::UGt } else { Cond::ULe }, up_to_lowest, below)
            }
            _ => return Ok(None),
        }))
    }

    fn population(&mut self, value: Value) -> Value {
        if self.features.has_popcount {
            return self.b.unary(Op::Popcount, value);
        }
        let b = &mut self.b;
        let every_byte = |byte: u8| i64::from_le_bytes([byte; 8]);
        let odd = b.immediate(Op::LShr, value, 1);
        let odd = b.immediate(Op::And, odd, every_byte(0x55));
        let pairs = b.binary(Op::Sub, value, odd);
        let high = b.immediate(Op::LShr, pairs, 2);
        let [low, high] = [pairs, high].map(|half| b.immediate(Op::And, half, every_byte(0x33)));
        let nibbles = b.binary(Op::Add, low, high);
        let high = b.immediate(Op::LShr, nibbles, 4);
        let bytes = b.binary(Op::Add, nibbles, high);
        let bytes = b.immediate(Op::And, bytes, every_byte(0x0F));
        let sums = b.immediate(Op::Mul, bytes, every_byte(1));
        let top = b.ty(value).bits() - 8;
        b.immediate(Op::LShr, sums, top.into())
    }

    /// `bits` is a multiple of eight.
    fn swap_bytes(&mut self, bits: u32, parts: &[Value]) -> Values {
        let whole = bits.next_power_of_two().max(32);
        let wide = self.resize(parts, bits, whole, false);
        let swapped: Values = wide.iter().rev().map(|&part| self.b.unary(Op::Bswap, part)).collect();
        let lowered = self.with_number(LShr, whole, &swapped, (whole - bits).into());
        self.resize(&lowered, whole, bits, false)
    }

    fn reverse_bits(&mut self, bits: u32, parts: &[Value]) -> Values {
        let whole = bits.next_power_of_two().max(32);
        let wide = self.resize(parts, bits, whole, false);
        let mut value = self.swap_bytes(whole, &wide);
        for (distance, byte) in [(4, 0x0F), (2, 0x33), (1, 0x55)] {
            let mask = u128::from_le_bytes([byte; 16]);
            let high = self.with_number(LShr, whole, &value, distance);
            let high = self.with_number(And, whole, &high, mask);
            let low = self.with_number(And, whole, &value, mask);
            let low = self.with_number(Shl, whole, &low, distance);
            value = self.arithmetic(Or, whole, &high, &low);
        }
        let lowered = self.with_number(LShr, whole, &value, (whole - bits).into());
        self.resize(&lowered, whole, bits, false)
    }

    fn funnel_shift(&mut self, is_left: bool, bits: u32, high: &[Value], low: &[Value], amount: &[Value]) -> Values {
        if bits == 1 {
            return if is_left { high } else { low }.into();
        }
        if matches!(bits, 32 | 64) {
            if high == low {
                return one(self.b.binary(if is_left { Op::Rotl } else { Op::Rotr }, high[0], amount[0]));
            }
            let (main, op, other, back) =
                if is_left { (high, Op::Shl, low, Op::LShr) } else { (low, Op::LShr, high, Op::Shl) };
            let kept = self.b.binary(op, main[0], amount[0]);
            let entering = self.shift_by_rest(back, other[0], amount[0]);
            return one(self.b.binary(Op::Or, kept, entering));
        }
        let (main, op, other, back) = if is_left { (high, Shl, low, LShr) } else { (low, LShr, high, Shl) };
        let amount = match bits.is_power_of_two() {
            true => self.with_number(And, bits, amount, (bits - 1).into()),
            false => self.with_number(URem, bits, amount, bits.into()),
        };
        let kept = self.arithmetic(op, bits, main, &amount);
        let most = self.int(bits, (bits - 1).into());
        let rest = self.arithmetic(Sub, bits, &most, &amount);
        let once = self.with_number(back, bits, other, 1);
        let entering = self.arithmetic(back, bits, &once, &rest);
        self.arithmetic(Or, bits, &kept, &entering)
    }

    /// The wrapped result, and whether it differs from the true one.
    fn checked(
        &mut self,
        op: BinaryOp,
        is_signed: bool,
        bits: u32,
        a: &[Value],
        b: &[Value],
    ) -> Result<(Values, Value)> {
        let kind = match (op, is_signed) {
            (Add | Sub, false) => {
                let result = self.arithmetic(op, bits, a, b);
                let less = if op == Add { &result[..] } else { a };
                let overflows = self.int_compare(Cond::ULt, bits, less, b);
                return Ok((result, overflows));
            }
            (Add, _) => Overflow::SignedAdd,
            (Sub, _) => Overflow::SignedSub,
            (_, true) => Overflow::SignedMul,
            (_, false) => Overflow::UnsignedMul,
        };
        if matches!(bits, 32 | 64) {
            let [result, overflows] = self.b.both_results(Op::Checked(kind), a[0], b[0]);
            return Ok((one(result), overflows));
        }
        if op != Mul {
            // The result's sign is wrong if it is not that of the first operand when it must be.
            let result = self.arithmetic(op, bits, a, b);
            let changed = self.arithmetic(Xor, bits, a, &result);
            let apart = self.arithmetic(Xor, bits, b, if op == Add { &result } else { a });
            let both = self.arithmetic(And, bits, &changed, &apart);
            return Ok((result, self.is_negative(bits, &both)));
        }
        if bits > 64 {
            return Err(Obstacle::Intrinsic);
        }
        let wide = (2 * bits).next_power_of_two().max(32);
        let [a, b] = [a, b].map(|operand| self.resize(operand, bits, wide, is_signed));
        let product = self.arithmetic(Mul, wide, &a, &b);
        let result = self.resize(&product, wide, bits, false);
        let restored = self.resize(&result, bits, wide, is_signed);
        Ok((result, self.int_compare(Cond::Ne, wide, &product, &restored)))
    }
}
