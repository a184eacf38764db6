//! All that a query can learn of a global without opening its body, and the one hash that stands for it.

use super::facts::Facts;
use super::version::Shared;
use ingot_bitcode::ir::{Global, GlobalId};
use ingot_bitcode::stable::Fingerprint;
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// A global without its body and its debug info. It is always in memory.
pub type Interface = Global<Opaque>;

/// Says that a function has a body, and gives no way to it.
#[derive(Clone, Debug)]
pub struct Opaque(pub(super) ());

/// What the running pass has said of a global, for its own queries.
#[derive(Clone)]
pub struct Annotation {
    pub value: Arc<dyn Any + Send + Sync>,
    pub hash: Fingerprint,
}

/// Copied on write, so that snapshots can share it.
#[derive(Clone)]
pub struct Symbol {
    pub interface: Interface,
    pub facts: Facts,
    pub annotation: Option<Annotation>,
    hash: OnceLock<Fingerprint>,
}

impl Symbol {
    pub fn new(interface: Interface) -> Arc<Self> {
        Arc::new(Self { interface, facts: Facts::default(), annotation: None, hash: OnceLock::new() })
    }

    /// The only way to change a symbol, so its hash is never out of date.
    pub fn edit(this: &mut Arc<Self>) -> &mut Self {
        let symbol = Arc::make_mut(this);
        symbol.hash.take();
        symbol
    }

    /// The interface hash.
    #[inline]
    pub fn hash(&self, shared: &Shared<'_>, id: GlobalId) -> Fingerprint {
        *self.hash.get_or_init(|| {
            let Self { interface, facts, annotation, hash: _ } = self;
            let annotation = annotation.as_ref().map(|annotation| annotation.hash);
            shared.encoder().put(&id).global(interface).put(facts).put(&annotation).fingerprint()
        })
    }
}
