//! The folder of files through which other programs reach Ingot: the plugin, and links to `ingot` under other names.
//!
//! `ingot setup` puts it in `lib/ingot` beside the program's `bin`. Without that, it is made on demand among the
//! user's data, and not in the cache, because configured builds keep its path.

use crate::process::variable;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::{cannot_write, write_file};
use std::cell::OnceCell;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// The names by which `ingot` knows what it is to be.
pub mod names {
    pub const PROGRAM: &str = "ingot";
    pub const CC: &str = "ingot-cc";
    pub const CXX: &str = "ingot-c++";
    pub const AR: &str = "ingot-ar";
    pub const RANLIB: &str = "ingot-ranlib";
    pub const RUSTC: &str = "ingot-rustc";
    pub const RUSTDOC: &str = "ingot-rustdoc";
    pub const LINKER: &str = "ld.bfd";
    pub const PLUGIN_LINKER: &str = "ingot-plugin-ld";
}

use names::{AR, CC, CXX, LINKER, PLUGIN_LINKER, PROGRAM, RANLIB, RUSTC, RUSTDOC};

const LINKS: [&str; 9] = [PROGRAM, CC, CXX, AR, RANLIB, RUSTC, RUSTDOC, LINKER, PLUGIN_LINKER];
/// The links in the folder for `PATH`.
pub(crate) const TOOLS: [&str; 9] =
    ["ar", "ranlib", "nm", "llvm-ar", "llvm-ranlib", "llvm-nm", "llvm-cov", "llvm-profdata", "clang-scan-deps"];
const TOOLS_FOLDER: &str = "tools";
const PLUGIN: &str = "libingot-plugin.so";
const UNDER_PREFIX: &str = "lib/ingot";

pub struct Support {
    plugin: &'static [u8],
    folder: OnceCell<PathBuf>,
}

impl Support {
    /// Touches no file until one is asked for.
    pub fn new(plugin: &'static [u8]) -> Self {
        Self { plugin, folder: OnceCell::new() }
    }

    /// The real path of the running program.
    pub fn executable() -> Result<PathBuf> {
        let path = std::env::current_exe().and_then(|path| path.canonicalize());
        path.map_err(|error| Diagnostic::new(format!("cannot find Ingot's own file: {error}")).into())
    }

    /// A path under which Ingot is the linker.
    pub(crate) fn program(&self) -> Result<PathBuf> {
        let executable = Self::executable()?;
        if executable.ends_with(PROGRAM) { Ok(executable) } else { self.file(PROGRAM) }
    }

    pub fn plugin(&self) -> Result<PathBuf> {
        if self.plugin.is_empty() {
            let error =
                Diagnostic::new("this Ingot has no plugin, as it was built without a linker for shared libraries");
            return Err(error.remedy("build it on the system that runs it").into());
        }
        self.file(PLUGIN)
    }

    /// A folder with [the tools that go with the compiler](crate::tools), under their usual names.
    pub fn tools(&self) -> Result<PathBuf> {
        self.file(TOOLS_FOLDER)
    }

    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder.join(name));
        }
        let folder = self.find_or_make()?;
        Ok(self.folder.get_or_init(|| folder).join(name))
    }

    /// Writes the folder under an installation's prefix, which must be a real path.
    pub fn install(&self, prefix: &Path) -> Result<()> {
        self.fill(&prefix.join(UNDER_PREFIX), prefix)
    }

    fn find_or_make(&self) -> Result<PathBuf> {
        let executable = Self::executable()?;
        let installed = executable.ancestors().nth(2).map(|prefix| prefix.join(UNDER_PREFIX));
        if let Some(folder) = installed
            && self.is_current(&folder, &executable)
        {
            return Ok(folder);
        }
        let data = variable("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let data = data.or_else(|| Some(Path::new(&variable("HOME")?).join(".local/share"))).ok_or_else(|| {
            Diagnostic::new("there is no folder for Ingot's plugin")
                .remedy("set HOME or XDG_DATA_HOME, or run `ingot setup`")
        })?;
        let owner = twox_hash::XxHash3_64::oneshot(executable.as_os_str().as_encoded_bytes());
        let folder = data.join(format!("ingot/{owner:016x}"));
        if !self.is_current(&folder, &executable) {
            self.fill(&folder, &folder)?;
        }
        Ok(folder)
    }

    fn is_current(&self, folder: &Path, executable: &Path) -> bool {
        links_in(folder).all(|path| path.canonicalize().is_ok_and(|target| target == executable))
            && fs::read(folder.join(PLUGIN)).is_ok_and(|bytes| bytes == self.plugin)
    }

    fn fill(&self, folder: &Path, prefix: &Path) -> Result<()> {
        for path in links_in(folder) {
            link(&path, prefix)?;
        }
        write_file(&folder.join(PLUGIN), self.plugin)
    }
}

fn links_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let tools = TOOLS.map(|name| folder.join(TOOLS_FOLDER).join(name));
    LINKS.map(|name| folder.join(name)).into_iter().chain(tools)
}

/// Makes `path` a link to the running program, in one step, since parallel builds may all do so at once. If the
/// program too lies under `prefix`, the link is relative, so that the whole can be moved.
pub fn link(path: &Path, prefix: &Path) -> Result<()> {
    let executable = Support::executable()?;
    let make = || {
        let folder = path.parent().unwrap_or(prefix);
        fs::create_dir_all(folder)?;
        let target = match (executable.strip_prefix(prefix), folder.canonicalize()?.strip_prefix(prefix)) {
            (Ok(down), Ok(up)) => up.components().map(|_| Component::ParentDir).chain(down.components()).collect(),
            _ => executable.clone(),
        };
        let temporary = folder.join(format!(".ingot-{}", std::process::id()));
        let _ = fs::remove_file(&temporary);
        std::os::unix::fs::symlink(target, &temporary)?;
        let renamed = fs::rename(&temporary, path);
        if renamed.is_err() {
            let _ = fs::remove_file(&temporary);
        }
        renamed
    };
    if path == executable { Ok(()) } else { make().map_err(|error| cannot_write(path, &error)) }
}
