//! The options that mention symbols: `-u`, `-e` and `--wrap`.

use super::Resolved;
use super::names::Definition;
use crate::input::Name;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::Pattern;
use ingot_linker_common::ids::SymbolId;

impl<'data> Resolved<'data> {
    /// What must hold before any file is seen.
    pub(super) fn apply_early_options(&mut self) {
        let options = self.options;
        self.apply_assignments();
        for name in options.undefined.iter().chain(&options.required) {
            let symbol = self.keep(name);
            self.want(symbol);
        }
    }

    /// What loads an archive member only if no other file has supplied the name.
    pub(super) fn apply_late_options(&mut self) -> Result<()> {
        let options = self.options;
        let mut wanted: Vec<&[u8]> = self.entry_name().into_iter().collect();
        for text in &options.undefined_patterns {
            let pattern = Pattern::new(text, false, false).map_err(Diagnostic::new)?;
            let offered = self.names.globals.iter().filter(|global| global.definition != Definition::None);
            wanted.extend(offered.map(|global| global.name).filter(|name| pattern.matches(name)));
        }
        for name in wanted {
            let symbol = self.keep(name);
            self.want(symbol);
        }
        for name in &options.never_folded {
            self.keep(name);
        }
        self.keep(&options.init);
        self.keep(&options.fini);
        // A wrapper's member may be the first to use another wrapped name.
        loop {
            let loaded = self.loaded.len();
            for name in &options.wrapped {
                self.wrap(name);
            }
            self.satisfy_script();
            if self.loaded.len() == loaded {
                return Ok(());
            }
        }
    }

    /// As in lld, every reference is redirected, even one in the file that defines the name. Otherwise the result
    /// would depend on how LTO cuts the program into objects.
    pub(super) fn wrap(&mut self, name: &'data [u8]) {
        let storage = self.loader.storage;
        let original = self.names.intern(Name::new(name));
        let wrapper = self.names.intern(Name::new(storage.keep([b"__wrap_", name].concat())));
        let real = self.names.intern(Name::new(storage.keep([b"__real_", name].concat())));
        if self.names[original].wanted || self.names[original].is_defined() {
            self.want(wrapper);
        }
        if self.names[real].wanted {
            self.want(original);
        }
        for symbol in [original, wrapper, real] {
            self.names[symbol].visible_to_native = true;
            self.names[symbol].redefined |= symbol != wrapper;
        }
        self.redirects.extend([(original, wrapper), (real, original)]);
    }

    pub(super) fn keep(&mut self, name: &'data [u8]) -> SymbolId {
        let symbol = self.names.intern(Name::new(name));
        self.names[symbol].visible_to_native = true;
        self.roots.push(symbol);
        symbol
    }
}
