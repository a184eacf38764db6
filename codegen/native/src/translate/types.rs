//! How the types of the IR divide into the values of LIR.

use crate::lir::Ty;
use ingot_bitcode::ir::{Context, DataLayout, Type, TypeId};
use smallvec::SmallVec;

/// A larger aggregate is not worth a value for each member.
const MAX_LEAVES: usize = 64;

/// A type that is no aggregate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// Up to 128 bits. A pointer has 64.
    Int(u32),
    Float(Ty),
    /// The type and the number of lanes.
    Vector(Ty, u32),
    /// A vector of `i1`. Its lanes fill 128 bits, and each is all ones or all zeros.
    Mask(u32),
}

impl Scalar {
    pub fn of(context: &Context, ty: TypeId) -> Option<Self> {
        match *context.ty(ty) {
            Type::Int(bits @ ..=128) | Type::Byte(bits @ ..=128) => Some(Self::Int(bits)),
            Type::Pointer(0) => Some(Self::Int(64)),
            Type::Float => Some(Self::Float(Ty::F32)),
            Type::Double => Some(Self::Float(Ty::F64)),
            Type::Vector { length: count @ (2 | 4 | 8 | 16), element, scalable: false } => {
                let lane = match Self::of(context, element)? {
                    Self::Int(1) => return Some(Self::Mask(count)),
                    Self::Int(bits @ (8 | 16 | 32 | 64)) => Ty::holding(bits),
                    Self::Float(ty) => ty,
                    _ => return None,
                };
                (lane.bytes() * count <= 16).then_some(Self::Vector(lane, count))
            }
            _ => None,
        }
    }

    /// The types of its values, the least significant first.
    pub fn parts(self) -> impl Iterator<Item = Ty> + Clone {
        let (ty, count) = match self {
            Self::Int(bits) => (Ty::holding(bits), if bits > 64 { 2 } else { 1 }),
            Self::Float(ty) => (ty, 1),
            Self::Vector(..) | Self::Mask(_) => (Ty::V128, 1),
        };
        std::iter::repeat_n(ty, count)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Mask(bits) => bits,
            Self::Float(ty) => ty.bits(),
            Self::Vector(lane, count) => lane.bits() * count,
        }
    }

    /// A vector's element and length.
    pub fn lanes(self) -> Option<(Self, u32)> {
        match self {
            Self::Vector(lane, count) if lane.is_int() => Some((Self::Int(lane.bits()), count)),
            Self::Vector(lane, count) => Some((Self::Float(lane), count)),
            Self::Mask(count) => Some((Self::Int(1), count)),
            _ => None,
        }
    }

    /// The type in which a vector holds each lane.
    pub fn lane_type(self) -> Ty {
        match self {
            Self::Vector(lane, _) => lane,
            Self::Mask(count) => Ty::holding(128 / count),
            _ => Ty::Void,
        }
    }
}

/// The scalars of a type, each with its offset in memory.
pub type Leaves = SmallVec<[(Scalar, u32); 2]>;

/// `None` if LIR has no values for some part of the type.
pub fn leaves(context: &Context, layout: &DataLayout, ty: TypeId) -> Option<Leaves> {
    let mut leaves = Leaves::new();
    add_leaves(context, layout, ty, 0, &mut leaves)?;
    Some(leaves)
}

fn add_leaves(context: &Context, layout: &DataLayout, ty: TypeId, offset: u64, leaves: &mut Leaves) -> Option<()> {
    match context.ty(ty) {
        Type::Void => {}
        Type::Struct { fields, .. } => {
            for (&field, at) in fields.iter().zip(&layout.of(context, ty)?.offsets) {
                add_leaves(context, layout, field, offset + at, leaves)?;
            }
        }
        &Type::Array { length, element } if length <= MAX_LEAVES as u64 => {
            let size = layout.size(context, element)?;
            for index in 0..length {
                add_leaves(context, layout, element, offset + index * size, leaves)?;
            }
        }
        _ => leaves.push((Scalar::of(context, ty)?, offset as u32)),
    }
    (leaves.len() <= MAX_LEAVES).then_some(())
}
