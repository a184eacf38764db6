//! What a worker does with its libLLVM. Each call reads one module into a context of its own.

use crate::api::{c_string, copy_text};
use crate::invocation::{Action, Invocation, Stage};
use crate::library::{self, Library};
use crate::machine::{Machine, Output};
use crate::module::{Module, Reading};
use crate::stages::{self, Runner};
use crate::tools::{Run, Tools};
use crate::worker::Setup;
use crate::{context_profile, elf, macho, messages};
use ingot_codegen::Compiled;
use ingot_diagnostics::Result;
use std::ffi::{CString, c_char, c_int};

pub struct Host {
    pub library: Library,
    options: Vec<String>,
    prints_remarks: bool,
}

impl Host {
    /// Call it on the thread that will use the library, whose stack overflows LLVM can then report.
    pub fn load(setup: &Setup) -> Result<Self> {
        let library = library::find(&setup.search)?;
        messages::report_crashes(&library.api);
        let host = Self { library, options: setup.options.clone(), prints_remarks: setup.prints_remarks };
        host.parse_options(&setup.options);
        Ok(host)
    }

    /// LLVM passes over unknown options in silence.
    pub fn parse_options(&self, words: &[String]) {
        let words: Vec<CString> = std::iter::once(c"ingot".to_owned()).chain(words.iter().map(c_string)).collect();
        // Some options keep pointers into their arguments.
        let arguments: Vec<*const c_char> = words.leak().iter().map(|word| word.as_ptr()).collect();
        let parse = self.library.api.LLVMParseCommandLineOptions;
        // SAFETY: `arguments` holds that many C strings.
        unsafe { parse(arguments.len() as c_int, arguments.as_ptr(), c"".as_ptr()) }
    }

    pub fn cpu(&self) -> (String, String) {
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

    pub fn compile(&self, invocation: &Invocation, stages: &[Stage], tools: Option<&Tools>) -> Result<Compiled> {
        let reading = Reading { keeps_names: false, prints_messages: self.prints_remarks };
        let mut module = Module::read(&self.library.api, invocation.name, invocation.bitcode, reading)?;
        if invocation.verify {
            module.verify()?;
        }
        let machine = Machine::new(&self.library, &module, invocation)?;
        let mut tools = tools.map(|tools| Run::new(tools, &self.options, &machine, invocation.name));
        for stage in stages {
            stages::run(&mut module, &mut Runner { machine: &machine, tools: tools.as_mut() }, stage)?;
            match stage.then {
                Some(Action::MarkContextSensitive) => context_profile::mark_counters(&module),
                Some(Action::ReturnBitcode) => {
                    return Ok(Compiled { warnings: module.messages().take_warnings(), ..module.write().into() });
                }
                None => {}
            }
        }
        if macho::is_format_of(&module) {
            macho::prepare(&mut module, &machine)?;
        }
        let mut compiled = match tools {
            Some(tools) => tools.emit(&module)?,
            None => Self::emit(&module, &machine)?.into(),
        };
        compiled.warnings.extend(module.messages().take_warnings());
        Ok(compiled)
    }

    fn emit(module: &Module, machine: &Machine) -> Result<Vec<u8>> {
        if machine.writes_host_elf() {
            elf::prepare(module);
        }
        machine.emit(module, if machine.is_nvptx() { Output::Assembly } else { Output::Object })
    }

    pub fn upgrade(&self, name: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
        Ok(Module::read(&self.library.api, name, bitcode, Reading::WITH_NAMES)?.write())
    }

    pub fn verify(&self, name: &str, bitcode: &[u8]) -> Result<()> {
        Module::read(&self.library.api, name, bitcode, Reading::default())?.verify()
    }

    pub fn data_layout(&self, invocation: &Invocation) -> Result<String> {
        let module = Module::read(&self.library.api, invocation.name, invocation.bitcode, Reading::default())?;
        Machine::new(&self.library, &module, invocation)?;
        // SAFETY: the module is live.
        Ok(unsafe { copy_text((self.library.api.LLVMGetDataLayoutStr)(module.raw)) })
    }

    pub fn translate(&self, invocation: &Invocation, as_assembly: bool) -> Result<Compiled> {
        let module = Module::read(&self.library.api, invocation.name, invocation.bitcode, Reading::WITH_NAMES)?;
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
        Ok(Compiled { warnings: module.messages().take_warnings(), ..object.into() })
    }

    /// Prints the reports that LLVM keeps for its end.
    pub fn shut_down(self) {
        // SAFETY: no context is left, and the library is not used again.
        unsafe { (self.library.api.LLVMShutdown)() }
    }
}
