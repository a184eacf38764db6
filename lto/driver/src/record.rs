//! What the cache remembers of a whole link. With it, a link whose bitcode is unchanged skips the optimizer, and any
//! other can say what changed.

use crate::cache::Cache;
use crate::key::Key;
use crate::shared_types;
use ingot_bitcode::symtab::Resolution;
use ingot_codegen::Identity;
use ingot_diagnostics::{Diagnostic, Reporter};
use ingot_lto_interface::{Input, Object, Request};
use ingot_passes::{Config, TypeLinks};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// All that the optimizer's result depends on.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Fingerprint {
    /// Ingot and the code generator.
    pub generator: Identity,
    /// Those of the optimizer and of the generator.
    pub options: Key,
    /// The contents of each input.
    pub inputs: Vec<Key>,
    resolutions: Key,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub fingerprint: Fingerprint,
    /// The key and the inputs of each object.
    pub objects: Vec<(Key, Vec<usize>)>,
    /// One for each object.
    pub type_links: Vec<TypeLinks>,
    pub warnings: Vec<Diagnostic>,
    /// The inputs' names, which warnings mention and keys do not.
    pub names: Key,
}

impl Fingerprint {
    pub fn new(generator: Identity, request: &Request<'_>, config: &Config) -> Self {
        let Request { inputs, strip_debug, bounded_sections, placements } = request;
        let mut config = config.clone();
        config.save_temps = false;
        let resolutions: Vec<Key> = inputs.par_iter().map(resolutions).collect();
        Self {
            generator,
            options: Key::of((format!("{config:?}"), generator.options, strip_debug)),
            inputs: inputs.par_iter().map(|input| Key::of_bytes(input.bytes)).collect(),
            resolutions: Key::of((resolutions, bounded_sections, placements)),
        }
    }

    fn key(&self) -> Key {
        Key::of(("link", self))
    }

    /// The objects of an earlier link with this fingerprint, if all are still there.
    pub fn replay(&self, cache: &Cache, request: &Request<'_>, reporter: &Reporter) -> Option<Vec<Object>> {
        let record = Record::read(cache, self.key())?;
        if !record.warnings.is_empty() && record.names != names(request) {
            return None;
        }
        let objects =
            record.objects.into_par_iter().map(|(key, inputs)| Some(Object { bytes: cache.read(key).ok()?, inputs }));
        let mut objects: Vec<Object> = objects.collect::<Option<_>>()?;
        shared_types::join(&mut objects, &record.type_links).ok()?;
        for warning in &record.warnings {
            reporter.warn(warning);
        }
        Some(objects)
    }

    /// Makes this the link that the next one of `output` is compared with.
    pub fn make_latest(&self, cache: &Cache, output: &Path) {
        let pointer = self.key().to_bytes();
        if !cache.read(latest_key(output)).is_ok_and(|stored| stored == pointer) {
            cache.write(latest_key(output), &pointer);
        }
    }
}

impl Record {
    /// The last link of a file of this name. It serves only to explain, so a namesake's does no harm.
    pub fn latest(cache: &Cache, output: &Path) -> Option<Self> {
        Self::read(cache, postcard::from_bytes(&cache.read(latest_key(output)).ok()?).ok()?)
    }

    pub fn write(&self, cache: &Cache, output: &Path) {
        if let Ok(bytes) = postcard::to_allocvec(self) {
            cache.write(self.fingerprint.key(), &bytes);
            self.fingerprint.make_latest(cache, output);
        }
    }

    fn read(cache: &Cache, key: Key) -> Option<Self> {
        postcard::from_bytes(&cache.read(key).ok()?).ok()
    }
}

pub fn names(request: &Request<'_>) -> Key {
    Key::of(request.inputs.iter().map(|input| input.name).collect::<Vec<_>>())
}

fn latest_key(output: &Path) -> Key {
    Key::of(("latest", output.file_name()))
}

fn resolutions(input: &Input<'_>) -> Key {
    let bits = input.resolutions.iter().map(|&resolution| {
        let Resolution { prevailing, final_definition, visible_to_native, exported, redefined, undefined, overlaps } =
            resolution;
        let flags = [prevailing, final_definition, visible_to_native, exported, redefined, undefined, overlaps];
        flags.into_iter().fold(0, |bits, flag| bits << 1 | u8::from(flag))
    });
    let bits: Vec<u8> = bits.collect();
    Key::of((bits, input.comdats_kept))
}
