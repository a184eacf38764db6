//! Every option: its names, its help and its effect. The parser, `--help` and spelling hints all read this table.

use super::handlers::*;
use super::kinds::{Discard, Severity, Source, Strip, Symbolic};
use super::state::Parser;
use super::values::{self, Outcome, choice, path};
use super::{Task, keywords};
use crate::number::parse_number;
use crate::script::Sort;
use Action::{Checked, Flag, Forward, Optional, Text, Unsupported};
use ingot_linker_common::Machine;
use object::elf;
use std::fmt::Write as _;

pub struct Spec {
    /// The names without dashes, separated by `|`, then after a space what to call the value.
    usage: &'static str,
    /// Empty for options that `--help` leaves out.
    help: &'static str,
    pub action: Action,
}

#[derive(Clone, Copy)]
pub enum Action {
    Flag(fn(&mut Parser)),
    /// Takes any value.
    Text(fn(&mut Parser, Vec<u8>)),
    /// Takes a value that may be wrong.
    Checked(fn(&mut Parser, &[u8]) -> Outcome),
    /// Takes a value only after `=`.
    Optional(fn(&mut Parser, Option<&[u8]>) -> Outcome),
    /// Takes a value, and belongs to the optimizer.
    Forward,
    /// Other linkers know it and it would change their output, so ignoring it would be wrong.
    Unsupported {
        takes_value: bool,
    },
}

impl Spec {
    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.usage.split(' ').next().unwrap_or_default().split('|')
    }

    pub fn name(&self) -> &'static str {
        self.names().next().unwrap_or_default()
    }

    pub fn needs_value(&self) -> bool {
        !matches!(self.action, Flag(_) | Optional(_) | Unsupported { takes_value: false })
    }
}

const fn spec(usage: &'static str, help: &'static str, action: Action) -> Spec {
    Spec { usage, help, action }
}

#[rustfmt::skip]
const INPUTS: &[Spec] = &[
    spec("l|library NAME", "Link libNAME.so or libNAME.a; :FILE names the file exactly", Text(|p, v| p.add_input(Source::Library(path(v).into())))),
    spec("L|library-path DIR", "Search DIR for libraries", Text(|p, v| p.options.library_paths.push(path(v)))),
    spec("sysroot DIR", "Root for paths that start with =, and for scripts inside DIR", Text(|p, v| p.options.sysroot = Some(path(v)))),
    spec("Bstatic|static|dn|non_shared", "Take only archives for later -l", Flag(|p| p.mode.static_only = true)),
    spec("Bdynamic|dy|call_shared", "Prefer shared libraries for later -l (default)", Flag(|p| p.mode.static_only = false)),
    spec("as-needed", "Depend on later shared libraries only if they are used", Flag(|p| p.mode.as_needed = true)),
    spec("no-as-needed", "", Flag(|p| p.mode.as_needed = false)),
    spec("whole-archive", "Load every member of later archives", Flag(|p| p.mode.whole_archive = true)),
    spec("no-whole-archive", "", Flag(|p| p.mode.whole_archive = false)),
    spec("copy-dt-needed-entries|add-needed", "Also link, as needed, the libraries that later shared libraries need", Flag(|p| p.mode.copies_needed = true)),
    spec("no-copy-dt-needed-entries|no-add-needed", "", Flag(|p| p.mode.copies_needed = false)),
    spec("start-lib", "Treat objects up to --end-lib as archive members", Flag(|p| p.mode.lazy = true)),
    spec("end-lib", "", Flag(|p| p.mode.lazy = false)),
    spec("push-state", "Save the settings above until --pop-state", Flag(|p| p.saved_modes.push(p.mode))),
    spec("pop-state", "", Optional(|p, _| pop_state(p))),
    spec("dependent-libraries", "", Flag(|p| p.options.dependent_libraries = true)),
    spec("no-dependent-libraries", "Ignore libraries named by #pragma comment(lib)", Flag(|p| p.options.dependent_libraries = false)),
    spec("T|script FILE", "Read a linker script", Text(|p, v| p.add_input(Source::Script(path(v))))),
    spec("default-script|dT FILE", "Read this linker script last, unless -T names one", Text(|p, v| p.options.default_script = Some(path(v)))),
    spec("rpath-link DIR", "Search DIR for the libraries that shared libraries need", Text(|p, v| p.options.link_run_paths.push(v))),
    spec("remap-inputs GLOB=FILE", "Read FILE in place of the inputs that match; /dev/null drops them", Checked(remap_inputs)),
    spec("remap-inputs-file FILE", "The same for each line of FILE", Checked(remap_inputs_file)),
    spec("b|format FORMAT", "binary: later inputs are plain data; elf: they are not", Checked(|p, v| is_binary(v).map(|raw| p.mode.raw = raw))),
    spec("m EMULATION", "Such as elf_x86_64, aarch64linux, armelf or elf32lriscv (default: as the first input)", Checked(|p, v| choice(v, Machine::EMULATIONS).map(|it| p.options.machine = Some(it)))),
];

