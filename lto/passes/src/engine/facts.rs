//! What the link knows about a global beyond its IR.

use crate::intrinsics::Intrinsic;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Context, Global, Linkage, Name};
use ingot_codegen::Heat;

/// Queries can read all of these, and run again when one that they read has changed. So a field belongs here only if
/// an edit elsewhere leaves it alone.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub live: bool,
    /// The [`identity`](super::Source::identity) of the module that defines or first declares it.
    pub file: u64,
    /// Something outside the IR uses it, so it stays and has users that no pass can see.
    pub root: bool,
    /// The list that names it, if any.
    pub used: Option<UsedList>,
    /// This definition is the one that will run.
    pub exact: bool,
    /// Its name was local to its module, so another global may have it too.
    pub was_local: bool,
    /// It was an inline function or a template, so every module that uses it had a copy.
    pub was_odr: bool,
    /// Assembly text ties it to its module: it must stay in that module's partition, under its own name.
    pub pinned: bool,
    /// Its address may be out of reach of other files' code, or mean another version there.
    pub(crate) is_confined: bool,
    /// A function that stays as its compiler left it, since it relies on what LLVM cannot see from beyond its file.
    pub(crate) is_isolated: bool,
    /// A script's symbol that only the position-independent files reach through the GOT.
    pub(crate) is_direct_unless_pic: bool,
    /// Stands for the code model and the `.symver` lines of its file. Code moves only between equal environments.
    pub(crate) environment: u64,
    /// A variable that keeps its initial value.
    pub immutable: bool,
    /// A function that changed enough to deserve the code generator's clean-up.
    pub modified: bool,
    /// A function whose parameters or result are no longer those of its source.
    pub new_signature: bool,
    pub heat: Heat,
    pub intrinsic: Option<Intrinsic>,
}

#[rustfmt::skip]
encodable!(struct Facts {
    live, file, root, used, exact, was_local, was_odr, pinned, is_confined, is_isolated, is_direct_unless_pic,
    environment, immutable, modified, new_signature, heat, intrinsic,
});

impl Facts {
    /// What a live global's linkage alone says, as for one that no symbol resolution has seen.
    pub(crate) fn from_linkage<B>(context: &Context, global: &Global<B>) -> Self {
        let linkage = global.linkage;
        let is_defined = global.is_definition();
        let may_be_dropped = linkage.is_local()
            || matches!(linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::AvailableExternally);
        let exact = is_defined && (linkage.is_local() || linkage == Linkage::External);
        let is_constant = global.variable().is_some_and(|it| it.constant && !it.externally_initialized);
        Self {
            live: true,
            root: is_defined && !may_be_dropped,
            exact,
            was_local: linkage.is_local(),
            was_odr: linkage.is_odr(),
            immutable: is_constant && (exact || is_defined && linkage.is_odr()),
            intrinsic: Intrinsic::of(context, global),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UsedList {
    /// `llvm.compiler.used`
    Compiler,
    /// `llvm.used`, which the linker must keep as well.
    Linker,
}

#[rustfmt::skip]
encodable!(enum UsedList { Compiler, Linker });

/// The index of the module that defines or first declares a global, and the global's position there.
pub type Origin = (u32, u32);

/// What changes with edits far away. No [`View`](super::View) offers it, so it reaches a query only as an input.
#[derive(Clone, Default)]
pub struct Untracked {
    pub origin: Origin,
    /// A guess at how often a function runs for each call that enters the program or goes through a pointer.
    pub activity: f32,
    /// Nothing calls it through a pointer or from outside the IR. It is known once the passes have run.
    pub has_only_known_calls: bool,
    /// A pass has learnt something about it that its users have not been simplified with.
    pub is_dirty: bool,
    /// The name for messages, if it has been given another.
    pub source_name: Option<Name>,
}
