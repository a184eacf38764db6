//! Modules and their globals: functions, variables, aliases and ifuncs.

use super::{Alignment, AsmTarget, Attachment, AttrsId, Body, ConstId, Dialect, GlobalId, MdId, Name, TypeId};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub header: Header,
    pub globals: Vec<Global>,
}

/// Everything of a module but its globals.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub dialect: Dialect,
    pub source_filename: Vec<u8>,
    pub triple: String,
    pub data_layout: String,
    pub asm: Vec<u8>,
    /// Each offset into `asm` from which on it has another target, in ascending order.
    pub asm_targets: Vec<(usize, AsmTarget)>,
    pub named_metadata: Vec<(Name, Vec<MdId>)>,
    /// Attachment kinds in the order that LLVM prints them in. It need not be complete.
    pub attachment_kinds: Vec<Name>,
}

impl Header {
    pub fn named(&self, name: Name) -> &[MdId] {
        self.named_metadata.iter().find(|(known, _)| *known == name).map_or(&[], |(_, nodes)| nodes)
    }

    pub fn is_for_gpu(&self) -> bool {
        self.triple.starts_with("nvptx") || self.triple.starts_with("amdgcn")
    }
}

impl Module {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = GlobalId> + use<> {
        (0..self.globals.len()).map(GlobalId::new)
    }

    pub fn add(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId::new(self.globals.len() - 1)
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id.index()]
    }
}

/// `B` is what stands for a function's body. With another type, a global can be known while its body is not in memory.
#[derive(Clone, Debug)]
pub struct Global<B = Arc<Body>> {
    pub name: Name,
    pub kind: GlobalKind<B>,
    /// What the address points at.
    pub value_type: TypeId,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub unnamed_addr: UnnamedAddr,
    pub dso_local: bool,
    /// The TLS model as bitcode numbers it; zero if the global is not thread-local.
    pub thread_local: u8,
    pub dll_storage: u8,
    pub align: Alignment,
    pub section: Name,
    pub partition: Name,
    pub comdat: Option<Comdat>,
    pub attributes: AttrsId,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug)]
pub enum GlobalKind<B = Arc<Body>> {
    Function(Function<B>),
    Variable(Variable),
    /// The aliasee.
    Alias(ConstId),
    /// The resolver.
    IFunc(ConstId),
}

#[derive(Clone, Debug)]
pub struct Function<B = Arc<Body>> {
    /// Shared, so that copying a global is cheap and threads can read one body while another is replaced.
    pub body: Option<B>,
    pub convention: u16,
    pub gc: Option<Name>,
    pub personality: Option<ConstId>,
    pub prefix: Option<ConstId>,
    pub prologue: Option<ConstId>,
    /// An alignment that may be lowered for a small function.
    pub preferred_align: Alignment,
}

impl Default for Function {
    fn default() -> Self {
        Self::declaration()
    }
}

