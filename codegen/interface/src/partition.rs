//! One partition as IR, with what the optimizer learnt about its functions.

use ingot_bitcode::ir::{Context, DataLayout, Global, GlobalId, Header, MdId};
use rustc_hash::FxHashMap;

/// A module that can be compiled by itself. The generator owns it and may rewrite it; a body is copied when changed.
///
/// It differs from [`ingot_bitcode::ir::Module`] in that its globals keep the ids that they have in the whole program.
/// Constants name globals by id, so renumbering them would mean copying all code.
pub struct Partition<'a> {
    pub context: &'a Context,
    pub layout: &'a DataLayout,
    pub header: Header,
    /// Its definitions in output order, and every global that they refer to.
    pub globals: Vec<(GlobalId, Global)>,
    /// The trimmed copies of shared debug info. A reference to a key stands for one to its value.
    pub metadata_substitutes: FxHashMap<MdId, MdId>,
    /// One for each function that it defines.
    pub functions: Vec<FunctionFacts>,
    /// Its size, in about the number of instructions.
    pub weight: u64,
    /// The driver could write real line numbers into its object, so the job may have
    /// [placeholders](crate::Prepared::placeholders).
    pub allows_placeholders: bool,
    /// The generator's [screen](crate::CodeGenerator::screen) has passed all of it, and it is not wanted elsewhere.
    pub is_native: bool,
}

/// What a generator cannot tell from a function's IR, or only by going through all of it.
#[derive(Clone, Copy, Debug)]
pub struct FunctionFacts {
    /// Its position in [`Partition::globals`].
    pub position: usize,
    /// The number of instructions, without debug records.
    pub length: u32,
    /// Whole-program work changed it, so it may no longer be as simple as its compiler left it.
    pub is_modified: bool,
    pub heat: Heat,
    /// It is likely to be called from a loop.
    pub is_busy: bool,
    /// Nothing calls it through a pointer or from outside the IR.
    pub has_only_known_calls: bool,
    /// The optimizer had to leave its body alone, as for `optnone`.
    pub is_opaque: bool,
    /// It calls `llvm.coro.*`, which must be lowered at every level.
    pub is_coroutine: bool,
    /// It calls `llvm.is.constant` or `llvm.objectsize`, whose answers will make more of it constant.
    pub has_deferred_constants: bool,
}

/// How often a function runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heat {
    /// It runs only when something has failed.
    Failing,
    /// It runs only on paths said or measured to be unlikely.
    Cold,
    /// No loop leads to it, so it runs a few times at most; its own loops may still be hot.
    Once,
    #[default]
    Normal,
    /// The source or the profile says so.
    Hot,
}

#[rustfmt::skip]
ingot_bitcode::encodable!(enum Heat { Failing, Cold, Once, Normal, Hot });

#[rustfmt::skip]
ingot_bitcode::encodable!(struct FunctionFacts {
    position, length, is_modified, heat, is_busy, has_only_known_calls, is_opaque, is_coroutine, has_deferred_constants,
});
