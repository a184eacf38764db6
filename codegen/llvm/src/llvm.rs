//! What can be asked of a loaded libLLVM. Each call reads one module into a context of its own.

use crate::api::copy_text;
use crate::invocation::Invocation;
use crate::library::{self, Library, Version};
use crate::machine::{Machine, Output};
use crate::module::{Module, ValueNames};
use crate::{command_line, elf, macho, messages, stages};
use ingot_codegen::Compiled;
use ingot_diagnostics::Result;
use std::path::{Path, PathBuf};

/// A loaded libLLVM. It stays in memory until the process ends.
pub struct Llvm {
    library: Library,
}

impl Llvm {
    /// Loads `explicit`, or else `$INGOT_LLVM`, the system's oldest suitable libLLVM, or the Rust toolchain's.
    ///
    /// `options` are LLVM's command-line options. They hold for the whole process, so call this before anything is compiled.
    pub fn load(explicit: Option<&Path>, minimum_major: u32, options: &[String]) -> Result<Self> {
        let library = library::find(explicit, minimum_major)?;
        messages::install_fatal_error_handler(&library.api);
        command_line::parse(&library, options)?;
        Ok(Self { library })
    }

    /// The file that [`Llvm::load`] will try first, found without loading anything.
    pub fn locate(explicit: Option<&Path>, minimum_major: u32) -> Option<PathBuf> {
        library::locate(explicit, minimum_major)
    }

    pub fn version(&self) -> Version {
        self.library.version
    }

    pub fn path(&self) -> &Path {
        &self.library.path
    }

    /// This machine's CPU, and the features that it has and lacks.
    pub fn host_cpu(&self) -> (String, String) {
        let api = &self.library.api;
        // SAFETY: it takes nothing, and returns a message that is ours to free.
        let name = unsafe { api.take_message((api.LLVMGetHostCPUName)()) };
        // SAFETY: as above.
        let features = unsafe { api.take_message((api.LLVMGetHostCPUFeatures)()) };
        let mut features: Vec<&str> = features.split(',').collect();
        // LLVM lists them in the order of a hash table.
        features.sort_unstable();
        (name, features.join(","))
    }

    /// Optimizes one module and generates its code. LLVM recurses deeply: call this on a stack of 8 MiB or more.
    pub fn compile(&self, invocation: &Invocation) -> Result<Compiled> {
        let module = Module::read(&self.library.api, invocation.name, invocation.bitcode, ValueNames::Discard)?;
        if invocation.verify {
            module.verify()?;
        }
        let machine = Machine::new(&self.library, &module, invocation)?;
        for stage in invocation.stages {
            stages::run(&module, &machine, stage)?;
        }
        if machine.writes_host_elf() {
            elf::prepare(&module);
        } else if macho::is_format_of(&module) {
            macho::prepare(&module, &machine)?;
        }
        let object = machine.emit(&module, if machine.is_nvptx() { Output::Assembly } else { Output::Object })?;
        Ok(Compiled { object, warnings: module.messages().take_warnings() })
    }

    /// Rewrites a module of any older LLVM in this LLVM's dialect.
    pub fn upgrade(&self, name: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
        Ok(Module::read(&self.library.api, name, bitcode, ValueNames::Keep)?.write())
    }
}

/// For tools that work on one module, outside a link.
impl Llvm {
    /// Checks a module with LLVM's verifier.
    pub fn verify(&self, name: &str, bitcode: &[u8]) -> Result<()> {
        Module::read(&self.library.api, name, bitcode, ValueNames::Discard)?.verify()
    }

    /// The data layout of a module; that of its target if it states none.
    pub fn data_layout(&self, invocation: &Invocation) -> Result<String> {
        let module = Module::read(&self.library.api, invocation.name, invocation.bitcode, ValueNames::Discard)?;
        Machine::new(&self.library, &module, invocation)?;
        // SAFETY: the module is live.
        Ok(unsafe { copy_text((self.library.api.LLVMGetDataLayoutStr)(module.raw)) })
    }

    /// Verifies a module and generates its code as it is, as an object or as assembly text.
    pub fn translate(&self, invocation: &Invocation, as_assembly: bool) -> Result<Compiled> {
        let module = Module::read(&self.library.api, invocation.name, invocation.bitcode, ValueNames::Keep)?;
        module.verify()?;
        let machine = Machine::new(&self.library, &module, invocation)?;
        if machine.is_nvptx() && !as_assembly {
            let problem = module.messages().describe("NVPTX has no objects, only PTX text");
            return Err(problem.remedy("ask for assembly").into());
        }
        // Left alone, LLVM would put constructors into `.ctors`, which today's start-up code does not run.
        if machine.writes_host_elf() {
            elf::constructors::lower(&module);
        }
        let object = machine.emit(&module, if as_assembly { Output::Assembly } else { Output::Object })?;
        Ok(Compiled { object, warnings: module.messages().take_warnings() })
    }
}
