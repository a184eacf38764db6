//! Reads values out of constant initializers.

use super::fold;
use crate::program::Program;
use ingot_bitcode::ir::{ConstId, ConstKind, Type, TypeId};

/// What a load of type `ty` would give at an offset into a constant, if that can be known.
pub fn read_constant(program: &Program<'_>, constant: ConstId, offset: u64, ty: TypeId) -> Option<ConstId> {
    let context = program.context;
    let size = program.layout.store_size(context, ty)?;
    if offset.checked_add(size)? > program.layout.size(context, context.constant(constant).ty)? {
        return None;
    }
    let whole = descend(program, constant, offset).find(|&(part, at)| at == 0 && context.constant(part).ty == ty);
    if let Some((part, _)) = whole {
        return Some(part);
    }
    if size > 16 || program.layout.big_endian || program.layout.bits(context, ty) != Some(size * 8) {
        return None;
    }
    let bits = (0..size)
        .rev()
        .try_fold(0, |all, byte| Some(all << 8 | u128::from(read_byte(program, constant, offset + byte)?)));
    fold::from_bits(context, ty, bits?)
}

/// The ever smaller parts that hold the byte at an offset, each with the offset into it.
fn descend(program: &Program<'_>, constant: ConstId, offset: u64) -> impl Iterator<Item = (ConstId, u64)> {
    let context = program.context;
    let layout = &program.layout;
    std::iter::successors(Some((constant, offset)), move |&(outer, offset)| {
        let ty = context.constant(outer).ty;
        let (index, start) = match context.ty(ty) {
            Type::Struct { .. } => {
                let offsets = &layout.of(context, ty)?.offsets;
                let index = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
                (index as u64, offsets[index])
            }
            Type::Array { element, .. } => {
                let stride = layout.size(context, *element)?;
                (offset.checked_div(stride)?, offset - offset % stride)
            }
            _ => return None,
        };
        Some((fold::member(context, outer, index)?, offset - start))
    })
}

fn read_byte(program: &Program<'_>, constant: ConstId, offset: u64) -> Option<u8> {
    let (part, offset) = descend(program, constant, offset).last()?;
    let constant = program.context.constant(part);
    let bits = program.layout.bits(program.context, constant.ty)?;
    match (&constant.kind, program.context.ty(constant.ty)) {
        (ConstKind::Zero, _) => Some(0),
        (ConstKind::Int(words), Type::Int(_)) | (ConstKind::Float(words), Type::Float | Type::Double)
            if offset * 8 < bits =>
        {
            Some(words[offset as usize / 8].to_le_bytes()[offset as usize % 8])
        }
        _ => None,
    }
}
