//! The files of a link, and the little that symbol resolution needs to know about each.

mod bitcode;
mod directives;
mod dylib;
mod error;
mod interface;
mod libraries;
mod loader;
mod object;
mod search;
mod stub;
mod symbols;
mod universal;

pub use interface::{Dylib, DylibId, Export};
pub use object::{ObjectFile, Section};
pub use symbols::{Entry, Scope, State};

use crate::options::Options;
use bitcode::BitcodeFile;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::Storage;
use ingot_linker_common::ids::{FileId, Table};
use rustc_hash::FxHashMap;
use search::Search;
use std::path::{Path, PathBuf};

/// An object or bitcode file, by itself or in an archive.
pub struct File<'a> {
    pub origin: Origin,
    pub contents: Contents<'a>,
    /// Its symbols that are not local.
    pub symbols: Vec<Entry<'a>>,
}

#[derive(Clone, Default)]
pub struct Origin {
    /// For messages: `main.o` or `libfoo.a(bar.o)`.
    pub name: String,
    /// Where a debugger can find it: `DIR/main.o` or `DIR/libfoo.a(bar.o)`. Empty if it is nowhere.
    pub path: PathBuf,
    /// The place on the command line of the file or its archive.
    pub position: usize,
    /// It is loaded only if it is needed.
    pub is_lazy: bool,
    /// Nothing that it defines is exported.
    pub is_hidden: bool,
    /// It is in a Rust library whose embedded bitcode may replace its machine code.
    pub is_in_rlib: bool,
    /// The bitcode files that LTO made it from.
    pub sources: Vec<FileId>,
}

pub enum Contents<'a> {
    Object(ObjectFile<'a>),
    Bitcode(BitcodeFile<'a>),
}

impl<'a> File<'a> {
    pub fn object(&self) -> Option<&ObjectFile<'a>> {
        if let Contents::Object(object) = &self.contents { Some(object) } else { None }
    }

    pub fn bitcode(&self) -> Option<&BitcodeFile<'a>> {
        if let Contents::Bitcode(bitcode) = &self.contents { Some(bitcode) } else { None }
    }

    /// Whether `-ObjC` loads it. Nothing need refer to a class or category for the runtime to find it.
    pub fn has_objc(&self) -> bool {
        let is_class = |entry: &Entry<'_>| entry.state == State::Defined && entry.name.starts_with(b"_OBJC_CLASS_$_");
        self.symbols.iter().any(is_class)
            || match &self.contents {
                Contents::Object(object) => {
                    object.sections.iter().any(|it| it.name == b"__objc_catlist" || it.name.starts_with(b"__swift"))
                }
                Contents::Bitcode(bitcode) => bitcode.has_category(),
            }
    }
}

pub struct Inputs<'a> {
    pub options: &'a Options,
    pub storage: &'a Storage,
    pub reporter: &'a Reporter,
    pub files: Table<FileId, File<'a>>,
    pub dylibs: Table<DylibId, Dylib>,
    /// Every file that was read.
    pub paths: Vec<PathBuf>,
    search: Search<'a>,
    /// The place on the command line of the input that is being added.
    position: usize,
    /// The members of each archive, which may be named more than once.
    archives: FxHashMap<PathBuf, std::ops::Range<usize>>,
}

impl<'a> Inputs<'a> {
    pub fn open(&mut self, path: &Path) -> Result<&'a [u8]> {
        self.paths.push(path.to_owned());
        read(self.storage, path)
    }

    pub fn warn(&self, warning: &Diagnostic) {
        if !self.options.no_warnings {
            self.reporter.warn(warning);
        }
    }
}

pub fn read<'a>(storage: &'a Storage, path: &Path) -> Result<&'a [u8]> {
    Ok(storage.open(path).map_err(|error| Diagnostic::new(format!("cannot open {}: {error}", path.display())))?)
}
