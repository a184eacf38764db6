//! Conversions between types.

use super::{Result, Scalar, Translator, call_runtime, one};
use crate::lir::{FloatCond, Op, Ty, Value, Values};
use ingot_bitcode::ir::{BinaryOp, CastOp, Flags};
use ingot_codegen::Obstacle;

impl Translator<'_, '_> {
    pub(super) fn cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        from: Scalar,
        to: Scalar,
        value: &[Value],
    ) -> Result<Values> {
        use Scalar::{Float, Int, Mask, Vector};
        Ok(match (op, from, to) {
            (CastOp::AddrSpaceCast, ..) => return Err(Obstacle::Type),
            (CastOp::BitCast, ..) => self.bitcast(from, to, value),
            (_, Int(from), Int(to)) => self.resize(value, from, to, op == CastOp::SExt),
            (_, Float(_), Float(to)) => one(self.b.add(Op::FConvert, to, value)),
            (_, Int(bits), Float(to)) => {
                let is_signed = op == CastOp::SiToFp || flags.contains(Flags::NON_NEGATIVE) && bits >= 32;
                one(self.int_to_float(value, bits, to, is_signed))
            }
            (_, Float(_), Int(bits)) => self.float_to_int(value[0], bits, op == CastOp::FpToSi),
            (CastOp::SExt, Mask(_), Vector(..)) if to.bits() == 128 => value.into(),
            _ => {
                let (Some((source, _)), Some((target, _))) = (from.lanes(), to.lanes()) else {
                    return Err(Obstacle::Type);
                };
                let mut lanes = Values::new();
                for lane in self.lanes(from, value[0]) {
                    lanes.push(self.cast(op, flags, source, target, &[lane])?[0]);
                }
                one(self.build_vector(to, &lanes))
            }
        })
    }

    pub(super) fn bitcast(&mut self, from: Scalar, to: Scalar, value: &[Value]) -> Values {
        let bits = from.bits();
        match (from, to) {
            _ if from == to => value.into(),
            (Scalar::Mask(_), _) => {
                let signs = self.b.add(Op::SignBits(from.lane_type()), Ty::I32, value);
                let signs = self.b.zero_extend(signs, Ty::holding(bits));
                self.bitcast(Scalar::Int(bits), to, &[signs])
            }
            (_, Scalar::Mask(_)) => {
                let all = self.bitcast(from, Scalar::Int(bits), value);
                let mut lanes = Values::new();
                for lane in 0..bits {
                    let lowered = self.with_number(BinaryOp::LShr, bits, &all, lane.into());
                    lanes.extend(self.resize(&lowered, bits, 1, false));
                }
                one(self.build_vector(to, &lanes))
            }
            (Scalar::Int(128), _) => one(self.build_vector(Scalar::Vector(Ty::I64, 2), value)),
            (_, Scalar::Int(128)) => self.lanes(Scalar::Vector(Ty::I64, 2), value[0]),
            _ => to.parts().map(|ty| self.b.reinterpret(value[0], ty)).collect(),
        }
    }

    fn int_to_float(&mut self, parts: &[Value], bits: u32, ty: Ty, is_signed: bool) -> Value {
        if bits > 64 {
            let wide = self.resize(parts, bits, 128, is_signed);
            let name = format!("__float{}ti{}", if is_signed { "" } else { "un" }, mode(ty));
            return call_runtime(&mut self.b, self.unit, &name, &wide, &[ty])[0];
        }
        let signed = Op::IntToFloat { is_signed: true };
        let value = self.extend(parts[0], bits, Ty::holding(bits + u32::from(!is_signed)).max(Ty::I32), is_signed);
        if is_signed || self.b[value].bits < 64 {
            return self.b.add(signed, ty, &[value]);
        }
        if self.features.has_unsigned_conversions {
            return self.b.add(Op::IntToFloat { is_signed: false }, ty, &[value]);
        }
        // Half of a large number is converted. It keeps the lowest bit, so that it rounds as the whole would.
        let half = self.b.immediate(Op::LShr, value, 1);
        let lowest = self.b.mask(value, 1);
        let half = self.b.binary(Op::Or, half, lowest);
        let is_large = self.b.sign(value);
        let reduced = self.b.select(is_large, half, value);
        let converted = self.b.add(signed, ty, &[reduced]);
        let doubled = self.b.binary(Op::FAdd, converted, converted);
        self.b.select(is_large, doubled, converted)
    }

    fn float_to_int(&mut self, value: Value, bits: u32, is_signed: bool) -> Values {
        let ty = self.b.ty(value);
        if bits > 64 {
            let name = format!("__fix{}{}ti", if is_signed { "" } else { "uns" }, mode(ty));
            let wide = call_runtime(&mut self.b, self.unit, &name, &[value], &[Ty::I64; 2]);
            return self.normalize(bits, wide);
        }
        let signed = Op::FloatToInt { is_signed: true };
        let holder = Ty::holding(bits + u32::from(!is_signed)).max(Ty::I32);
        let converted = if is_signed || bits < 64 {
            self.b.add(signed, holder, &[value])
        } else if self.features.has_unsigned_conversions {
            self.b.add(Op::FloatToInt { is_signed: false }, holder, &[value])
        } else {
            // The signed conversion of a number that is too large gives only the top bit.
            let small = self.b.add(signed, holder, &[value]);
            let top = self.b.float(ty, 2f64.powi(63));
            let excess = self.b.binary(Op::FSub, value, top);
            let excess = self.b.add(signed, holder, &[excess]);
            let is_large = self.b.immediate(Op::AShr, small, 63);
            let excess = self.b.binary(Op::And, excess, is_large);
            self.b.binary(Op::Or, small, excess)
        };
        self.resize(&[converted], holder.bits(), bits, false)
    }

    /// A conversion that gives the nearest end for a number out of range, and zero for NaN.
    pub(super) fn saturate(&mut self, value: Value, bits: u32, is_signed: bool) -> Values {
        let ty = self.b.ty(value);
        let magnitude = bits - u32::from(is_signed);
        let limit = 2f64.powi(magnitude as i32);
        let most = u128::MAX.checked_shr(128 - magnitude).unwrap_or(0);
        let mut result = self.float_to_int(value, bits, is_signed);
        let bounds = [
            (FloatCond::AT_LEAST, limit, most),
            (FloatCond::GREATER.inverse(), if is_signed { -limit } else { 0.0 }, if is_signed { !most } else { 0 }),
        ];
        for (cond, bound, end) in bounds {
            let bound = self.b.float(ty, bound);
            let is_beyond = self.float_compare(cond, value, bound);
            let end = self.int(bits, end);
            result = self.select(is_beyond, &end, &result);
        }
        if !is_signed {
            return result;
        }
        let is_nan = self.is_nan(value);
        let zero = self.int(bits, 0);
        self.select(is_nan, &zero, &result)
    }
}

/// What the runtime's helpers call a floating-point type.
fn mode(ty: Ty) -> &'static str {
    if ty == Ty::F32 { "sf" } else { "df" }
}
