//! The IR in memory: that of every [`Dialect`], as `u32` handles into dense tables.
//!
//! Whatever is immutable and shared between modules (types, constants, attributes, metadata, strings) is interned
//! in one [`Context`] that any thread may add to. A [`Module`] owns its globals, and a function owns its [`Body`].
//! There are no use lists: passes sweep a body, which is a few flat arrays.

mod assembly;
mod attribute_kinds;
mod attributes;
mod body;
mod constants;
mod context;
mod dialect;
mod edit;
mod global;
mod handles;
mod instruction;
pub(crate) mod keywords;
mod layout;
mod metadata;
mod module_flags;
mod names;
mod opcodes;
mod store;
mod types;

pub use crate::analysis::{Adjacency, Cfg, Dominators};
pub use assembly::AsmTarget;
pub(crate) use assembly::append_asm;
pub use attribute_kinds::{Attr, AttrForm, Slot};
pub use attributes::{Attribute, AttributeList, AttributeSet};
pub use body::{Attachment, Block, Body, Location};
pub use constants::{ConstKind, Constant, Expression, InlineAsm};
pub use context::Context;
pub use dialect::Dialect;
pub use edit::{Replacements, detach, retarget_phis, split_block};
pub use global::{
    Comdat, ComdatKind, Function, Global, GlobalKind, Header, Linkage, Module, UnnamedAddr, Variable, Visibility,
};
pub use handles::{AttrsId, BlockId, ConstId, GlobalId, InstId, LocationId, MdId, TypeId};
pub use instruction::{Access, Alignment, Call, DebugRecord, Inst, Op, Span, Tail, Value};
pub use layout::{DataLayout, TypeLayout};
pub use metadata::{Metadata, Node, NodeKind, field};
pub use names::Name;
pub use opcodes::{BinaryOp, CastOp, CompareOp, Flags, Opcode, Ordering, Predicate, Property, RmwOp};
pub use store::Overflow;
pub use types::{StructName, Type};
