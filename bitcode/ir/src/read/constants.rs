//! Constant blocks. A constant may refer to later ones, so a block is parsed whole and then interned bottom-up.

use super::fields::{Fields, bytes, lookup};
use crate::bitstream::codes::constant as code;
use crate::bitstream::{Cursor, Record, decode_signed};
use crate::ir::{BinaryOp, CastOp, ConstId, ConstKind, Context, Expression, Flags, InlineAsm, Type, TypeId};
use crate::{Error, Result};

/// Far above real programs, and low enough that code may recurse over a constant.
const MAX_NESTING: usize = 2000;

enum State {
    /// Its operands are still value numbers.
    Parsed(TypeId, ConstKind),
    Visiting,
    Done(ConstId, usize),
}

/// Reads the constants numbered from `first`; `earlier` gives the values before that.
pub(super) fn read(
    context: &Context,
    mut cursor: Cursor<'_, '_>,
    types: &[TypeId],
    first: usize,
    earlier: impl Fn(usize) -> Option<ConstId>,
) -> Result<Vec<ConstId>> {
    let mut states = Vec::new();
    let mut record = Record::default();
    let mut ty = TypeId::I32;
    while cursor.next_record(&mut record)? {
        let mut fields = Fields(&record.fields);
        if record.code == code::SET_TYPE {
            ty = lookup(types, fields.next()?, "type")?;
            continue;
        }
        states.push(State::Parsed(ty, parse(context, types, ty, record.code, &mut fields)?));
        fields.finish("constant", record.code)?;
    }
    let mut block = Pending { context, states, first, earlier };
    (0..block.states.len()).map(|index| Ok(block.resolve(first + index, 0)?.0)).collect()
}

struct Pending<'a, F> {
    context: &'a Context,
    states: Vec<State>,
    first: usize,
    earlier: F,
}

impl<F: Fn(usize) -> Option<ConstId>> Pending<'_, F> {
    /// The constant with a value number, and the height of its tree.
    fn resolve(&mut self, number: usize, depth: usize) -> Result<(ConstId, usize)> {
        let undefined = || Error::malformed("a constant refers to an undefined value, or to itself");
        let Some(index) = number.checked_sub(self.first) else {
            return Ok(((self.earlier)(number).ok_or_else(undefined)?, 0));
        };
        let (id, height) = match std::mem::replace(self.states.get_mut(index).ok_or_else(undefined)?, State::Visiting) {
            State::Done(id, height) => (id, height),
            State::Visiting => return Err(undefined()),
            State::Parsed(..) if depth > MAX_NESTING => return Err(too_deep()),
            State::Parsed(ty, mut kind) => {
                let mut height = 0;
                for operand in kind.operands_mut() {
                    let (id, below) = self.resolve(operand.0 as usize, depth + 1)?;
                    *operand = id;
                    height = height.max(below + 1);
                }
                check(self.context, ty, &kind)?;
                (self.context.intern_constant(ty, kind), height)
            }
        };
        self.states[index] = State::Done(id, height);
        if height > MAX_NESTING { Err(too_deep()) } else { Ok((id, height)) }
    }
}

fn too_deep() -> Error {
    Error::unsupported(format!("constants nested more than {MAX_NESTING} deep"))
}

fn check(context: &Context, ty: TypeId, kind: &ConstKind) -> Result<()> {
    let valid = match kind {
        ConstKind::Aggregate(members) => {
            let ty = context.ty(ty);
            ty.member_count() == members.len() as u64
                && (0..).zip(members).all(|(index, &member)| ty.member(index) == Some(context.constant(member).ty))
        }
        ConstKind::Expression(Expression::BlockAddress(_), operands) => context.as_global(operands[0]).is_some(),
        _ => true,
    };
    if valid { Ok(()) } else { Err(mismatch()) }
}

fn mismatch() -> Error {
    Error::malformed("a constant does not match its type")
}

