//! Reads values out of constant initializers.

use super::constant_fold;
use crate::engine::View;
use ingot_bitcode::ir::{ConstId, ConstKind, Type, TypeId};

/// What a load of type `ty` would give at an offset into a constant, if that can be known.
pub fn read_constant(view: &View<'_>, constant: ConstId, offset: u64, ty: TypeId) -> Option<ConstId> {
    let context = view.context;
    let size = view.layout.store_size(context, ty)?;
    if offset.checked_add(size)? > view.layout.size(context, context.constant(constant).ty)? {
        return None;
    }
    let whole = descend(view, constant, offset).find(|&(part, at)| at == 0 && context.constant(part).ty == ty);
    if let Some((part, _)) = whole {
        return Some(part);
    }
    if size > size_of::<u128>() as u64 || view.layout.big_endian || view.layout.bits(context, ty) != Some(size * 8) {
        return None;
    }
    let mut bits = 0;
    for byte in (0..size).rev() {
        bits = bits << 8 | u128::from(read_byte(view, constant, offset + byte)?);
    }
    constant_fold::from_bits(context, ty, bits)
}

/// The ever smaller parts that hold the byte at an offset, each with the offset into it.
fn descend(view: &View<'_>, constant: ConstId, offset: u64) -> impl Iterator<Item = (ConstId, u64)> {
    let context = view.context;
    let layout = &view.layout;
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
        Some((constant_fold::member(context, outer, index)?, offset - start))
    })
}

fn read_byte(view: &View<'_>, constant: ConstId, offset: u64) -> Option<u8> {
    let (part, offset) = descend(view, constant, offset).last()?;
    let constant = view.context.constant(part);
    let bits = view.layout.bits(view.context, constant.ty)?;
    match (&constant.kind, view.context.ty(constant.ty)) {
        (ConstKind::Zero, _) => Some(0),
        (ConstKind::Int(words), Type::Int(_) | Type::Byte(_))
        | (ConstKind::Float(words), Type::Float | Type::Double)
            if offset * 8 < bits =>
        {
            Some(words[offset as usize / 8].to_le_bytes()[offset as usize % 8])
        }
        _ => None,
    }
}
