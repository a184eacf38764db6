//! Writes a tool's result to a file or to standard output.

use crate::input::STANDARD_STREAM;
use ingot_bitcode::ir::{Context, Global, GlobalId, Header, Module};
use ingot_bitcode::text::Printer;
use ingot_bitcode::write::{View, write_view};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::{print, write_file};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Bitcode,
    Text,
}

impl Form {
    pub fn text_if(is_text: bool) -> Self {
        if is_text { Self::Text } else { Self::Bitcode }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Text { "ll" } else { "bc" }
    }

    pub fn encode(self, context: &Context, header: &Header, globals: Vec<(GlobalId, &Global)>) -> Vec<u8> {
        match self {
            Self::Text => Printer::new(context, header, globals).module().into_bytes(),
            Self::Bitcode => write_view(context, &View { header, globals, substitute: &|id| id }),
        }
    }

    pub fn encode_module(self, context: &Context, module: &Module) -> Vec<u8> {
        self.encode(context, &module.header, module.ids().zip(&module.globals).collect())
    }
}

/// Where LLVM's tools write without `-o`: beside the input, or to standard output if that is standard input.
pub fn beside(input: &Path, extension: &str) -> PathBuf {
    match input.extension() {
        _ if input == Path::new(STANDARD_STREAM) => input.into(),
        Some(old) if (old == "ll" || old == "bc") && old != extension => input.with_extension(extension),
        _ => input.with_added_extension(extension),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path != Path::new(STANDARD_STREAM) {
        return write_file(path, bytes);
    }
    if std::io::stdout().is_terminal() && bytes.contains(&0) {
        let refusal = Diagnostic::new("the output is binary, and standard output is a terminal");
        return Err(refusal.remedy("name a file with -o, or ask for text").into());
    }
    print(bytes)
}

/// Writes to standard error. If that is closed, it is no reason to fail.
pub fn log(text: impl AsRef<[u8]>) {
    let _ = std::io::stderr().write_all(text.as_ref());
}
