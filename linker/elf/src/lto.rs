//! The one door between the linker and link-time optimization.

use ingot_bitcode::symtab::{Resolution, SymbolTable};
use ingot_diagnostics::{Diagnostic, Result};

/// Turns the bitcode files of a link into native objects.
pub trait Optimizer: Sync {
    /// Called at most once per link, and only if it has bitcode.
    fn compile(&self, request: &Request<'_>) -> Result<Vec<Object>>;

    /// Called before that, if the link has device code. Returns the native objects that hold and register it.
    fn link_devices(&self, _: &crate::devices::Request<'_>) -> Result<Vec<Vec<u8>>> {
        Err(Diagnostic::new("the link has device code, and this optimizer cannot link any").into())
    }

    /// Called last, under `--store-bitcode`. Adds the optimized bitcode, and returns the sections to put in the output.
    fn store(&self, _: crate::snapshot::Snapshot) -> Result<Vec<crate::snapshot::Section>> {
        Err(Diagnostic::new("this optimizer cannot store bitcode").into())
    }
}

pub struct Request<'a> {
    /// The bitcode files that resolution chose, in command-line order.
    pub inputs: Vec<Input<'a>>,
    pub output: OutputKind,
    /// The output will have no debug sections, so there is no need to compile any.
    pub strip_debug: bool,
    /// Sections in which everything stays: those with `__start_` or `__stop_` users, and those that a script keeps.
    pub bounded_sections: Vec<&'a [u8]>,
}

pub struct Input<'a> {
    /// The name for messages: `main.o` or `libfoo.a(bar.o)`.
    pub name: String,
    pub bytes: &'a [u8],
    pub table: &'a SymbolTable<'a>,
    /// One for each of `table.symbols`.
    pub resolutions: Vec<Resolution>,
    /// One for each of `table.comdats`: whether this file's copy of the group is the one kept.
    pub comdats_kept: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Executable,
    PositionIndependentExecutable,
    SharedLibrary,
    /// An object for a later link, as `-r` writes.
    Relocatable,
}

/// A compiled partition.
pub struct Object {
    pub bytes: Vec<u8>,
    /// The inputs whose code it holds, as indices into [`Request::inputs`].
    pub inputs: Vec<usize>,
}
