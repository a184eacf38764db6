//! libLLVM as a link's code generator. The library is identified by its file, and loaded only when something has to be
//! compiled, so a link that the cache answers never pays for it.

use crate::context_profile;
use crate::invocation::{CodeModel, Invocation, OptLevel};
use crate::library::Search;
use crate::library_hash::{HashStore, hash_library};
use crate::llvm::Llvm;
use crate::option_files::{self, NamedFile};
use crate::options::Options;
use crate::prepare;
use crate::release::{self, Needs};
use crate::toolchain::Wishes;
use crate::tools::Tools;
use crate::worker::Setup;
use ingot_codegen::{CodeGenerator, Compiled, Identity, Job, Key, Level, Partition, Prepared, Settings, WorkerSetup};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_lto_interface::Input;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tempfile::NamedTempFile;

pub struct LlvmGenerator<'a> {
    options: Options,
    state: State,
    /// The hash of `state` and of the user's own arguments.
    options_key: Key,
    /// Those of the files that the command line names, from before they were hashed.
    file_versions: Key,
    /// Why a libLLVM newer than Ingot's dialect is needed, if one is.
    reason_for_version: Option<String>,
    reporter: &'a Reporter,
    /// The library's path and hash.
    file: OnceLock<Option<(PathBuf, Key)>>,
    /// Whether there was no file to load when it was first looked for.
    is_missing: OnceLock<bool>,
    loaded: OnceLock<Result<Llvm>>,
    /// What libLLVM reads in the place of [`State::counts`].
    swapped_profile: OnceLock<NamedTempFile>,
    /// Present if the link needs LLVM's programs. The error says which is missing.
    tools: OnceLock<Option<std::result::Result<Tools, Diagnostic>>>,
    /// Whether jobs may have placeholders for their line numbers.
    allows_placeholders: bool,
    is_replaceable: bool,
}

/// All that decides what becomes of a job, and so all that a worker is sent.
#[derive(Serialize, Deserialize)]
struct State {
    settings: Settings,
    minimum_version: u32,
    command_line: Vec<String>,
    wishes: Wishes,
    opt_level: Option<OptLevel>,
    /// A profile that has context-sensitive counts.
    counts: Option<String>,
    files: Vec<NamedFile>,
}

impl State {
    /// Every word that may name a file.
    fn words(&self) -> Vec<String> {
        [&self.command_line[..], &self.wishes.required, &self.wishes.optional, self.counts.as_slice()].concat()
    }
}

