//! One symbol, and what the linker answers about it.

use crate::ir::Visibility;
use std::borrow::Cow;

#[derive(Clone, Debug)]
pub struct Symbol<'data> {
    /// The name as it will stand in an object file.
    pub name: Cow<'data, [u8]>,
    pub state: State,
    pub kind: Kind,
    pub weak: bool,
    pub visibility: Visibility,
    /// An index into [`SymbolTable::comdats`](super::SymbolTable::comdats).
    pub comdat: Option<u32>,
    /// Every user of this definition has a copy and ignores its address, so a shared library need not export it.
    pub omittable: bool,
}

impl<'data> Symbol<'data> {
    pub(super) fn of_assembly(name: Cow<'data, [u8]>, state: State, weak: bool) -> Self {
        let visibility = Visibility::Default;
        Self { name, state, kind: Kind::Unknown, weak, visibility, comdat: None, omittable: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Undefined,
    Defined,
    /// A tentative definition. Its size appears only in the compiled object.
    Common,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Data,
    ThreadLocal,
    /// A symbol of module-level assembly, or an alias into the middle of something.
    Unknown,
}

/// What symbol resolution found out about one [`Symbol`], defined or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    /// This is the definition that the link keeps.
    pub prevailing: bool,
    /// The name is defined in the output, and nothing can preempt it at run time.
    pub final_definition: bool,
    /// Something outside the bitcode needs the name: a native object, the entry point, an option or a script.
    pub visible_to_native: bool,
    /// The name goes into the dynamic symbol table.
    pub exported: bool,
    /// The linker rebinds the name (`--wrap`, `--defsym`), so its definition says nothing about its uses.
    pub redefined: bool,
    /// No input is known to define the name. The linker may yet, or a label in a function's inline assembly.
    pub undefined: bool,
    /// The name may lead into an object that the bitcode also knows under another.
    pub overlaps: bool,
}
