//! libLLVM as a link's code generator. The library is identified by its file, and loaded only when something has to be
//! compiled, so a link that the cache answers never pays for it.

use crate::invocation::{CodeModel, Invocation, OptLevel};
use crate::llvm::Llvm;
use crate::option_files::{self, NamedFile};
use crate::options::Options;
use crate::prepare;
use crate::release::{self, Needs};
use ingot_codegen::{CodeGenerator, Compiled, Identity, Job, Key, Level, Partition, Prepared, Settings, WorkerSetup};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_lto_interface::Input;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The end of the header of an ELF note that holds a build id.
const BUILD_ID_NOTE: &[u8] = b"\x03\0\0\0GNU\0";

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
    loaded: OnceLock<Result<Llvm>>,
}

/// All that decides what becomes of a job, and so all that a worker is sent.
#[derive(Serialize, Deserialize)]
struct State {
    settings: Settings,
    minimum_version: u32,
    command_line: Vec<String>,
    files: Vec<NamedFile>,
}

impl<'a> LlvmGenerator<'a> {
    /// For a link of these inputs, whose versions decide which libLLVM will do.
    pub fn new(settings: Settings, options: Options, inputs: &[Input<'_>], reporter: &'a Reporter) -> Self {
        let needs = Needs::of(inputs);
        let is_x86 = inputs.iter().all(|input| input.table.triple.starts_with("x86_64"));
        let command_line = options.command_line(&settings, needs.is_all_modelled, is_x86);
        let file_versions = option_files::versions(&command_line);
        let files = option_files::named_by(&command_line);
        let state = State { settings, minimum_version: needs.minimum_major, command_line, files };
        Self { reason_for_version: needs.reason, ..Self::with_state(state, options, file_versions, reporter) }
    }

    /// The generator that a link's [`WorkerSetup::state`] describes, or `None` if these bytes are no such thing.
    pub fn for_worker(state: &[u8], library: Option<PathBuf>, reporter: &'a Reporter) -> Option<Self> {
        let state: State = postcard::from_bytes(state).ok()?;
        let file_versions = option_files::versions(&state.command_line);
        Some(Self::with_state(state, Options { library, arguments: Vec::new() }, file_versions, reporter))
    }

    fn with_state(state: State, options: Options, file_versions: Key, reporter: &'a Reporter) -> Self {
        let options_key = Key::of((&state.settings, &state.command_line, &state.files, &options.arguments));
        Self {
            options,
            state,
            options_key,
            file_versions,
            reason_for_version: None,
            reporter,
            file: OnceLock::new(),
            loaded: OnceLock::new(),
        }
    }

    /// In a worker: a file that LLVM's command line names, and that is not here as the link saw it.
    pub fn differing_file(&self) -> Option<String> {
        let there = &self.state.files;
        let here = option_files::named_by(&self.state.command_line);
        let differing = there.iter().chain(&here).find(|file| !here.contains(file) || !there.contains(file))?;
        Some(differing.path.clone())
    }

    /// Stands for all but the library and the input that decides what [`Llvm::upgrade`] returns.
    pub fn command_line_key(&self) -> Key {
        Key::of((&self.state.command_line, &self.state.files))
    }

    /// The library, loaded on first use.
    pub fn library(&self) -> Result<&Llvm> {
        let loaded = self.loaded.get_or_init(|| self.reporter.phase("load libLLVM", || self.load()));
        loaded.as_ref().map_err(Clone::clone)
    }

    fn load(&self) -> Result<Llvm> {
        // Options hold for the whole process, where another part of the link may be compiling under the same ones.
        static APPLIED: Mutex<Vec<Vec<String>>> = Mutex::new(Vec::new());
        let mut applied = APPLIED.lock().unwrap_or_else(PoisonError::into_inner);
        let command_line = &self.state.command_line;
        let arguments = if applied.contains(command_line) { &[][..] } else { command_line };
        match Llvm::load(self.options.library.as_deref(), self.state.minimum_version, arguments) {
            Ok(llvm) => {
                applied.push(arguments.to_vec());
                Ok(llvm)
            }
            Err(mut error) => {
                for diagnostic in &mut error.0 {
                    diagnostic.places.extend(self.reason_for_version.clone());
                }
                Err(error)
            }
        }
    }

    /// The file that is loaded, or else the one that will be tried first.
    fn locate(&self) -> Option<PathBuf> {
        match self.loaded.get() {
            Some(Ok(llvm)) => Some(llvm.path().to_owned()),
            _ => Llvm::locate(self.options.library.as_deref(), self.state.minimum_version),
        }
    }

    /// The same on every machine with this build of libLLVM, wherever it is installed.
    fn library_key(&self) -> Option<Key> {
        let file = self.file.get_or_init(|| {
            let path = self.locate()?;
            // The system looks for a bare name in places of its own.
            if path.parent()?.as_os_str().is_empty() {
                return None;
            }
            let key = hash_library(&path).ok()?;
            Some((path, key))
        });
        let (path, key) = file.as_ref()?;
        match self.loaded.get() {
            // The first choice has turned out not to load.
            Some(Ok(llvm)) if llvm.path() != path => None,
            _ => Some(*key),
        }
    }

    /// The file's name usually tells, which spares loading it.
    fn major_version(&self) -> Option<u32> {
        let path = match self.file.get() {
            Some(Some((path, _))) => Some(path.clone()),
            _ => self.locate(),
        };
        match path.as_deref().and_then(major_in_name) {
            Some(major) => Some(major),
            None => Some(self.library().ok()?.version().major),
        }
    }
}

impl CodeGenerator for LlvmGenerator<'_> {
    fn identity(&self) -> std::result::Result<Identity, &'static str> {
        let State { files, command_line, .. } = &self.state;
        if files.iter().any(|file| file.contents.is_none())
            || option_files::versions(command_line) != self.file_versions
        {
            return Err("a file that an LLVM option names is changing, or cannot be hashed");
        }
        let program = self.library_key().ok_or("libLLVM's file is not known; give its path with --llvm-library")?;
        Ok(Identity { program, options: self.options_key })
    }

    fn prepare(&self, mut partition: Partition<'_>) -> Prepared {
        // LLVM's options can change the form of DWARF, or print line numbers.
        partition.allows_placeholders &= self.options.arguments.is_empty();
        prepare::partition(partition, self.state.settings.level)
    }

    fn prepare_unmodelled(&self, bitcode: &[u8]) -> Result<Job> {
        Ok(prepare::unmodelled(bitcode, self.state.settings.level))
    }

    fn code_extension(&self) -> &'static str {
        "bc"
    }

    fn start(&self) -> Result<()> {
        self.library()?;
        Ok(())
    }

    fn compile(&self, name: &str, job: &Job) -> Result<Compiled> {
        let Settings { cpu, features, relocation, level, verify } = &self.state.settings;
        let stages = prepare::stages_of(job).ok_or_else(|| Diagnostic::new(format!("{name} is no job for libLLVM")))?;
        let opt_level = match level {
            Level::O0 => OptLevel::O0,
            Level::O1 => OptLevel::O1,
            Level::O2 | Level::Os => OptLevel::O2,
            Level::O3 => OptLevel::O3,
        };
        self.library()?.compile(&Invocation {
            name,
            bitcode: &job.code,
            cpu,
            features,
            relocation: *relocation,
            code_model: CodeModel::Default,
            opt_level,
            fast_isel: matches!(level, Level::O0 | Level::O1),
            verify: *verify,
            stages: &stages,
        })
    }

    fn can_share_types(&self) -> bool {
        !self.options.change_dwarf() && self.major_version().is_some_and(release::can_share_types)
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

/// Reads no further than a build id, which is a hash of the rest.
fn hash_library(path: &Path) -> io::Result<Key> {
    let mut file = File::open(path)?;
    let mut block = Vec::new();
    file.by_ref().take(4096).read_to_end(&mut block)?;
    let mut key = Key::of((file.metadata()?.len(), Key::of_bytes(&block)));
    if block.windows(BUILD_ID_NOTE.len()).any(|window| window == BUILD_ID_NOTE) {
        return Ok(key);
    }
    while !block.is_empty() {
        block.clear();
        file.by_ref().take(256 << 10).read_to_end(&mut block)?;
        key = Key::of((key, Key::of_bytes(&block)));
    }
    Ok(key)
}
