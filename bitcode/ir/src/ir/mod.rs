//! The IR in memory: LLVM 22's, as `u32` handles into dense tables.
//!
//! Whatever is immutable and shared between modules (types, constants, attributes, metadata, strings) is interned
//! in one [`Context`] that any thread may add to. A [`Module`] owns its globals, and a function owns its [`Body`].
//! There are no use lists: passes sweep a body, which is a few flat arrays.

mod attributes;
mod body;
mod constants;
mod context;
mod edit;
mod global;
mod instruction;
mod layout;
mod metadata;
mod names;
mod store;
mod types;

pub use crate::analysis::{Adjacency, Cfg, Dominators};
pub use attributes::{Attr, Attribute, AttributeList, AttributeSet, AttrsId, Slot};
pub use body::{Attachment, Block, BlockId, Body, InstId, Location, LocationId};
pub use constants::{ConstId, ConstKind, Constant, Expression, InlineAsm};
pub use context::Context;
pub use edit::{Replacements, detach, retarget_phis, split_block};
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
