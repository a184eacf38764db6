//! Loads files, and the archive members and libraries that their references lead to.

use super::reserved::{OBJC_SEND, OBJC_STUB_PREFIX};
use super::{Definition, Global, Reference, Resolved};
use crate::input::{Entry, Scope, State};
use crate::options::Source;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::ids::{FileId, SymbolId};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

impl<'a> Resolved<'a> {
    pub(super) fn intern(&mut self, name: &'a [u8]) -> SymbolId {
        *self.by_name.entry(name).or_insert_with(|| self.globals.add(Global { name, ..Global::default() }))
    }

    /// Records a use that LTO cannot see.
    pub(super) fn refer_natively(&mut self, name: &'a [u8]) -> SymbolId {
        let symbol = self.intern(name);
        self.globals[symbol].visible_to_native = true;
        self.refer(symbol, Reference::Strong);
        symbol
    }

    fn refer(&mut self, symbol: SymbolId, reference: Reference) {
        let global = &mut self.globals[symbol];
        let is_first = global.reference == Reference::None;
        global.reference = global.reference.max(reference);
        if is_first {
            self.wanted.push_back(symbol);
            if global.name.starts_with(OBJC_STUB_PREFIX) {
                self.refer_natively(OBJC_SEND);
            }
        }
    }

    /// Loads the files that were added since the last call, or notes what they offer if they are lazy.
    pub(super) fn add_new_files(&mut self) {
        for file in self.inputs.files.ids().skip(self.bindings.len()) {
            self.bindings.push(None);
            if !self.inputs.files[file].origin.is_lazy {
                self.load(file);
                continue;
            }
            for entry in self.inputs.files[file].symbols.iter().filter(|entry| entry.state != State::Undefined) {
                self.lazy_symbols.entry(entry.name).or_insert(file);
            }
        }
    }

    pub(super) fn load_wanted_members(&mut self) -> Result<()> {
        let mut tried = 0;
        loop {
            while let Some(symbol) = self.wanted.pop_front() {
                if let Some(file) = self.member_for(symbol) {
                    self.reasons.push((file, symbol));
                    self.load(file);
                }
            }
            if tried == self.requested_libraries.len() {
                return Ok(());
            }
            self.missing_libraries.retain(|known| !self.requested_libraries[tried..].contains(known));
            for source in &self.requested_libraries[tried..] {
                if !self.inputs.add_requested(source)? {
                    self.missing_libraries.push(source.clone());
                }
            }
            tried = self.requested_libraries.len();
            self.add_new_files();
            self.wanted
                .extend(self.globals.entries().filter(|(_, it)| it.reference != Reference::None).map(|(id, _)| id));
        }
    }

    /// The archive member to load for a name, unless it is defined already or an earlier dylib has it.
    fn member_for(&self, symbol: SymbolId) -> Option<FileId> {
        let global = &self.globals[symbol];
        if global.definition != Definition::None {
            return None;
        }
        let member = *self.lazy_symbols.get(global.name).filter(|&&member| self.bindings[member].is_none())?;
        let file = &self.inputs.files[member];
        let is_earlier = |(dylib, _)| self.inputs.dylibs[dylib].position < file.origin.position;
        let is_shadowed =
            self.first_exporter(global.name).filter(|(_, export)| !export.is_weak).is_some_and(is_earlier);
        let is_too_late = self.is_optimized && file.bitcode().is_some();
        (!is_shadowed && !is_too_late).then_some(member)
    }

    fn load(&mut self, file: FileId) {
        let is_native = self.inputs.files[file].object().is_some();
        let entries = std::mem::take(&mut self.inputs.files[file].symbols);
        let symbols = entries.iter().map(|entry| {
            let symbol = self.intern(entry.name);
            self.globals[symbol].visible_to_native |= is_native;
            match entry.state {
                State::Undefined => self.refer(symbol, if entry.weak { Reference::Weak } else { Reference::Strong }),
                _ => self.define(symbol, file, entry),
            }
            symbol
        });
        self.bindings[file] = Some(symbols.collect());
        self.inputs.files[file].symbols = entries;
        self.note_requested_libraries(file);
    }

    /// A strong definition beats a weak one, which beats a common. Among equals the first stays, or the largest common.
    fn define(&mut self, symbol: SymbolId, file: FileId, entry: &Entry<'a>) {
        let new = match entry.state {
            State::Common { size, align } => Definition::Common { file, size, align },
            State::Alias(target) => Definition::Alias(self.refer_natively(target)),
            _ => Definition::Regular { file, index: entry.index, weak: entry.weak },
        };
        let rank = |definition: Definition| match definition {
            Definition::None => 0,
            Definition::Common { .. } => 1,
            Definition::Regular { weak: true, .. } => 2,
            _ => 3,
        };
        let scope = self.scope_of(&self.globals[symbol], file, entry);
        let global = &mut self.globals[symbol];
        match (global.definition, new) {
            (old, new) if rank(old) < rank(new) => {
                global.definition = new;
                global.scope = scope;
            }
            (old, new) if rank(old) > rank(new) => {}
            (
                Definition::Common { file: holder, size: old_size, align: old_align },
                Definition::Common { size, align, .. },
            ) => {
                let file = if size > old_size { file } else { holder };
                global.definition = Definition::Common { file, size: size.max(old_size), align: align.max(old_align) };
                global.scope = global.scope.max(scope);
            }
            (Definition::Regular { weak: true, .. }, _) => global.scope = global.scope.max(scope),
            _ => self.duplicates.push((symbol, file)),
        }
    }

    fn scope_of(&self, global: &Global<'_>, file: FileId, entry: &Entry<'_>) -> Scope {
        let origin = &self.inputs.files[file].origin;
        if origin.sources.is_empty() || !global.was_bitcode {
            return if origin.is_hidden { Scope::Hidden } else { entry.scope };
        }
        // What LTO took for its own may have a new signature, and has a name only for other partitions' sake.
        // Anything else is seen as far as before, whatever the object says.
        let is_internalized = entry.scope == Scope::Hidden && !self.is_needed_outside(global);
        if is_internalized { Scope::Hidden } else { global.scope }
    }

    fn note_requested_libraries(&mut self, file: FileId) {
        if self.options.no_auto_link {
            return;
        }
        let Some(object) = self.inputs.files[file].object() else { return };
        for words in &object.linker_options {
            let owned = |name: &[u8]| OsStr::from_bytes(name).to_owned();
            let source = match words.as_slice() {
                [b"-framework", name] => Source::Framework(owned(name)),
                [[b'-', b'l', name @ ..]] => Source::Library(owned(name)),
                _ => {
                    let option = String::from_utf8_lossy(&words.join(&b' ')).into_owned();
                    let headline = format!("{} asks for `{option}`, which has no effect there", self.file_name(file));
                    self.inputs.warn(&Diagnostic::new(headline).remedy("pass it on the command line"));
                    continue;
                }
            };
            if !self.requested_libraries.contains(&source) {
                self.requested_libraries.push(source);
            }
        }
    }
}
