//! Finding clang, and the libLLVM that its bitcode needs.

use crate::process::variable;
use ingot_bitcode::ir::Dialect;
use ingot_diagnostics::{Diagnostic, Result};
use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The first with `--start-no-unused-arguments`.
pub const OLDEST: u32 = 14;
const NEWEST: u32 = 40;

/// `$INGOT_CC`, or the newest clang on `PATH` that Ingot fully supports, or failing that the oldest of the later ones.
pub fn find() -> Result<PathBuf> {
    find_up_to(NEWEST)
}

/// As [`find`], but it passes over releases after `limit`, unless `$INGOT_CC` or a lone `clang` is one.
pub fn find_up_to(limit: u32) -> Result<PathBuf> {
    if let Some(name) = variable("INGOT_CC") {
        let error =
            Diagnostic::new(format!("INGOT_CC names {}, which is not a compiler that can be run", name.display()));
        return locate(name.as_ref()).ok_or_else(|| error.remedy("set it to the name or path of a clang").into());
    }
    let best_first = || best_first().filter(|&version| version <= limit);
    let versioned = best_first().find_map(|version| Some((version, locate(format!("clang-{version}").as_ref())?)));
    match (locate("clang".as_ref()), versioned) {
        (Some(plain), Some((version, versioned))) => {
            let rank = |version| best_first().position(|known| known == version).unwrap_or(usize::MAX);
            let is_worse = version_of(&plain).is_some_and(|own| rank(own) > rank(version));
            Ok(if is_worse { versioned } else { plain })
        }
        (Some(only), None) | (None, Some((_, only))) => Ok(only),
        (None, None) => {
            let remedy = format!("install it (clang-{} on Debian), or name it in INGOT_CC", Dialect::OLDEST.major());
            Err(Diagnostic::new(format!("cannot find clang {OLDEST} or newer on PATH")).remedy(remedy).into())
        }
    }
}

fn best_first() -> impl Iterator<Item = u32> {
    let supported = Dialect::NEWEST.major();
    (OLDEST..=supported).rev().chain(supported + 1..=NEWEST)
}

/// Its file's name or folder usually tells, which spares running it for every compile.
fn version_of(clang: &Path) -> Option<u32> {
    let file = clang.canonicalize().ok()?;
    let in_name = |path: &Path, prefix| major(path.file_name()?.to_str()?.strip_prefix(prefix)?);
    in_name(&file, "clang-").or_else(|| in_name(file.parent()?.parent()?, "llvm-")).or_else(|| {
        let output = Command::new(clang).arg("-dumpversion").output().ok()?;
        major(str::from_utf8(&output.stdout).ok()?)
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

/// The libLLVM that was installed with this clang, if it is newer than Ingot's oldest dialect. Ingot would not find it
/// outside the system's folders.
pub fn newer_llvm(clang: &Path) -> Option<PathBuf> {
    let clang = clang.canonicalize().ok()?;
    let version = major(clang.file_name()?.to_str()?.strip_prefix("clang-")?)?;
    if version <= Dialect::OLDEST.major() {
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
