//! The constants block.

use super::numbering::Numbering;
use crate::bitstream::codes::constant as code;
use crate::bitstream::{Sink, encode_signed};
use crate::ir::{ConstId, ConstKind, Constant, Expression, Flags, Type, TypeId};

pub(super) fn write(sink: &mut Sink, numbering: &Numbering<'_>) {
    let context = numbering.context;
    let string = sink.define_bytes_record(code::STRING);
    let mut current_type = None;
    let mut fields = Vec::new();
    for &id in &numbering.constants.items {
        let constant = context.constant(id);
        if current_type.replace(constant.ty) != Some(constant.ty) {
            sink.record(code::SET_TYPE, &[numbering.ty(constant.ty)]);
        }
        match (&constant.kind, context.ty(constant.ty)) {
            (ConstKind::Data(bytes), Type::Array { element: TypeId::I8, .. }) => sink.bytes_record(string, bytes),
            _ => {
                fields.clear();
                let code = encode(numbering, constant, &mut fields);
                sink.record(code, &fields);
            }
        }
    }
}

fn encode(numbering: &Numbering<'_>, constant: &Constant, fields: &mut Vec<u64>) -> u32 {
    let context = numbering.context;
    let scalar = context.ty(context.scalar_type(constant.ty));
    let signed_words = |words: &[u64]| words.iter().map(|&word| encode_signed(word as i64)).collect::<Vec<_>>();
    let (narrow, wide) = match scalar {
        Type::Byte(_) => (code::BYTE, code::WIDE_BYTE),
        _ => (code::INTEGER, code::WIDE_INTEGER),
    };
    match &constant.kind {
        ConstKind::Zero => code::NULL,
        ConstKind::Undef => code::UNDEF,
        ConstKind::Poison => code::POISON,
        ConstKind::Int(words) => match *scalar {
            Type::Int(bits @ ..=64) | Type::Byte(bits @ ..=64) => {
                fields.push(encode_signed((words[0] as i64) << (64 - bits) >> (64 - bits)));
                narrow
            }
            _ => {
                fields.extend(signed_words(words));
                wide
            }
        },
        ConstKind::WideInt(words) => {
            fields.extend(signed_words(words));
            wide
        }
        ConstKind::Float(words) => {
            fields.extend(&words[..if scalar.float_bits() > Some(64) { 2 } else { 1 }]);
            code::FLOAT
        }
        ConstKind::Data(bytes) => {
            let elements = bytes.chunks_exact(context.data_element_size(constant.ty).unwrap_or(1));
            fields.extend(elements.map(|element| element.iter().rev().fold(0, |all, &b| all << 8 | u64::from(b))));
            code::DATA
        }
        ConstKind::Aggregate(members) => {
            fields.extend(members.iter().map(|&member| numbering.constant(member)));
            code::AGGREGATE
        }
        ConstKind::InlineAsm(asm) => {
            fields.extend([numbering.ty(asm.signature), asm.flags.into()]);
            for text in [&asm.text, &asm.constraints] {
                fields.push(text.len() as u64);
                fields.extend(text.iter().map(|&byte| u64::from(byte)));
            }
            code::INLINE_ASM
        }
        ConstKind::Expression(expression, operands) => {
            encode_expression(numbering, constant.ty, expression, operands, fields)
        }
        ConstKind::Global(_) => unreachable!("globals are numbered apart from other constants"),
    }
}

fn encode_expression(
    numbering: &Numbering<'_>,
    ty: TypeId,
    expression: &Expression,
    operands: &[ConstId],
    fields: &mut Vec<u64>,
) -> u32 {
    let type_of = |id: ConstId| numbering.context.constant(id).ty;
    let plain = operands.iter().map(|&id| numbering.constant(id));
    let typed = operands.iter().flat_map(|&id| [numbering.ty(type_of(id)), numbering.constant(id)]);
    match expression {
        Expression::Binary(op, flags) => {
            fields.push(op.code());
            fields.extend(plain);
            if *flags != Flags::NONE {
                fields.push(flags.0.into());
            }
            code::BINARY
        }
        Expression::Cast(op) => {
            fields.push(*op as u64);
            fields.extend(typed);
            code::CAST
        }
        Expression::Gep { source, flags, in_range } => {
            fields.extend([numbering.ty(*source), flags.0.into()]);
            if let Some(range) = in_range {
                fields.extend(**range);
            }
            fields.extend(typed);
            if in_range.is_some() { code::GEP_IN_RANGE } else { code::GEP }
        }
        Expression::ExtractElement => {
            fields.extend(typed);
            code::EXTRACT_ELEMENT
        }
        Expression::InsertElement => {
            fields.extend(plain.take(2).chain(typed.skip(4)));
            code::INSERT_ELEMENT
        }
        Expression::Shuffle if type_of(operands[0]) == ty => {
            fields.extend(plain);
            code::SHUFFLE
        }
        Expression::Shuffle => {
            fields.extend(typed.take(1).chain(plain));
            code::RESIZING_SHUFFLE
        }
        Expression::BlockAddress(label) => {
            let body = numbering.globals[numbering.constant(operands[0]) as usize].body();
            let position = body.and_then(|body| body.block_ids().position(|block| body[block].label == Some(*label)));
            fields.extend(typed);
            fields.push(position.expect("a block whose address is taken is never deleted") as u64);
            code::BLOCK_ADDRESS
        }
        Expression::DsoLocalEquivalent | Expression::NoCfi => {
            fields.extend(typed);
            if *expression == Expression::NoCfi { code::NO_CFI } else { code::DSO_LOCAL_EQUIVALENT }
        }
        Expression::PtrAuth => {
            fields.extend(plain);
            if operands.len() == 4 { code::PTRAUTH } else { code::PTRAUTH2 }
        }
    }
}
