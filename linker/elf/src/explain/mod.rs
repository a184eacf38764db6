//! What a link can say about itself: why things are in the output, how large they are, and where its time went.
//!
//! The output format describes what it wrote as a [`Graph`]. All else here is the same for any format.

mod graph;
mod optimized;
mod report;

pub use graph::{File, Graph, Node, Relation, State, stem};

use crate::options::Options;
use crate::resolve::Resolved;
use ingot_diagnostics::{Diagnostic, NameFilter, Reporter, Result, demangle, trace};
use ingot_files::{print, write_file};
use ingot_linker_common::ids::{FileId, SymbolId};
use std::path::{Path, PathBuf};

/// The options that ask for explanations.
#[derive(Debug, Default)]
pub struct Requests {
    pub why_live: NameFilter,
    pub why_extract: Option<PathBuf>,
    pub reports: Vec<PathBuf>,
    /// An empty path stands for the output's name with `.time-trace` after it.
    pub time_trace: Option<PathBuf>,
    pub reproduce: Option<PathBuf>,
}

/// An archive member joined the link for a name, which a file needs if it is known.
pub type Extraction = (Option<FileId>, FileId, SymbolId);

impl Requests {
    pub fn need_graph(&self) -> bool {
        !self.why_live.is_empty() || !self.reports.is_empty()
    }

    pub fn start(&self, reporter: &Reporter) {
        if self.time_trace.is_some() || !self.reports.is_empty() {
            reporter.start_tracing();
        }
    }
}

/// Answers `--why-live` and writes the reports.
pub fn describe(mut graph: Graph, options: &Options, reporter: &Reporter) -> Result<()> {
    let requests = &options.explain;
    optimized::add_definitions(&mut graph, reporter.ledger());
    graph.find_reasons();
    if !requests.why_live.is_empty() {
        let answers = graph.why_live(&requests.why_live);
        if answers.is_empty() {
            reporter.warn(&Diagnostic::new(format!("--why-live: no symbol matches {}", requests.why_live)));
        }
        emit(Path::new("-"), answers.as_bytes())?;
    }
    requests.reports.iter().try_for_each(|path| emit(path, report::render(&graph, options, reporter, path).as_bytes()))
}

/// Answers `--why-extract`, in lld's format.
pub fn write_extractions(resolved: &Resolved<'_>) -> Result<()> {
    let Some(path) = &resolved.options.explain.why_extract else { return Ok(()) };
    let mut text = String::from("reference\textracted\tsymbol\n");
    for &(user, member, symbol) in &resolved.extractions {
        let name = resolved.names[symbol].name;
        let option = if resolved.entry_name() == Some(name) { "--entry" } else { "<internal>" };
        let earlier_user = || resolved.users_of(symbol).next().filter(|_| !resolved.roots.contains(&symbol));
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

fn emit(path: &Path, text: &[u8]) -> Result<()> {
    if path == Path::new("-") { print(text) } else { write_file(path, text) }
}
