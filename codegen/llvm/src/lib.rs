//! The libLLVM code generator: the only code that knows libLLVM, its pass pipelines and its options.
//!
//! [`LlvmGenerator`] serves links. It decides which of LLVM's passes each function needs, and writes the partition as
//! bitcode. Beneath it, [`Llvm`] is the library itself, which tools also use on single modules. It is loaded at run
//! time and driven through its C API, so building Ingot needs no LLVM. Each call has a context of its own, which lets
//! any number of threads compile at once.

mod api;
mod command_line;
mod elf;
mod generator;
mod global;
mod intrinsics;
mod invocation;
mod limits;
mod machine;
mod macho;
mod messages;
mod module;
mod option_files;
mod options;
mod pipeline;
mod prepare;
mod search;
mod shape;
mod stages;

pub use generator::LlvmGenerator;
pub use ingot_codegen::{Compiled, Relocation};
pub use invocation::{CodeModel, Invocation, OptLevel, Stage};
pub use options::Options;
pub use search::Version;

use api::Api;
use ingot_diagnostics::Result;
use machine::Machine;
use module::{Module, ValueNames};
use std::path::{Path, PathBuf};

/// A loaded libLLVM. It stays in memory until the process ends.
pub struct Llvm {
    api: Api,
    version: Version,
    path: PathBuf,
}

impl Llvm {
    /// Loads `explicit`, or else `$INGOT_LLVM`, the system's oldest suitable libLLVM, or the Rust toolchain's.
    ///
    /// `options` are LLVM's command-line options. They hold for the whole process, so call this before any job runs.
    pub fn load(explicit: Option<&Path>, minimum_major: u32, options: &[String]) -> Result<Self> {
        let llvm = search::find(explicit, minimum_major)?;
        messages::install_fatal_error_handler(&llvm.api);
        command_line::parse(&llvm, options)?;
        Ok(llvm)
    }

    /// The file that [`Llvm::load`] will try first, found without loading anything.
    pub fn locate(explicit: Option<&Path>, minimum_major: u32) -> Option<PathBuf> {
        search::locate(explicit, minimum_major)
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// This machine's CPU, and the features that it has and lacks.
    pub fn host_cpu(&self) -> (String, String) {
        let api = &self.api;
        // SAFETY: both take nothing, and return a message that is ours to free.
        let [name, features] =
            [api.LLVMGetHostCPUName, api.LLVMGetHostCPUFeatures].map(|get| unsafe { api.take_message(get()) });
        let mut features: Vec<&str> = features.split(',').collect();
        // LLVM lists them in the order of a hash table.
        features.sort_unstable();
        (name, features.join(","))
    }

    /// Optimizes one module and generates its code. LLVM recurses deeply: call this on a stack of 8 MiB or more.
    pub fn compile(&self, job: &Invocation) -> Result<Compiled> {
        let module = Module::read(&self.api, job.name, job.bitcode, ValueNames::Discard)?;
        if job.verify {
            module.verify()?;
        }
        let machine = Machine::new(self, &module, job)?;
        for stage in job.stages {
            stages::run(&module, &machine, stage)?;
        }
        if machine.writes_host_elf() {
            elf::prepare(&module);
        } else if macho::is_format_of(&module) {
            macho::prepare(&module, &machine)?;
        }
        let object = machine.emit(&module)?;
        Ok(Compiled { object, warnings: module.messages().take_warnings() })
    }

    /// Rewrites a module of any older LLVM in this LLVM's dialect.
    pub fn upgrade(&self, name: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
        Ok(Module::read(&self.api, name, bitcode, ValueNames::Keep)?.write())
    }
}
