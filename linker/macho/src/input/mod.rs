//! The files of a link, and the little that symbol resolution needs to know about each.

mod bitcode;
mod directives;
mod dylib;
mod libraries;
mod loader;
mod object;
mod search;
mod stub;
mod universal;

pub use libraries::{Dylib, DylibId, Export};
pub use loader::{Inputs, read};
pub use object::{ObjectFile, Section};

use crate::target::Cpu;
use bitcode::BitcodeFile;
use ingot_diagnostics::{Diagnostic, Error};
use ingot_linker_common::ParseError;
use ingot_linker_common::ids::FileId;
use std::path::PathBuf;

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

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub state: State<'a>,
    /// A definition that may be overridden, or a reference that may stay null.
    pub weak: bool,
    pub scope: Scope,
    /// Its place in the file's own symbol table.
    pub index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State<'a> {
    Undefined,
    Defined,
    Common {
        size: u64,
        align: u8,
    },
    /// Another name for the symbol given.
    Alias(&'a [u8]),
}

/// How far a definition may be seen. Of several copies, the widest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    #[default]
    Hidden,
    /// Every user has a copy and ignores its address, so it is exported only on request.
    Omittable,
    Visible,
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

/// Why a file cannot be used.
pub enum Refusal {
    Parse(ParseError),
    /// It is for the processor or system described.
    Foreign(String),
}

impl<T: Into<ParseError>> From<T> for Refusal {
    fn from(error: T) -> Self {
        Self::Parse(error.into())
    }
}

impl Refusal {
    pub fn in_file(self, name: &str, cpu: Cpu) -> Error {
        match self {
            Self::Parse(error) => error.in_file(name),
            Self::Foreign(target) => {
                Diagnostic::new(format!("{name} is for {target}, but the link is for {} macOS", cpu.name()))
                    .remedy("rebuild it for this target, or check the library search path")
                    .into()
            }
        }
    }
}

pub type Accepted<T> = Result<T, Refusal>;