fn parse(context: &Context, types: &[TypeId], ty: TypeId, code: u32, fields: &mut Fields<'_>) -> Result<ConstKind> {
    let scalar = context.ty(context.scalar_type(ty));
    Ok(match (code, scalar) {
        (code::NULL, _) if matches!(context.ty(ty), Type::Int(..=128) | Type::Byte(..=128)) => ConstKind::Int([0, 0]),
        (code::NULL, _) => ConstKind::Zero,
        (code::UNDEF, _) => ConstKind::Undef,
        (code::POISON, _) => ConstKind::Poison,
        (code::INTEGER, &Type::Int(bits @ ..=128)) | (code::BYTE, &Type::Byte(bits @ ..=128)) => {
            integer(i128::from(decode_signed(fields.next()?)) as u128, bits)
        }
        (code::WIDE_INTEGER, &Type::Int(bits)) | (code::WIDE_BYTE, &Type::Byte(bits)) => {
            let words: Box<[u64]> = fields.rest().iter().map(|&word| decode_signed(word) as u64).collect();
            let value = || words.iter().take(2).rev().fold(0, |value, &word| value << 64 | u128::from(word));
            if bits <= 128 { integer(value(), bits) } else { ConstKind::WideInt(words) }
        }
        (code::FLOAT, _) if scalar.float_bits().is_some() => {
            ConstKind::Float([fields.next()?, fields.optional().unwrap_or(0)])
        }
        (code::INTEGER | code::WIDE_INTEGER | code::BYTE | code::WIDE_BYTE | code::FLOAT, _) => return Err(mismatch()),
        (code::AGGREGATE, _) => ConstKind::Aggregate(numbers(fields.rest())),
        (code::STRING | code::C_STRING | code::DATA, _) => {
            let elements = fields.rest();
            let count = elements.len() + usize::from(code == code::C_STRING);
            let width = context.data_element_size(ty).filter(|_| context.ty(ty).member_count() == count as u64);
            let width = width.ok_or_else(mismatch)?;
            let mut data = vec![0; count * width];
            for (slot, element) in data.chunks_exact_mut(width).zip(elements) {
                slot.copy_from_slice(&element.to_le_bytes()[..width]);
            }
            ConstKind::Data(data.into())
        }
        (code::INLINE_ASM, _) => {
            let signature = lookup(types, fields.next()?, "type")?;
            let flags = fields.next()? as u8;
            let length = fields.next()?;
            let text = bytes(fields.take(length)?);
            let length = fields.next()?;
            let constraints = bytes(fields.take(length)?);
            ConstKind::InlineAsm(Box::new(InlineAsm { signature, flags, text, constraints }))
        }
        _ => expression(types, code, fields)?,
    })
}

fn integer(value: u128, bits: u32) -> ConstKind {
    let value = value & (u128::MAX >> (128 - bits));
    ConstKind::Int([value as u64, (value >> 64) as u64])
}

fn numbers(fields: &[u64]) -> Box<[ConstId]> {
    fields.iter().map(|&number| ConstId(number.min(u32::MAX.into()) as u32)).collect()
}

fn expression(types: &[TypeId], code: u32, fields: &mut Fields<'_>) -> Result<ConstKind> {
    let all = fields.rest();
    let (expression, operands) = match (code, all) {
        (code::BINARY, &[op, left, right, ref flags @ ..]) => {
            let flags = Flags(flags.first().map_or(0, |&flags| flags as u8));
            (Expression::Binary(BinaryOp::decode(op)?, flags), numbers(&[left, right]))
        }
        (code::CAST, &[op, _, value]) => (Expression::Cast(CastOp::decode(op)?), numbers(&[value])),
        (code::GEP | code::GEP_IN_RANGE, &[source, flags, ref rest @ ..]) => {
            let (in_range, typed) = match rest {
                _ if code == code::GEP => (None, rest),
                &[bits @ ..=64, start, end, ref typed @ ..] => (Some(Box::new([bits, start, end])), typed),
                _ => return Err(Error::unsupported("an inrange wider than 64 bits")),
            };
            let operands: Vec<u64> = typed.chunks_exact(2).map(|pair| pair[1]).collect();
            if operands.is_empty() {
                return Err(Error::malformed("getelementptr without a pointer"));
            }
            let source = lookup(types, source, "type")?;
            let flags = Flags(flags as u8);
            (Expression::Gep { source, flags, in_range }, numbers(&operands))
        }
        (code::EXTRACT_ELEMENT, &[_, vector, _, index]) => (Expression::ExtractElement, numbers(&[vector, index])),
        (code::INSERT_ELEMENT, &[vector, new, _, index]) => (Expression::InsertElement, numbers(&[vector, new, index])),
        (code::SHUFFLE, &[a, b, mask]) | (code::RESIZING_SHUFFLE, &[_, a, b, mask]) => {
            (Expression::Shuffle, numbers(&[a, b, mask]))
        }
        (code::BLOCK_ADDRESS, &[_, function, block]) => (Expression::BlockAddress(block as u32), numbers(&[function])),
        (code::DSO_LOCAL_EQUIVALENT, &[_, global]) => (Expression::DsoLocalEquivalent, numbers(&[global])),
        (code::NO_CFI, &[_, global]) => (Expression::NoCfi, numbers(&[global])),
        (code::PTRAUTH, [_, _, _, _]) | (code::PTRAUTH2, [_, _, _, _, _]) => (Expression::PtrAuth, numbers(all)),
        _ => return Err(Error::unsupported(format!("constant record {code} with {} fields", all.len()))),
    };
    Ok(ConstKind::Expression(expression, operands))
}
