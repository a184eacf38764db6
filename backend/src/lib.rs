//! Bitcode in, native objects out: joins whole-program optimization to code generation, for every linker front end.

mod command;
mod progress;
mod workers;

pub use command::{commands, run};
pub use ingot_codegen::Relocation;
pub use ingot_lto::{Input, Request};

use ingot_bitcode::read::DIALECT;
use ingot_codegen::{CodeModel, Job, Llvm, OptLevel, Stage};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_files::write_file;
use ingot_lto::{Config, Level, Partition};
use progress::Progress;
use rayon::prelude::*;
use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

/// A compiled partition.
pub struct Object {
    pub bytes: Vec<u8>,
    /// The inputs whose code it holds, as indices into [`Request::inputs`].
    pub inputs: Vec<usize>,
}

/// The usage and meaning of each option that [`Backend::new`] takes.
pub fn help() -> Vec<(&'static str, &'static str)> {
    Config::HELP.to_vec()
}

pub struct Backend<'a> {
    config: Config,
    output: &'a Path,
    reporter: &'a Reporter,
}

impl<'a> Backend<'a> {
    /// Each argument is `name` or `name=value`, without leading dashes. `output` names the files of `--save-temps`.
    pub fn new(arguments: &[String], output: &'a Path, reporter: &'a Reporter) -> Result<Self> {
        Ok(Self { config: Config::parse(arguments)?, output, reporter })
    }

    /// Starts rayon's global pool, by default with a thread for each core.
    pub fn start_threads(&self, threads: Option<usize>) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(workers::STACK_SIZE);
        Ok(pool.build_global().map_err(workers::cannot_start)?)
    }

    pub fn compile(&self, request: &Request<'_>, relocation: Relocation) -> Result<Vec<Object>> {
        if self.config.split_dwarf && !request.strip_debug {
            let warning = Diagnostic::new("libLLVM's C API cannot split DWARF, so all debug info stays in the output");
            self.reporter.warn(&warning.remedy("drop -gsplit-dwarf from the link"));
        }
        let progress = Progress::start();
        let load_llvm = || self.reporter.phase("load libLLVM", || self.load_llvm(request));
        // Loading it late keeps its pages out of the optimizer's peak of memory.
        let early = (!is_all_ours(request)).then(load_llvm).transpose()?;
        let bitcode = request.inputs.par_iter().map(|input| match (input.table.llvm_version(), &early) {
            (Some(..DIALECT) | None, Some(llvm)) => llvm.upgrade(input.name, input.bytes).map(Cow::Owned),
            _ => Ok(Cow::Borrowed(input.bytes)),
        });
        let bitcode = Error::gather(bitcode.collect::<Vec<_>>())?;
        let inputs = request.inputs.iter().zip(&bitcode).map(|(input, bytes)| Input { bytes, ..*input });
        let program = Request { inputs: inputs.collect(), ..*request };
        let optimized =
            self.reporter.phase("optimize", || ingot_lto::optimize(&program, &self.config, self.reporter))?;
        // A closed output stream is no reason to fail a link.
        let _ = optimized.changes.iter().try_for_each(|change| writeln!(std::io::stdout(), "{change}"));
        workers::release_free_memory();
        let llvm = early.map_or_else(load_llvm, Ok)?;
        self.reporter
            .phase("generate code", || self.generate(&llvm, request, relocation, optimized.partitions, &progress))
    }

    fn load_llvm(&self, request: &Request<'_>) -> Result<Llvm> {
        let version = |input: &Input<'_>| input.table.llvm_version().unwrap_or(0);
        let newest = request.inputs.iter().filter(|input| version(input) > DIALECT).max_by_key(|input| version(input));
        let is_x86 = request.inputs.iter().all(|input| input.table.triple.starts_with("x86_64"));
        let options = self.config.llvm_arguments(is_all_ours(request), is_x86);
        Llvm::load(self.config.llvm_library.as_deref(), newest.map_or(DIALECT, version), &options).map_err(
            |mut error| {
                let cause = newest.map(|input| format!("{} was written by {}", input.name, input.table.producer));
                error.0.iter_mut().for_each(|diagnostic| diagnostic.places.extend(cause.clone()));
                error
            },
        )
    }

    fn generate(
        &self,
        llvm: &Llvm,
        request: &Request<'_>,
        relocation: Relocation,
        partitions: Vec<Partition>,
        progress: &Progress,
    ) -> Result<Vec<Object>> {
        progress.expect(partitions.iter().map(|partition| partition.weight).sum());
        let compiled = workers::run_biggest_first(
            partitions,
            |partition| partition.weight,
            |number, partition| {
                let compiled = self.compile_partition(llvm, request, relocation, number, &partition);
                progress.advance(partition.weight);
                compiled.map(|compiled| (compiled, partition.inputs))
            },
        )?;
        let compiled = Error::gather(compiled)?;
        let objects = compiled.into_iter().map(|(compiled, inputs)| {
            compiled.warnings.iter().for_each(|warning| self.reporter.warn(warning));
            Object { bytes: compiled.object, inputs }
        });
        Ok(objects.collect())
    }

    fn compile_partition(
        &self,
        llvm: &Llvm,
        request: &Request<'_>,
        relocation: Relocation,
        number: usize,
        partition: &Partition,
    ) -> Result<ingot_codegen::Compiled> {
        self.save(number, "bc", &partition.bitcode)?;
        let names: Vec<&str> = partition.inputs.iter().map(|&input| request.inputs[input].name).collect();
        let stages = partition.stages.iter().map(|stage| Stage {
            pipeline: stage.pipeline.clone(),
            only: stage.only.clone(),
            follow_up: stage.follow_up.clone(),
        });
        let compiled = llvm.compile(&Job {
            name: &names.join(", "),
            bitcode: &partition.bitcode,
            cpu: &self.config.cpu,
            features: "",
            relocation,
            code_model: match partition.code_model {
                Some(0) => CodeModel::Tiny,
                Some(1) => CodeModel::Small,
                Some(2) => CodeModel::Kernel,
                Some(3) => CodeModel::Medium,
                Some(4) => CodeModel::Large,
                _ => CodeModel::Default,
            },
            opt_level: match self.config.level {
                Level::O0 => OptLevel::O0,
                Level::O1 => OptLevel::O1,
                Level::O2 | Level::Os => OptLevel::O2,
                Level::O3 => OptLevel::O3,
            },
            fast_isel: matches!(self.config.level, Level::O0 | Level::O1),
            verify: self.config.verify_each,
            stages: &stages.collect::<Vec<_>>(),
        })?;
        self.save(number, "o", &compiled.object)?;
        Ok(compiled)
    }

    /// Keeps an intermediate file beside the output, if asked to.
    fn save(&self, number: usize, extension: &str, bytes: &[u8]) -> Result<()> {
        let mut path = self.output.as_os_str().to_owned();
        path.push(format!(".lto.{number}.{extension}"));
        if self.config.save_temps { write_file(path.as_ref(), bytes) } else { Ok(()) }
    }
}

fn is_all_ours(request: &Request<'_>) -> bool {
    request.inputs.iter().all(|input| input.table.llvm_version() == Some(DIALECT))
}
