//! The memoized results of one link: a page for each module, so that an edit rewrites only the pages that it reaches.

use ingot_bitcode::ir::Context;
use ingot_bitcode::stable::{Decoder, Encoder, Fingerprint, Fingerprints, Key, Page};
use ingot_diagnostics::Reporter;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Where the query cache lasts between links. All that it returns must come from the same build of Ingot, with the same
/// options.
pub trait QueryStore: Sync {
    /// A hash of the bytes of one of the request's inputs.
    fn contents(&self, input: usize) -> u128;

    /// What an earlier link left among its [`Entries`] under this name.
    fn read(&self, name: u128) -> Option<Vec<u8>>;

    /// Whether any earlier link has left entries.
    fn is_warm(&self) -> bool {
        self.read(INDEX).is_some()
    }
}

/// What a link leaves for the [`QueryStore`] to keep, each with its name.
pub type Entries = Vec<(u128, Vec<u8>)>;

/// The entry that lists the names of the last link's pages.
const INDEX: u128 = 0;

pub struct QueryCache {
    pub fingerprints: Fingerprints,
    /// Stands for what every query may know besides the globals.
    target: Fingerprint,
    modules: Vec<Module>,
    /// How many bodies were decoded or worked out again because a query missed.
    pub(super) materialized: AtomicUsize,
}

struct Module {
    identity: u64,
    contents: Fingerprint,
    page: Page,
}

fn page_name(identity: u64, contents: Fingerprint) -> u128 {
    u128::from(identity) << 64 | u128::from(contents.0)
}

impl QueryCache {
    /// Each module is given by its input and its [`identity`](super::Source::identity).
    pub fn open(
        store: &dyn QueryStore,

        fingerprints: Fingerprints,
        target: Fingerprint,
        modules: &[(usize, u64)],
    ) -> Self {
        let index = store.read(INDEX).unwrap_or_default();
        let names = index.as_chunks().0.iter().map(|&name| u128::from_le_bytes(name));
        let latest: FxHashMap<u64, u128> = names.map(|name| ((name >> 64) as u64, name)).collect();
        let modules = modules.par_iter().map(|&(input, identity)| {
            let contents = Fingerprint::of_bytes(&store.contents(input).to_le_bytes());
            // Most functions of an edited file are as they were.
            let before_edit = || store.read(*latest.get(&identity)?);
            let page = store.read(page_name(identity, contents)).or_else(before_edit).and_then(Page::from_bytes);
            Module { identity, contents, page: page.unwrap_or_default() }
        });
        Self { fingerprints, target, modules: modules.collect(), materialized: AtomicUsize::new(0) }
    }

    /// The pages that have changed, and their index.
    pub fn close(&self, reporter: &Reporter) -> Entries {
        let counts: Vec<(usize, usize)> = self.modules.iter().map(|module| module.page.counts()).collect();
        reporter.count("analyses reused", counts.iter().map(|(reused, _)| reused).sum());
        reporter.count("analyses run", counts.iter().map(|(_, added)| added).sum());
        reporter.count("unchanged bodies read, as the edit reached them", self.materialized.load(Relaxed));
        let name = |module: &Module| page_name(module.identity, module.contents);
        let pages = self.modules.par_iter().filter_map(|module| Some((name(module), module.page.to_bytes()?)));
        let mut entries: Entries = pages.collect();
        entries.push((INDEX, self.modules.iter().map(name).flat_map(u128::to_le_bytes).collect()));
        entries
    }

    /// The fingerprint of the bytes of a module's file.
    pub fn contents(&self, module: u32) -> Fingerprint {
        self.modules[module as usize].contents
    }

    /// Starts a key. `query` tells this kind of entry from all others.
    pub fn key<'a>(&'a self, context: &'a Context, query: &str) -> Encoder<'a> {
        let mut key = Encoder::new(context, Some(&self.fingerprints));
        key.put(&self.target).bytes(query.as_bytes());
        key
    }

    /// The first entry under a key that `read` accepts.
    pub fn find<T>(
        &self,
        context: &Context,
        module: u32,
        key: Key,
        read: impl FnMut(&mut Decoder<'_>) -> Option<T>,
    ) -> Option<T> {
        self.modules[module as usize].page.find(context, &self.fingerprints, key, read)
    }

    pub fn add(&self, context: &Context, module: u32, key: Key, write: impl FnOnce(&mut Encoder<'_>)) {
        self.modules[module as usize].page.add(context, &self.fingerprints, key, write);
    }
}
