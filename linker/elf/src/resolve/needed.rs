//! The libraries that the link's shared libraries need, and that the command line does not name.
//!
//! Under `--copy-dt-needed-entries` they join the link as if named last, with `--as-needed`. Otherwise they stay outside
//! it: they satisfy only what other libraries use, and the output exports what they use. They are opened only if an
//! option asks, so that an ordinary link does not depend on files that it never names.

use super::Resolved;
use crate::input::File;
use ingot_bitcode::symtab::State;
use ingot_diagnostics::Result;
use ingot_linker_common::ids::SymbolId;
use rustc_hash::FxHashSet;

impl<'data> Resolved<'data> {
    pub(super) fn copy_needed_libraries(&mut self) -> Result<()> {
        let mut next = 0;
        while let Some(&user) = self.loaded.get(next) {
            next += 1;
            let Some(library) = self.files[user].shared().filter(|it| it.copies_needed) else { continue };
            for name in library.needs.clone() {
                if self.library_named(name).is_none()
                    && let Some(file) = self.loader.load_needed_library(name, &self.files[user])?
                {
                    self.add_files(vec![file]);
                }
            }
        }
        Ok(())
    }

    pub(super) fn open_indirect_libraries(&mut self) -> Result<()> {
        let options = self.options;
        let is_asked = options.allow_library_undefined == Some(false) || !options.link_run_paths.is_empty();
        if !is_asked || options.is_replay {
            return Ok(());
        }
        let mut seen: FxHashSet<&[u8]> = self.sonames.keys().copied().collect();
        let mut open_needs_of = |user: &File<'data>| -> Result<Vec<File<'data>>> {
            let mut files = Vec::new();
            for &name in user.shared().iter().flat_map(|library| &library.needs) {
                if !seen.contains(name)
                    && let Some(file) = self.loader.load_needed_library(name, user)?
                {
                    seen.insert(name);
                    files.push(file);
                }
            }
            Ok(files)
        };
        let mut indirect = Vec::new();
        for &user in &self.loaded {
            indirect.extend(open_needs_of(&self.files[user])?);
        }
        let mut next = 0;
        while let Some(user) = indirect.get(next) {
            next += 1;
            let more = open_needs_of(user)?;
            indirect.extend(more);
        }
        self.indirect_libraries = indirect;
        for symbol in self.used_by_indirect_libraries() {
            self.names[symbol].in_library = true;
        }
        Ok(())
    }

    /// The definitions that an executable must export for their sake.
    pub fn used_by_indirect_libraries(&self) -> Vec<SymbolId> {
        if self.options.shared {
            return Vec::new();
        }
        let entries = self.indirect_libraries.iter().flat_map(|file| &file.interface.symbols);
        let used = entries.filter(|it| it.state == State::Undefined).filter_map(|it| self.names.find(it.name.bytes));
        used.filter(|&symbol| self.names[symbol].is_defined()).collect()
    }
}
