//! How the program holds one global: in parts, each of which can be read without the others.
//!
//! A library's pass sees a whole [`Global`] instead, through `Index` and `IndexMut`. That is put together on demand, and
//! taken apart again when the slot is next read after it may have changed.

use super::facts::Untracked;
use super::symbol::{Opaque, Symbol};
use super::version::{BodyVersion, LazyGlobal};
use ingot_bitcode::ir::{Context, Global, MdId, Name};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub struct Parts {
    pub symbol: Arc<Symbol>,
    pub body: Option<Arc<BodyVersion>>,
    /// The debug attachments of a variable or a declaration, which may be proxies.
    pub debug: Box<[MdId]>,
}

impl Parts {
    /// Keeps the facts.
    pub fn set(&mut self, mut global: LazyGlobal) {
        let debug = global.attachments.extract_if(.., |(kind, _)| *kind == Name::DBG);
        self.debug = debug.map(|(_, node)| node).collect();
        self.body = None;
        Symbol::edit(&mut self.symbol).interface = global.map_body(|body| {
            self.body = Some(body);
            Opaque(())
        });
    }

    pub fn get(&self) -> LazyGlobal {
        let mut global = self.symbol.interface.clone().map_body(|_| self.body.clone().expect("it was set with a body"));
        global.attachments.splice(..0, self.debug.iter().map(|&node| (Name::DBG, node)));
        global
    }
}

fn is_same(a: Option<&Arc<BodyVersion>>, b: Option<&Arc<BodyVersion>>) -> bool {
    a.map(Arc::as_ptr) == b.map(Arc::as_ptr)
}

pub struct Slot {
    parts: Parts,
    whole: OnceLock<Box<Global>>,
    /// Present once `whole` has been lent for changing. It then stands in for `parts`.
    edited: Option<Box<OnceLock<Parts>>>,
    /// It is about the body in `parts`.
    is_simplified: bool,
    pub untracked: Untracked,
}

impl Slot {
    pub fn new(symbol: Arc<Symbol>) -> Self {
        let parts = Parts { symbol, body: None, debug: Box::default() };
        Self { parts, whole: OnceLock::new(), edited: None, is_simplified: false, untracked: Untracked::default() }
    }

    #[inline]
    pub fn parts(&self, context: &Context) -> &Parts {
        match &self.edited {
            None => &self.parts,
            Some(edited) => edited.get_or_init(|| self.take_apart(context)),
        }
    }

    #[cold]
    fn take_apart(&self, context: &Context) -> Parts {
        let mut parts = self.parts.clone();
        if let Some(whole) = self.whole.get() {
            parts.set(BodyVersion::wrap(context, Global::clone(whole), self.parts.body.as_ref()));
        }
        parts
    }

    /// Anything but the body may be changed through this.
    #[inline]
    pub fn parts_mut(&mut self, context: &Context) -> &mut Parts {
        if self.edited.is_some() {
            let parts = self.parts(context).clone();
            self.edited = None;
            self.change_body(context, |old| *old = parts);
        }
        self.whole.take();
        &mut self.parts
    }

    pub fn change_body(&mut self, context: &Context, change: impl FnOnce(&mut Parts)) {
        let parts = self.parts_mut(context);
        let before = parts.body.clone();
        change(parts);
        if !is_same(before.as_ref(), parts.body.as_ref()) {
            self.is_simplified = false;
        }
    }

    pub fn whole(&self, assemble: impl FnOnce() -> Global) -> &Global {
        self.whole.get_or_init(|| assemble().into())
    }

    /// [`Self::whole`] must have been called. A run of changes through this takes nothing apart in between.
    pub fn lend(&mut self) -> &mut Global {
        self.edited = Some(Box::default());
        self.whole.get_mut().expect("it has been assembled")
    }

    /// Whether the simplifier has had this version of the body, or made it.
    pub fn is_simplified(&self, context: &Context) -> bool {
        self.is_simplified && is_same(self.parts(context).body.as_ref(), self.parts.body.as_ref())
    }

    pub fn mark_simplified(&mut self, context: &Context) {
        self.parts_mut(context);
        self.is_simplified = true;
    }
}
