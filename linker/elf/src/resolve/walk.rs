//! The rules by which one file's symbols change the table, and the depth-first loading of archive members.
//!
//! Each name has a best definition so far. An archive member that is passed without being needed leaves a lazy
//! definition, and a name that is referenced strongly is marked as wanted. Whichever of the two comes second loads the
//! member, so no name stays both wanted and lazy, and an archive is never searched twice. A loaded file adds all of its
//! definitions before any of its references, so that it cannot load a second definition of one of its own names.

use super::names::{ComdatOwner, Definition, Strength};
use super::{Binding, Resolved};
use crate::input::{self, Contents, File, SymbolEntry, SymbolSection};
use ingot_bitcode::symtab::{State, Visibility};
use ingot_linker_common::ids::{FileId, Id, SymbolId};
use object::{LittleEndian as LE, elf};

impl<'data> Resolved<'data> {
    /// Meets a file at its place on the command line.
    pub(super) fn visit(&mut self, file: FileId) {
        if !self.files[file].origin.lazy {
            return self.load(file);
        }
        for index in 0..self.bindings[file].symbols.len() {
            let symbol = self.bindings[file].symbols[index];
            let global = &mut self.names[symbol];
            if self.files[file].interface.symbols[index].state != State::Undefined
                && global.definition == Definition::None
            {
                global.definition = Definition::Lazy(file);
                if global.wanted {
                    return self.want(symbol);
                }
            }
        }
    }

    /// Makes a reference that is not weak, which loads the archive member that offers the name.
    pub(super) fn want(&mut self, symbol: SymbolId) {
        if let Some(member) = self.mark_wanted(symbol) {
            if !self.bindings[member].loaded {
                self.extractions.push((None, member, symbol));
            }
            self.load(member);
        }
    }

    pub(super) fn load(&mut self, file: FileId) {
        if self.add_definitions(file) {
            self.add_references(file);
        }
    }

    /// Returns false if the file has already joined, itself or under the same soname.
    pub(super) fn add_definitions(&mut self, file: FileId) -> bool {
        if self.bindings[file].loaded || self.repeats_library(file) {
            return false;
        }
        self.loaded.push(file);
        self.bindings[file].loaded = true;
        self.claim_comdats(file);

        let is_shared = self.files[file].shared().is_some();
        let is_native = self.files[file].object().is_some() || self.files[file].gcc_code().is_some();
        for index in 0..self.bindings[file].symbols.len() {
            let (symbol, entry) = self.symbol_entry(file, index);
            let global = &mut self.names[symbol];
            global.in_library |= is_shared;
            global.visible_to_native |= is_native;
            global.restrict(entry.visibility);
            let may_import = global.visibility == Visibility::Default;
            match global.definition {
                Definition::Shared { .. } if !may_import => global.definition = Definition::None,
                Definition::None | Definition::Lazy(_) if is_shared && may_import && entry.state == State::Defined => {
                    global.definition = Definition::Shared { file, index: index as u32 };
                }
                _ => {}
            }
            if !is_shared && entry.state != State::Undefined {
                self.define(symbol, file, index as u32, &entry);
            }
        }
        true
    }

    /// The first copy of a group is kept. A group that bitcode won passes to the object compiled from it. Those that
    /// appear only in code generation, such as `DW.ref.*` and the groups of inline assembly, compete like any other.
    fn claim_comdats(&mut self, file: FileId) {
        let owner = match self.files[file].contents {
            Contents::Bitcode(_) => ComdatOwner::Bitcode,
            Contents::GccCode(_) => ComdatOwner::Gcc,
            Contents::Object(_) | Contents::Shared(_) => ComdatOwner::Native,
        };
        let is_compiled = self.bindings[file].compiled.is_some();
        let comdats = self.files[file].interface.comdats.iter().map(|&name| {
            let group = self.names.intern(name);
            let holder = &mut self.names[group].comdat;
            let is_kept = holder.is_none() || is_compiled && *holder == Some(ComdatOwner::Bitcode);
            if is_kept {
                *holder = Some(owner);
            }
            is_kept
        });
        self.bindings[file].comdats_kept = comdats.collect();
    }

    /// Bitcode does not list the groups of its assembly, so it can win a name whose group it loses once compiled.
    /// The name then goes back to the native group.
    pub(super) fn restore_group_definitions(&mut self, natives: &[FileId]) {
        for &file in natives {
            for index in 0..self.bindings[file].symbols.len() {
                let (symbol, entry) = self.symbol_entry(file, index);
                if entry.comdat.is_some() && entry.state == State::Defined && !self.names[symbol].is_defined() {
                    self.define(symbol, file, index as u32, &entry);
                }
            }
        }
    }

    /// Follows the file's references, and those of each member that they load, without recursion: chains of
    /// members can be thousands long.
    pub(super) fn add_references(&mut self, file: FileId) {
        let mut stack = vec![(file, 0)];
        while let Some((file, next)) = stack.last_mut() {
            let file = *file;
            let index = *next;
            if index == self.bindings[file].symbols.len() {
                stack.pop();
                continue;
            }
            *next += 1;
            let (symbol, entry) = self.symbol_entry(file, index);
            if entry.state != State::Undefined {
                continue;
            }
            self.names[symbol].referenced = true;
            // A library that asks for a version asks it of another library, never of an archive.
            let versioned = self.files[file].shared().is_some_and(|it| it.symbols[index].version > elf::VER_NDX_GLOBAL);
            if !entry.weak
                && !versioned
                && let Some(member) = self.mark_wanted(symbol)
                && self.add_definitions(member)
            {
                self.extractions.push((Some(file), member, symbol));
                stack.push((member, 0));
            }
        }
    }

