//! Finding clang, and the libLLVM that its bitcode needs.

use crate::process::variable;
use ingot_bitcode::read::DIALECT;
use ingot_diagnostics::{Diagnostic, Result};
use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The first with `--start-no-unused-arguments`.
pub const OLDEST: u32 = 14;
const NEWEST: u32 = 40;

/// `$INGOT_CC`, or `clang`, or the versioned name whose bitcode suits Ingot best.
pub fn find() -> Result<PathBuf> {
    if let Some(name) = variable("INGOT_CC") {
        let error =
            Diagnostic::new(format!("INGOT_CC names {}, which is not a compiler that can be run", name.display()));
        return locate(name.as_ref()).ok_or_else(|| error.remedy("set it to the name or path of a clang").into());
    }
    let versions = (OLDEST..=DIALECT).rev().chain(DIALECT + 1..=NEWEST);
    let mut names = std::iter::once("clang".to_owned()).chain(versions.map(|version| format!("clang-{version}")));
    names.find_map(|name| locate(name.as_ref())).ok_or_else(|| {
        let remedy = format!("install it (clang-{DIALECT} on Debian), or name it in INGOT_CC");
        Diagnostic::new(format!("cannot find clang {OLDEST} or newer on PATH")).remedy(remedy).into()
    })
}

/// Passes over links to Ingot itself, which would run without end.
pub fn locate(name: &Path) -> Option<PathBuf> {
    let own = env::current_exe().and_then(|path| path.canonicalize()).ok();
    let is_program = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
            && path.canonicalize().ok() != own
    };
    if name.components().count() > 1 {
        let path = name.to_owned();
        return is_program(&path).then_some(path);
    }
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(is_program)
}

/// The libLLVM that was installed with this clang, if it is newer than Ingot's dialect. Ingot would not find it
/// outside the system's folders.
pub fn newer_llvm(clang: &Path) -> Option<PathBuf> {
    let clang = clang.canonicalize().ok()?;
    let version = major(clang.file_name()?.to_str()?.strip_prefix("clang-")?)?;
    if version <= DIALECT {
        return None;
    }
    let folder = clang.parent()?.with_file_name("lib");
    let names = [format!("libLLVM.so.{version}.1"), format!("libLLVM-{version}.so"), "libLLVM.dylib".to_owned()];
    names.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// The number that a version starts with.
pub fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}
