//! `ingot setup`: the rest of an installation, which `cargo install` cannot make. It installs nothing but programs,
//! and no program whose name has a `.` or a `+`.

use crate::manual;
use clap_complete::Shell;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::{cannot_write, write_file};
use ingot_frontend::{Support, link};
use std::fs;
use std::path::{Path, PathBuf};

/// The commands that also run as `ingot-NAME`, for build systems that want one word for a tool.
const ONE_WORD_TOOLS: [&str; 5] = ["cc", "c++", "ar", "ranlib", "nm"];
/// The same under LLVM's names. Some builds tell clang by its name, and CMake takes `ingot-` for the prefix of its tools.
const LLVM_TOOLS: [&str; 6] = ["clang", "clang++", "clang-scan-deps", "llvm-ar", "llvm-ranlib", "llvm-nm"];
const OTHER_NAMES: [&str; 3] = ["ingot", "ld.ingot", "ld64.ingot"];

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "share/bash-completion/completions/ingot"),
    (Shell::Zsh, "share/zsh/site-functions/_ingot"),
    (Shell::Fish, "share/fish/vendor_completions.d/ingot.fish"),
];

/// Returns what to tell the user.
pub fn install(prefix: Option<PathBuf>, commands: &[clap::Command], support: &Support) -> Result<String> {
    let prefix = match prefix {
        Some(prefix) => prefix,
        None => own_prefix()?,
    };
    let prefix = fs::create_dir_all(&prefix)
        .and_then(|()| prefix.canonicalize())
        .map_err(|error| cannot_write(&prefix, &error))?;
    let tools = ONE_WORD_TOOLS.into_iter().chain(LLVM_TOOLS).map(|tool| format!("ingot-{tool}"));
    let names: Vec<String> = tools.chain(OTHER_NAMES.map(String::from)).collect();
    let links: Vec<PathBuf> = names.iter().map(|name| prefix.join("bin").join(name)).collect();
    let executable = Support::executable()?;
    if let Some(file) = links
        .iter()
        .find(|path| path.exists() && !path.is_symlink() && path.canonicalize().ok().as_ref() != Some(&executable))
    {
        let error = Diagnostic::new(format!("{} exists, and is not a link", file.display()));
        return Err(error.remedy("remove it, or name another prefix").into());
    }
    for path in &links {
        link(path, &prefix)?;
    }
    support.install(&prefix)?;
    for (shell, name) in COMPLETIONS {
        install_file(&prefix.join(name), &manual::completions(commands, shell))?;
    }
    install_file(&prefix.join("share/man/man1/ingot.1"), manual::page(commands).as_bytes())?;
    Ok(format!("Installed in {}: {}, the plugin, the manual and completions\n", prefix.display(), names.join(", ")))
}

fn install_file(path: &Path, contents: &[u8]) -> Result<()> {
    fs::create_dir_all(path.with_file_name("")).map_err(|error| cannot_write(path, &error))?;
    write_file(path, contents)
}

fn own_prefix() -> Result<PathBuf> {
    let executable = Support::executable()?;
    let prefix = executable.parent().filter(|folder| folder.ends_with("bin")).and_then(|folder| folder.parent());
    let error = Diagnostic::new(format!("{} is not in a folder named bin", executable.display()));
    prefix.map(PathBuf::from).ok_or_else(|| error.remedy("name a prefix, as in `ingot setup ~/.local`").into())
}