#[rustfmt::skip]
const SYMBOLS: &[Spec] = &[
    spec("e|entry SYMBOL", "Start the program at SYMBOL or at an address (default _start)", Text(|p, v| p.options.entry = Some(v))),
    spec("init SYMBOL", "The DT_INIT function (default _init)", Text(|p, v| p.options.init = v)),
    spec("fini SYMBOL", "The DT_FINI function (default _fini)", Text(|p, v| p.options.fini = v)),
    spec("u|undefined SYMBOL", "Load and keep the definition of SYMBOL", Text(|p, v| p.options.undefined.push(v))),
    spec("require-defined SYMBOL", "The same, and fail if there is none", Text(|p, v| p.options.required.push(v))),
    spec("wrap SYMBOL", "Send uses of SYMBOL to __wrap_SYMBOL, and of __real_SYMBOL to SYMBOL", Text(|p, v| p.options.wrapped.push(v))),
    spec("undefined-glob GLOB", "Load and keep all symbols that match", Text(|p, v| p.options.undefined_patterns.push(v))),
    spec("defsym NAME=VALUE", "Define NAME by an expression of a linker script", Text(|p, v| p.add_input(Source::Definition(v)))),
    spec("just-symbols FILE", "Use the addresses of a linked file's symbols", Text(|p, v| p.add_input(Source::SymbolsOf(path(v))))),
    spec("allow-multiple-definition", "Keep the first of several definitions", Flag(|p| p.options.allow_multiple_definitions = true)),
    spec("no-allow-multiple-definition", "", Flag(|p| p.options.allow_multiple_definitions = false)),
    spec("no-undefined", "Report undefined symbols in a shared library too", Flag(|p| p.options.allow_undefined = Some(false))),
    spec("allow-shlib-undefined", "Let shared libraries need names that nothing defines", Flag(|p| p.options.allow_library_undefined = Some(true))),
    spec("no-allow-shlib-undefined", "", Flag(|p| p.options.allow_library_undefined = Some(false))),
    spec("unresolved-symbols MODE", "report-all, ignore-all, ignore-in-object-files or ignore-in-shared-libs", Checked(unresolved_symbols)),
    spec("warn-unresolved-symbols|noinhibit-exec", "Make undefined symbols warnings", Flag(|p| p.options.warn_unresolved = true)),
    spec("error-unresolved-symbols", "", Flag(|p| p.options.warn_unresolved = false)),
    spec("warn-common", "Warn when a common symbol meets another definition", Flag(|p| p.options.warn_common = true)),
    spec("no-warn-common", "", Flag(|p| p.options.warn_common = false)),
    spec("E|export-dynamic", "Export every global symbol of an executable", Flag(|p| p.options.export_dynamic = true)),
    spec("no-export-dynamic", "", Flag(|p| p.options.export_dynamic = false)),
    spec("export-dynamic-symbol GLOB", "Export matching symbols, and keep them preemptible", Text(|p, v| p.options.exported_patterns.push(v))),
    spec("dynamic-list FILE", "Export these symbols; in a shared library, bind all others locally", Text(|p, v| p.options.dynamic_lists.push(path(v)))),
    spec("dynamic-list-data", "Add all variables to the dynamic list", Flag(|p| p.options.lists_data = true)),
    spec("dynamic-list-cpp-new", "Add C++'s new and delete to it", Flag(|p| p.options.listed_cpp_names.extend(["operator new*", "operator delete*"]))),
    spec("dynamic-list-cpp-typeinfo", "Add C++'s type information to it", Flag(|p| p.options.listed_cpp_names.extend(["typeinfo for*", "typeinfo name for*"]))),
    spec("export-dynamic-symbol-list FILE", "The same as --export-dynamic-symbol for each pattern of a dynamic list", Text(|p, v| p.options.export_lists.push(path(v)))),
    spec("default-symver", "Give exports without a version one that is named after the soname", Flag(|p| p.options.default_symver = true)),
    spec("version-script FILE", "Assign versions to symbols, or make them local", Text(|p, v| p.options.version_scripts.push(path(v)))),
    spec("undefined-version", "Let a version script name symbols that are not defined", Flag(|p| p.options.allow_undefined_version = true)),
    spec("no-undefined-version", "", Flag(|p| p.options.allow_undefined_version = false)),
    spec("exclude-libs NAMES", "Export nothing from these archives, or from ALL", Text(|p, v| p.options.excluded_libraries.extend(v.split(|b| b",:".contains(b)).map(Vec::from)))),
    spec("Bsymbolic", "Bind a shared library's references to its own definitions", Flag(|p| p.options.symbolic = Symbolic::All)),
    spec("Bsymbolic-functions", "The same for functions only", Flag(|p| p.options.symbolic = Symbolic::Functions)),
    spec("Bsymbolic-non-weak", "The same for definitions that are not weak", Flag(|p| p.options.symbolic = Symbolic::Strong)),
    spec("Bsymbolic-non-weak-functions", "The same for functions that are not weak", Flag(|p| p.options.symbolic = Symbolic::StrongFunctions)),
    spec("Bgroup", "Have the loader look only in the library and those that it needs", Flag(group)),
    spec("Bno-symbolic", "", Flag(|p| p.options.symbolic = Symbolic::None)),
];

