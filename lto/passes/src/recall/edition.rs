//! One version of a function's body, which may be known only by its fingerprint and digest until it is needed.

use super::Notebook;
use super::sight::Past;
use crate::analysis::Digest;
use crate::program::Program;
use ingot_bitcode::ir::{Block, Body, Cfg, Context, Global, GlobalId, Header, InstId, MdId, Op};
use ingot_bitcode::stable::{Encoder, Fingerprint};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The inputs that a link has left unread.
pub trait Originals: Sync {
    /// Decodes a function. This is asked once at most, as each time would make new metadata nodes.
    fn function(&self, place: (u32, u32)) -> Global;

    /// The node that a proxy among a global's attachments stands for. A function must have been decoded.
    fn attachment(&self, place: (u32, u32), fingerprint: Fingerprint) -> MdId;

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
    fingerprint: OnceLock<Fingerprint>,
    code: OnceLock<Box<Code>>,
    recipe: Mutex<Option<Recipe>>,
    /// The simplifier has had this body, or made it.
    pub(super) is_simplified: AtomicBool,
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
pub struct Outcome(Fingerprint, Digest);

ingot_bitcode::encodable!(struct Outcome(fingerprint, digest));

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
        let Outcome(fingerprint, digest) = body;
        let recipe = Mutex::new(Some(recipe));
        let edition = Edition {
            digest,
            fingerprint: fingerprint.into(),
            code: OnceLock::new(),
            recipe,
            is_simplified: false.into(),
            depth,
        };
        Self { global, edition: Some(edition.into()) }
    }

    pub fn digest(&self) -> Option<&Digest> {
        self.edition.as_ref().map(|edition| &edition.digest)
    }

    pub fn outcome(&self, context: &Context, notebook: &Notebook) -> Option<Outcome> {
        let edition = self.edition.as_ref()?;
        Some(Outcome(edition.fingerprint(context, notebook, &self.global), edition.digest.clone()))
    }
}

pub(super) fn shared_body(global: &Global) -> Option<&Arc<Body>> {
    global.function()?.body.as_ref()
}

fn fingerprint_body(context: &Context, notebook: &Notebook, function: &Global, body: &Body) -> Fingerprint {
    Encoder::new(context, Some(&notebook.fingerprints)).debug_attachments(function).body(body).fingerprint()
}

impl Edition {
    pub(super) fn of(context: &Context, body: &Arc<Body>) -> Arc<Self> {
        let digest = Digest::new(context, body);
        let code = Box::new(Code::new(body.clone())).into();
        Arc::new(Self {
            digest,
            fingerprint: OnceLock::new(),
            code,
            recipe: Mutex::default(),
            is_simplified: false.into(),
            depth: 0,
        })
    }

    /// It covers the function's debug attachment too.
    pub(super) fn fingerprint(&self, context: &Context, notebook: &Notebook, function: &Global) -> Fingerprint {
        let body = || &self.code.get().expect("an edition starts with its fingerprint or its code").body;
        *self.fingerprint.get_or_init(|| fingerprint_body(context, notebook, function, body()))
    }

    pub(super) fn has_body(&self, body: &Arc<Body>) -> bool {
        self.code.get().is_some_and(|code| Arc::ptr_eq(&code.body, body))
    }

    pub(super) fn code(&self, program: &Program<'_>, id: GlobalId) -> &Code {
        self.code.get_or_init(|| self.follow_recipe(program, id).into())
    }

    fn follow_recipe(&self, program: &Program<'_>, id: GlobalId) -> Code {
        let (notebook, originals) = program.notebook.zip(program.originals).expect("only notes make stubs");
        let recipe = self.recipe.lock().unwrap_or_else(PoisonError::into_inner).take();
        let function = match recipe.expect("an edition starts with its code or a recipe") {
            Recipe::Decode => Some(originals.function(program.facts(id).origin)),
            Recipe::Repeat { past, query } => query(&program.as_it_was(past.into_iter().collect())),
        };
        notebook.restored.fetch_add(1, Relaxed);
        let code = function.as_ref().and_then(|function| {
            let body = shared_body(function)?;
            (self.fingerprint.get() == Some(&fingerprint_body(program.context, notebook, function, body)))
                .then(|| body.clone())
        });
        Code::new(code.expect("a body comes out as the cache noted it; --no-lto-cache avoids this"))
    }
}
