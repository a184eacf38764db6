//! Reduces an initializer to bytes and relocations.

use ingot_bitcode::ir::{BinaryOp, ConstId, ConstKind, Context, DataLayout, Expression, GlobalId, Type, TypeId};

/// Deeper expressions go to libLLVM, which keeps the recursion here shallow.
const MAX_DEPTH: u32 = 64;

/// What a relocation can name.
#[derive(Clone, Copy, PartialEq)]
pub enum Referent {
    Global(GlobalId),
    Label(GlobalId, u32),
}

/// A number, plus one address, less another.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub plus: Option<Referent>,
    pub minus: Option<Referent>,
    pub number: i64,
}

/// A part of an initializer that is not zero.
pub enum Piece<'a> {
    Bytes(&'a [u8]),
    /// With its size. Only the address of the variable itself is ever subtracted.
    Address(Referent, Sum, u64),
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub context: &'a Context,
    pub layout: &'a DataLayout,
    /// The variable that has the initializer.
    pub owner: GlobalId,
}

impl Reader<'_> {
    /// Visits each piece with its offset. `None` if the constant has no such form.
    pub fn walk(self, id: ConstId, offset: u64, visit: &mut impl FnMut(u64, Piece<'_>)) -> Option<()> {
        let constant = self.context.constant(id);
        let ty = self.context.ty(constant.ty);
        let layout = self.layout.of(self.context, constant.ty)?;
        match &constant.kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {}
            ConstKind::Data(bytes) => visit(offset, Piece::Bytes(bytes)),
            ConstKind::Aggregate(members) => {
                let stride = if matches!(ty, Type::Struct { .. }) { 0 } else { self.stride(ty)? };
                for (index, &member) in members.iter().enumerate() {
                    let at = layout.offsets.get(index).copied().unwrap_or(index as u64 * stride);
                    self.walk(member, offset + at, visit)?;
                }
            }
            &ConstKind::Int([low, high]) | &ConstKind::Float([low, high]) => {
                let scalar = self.context.scalar_type(constant.ty);
                let bits = match self.context.ty(scalar) {
                    Type::X86Fp80 => u128::from(low) << 16 | u128::from(high & 0xFFFF),
                    Type::PpcFp128 => return None,
                    _ => u128::from(high) << 64 | u128::from(low),
                };
                let size = if scalar == constant.ty { layout.store_size } else { self.stride(ty)? };
                for lane in 0..ty.member_count().max(1) {
                    visit(offset + lane * size, Piece::Bytes(bits.to_le_bytes().get(..size as usize)?));
                }
            }
            ConstKind::Global(_) | ConstKind::Expression(..) => {
                let size = Some(layout.store_size).filter(|_| ty.member_count() == 0)?;
                match self.evaluate(id, 0)? {
                    Sum { plus: None, minus: None, number } => {
                        visit(offset, Piece::Bytes(number.to_le_bytes().get(..size as usize)?));
                    }
                    sum @ Sum { plus: Some(plus), minus, .. } if matches!(size, 4 | 8) => {
                        minus.is_none_or(|minus| minus == Referent::Global(self.owner)).then_some(())?;
                        visit(offset, Piece::Address(plus, sum, size));
                    }
                    _ => return None,
                }
            }
            ConstKind::WideInt(_) | ConstKind::InlineAsm(_) => return None,
        }
        Some(())
    }

    /// The distance between the elements of an array or a vector.
    fn stride(self, ty: &Type) -> Option<u64> {
        let element = ty.member(0)?;
        let size = self.layout.size(self.context, element)?;
        (matches!(ty, Type::Array { .. }) || self.layout.bits(self.context, element) == Some(8 * size)).then_some(size)
    }

    pub fn evaluate(self, id: ConstId, depth: u32) -> Option<Sum> {
        let constant = self.context.constant(id);
        let (expression, operands) = match &constant.kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => return Some(Sum::default()),
            ConstKind::Int(_) => {
                return Some(Sum { number: self.context.as_signed(id)?.try_into().ok()?, ..Sum::default() });
            }
            &ConstKind::Global(global) => return Some(Sum { plus: Some(Referent::Global(global)), ..Sum::default() }),
            ConstKind::Expression(expression, operands) if depth < MAX_DEPTH => (expression, operands),
            _ => return None,
        };
        let operand = |index: usize| self.evaluate(operands[index], depth + 1);
        let width = |ty| self.layout.bits(self.context, ty);
        match *expression {
            Expression::Cast(_) => {
                let from = width(self.context.constant(operands[0]).ty)?;
                let sum = operand(0)?;
                match (from, width(constant.ty)?) {
                    (from, to) if to <= from && from <= 64 => Some(sum),
                    (from @ ..64, 64) if sum.plus.is_none() && sum.minus.is_none() => {
                        Some(Sum { number: sum.number & crate::lir::low_bits(from as u32), ..sum })
                    }
                    _ => None,
                }
            }
            Expression::Binary(BinaryOp::Add, _) => add(operand(0)?, operand(1)?),
            Expression::Binary(BinaryOp::Sub, _) => {
                let Sum { plus, minus, number } = operand(1)?;
                add(operand(0)?, Sum { plus: minus, minus: plus, number: number.wrapping_neg() })
            }
            Expression::Gep { source, .. } => {
                add(operand(0)?, Sum { number: self.offset(source, &operands[1..])?, ..Sum::default() })
            }
            Expression::BlockAddress(label) => {
                Some(Sum { plus: Some(Referent::Label(self.context.as_global(operands[0])?, label)), ..Sum::default() })
            }
            Expression::NoCfi => operand(0),
            _ => None,
        }
    }

    fn offset(self, mut ty: TypeId, indices: &[ConstId]) -> Option<i64> {
        let mut offset = 0i64;
        for (position, &index) in indices.iter().enumerate() {
            let index = self.context.as_signed(index)? as i64;
            let field = self.layout.of(self.context, ty)?.offsets.get(index as usize).filter(|_| position > 0);
            if position > 0 {
                ty = self.context.ty(ty).member(index as u64)?;
            }
            let step = field.map_or(index.wrapping_mul(self.layout.size(self.context, ty)? as i64), |&at| at as i64);
            offset = offset.wrapping_add(step);
        }
        Some(offset)
    }
}

fn add(a: Sum, b: Sum) -> Option<Sum> {
    let either = |a: Option<Referent>, b: Option<Referent>| (a.is_none() || b.is_none()).then_some(a.or(b));
    let sum = Sum {
        plus: either(a.plus, b.plus)?,
        minus: either(a.minus, b.minus)?,
        number: a.number.wrapping_add(b.number),
    };
    Some(if sum.plus == sum.minus { Sum { number: sum.number, ..Sum::default() } } else { sum })
}