#[rustfmt::skip]
const OUTPUT: &[Spec] = &[
    spec("o|output FILE", "Write FILE (default a.out); - is standard output", Text(output)),
    spec("pie|pic-executable", "Write a position-independent executable", Flag(|p| p.options.pie = true)),
    spec("no-pie|no-pic-executable", "", Flag(|p| p.options.pie = false)),
    spec("shared|Bshareable", "Write a shared library", Flag(|p| p.options.shared = true)),
    spec("r|relocatable|i|Ur", "Write an object that can be linked again", Flag(|p| p.options.relocatable = true)),
    spec("d|dc|dp", "Allocate common symbols even with -r", Flag(|p| p.options.define_commons = true)),
    spec("force-group-allocation", "Dissolve section groups even with -r", Flag(|p| p.options.dissolve_groups = true)),
    spec("q|emit-relocs", "Keep the inputs' relocations in the output", Flag(|p| p.options.emit_relocations = true)),
    spec("oformat FORMAT", "binary: write only the bytes to be loaded", Checked(|p, v| is_binary(v).map(|raw| p.options.binary_output = raw))),
    spec("F|filter NAME", "Make the library a filter for NAME", Text(|p, v| p.options.filters.push((elf::DT_FILTER, v)))),
    spec("f|auxiliary NAME", "Let NAME override the library's definitions", Text(|p, v| p.options.filters.push((elf::DT_AUXILIARY, v)))),
    spec("audit NAME", "Have the loader use the auditing library NAME", Text(|p, v| p.options.filters.push((elf::DT_AUDIT, v)))),
    spec("P|depaudit NAME", "The same, for the libraries that the output needs", Text(|p, v| p.options.filters.push((elf::DT_DEPAUDIT, v)))),
    spec("spare-dynamic-tags N", "Leave room for N more entries in .dynamic", Checked(spare_dynamic_tags)),
    spec("h|soname NAME", "The name by which programs will need the shared library", Text(|p, v| p.options.soname = Some(v))),
    spec("I|dynamic-linker FILE", "The program interpreter", Text(|p, v| interpreter(p, Some(v)))),
    spec("no-dynamic-linker", "Name no interpreter, as for a static PIE", Flag(|p| interpreter(p, None))),
    spec("R|rpath DIR", "Search DIR for libraries at run time", Text(|p, v| p.options.run_paths.push(v))),
    spec("enable-new-dtags", "", Flag(|p| p.options.new_dynamic_tags = true)),
    spec("disable-new-dtags", "Record -rpath as DT_RPATH, not DT_RUNPATH", Flag(|p| p.options.new_dynamic_tags = false)),
    spec("hash-style STYLE", "gnu, sysv or both (default)", Checked(hash_style)),
    spec("pack-dyn-relocs FORMAT", "relr or none (default)", Checked(|p, v| choice(v, &[("relr", true), ("none", false)]).map(|on| p.options.pack_relative_relocations = on))),
    spec("gc-sections", "Remove sections that nothing uses", Flag(|p| p.options.gc_sections = true)),
    spec("no-gc-sections", "", Flag(|p| p.options.gc_sections = false)),
    spec("icf MODE", "Fold identical code: none, safe or all (default safe with bitcode, else none)", Checked(folding)),
    spec("keep-unique SYMBOL", "Never fold the section of SYMBOL", Text(|p, v| p.options.never_folded.push(v))),
    spec("s|strip-all", "Leave out the symbol table and debug sections", Flag(|p| p.options.strip = Strip::All)),
    spec("S|strip-debug", "Leave out debug sections", Flag(|p| if p.options.strip != Strip::All { p.options.strip = Strip::Debug })),
    spec("x|discard-all", "Leave out all local symbols", Flag(|p| p.options.discard = Discard::All)),
    spec("X|discard-locals", "Leave out local symbols that start with .L (default)", Flag(|p| p.options.discard = Discard::Temporaries)),
    spec("discard-none", "Keep all local symbols", Flag(|p| p.options.discard = Discard::Nothing)),
    spec("retain-symbols-file FILE", "Keep only the listed symbols in the symbol table", Text(|p, v| p.options.retained_symbols = Some(path(v)))),
    spec("gnu-unique", "", Flag(|p| p.options.gnu_unique = true)),
    spec("no-gnu-unique", "Make STB_GNU_UNIQUE symbols ordinary globals", Flag(|p| p.options.gnu_unique = false)),
    spec("compress-debug-sections FORMAT", "zlib, zstd or none (default); :LEVEL may follow", Checked(|p, v| compression(v).map(|it| p.options.compression = it))),
    spec("compress-sections GLOB=FORMAT", "The same for any sections that are not loaded", Checked(compress_sections)),
    spec("gdb-index", "Add an index that lets gdb start faster", Flag(|p| p.options.gdb_index = true)),
    spec("no-gdb-index", "", Flag(|p| p.options.gdb_index = false)),
    spec("debug-names", "Merge the inputs' .debug_names into one index", Flag(|p| p.options.merge_debug_names = true)),
    spec("no-debug-names", "", Flag(|p| p.options.merge_debug_names = false)),
    spec("package-metadata JSON", "Add a note that describes the package", Checked(|p, v| values::percent_decoded(v).map(|it| p.options.package_metadata = Some(it).filter(|it| !it.is_empty())))),
    spec("build-id", "Add a build id; =none, fast, md5, sha1 (default), uuid or 0xHEX", Optional(|p, v| values::build_id(v).map(|id| p.options.build_id = id))),
    spec("eh-frame-hdr", "Add the lookup table for unwinding", Flag(|p| p.options.eh_frame_header = true)),
    spec("no-eh-frame-hdr", "", Flag(|p| p.options.eh_frame_header = false)),
    spec("relax", "", Flag(|p| p.options.relax = true)),
    spec("no-relax", "Keep loads from the GOT, and RISC-V's long sequences, as they are", Flag(|p| p.options.relax = false)),
    spec("relax-gp", "RISC-V: reach data near __global_pointer$ through gp", Flag(|p| p.options.relax_gp = true)),
    spec("no-relax-gp", "", Flag(|p| p.options.relax_gp = false)),
    spec("pic-veneer", "Arm: make thunks position-independent", Flag(|p| p.options.pic_veneer = true)),
    spec("out-implib FILE", "Arm: write the import library of a secure image's entry functions", Text(|p, v| p.options.new_import_library = Some(path(v)))),
    spec("in-implib FILE", "Arm: keep the entry functions at their addresses in this import library", Text(|p, v| p.options.old_import_library = Some(path(v)))),
    spec("target1-rel", "Arm: R_ARM_TARGET1 is a distance", Flag(|p| p.options.target1 = Some(elf::R_ARM_REL32))),
    spec("target1-abs", "", Flag(|p| p.options.target1 = None)),
    spec("target2 KIND", "Arm: R_ARM_TARGET2 is rel, abs or got-rel (default)", Checked(|p, v| choice(v, &[("rel", Some(elf::R_ARM_REL32)), ("abs", Some(elf::R_ARM_ABS32)), ("got-rel", None)]).map(|it| p.options.target2 = it))),
    spec("fix-cortex-a53-843419", "Work around that erratum of AArch64 processors", Flag(|p| p.options.fix_erratum_843419 = true)),
    spec("no-fix-cortex-a53-843419", "", Flag(|p| p.options.fix_erratum_843419 = false)),
    spec("z KEYWORD", "One of the keywords below", Checked(|p, v| keywords::apply(&mut p.options, v))),
];

