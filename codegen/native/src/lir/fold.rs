//! Constant folding and peephole rules. A rule gives a value that is no dearer than the node that it replaces.
//!
//! Constants go to the right, and subtracting one becomes adding its negative, so that other rules and instruction
//! selection see one form. Shifts by a constant have an amount within the type's width.

use super::builder::low_bits;
use super::{Builder, Cond, Node, Op, Overflow, Ty, Value, VectorOp};

impl Builder<'_> {
    /// May also put the node into its canonical form.
    pub(super) fn fold(&mut self, node: &mut Node) -> Option<Value> {
        if node.op.is_commutative() && self.rank(node.args[0]) > self.rank(node.args[1]) {
            node.args.swap(0, 1);
        }
        let [a, b, c] = node.args;
        let ty = node.ty;
        match node.op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => self.fold_binary(node.op, ty, a, b),
            Op::Shl | Op::LShr | Op::AShr | Op::Rotl | Op::Rotr => self.fold_shift(node),
            Op::Div { is_signed } => self.fold_divide(is_signed, a, b),
            Op::ZExt | Op::SExt => self.fold_extension(node.op, ty, a),
            Op::Trunc => self.fold_truncation(ty, a),
            Op::Bitcast => self.fold_bitcast(ty, a),
            Op::Cmp(_) => self.fold_compare(node),
            Op::Select => self.fold_select(ty, a, b, c),
            Op::Freeze => match self[a].op {
                Op::Undef => Some(self.repeated_byte(ty, 0)),
                // Anything else may yet turn out to be undefined.
                _ => (self.is_floating(a) || u32::from(self[a].bits) < ty.bits()).then_some(a),
            },
            Op::Clz | Op::Ctz | Op::Popcount | Op::Bswap => self.fold_bit_operation(node.op, ty, a),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNeg | Op::FAbs | Op::FCmp(_) | Op::FConvert => {
                self.fold_float(node)
            }
            Op::IntToFloat { .. } | Op::FloatToInt { .. } => self.fold_float(node),
            Op::Splat => {
                let lane = self.ty(a);
                let bits = u128::from(lane.unsigned(self.as_constant(a)?));
                Some(self.vector(bits * (u128::MAX / u128::from(lane.unsigned(-1)))))
            }
            Op::HighHalf => {
                let bits = self.as_vector(a)?;
                Some(self.vector(bits >> 64))
            }
            // Only the signs of a comparison with zero are looked at.
            Op::SignBits(lane) if self[a].op == Op::Lanes(VectorOp::SignedGreater, lane) => {
                let [zero, vector, _] = self[a].args;
                (self.as_vector(zero) == Some(0)).then(|| self.add(node.op, ty, &[vector]))
            }
            _ => None,
        }
    }

    fn rank(&self, value: Value) -> u8 {
        match self[value].op {
            Op::Const(_) | Op::Undef => 2,
            _ => self.is_floating(value).into(),
        }
    }

    /// An undefined operand is taken to be zero.
    pub(super) fn number(&self, value: Value) -> Option<i64> {
        match self[value].op {
            Op::Const(number) => Some(number),
            Op::Undef => Some(0),
            _ => None,
        }
    }

    /// The left operand and the constant, if the value is this operation with one.
    pub fn with_constant(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        let node = &self[value];
        if node.op != op {
            return None;
        }
        Some((node.args[0], self.as_constant(node.args[1])?))
    }

    fn fold_binary(&mut self, op: Op, ty: Ty, a: Value, b: Value) -> Option<Value> {
        let Some(right) = self.number(b) else { return self.fold_variables(op, ty, a, b) };
        let apply = |left: i64| match op {
            Op::Add => left.wrapping_add(right),
            Op::Sub => left.wrapping_sub(right),
            Op::Mul => left.wrapping_mul(right),
            Op::And => left & right,
            Op::Or => left | right,
            _ => left ^ right,
        };
        if let Some(left) = self.number(a) {
            return Some(self.constant(ty, apply(left)));
        }
        match (op, right) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor, 0) | (Op::Mul, 1) | (Op::And, -1) => return Some(a),
            (Op::Mul | Op::And, 0) | (Op::Or, -1) => return Some(self.constant(ty, right)),
            (Op::Sub, _) => return Some(self.immediate(Op::Add, a, right.wrapping_neg())),
            (Op::Mul, -1) => return Some(self.negate(a)),
            (Op::Mul, _) if ty.unsigned(right).is_power_of_two() => {
                return Some(self.immediate(Op::Shl, a, right.trailing_zeros().into()));
            }
            _ => {}
        }
        if let Some((inner, left)) = self.with_constant(op, a) {
            return Some(self.immediate(op, inner, apply(left)));
        }
        let inner = self[a];
        match (op, inner.op) {
            (Op::Add, Op::Frame(area, offset)) => Some(self.floating(Op::Frame(area, near(offset, right)?), ty)),
            (Op::Add, Op::Symbol(symbol, offset)) => Some(self.floating(Op::Symbol(symbol, near(offset, right)?), ty)),
            (Op::And, _) => self.fold_mask(a, right),
            (Op::Xor, Op::Cmp(cond)) if right == 1 => Some(self.add(Op::Cmp(cond.inverse()), ty, inner.uses())),
            (Op::Xor, Op::FCmp(cond)) if right == 1 => Some(self.add(Op::FCmp(cond.inverse()), ty, inner.uses())),
            _ => None,
        }
    }

    fn fold_mask(&mut self, value: Value, mask: i64) -> Option<Value> {
        let node = self[value];
        let possible = self.possible_bits(value);
        if possible & !mask == 0 {
            return Some(value);
        }
        if possible & mask == 0 {
            return Some(self.constant(node.ty, 0));
        }
        if node.op == Op::Or {
            let [a, b, _] = node.args;
            for (kept, other) in [(a, b), (b, a)] {
                if self.possible_bits(other) & mask == 0 {
                    return Some(self.immediate(Op::And, kept, mask));
                }
            }
        }
        None
    }

    /// The bits that may be set, sign-extended.
    pub fn possible_bits(&self, value: Value) -> i64 {
        let node = &self[value];
        let low = node.ty.signed(low_bits(node.bits.into()));
        match node.op {
            Op::Const(number) => number,
            Op::Shl if let Some(amount) = self.as_constant(node.args[1]) => low & -1 << amount,
            Op::And if let Some(mask) = self.as_constant(node.args[1]) => low & mask,
            Op::Mul if let Some(factor) = self.as_constant(node.args[1]) => low & -1 << factor.trailing_zeros().min(63),
            _ => low,
        }
    }

    fn fold_variables(&mut self, op: Op, ty: Ty, a: Value, b: Value) -> Option<Value> {
        let left = self[a];
        let right = self[b];
        let is_negation = |node: &Node| node.op == Op::Sub && self.as_constant(node.args[0]) == Some(0);
        match op {
            Op::And | Op::Or if a == b => Some(a),
            Op::Sub | Op::Xor if a == b => Some(self.constant(ty, 0)),
            Op::Add if is_negation(&right) => Some(self.binary(Op::Sub, a, right.args[1])),
            Op::Add if right.op == Op::Sub && right.args[1] == a => Some(right.args[0]),
            Op::Sub if left.op == Op::Add && right.op == Op::Add && left.args[0] == right.args[0] => {
                Some(self.binary(Op::Sub, left.args[1], right.args[1]))
            }
            Op::Sub if left.op == Op::Add && left.args[0] == b => Some(left.args[1]),
            Op::Sub if left.op == Op::Add && left.args[1] == b => Some(left.args[0]),
            _ => None,
        }
    }

    fn fold_shift(&mut self, node: &mut Node) -> Option<Value> {
        let Node { op, ty, args: [value, amount, _], .. } = *node;
        let modulus = i64::from(ty.bits().max(32));
        let Some(given) = self.number(amount) else {
            let count = self[amount];
            let is_wrapper = match count.op {
                Op::ZExt | Op::SExt | Op::Trunc => true,
                Op::And => self.as_constant(count.args[1]).is_some_and(|mask| !mask & (modulus - 1) == 0),
                _ => false,
            };
            return is_wrapper.then(|| self.binary(op, value, count.args[0]));
        };
        let amount = given & (modulus - 1);
        let width = i64::from(ty.bits());
        if let Some(number) = self.number(value) {
            let unsigned = ty.unsigned(number);
            let rotate = |left: i64| unsigned << left | unsigned >> ((width - left) % width);
            let result = match op {
                Op::Shl => number << amount,
                Op::LShr => (unsigned >> amount) as i64,
                Op::AShr => number >> amount,
                Op::Rotl => rotate(amount) as i64,
                _ => rotate((width - amount) % width) as i64,
            };
            return Some(self.constant(ty, result));
        }
        let inner = self[value];
        let bits = i64::from(inner.bits);
        match op {
            _ if amount == 0 => return Some(value),
            _ if amount != given => return Some(self.immediate(op, value, amount)),
            Op::Shl if amount >= width => return Some(self.constant(ty, 0)),
            Op::LShr if amount >= bits => return Some(self.constant(ty, 0)),
            Op::AShr if bits < width => return Some(self.immediate(Op::LShr, value, amount)),
            Op::LShr if inner.op == Op::Or => {
                let [a, b, _] = inner.args;
                let kept = [(a, b), (b, a)].into_iter().find(|&(_, other)| i64::from(self[other].bits) <= amount)?;
                return Some(self.immediate(op, kept.0, amount));
            }
            _ => {}
        }
        let &[source, earlier] = inner.uses() else { return None };
        let earlier = self.as_constant(earlier)?;
        match (inner.op, op) {
            (Op::Shl, Op::Shl) | (Op::LShr, Op::LShr) | (Op::AShr, Op::AShr) if earlier + amount < width => {
                Some(self.immediate(op, source, earlier + amount))
            }
            (Op::Shl, Op::LShr) if earlier == amount && (width - amount <= 32) => {
                Some(self.mask(source, (width - amount) as u32))
            }
            (Op::LShr | Op::AShr, Op::Shl) if earlier == amount && amount < 32 => {
                Some(self.immediate(Op::And, source, -1 << amount))
            }
            (Op::Shl, Op::AShr) if earlier == amount && matches!(width - amount, 8 | 16 | 32) => {
                let narrow = self.add(Op::Trunc, Ty::holding((width - amount) as u32), &[source]);
                Some(self.add(Op::SExt, ty, &[narrow]))
            }
            _ => None,
        }
    }

    fn fold_extension(&mut self, op: Op, ty: Ty, value: Value) -> Option<Value> {
        let inner = self[value];
        if let Some(number) = self.number(value) {
            return Some(self.constant(ty, if op == Op::SExt { number } else { inner.ty.unsigned(number) as i64 }));
        }
        let source = inner.args[0];
        match (op, inner.op) {
            (Op::SExt, _) if u32::from(inner.bits) < inner.ty.bits() => Some(self.zero_extend(value, ty)),
            (Op::ZExt, Op::ZExt) | (Op::SExt, Op::SExt) => Some(self.add(op, ty, &[source])),
            (Op::ZExt, Op::Trunc) if u32::from(self[source].bits) <= inner.ty.bits() => {
                Some(self.zero_extend(source, ty))
            }
            _ => None,
        }
    }

    fn fold_truncation(&mut self, ty: Ty, value: Value) -> Option<Value> {
        let inner = self[value];
        let [a, b, _] = inner.args;
        match inner.op {
            Op::Const(number) => Some(self.constant(ty, number)),
            Op::Undef => Some(self.floating(Op::Undef, ty)),
            Op::ZExt | Op::SExt | Op::Trunc => Some(self.resize(a, ty, inner.op == Op::SExt)),
            Op::Or => {
                let is_above = |value| ty.unsigned(self.possible_bits(value)) == 0;
                let (kept, _) = [(a, b), (b, a)].into_iter().find(|&(_, other)| is_above(other))?;
                Some(self.add(Op::Trunc, ty, &[kept]))
            }
            Op::And if ty.unsigned(!self.as_constant(b)?) == 0 => Some(self.add(Op::Trunc, ty, &[a])),
            _ => None,
        }
    }

    fn fold_bitcast(&mut self, ty: Ty, value: Value) -> Option<Value> {
        let inner = self[value];
        match inner.op {
            Op::Undef => Some(self.floating(Op::Undef, ty)),
            Op::Const(bits) if ty == Ty::V128 => Some(self.vector(inner.ty.unsigned(bits).into())),
            Op::Const(bits) => Some(self.constant(ty, bits)),
            Op::Vector(index) => {
                let bits = self.vectors[index as usize];
                Some(self.constant(ty, bits as i64))
            }
            Op::Bitcast if ty.bytes() <= inner.ty.bytes() && ty.bytes() <= self.ty(inner.args[0]).bytes() => {
                let source = inner.args[0];
                let is_direct = self.ty(source).bytes() == ty.bytes() || self.ty(source) == Ty::V128;
                is_direct.then(|| self.reinterpret(source, ty))
            }
            Op::Interleave(lane) if ty.bytes() <= lane.bytes() => Some(self.add(Op::Bitcast, ty, &[inner.args[0]])),
            _ => None,
        }
    }

    fn fold_bit_operation(&mut self, op: Op, ty: Ty, value: Value) -> Option<Value> {
        let number = ty.unsigned(self.number(value)?);
        let spare = 64 - ty.bits();
        let result = match op {
            Op::Clz => (number.leading_zeros() - spare).into(),
            Op::Ctz => number.trailing_zeros().into(),
            Op::Popcount => number.count_ones().into(),
            _ => number.swap_bytes() >> spare,
        };
        Some(self.constant(ty, result as i64))
    }

    fn fold_select(&mut self, ty: Ty, flag: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some(known) = self.number(flag) {
            return Some(if known != 0 { yes } else { no });
        }
        if yes == no {
            return Some(yes);
        }
        if self[no].op == Op::Undef {
            return Some(yes);
        }
        if self[yes].op == Op::Undef {
            return Some(no);
        }
        if let Some((opposite, 1)) = self.with_constant(Op::Xor, flag) {
            return Some(self.select(opposite, no, yes));
        }
        if !ty.is_int() {
            return None;
        }
        let is_flag = |value: Value| ty == Ty::I8 && self[value].bits <= 1;
        match (self.as_constant(yes), self.as_constant(no)) {
            (_, Some(0)) if is_flag(yes) => Some(self.binary(Op::And, flag, yes)),
            (Some(1), _) if is_flag(no) => Some(self.binary(Op::Or, flag, no)),
            (Some(0), _) if is_flag(no) => {
                let opposite = self.invert(flag);
                Some(self.binary(Op::And, opposite, no))
            }
            (_, Some(1)) if is_flag(yes) => {
                let opposite = self.invert(flag);
                Some(self.binary(Op::Or, opposite, yes))
            }
            (Some(first), Some(second)) => self.choose_by_arithmetic(ty, flag, first, second),
            _ => None,
        }
    }

    /// Two constants that differ by a power of two need no conditional move.
    fn choose_by_arithmetic(&mut self, ty: Ty, flag: Value, yes: i64, no: i64) -> Option<Value> {
        let is_step = |high: i64, low: i64| {
            let step = ty.unsigned(high.wrapping_sub(low));
            step.is_power_of_two() && (low == 0 || step <= 8) && i32::try_from(low).is_ok()
        };
        let (flag, high, low) = if is_step(yes, no) {
            (flag, yes, no)
        } else if is_step(no, yes) {
            (self.invert(flag), no, yes)
        } else {
            return None;
        };
        let bit = self.zero_extend(flag, ty);
        let step = self.immediate(Op::Mul, bit, high.wrapping_sub(low));
        Some(self.immediate(Op::Add, step, low))
    }

    /// An operation with two results.
    pub fn both_results(&mut self, op: Op, left: Value, right: Value) -> [Value; 2] {
        if let Some(known) = self.fold_both(op, left, right) {
            return known;
        }
        let first = self.binary(op, left, right);
        [first, self.add(Op::Second, if let Op::Checked(_) = op { Ty::I8 } else { self.ty(left) }, &[first])]
    }

    /// Both results of a wide or checked operation, if they need no such operation.
    pub fn fold_both(&mut self, op: Op, mut left: Value, mut right: Value) -> Option<[Value; 2]> {
        let ty = self.ty(left);
        if op.is_commutative() && self.number(right).is_none() {
            std::mem::swap(&mut left, &mut right);
        }
        let is_signed = !matches!(op, Op::MulWide { is_signed: false } | Op::Checked(Overflow::UnsignedMul));
        let wide = |number: i64| if is_signed { i128::from(number) } else { ty.unsigned(number).into() };
        let plain = match op {
            Op::Checked(Overflow::SignedAdd) => Op::Add,
            Op::Checked(Overflow::SignedSub) => Op::Sub,
            _ => Op::Mul,
        };
        let factor = wide(self.number(right)?);
        let second = match (self.number(left).map(wide), op) {
            (Some(known), _) => {
                let exact = match plain {
                    Op::Add => known + factor,
                    Op::Sub => known - factor,
                    _ => known.wrapping_mul(factor),
                };
                if let Op::Checked(_) = op {
                    (wide(ty.signed(exact as i64)) != exact).into()
                } else {
                    (exact >> 64) as i64
                }
            }
            _ if factor == 0 => 0,
            (_, Op::Checked(_)) if plain == Op::Mul && factor == 1 => 0,
            (_, Op::Checked(Overflow::UnsignedMul)) => {
                let most = ty.unsigned(-1) / factor as u64;
                return Some([self.binary(Op::Mul, left, right), self.compare_with(Cond::UGt, left, most as i64)]);
            }
            _ => return None,
        };
        Some([
            self.binary(plain, left, right),
            self.constant(if let Op::Checked(_) = op { Ty::I8 } else { ty }, second),
        ])
    }

    /// Whether an integer is negative.
    pub fn sign(&mut self, value: Value) -> Value {
        self.compare_with(Cond::SLt, value, 0)
    }
}

/// An offset from a symbol or a slot stays small, so that a 32-bit displacement still reaches the sum.
fn near(offset: i32, more: i64) -> Option<i32> {
    const LIMIT: i64 = 1 << 23;
    let sum = more.checked_add(offset.into())?;
    (0..LIMIT).contains(&sum).then_some(sum as i32)
}
