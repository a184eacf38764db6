//! Runs LLVM's `opt` and `llc`, for the jobs whose options the C API cannot set.
//!
//! They only stand in for libLLVM: `opt` runs Ingot's stages, and `llc` generates code. Each run costs a process, so
//! `opt` gets only the stages that need it.

use crate::command_line::{self, TRUST_DEBUG_INFO};
use crate::failure;
use crate::machine::Machine;
use crate::module::Module;
use ingot_codegen::{Compiled, split_dwarf};
use ingot_diagnostics::{Diagnostic, Result};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};
use tempfile::NamedTempFile;

/// How one job uses the tools.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tools {
    pub llc: PathBuf,
    /// Present if a vector library or a record of remarks needs it.
    pub opt: Option<PathBuf>,
    pub target_options: Vec<String>,
    /// Present if remarks go through the tools, with the options that choose them.
    pub remark_options: Option<Vec<String>>,
    /// The path by which the object refers to its `.dwo` file, if it is to have one.
    pub dwo_name: Option<String>,
}

/// The program of this name that belongs with a libLLVM.
pub fn find(name: &str, library: &Path, major: u32) -> Option<PathBuf> {
    let versioned = format!("{name}-{major}");
    let prefix = library.parent()?.parent()?;
    let mut candidates = vec![prefix.join("bin").join(&versioned), format!("/usr/lib/llvm-{major}/bin/{name}").into()];
    candidates.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()).map(|folder| folder.join(&versioned)));
    candidates.push(prefix.join("bin").join(name));
    // Where rustup's llvm-tools has them.
    let rust_targets = fs::read_dir(prefix.join("lib/rustlib")).into_iter().flatten().flatten();
    candidates.extend(rust_targets.map(|target| target.path().join("bin").join(name)));
    candidates.into_iter().find(|path| path.is_file())
}

/// The tools at work on one job.
pub struct Run<'a> {
    tools: &'a Tools,
    library_options: &'a [String],
    machine: &'a Machine<'a>,
    job: &'a str,
    remarks: Vec<u8>,
}

impl<'a> Run<'a> {
    pub fn new(tools: &'a Tools, library_options: &'a [String], machine: &'a Machine<'a>, job: &'a str) -> Self {
        Self { tools, library_options, machine, job, remarks: Vec::new() }
    }

    /// The module after these passes, or `None` if libLLVM can run them itself.
    pub fn optimize(&mut self, module: &Module, pipeline: &str) -> Result<Option<Vec<u8>>> {
        let is_needed = self.tools.remark_options.is_some() || pipeline.contains("inject-tli-mappings");
        match &self.tools.opt {
            Some(opt) if is_needed => self.run(opt, vec![format!("-passes={pipeline}")], module).map(Some),
            _ => Ok(None),
        }
    }

    pub fn emit(mut self, module: &Module) -> Result<Compiled> {
        let tools = self.tools;
        let mut arguments = self.machine.llc_arguments();
        let mut dwo = None;
        if let Some(name) = &tools.dwo_name {
            let file = self.temporary_file()?;
            arguments.push(format!("-split-dwarf-file={name}"));
            arguments.push(format!("-split-dwarf-output={}", file.path().display()));
            dwo = Some((name, file));
        }
        let mut object = self.run(&tools.llc, arguments, module)?;
        if let Some((name, file)) = dwo {
            split_dwarf::attach(&mut object, name, &self.read(&file)?);
        }
        Ok(Compiled { remarks: self.remarks, ..object.into() })
    }

    fn run(&mut self, program: &Path, arguments: Vec<String>, module: &Module) -> Result<Vec<u8>> {
        let mut command = Command::new(program);
        command.args(self.machine.target_arguments()).args(arguments).args(&self.tools.target_options);
        command.args(self.library_options).args(["-disable-verify", "-o", "-", "-"]);
        if self.library_options.iter().all(|word| command_line::name(word) != command_line::name(TRUST_DEBUG_INFO)) {
            command.arg(TRUST_DEBUG_INFO);
        }
        let mut record = None;
        if let Some(options) = &self.tools.remark_options {
            let file = self.temporary_file()?;
            command.args(options).arg("-pass-remarks-output").arg(file.path());
            record = Some(file);
        }
        let output = pipe_through(&mut command, &module.write());
        let output = output.map_err(|error| self.problem(format!("cannot run {}: {error}", program.display())))?;
        if !output.status.success() {
            let program = program.display().to_string();
            return Err(failure::explain(&program, Some(output.status), &output.stderr, Some(self.job)).into());
        }
        let _ = io::stderr().write_all(&output.stderr);
        if let Some(file) = record {
            let remarks = self.read(&file)?;
            self.remarks.extend(remarks);
        }
        Ok(output.stdout)
    }

    fn temporary_file(&self) -> Result<NamedTempFile> {
        Ok(NamedTempFile::new().map_err(|error| self.problem(format!("cannot make a temporary file: {error}")))?)
    }

    fn read(&self, file: &NamedTempFile) -> Result<Vec<u8>> {
        Ok(fs::read(file).map_err(|error| self.problem(format!("cannot read {}: {error}", file.path().display())))?)
    }

    fn problem(&self, headline: String) -> Diagnostic {
        Diagnostic::new(headline).place(format!("in {}", self.job))
    }
}

fn pipe_through(command: &mut Command, input: &[u8]) -> io::Result<std::process::Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut pipe = child.stdin.take().expect("it is piped");
    thread::scope(|scope| {
        // A tool that stops reading has failed, and its status says so.
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output()
    })
}
