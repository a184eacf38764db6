//! The driver as a linker sees it: options, threads and the cache, which serve every program within one link.

use crate::cache::Cache;
use crate::combined::Combined;
use crate::dwo;
use crate::key::{self, Key};
use crate::link::Link;
use crate::phases;
use crate::progress::Progress;
use crate::reports::Reports;
use crate::schedule::{self, Tokens, Workers};
use crate::settings::Settings;
use crate::upgrade::Upgrader;
use ingot_bitcode::symtab::SymbolTable;
use ingot_codegen::{CodeGenerator, Relocation};
use ingot_diagnostics::{Reporter, Result};
use ingot_llvm::LlvmGenerator;
use ingot_lto_interface::{Input, Object, OutputKind, Request};
use ingot_passes::Config;
use rayon::prelude::*;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Dropping it returns the jobserver's tokens.
pub struct Backend<'a> {
    config: Config,
    settings: Settings,
    llvm_options: ingot_llvm::Options,
    reports: Reports,
    /// Where the user wants `.dwo` files.
    dwo_folder: Option<PathBuf>,
    /// For functions that name none.
    features: String,
    output: PathBuf,
    reporter: &'a Reporter,
    tokens: Option<Tokens>,
    /// Code that could read other files is an error.
    is_sealed: bool,
    stored_modules: Mutex<Vec<Vec<u8>>>,
    /// How many threads the user allows, which may be more than the jobserver does.
    wanted_threads: OnceLock<usize>,
}

impl<'a> Backend<'a> {
    /// Each argument is `name` or `name=value`, without leading dashes. `output` names the files of `--save-temps`.
    pub fn new(arguments: &[String], output: &Path, reporter: &'a Reporter) -> Result<Self> {
        // This must come before any file is opened, such as a response file of LLVM's options.
        let tokens = Tokens::from_environment();
        let (settings, others) = Settings::extract(arguments)?;
        let (reports, others) = Reports::extract(&others)?;
        let (dwo_folder, others) = dwo::extract_folder(others);
        let (mut llvm_options, others) = ingot_llvm::Options::extract(&others)?;
        llvm_options.remarks = reports.remarks.clone();
        let mut config = Config::parse(&others)?;
        config.remarks = reports.remarks.are_wanted();
        config.statistics = reports.statistics.is_some();
        Ok(Self {
            config,
            settings,
            llvm_options,
            reports,
            dwo_folder,
            features: String::new(),
            output: output.to_owned(),
            reporter,
            tokens,
            is_sealed: false,
            stored_modules: Mutex::default(),
            wanted_threads: OnceLock::new(),
        })
    }

    /// For bitcode that must make the link read nothing else.
    #[must_use]
    pub fn sealed(self) -> Self {
        Self { is_sealed: true, ..self }
    }

    /// For another program within the link: device code, or the code that registers it. It shares this one's cache,
    /// libLLVM and level. Its `--save-temps` files have `name` in theirs.
    pub fn for_part(&self, name: &str) -> Self {
        let Config { level, backend, verify_each, print_changes, save_temps, .. } = self.config;
        let mut output = self.output.clone();
        output.as_mut_os_string().push(format!(".{name}"));
        Self {
            config: Config { level, backend, verify_each, print_changes, save_temps, ..Config::default() },
            settings: self.settings.clone(),
            llvm_options: ingot_llvm::Options {
                remarks: Default::default(),
                profiles: Default::default(),
                ..self.llvm_options.clone()
            },
            reports: Reports::default(),
            dwo_folder: None,
            features: String::new(),
            output,
            reporter: self.reporter,
            tokens: None,
            is_sealed: self.is_sealed,
            stored_modules: Mutex::default(),
            wanted_threads: OnceLock::new(),
        }
    }

    /// Its one object is the whole program, which for an NVIDIA GPU is PTX.
    pub fn for_gpu(&self, arch: &str, features: &str) -> Self {
        let mut backend = self.for_part(arch);
        backend.config.cpu = arch.into();
        // A module that is compiled by itself could not be joined to the rest.
        backend.config.no_fallback = true;
        backend.features = features.into();
        backend
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn config_mut(&mut self) -> &mut Config {
        &mut self.config
    }

    pub fn llvm_options(&self) -> &ingot_llvm::Options {
        &self.llvm_options
    }

    pub fn llvm_options_mut(&mut self) -> &mut ingot_llvm::Options {
        &mut self.llvm_options
    }

    pub fn reporter(&self) -> &'a Reporter {
        self.reporter
    }

