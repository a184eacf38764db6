//! Constants as operands, the addresses of globals included.

use super::{Result, Scalar, Translator, one};
use crate::lir::{Op, Ty, Value, Values};
use ingot_bitcode::ir::{self, ConstId, ConstKind, Expression, Flags, GlobalId};
use ingot_codegen::Obstacle;

impl Translator<'_, '_> {
    pub(super) fn constant(&mut self, id: ConstId) -> Result<Values> {
        let constant = self.context.constant(id);
        let ty = constant.ty;
        match &constant.kind {
            &ConstKind::Global(global) => Ok(one(self.global_address(global)?)),
            ConstKind::Expression(expression, operands) => self.expression(expression, ty, operands),
            ConstKind::Undef | ConstKind::Poison | ConstKind::Zero => {
                let is_zero = constant.kind == ConstKind::Zero;
                let mut parts = Values::new();
                for (scalar, _) in self.leaves(ty)? {
                    // Only some patterns of bits are values of these types.
                    let is_padded = scalar.parts().map(Ty::bits).sum::<u32>() != scalar.bits();
                    parts.extend(scalar.parts().map(|part| match is_zero || is_padded && !is_vector(scalar) {
                        true => self.b.repeated_byte(part, 0),
                        false => self.b.floating(Op::Undef, part),
                    }));
                }
                Ok(parts)
            }
            &ConstKind::Int([low, high]) | &ConstKind::Float([low, high]) => {
                let scalar = self.scalar(ty)?;
                let (element, count) = scalar.lanes().unwrap_or((scalar, 1));
                let parts = self.number(element, u128::from(high) << 64 | u128::from(low));
                Ok(if count == 1 { parts } else { one(self.build_vector(scalar, &vec![parts[0]; count as usize])) })
            }
            ConstKind::Data(_) | ConstKind::Aggregate(_) => {
                let mut parts = Values::new();
                if let ConstKind::Aggregate(members) = &constant.kind {
                    for &member in members {
                        parts.extend(self.constant(member)?);
                    }
                } else {
                    let element = self.scalar(self.context.ty(ty).member(0).ok_or(Obstacle::Type)?)?;
                    for number in self.constant_numbers(id)? {
                        parts.extend(self.number(element, number.into()));
                    }
                }
                Ok(if self.context.ty(ty).is_aggregate() {
                    parts
                } else {
                    one(self.build_vector(self.scalar(ty)?, &parts))
                })
            }
            ConstKind::WideInt(_) | ConstKind::InlineAsm(_) => Err(Obstacle::Constant),
        }
    }

    fn number(&mut self, ty: Scalar, bits: u128) -> Values {
        match ty {
            Scalar::Float(ty) => one(self.b.constant(ty, bits as i64)),
            _ => self.int(ty.bits(), bits),
        }
    }

    /// The elements of an array or a vector of numbers. An undefined one is zero.
    pub(super) fn constant_numbers(&self, id: ConstId) -> Result<Vec<u64>> {
        let context = self.context;
        let constant = context.constant(id);
        let count = context.ty(constant.ty).member_count() as usize;
        Ok(match &constant.kind {
            ConstKind::Data(bytes) => {
                let size = context.data_element_size(constant.ty).ok_or(Obstacle::Constant)?;
                bytes.chunks(size).map(|it| it.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte))).collect()
            }
            ConstKind::Aggregate(members) => {
                members.iter().map(|&member| context.as_int(member).map_or(0, |(number, _)| number as u64)).collect()
            }
            ConstKind::Int([number, _]) => vec![*number; count],
            _ => vec![0; count],
        })
    }

    fn expression(&mut self, expression: &Expression, ty: ir::TypeId, operands: &[ConstId]) -> Result<Values> {
        match *expression {
            Expression::Gep { source, .. } => {
                let operands: Vec<ir::Value> = operands.iter().map(|&operand| operand.into()).collect();
                Ok(one(self.address(source, &operands)?))
            }
            Expression::Cast(op) => {
                let value = self.constant(operands[0])?;
                self.cast(op, Flags::NONE, self.scalar_of(operands[0].into())?, self.scalar(ty)?, &value)
            }
            Expression::Binary(op, _) => {
                let left = self.constant(operands[0])?;
                let right = self.constant(operands[1])?;
                Ok(self.binary(op, Flags::NONE, self.scalar(ty)?, &left, &right))
            }
            Expression::BlockAddress(label) => {
                let function = self.context.as_global(operands[0]).ok_or(Obstacle::Constant)?;
                let symbol = self.unit.label(function, label);
                Ok(one(self.b.floating(Op::Symbol(symbol, 0), Ty::I64)))
            }
            Expression::NoCfi => self.constant(operands[0]),
            _ => Err(Obstacle::Constant),
        }
    }

    pub(super) fn global_address(&mut self, id: GlobalId) -> Result<Value> {
        let member = self.unit.member(id)?;
        if let Some(model) = member.tls_model {
            return Ok(self.b.add(Op::ThreadLocal(member.symbol, model), Ty::I64, &[]));
        }
        let op = if member.is_near { Op::Symbol(member.symbol, 0) } else { Op::Got(member.symbol) };
        Ok(self.b.floating(op, Ty::I64))
    }
}

fn is_vector(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Vector(..))
}