#[rustfmt::skip]
const LAYOUT: &[Spec] = &[
    spec("image-base ADDRESS", "The address of the first segment", Checked(|p, v| image_base(p, parse_number(v)?))),
    spec("Ttext-segment ADDRESS", "", Checked(|p, v| image_base(p, values::address(v)?))),
    spec("section-start NAME=ADDRESS", "Put an output section at a hexadecimal address", Checked(named_section_start)),
    spec("Ttext ADDRESS", "The same for .text; also -Tdata and -Tbss", Checked(|p, v| section_start(p, b".text", v))),
    spec("Tdata ADDRESS", "", Checked(|p, v| section_start(p, b".data", v))),
    spec("Tbss ADDRESS", "", Checked(|p, v| section_start(p, b".bss", v))),
    spec("n|nmagic", "Do not align segments to pages", Flag(nmagic)),
    spec("N|omagic", "The same, and make code writable", Flag(omagic)),
    spec("no-nmagic|no-omagic", "", Flag(no_magic)),
    spec("rosegment", "", Flag(|p| p.options.read_only_segment = true)),
    spec("no-rosegment", "Put constants in the segment of the code", Flag(|p| p.options.read_only_segment = false)),
    spec("execute-only", "Make code executable but not readable", Flag(|p| p.options.execute_only = true)),
    spec("no-execute-only", "", Flag(|p| p.options.execute_only = false)),
    spec("unique", "Give each orphan, or with =GLOB each match, an output section of its own", Optional(unique)),
    spec("shuffle-sections GLOB=SEED", "Shuffle the input sections that match; -1 reverses them, 0 is random", Checked(shuffle_sections)),
    spec("symbol-ordering-file FILE", "Put the sections of the listed symbols first, in that order", Text(|p, v| p.options.symbol_order = Some(path(v)))),
    spec("call-graph-ordering-file FILE", "Order sections by these lines of CALLER CALLEE COUNT", Text(|p, v| p.options.call_graph = Some(path(v)))),
    spec("call-graph-profile-sort", "Order sections by the calls that a profile counted (default); =none does not", Optional(call_graph_sort)),
    spec("no-call-graph-profile-sort", "", Flag(|p| p.options.ignores_call_graph = true)),
    spec("warn-symbol-ordering", "", Flag(|p| p.options.unordered_symbols = Severity::Warning)),
    spec("no-warn-symbol-ordering", "", Flag(|p| p.options.unordered_symbols = Severity::Ignore)),
    spec("sort-section KEY", "Sort what a script's patterns match by name or alignment", Checked(|p, v| choice(v, &[("name", Sort::Name), ("alignment", Sort::Alignment)]).map(|it| p.options.section_sort = Some(it)))),
    spec("orphan-handling MODE", "For sections that a script does not place: place (default), warn or error", Checked(orphans)),
    spec("check-sections", "", Flag(|p| p.options.check_sections = true)),
    spec("no-check-sections", "Let sections overlap", Flag(|p| p.options.check_sections = false)),
];

