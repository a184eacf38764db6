//! Decides which archive members join the link, and which definition each name stands for.
//!
//! As in ld64, every object on the command line is loaded first. A name that is then missing comes from the first
//! archive or dylib that offers it, wherever that stands in relation to the reference.

mod exports;
mod kept_objects;
mod optimize;
mod reserved;
mod walk;

pub use reserved::{Bound, OBJC_SEND, OBJC_STUB_PREFIX, STUB_BINDER, header_name};

use crate::input::{DylibId, Export, Inputs, Scope};
use crate::options::{Kind, Options, Source, Undefined};
use crate::target::readable;
use exports::ExportLists;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::{FileId, SymbolId, Table};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub struct Resolved<'a> {
    pub options: &'a Options,
    pub inputs: Inputs<'a>,
    pub globals: Table<SymbolId, Global<'a>>,
    /// For each file that is loaded, the global behind each of its symbols.
    pub bindings: Table<FileId, Option<Vec<SymbolId>>>,
    /// The archive members that were loaded, each with the name that it was loaded for.
    pub reasons: Vec<(FileId, SymbolId)>,
    /// Libraries that objects ask for and that could not be found.
    pub missing_libraries: Vec<Source>,
    by_name: FxHashMap<&'a [u8], SymbolId>,
    /// The first archive member that defines each name.
    offers: FxHashMap<&'a [u8], FileId>,
    wanted: VecDeque<SymbolId>,
    requested_libraries: Vec<Source>,
    duplicates: Vec<(SymbolId, FileId)>,
    lists: ExportLists<'a>,
    is_optimized: bool,
}

#[derive(Default)]
pub struct Global<'a> {
    pub name: &'a [u8],
    pub definition: Definition,
    pub reference: Reference,
    pub scope: Scope,
    /// An option names it, so it must be defined and must stay.
    pub is_required: bool,
    pub is_exported: bool,
    /// A dylib of the link has a weak definition, for which this one stands in at run time.
    pub overrides_dylib: bool,
    pub was_bitcode: bool,
    visible_to_native: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Definition {
    #[default]
    None,
    /// `index` is into the file's own symbol table.
    Regular {
        file: FileId,
        index: u32,
        weak: bool,
    },
    Common {
        file: FileId,
        size: u64,
        align: u8,
    },
    Alias(SymbolId),
    /// The linker makes it up: the header's address, a section's bounds or an Objective-C stub.
    Synthetic,
    Import(DylibId, Export),
    /// The loader is to search every image for it.
    LookUp,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    #[default]
    None,
    Weak,
    Strong,
}

impl Definition {
    pub fn file(self) -> Option<FileId> {
        match self {
            Self::Regular { file, .. } | Self::Common { file, .. } => Some(file),
            _ => None,
        }
    }

    pub fn is_weak(self) -> bool {
        matches!(self, Self::Regular { weak: true, .. })
    }
}

impl<'a> Resolved<'a> {
    pub fn new(inputs: Inputs<'a>) -> Result<Self> {
        let mut resolved = Self::resolve(inputs)?;
        if resolved.has_bitcode() && !resolved.options.no_rlib_lto && resolved.inputs.adopt_rlib_bitcode()? {
            resolved = Self::resolve(resolved.inputs)?;
        }
        Ok(resolved)
    }

