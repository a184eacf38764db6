//! Symbol resolution: which archive members join the link, and which definition each name gets.
//!
//! The rules are lld's. Files are visited in command-line order, but an archive's members stay on offer after it
//! has been passed, so the order of archives matters only where two of them define a name. The walk is serial,
//! since its order is its meaning; the costly part, parsing and hashing names, was done in parallel before.

mod command_line;
mod devices;
mod driver;
mod export_rules;
mod exports;
mod gateways;
mod gcc;
mod libcalls;
mod names;
mod needed;
mod optimize;
mod overlaps;
mod placement;
mod report;
mod script;
mod walk;

pub use devices::REGISTRATION;
pub use driver::resolve;
pub use exports::Scope;
pub use names::{Definition, Global};

use crate::input::{BitcodeFile, File, Loader};
use crate::options::Options;
use export_rules::ExportRules;
use ingot_bitcode::symtab::{Kind, State};
use ingot_linker_common::ids::{FileId, SymbolId, Table};
use names::Names;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Resolved<'data> {
    pub options: &'data Options,
    pub loader: Loader<'data>,
    pub files: Table<FileId, File<'data>>,
    pub bindings: Table<FileId, Binding>,
    /// The files that are part of the link, in the order in which they joined.
    pub loaded: Vec<FileId>,
    pub names: Names<'data>,
    pub rules: ExportRules<'data>,
    /// Names that options ask for, which stay in the output whether or not it uses them.
    pub roots: Vec<SymbolId>,
    /// Where `--wrap` sends the references to a name.
    pub redirects: FxHashMap<SymbolId, SymbolId>,
    pub symbol_order: Vec<&'data [u8]>,
    /// The lines of `--call-graph-ordering-file`.
    pub call_graph: Option<Vec<&'data [u8]>>,
    pub retained_symbols: Option<FxHashSet<&'data [u8]>>,
    /// For each assignment of the script, whether it applies.
    pub active_assignments: Vec<bool>,
    pub extractions: Vec<Extraction>,
    /// Those that the link's libraries need, as far as they were opened. They take no part in resolution.
    pub indirect_libraries: Vec<File<'data>>,
    /// Those of a secure image's entry functions.
    pub gateways: Vec<gateways::Gateway>,
    sonames: FxHashMap<&'data [u8], FileId>,
    /// Under `--warn-common`: a name, the file of a common definition, and that of another definition.
    common_clashes: Vec<(SymbolId, FileId, FileId)>,
    /// Definitions that clash with the one that their name already had.
    duplicates: Vec<(SymbolId, FileId, FileId)>,
    /// Set once the bitcode has been compiled, after which no more can join.
    optimized: bool,
    /// The same for GCC's intermediate code.
    gcc_has_run: bool,
    /// The names that were first needed after LTO, and that only bitcode defines.
    pub late_bitcode: Vec<&'data [u8]>,
}

/// What resolution knows about one file.
#[derive(Default)]
pub struct Binding {
    pub loaded: bool,
    /// The global for each of the file's symbols.
    pub symbols: Vec<SymbolId>,
    pub comdats_kept: Vec<bool>,
    /// For an object that the optimizer made.
    pub compiled: Option<Compiled>,
}

pub struct Compiled {
    /// The bitcode files whose code it holds.
    pub sources: Vec<FileId>,
}

impl<'data> Resolved<'data> {
    /// Whether the link has bitcode, or had before it was compiled.
    pub fn has_bitcode(&self) -> bool {
        self.optimized || self.loaded.iter().any(|&file| self.files[file].bitcode().is_some())
    }

    pub fn has_libraries(&self) -> bool {
        !self.sonames.is_empty()
    }

    pub fn library_named(&self, soname: &[u8]) -> Option<FileId> {
        self.sonames.get(soname).copied()
    }

    /// The inputs that use a name without defining it, bitcode that has since been compiled included.
    pub fn users_of(&self, symbol: SymbolId) -> impl Iterator<Item = FileId> {
        self.files.ids().filter(move |&file| {
            let binding = &self.bindings[file];
            let mut mentions = binding.symbols.iter().zip(&self.files[file].interface.symbols);
            binding.loaded
                && mentions.any(|(&id, entry)| self.redirected(id) == symbol && entry.state == State::Undefined)
        })
    }

    pub fn redirected(&self, symbol: SymbolId) -> SymbolId {
        self.redirects.get(&symbol).copied().unwrap_or(symbol)
    }
}

/// An archive member joined the link for a name, which a file needs if it is known.
pub type Extraction = (Option<FileId>, FileId, SymbolId);

impl<'data> Resolved<'data> {
    /// The name as the defining file spells it, and whether it is a function.
    fn describe_definition(&self, file: FileId, index: usize) -> (&[u8], bool) {
        let file = &self.files[file];
        if let Some(bitcode) = file.bitcode() {
            let symbol = &bitcode.table.symbols[index];
            return (&symbol.name, symbol.kind == Kind::Function);
        }
        let native = file.object().and_then(|object| {
            let symbol = &object.symbols[object.first_global + index];
            Some((object.symbol_name(symbol).ok()?, symbol.st_type() == object::elf::STT_FUNC))
        });
        native.unwrap_or((file.interface.symbols[index].name.bytes, false))
    }

    fn bitcode_files(&self, sources: &[FileId]) -> impl Iterator<Item = (FileId, &BitcodeFile<'data>)> {
        sources.iter().filter_map(|&file| Some((file, self.files[file].bitcode()?)))
    }
}