#[rustfmt::skip]
const OPTIMIZER: &[Spec] = &[
    spec("fat-lto-objects", "Use the bitcode of objects built with -ffat-lto-objects", Flag(|p| p.options.fat_lto_objects = true)),
    spec("no-fat-lto-objects", "", Flag(|p| p.options.fat_lto_objects = false)),
    spec("rlib-lto", "", Flag(|p| p.options.rlib_lto = true)),
    spec("no-rlib-lto", "Use the machine code of Rust libraries, not their embedded bitcode", Flag(|p| p.options.rlib_lto = false)),
    spec("store-bitcode", "Keep what `ingot retarget` needs in the output; =FILE keeps it in FILE", Optional(|p, v| { p.options.store_bitcode = Some(v.map(path)); Ok(()) })),
    spec("cuda-path DIR", "The CUDA toolkit, for ptxas and libdevice", Forward),
    spec("ptxas FILE", "The ptxas that makes cubins", Forward),
    spec("no-cubin", "Embed PTX only, even if ptxas is found", Flag(|p| p.options.lto_arguments.push("no-cubin".into()))),
    spec("compress-fatbin FORMAT", "Compress CUDA's device code with lz4 or zstd", Forward),
    spec("rocm-path DIR", "ROCm, for its device libraries", Forward),
    spec("device-lib-path DIR", "Look here first for ROCm's device libraries and OpenMP's device runtime", Forward),
    spec("llvm-library FILE", "The libLLVM to generate code with", Forward),
    spec("why-inline GLOB", "Explain why each call of these functions is inlined or not", Forward),
    spec("no-warn-mismatch", "Do not warn of declarations whose type differs from the definition's", Optional(|p, _| p.forward(b"no-warn-mismatch"))),
    spec("plugin FILE", "GCC's LTO plugin, as gcc passes it; any other is ignored", Text(plugin)),
    spec("plugin-opt OPTION", "An option in the spelling of LLVM's plugin", Forward),
    spec("mllvm OPTION", "An option for libLLVM", Forward),
    spec("opt-remarks-filename FILE", "Write the optimization remarks of Ingot and LLVM", Forward),
    spec("opt-remarks-passes REGEX", "Write only the remarks of these passes", Forward),
    spec("opt-remarks-format FORMAT", "Write them as yaml (default) or bitstream", Forward),
    spec("opt-remarks-with-hotness", "Add the profile's count to each remark", Flag(|p| p.options.lto_arguments.push("opt-remarks-with-hotness".into()))),
    spec("opt-remarks-hotness-threshold N", "Drop the remarks with a lower count", Forward),
    spec("lto KIND", "", Forward),
    spec("thinlto-cache-dir DIR", "", Forward),
    spec("thinlto-cache-policy POLICY", "", Forward),
    spec("save-temps", "Keep the optimizer's intermediate files", Optional(|p, v| p.forward(&v.map_or(b"save-temps".into(), |v| [b"save-temps=", v].concat())))),
];

