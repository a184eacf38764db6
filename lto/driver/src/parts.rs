//! Back ends for the other programs within one link: device code, and the code that registers it.

use crate::cache::Cache;
use crate::key::Key;
use crate::link::Link;
use crate::{Backend, Input, Relocation, Request};
use ingot_bitcode::symtab::SymbolTable;
use ingot_diagnostics::{Reporter, Result};
use ingot_passes::Config;
use std::hash::Hash;

impl<'a> Backend<'a> {
    /// Shares this one's cache, libLLVM and level. Its `--save-temps` files have `name` in theirs.
    pub fn for_part(&self, name: &str) -> Self {
        let Config { level, verify_each, print_changes, save_temps, .. } = self.config;
        let llvm_library = self.config.llvm_library.clone();
        let llvm_options = self.config.llvm_options.clone();
        let mut output = self.output.clone();
        output.as_mut_os_string().push(format!(".{name}"));
        Self {
            config: Config {
                level,
                verify_each,
                print_changes,
                save_temps,
                llvm_library,
                llvm_options,
                ..Config::default()
            },
            features: String::new(),
            settings: self.settings.clone(),
            output,
            reporter: self.reporter,
            tokens: None,
            is_sealed: self.is_sealed,
            stored_modules: Default::default(),
            wanted_threads: Default::default(),
        }
    }

    /// Its one object is the PTX of the whole program.
    pub fn for_gpu(&self, arch: &str, features: &str) -> Self {
        let mut backend = self.for_part(arch);
        // A module that is compiled by itself could not be joined to the rest.
        backend.config.cpu = arch.into();
        backend.config.no_fallback = true;
        backend.features = features.into();
        backend
    }

    pub fn reporter(&self) -> &'a Reporter {
        self.reporter
    }

    /// The bitcode in Ingot's dialect, if it is older.
    pub fn upgrade(&self, name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        // libdevice is too old to have a table that Ingot can read. Damage is for libLLVM to report.
        let table = &SymbolTable::read(bytes).unwrap_or_default();
        let inputs = vec![Input { name, bytes, table, resolutions: &[], comdats_kept: &[] }];
        let request = Request { inputs, strip_debug: false, bounded_sections: &[] };
        self.with_cache(|cache| {
            Ok(Link::new(self, &request, Relocation::Pic, cache).upgrade(&request.inputs[0])?.into_owned())
        })
    }

    /// Caches the result of other work, which must depend on `inputs` alone. `counter` counts its hits for `--time`.
    pub fn remember(
        &self,
        counter: &'static str,
        inputs: impl Hash,
        work: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let key = Key::of((counter, Key::of_ingot(), inputs));
        self.with_cache(|cache| {
            if let Some(bytes) = cache.and_then(|cache| cache.read(key).ok()) {
                self.reporter.count(counter, 1);
                return Ok(bytes);
            }
            let warnings = self.reporter.warning_count();
            let bytes = work()?;
            cache
                .filter(|_| self.reporter.warning_count() == warnings)
                .into_iter()
                .for_each(|cache| cache.write(key, &bytes));
            Ok(bytes)
        })
    }

    pub(crate) fn with_cache<T>(&self, work: impl FnOnce(Option<&Cache>) -> T) -> T {
        let cache = Cache::open(&self.settings, self.reporter);
        let result = work(cache.as_ref());
        cache.into_iter().for_each(|cache| cache.close(&self.settings.cache_policy, self.reporter));
        result
    }
}
