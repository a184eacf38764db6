//! How a program finds the edition of each function's body, and gives it to passes.

use super::Notebook;
use super::edition::{Code, Edition, Revision, shared_body};
use crate::analysis::Digest;
use crate::program::{Facts, Program};
use ingot_bitcode::ir::{Body, Context, Global, GlobalId, MdId};
use ingot_bitcode::stable::Fingerprint;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// The editions of a function's bodies. A body is shared and copied on write, so its address tells which is the current
/// one. There is more than one only if a body was replaced without [`Program::install`].
#[derive(Default)]
struct Editions {
    first: Option<(Arc<Body>, Arc<Edition>)>,
    rest: OnceLock<Box<Editions>>,
}

impl Editions {
    fn of(body: &Arc<Body>, edition: Arc<Edition>) -> Self {
        Self { first: Some((body.clone(), edition)), rest: OnceLock::new() }
    }

    fn find(&self, body: &Arc<Body>) -> Option<&Arc<Edition>> {
        let own = self.first.as_ref().filter(|(known, _)| Arc::ptr_eq(known, body));
        own.map(|(_, edition)| edition).or_else(|| self.rest.get()?.find(body))
    }

    #[inline]
    fn find_or_add(&self, context: &Context, body: &Arc<Body>) -> &Arc<Edition> {
        match &self.first {
            Some((known, edition)) if Arc::ptr_eq(known, body) => edition,
            _ => self.rest.get_or_init(|| Self::of(body, Edition::of(context, body)).into()).find_or_add(context, body),
        }
    }
}

/// What has been worked out about one global as it is now.
#[derive(Default)]
pub struct Memo {
    editions: Editions,
    /// A copy for recipes to share.
    pub(super) state: OnceLock<Arc<(Global, Facts)>>,
}

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Memo")
    }
}

impl Program<'_> {
    #[inline]
    pub(super) fn edition(&self, id: GlobalId) -> Option<&Arc<Edition>> {
        let body = shared_body(&self[id])?;
        self.sight
            .look_inside(id)
            .or_else(|| Some(self.facts[id.index()].memo.editions.find_or_add(self.context, body)))
    }

    #[inline]
    pub(crate) fn digest(&self, id: GlobalId) -> Option<&Digest> {
        self.edition(id).map(|edition| &edition.digest)
    }

    /// A function's body. It is costly outside a query, where no note can spare it.
    pub(crate) fn code(&self, id: GlobalId) -> Option<&Code> {
        Some(self.edition(id)?.code(self, id))
    }

    /// Spares a function's body another turn in the simplifier, until there is news for it. Says whether it has had one.
    pub(crate) fn mark_simplified(&self, id: GlobalId) -> bool {
        self.edition(id).is_some_and(|edition| edition.is_simplified.swap(true, Relaxed))
    }

    pub(crate) fn body_fingerprint(&self, notebook: &Notebook, id: GlobalId) -> Option<Fingerprint> {
        self.edition(id).map(|edition| edition.fingerprint(self.context, notebook, &self[id]))
    }

    /// A copy of a global with its real body and debug info.
    pub(crate) fn whole(&self, id: GlobalId) -> Global {
        let mut global = self[id].clone();
        if let Some((function, code)) = global.function_mut().zip(self.code(id)) {
            function.body = Some(code.body.clone());
        }
        self.replace_proxies(id, &mut global);
        global
    }

    /// `global` is a copy of the one with this id. If it has a body, that must have been asked for.
    pub(crate) fn replace_proxies(&self, id: GlobalId, global: &mut Global) {
        let Some(originals) = self.originals else { return };
        for (_, node) in &mut global.attachments {
            *node = self.context.proxied(*node).map_or(*node, |it| originals.attachment(self.facts(id).origin, it));
        }
    }

    /// A module's real compile units.
    pub(crate) fn compile_units(&self, module: u32) -> &[MdId] {
        let name = self.context.name("llvm.dbg.cu");
        let units = self.sources[module as usize].header.named(name);
        let are_unread = units.iter().any(|&unit| self.context.proxied(unit).is_some());
        self.originals.filter(|_| are_unread).map_or(units, |originals| originals.header(module).named(name))
    }

    pub(crate) fn install(&mut self, id: GlobalId, Revision { global, edition }: Revision) {
        let editions = &mut self.facts[id.index()].memo.editions;
        let current =
            shared_body(&global).and_then(|body| Some((body, edition.or_else(|| editions.find(body).cloned())?)));
        *editions = current.map(|(body, edition)| Editions::of(body, edition)).unwrap_or_default();
        self[id] = global;
    }
}
