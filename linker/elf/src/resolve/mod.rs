//! Symbol resolution: which archive members join the link, and which definition each name gets.
//!
//! The rules are lld's. Files are visited in command-line order, but an archive's members stay on offer after it
//! has been passed, so the order of archives matters only where two of them define a name. The walk is serial,
//! since its order is its meaning; the costly part, parsing and hashing names, was done in parallel before.

mod command_line;
mod devices;
mod exports;
mod libcalls;
mod names;
mod optimize;
mod overlaps;
mod script;
mod walk;

pub use devices::REGISTRATION;
pub use exports::Scope;
pub use names::{Definition, Global};

use crate::input::{self, File, Loader};
use crate::options::Options;
use exports::ExportRules;
use ingot_bitcode::symtab::State;
use ingot_diagnostics::{Diagnostic, Error, Result, demangle};
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::{FileId, Id, SymbolId, Table};
use ingot_linker_common::symbol_list::name_list;
use names::Names;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::Write as _;
use std::path::PathBuf;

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
    pub retained_symbols: Option<FxHashSet<&'data [u8]>>,
    /// For each assignment of the script, whether it applies.
    pub active_assignments: Vec<bool>,
    pub extractions: Vec<crate::explain::Extraction>,
    sonames: FxHashMap<&'data [u8], FileId>,
    /// Definitions that clash with the one that their name already had.
    duplicates: Vec<(SymbolId, FileId, FileId)>,
    /// Set once the bitcode has been compiled, after which no more can join.
    optimized: bool,
    late_bitcode: Vec<(SymbolId, FileId)>,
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

pub fn resolve<'data>(mut files: Vec<File<'data>>, loader: Loader<'data>) -> Result<Resolved<'data>> {
    let options = loader.options;
    let surely_has_bitcode = files.iter().any(|file| !file.origin.lazy && file.bitcode().is_some());
    if options.rlib_lto && surely_has_bitcode {
        input::adopt_rlib_bitcode(&mut files, &loader)?;
    }
    let mut resolved = Resolved::walk(files, loader)?;
    // Whether an archive's bitcode is loaded shows only now. If it is, Rust's libraries change their form, and
    // with it the names that they define and need.
    if options.rlib_lto
        && !surely_has_bitcode
        && resolved.has_bitcode()
        && input::adopt_rlib_bitcode(&mut resolved.files, &resolved.loader)?
    {
        resolved = Resolved::walk(std::mem::take(&mut resolved.files), resolved.loader)?;
    }
    resolved.bind_versioned_references();
    Ok(resolved)
}

