//! Finds and opens a libLLVM that is new enough.

use crate::api::Api;
use crate::neighbours;
use ingot_diagnostics::{Diagnostic, Result};
use serde::{Deserialize, Serialize};
use std::error::Error as _;
use std::ffi::c_uint;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

/// The releases to look for by name. Old ones are here so that an error can say what is installed.
const SYSTEM_MAJORS: RangeInclusive<u32> = 11..=32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

pub struct Library {
    pub api: Api,
    pub version: Version,
    pub path: PathBuf,
}

/// What decides which library is taken.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Search {
    /// A library that the user named is never replaced by another.
    pub explicit: Option<PathBuf>,
    minimum_major: u32,
    /// The clangs that started the link.
    clangs: Vec<PathBuf>,
}

impl Search {
    pub fn new(explicit: Option<&Path>, minimum_major: u32) -> Self {
        let from_environment = env::var_os("INGOT_LLVM").filter(|path| !path.is_empty()).map(PathBuf::from);
        let explicit = explicit.map(Path::to_owned).or(from_environment);
        Self { explicit, minimum_major, clangs: neighbours::calling_clangs() }
    }

    /// The file that [`find`] will try first.
    pub fn locate(&self) -> Option<PathBuf> {
        let may_serve = |candidate: &Candidate| candidate.major.is_none_or(|major| major >= self.minimum_major);
        self.candidates().find(may_serve).map(|found| found.path)
    }

    /// The oldest come first, since a newer one may upgrade old bitcode past what Ingot can optimize.
    fn candidates(&self) -> Box<dyn Iterator<Item = Candidate> + '_> {
        if let Some(path) = &self.explicit {
            return Box::new(std::iter::once(Candidate { path: path.clone(), major: None }));
        }
        let installed = SYSTEM_MAJORS.filter_map(|major| {
            let beside_clang =
                || if major < self.minimum_major { None } else { neighbours::library(&self.clangs, major) };
            Some(Candidate { path: system_library(major).or_else(beside_clang)?, major: Some(major) })
        });
        Box::new(installed.chain(std::iter::once_with(rust_toolchain_library).flatten()))
    }
}

pub fn find(search: &Search) -> Result<Library> {
    let minimum_major = search.minimum_major;
    let mut error = Diagnostic::new(format!("cannot find libLLVM {minimum_major} or newer, which LTO needs"));
    for candidate in search.candidates() {
        match candidate.open(minimum_major) {
            Ok(library) => return Ok(library),
            Err(reason) => error = error.place(format!("{} {reason}", candidate.path.display())),
        }
    }
    let remedy = format!(
        "install it (libllvm{minimum_major} on Debian, llvm-libs on Fedora, llvm in Homebrew, \
         or a recent Rust toolchain), or name its file with --llvm-library or INGOT_LLVM"
    );
    Err(error.remedy(remedy).into())
}

struct Candidate {
    path: PathBuf,
    /// Known from the file's name, which saves loading a library only to reject it.
    major: Option<u32>,
}

impl Candidate {
    fn open(&self, minimum_major: u32) -> std::result::Result<Library, String> {
        if let Some(major) = self.major
            && major < minimum_major
        {
            return Err(format!("is version {major}"));
        }
        // SAFETY: loading runs the library's initializers, and libLLVM's only register its options.
        let library = unsafe { libloading::Library::new(&self.path) }.map_err(|error| {
            let cause = error.source().unwrap_or(&error);
            format!("cannot be loaded: {cause}")
        })?;
        // libLLVM's global state does not survive unloading.
        let library = Box::leak(Box::new(library));
        let version = version_of(library).ok_or("is older than version 16, or is not libLLVM")?;
        if version.major < minimum_major {
            return Err(format!("is version {version}"));
        }
        let api = Api::resolve(library).map_err(|function| format!("is version {version} and lacks {function}"))?;
        Ok(Library { api, version, path: self.path.clone() })
    }
}

fn version_of(library: &libloading::Library) -> Option<Version> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    let mut version = Version::default();
    // SAFETY: this is the function's type in LLVM's headers, and it only writes the three numbers.
    unsafe {
        library.get::<GetVersion>("LLVMGetVersion").ok()?(&mut version.major, &mut version.minor, &mut version.patch);
    }
    Some(version)
}

/// It is looked for by its usual names: listing `/usr/lib` would take longer.
fn system_library(major: u32) -> Option<PathBuf> {
    let paths = if cfg!(target_os = "macos") { macos_paths(major) } else { linux_paths(major) };
    paths.into_iter().find(|path| path.is_file())
}

fn linux_paths(major: u32) -> Vec<PathBuf> {
    let folders = [
        format!("/usr/lib/{}-linux-gnu", env::consts::ARCH),
        "/usr/lib64".to_owned(),
        format!("/usr/lib64/llvm{major}/lib64"),
        "/usr/lib".to_owned(),
        "/usr/local/lib".to_owned(),
    ];
    let names = [format!("libLLVM.so.{major}.1"), format!("libLLVM-{major}.so.1"), format!("libLLVM-{major}.so")];
    folders.iter().flat_map(|folder| names.iter().map(move |name| Path::new(folder).join(name))).collect()
}

/// Homebrew's, on either processor, and MacPorts'. Xcode has no libLLVM.
fn macos_paths(major: u32) -> Vec<PathBuf> {
    let homebrew = ["/opt/homebrew", "/usr/local"].into_iter().flat_map(|prefix| {
        [format!("{prefix}/opt/llvm@{major}/lib/libLLVM.dylib"), format!("{prefix}/opt/llvm/lib/libLLVM-{major}.dylib")]
    });
    homebrew.chain([format!("/opt/local/libexec/llvm-{major}/lib/libLLVM.dylib")]).map(PathBuf::from).collect()
}

fn rust_toolchain_library() -> Option<Candidate> {
    let output = Command::new("rustc").args(["--print", "sysroot"]).stderr(Stdio::null()).output().ok()?;
    if !output.status.success() {
        return None;
    }
    let sysroot = String::from_utf8(output.stdout).ok()?;
    // The `libLLVM-*.so` beside it is a linker script.
    let entries = fs::read_dir(Path::new(sysroot.trim_end()).join("lib")).ok()?;
    let is_library = |name: &str| name.starts_with("libLLVM.so.") || name == "libLLVM.dylib";
    let library = entries.flatten().find(|entry| is_library(&entry.file_name().to_string_lossy()))?;
    Some(Candidate { path: library.path(), major: None })
}
