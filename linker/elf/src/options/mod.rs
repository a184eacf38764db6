//! What the command line asks for. `table` lists the options, `parse` applies the GNU spelling rules to them.

mod handlers;
mod keywords;
mod kinds;
mod parse;
mod state;
mod stored;
mod table;
mod values;

pub use kinds::{BuildId, Compression, Discard, Folding, InputMode, Severity, Source, Strip, Symbolic};
pub use parse::find_option;
pub use stored::{check_storable, replay_arguments, stored_options};

use crate::script::Sort;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::Machine;
use ingot_lto_interface::OutputKind;
use kinds::{ExplainOptions, InputSpec};
use std::path::PathBuf;

/// What the caller should do with a parsed command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    #[default]
    Link,
    PrintVersion,
    /// `-v` without inputs.
    AnnounceVersion,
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

    /// `-o` was given, and so overrides a script's `OUTPUT`.
    pub(crate) names_output: bool,
    pub(crate) machine: Option<Machine>,
    pub(crate) default_script: Option<PathBuf>,
    /// Globs, each with the file to read in place of an input that matches.
    pub(crate) remapped_inputs: Vec<(Vec<u8>, PathBuf)>,
    /// The folders of `-rpath-link`.
    pub(crate) link_run_paths: Vec<Vec<u8>>,
    pub(crate) inputs: Vec<InputSpec>,
    pub(crate) library_paths: Vec<PathBuf>,
    pub(crate) sysroot: Option<PathBuf>,
    pub(crate) dependent_libraries: bool,
    pub(crate) fat_lto_objects: bool,
    pub(crate) rlib_lto: bool,
    pub(crate) gcc_plugin: Option<PathBuf>,

    pub(crate) entry: Option<Vec<u8>>,
    pub(crate) init: Vec<u8>,
    pub(crate) fini: Vec<u8>,
    pub(crate) undefined: Vec<Vec<u8>>,
    pub(crate) required: Vec<Vec<u8>>,
    pub(crate) wrapped: Vec<Vec<u8>>,
    pub(crate) undefined_patterns: Vec<Vec<u8>>,
    pub(crate) allow_multiple_definitions: bool,
    /// Whether objects may leave names undefined; by default only those of a shared library may.
    pub(crate) allow_undefined: Option<bool>,
    /// The same for the names that shared libraries need.
    pub(crate) allow_library_undefined: Option<bool>,
    pub(crate) warn_unresolved: bool,
    pub(crate) warn_common: bool,

    pub(crate) export_dynamic: bool,
    pub(crate) exported_patterns: Vec<Vec<u8>>,
    pub(crate) dynamic_lists: Vec<PathBuf>,
    /// What `--dynamic-list-data` and its kin add to the dynamic list: all variables, and globs of C++ names.
    pub(crate) lists_data: bool,
    pub(crate) listed_cpp_names: Vec<&'static str>,
    pub(crate) export_lists: Vec<PathBuf>,
    pub(crate) version_scripts: Vec<PathBuf>,
    pub(crate) allow_undefined_version: bool,
    pub(crate) excluded_libraries: Vec<Vec<u8>>,
    pub(crate) symbolic: Symbolic,

    pub relocatable: bool,
    pub(crate) define_commons: bool,
    pub(crate) dissolve_groups: bool,
    /// `--unique` alone, and the globs given with it.
    pub(crate) unique_orphans: bool,
    pub(crate) unique_sections: Vec<Vec<u8>>,
    pub(crate) emit_relocations: bool,
    pub(crate) binary_output: bool,
    pub(crate) shared: bool,
    pub(crate) pie: bool,
    pub(crate) interpreter: Option<Vec<u8>>,
    pub(crate) no_interpreter: bool,
    pub(crate) soname: Option<Vec<u8>>,
    /// `DT_FILTER`, `DT_AUXILIARY`, `DT_AUDIT` and `DT_DEPAUDIT` entries.
    pub(crate) filters: Vec<(u32, Vec<u8>)>,
    pub(crate) run_paths: Vec<Vec<u8>>,
    pub(crate) new_dynamic_tags: bool,
    pub(crate) dynamic_flags: u32,
    pub(crate) dynamic_flags_1: u32,
    pub(crate) spare_dynamic_tags: usize,
    pub(crate) read_only_dynamic: bool,
    pub(crate) gnu_hash: bool,
    pub(crate) sysv_hash: bool,
    pub(crate) bind_now: bool,
    pub(crate) relro: bool,
    pub(crate) pack_relative_relocations: bool,
    pub(crate) text_relocations: bool,
    pub(crate) warn_text_relocations: bool,
    pub(crate) copy_relocations: bool,
    pub(crate) relax: bool,
    pub(crate) relax_gp: bool,
    pub(crate) pic_veneer: bool,
    pub(crate) old_import_library: Option<PathBuf>,
    pub(crate) new_import_library: Option<PathBuf>,
    /// The relocations that Arm's `R_ARM_TARGET1` and `R_ARM_TARGET2` stand for, if not the usual ones.
    pub(crate) target1: Option<u32>,
    pub(crate) target2: Option<u32>,

    pub(crate) gc_sections: bool,
    pub(crate) start_stop_gc: bool,
    pub(crate) folding: Option<Folding>,
    pub(crate) never_folded: Vec<Vec<u8>>,
    pub(crate) strip: Strip,
    /// Present under `--store-bitcode`, with the side file if one is named.
    pub store_bitcode: Option<Option<PathBuf>>,
    /// The link repeats a stored one. Its user cannot mend the inputs, so checks for an author's slips do not apply.
    pub(crate) is_replay: bool,
    pub(crate) retained_symbols: Option<PathBuf>,
    pub(crate) gnu_unique: bool,
    pub(crate) dynamic_undefined_weak: bool,
    pub(crate) start_stop_visibility: u8,
    /// For debug sections.
    pub(crate) compression: Option<Compression>,
    /// For the sections that match each glob. The last match counts.
    pub(crate) compressed_sections: Vec<(Vec<u8>, Option<Compression>)>,
    pub(crate) gdb_index: bool,
    pub(crate) merge_debug_names: bool,
    pub(crate) package_metadata: Option<Vec<u8>>,
    pub(crate) discard: Discard,
    pub(crate) build_id: BuildId,
    pub(crate) eh_frame_header: bool,
    pub(crate) executable_stack: bool,
    /// Each is `None` unless an option asks for the warning or declines it.
    pub(crate) warn_executable_stack: Option<bool>,
    pub(crate) warn_rwx_segments: Option<bool>,
    pub(crate) refuse_executable_stack: bool,
    pub(crate) refuse_rwx_segments: bool,
    pub(crate) execute_only: bool,
    pub(crate) stack_size: u64,
    pub(crate) stack_segment: bool,
    pub(crate) separate_code: bool,
    pub(crate) separate_segments: bool,
    /// Constants get a segment that is not executable.
    pub(crate) read_only_segment: bool,
    /// Segments are aligned to pages; `-n` and `-N` turn that off.
    pub(crate) paged: bool,
    pub(crate) writable_code: bool,
    pub(crate) keep_text_prefixes: bool,
    pub(crate) keep_data_prefixes: bool,
    pub(crate) section_starts: Vec<(Vec<u8>, u64)>,
    pub(crate) section_sort: Option<Sort>,
    pub(crate) symbol_order: Option<PathBuf>,
    /// Globs of input sections, each with the seed of their order.
    pub(crate) shuffled_sections: Vec<(Vec<u8>, i64)>,
    pub(crate) default_symver: bool,
    pub(crate) call_graph: Option<PathBuf>,
    pub(crate) ignores_call_graph: bool,
    pub(crate) unordered_symbols: Severity,
    pub(crate) orphans: Severity,
    pub(crate) check_sections: bool,
    pub(crate) max_page_size: Option<u64>,
    pub(crate) common_page_size: Option<u64>,
    pub(crate) image_base: Option<u64>,
    /// Bits of the processor's feature property to claim even where an input does not, and never to claim.
    pub(crate) forced_features: u32,
    pub(crate) denied_features: u32,
    /// Bits of that property whose absence from an input is reported, each with its name.
    pub(crate) feature_reports: Vec<(u32, &'static str, Severity)>,
    /// The keywords of `-z` that mean something for one processor only.
    pub(crate) machine_keywords: Vec<(String, Machine)>,
    pub(crate) signed_plt: bool,
    pub(crate) ibt_plt: bool,
    pub(crate) marked_plt: bool,
    /// Bits of `GNU_PROPERTY_X86_ISA_1_NEEDED`.
    pub(crate) needed_isa: u32,
    pub(crate) fix_erratum_843419: bool,

    /// The command line, with response files expanded.
    pub(crate) words: Vec<Vec<u8>>,
    pub(crate) explain: ExplainOptions,
    pub(crate) fatal_warnings: bool,
    pub(crate) no_warnings: bool,
    pub(crate) no_demangle: bool,
    pub(crate) trace: bool,
    pub(crate) traced_symbols: Vec<Vec<u8>>,
    pub(crate) cross_references: bool,
    pub(crate) print_memory_usage: bool,
    pub(crate) print_gc_sections: bool,
    pub(crate) print_icf_sections: bool,
    /// Where the link map goes; `-` is standard output.
    pub(crate) map: Option<PathBuf>,
    pub(crate) dependency_file: Option<PathBuf>,
}

