//! One version of a function's body, which may be known by its fingerprint and summary alone until it is needed.
//!
//! A version never changes. It starts with its code, or with a recipe that is followed at most once: decoding makes new
//! distinct metadata nodes each time, so two results would not be interchangeable.

use super::cache::QueryCache;
use super::definition::Code;
use super::facts::Origin;
use super::stale;
use super::summary::FunctionSummary;
use crate::intrinsics::Declared;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Body, Context, DataLayout, Global, Header, MdId, Name};
use ingot_bitcode::stable::{Encoder, Fingerprint};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Reads what a link has left unread of its inputs. `None` means that the bytes are not what the cache said.
pub trait Loader: Sync {
    fn function(&self, origin: Origin) -> Option<Global>;

    /// The node that a proxy among the attachments of a variable or a declaration stands for.
    fn attachment(&self, origin: Origin, proxied: Fingerprint) -> Option<MdId>;

    /// A module's header without proxies.
    fn header(&self, module: u32) -> &Header;
}

/// What is the same for every query of a link.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub context: &'a Context,
    pub layout: &'a DataLayout,
    pub declared: &'a Declared,
    pub is_for_gpu: bool,
    pub cache: Option<&'a QueryCache>,
    pub loader: Option<&'a dyn Loader>,
}

impl<'a> Shared<'a> {
    /// Its bytes outlast the run if there is a cache.
    pub fn encoder(&self) -> Encoder<'a> {
        Encoder::new(self.context, self.cache.map(|cache| &cache.fingerprints))
    }
}

/// A global whose body need not be in memory. Its debug attachments may be proxies; a body holds its own.
pub type LazyGlobal = Global<Arc<BodyVersion>>;

/// What a cache entry says of a body.
pub struct BodyInfo(Fingerprint, FunctionSummary);

encodable!(struct BodyInfo(fingerprint, summary));

/// Makes a body and its subprogram.
type Recipe = Box<dyn FnOnce(Shared<'_>) -> Option<(Arc<Body>, Option<MdId>)> + Send>;

pub struct BodyVersion {
    pub summary: FunctionSummary,
    fingerprint: OnceLock<Fingerprint>,
    code: OnceLock<Box<Code>>,
    recipe: Mutex<Option<Recipe>>,
    /// The query that the recipe repeats.
    maker: &'static str,
    /// How many recipes may have to be followed, one inside the other, to get the code.
    pub(super) depth: u32,
}

impl BodyVersion {
    pub(super) fn new(context: &Context, body: Arc<Body>, subprogram: Option<MdId>) -> Arc<Self> {
        Arc::new(Self {
            summary: FunctionSummary::new(context, &body),
            fingerprint: OnceLock::new(),
            code: Box::new(Code::new(body, subprogram)).into(),
            recipe: Mutex::default(),
            maker: "",
            depth: 0,
        })
    }

    /// Summarizes a global's body, on the caller's thread. `current` is kept if it is that very body.
    pub fn wrap(context: &Context, mut global: Global, current: Option<&Arc<Self>>) -> LazyGlobal {
        let subprogram = global.attachment(Name::DBG);
        if global.has_body() {
            global.attachments.retain(|(kind, _)| *kind != Name::DBG);
        }
        global.map_body(|body| match current {
            Some(current) if current.is(&body, subprogram) => current.clone(),
            _ => Self::new(context, body, subprogram),
        })
    }

    /// The body that an input has, before it is decoded.
    pub fn undecoded(info: BodyInfo, origin: Origin) -> Arc<Self> {
        let decode = move |shared: Shared<'_>| {
            let global = shared.loader?.function(origin)?;
            Some((global.function()?.body.clone()?, global.attachment(Name::DBG)))
        };
        Self::deferred(info, "a decoded body", 1, Box::new(decode))
    }

    pub(super) fn deferred(info: BodyInfo, maker: &'static str, depth: u32, recipe: Recipe) -> Arc<Self> {
        let BodyInfo(fingerprint, summary) = info;
        let recipe = Mutex::new(Some(recipe));
        Arc::new(Self { summary, fingerprint: fingerprint.into(), code: OnceLock::new(), recipe, maker, depth })
    }

    pub fn info(&self, context: &Context, cache: &QueryCache) -> BodyInfo {
        BodyInfo(self.fingerprint(context, cache), self.summary.clone())
    }

    pub fn fingerprint(&self, context: &Context, cache: &QueryCache) -> Fingerprint {
        *self.fingerprint.get_or_init(|| {
            let code = self.code.get().expect("a version starts with its fingerprint or its code");
            fingerprint_of(context, cache, code)
        })
    }

    /// Whether this version is in memory as that very body.
    pub(super) fn is(&self, body: &Arc<Body>, subprogram: Option<MdId>) -> bool {
        self.code.get().is_some_and(|code| Arc::ptr_eq(&code.body, body) && code.subprogram == subprogram)
    }

    /// Materializes the body if need be.
    #[inline]
    pub(super) fn code(&self, shared: Shared<'_>) -> &Code {
        self.code.get_or_init(|| self.follow_recipe(shared).unwrap_or_else(|| stale::give_up(self.maker)))
    }

    fn follow_recipe(&self, shared: Shared<'_>) -> Option<Box<Code>> {
        let cache = shared.cache?;
        // It is gone if another thread has found the entry wrong.
        let recipe = self.recipe.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        let (body, subprogram) = recipe(shared)?;
        cache.materialized.fetch_add(1, Relaxed);
        let code = Box::new(Code::new(body, subprogram));
        let is_as_memoized = self.fingerprint.get() == Some(&fingerprint_of(shared.context, cache, &code))
            && self.summary == FunctionSummary::new(shared.context, &code.body);
        is_as_memoized.then_some(code)
    }
}

fn fingerprint_of(context: &Context, cache: &QueryCache, code: &Code) -> Fingerprint {
    Encoder::new(context, Some(&cache.fingerprints)).put(&code.subprogram).body(&code.body).fingerprint()
}
