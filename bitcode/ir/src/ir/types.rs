//! Types.

use super::{Name, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
    X86Amx,
    /// The width in bits.
    Int(u32),
    /// The width in bits. Unlike an integer it is raw memory, which may hold a pointer or be poison in part.
    Byte(u32),
    /// The address space.
    Pointer(u32),
    Array {
        length: u64,
        element: TypeId,
    },
    Vector {
        length: u32,
        element: TypeId,
        scalable: bool,
    },
    Struct {
        fields: Box<[TypeId]>,
        packed: bool,
        name: Option<StructName>,
    },
    Opaque(StructName),
    Function {
        result: TypeId,
        parameters: Box<[TypeId]>,
        variadic: bool,
    },
    Target {
        name: Name,
        types: Box<[TypeId]>,
        integers: Box<[u64]>,
    },
}

/// What keeps identified structs with equal fields apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StructName {
    Named(Name),
    Numbered(u32),
}

pub(super) const WELL_KNOWN: [Type; 9] = [
    Type::Void,
    Type::Label,
    Type::Metadata,
    Type::Token,
    Type::Int(1),
    Type::Int(8),
    Type::Int(32),
    Type::Int(64),
    Type::Pointer(0),
];

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const TOKEN: Self = Self(3);
    pub const I1: Self = Self(4);
    pub const I8: Self = Self(5);
    pub const I32: Self = Self(6);
    pub const I64: Self = Self(7);
    pub const PTR: Self = Self(8);
}

impl Type {
    /// Far above real programs, and low enough that code may recurse over a type.
    pub(crate) const MAX_NESTING: u32 = 1000;
    pub(crate) const MAX_INTEGER_BITS: u32 = 1 << 23;

    /// The width of a floating-point type.
    pub fn float_bits(&self) -> Option<u32> {
        match self {
            Self::Half | Self::BFloat => Some(16),
            Self::Float => Some(32),
            Self::Double => Some(64),
            Self::X86Fp80 => Some(80),
            Self::Fp128 | Self::PpcFp128 => Some(128),
            _ => None,
        }
    }

    /// The width of an integer or byte type.
    pub fn int_or_byte_bits(&self) -> Option<u32> {
        match *self {
            Self::Int(bits) | Self::Byte(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::Struct { .. })
    }

    /// The type of a member of a struct, array or vector.
    pub fn member(&self, index: u64) -> Option<TypeId> {
        match self {
            Self::Struct { fields, .. } => fields.get(index as usize).copied(),
            Self::Array { element, .. } | Self::Vector { element, .. } => Some(*element),
            _ => None,
        }
    }

    pub fn member_count(&self) -> u64 {
        match self {
            Self::Struct { fields, .. } => fields.len() as u64,
            Self::Array { length, .. } => *length,
            Self::Vector { length, .. } => (*length).into(),
            _ => 0,
        }
    }

    /// The types that this one is built from.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (first, rest): (Option<TypeId>, &[TypeId]) = match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(*element), &[]),
            Self::Struct { fields: types, .. } | Self::Target { types, .. } => (None, types),
            Self::Function { result, parameters, .. } => (Some(*result), parameters),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