impl Options {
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
            gnu_unique: true,
            dynamic_undefined_weak: true,
            start_stop_visibility: object::elf::STV_PROTECTED,
            stack_segment: true,
            read_only_segment: true,
            paged: true,
            unordered_symbols: Severity::Warning,
            check_sections: true,
            ..Self::default()
        }
    }

    /// What the output calls itself in its version definitions.
    pub(crate) fn own_name(&self) -> &[u8] {
        self.soname.as_deref().unwrap_or(self.output.file_name().unwrap_or_default().as_encoded_bytes())
    }

    /// With one, a shared library binds to its own definitions of all that is not listed.
    pub(crate) fn has_dynamic_list(&self) -> bool {
        !self.dynamic_lists.is_empty() || self.lists_data || !self.listed_cpp_names.is_empty()
    }

    pub(crate) fn output_kind(&self) -> OutputKind {
        match (self.shared, self.pie) {
            _ if self.relocatable => OutputKind::Relocatable,
            (true, _) => OutputKind::SharedLibrary,
            (false, true) => OutputKind::PositionIndependentExecutable,
            (false, false) => OutputKind::Executable,
        }
    }

    /// Whether the output holds the relocations of its inputs.
    pub(crate) fn keeps_relocations(&self) -> bool {
        self.relocatable || self.emit_relocations
    }

    /// Settles the options that depend on each other.
    fn reconcile(&mut self) -> Result<()> {
        let conflicts = [
            (self.relocatable && self.shared, "-r and -shared"),
            (self.relocatable && self.binary_output, "-r and --oformat=binary"),
            (self.relocatable && self.folding.is_some_and(|it| it != Folding::None), "-r and --icf"),
            (self.emit_relocations && self.strip == Strip::All, "--emit-relocs and --strip-all"),
            (self.execute_only && !self.read_only_segment, "--execute-only and --no-rosegment"),
            (self.execute_only && self.writable_code, "--execute-only and -N"),
            (self.relocatable && self.gdb_index, "-r and --gdb-index"),
            (self.relocatable && self.merge_debug_names, "-r and --debug-names"),
        ];
        let conflicts = conflicts.iter().filter(|(applies, _)| *applies);
        Error::unless_empty(
            conflicts.map(|(_, pair)| Diagnostic::new(format!("{pair} cannot be used together"))).collect(),
        )?;
        if self.relocatable {
            self.pie = false;
            self.eh_frame_header = false;
            self.dependent_libraries = false;
            self.folding = Some(Folding::None);
            self.fix_erratum_843419 = false;
            if self.strip == Strip::All {
                self.strip = Strip::Debug;
            }
        }
        if matches!(self.store_bitcode, Some(Some(_))) && self.build_id == BuildId::None {
            self.build_id = values::build_id(None).unwrap_or_default();
        }
        if let Some(script) = self.default_script.take()
            && !self.inputs.iter().any(|input| matches!(input.source, Source::Script(_)))
        {
            self.inputs.push(InputSpec { source: Source::Script(script), mode: InputMode::default() });
        }
        self.relro &= self.paged;
        self.text_relocations |= self.writable_code;
        Ok(())
    }

    pub(crate) fn check_machine(&self, machine: Machine) -> Result<()> {
        if self.store_bitcode.is_some() && !matches!(machine, Machine::X86_64 | Machine::AArch64) {
            let error = Diagnostic::new(format!("--store-bitcode is not supported for {}", machine.name()));
            return Err(error.remedy("only programs for x86-64 and AArch64 can be retargeted").into());
        }
        let has_import_library = self.old_import_library.is_some() || self.new_import_library.is_some();
        if has_import_library && (machine != Machine::Arm || self.relocatable) {
            return Err(Diagnostic::new("--in-implib and --out-implib are only for linked Arm images").into());
        }
        let foreign = self.machine_keywords.iter().filter(|(_, only)| *only != machine);
        let errors =
            foreign.map(|(keyword, only)| Diagnostic::new(format!("-z {keyword} is only for {}", only.name())));
        Error::unless_empty(errors.collect())
    }

    pub(crate) fn is_position_independent(&self) -> bool {
        self.shared || self.pie
    }

    pub(crate) fn has_relative_thunks(&self) -> bool {
        self.is_position_independent() || self.pic_veneer
    }

    /// Drops a large value, unless the end of the process is about to do that faster.
    pub(crate) fn release<T>(&self, value: T) {
        if self.exit_follows {
            std::mem::forget(value);
        }
    }
}
