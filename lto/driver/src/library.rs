//! The libLLVM of one link: identified by its file, and loaded only when something has to be compiled.

use crate::key::Key;
use ingot_bitcode::read::DIALECT;
use ingot_diagnostics::{Reporter, Result};
use ingot_llvm::Llvm;
use ingot_passes::{Config, Input, Request};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The end of the header of an ELF note that holds a build id.
const BUILD_ID_NOTE: &[u8] = b"\x03\0\0\0GNU\0";

pub struct Library<'a> {
    config: &'a Config,
    reporter: &'a Reporter,
    /// The input that needs the newest libLLVM, if that is newer than Ingot's dialect.
    newest: Option<&'a Input<'a>>,
    pub options: Vec<String>,
    identity: OnceLock<Option<(PathBuf, Key)>>,
    loaded: OnceLock<Result<Llvm>>,
}

impl<'a> Library<'a> {
    pub fn new(request: &'a Request<'a>, config: &'a Config, reporter: &'a Reporter) -> Self {
        let newer = request.inputs.iter().filter(|input| input.table.llvm_version() > Some(DIALECT));
        let is_all_ours = request.inputs.iter().all(|input| input.table.llvm_version() == Some(DIALECT));
        let is_x86 = request.inputs.iter().all(|input| input.table.triple.starts_with("x86_64"));
        Self {
            config,
            reporter,
            newest: newer.max_by_key(|input| input.table.llvm_version()),
            options: config.llvm_arguments(is_all_ours, is_x86),
            identity: OnceLock::new(),
            loaded: OnceLock::new(),
        }
    }

    pub fn minimum_version(&self) -> u32 {
        self.newest.and_then(|input| input.table.llvm_version()).unwrap_or(DIALECT)
    }

    /// Stands for Ingot and libLLVM in keys. `None` if the library's file is not known.
    pub fn tools(&self) -> Option<Key> {
        let (path, tools) = self
            .identity
            .get_or_init(|| {
                let path = Llvm::locate(self.config.llvm_library.as_deref(), self.minimum_version())?;
                identify_tools(&path).map(|tools| (path, tools))
            })
            .as_ref()?;
        // The first choice may have turned out not to load.
        let is_in_use = !matches!(self.loaded.get(), Some(Ok(llvm)) if llvm.path() != path);
        is_in_use.then_some(*tools)
    }

    /// Whether the library is the release that Ingot's dialect comes from. Sharing types relies on the order in which
    /// that one makes debug info. The file's name usually tells, which spares loading it.
    pub fn is_of_dialect(&self) -> bool {
        let path = match self.identity.get() {
            Some(Some((path, _))) => Some(path.clone()),
            _ => Llvm::locate(self.config.llvm_library.as_deref(), self.minimum_version()),
        };
        let major = path.as_deref().and_then(major_in_name).or_else(|| Some(self.load().ok()?.version().major));
        major == Some(DIALECT)
    }

    pub fn load(&self) -> Result<&Llvm> {
        // Options hold for the whole process, where another part of the link may be compiling under the same ones.
        static APPLIED: Mutex<Vec<Vec<String>>> = Mutex::new(Vec::new());
        let load = || {
            let mut applied = APPLIED.lock().unwrap_or_else(PoisonError::into_inner);
            let options = if applied.contains(&self.options) { &[][..] } else { &self.options };
            let llvm = Llvm::load(self.config.llvm_library.as_deref(), self.minimum_version(), options)?;
            applied.push(options.to_vec());
            Ok(llvm)
        };
        self.loaded.get_or_init(|| self.reporter.phase("load libLLVM", load)).as_ref().map_err(|error| {
            let mut error = error.clone();
            let cause = self.newest.map(|input| format!("{} was written by {}", input.name, input.table.producer));
            error.0.iter_mut().for_each(|diagnostic| diagnostic.places.extend(cause.clone()));
            error
        })
    }
}

/// The 22 of `libLLVM.so.22.1` or `libLLVM-22.so`.
fn major_in_name(library: &Path) -> Option<u32> {
    let name = library.file_name()?.to_str()?;
    let version = name.strip_prefix("libLLVM.so.").or_else(|| name.strip_prefix("libLLVM-"))?;
    version.split(['.', '-']).next()?.parse().ok()
}

/// The same on every machine with these builds of Ingot and libLLVM, wherever they are installed.
pub fn identify_tools(library: &Path) -> Option<Key> {
    // The system looks for a bare name in places of its own.
    library.parent().filter(|folder| !folder.as_os_str().is_empty())?;
    Some(Key::of((Key::of_ingot(), hash_library(library).ok()?)))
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
