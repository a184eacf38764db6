//! One version of a function's body, which may be known only by its stamp and digest until it is needed.

use super::Notebook;
use super::sight::{Past, Sight};
use crate::analysis::Digest;
use crate::program::{Facts, Program};
use ingot_bitcode::ir::{Block, Body, Cfg, Context, Global, GlobalId, Header, InstId, MdId, Module, Op};
use ingot_bitcode::portable::{Stamp, Writer};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// The inputs that a link has left unread.
pub trait Originals: Sync {
    /// Decodes a function. This is asked once at most, as each time would make new metadata nodes.
    fn function(&self, place: (u32, u32)) -> Global;

    /// The node that a proxy among a global's attachments stands for. A function must have been decoded.
    fn attachment(&self, place: (u32, u32), stamp: Stamp) -> MdId;

    /// A module's header without proxies.
    fn header(&self, module: u32) -> &Header;
}

/// A body, and what most queries need of its shape.
pub struct Code {
    pub body: Arc<Body>,
    pub cfg: Cfg,
    pub calls: Vec<InstId>,
    pub returns: Vec<InstId>,
}

impl Code {
    fn new(body: Arc<Body>) -> Self {
        let calls = body.inst_ids().filter(|&id| body[id].op.call().is_some()).collect();
        let returns = body.block_ids().map(|block| body.terminator(block)).filter(|&id| body[id].op == Op::Ret);
        Self { cfg: Cfg::new(&body), calls, returns: returns.collect(), body }
    }
}

pub struct Edition {
    pub(super) digest: Digest,
    stamp: OnceLock<Stamp>,
    code: OnceLock<Box<Code>>,
    recipe: Mutex<Option<Recipe>>,
    /// The simplifier has had this body, or made it.
    is_simplified: AtomicBool,
    /// How many recipes may have to be followed, one inside the other, to get the code.
    pub(super) depth: u32,
}

/// How to get code that a note has spared making.
pub(super) enum Recipe {
    Decode,
    Repeat { past: Vec<(GlobalId, Past)>, query: Repetition },
}

type Repetition = Box<dyn FnOnce(&Program<'_>) -> Option<Global> + Send>;

/// What a note says of a new body.
pub struct Outcome(Stamp, Digest);

ingot_bitcode::portable!(struct Outcome(stamp, digest));

/// A global to put in the place of another.
pub struct Revision {
    pub global: Global,
    pub(super) edition: Option<Arc<Edition>>,
}

impl From<Global> for Revision {
    fn from(global: Global) -> Self {
        Self { global, edition: None }
    }
}

impl Revision {
    /// A global as it was decoded or changed. This digests its body at once, on the caller's thread.
    pub fn digested(context: &Context, global: Global) -> Self {
        Self { edition: shared_body(&global).map(|body| Edition::of(context, body)), global }
    }

    /// A function whose body has not been decoded.
    pub fn undecoded(context: &Context, global: Global, outcome: Outcome) -> Self {
        Self::deferred(context, global, outcome, Recipe::Decode, 1)
    }

    pub(super) fn deferred(context: &Context, mut global: Global, body: Outcome, recipe: Recipe, depth: u32) -> Self {
        let mut stub = Body::new(context.signature(global.value_type).map_or(&[], |(_, parameters, _)| parameters));
        // Whatever reads the stub as code fails at once, instead of finding an empty function.
        stub.blocks.push(Block { insts: vec![InstId(u32::MAX)], label: None });
        global.function_mut().into_iter().zip([stub]).for_each(|(function, stub)| function.body = Some(stub.into()));
        let (Outcome(stamp, digest), recipe) = (body, Mutex::new(Some(recipe)));
        let edition =
            Edition { digest, stamp: stamp.into(), code: OnceLock::new(), recipe, is_simplified: false.into(), depth };
        Self { global, edition: Some(edition.into()) }
    }

    pub fn digest(&self) -> Option<&Digest> {
        self.edition.as_ref().map(|edition| &edition.digest)
    }

    pub fn outcome(&self, context: &Context, notebook: &Notebook) -> Option<Outcome> {
        let edition = self.edition.as_ref()?;
        Some(Outcome(edition.stamp(context, notebook, &self.global), edition.digest.clone()))
    }
}

pub(super) fn shared_body(global: &Global) -> Option<&Arc<Body>> {
    global.function()?.body.as_ref()
}

fn stamp_body(context: &Context, notebook: &Notebook, function: &Global, body: &Body) -> Stamp {
    Writer::new(context, Some(&notebook.stamps)).debug_attachments(function).body(body).stamp()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Edition {
    fn of(context: &Context, body: &Arc<Body>) -> Arc<Self> {
        let (digest, code) = (Digest::new(context, body), Box::new(Code::new(body.clone())).into());
        Arc::new(Self {
            digest,
            stamp: OnceLock::new(),
            code,
            recipe: Mutex::default(),
            is_simplified: false.into(),
            depth: 0,
        })
    }

    /// It covers the function's debug attachment too.
    pub(super) fn stamp(&self, context: &Context, notebook: &Notebook, function: &Global) -> Stamp {
        let body = || &self.code.get().expect("an edition starts with its stamp or its code").body;
        *self.stamp.get_or_init(|| stamp_body(context, notebook, function, body()))
    }

    pub(super) fn has_body(&self, body: &Arc<Body>) -> bool {
        self.code.get().is_some_and(|code| Arc::ptr_eq(&code.body, body))
    }

    fn follow_recipe(&self, program: &Program<'_>, id: GlobalId) -> Code {
        let (notebook, originals) = program.notebook.zip(program.originals).expect("only notes make stubs");
        let function = match lock(&self.recipe).take().expect("an edition starts with its code or a recipe") {
            Recipe::Decode => Some(originals.function(program.facts(id).origin)),
            Recipe::Repeat { past, query } => query(&program.as_it_was(past.into_iter().collect())),
        };
        notebook.restored.fetch_add(1, Relaxed);
        let code = function.as_ref().and_then(|function| {
            let body = shared_body(function)?;
            (self.stamp.get() == Some(&stamp_body(program.context, notebook, function, body))).then(|| body.clone())
        });
        Code::new(code.expect("a body comes out as the cache noted it; --no-lto-cache avoids this"))
    }
}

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

impl<'c> Program<'c> {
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
        let edition = self.edition(id)?;
        Some(edition.code.get_or_init(|| edition.follow_recipe(self, id).into()))
    }

    /// Spares a function's body another turn in the simplifier, until there is news for it. Says whether it has had one.
    pub(crate) fn mark_simplified(&self, id: GlobalId) -> bool {
        self.edition(id).is_some_and(|edition| edition.is_simplified.swap(true, Relaxed))
    }

    pub(crate) fn body_stamp(&self, notebook: &Notebook, id: GlobalId) -> Option<Stamp> {
        self.edition(id).map(|edition| edition.stamp(self.context, notebook, &self[id]))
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

    fn as_it_was(&self, past: FxHashMap<GlobalId, Past>) -> Program<'c> {
        Program {
            layout: self.layout.clone(),
            module: Module::default(),
            facts: Vec::new(),
            faces: Vec::new(),
            sources: Vec::new(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            declared: self.declared.clone(),
            sight: Sight::Past(past),
            ..*self
        }
    }
}