    /// A symbol of a loaded file. A definition in a discarded group counts as a reference to the kept one.
    pub fn symbol_entry(&self, file: FileId, index: usize) -> (SymbolId, SymbolEntry<'data>) {
        let binding = &self.bindings[file];
        let mut entry = self.files[file].interface.symbols[index];
        if entry.comdat.is_some_and(|comdat| !binding.comdats_kept[comdat as usize]) {
            entry.state = State::Undefined;
        }
        (binding.symbols[index], entry)
    }

    /// Returns the member to load, if there is one.
    fn mark_wanted(&mut self, symbol: SymbolId) -> Option<FileId> {
        let global = &mut self.names[symbol];
        global.wanted = true;
        let Definition::Lazy(member) = global.definition else { return None };
        global.definition = Definition::None;
        let file = &self.files[member];
        if self.optimized && file.bitcode().is_some() || self.gcc_has_run && file.gcc_code().is_some() {
            self.late_bitcode.push(global.name);
            return None;
        }
        Some(member)
    }

    fn define(&mut self, symbol: SymbolId, file: FileId, index: u32, entry: &SymbolEntry<'_>) {
        let strength = match entry.state {
            State::Common => Strength::Common,
            _ if entry.weak => Strength::Weak,
            _ => Strength::Strong,
        };
        if self.options.warn_common
            && let Definition::Regular { file: holder, strength: held, .. } = self.names[symbol].definition
        {
            if strength == Strength::Common {
                self.common_clashes.push((symbol, file, holder));
            } else if held == Strength::Common {
                self.common_clashes.push((symbol, holder, file));
            }
        }
        let is_versioned = |index: u32| self.describe_definition(file, index as usize).0.contains(&b'@');
        let replaces = match self.names[symbol].definition {
            Definition::None | Definition::Lazy(_) | Definition::Shared { .. } => true,
            Definition::Assigned(_) => false,
            Definition::Regular { file: holder, index: held, strength: Strength::Strong } => {
                // `.symver f, f@@V` gives one definition two entries, of which the second says more.
                let same = match self.position(holder, held) {
                    Some(position) => Some(position) == self.position(file, index),
                    None => holder == file && is_versioned(held) != is_versioned(index),
                };
                let replaces = same && is_versioned(index);
                if strength == Strength::Strong && !same && !self.options.allow_multiple_definitions {
                    self.duplicates.push((symbol, holder, file));
                }
                replaces
            }
            // A native common holds the name, so that it outlives the bitcode's; their sizes are merged later.
            Definition::Regular { file: holder, strength: Strength::Common, .. } if strength == Strength::Common => {
                self.files[holder].bitcode().is_some() && self.files[file].bitcode().is_none()
            }
            Definition::Regular { file: holder, strength: held, .. } => {
                strength > held || holder == file && is_versioned(index)
            }
        };
        if replaces {
            self.names[symbol].definition = Definition::Regular { file, index, strength };
        }
    }

    /// Where a native definition is, so that two entries for one place, as `.symver` makes, do not clash.
    fn position(&self, file: FileId, index: u32) -> Option<(Option<(FileId, usize)>, u64)> {
        let object = self.files[file].object()?;
        let index = object.first_global + index as usize;
        let section = if let SymbolSection::Index(section) = object.symbol_section(index).ok()? {
            Some((file, section))
        } else {
            None
        };
        Some((section, object.symbols[index].st_value.get(LE)))
    }

    pub(super) fn is_absolute(&self, file: FileId, index: u32) -> bool {
        let object = self.files[file].object();
        object.is_some_and(|object| {
            matches!(object.symbol_section(object.first_global + index as usize), Ok(SymbolSection::Absolute))
        })
    }

    /// Whether a library of this soname is already loaded. If so, any mention without `--as-needed` counts for it.
    fn repeats_library(&mut self, file: FileId) -> bool {
        let Some(library) = self.files[file].shared() else { return false };
        let as_needed = library.as_needed;
        let first = *self.sonames.entry(library.soname).or_insert(file);
        if let Contents::Shared(library) = &mut self.files[first].contents {
            library.as_needed &= as_needed;
        }
        first != file
    }

    pub(crate) fn add_files(&mut self, files: Vec<File<'data>>) {
        let first = self.files.len();
        for file in files {
            self.register(file);
        }
        for file in first..self.files.len() {
            self.visit(FileId::at(file));
        }
    }

    pub(super) fn register(&mut self, file: File<'data>) -> FileId {
        let symbols = file.interface.symbols.iter().map(|entry| self.names.intern(entry.name)).collect();
        self.bindings.add(Binding { symbols, ..Binding::default() });
        self.files.add(file)
    }

    /// Gives each undefined `name@version` the definition of exactly that version in a shared library.
    pub(super) fn bind_versioned_references(&mut self) {
        let libraries = self.loaded.iter().filter_map(|&id| Some((id, self.files[id].shared()?)));
        let libraries: Vec<_> = libraries.collect();
        for global in self.names.globals.iter_mut().filter(|global| global.definition == Definition::None) {
            let (name, version @ Some(_)) = input::split_version(global.name) else { continue };
            let found = libraries.iter().find_map(|&(file, library)| {
                let mut symbols = library.symbols.iter();
                let index = symbols.position(|symbol| {
                    symbol.name == name && symbol.is_defined() && library.version_name(symbol) == version
                })?;
                Some(Definition::Shared { file, index: index as u32 })
            });
            global.definition = found.unwrap_or(Definition::None);
        }
    }
}
