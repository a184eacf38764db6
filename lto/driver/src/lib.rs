//! Bitcode in, native objects out: joins whole-program optimization to code generation, for every linker front end.
//!
//! The cache works at two levels. A link whose bitcode and resolutions are unchanged gets its objects back at once.
//! Any other runs the optimizer, and compiles only the partitions that come out different.

mod cache;
mod command;
mod generate;
mod key;
mod library;
mod lines;
mod link;
mod llvm_files;
mod notes;
mod parts;
mod progress;
mod reasons;
mod record;
mod remote;
mod schedule;
mod settings;
mod shared_types;
mod task;
mod units;

pub use command::{commands, run};
pub use ingot_llvm::Relocation;
pub use ingot_lto_interface::{Input, Object, OutputKind, Request};

use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_passes::Config;
use schedule::{Tokens, Workers};
use settings::Settings;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The usage and meaning of each option that [`Backend::new`] takes.
pub fn help() -> Vec<(&'static str, &'static str)> {
    [Config::HELP, Settings::HELP].concat()
}

/// For the fuzzer, which cannot forge a checksum: decodes these bytes as each kind of cache entry, and says whether they
/// are one.
#[doc(hidden)]
pub fn decode_cache_entry(bytes: &[u8]) -> bool {
    postcard::from_bytes::<record::Record>(bytes).is_ok()
        | ingot_bitcode::stable::Page::from_bytes(bytes.to_vec()).is_some()
        | lines::restore(bytes.to_vec(), &Default::default()).is_some()
}

/// Dropping it returns the jobserver's tokens.
pub struct Backend<'a> {
    config: Config,
    settings: Settings,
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
        let (settings, others) = Settings::extract(arguments)?;
        let mut config = Config::parse(&others)?;
        config.llvm_options = llvm_files::expand(config.llvm_options)?;
        let tokens = Tokens::from_environment();
        let features = String::new();
        let output = output.to_owned();
        Ok(Self {
            config,
            settings,
            features,
            output,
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

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The optimized program, after [`Backend::compile`] with [`Config::store`].
    pub fn take_stored_modules(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.stored_modules.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn config_mut(&mut self) -> &mut Config {
        &mut self.config
    }

    /// Starts rayon's global pool: by default a thread for each core, and no more than the jobserver has tokens for.
    /// A pool that is running already stays as it is.
    pub fn start_threads(&self, threads: Option<usize>) -> Result<()> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let wanted = *self.wanted_threads.get_or_init(|| threads.filter(|&count| count != 0).unwrap_or_else(cores));
        let granted = self.tokens.as_ref().map_or(wanted, |tokens| 1 + tokens.hold_free(wanted - 1));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(granted).stack_size(schedule::STACK_SIZE);
        match pool.build_global() {
            // Only a refusal by the system has a source.
            Err(error) if std::error::Error::source(&error).is_some() => Err(schedule::cannot_start(error).into()),
            _ => Ok(()),
        }
    }

    pub fn compile(&self, request: &Request<'_>, output: OutputKind) -> Result<Vec<Object>> {
        if self.config.split_dwarf && !request.strip_debug {
            let warning = Diagnostic::new("libLLVM's C API cannot split DWARF, so all debug info stays in the output");
            self.reporter.warn(&warning.remedy("drop -gsplit-dwarf from the link"));
        }
        let relocation = match output {
            OutputKind::Executable => Relocation::Static,
            OutputKind::PositionIndependentExecutable | OutputKind::SharedLibrary => Relocation::Pic,
            OutputKind::Relocatable => Relocation::AsCompiled,
        };
        self.with_cache(|cache| link::Link::new(self, request, relocation, cache).run())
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
}
