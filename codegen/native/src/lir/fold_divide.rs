//! Division by a constant, as a multiplication by its scaled reciprocal (Granlund and Montgomery).

use super::{Builder, Cond, Op, Ty, Value};

impl Builder<'_> {
    /// A remainder is written with its quotient, so that the two share one division.
    pub fn remainder(&mut self, is_signed: bool, dividend: Value, divisor: Value) -> Value {
        let ty = self.ty(dividend);
        let known = self.as_constant(divisor).map(|divisor| ty.unsigned(divisor));
        if let Some(known) = known.filter(|known| !is_signed && known.is_power_of_two()) {
            return self.immediate(Op::And, dividend, (known - 1) as i64);
        }
        let quotient = self.binary(Op::Div { is_signed }, dividend, divisor);
        let product = self.binary(Op::Mul, quotient, divisor);
        self.binary(Op::Sub, dividend, product)
    }

    /// A division that is known to leave no remainder: a shift, and a product with the inverse of the odd rest.
    pub fn divide_exactly(&mut self, is_signed: bool, dividend: Value, divisor: i64) -> Value {
        let zeros = divisor.trailing_zeros();
        let odd = if is_signed { divisor >> zeros } else { (self.ty(dividend).unsigned(divisor) >> zeros) as i64 };
        let mut inverse = odd;
        for _ in 0..5 {
            inverse = inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse)));
        }
        let shifted = self.immediate(if is_signed { Op::AShr } else { Op::LShr }, dividend, zeros.into());
        self.immediate(Op::Mul, shifted, inverse)
    }

    pub(super) fn fold_divide(&mut self, is_signed: bool, dividend: Value, divisor: Value) -> Option<Value> {
        let ty = self.ty(dividend);
        let divisor = self.as_constant(divisor).filter(|&divisor| divisor != 0)?;
        if let Some(known) = self.number(dividend) {
            let unsigned = (ty.unsigned(known) / ty.unsigned(divisor)) as i64;
            return Some(self.constant(ty, if is_signed { known.wrapping_div(divisor) } else { unsigned }));
        }
        let is_signed = is_signed && (divisor < 0 || u32::from(self[dividend].bits) == ty.bits());
        let magnitude = if is_signed { divisor.unsigned_abs() } else { ty.unsigned(divisor) };
        if self.is_small && !magnitude.is_power_of_two() {
            return None;
        }
        if !is_signed {
            return Some(self.divide_unsigned(dividend, magnitude));
        }
        let quotient = self.divide_signed(dividend, magnitude);
        Some(if divisor < 0 { self.negate(quotient) } else { quotient })
    }

    fn divide_unsigned(&mut self, dividend: Value, divisor: u64) -> Value {
        let ty = self.ty(dividend);
        let width = ty.bits();
        if divisor.is_power_of_two() {
            return self.immediate(Op::LShr, dividend, divisor.trailing_zeros().into());
        }
        if divisor >> (width - 1) != 0 {
            let fits = self.compare_with(Cond::UGe, dividend, divisor as i64);
            return self.zero_extend(fits, ty);
        }
        let bits = u32::from(self[dividend].bits);
        let (factor, shift) = reciprocal(divisor, width, bits);
        if factor >> width == 0 {
            return self.multiply_high(false, dividend, factor as i64, shift);
        }
        let zeros = divisor.trailing_zeros();
        if zeros > 0 {
            let shifted = self.immediate(Op::LShr, dividend, zeros.into());
            return self.divide_unsigned(shifted, divisor >> zeros);
        }
        // The factor has one bit too many. Adding the dividend stands for that bit, and halving keeps the sum in range.
        let high = self.multiply_high(false, dividend, factor as i64, 0);
        let rest = self.binary(Op::Sub, dividend, high);
        let half = self.immediate(Op::LShr, rest, 1);
        let sum = self.binary(Op::Add, half, high);
        self.immediate(Op::LShr, sum, i64::from(shift) - 1)
    }

    fn divide_signed(&mut self, dividend: Value, divisor: u64) -> Value {
        let width = self.ty(dividend).bits();
        let top = i64::from(width) - 1;
        if divisor == 1 {
            return dividend;
        }
        let signs = self.immediate(Op::AShr, dividend, top);
        if divisor.is_power_of_two() {
            let zeros = i64::from(divisor.trailing_zeros());
            let bias = self.immediate(Op::LShr, if zeros == 1 { dividend } else { signs }, top + 1 - zeros);
            let biased = self.binary(Op::Add, dividend, bias);
            return self.immediate(Op::AShr, biased, zeros);
        }
        let (factor, shift) = reciprocal(divisor, width, width - 1);
        let floor = if factor >> (width - 1) == 0 {
            self.multiply_high(true, dividend, factor as i64, shift)
        } else {
            // Read as signed, the factor is short by two to the width.
            let high = self.multiply_high(true, dividend, factor as i64, 0);
            let sum = self.binary(Op::Add, high, dividend);
            self.immediate(Op::AShr, sum, shift.into())
        };
        self.binary(Op::Sub, floor, signs)
    }

    /// The upper half of a product, shifted further to the right.
    fn multiply_high(&mut self, is_signed: bool, value: Value, factor: i64, shift: u32) -> Value {
        let shift_op = if is_signed { Op::AShr } else { Op::LShr };
        if self.ty(value) == Ty::I32 {
            let wide = self.resize(value, Ty::I64, is_signed);
            let factor = if is_signed { Ty::I32.signed(factor) } else { Ty::I32.unsigned(factor) as i64 };
            let product = self.immediate(Op::Mul, wide, factor);
            let high = self.immediate(shift_op, product, (32 + shift).into());
            return self.resize(high, Ty::I32, false);
        }
        let factor = self.constant(Ty::I64, factor);
        let [_, high] = self.both_results(Op::MulWide { is_signed }, value, factor);
        self.immediate(shift_op, high, shift.into())
    }
}

/// The factor with the least shift such that `n * factor >> (width + shift)` is `n / divisor` for all `n` up to two to
/// the power of `bits`. The divisor is no power of two, and less than two to the power of `width - 1`.
fn reciprocal(divisor: u64, width: u32, bits: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let mut shift = 0;
    loop {
        let scale = 1u128 << (width + shift);
        let factor = scale / divisor + 1;
        if factor * divisor - scale <= scale >> bits {
            return (factor, shift);
        }
        shift += 1;
    }
}
