//! What ld64's command line can ask for.

mod parse;
mod state;
mod table;
mod values;

pub use parse::is_selected;

use crate::target::{Cpu, Version};
use std::ffi::OsString;
use std::path::PathBuf;

pub type Name = Vec<u8>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    #[default]
    Link,
    PrintHelp,
    PrintVersion,
    PrintVersionAndLink,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Executable,
    Dylib,
    Bundle,
}

/// What becomes of a symbol that nothing defines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Undefined {
    #[default]
    Error,
    Warn,
    LookUp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Path(PathBuf),
    Library(OsString),
    Framework(OsString),
}

/// How an input takes part. Each applies to archives or to dylibs, and is ignored for the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Normal,
    ForceLoad,
    Hidden,
    Weak,
    Needed,
    Reexport,
    Upward,
    BundleLoader,
    /// Only an object's `LC_LINKER_OPTION` or another dylib names it, so it is linked only if used.
    Implicit,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SectionName {
    pub segment: Name,
    pub section: Name,
}

#[derive(Debug, Default)]
pub struct Options {
    pub task: Task,
    pub output: PathBuf,
    pub threads: Option<usize>,
    pub time: bool,
    pub error_limit: usize,
    /// For the optimizer, without leading dashes.
    pub lto_arguments: Vec<String>,

    pub(crate) cpu: Cpu,
    pub(crate) minimum_os: Version,
    pub(crate) sdk: Version,
    pub(crate) kind: Kind,

    pub(crate) inputs: Vec<(Source, Mode)>,
    pub(crate) library_paths: Vec<PathBuf>,
    pub(crate) framework_paths: Vec<PathBuf>,
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) no_default_paths: bool,
    pub(crate) dylibs_first: bool,
    pub(crate) all_load: bool,
    pub(crate) load_objc: bool,
    pub(crate) no_implicit_dylibs: bool,
    pub(crate) no_auto_link: bool,
    pub(crate) no_rlib_lto: bool,

    pub(crate) entry: Option<Name>,
    pub(crate) required: Vec<Name>,
    pub(crate) may_be_undefined: Vec<Name>,
    pub(crate) undefined: Undefined,
    /// Each is the existing name, then the new one.
    pub(crate) aliases: Vec<(Name, Name)>,
    /// If given, nothing else is exported.
    pub(crate) exported: Option<Vec<Name>>,
    pub(crate) unexported: Vec<Name>,
    pub(crate) export_dynamic: bool,
    pub(crate) flat_namespace: bool,

    pub(crate) install_name: Option<Name>,
    pub(crate) final_output: Option<Name>,
    pub(crate) current_version: Version,
    pub(crate) compatibility_version: Version,
    pub(crate) umbrella: Option<Name>,
    pub(crate) run_paths: Vec<Name>,
    pub(crate) application_extension: bool,

    pub(crate) dead_strip: bool,
    pub(crate) dead_strip_dylibs: bool,
    pub(crate) chained_fixups: bool,
    pub(crate) bind_at_load: bool,
    pub(crate) data_const: bool,
    pub(crate) no_pie: bool,
    pub(crate) no_literal_merging: bool,
    pub(crate) sign: bool,
    pub(crate) no_uuid: bool,
    pub(crate) no_function_starts: bool,
    pub(crate) no_data_in_code: bool,
    pub(crate) header_padding: u64,
    pub(crate) pad_for_install_names: bool,
    pub(crate) page_zero_size: u64,
    pub(crate) stack_size: u64,
    pub(crate) order: Vec<Name>,
    /// Each has the contents of a file, or none.
    pub(crate) created_sections: Vec<(SectionName, Option<PathBuf>)>,
    pub(crate) section_alignments: Vec<(SectionName, u8)>,
    pub(crate) renamed_sections: Vec<(SectionName, SectionName)>,
    pub(crate) renamed_segments: Vec<(Name, Name)>,
    /// Each is a segment's name, and its greatest and first protection.
    pub(crate) protections: Vec<(Name, u32, u32)>,

    pub(crate) strip_debug: bool,
    pub(crate) strip_locals: bool,
    pub(crate) lto_object_path: Option<PathBuf>,
    pub(crate) object_path_prefix: Option<PathBuf>,
    pub(crate) swift_modules: Vec<Name>,

    pub(crate) map: Option<PathBuf>,
    pub(crate) dependency_info: Option<PathBuf>,
    pub(crate) trace: bool,
    pub(crate) why_load: bool,
    pub(crate) no_warnings: bool,
    pub(crate) fatal_warnings: bool,
}

impl Options {
    /// Where the program starts, if it is one.
    pub(crate) fn entry_name(&self) -> Option<&[u8]> {
        (self.kind == Kind::Executable).then(|| self.entry.as_deref().unwrap_or(b"_main"))
    }

    /// The path under which the output will be known.
    pub(crate) fn final_name(&self) -> &[u8] {
        self.final_output.as_deref().unwrap_or(self.output.as_os_str().as_encoded_bytes())
    }
}
