//! One type for every kind of handle that a context interns.

use crate::ir::{AttrsId, ConstId, MdId, Name, TypeId};

/// Any handle to something interned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Handle {
    Name(Name),
    Type(TypeId),
    Constant(ConstId),
    Attributes(AttrsId),
    Metadata(MdId),
}

impl Handle {
    #[inline]
    pub fn number(self) -> u32 {
        match self {
            Self::Name(Name(number))
            | Self::Type(TypeId(number))
            | Self::Constant(ConstId(number))
            | Self::Attributes(AttrsId(number))
            | Self::Metadata(MdId(number)) => number,
        }
    }
}
