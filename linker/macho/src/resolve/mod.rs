//! Decides which archive members join the link, and which definition each name stands for.
//!
//! As in ld64, every object on the command line is loaded first. A name that is then missing comes from the first
//! archive or dylib that offers it, wherever that stands in relation to the reference.

mod driver;
mod export_lists;
mod exports;
mod kept_objects;
mod optimize;
mod report;
mod reserved;
mod walk;

pub use reserved::{Bound, OBJC_SEND, OBJC_STUB_PREFIX, STUB_BINDER, header_name};

use crate::input::{DylibId, Export, Inputs, Scope};
use crate::options::{Options, Source};
use export_lists::ExportLists;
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
    lazy_symbols: FxHashMap<&'a [u8], FileId>,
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

    /// A strong definition beats a weak one in an earlier dylib.
    fn first_exporter(&self, name: &[u8]) -> Option<(DylibId, Export)> {
        let all = self.inputs.dylibs.entries().filter_map(|(id, dylib)| Some((id, *dylib.exports.get(name)?)));
        all.min_by_key(|(_, export)| export.is_weak)
    }
}