    fn resolve(inputs: Inputs<'a>) -> Result<Self> {
        let options = inputs.options;
        let mut resolved = Self {
            options,
            inputs,
            globals: Table::default(),
            bindings: Table::default(),
            reasons: Vec::new(),
            missing_libraries: Vec::new(),
            by_name: FxHashMap::default(),
            offers: FxHashMap::default(),
            wanted: VecDeque::new(),
            requested_libraries: Vec::new(),
            duplicates: Vec::new(),
            lists: ExportLists::new(options)?,
            is_optimized: false,
        };
        let listed = resolved.lists.exact_names.clone();
        for name in options.entry_name().into_iter().chain(options.required.iter().map(Vec::as_slice)).chain(listed) {
            let symbol = resolved.refer_natively(name);
            resolved.globals[symbol].is_required = true;
        }
        for (existing, new) in &options.aliases {
            let existing = resolved.refer_natively(existing);
            let new = resolved.intern(new);
            resolved.globals[new].definition = Definition::Alias(existing);
            resolved.globals[new].scope = Scope::Visible;
        }
        resolved.take_in_new_files();
        resolved.load_what_is_wanted()?;
        Ok(resolved)
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    /// The files that are part of the link, in the order of the command line.
    pub fn loaded(&self) -> Vec<FileId> {
        let mut files: Vec<FileId> = self.bindings.ids().filter(|&file| self.bindings[file].is_some()).collect();
        files.sort_by_key(|&file| self.inputs.files[file].origin.position);
        files
    }

    pub fn has_bitcode(&self) -> bool {
        self.loaded().into_iter().any(|file| self.inputs.files[file].bitcode().is_some())
    }

    pub fn file_name(&self, file: FileId) -> &str {
        &self.inputs.files[file].origin.name
    }

    /// Binds what no loaded file defines, and settles what is exported.
    pub fn finish(&mut self) -> Result<()> {
        Error::unless_empty(self.duplicate_errors())?;
        if !self.options.chained_fixups {
            self.intern(STUB_BINDER);
        }
        if self.options.kind == Kind::Executable {
            let header = self.intern(header_name(Kind::Executable));
            self.globals[header].scope = Scope::Visible;
        }
        for id in self.globals.ids() {
            // A definition that LTO removed must not silently give way to a dylib's.
            if self.globals[id].definition == Definition::None && !self.globals[id].was_bitcode {
                self.globals[id].definition = self.outside_definition(self.globals[id].name);
            }
        }
        self.settle_exports();
        self.warn_of_unexportable_names();
        self.warn_of_newer_objects();
        Ok(())
    }

    fn outside_definition(&self, name: &[u8]) -> Definition {
        let options = self.options;
        if reserved::is_synthetic(name, options.kind) {
            Definition::Synthetic
        } else if let Some((dylib, export)) = self.first_exporter(name) {
            Definition::Import(dylib, export)
        } else if options.undefined != Undefined::Error || options.may_be_undefined.iter().any(|it| it == name) {
            Definition::LookUp
        } else {
            Definition::None
        }
    }

    /// A strong definition beats a weak one in an earlier dylib.
    fn first_exporter(&self, name: &[u8]) -> Option<(DylibId, Export)> {
        let all = self.inputs.dylibs.entries().filter_map(|(id, dylib)| Some((id, *dylib.exports.get(name)?)));
        all.min_by_key(|(_, export)| export.is_weak)
    }

    fn duplicate_errors(&self) -> Vec<Diagnostic> {
        let groups = group_by_key(self.duplicates.iter(), |(symbol, _)| *symbol);
        let errors = groups.into_iter().map(|group| {
            let global = &self.globals[group[0].0];
            let first = global.definition.file().map_or("an alias", |file| self.file_name(file));
            let files = std::iter::once(first).chain(group.iter().map(|(_, file)| self.file_name(*file)));
            Diagnostic {
                places: files.map(|file| format!("defined in {file}")).collect(),
                ..Diagnostic::new(format!("duplicate symbol: {}", readable(global.name)))
                    .remedy("keep one definition, or make the others static or inline")
            }
        });
        errors.collect()
    }

    fn warn_of_newer_objects(&self) {
        let oldest = self.options.minimum_os;
        let versions =
            self.loaded().into_iter().map(|file| (self.inputs.files[file].object()?.minimum_os).zip(Some(file)));
        let mut newer = versions.flatten().filter(|&(version, _)| version > oldest);
        if let Some((version, file)) = newer.next() {
            let name = self.file_name(file);
            let mut warning = Diagnostic::new(format!("{name} is for macOS {version}, but the link is for {oldest}"));
            warning.places.extend(Some(newer.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
            self.inputs.warn(&warning.remedy("compile and link with the same -mmacos-version-min"));
        }
    }
}
