//! The `u32` handles by which the parts of the IR refer to each other.

use std::num::NonZeroU32;

handle! {
    /// An interned [`Type`](super::Type): equal handles are equal types.
    TypeId
}

handle! {
    /// An interned [`Constant`](super::Constant).
    ConstId
}

handle! {
    /// The interned attributes of all slots of a function, call or variable.
    AttrsId
}

impl AttrsId {
    pub const NONE: Self = Self(0);
}

handle! {
    /// A piece of metadata. Nodes that are neither distinct nor part of a cycle are interned.
    MdId
}

handle! {
    /// A position in [`Module::globals`](super::Module::globals). Constants name globals by it, so a global never moves.
    GlobalId dense
}

handle!(InstId dense);
handle!(BlockId dense);

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

/// A [`Location`](super::Location) of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocationId(pub(super) NonZeroU32);

impl LocationId {
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}
