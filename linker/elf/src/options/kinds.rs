//! The types of the options' values.

use ingot_diagnostics::{Diagnostic, Error, NameFilter, Reporter, Result};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputSpec {
    pub source: Source,
    pub mode: InputMode,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Path(PathBuf),
    /// The value of `-l`.
    Library(OsString),
    /// The value of `-T`.
    Script(PathBuf),
    /// The value of `--defsym`.
    Definition(Vec<u8>),
    /// The value of `--just-symbols`.
    SymbolsOf(PathBuf),
}

/// The options that apply to the inputs after them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputMode {
    pub as_needed: bool,
    pub static_only: bool,
    pub whole_archive: bool,
    /// Between `--start-lib` and `--end-lib`, objects behave as archive members.
    pub lazy: bool,
    /// After `-b binary`, files are plain data.
    pub raw: bool,
    /// After `--copy-dt-needed-entries`, the libraries that a shared library needs join the link too.
    pub copies_needed: bool,
}

/// Which of a shared library's own definitions its references bind to at link time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Symbolic {
    #[default]
    None,
    StrongFunctions,
    Functions,
    Strong,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    None,
    Safe,
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strip {
    #[default]
    Nothing,
    Debug,
    All,
}

/// Which local symbols stay out of `.symtab`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Discard {
    Nothing,
    #[default]
    Temporaries,
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Severity {
    #[default]
    Ignore,
    Warning,
    Error,
}

impl Severity {
    pub(crate) fn report(self, problems: Vec<Diagnostic>, reporter: &Reporter) -> Result<()> {
        match self {
            Self::Ignore => {}
            Self::Warning => {
                for problem in problems.iter() {
                    reporter.warn(problem);
                }
            }
            Self::Error => Error::unless_empty(problems)?,
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum BuildId {
    #[default]
    None,
    /// A hash of the output, of this many bytes.
    Hash(usize),
    Fixed(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compression {
    /// An `ELFCOMPRESS_` constant.
    pub format: u32,
    pub level: u8,
}

/// The options that ask for explanations.
#[derive(Debug, Default)]
pub struct ExplainOptions {
    pub why_live: NameFilter,
    pub why_extract: Option<PathBuf>,
    pub reports: Vec<PathBuf>,
    /// An empty path stands for the output's name with `.time-trace` after it.
    pub time_trace: Option<PathBuf>,
    pub reproduce: Option<PathBuf>,
}

impl ExplainOptions {
    pub fn need_graph(&self) -> bool {
        !self.why_live.is_empty() || !self.reports.is_empty()
    }

    pub fn start(&self, reporter: &Reporter) {
        if self.time_trace.is_some() || !self.reports.is_empty() {
            reporter.start_tracing();
        }
    }
}