#[rustfmt::skip]
const REPORTS: &[Spec] = &[
    spec("threads N", "Use N threads (default: all cores)", Checked(threads)),
    spec("no-threads", "", Flag(|p| p.options.threads = Some(1))),
    spec("time", "Print the time of each phase", Flag(|p| p.options.time = true)),
    spec("error-limit N", "Show at most N errors, or all for 0 (default 20)", Checked(|p, v| parse_number(v).map(|n| p.options.error_limit = n as usize))),
    spec("fatal-warnings", "Fail if there is a warning", Flag(|p| p.options.fatal_warnings = true)),
    spec("no-fatal-warnings", "", Flag(|p| p.options.fatal_warnings = false)),
    spec("w|no-warnings", "Show no warnings", Flag(|p| p.options.no_warnings = true)),
    spec("demangle", "", Optional(|p, _| { p.options.no_demangle = false; Ok(()) })),
    spec("no-demangle", "Show symbols as they are mangled", Flag(|p| p.options.no_demangle = true)),
    spec("warn-execstack", "Warn of an executable stack", Flag(|p| p.options.warn_executable_stack = Some(true))),
    spec("no-warn-execstack|warn-execstack-objects", "", Flag(|p| p.options.warn_executable_stack = Some(false))),
    spec("error-execstack", "Make that an error", Flag(|p| p.options.refuse_executable_stack = true)),
    spec("no-error-execstack", "", Flag(|p| p.options.refuse_executable_stack = false)),
    spec("warn-rwx-segments", "Warn of a segment that is both writable and executable", Flag(|p| p.options.warn_rwx_segments = Some(true))),
    spec("no-warn-rwx-segments", "", Flag(|p| p.options.warn_rwx_segments = Some(false))),
    spec("error-rwx-segments", "Make that an error", Flag(|p| p.options.refuse_rwx_segments = true)),
    spec("no-error-rwx-segments", "", Flag(|p| p.options.refuse_rwx_segments = false)),
    spec("warn-textrel|warn-shared-textrel", "Warn of the text relocations that -z notext allows", Flag(|p| p.options.warn_text_relocations = true)),
    spec("t|trace|verbose", "Print the files that are loaded", Flag(|p| p.options.trace = true)),
    spec("y|trace-symbol SYMBOL", "Print the files that define or use SYMBOL", Text(|p, v| p.options.traced_symbols.push(v))),
    spec("print-gc-sections", "Print the sections that are removed", Flag(|p| p.options.print_gc_sections = true)),
    spec("no-print-gc-sections", "", Flag(|p| p.options.print_gc_sections = false)),
    spec("print-icf-sections", "Print the sections that are folded", Flag(|p| p.options.print_icf_sections = true)),
    spec("no-print-icf-sections", "", Flag(|p| p.options.print_icf_sections = false)),
    spec("why-live GLOB", "Print the shortest chain from a root to each of these symbols", Checked(why_live)),
    spec("why-extract FILE", "Write why each archive member was loaded; - prints it", Text(|p, v| p.options.explain.why_extract = Some(path(v)))),
    spec("lto-report FILE", "Write sizes, reasons and a timeline as a web page, or as FILE.json", Checked(lto_report)),
    spec("time-trace", "Write the work of each thread for Perfetto; =FILE, or OUTPUT.time-trace", Optional(|p, v| { p.options.explain.time_trace = Some(path(v.unwrap_or_default().to_vec())); Ok(()) })),
    spec("time-trace-granularity N", "", Checked(|_, v| parse_number(v).map(drop))),
    spec("reproduce FILE", "Write a tar archive that replays this link elsewhere", Text(|p, v| p.options.explain.reproduce = Some(path(v)))),
    spec("Map FILE", "Write a link map", Text(|p, v| p.options.map = Some(path(v)))),
    spec("M|print-map", "Print a link map", Flag(|p| p.options.map = Some("-".into()))),
    spec("cref", "List the files that define and use each symbol, after the map", Flag(|p| p.options.cross_references = true)),
    spec("print-memory-usage", "Print how full each region of a script's MEMORY is", Flag(|p| p.options.print_memory_usage = true)),
    spec("dependency-file FILE", "Write the files read as a rule for make", Text(|p, v| p.options.dependency_file = Some(path(v)))),
    spec("v|V", "Print the version, then link if there are inputs", Flag(|p| p.announce_version = true)),
    spec("version", "Print the version", Flag(|p| p.options.task = Task::PrintVersion)),
    spec("help", "Print this text", Flag(|p| p.options.task = Task::PrintHelp)),
];