impl<'a> LlvmGenerator<'a> {
    /// For a link of these inputs, whose versions decide which libLLVM will do.
    pub fn new(settings: Settings, options: Options, inputs: &[Input<'_>], reporter: &'a Reporter) -> Self {
        let needs = Needs::of(inputs);
        let are_all_for =
            |names: &[&str]| inputs.iter().all(|input| names.iter().any(|name| input.table.triple.starts_with(name)));
        let has_descriptors = are_all_for(&["aarch64", "arm64"]);
        let mut state = State {
            command_line: options.command_line(&settings, needs.is_all_modelled, are_all_for(&["x86_64"])),
            // A GPU has no use for the host's target options.
            wishes: if are_all_for(&["nvptx", "amdgcn"]) {
                Wishes::default()
            } else {
                Wishes::of(&options, has_descriptors)
            },
            settings,
            minimum_version: needs.minimum_major,
            opt_level: options.opt_level,
            counts: options.profiles.counts(),
            files: Vec::new(),
        };
        let file_versions = option_files::versions(&state.words());
        state.files = option_files::named_by(&state.words());
        Self {
            reason_for_version: needs.reason,
            allows_placeholders: !options.need_real_lines(has_descriptors),
            is_replaceable: options.are_plain(has_descriptors),
            ..Self::with_state(state, options, file_versions, reporter)
        }
    }

    /// The generator that a link's [`WorkerSetup::state`] describes, or `None` if these bytes are no such thing.
    pub fn for_worker(state: &[u8], library: Option<PathBuf>, reporter: &'a Reporter) -> Option<Self> {
        let state: State = postcard::from_bytes(state).ok()?;
        let file_versions = option_files::versions(&state.words());
        Some(Self::with_state(state, Options { library, ..Options::default() }, file_versions, reporter))
    }

    fn with_state(state: State, options: Options, file_versions: Key, reporter: &'a Reporter) -> Self {
        let options_key = Key::of((
            &state.settings,
            &state.command_line,
            &state.wishes,
            state.opt_level,
            &options.profiles,
            &state.files,
            &options.arguments,
            options.openmp,
        ));
        Self {
            options,
            state,
            options_key,
            file_versions,
            reason_for_version: None,
            reporter,
            file: OnceLock::new(),
            is_missing: OnceLock::new(),
            loaded: OnceLock::new(),
            swapped_profile: OnceLock::new(),
            tools: OnceLock::new(),
            allows_placeholders: false,
            is_replaceable: false,
        }
    }

    /// In a worker: a file that LLVM's command line names, and that is not here as the link saw it.
    pub fn differing_file(&self) -> Option<String> {
        let there = &self.state.files;
        let here = option_files::named_by(&self.state.words());
        let differing = there.iter().chain(&here).find(|file| !here.contains(file) || !there.contains(file))?;
        Some(differing.path.clone())
    }

    /// Stands for all but the library and the input that decides what [`Llvm::upgrade`] returns.
    pub fn command_line_key(&self) -> Key {
        Key::of((&self.state.command_line, &self.state.files))
    }

    /// Whether another back end can stand in: no option asks for something that only LLVM does.
    pub fn is_replaceable(&self) -> bool {
        self.is_replaceable
    }

    /// The library, loaded on first use.
    pub fn library(&self) -> Result<&Llvm> {
        self.library_with_workers(1)
    }

    /// Frees the memory of the workers that have upgraded old inputs.
    pub fn end_idle_workers(&self) {
        if let Some(Ok(llvm)) = self.loaded.get() {
            llvm.end_idle_workers();
        }
    }

    /// The program of this name that belongs with the library.
    pub fn find_tool(&self, name: &str) -> Option<PathBuf> {
        crate::tools::find(name, &self.locate()?, self.major_version()?)
    }

    fn library_with_workers(&self, workers: usize) -> Result<&Llvm> {
        let loaded = self.loaded.get_or_init(|| self.reporter.phase("load libLLVM", || self.load(workers)));
        loaded.as_ref().map_err(Clone::clone)
    }

    fn load(&self, workers: usize) -> Result<Llvm> {
        let mut options = self.state.command_line.clone();
        if let Some(path) = &self.state.counts {
            let copy = context_profile::swapped_copy(path)?;
            options.push(format!("-pgo-test-profile-file={}", copy.path().display()));
            // Code that the instrumented link did not have has no counts, and keeps those of the first profile.
            options.push("-no-pgo-warn-mismatch".to_owned());
            self.swapped_profile.get_or_init(|| copy);
        }
        let setup = Setup { search: self.search(), options, prints_remarks: self.options.remarks.are_printed() };
        Llvm::start(setup, workers).map_err(|mut error| {
            for diagnostic in &mut error.0 {
                diagnostic.places.extend(self.reason_for_version.clone());
            }
            error
        })
    }

    fn search(&self) -> Search {
        Search::new(self.options.library.as_deref(), self.state.minimum_version)
    }

    fn tools(&self) -> Option<&std::result::Result<Tools, Diagnostic>> {
        let find = || {
            if self.state.wishes.are_none() {
                return None;
            }
            Some(self.state.wishes.find_tools(&self.locate()?, self.major_version()?))
        };
        self.tools.get_or_init(find).as_ref()
    }

    /// The same on every machine with these builds of the tools.
    fn tools_key(&self) -> std::result::Result<Option<Key>, &'static str> {
        match self.tools() {
            None => Ok(None),
            Some(Ok(tools)) => Ok(Some(hash_library(&tools.llc, None).map_err(|_| "llc cannot be read")?)),
            // The warning must be seen again.
            Some(Err(_)) => Err("one of LLVM's programs is missing"),
        }
    }

    /// The file that is loaded, or else the one that will be tried first.
    fn locate(&self) -> Option<PathBuf> {
        match self.loaded.get() {
            Some(Ok(llvm)) => Some(llvm.path().to_owned()),
            _ => self.search().locate(),
        }
    }

    /// The same on every machine with this build of libLLVM, wherever it is installed. Only the first call hashes it.
    pub fn library_key(&self, store: Option<&dyn HashStore>) -> Option<Key> {
        let file = self.file.get_or_init(|| {
            let path = self.locate()?;
            // The system looks for a bare name in places of its own.
            if path.parent()?.as_os_str().is_empty() {
                return None;
            }
            let key = hash_library(&path, store).ok()?;
            Some((path, key))
        });
        let (path, key) = file.as_ref()?;
        match self.loaded.get() {
            // The first choice has turned out not to load.
            Some(Ok(llvm)) if llvm.path() != path => None,
            _ => Some(*key),
        }
    }

    /// Whether there is no library. A link that needs none can still go on, and nothing that it makes depends on one.
    fn is_absent(&self) -> bool {
        // The system looks for a bare name in places of its own.
        let is_missing = |path: PathBuf| path.parent().is_some_and(|it| !it.as_os_str().is_empty()) && !path.exists();
        let is_known = matches!(self.file.get(), Some(Some(_))) || matches!(self.loaded.get(), Some(Ok(_)));
        !is_known && *self.is_missing.get_or_init(|| self.locate().is_none_or(is_missing))
    }