impl<B> Function<B> {
    /// One with the C convention and nothing else.
    pub fn declaration() -> Self {
        Self {
            body: None,
            convention: 0,
            gc: None,
            personality: None,
            prefix: None,
            prologue: None,
            preferred_align: Alignment::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub initializer: Option<ConstId>,
    pub constant: bool,
    pub externally_initialized: bool,
    /// Sanitizer settings and code model, as bitcode numbers them.
    pub sanitizer: u8,
    pub code_model: u8,
}

impl Global {
    /// An external global with no further properties.
    pub fn new(name: Name, value_type: TypeId, kind: GlobalKind) -> Self {
        Self {
            name,
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            unnamed_addr: UnnamedAddr::None,
            dso_local: false,
            thread_local: 0,
            dll_storage: 0,
            align: Alignment::default(),
            section: Name::EMPTY,
            partition: Name::EMPTY,
            comdat: None,
            attributes: AttrsId::NONE,
            attachments: Vec::new(),
        }
    }

    pub fn body(&self) -> Option<&Body> {
        self.function()?.body.as_deref()
    }

    pub fn body_mut(&mut self) -> Option<&mut Body> {
        self.function_mut()?.body.as_mut().map(Arc::make_mut)
    }
}

impl<B> Global<B> {
    /// The same global with something else in the place of its body, if it has one.
    pub fn map_body<C>(self, change: impl FnOnce(B) -> C) -> Global<C> {
        let kind = match self.kind {
            GlobalKind::Function(Function { body, convention, gc, personality, prefix, prologue, preferred_align }) => {
                let body = body.map(change);
                GlobalKind::Function(Function { body, convention, gc, personality, prefix, prologue, preferred_align })
            }
            GlobalKind::Variable(variable) => GlobalKind::Variable(variable),
            GlobalKind::Alias(target) => GlobalKind::Alias(target),
            GlobalKind::IFunc(resolver) => GlobalKind::IFunc(resolver),
        };
        Global {
            name: self.name,
            kind,
            value_type: self.value_type,
            address_space: self.address_space,
            linkage: self.linkage,
            visibility: self.visibility,
            unnamed_addr: self.unnamed_addr,
            dso_local: self.dso_local,
            thread_local: self.thread_local,
            dll_storage: self.dll_storage,
            align: self.align,
            section: self.section,
            partition: self.partition,
            comdat: self.comdat,
            attributes: self.attributes,
            attachments: self.attachments,
        }
    }

    /// Whether it is a function with a body.
    pub fn has_body(&self) -> bool {
        self.function().is_some_and(|function| function.body.is_some())
    }

    pub fn function(&self) -> Option<&Function<B>> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function<B>> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    pub fn initializer(&self) -> Option<ConstId> {
        self.variable()?.initializer
    }

    pub fn is_definition(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => function.body.is_some(),
            GlobalKind::Variable(variable) => variable.initializer.is_some(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
        }
    }

    pub fn attachment(&self, kind: Name) -> Option<MdId> {
        self.attachments.iter().find(|(known, _)| *known == kind).map(|&(_, node)| node)
    }

    /// The constants that the global itself holds, outside any body.
    pub fn constants(&self) -> impl Iterator<Item = ConstId> + use<B> {
        let constants = match &self.kind {
            GlobalKind::Function(function) => [function.personality, function.prefix, function.prologue],
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        constants.into_iter().flatten()
    }

    pub fn constants_mut(&mut self) -> impl Iterator<Item = &mut ConstId> {
        let constants = match &mut self.kind {
            GlobalKind::Function(f) => [f.personality.as_mut(), f.prefix.as_mut(), f.prologue.as_mut()],
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        constants.into_iter().flatten()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comdat {
    pub name: Name,
    pub kind: ComdatKind,
}

coded! {
    ComdatKind, "comdat selection" { Any = 1, ExactMatch = 2, Largest = 3, NoDeduplicate = 4, SameSize = 5 }
}

coded! {
    Linkage, "linkage" {
        External = 0, Appending = 2, Internal = 3, ExternalWeak = 7, Common = 8, Private = 9, AvailableExternally = 12,
        Weak = 16, WeakOdr = 17, LinkOnce = 18, LinkOnceOdr = 19,
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the object file's symbol is weak.
    pub fn is_weak(self) -> bool {
        matches!(self, Self::ExternalWeak | Self::Weak | Self::WeakOdr | Self::LinkOnce | Self::LinkOnceOdr)
    }

    /// Whether every other definition of the name must mean the same.
    pub fn is_odr(self) -> bool {
        matches!(self, Self::WeakOdr | Self::LinkOnceOdr | Self::AvailableExternally)
    }
}

coded! {
    #[derive(Default)]
    Visibility, "visibility" { #[default] Default = 0, Hidden = 1, Protected = 2 }
}

coded! {
    /// Who ignores a global's address: nobody, everybody, or the module that says so.
    UnnamedAddr, "unnamed_addr" { None = 0, Global = 1, Local = 2 }
}