/// Options that ask for what always happens, or that tune another linker's messages or resource use.
#[rustfmt::skip]
const WITHOUT_EFFECT: &[Spec] = &[
    spec("(|)|start-group|end-group|EL|g|nostdlib|Qy|traditional-format|gc-keep-exported", "", Flag(|_| {})),
    spec("no-warn-search-mismatch|warn-once|no-warn-backrefs|no-keep-memory|warn-ifunc-textrel|no-warn-ifunc-textrel", "", Flag(|_| {})),
    spec("no-color-diagnostics|no-mmap-output-file|reduce-memory-overheads|no-fortran-common|warn-backrefs", "", Flag(|_| {})),
    spec("apply-dynamic-relocs|no-apply-dynamic-relocs|no-fix-cortex-a8|check-dynamic-relocations|no-check-dynamic-relocations", "", Flag(|_| {})),
    spec("no-ld-generated-unwind-info|ld-generated-unwind-info|mmap-output-file|stats|no-stats|no-optimize-bb-jumps", "", Flag(|_| {})),
    spec("warn-constructors|warn-multiple-gp|warn-section-align|warn-alternate-em|print-map-discarded|no-print-map-discarded", "", Flag(|_| {})),
    spec("print-map-locals|no-print-map-locals|enable-linker-version|disable-linker-version|no-use-android-relr-tags", "", Flag(|_| {})),
    spec("no-accept-unknown-input-arch|ctf-variables|no-ctf-variables|disable-multiple-abs-defs", "", Flag(|_| {})),
    spec("no-enum-size-warning|no-wchar-size-warning|merge-exidx-entries|use-blx|long-plt|no-fix-arm1176|no-check-uleb128|cmse-implib", "", Flag(|_| {})),
    spec("color-diagnostics|sort-common|flto|flto-partition", "", Optional(|_, _| Ok(()))),
    spec("hash-size|warn-backrefs-exclude|max-cache-size|ctf-share-types|assert|G|gpsize", "", Text(|_, _| {})),
    spec("O", "", Checked(|_, v| parse_number(v).map(drop))),
    spec("flavor", "", Checked(|_, v| choice(v, &[("gnu", ())]))),
];

