//! The explanations that need no graph: `--why-extract` and `--time-trace`.

use crate::options::Options;
use crate::resolve::Resolved;
use ingot_diagnostics::{Reporter, Result, demangle, trace};
use ingot_files::{print, write_file};
use std::path::Path;

/// Answers `--why-extract`, in lld's format.
pub fn write_extractions(resolved: &Resolved<'_>) -> Result<()> {
    let Some(path) = &resolved.options.explain.why_extract else { return Ok(()) };
    let mut text = String::from("reference\textracted\tsymbol\n");
    for &(user, member, symbol) in &resolved.extractions {
        let name = resolved.names[symbol].name;
        let option = if resolved.entry_name() == Some(name) { "--entry" } else { "<internal>" };
        let earlier_user = || if resolved.roots.contains(&symbol) { None } else { resolved.users_of(symbol).next() };
        let user = user.or_else(earlier_user).map_or(option, |user| resolved.files[user].name());
        text += &format!("{user}\t{}\t{}\n", resolved.files[member].name(), demangle(name));
    }
    emit(path, text.as_bytes())
}

pub fn write_time_trace(options: &Options, reporter: &Reporter) -> Result<()> {
    let Some(path) = &options.explain.time_trace else { return Ok(()) };
    let path = if path.as_os_str().is_empty() { &options.output.with_added_extension("time-trace") } else { path };
    emit(path, trace::chrome_trace(&reporter.timeline()).as_bytes())
}

pub fn emit(path: &Path, text: &[u8]) -> Result<()> {
    if path == Path::new("-") { print(text) } else { write_file(path, text) }
}