impl<'data> Resolved<'data> {
    fn walk(files: Vec<File<'data>>, mut loader: Loader<'data>) -> Result<Self> {
        let options = loader.options;
        let mut read_lines = |path: &Option<PathBuf>| -> Result<Option<Vec<&'data [u8]>>> {
            path.as_ref().map(|path| name_list(path, loader.open_text(path)?, options.is_replay)).transpose()
        };
        let mut resolved = Self {
            symbol_order: read_lines(&options.symbol_order)?.unwrap_or_default(),
            retained_symbols: read_lines(&options.retained_symbols)?.map(FxHashSet::from_iter),
            options,
            rules: ExportRules::read(&mut loader)?,
            loader,
            names: Names::with_capacity(files.iter().map(|file| file.interface.symbols.len()).sum::<usize>() / 2),
            files: Table::default(),
            bindings: Table::default(),
            loaded: Vec::new(),
            roots: Vec::new(),
            redirects: FxHashMap::default(),
            active_assignments: Vec::new(),
            extractions: Vec::new(),
            sonames: FxHashMap::default(),
            duplicates: Vec::new(),
            optimized: false,
            late_bitcode: Vec::new(),
        };
        resolved.apply_early_options();
        resolved.add_files(files);
        resolved.add_dependent_libraries(0)?;
        let settled = resolved.loaded.len();
        resolved.apply_late_options()?;
        if resolved.has_bitcode() {
            resolved.load_libcall_bitcode();
        }
        resolved.add_dependent_libraries(settled)?;
        Ok(resolved)
    }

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

    /// Adds the libraries named by the loaded files from this one on, and by the members that those bring in.
    fn add_dependent_libraries(&mut self, mut next: usize) -> Result<()> {
        let mut seen = FxHashSet::default();
        while let Some(&user) = self.loaded.get(next).filter(|_| self.options.dependent_libraries) {
            next += 1;
            for name in self.files[user].interface.dependent_libraries.clone() {
                if seen.insert(name) {
                    let files = self.loader.load_dependent_library(name, self.files[user].name())?;
                    self.add_files(files);
                }
            }
        }
        Ok(())
    }

    /// Gives each undefined `name@version` the definition of exactly that version in a shared library.
    fn bind_versioned_references(&mut self) {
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

    /// One error for each name that has several strong definitions.
    pub fn duplicate_errors(&self) -> Vec<Diagnostic> {
        let clashes = group_by_key(self.duplicates.iter(), |(symbol, ..)| *symbol);
        let errors = clashes.into_iter().map(|clashes| {
            let &(symbol, first, _) = clashes[0];
            let files = std::iter::once(first).chain(clashes.iter().map(|&&(.., other)| other));
            Diagnostic {
                headline: format!("duplicate symbol: {}", demangle(self.names[symbol].name)),
                places: files.map(|file| self.describe_definer(file, symbol)).collect(),
                remedy: Some("keep one definition, or make the others static, inline or weak".into()),
            }
        });
        errors.collect()
    }

    fn describe_definer(&self, file: FileId, symbol: SymbolId) -> String {
        let line = || {
            let object = self.files[file].object()?;
            let index = object.first_global + self.bindings[file].symbols.iter().position(|&it| it == symbol)?;
            let input::Home::Section(section) = object.home(index).ok()? else { return None };
            object.source_line(section, object.symbols[index].st_value.get(object::LittleEndian))
        };
        format!(
            "defined in {}{}",
            self.files[file].name(),
            line().map(|line| format!(", at {line}")).unwrap_or_default()
        )
    }

    fn late_bitcode_errors(&self) -> Result<()> {
        let errors = self.late_bitcode.iter().map(|&(symbol, file)| {
            let name = self.names[symbol].name;
            Diagnostic::new(format!("{} is first needed after LTO, but its definition is bitcode", demangle(name)))
                .place(format!("defined in {}", self.files[file].name()))
                .remedy(format!("load it before LTO with -Wl,-u,{}", String::from_utf8_lossy(name)))
        });
        Error::unless_empty(errors.collect())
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

    /// Prints what `--trace` and `--trace-symbol` ask for.
    pub fn trace(&self) {
        if !self.options.trace && self.options.traced_symbols.is_empty() {
            return;
        }
        let mut text = String::new();
        for (id, file) in self.files.entries() {
            if !self.bindings[id].loaded || self.bindings[id].compiled.is_some() {
                continue;
            }
            if self.options.trace {
                text += &format!("{}\n", file.name());
            }
            for entry in &file.interface.symbols {
                if self.options.traced_symbols.iter().any(|traced| traced == entry.name.bytes) {
                    let role = if entry.state == State::Undefined { "reference to" } else { "definition of" };
                    text += &format!("{}: {role} {}\n", file.name(), String::from_utf8_lossy(entry.name.bytes));
                }
            }
        }
        // A closed standard output is no reason to fail a link.
        let _ = std::io::stdout().write_all(text.as_bytes());
    }

    pub(crate) fn add_files(&mut self, files: Vec<File<'data>>) {
        let first = self.files.len();
        for file in files {
            self.register(file);
        }
        (first..self.files.len()).for_each(|file| self.visit(FileId::at(file)));
    }

    fn register(&mut self, file: File<'data>) -> FileId {
        let symbols = file.interface.symbols.iter().map(|entry| self.names.intern(entry.name)).collect();
        self.bindings.add(Binding { symbols, ..Binding::default() });
        self.files.add(file)
    }
}
