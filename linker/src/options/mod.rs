//! What the command line asks for. `table` lists the options, `parse` applies the GNU spelling rules to them.

mod keywords;
mod parse;
mod table;
mod values;

pub(crate) use values::number;

use crate::lto::OutputKind;
use crate::machine::Machine;
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use std::ffi::OsString;
use std::path::PathBuf;

/// What the caller should do with a parsed command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    #[default]
    Link,
    PrintVersion,
    /// `-v` with inputs.
    PrintVersionAndLink,
    PrintHelp,
}

#[derive(Debug, Default)]
pub struct Options {
    pub task: Task,
    pub output: PathBuf,
    pub threads: Option<usize>,
    pub time: bool,
    /// How many errors to show; zero means all.
    pub error_limit: usize,
    /// The options meant for the optimizer, in order, as `name` or `name=value` without leading dashes.
    pub lto_arguments: Vec<String>,
    /// The process ends after the link, so freeing memory would only waste time.
    pub exit_follows: bool,

    pub(crate) machine: Option<Machine>,
    pub(crate) inputs: Vec<InputSpec>,
    pub(crate) library_paths: Vec<PathBuf>,
    pub(crate) sysroot: Option<PathBuf>,
    pub(crate) dependent_libraries: bool,
    pub(crate) fat_lto_objects: bool,
    pub(crate) rlib_lto: bool,

    pub(crate) entry: Option<Vec<u8>>,
    pub(crate) init: Vec<u8>,
    pub(crate) fini: Vec<u8>,
    pub(crate) undefined: Vec<Vec<u8>>,
    pub(crate) required: Vec<Vec<u8>>,
    pub(crate) wrapped: Vec<Vec<u8>>,
    pub(crate) assignments: Vec<Assignment>,
    pub(crate) allow_multiple_definitions: bool,
    /// Whether objects may leave names undefined; by default only those of a shared library may.
    pub(crate) allow_undefined: Option<bool>,
    /// The same for the names that shared libraries need.
    pub(crate) allow_library_undefined: Option<bool>,
    pub(crate) warn_unresolved: bool,

    pub(crate) export_dynamic: bool,
    pub(crate) exported_patterns: Vec<Vec<u8>>,
    pub(crate) dynamic_lists: Vec<PathBuf>,
    pub(crate) version_scripts: Vec<PathBuf>,
    pub(crate) allow_undefined_version: bool,
    pub(crate) excluded_libraries: Vec<Vec<u8>>,
    pub(crate) symbolic: Symbolic,

    pub(crate) shared: bool,
    pub(crate) pie: bool,
    pub(crate) interpreter: Option<Vec<u8>>,
    pub(crate) no_interpreter: bool,
    pub(crate) soname: Option<Vec<u8>>,
    pub(crate) run_paths: Vec<Vec<u8>>,
    pub(crate) new_dynamic_tags: bool,
    pub(crate) dynamic_flags: u32,
    pub(crate) dynamic_flags_1: u32,
    pub(crate) gnu_hash: bool,
    pub(crate) sysv_hash: bool,
    pub(crate) bind_now: bool,
    pub(crate) relro: bool,
    pub(crate) pack_relative_relocations: bool,
    pub(crate) text_relocations: bool,
    pub(crate) copy_relocations: bool,
    pub(crate) relax: bool,

    pub(crate) gc_sections: bool,
    pub(crate) start_stop_gc: bool,
    pub(crate) folding: Option<Folding>,
    pub(crate) strip: Strip,
    pub(crate) discard: Discard,
    pub(crate) build_id: BuildId,
    pub(crate) eh_frame_header: bool,
    pub(crate) executable_stack: bool,
    pub(crate) stack_size: u64,
    pub(crate) separate_code: bool,
    pub(crate) max_page_size: Option<u64>,
    pub(crate) common_page_size: Option<u64>,
    pub(crate) image_base: Option<u64>,
    /// Bits of the processor's feature property to claim even where an input does not, and never to claim.
    pub(crate) forced_features: u32,
    pub(crate) denied_features: u32,
    /// Bits of that property whose absence from an input is reported, each with its name.
    pub(crate) feature_reports: Vec<(u32, &'static str, Severity)>,
    pub(crate) signed_plt: bool,
    pub(crate) fix_erratum_843419: bool,

    pub(crate) fatal_warnings: bool,
    pub(crate) trace: bool,
    pub(crate) traced_symbols: Vec<Vec<u8>>,
    pub(crate) print_gc_sections: bool,
    pub(crate) print_icf_sections: bool,
    /// Where the link map goes; `-` is standard output.
    pub(crate) map: Option<PathBuf>,
    pub(crate) dependency_file: Option<PathBuf>,
}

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
}

/// The options that apply to the inputs after them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputMode {
    pub as_needed: bool,
    pub static_only: bool,
    pub whole_archive: bool,
    /// Between `--start-lib` and `--end-lib`, objects behave as archive members.
    pub lazy: bool,
}

/// `--defsym name=base+offset`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub name: Vec<u8>,
    pub base: Option<Vec<u8>>,
    pub offset: u64,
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
            Self::Warning => problems.iter().for_each(|problem| reporter.warn(problem)),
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

impl Options {
    /// Parses the arguments that follow the command's name.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Self> {
        parse::parse(ingot_files::response::expand(arguments)?)
    }

    /// The text that `--help` prints, given the usage and meaning of each option that the optimizer interprets.
    pub fn help(optimizer_options: &[(&str, &str)]) -> String {
        table::help(optimizer_options)
    }

    fn initial() -> Self {
        Self {
            output: "a.out".into(),
            error_limit: 20,
            dependent_libraries: true,
            rlib_lto: true,
            init: b"_init".into(),
            fini: b"_fini".into(),
            new_dynamic_tags: true,
            gnu_hash: true,
            sysv_hash: true,
            relro: true,
            copy_relocations: true,
            relax: true,
            ..Self::default()
        }
    }

    pub(crate) fn output_kind(&self) -> OutputKind {
        match (self.shared, self.pie) {
            (true, _) => OutputKind::SharedLibrary,
            (false, true) => OutputKind::PositionIndependentExecutable,
            (false, false) => OutputKind::Executable,
        }
    }

    pub(crate) fn is_position_independent(&self) -> bool {
        self.shared || self.pie
    }

    pub(crate) fn entry_name(&self) -> Option<&[u8]> {
        self.entry.as_deref().or((!self.shared).then_some(b"_start"))
    }

    /// Drops a large value, unless the end of the process is about to do that faster.
    pub(crate) fn release<T>(&self, value: T) {
        if self.exit_follows {
            std::mem::forget(value);
        }
    }
}
