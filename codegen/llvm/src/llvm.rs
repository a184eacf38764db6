//! What can be asked of libLLVM. Each call borrows a worker process, so any number of threads can ask at once.

use crate::command_line;
use crate::flash;
use crate::invocation::Invocation;
use crate::library::{Search, Version};
use crate::tools::Tools;
use crate::worker::{Answer, Loaded, Request, Setup, Worker};
use ingot_codegen::Compiled;
use ingot_diagnostics::{Diagnostic, Result};
use serde::de::DeserializeOwned;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A libLLVM with its options. Dropping it ends its workers.
pub struct Llvm {
    setup: Setup,
    loaded: Loaded,
    /// Each with whether it has the options for flash, which cannot be taken back.
    idle: Mutex<Vec<(Worker, bool)>>,
}

impl Llvm {
    /// Loads `explicit`, or else `$INGOT_LLVM` or the first suitable libLLVM that is found. `options` are LLVM's
    /// command line.
    pub fn load(explicit: Option<&Path>, minimum_major: u32, options: &[String]) -> Result<Self> {
        let search = Search::new(explicit, minimum_major);
        Self::start(Setup { search, options: options.to_vec(), prints_remarks: false }, 1)
    }

    /// Starts this many workers at once, and waits for the first. More are started whenever all are busy.
    pub(crate) fn start(mut setup: Setup, workers: usize) -> Result<Self> {
        command_line::check(&setup)?;
        let mut first = Worker::start(&setup)?;
        let mut idle = (1..workers).map(|_| Worker::start(&setup)).collect::<Result<Vec<_>>>()?;
        let loaded = first.loaded()?;
        idle.push(first);
        setup.search.explicit = Some(loaded.path.clone());
        let idle = idle.into_iter().map(|worker| (worker, false)).collect();
        Ok(Self { setup, loaded, idle: Mutex::new(idle) })
    }

    pub fn version(&self) -> Version {
        self.loaded.version
    }

    pub fn path(&self) -> &Path {
        &self.loaded.path
    }

    /// This machine's CPU, and the features that it has and lacks.
    pub fn host_cpu(&self) -> Result<(String, String)> {
        self.ask(&Request::HostCpu, None)
    }

    /// Optimizes one module and generates its code.
    pub fn compile(&self, invocation: &Invocation) -> Result<Compiled> {
        self.compile_with_tools(invocation, None)
    }

    pub(crate) fn compile_with_tools(&self, invocation: &Invocation, tools: Option<Tools>) -> Result<Compiled> {
        let request = Request::Compile(*invocation, invocation.stages.to_vec(), tools);
        let Answer { result, printed } = self.exchange::<Compiled>(&request, Some(invocation.name))?;
        // Where LLVM prints its messages itself, warnings must still count as such.
        let mut warnings = Vec::new();
        let mut others = Vec::new();
        for line in printed.split_inclusive(|&byte| byte == b'\n') {
            match line.strip_prefix(b"warning: ") {
                Some(text) => {
                    let warning = Diagnostic::new(String::from_utf8_lossy(text).trim_end());
                    warnings.push(warning.place(format!("in {}", invocation.name)));
                }
                None => others.extend_from_slice(line),
            }
        }
        pass_on(&others);
        let mut compiled = result?;
        compiled.warnings.extend(warnings);
        Ok(compiled)
    }

    /// Rewrites a module of any older LLVM in this LLVM's dialect.
    pub fn upgrade(&self, name: &str, bitcode: &[u8]) -> Result<Vec<u8>> {
        self.ask(&Request::Upgrade { name, bitcode }, Some(name))
    }

    /// Ends the workers that are not busy, to free their memory. Later calls start new ones.
    pub(crate) fn end_idle_workers(&self) {
        let mut workers = std::mem::take(&mut *self.idle());
        for (worker, _) in &mut workers {
            worker.dismiss();
        }
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request<'_>, job: Option<&str>) -> Result<T> {
        let answer = self.exchange(request, job)?;
        pass_on(&answer.printed);
        answer.result
    }

    fn exchange<T: DeserializeOwned>(&self, request: &Request<'_>, job: Option<&str>) -> Result<Answer<T>> {
        let is_for_flash = matches!(request, Request::Compile(invocation, ..) if invocation.is_for_flash);
        let mut worker = self.take_worker(is_for_flash)?;
        let answer = worker.ask(request, job)?;
        self.idle().push((worker, is_for_flash));
        Ok(answer)
    }

    fn take_worker(&self, is_for_flash: bool) -> Result<Worker> {
        let mut idle = self.idle();
        if let Some(position) = idle.iter().rposition(|&(_, has_options)| has_options == is_for_flash) {
            return Ok(idle.remove(position).0);
        }
        // One of the other kind makes room, so that there are no more workers than threads.
        let replaced = idle.pop();
        drop(idle);
        drop(replaced);
        let mut setup = self.setup.clone();
        if is_for_flash {
            setup.options = flash::command_line(&setup.options);
        }
        Worker::start(&setup)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Worker, bool)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// For tools that work on one module, outside a link.
impl Llvm {
    /// Checks a module with LLVM's verifier.
    pub fn verify(&self, name: &str, bitcode: &[u8]) -> Result<()> {
        self.ask(&Request::Verify { name, bitcode }, Some(name))
    }

    /// The data layout of a module; that of its target if it states none.
    pub fn data_layout(&self, invocation: &Invocation) -> Result<String> {
        self.ask(&Request::DataLayout(*invocation), Some(invocation.name))
    }

    /// Verifies a module and generates its code as it is, as an object or as assembly text.
    pub fn translate(&self, invocation: &Invocation, as_assembly: bool) -> Result<Compiled> {
        self.ask(&Request::Translate { invocation: *invocation, as_assembly }, Some(invocation.name))
    }
}

impl Drop for Llvm {
    fn drop(&mut self) {
        self.end_idle_workers();
    }
}

fn pass_on(printed: &[u8]) {
    // A closed standard error is no reason to fail a link.
    let _ = std::io::stderr().write_all(printed);
}
