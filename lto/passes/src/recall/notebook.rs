//! The notes of one link: a page for each module, so that an edit rewrites only the pages that it reaches.

use super::Store;
use ingot_bitcode::ir::Context;
use ingot_bitcode::stable::{Decoder, Encoder, Fingerprint, Fingerprints, Key, Page};
use ingot_diagnostics::Reporter;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Entries for the [`Store`], each with its name.
pub type Notes = Vec<(u128, Vec<u8>)>;

/// The entry that lists the names of the last link's pages.
const INDEX: u128 = 0;

pub struct Notebook {
    pub fingerprints: Fingerprints,
    /// Stands for what every query may know besides the globals.
    target: Fingerprint,
    modules: Vec<Module>,
    /// How many bodies were decoded or worked out again because a query had no note.
    pub(super) restored: AtomicUsize,
}

struct Module {
    identity: u64,
    contents: Fingerprint,
    page: Page,
}

fn page_name(identity: u64, contents: Fingerprint) -> u128 {
    u128::from(identity) << 64 | u128::from(contents.0)
}

impl Notebook {
    /// Each module is given by its input and its [`identity`](crate::program::Source::identity).
    pub fn open(store: &dyn Store, fingerprints: Fingerprints, target: Fingerprint, modules: &[(usize, u64)]) -> Self {
        let index = store.read_notes(INDEX).unwrap_or_default();
        let names = index.as_chunks().0.iter().map(|&name| u128::from_le_bytes(name));
        let latest: FxHashMap<u64, u128> = names.map(|name| ((name >> 64) as u64, name)).collect();
        let modules = modules.par_iter().map(|&(input, identity)| {
            let contents = Fingerprint::of_bytes(&store.contents(input).to_le_bytes());
            // Most functions of an edited file are as they were.
            let before_edit = || store.read_notes(*latest.get(&identity)?);
            let page = store.read_notes(page_name(identity, contents)).or_else(before_edit).and_then(Page::from_bytes);
            Module { identity, contents, page: page.unwrap_or_default() }
        });
        Self { fingerprints, target, modules: modules.collect(), restored: AtomicUsize::new(0) }
    }

    /// The pages that have changed.
    pub fn close(&self, reporter: &Reporter) -> Notes {
        let names = || self.modules.iter().map(|module| page_name(module.identity, module.contents));
        let (reused, added) =
            self.modules.iter().map(|module| module.page.counts()).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        reporter.count("analyses reused", reused);
        reporter.count("analyses run", added);
        reporter.count("unchanged bodies read, as the edit reached them", self.restored.load(Relaxed));
        let index = (INDEX, names().flat_map(u128::to_le_bytes).collect());
        let pages = self.modules.par_iter();
        let pages =
            pages.filter_map(|module| Some((page_name(module.identity, module.contents), module.page.to_bytes()?)));
        pages.chain([index]).collect()
    }

    /// A fingerprint of the bytes of a module's file.
    pub fn contents(&self, module: u32) -> Fingerprint {
        self.modules[module as usize].contents
    }

    /// Starts a key. `question` tells this kind of note from all others.
    pub fn key<'a>(&'a self, context: &'a Context, question: &str) -> Encoder<'a> {
        let mut key = Encoder::new(context, Some(&self.fingerprints));
        key.put(&self.target).bytes(question.as_bytes());
        key
    }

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
