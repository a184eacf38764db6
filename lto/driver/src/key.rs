//! The keys under which the cache holds objects.

pub use ingot_codegen::Key;

use crate::cache::Cache;
use ingot_codegen::{CodeGenerator, Identity, Prepared};
use ingot_llvm::{HashStore, LlvmGenerator};

/// Tells this build of Ingot from every other that could give another result.
pub fn of_ingot() -> Key {
    // Kept in one piece, so that `strings` shows which build a binary is.
    let sources = std::hint::black_box(concat!("ingot-sources-", env!("INGOT_SOURCE_HASH")));
    Key::of((env!("CARGO_PKG_VERSION"), sources))
}

/// A generator's identity, with this build of Ingot as a part of its program. The error says why it has none.
pub fn identify(generator: &dyn CodeGenerator) -> Result<Identity, &'static str> {
    let identity = generator.identity()?;
    Ok(Identity { program: Key::of((of_ingot(), identity.program)), ..identity })
}

/// Lets the cache spare the reading of libLLVM, which [`identify`] would do.
pub fn hash_llvm(llvm: &LlvmGenerator<'_>, cache: Option<&Cache>) {
    if let Some(cache) = cache {
        llvm.library_key(Some(cache));
    }
}

impl HashStore for Cache {
    fn get(&self, version: Key) -> Option<Key> {
        let bytes = self.read(Key::of(("library", of_ingot(), version))).ok()?;
        Some(Key::from_bytes(bytes.try_into().ok()?))
    }

    fn put(&self, version: Key, hash: Key) {
        self.write(Key::of(("library", of_ingot(), version)), &hash.to_bytes());
    }
}

/// Where the cache keeps a partition's object.
#[derive(Clone, Copy)]
pub struct ObjectKeys {
    /// As the generator makes it, with its placeholders.
    pub generated: Key,
    /// With its real line numbers.
    pub finished: Key,
}

impl ObjectKeys {
    pub fn of(Prepared { job, placeholders, .. }: &Prepared, identity: Identity) -> Self {
        let generated = Key::of(("object", identity, job.key()));
        let finished = if placeholders.is_empty() { generated } else { Key::of((generated, placeholders)) };
        Self { generated, finished }
    }
}
