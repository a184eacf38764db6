//! Folds floating-point operations on constants. One that gives NaN is left to the CPU, which chooses its bits.

use super::{Builder, FloatCond, Node, Op, Ty, Value};
use std::cmp::Ordering;

impl Builder<'_> {
    /// A `float` becomes a `double` exactly.
    fn real(&self, value: Value) -> Option<f64> {
        let bits = self.as_constant(value)?;
        Some(if self.ty(value) == Ty::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) })
    }

    pub fn float(&mut self, ty: Ty, number: f64) -> Value {
        self.constant(ty, if ty == Ty::F32 { (number as f32).to_bits().into() } else { number.to_bits() as i64 })
    }

    pub(super) fn fold_float(&mut self, node: &Node) -> Option<Value> {
        let [a, b, _] = node.args;
        let ty = node.ty;
        let bits = self.as_constant(a)?;
        let sign = 1 << (ty.bits() - 1);
        // A `double` has more than twice the digits of a `float`, so rounding twice does no harm to these.
        let result = match node.op {
            Op::FNeg => return Some(self.constant(ty, bits ^ sign)),
            Op::FAbs => return Some(self.constant(ty, bits & !sign)),
            Op::FCmp(cond) => {
                let outcome = match self.real(a)?.partial_cmp(&self.real(b)?) {
                    Some(Ordering::Equal) => FloatCond::EQUAL,
                    Some(Ordering::Greater) => FloatCond::GREATER,
                    Some(Ordering::Less) => FloatCond::LESS,
                    None => FloatCond::UNORDERED,
                };
                return Some(self.constant(ty, (cond.0 & outcome.0 != 0).into()));
            }
            Op::FloatToInt { is_signed: true } => {
                let number = self.real(a).filter(|number| number.abs() < 2f64.powi(ty.bits() as i32 - 1))?;
                return Some(self.constant(ty, number as i64));
            }
            Op::IntToFloat { is_signed: true } if bits.unsigned_abs() >> f64::MANTISSA_DIGITS == 0 => bits as f64,
            Op::FAdd => self.real(a)? + self.real(b)?,
            Op::FSub => self.real(a)? - self.real(b)?,
            Op::FMul => self.real(a)? * self.real(b)?,
            Op::FDiv => self.real(a)? / self.real(b)?,
            Op::FConvert => self.real(a)?,
            _ => return None,
        };
        (!result.is_nan()).then(|| self.float(ty, result))
    }
}