    /// Starts rayon's global pool: by default a thread for each core, and no more than the jobserver has tokens for.
    /// A pool that is running already stays as it is.
    pub fn start_threads(&self, threads: Option<usize>) -> Result<()> {
        let wanted = *self.wanted_threads.get_or_init(|| match threads {
            None | Some(0) => std::thread::available_parallelism().map_or(1, usize::from),
            Some(count) => count,
        });
        let granted = match &self.tokens {
            Some(tokens) => 1 + tokens.hold_free(wanted - 1),
            None => wanted,
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(granted).stack_size(schedule::STACK_SIZE);
        match pool.build_global() {
            // Only a refusal by the system has a source.
            Err(error) if std::error::Error::source(&error).is_some() => Err(schedule::cannot_start(error).into()),
            _ => Ok(()),
        }
    }

    /// Optimizes the program, and generates its code.
    pub fn compile(&self, request: &Request<'_>, output: OutputKind) -> Result<Vec<Object>> {
        let mut options = self.llvm_options.clone();
        let is_elf = request.inputs.iter().all(|input| !input.table.triple.contains("apple"));
        // Stored bitcode must not make the link write other files.
        if is_elf && !request.strip_debug && !self.is_sealed {
            options.dwo_prefix = dwo::prefix(self.dwo_folder.as_deref(), &self.output, &request.inputs)?;
        }
        let dwo_prefix = options.dwo_prefix.clone();
        let llvm = LlvmGenerator::new(self.generator_settings(output), options, &request.inputs, self.reporter);
        let combined = Combined::new(&llvm, self.generator_settings(output), self.config().save_temps, self.reporter);
        let mut objects = self.link(request, &combined, &llvm)?;
        combined.check()?;
        if let Some(prefix) = dwo_prefix {
            dwo::write_files(&prefix, &mut objects)?;
        }
        Ok(objects)
    }

    /// As [`Self::compile`], with another code generator, which should follow [`Self::generator_settings`]. libLLVM is
    /// loaded only to upgrade old inputs.
    pub fn compile_with(&self, request: &Request<'_>, generator: &dyn CodeGenerator) -> Result<Vec<Object>> {
        self.link(request, generator, &self.llvm(&request.inputs, OutputKind::Relocatable))
    }

    pub fn generator_settings(&self, output: OutputKind) -> ingot_codegen::Settings {
        let relocation = match output {
            OutputKind::Executable => Relocation::Static,
            OutputKind::PositionIndependentExecutable | OutputKind::SharedLibrary => Relocation::Pic,
            OutputKind::Relocatable => Relocation::AsCompiled,
        };
        ingot_codegen::Settings {
            cpu: self.config.cpu.clone(),
            features: self.features.clone(),
            relocation,
            level: self.config.level,
            verify: self.config.verify_each,
        }
    }

    /// The optimized program, after [`Self::compile`] with [`Config::store`].
    pub fn take_stored_modules(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.stored_modules())
    }

    /// The bitcode in Ingot's dialect, if it is older.
    pub fn upgrade(&self, name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        Ok(self.upgrade_each(&[(name, bytes)])?.concat())
    }

    /// As [`Self::upgrade`] for each name and bitcode, with libLLVM loaded once.
    pub fn upgrade_each(&self, files: &[(&str, &[u8])]) -> Result<Vec<Vec<u8>>> {
        // libdevice is too old to have a table that Ingot can read. Damage is for libLLVM to report.
        let tables: Vec<_> = files.iter().map(|(_, bytes)| SymbolTable::read(bytes).unwrap_or_default()).collect();
        let input = |(&(name, bytes), table)| Input { name, bytes, table, resolutions: &[], comdats_kept: &[] };
        let inputs: Vec<Input<'_>> = files.iter().zip(&tables).map(input).collect();
        let llvm = &self.llvm(&inputs, OutputKind::Relocatable);
        self.with_cache(|cache| {
            let upgrader = Upgrader { llvm, cache, reporter: self.reporter };
            inputs.par_iter().map(|input| Ok(upgrader.upgrade(input)?.into_owned())).collect()
        })
    }

    /// Caches the result of other work, which must depend on `inputs` alone. `counter` counts its hits for `--time`.
    pub fn remember(
        &self,
        counter: &'static str,
        inputs: impl Hash,
        work: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let key = Key::of((counter, key::of_ingot(), inputs));
        self.with_cache(|cache| {
            let Some(cache) = cache else { return work() };
            if let Ok(bytes) = cache.read(key) {
                self.reporter.count(counter, 1);
                return Ok(bytes);
            }
            let earlier_warnings = self.reporter.warning_count();
            let bytes = work()?;
            // Warnings must be seen again.
            if self.reporter.warning_count() == earlier_warnings {
                cache.write(key, &bytes);
            }
            Ok(bytes)
        })
    }

    fn llvm(&self, inputs: &[Input<'_>], output: OutputKind) -> LlvmGenerator<'a> {
        LlvmGenerator::new(self.generator_settings(output), self.llvm_options.clone(), inputs, self.reporter)
    }

    fn link(
        &self,
        request: &Request<'_>,
        generator: &dyn CodeGenerator,
        llvm: &LlvmGenerator<'_>,
    ) -> Result<Vec<Object>> {
        let outcome = self.with_cache(|cache| {
            key::hash_llvm(llvm, cache);
            phases::run(&Link {
                request,
                config: &self.config,
                output: &self.output,
                is_sealed: self.is_sealed,
                generator,
                upgrader: Upgrader { llvm, cache, reporter: self.reporter },
                cache,
                workers: self.workers(),
                distribution: &self.settings.distribution,
                llvm_library: self.llvm_options.library.as_deref(),
                reports: &self.reports,
                reporter: self.reporter,
                progress: Progress::start(),
            })
        })?;
        self.reports.write(&outcome.remarks, llvm, self.reporter)?;
        self.stored_modules().extend(outcome.stored_modules);
        Ok(outcome.objects)
    }

    fn with_cache<T>(&self, work: impl FnOnce(Option<&Cache>) -> T) -> T {
        let cache = Cache::open(&self.settings, self.reporter);
        let result = work(cache.as_ref());
        if let Some(cache) = cache {
            cache.close(&self.settings.cache_policy, self.reporter);
        }
        result
    }

    fn workers(&self) -> Workers<'_> {
        let pool = rayon::current_num_threads();
        let most = self.settings.jobs.or(self.wanted_threads.get().copied()).unwrap_or(pool);
        Workers {
            granted: if self.tokens.is_some() { pool } else { most },
            most,
            tokens: self.tokens.as_ref(),
            memory_budget: self.settings.memory_budget,
            reporter: self.reporter,
        }
    }

    fn stored_modules(&self) -> MutexGuard<'_, Vec<Vec<u8>>> {
        self.stored_modules.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