#[rustfmt::skip]
const UNSUPPORTED: &[Spec] = &[
    spec("EB|be8|fortran-common|no-define-common|enable-non-contiguous-regions|optimize-bb-jumps", "", Unsupported { takes_value: false }),
    spec("use-android-relr-tags|android-memtag-heap|android-memtag-stack|default-imported-symver|fix-cortex-a8", "", Unsupported { takes_value: false }),
    spec("ignore-data-address-equality|ignore-function-address-equality|accept-unknown-input-arch|embedded-relocs", "", Unsupported { takes_value: false }),
    spec("load-pass-plugin|android-memtag-mode|Trodata-segment|Tldata-segment|mri-script", "", Unsupported { takes_value: true }),
    spec("fix-v4bx|fix-v4bx-interworking|fix-arm1176|no-merge-exidx-entries|fix-stm32l4xx-629360", "", Unsupported { takes_value: false }),
    spec("thumb-entry|stub-group-size|vfp11-denorm-fix", "", Unsupported { takes_value: true }),
    spec("print-archive-stats|print-symbol-order|error-handling-script|randomize-section-padding", "", Unsupported { takes_value: true }),
];

const OPTIMIZER_TITLE: &str = "LTO";

const SECTIONS: [(&str, &[Spec]); 6] = [
    ("Inputs", INPUTS),
    ("Symbols", SYMBOLS),
    ("Output", OUTPUT),
    ("Layout", LAYOUT),
    (OPTIMIZER_TITLE, OPTIMIZER),
    ("Running and reports", REPORTS),
];

fn all() -> impl Iterator<Item = &'static Spec> {
    SECTIONS.into_iter().flat_map(|(_, specs)| specs).chain(WITHOUT_EFFECT).chain(UNSUPPORTED)
}

pub fn named(name: &[u8]) -> Option<&'static Spec> {
    all().find(|spec| spec.names().any(|known| known.as_bytes() == name))
}

pub fn long_names() -> impl Iterator<Item = &'static str> {
    all().flat_map(Spec::names).filter(|name| name.len() > 1)
}

pub fn help(optimizer_options: &[(&str, &str)]) -> String {
    let row = |usage: &str, help: &str| format!("  {usage:32} {help}\n");
    let mut text = "Usage: ingot [options] file...\n".to_owned();
    for (title, specs) in SECTIONS {
        let _ = writeln!(text, "\n{title}:");
        for spec in specs.iter().filter(|spec| !spec.help.is_empty()) {
            let dashed = |name: &str| format!("{}{name}", if name.len() == 1 { "-" } else { "--" });
            let names = spec.names().take(2).map(dashed).collect::<Vec<_>>().join(", ");
            let value = spec.usage.split_once(' ').map_or("", |(_, value)| value);
            text += &row(&format!("{names} {value}"), spec.help);
        }
        if title == OPTIMIZER_TITLE {
            text.extend(optimizer_options.iter().map(|(usage, help)| row(usage, help)));
        }
    }
    text.push_str("\nKeywords of -z:\n");
    for line in keywords::names().collect::<Vec<_>>().chunks(7) {
        let _ = writeln!(text, "  {}", line.join(" "));
    }
    // libtool looks for this line before it will build shared libraries.
    text + "\ningot: supported targets: elf64-x86-64 elf64-littleaarch64 elf32-littlearm elf32-littleriscv elf64-littleriscv\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_name_appears_twice() {
        let mut names: Vec<&str> = super::all().flat_map(super::Spec::names).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
