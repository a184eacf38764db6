//! Reads a module in whichever form it comes.

use ingot_bitcode::ir::{Context, Dialect, Module};
use ingot_bitcode::read;
use ingot_bitcode::symtab::is_bitcode;
use ingot_bitcode::text::{self, Defaults};
use ingot_bitcode::verify;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::bitcode::embedded_bitcode;
use ingot_llvm::Llvm;
use std::fmt::Display;
use std::io::Read;
use std::path::Path;

pub const STANDARD_STREAM: &str = "-";

pub struct Input {
    /// For messages.
    pub name: String,
    bytes: Vec<u8>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let is_standard = path == Path::new(STANDARD_STREAM);
        let name = if is_standard { "<stdin>".into() } else { path.display().to_string() };
        let mut input = Self { name, bytes: Vec::new() };
        let read = if is_standard { read_standard_input() } else { std::fs::read(path) };
        input.bytes = read.map_err(|error| input.unreadable(&error))?;
        if input.is_text() {
            input.bytes = ingot_files::text::decode(&input.bytes);
        }
        Ok(input)
    }

    pub fn is_text(&self) -> bool {
        self.bitcode().is_none()
    }

    /// The one module that it holds, verified.
    pub fn module(&self, context: &Context) -> Result<Module> {
        self.module_with_layout(context, "")
    }

    /// Text that states no data layout gets this one.
    pub fn module_with_layout(&self, context: &Context, data_layout: &str) -> Result<Module> {
        let modules = <[Module; 1]>::try_from(self.modules(context, data_layout)?);
        let several = |_| self.unreadable(&"it holds several modules").remedy("join them with `ingot merge`");
        Ok(modules.map(|[module]| module).map_err(several)?)
    }

    pub fn modules(&self, context: &Context, data_layout: &str) -> Result<Vec<Module>> {
        let Some(bitcode) = self.bitcode() else { return Ok(vec![self.parse(context, data_layout)?]) };
        let outline = |bytes| read::File::read(bytes).map_err(|error| self.unreadable(&error));
        let mut file = outline(bitcode)?;
        let upgraded = std::cell::OnceCell::new();
        let oldest = Dialect::OLDEST.major();
        if file.modules.iter().any(|module| module.llvm_version() < Some(oldest)) {
            let llvm = Llvm::load(None, oldest, &[])?;
            let bytes = read::map_modules(bitcode, |module| llvm.upgrade(&self.name, module))?;
            file = outline(upgraded.get_or_init(|| bytes))?;
        }
        let modules = file.modules.iter().map(|outline| {
            let module = read::read_module(context, outline).map_err(|error| self.unreadable(&error))?;
            verify::verify_module(context, &module).map_err(|fault| self.unreadable(&fault))?;
            Ok(module)
        });
        modules.collect()
    }

    fn bitcode(&self) -> Option<&[u8]> {
        if is_bitcode(&self.bytes) { Some(&self.bytes) } else { embedded_bitcode(&self.bytes) }
    }

    fn parse(&self, context: &Context, data_layout: &str) -> Result<Module> {
        let (what, remedy) = match &self.bytes[..] {
            [0x7F, b'E', b'L', b'F', ..] | [0xCF, 0xFA, 0xED, 0xFE, ..] => {
                ("it is machine code without bitcode", "compile it with -flto or -emit-llvm")
            }
            [b'!', b'<', ..] => ("it is an archive", "take out its members with `ingot ar x`"),
            source => {
                let defaults = Defaults { source_filename: self.name.as_bytes(), triple: "", data_layout };
                return text::parse(context, source, &defaults)
                    .map_err(|error| Diagnostic::new(format!("{}:{error}", self.name)).into());
            }
        };
        Err(self.unreadable(&what).remedy(remedy).into())
    }

    fn unreadable(&self, cause: &dyn Display) -> Diagnostic {
        Diagnostic::new(format!("cannot read {}: {cause}", self.name))
    }
}

fn read_standard_input() -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