    /// The file's name usually tells, which spares loading it.
    fn major_version(&self) -> Option<u32> {
        let path = match self.file.get() {
            Some(Some((path, _))) => Some(path.clone()),
            _ => self.locate(),
        };
        let major_of = |path: PathBuf| major_in_name(&path).or_else(|| major_in_name(&path.canonicalize().ok()?));
        match path.and_then(major_of) {
            Some(major) => Some(major),
            None => Some(self.library().ok()?.version().major),
        }
    }
}

impl CodeGenerator for LlvmGenerator<'_> {
    fn identity(&self) -> std::result::Result<Identity, &'static str> {
        if self.options.remarks.are_wanted() {
            return Err("remarks are made anew in each link");
        }
        if self.state.files.iter().any(|file| file.contents.is_none())
            || option_files::versions(&self.state.words()) != self.file_versions
        {
            return Err("a file that an LLVM option names is changing, or cannot be hashed");
        }
        let program = self.library_key(None);
        if program.is_none() && !self.is_absent() {
            return Err("libLLVM's file is not known; give its path with --llvm-library");
        }
        Ok(Identity { program: Key::of((program, self.tools_key()?)), options: self.options_key })
    }

    fn prepare(&self, mut partition: Partition<'_>) -> Prepared {
        partition.allows_placeholders &= self.allows_placeholders;
        if partition.header.is_for_gpu() {
            let openmp = self.options.openmp.and_then(|openmp| openmp.for_library(self.major_version()));
            return prepare::gpu_program(partition, &self.state.settings, openmp);
        }
        let first = self.options.profiles.stages(self.state.counts.is_some());
        prepare::partition(partition, self.state.settings.level, &first)
    }

    fn prepare_unmodelled(&self, bitcode: &[u8]) -> Result<Job> {
        Ok(prepare::unmodelled(bitcode, self.state.settings.level))
    }

    fn code_extension(&self) -> &'static str {
        "bc"
    }

    fn start(&self, threads: usize) -> Result<()> {
        self.library_with_workers(threads)?;
        if let Some(Err(problem)) = self.tools() {
            self.reporter.warn(&self.state.wishes.do_without(problem.clone())?);
        }
        Ok(())
    }

    fn compile(&self, name: &str, job: &Job) -> Result<Compiled> {
        let Settings { cpu, features, relocation, level, verify } = &self.state.settings;
        let recipe = prepare::recipe_of(job).ok_or_else(|| Diagnostic::new(format!("{name} is no job for libLLVM")))?;
        let opt_level = match level {
            Level::O0 => OptLevel::O0,
            Level::O1 => OptLevel::O1,
            Level::O2 | Level::Os => OptLevel::O2,
            Level::O3 => OptLevel::O3,
        };
        let mut tools = self.tools().and_then(|tools| tools.clone().ok());
        if let Some(tools) = &mut tools {
            // A name that follows the contents lets the cache keep the object when partitions are renumbered.
            tools.dwo_name = self.state.wishes.dwo_prefix.as_ref().map(|prefix| format!("{prefix}{}.dwo", job.key()));
        }
        let invocation = Invocation {
            name,
            bitcode: &job.code,
            cpu,
            features,
            relocation: *relocation,
            code_model: CodeModel::Default,
            opt_level: self.state.opt_level.unwrap_or(opt_level),
            fast_isel: self.state.opt_level.unwrap_or(opt_level) <= OptLevel::O1,
            // `llc` would reject an option that its release lacks.
            is_for_flash: recipe.is_for_flash && tools.is_none() && *level != Level::O0,
            verify: *verify,
            stages: &recipe.stages,
        };
        self.library()?.compile_with_tools(&invocation, tools)
    }

    fn can_share_types(&self) -> bool {
        !self.options.change_dwarf() && (self.is_absent() || self.major_version().is_some_and(release::can_share_types))
    }

    fn worker_setup(&self) -> Option<WorkerSetup> {
        let state = postcard::to_allocvec(&self.state).ok()?;
        let files = self.state.files.iter().map(|file| file.path.clone()).collect();
        Some(WorkerSetup { state, files })
    }
}

/// The 22 of `libLLVM.so.22.1` or `libLLVM-22.so`.
fn major_in_name(library: &Path) -> Option<u32> {
    let name = library.file_name()?.to_str()?;
    let version = name.strip_prefix("libLLVM.so.").or_else(|| name.strip_prefix("libLLVM-"))?;
    version.split(['.', '-']).next()?.parse().ok()
}
