//! Finds the libLLVM that was installed with a clang outside the system's folders.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// A wrapper script or another linker may stand between clang and Ingot.
const MAX_ANCESTORS: usize = 6;

/// The programs named `clang*` among this process's ancestors, nearest first.
pub fn calling_clangs() -> Vec<PathBuf> {
    let ancestors = std::iter::successors(Some(std::os::unix::process::parent_id()), |&process| parent_of(process));
    let programs =
        ancestors.take(MAX_ANCESTORS).filter_map(|process| fs::read_link(format!("/proc/{process}/exe")).ok());
    programs.filter(|path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"clang"))).collect()
}

fn parent_of(process: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
}

/// The library of this release beside one of these clangs, or else beside its clang on `PATH`.
pub fn library(clangs: &[PathBuf], major: u32) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path =
        env::split_paths(&path).filter_map(|folder| folder.join(format!("clang-{major}")).canonicalize().ok());
    clangs.iter().cloned().chain(on_path).find_map(|clang| beside(&clang, major))
}

fn beside(clang: &Path, major: u32) -> Option<PathBuf> {
    let prefix = clang.parent()?.parent()?;
    let names = [format!("libLLVM.so.{major}.1"), format!("libLLVM-{major}.so"), format!("libLLVM-{major}.dylib")];
    let mut paths =
        ["lib", "lib64"].into_iter().flat_map(|folder| names.iter().map(move |name| prefix.join(folder).join(name)));
    paths.find(|path| path.is_file())
}
