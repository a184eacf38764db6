//! The IR in memory: LLVM 22's, as `u32` handles into dense tables.
//!
//! Whatever is immutable and shared between modules (types, constants, attributes, metadata, strings) is interned
//! in one [`Context`] that any thread may add to. A [`Module`] owns its globals, and a function owns its [`Body`].
//! There are no use lists: passes sweep a body, which is a few flat arrays.

/// Declares a `u32` handle. Interned handles have no order, because their numbers depend on thread timing.
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u32);
    };
    ($(#[$meta:meta])* $name:ident dense) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Declares an enum together with the numbers that bitcode gives its variants.
macro_rules! coded {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $code:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$meta])*
        #[repr(u8)]
        pub enum $name {
            $($(#[$doc])* $variant = $code),*
        }

        impl $name {
            pub(crate) fn decode(code: u64) -> $crate::Result<Self> {
                match code {
                    $($code => Ok(Self::$variant),)*
                    _ => Err($crate::Error::unsupported(format!("{} {code}", $what))),
                }
            }
        }

        $crate::encodable!(enum $name { $($variant),* });
    };
}

mod attributes;
mod body;
mod cfg;
mod constants;
mod context;
mod dominators;
mod global;
mod instruction;
mod layout;
mod metadata;
mod names;
mod store;
mod types;

pub use attributes::{Attr, Attribute, AttributeList, AttributeSet, AttrsId, Slot};
pub use body::{Attachment, Block, BlockId, Body, InstId, Location, LocationId};
pub use cfg::{Adjacency, Cfg};
pub use constants::{ConstId, ConstKind, Constant, Expression, InlineAsm};
pub use context::Context;
pub use dominators::Dominators;
pub use global::{
    Comdat, ComdatKind, Function, Global, GlobalId, GlobalKind, Header, Linkage, Module, UnnamedAddr, Variable,
    Visibility,
};
pub use instruction::{
    Access, Alignment, BinaryOp, Call, CastOp, DebugRecord, Flags, Inst, Op, Ordering, Predicate, RmwOp, Span, Tail,
    Value,
};
pub use layout::{DataLayout, TypeLayout};
pub use metadata::{MdId, Metadata, Node, NodeKind, field};
pub use names::Name;
pub use store::Overflow;
pub use types::{StructName, Type, TypeId};
