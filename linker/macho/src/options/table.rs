//! Every option, with its help and its effect.

use super::state::Parser;
use super::values::*;
use super::{Kind, Mode, Name, Source, Task};
use crate::target::Cpu;

pub struct Spec {
    /// The name and a word for each value, or `-x<VALUE>` if the value is attached.
    pub usage: &'static str,
    /// Empty for another spelling of an option that has help.
    help: &'static str,
    pub apply: fn(&mut Parser, &[Name]) -> Outcome,
}

impl Spec {
    pub fn prefix(&self) -> Option<&'static str> {
        self.usage.split_once('<').map(|(prefix, _)| prefix)
    }
}

/// Each row's statement sees the parser, its options and the option's values under the three given names.
macro_rules! specs {
    (|$p:ident, $o:ident, $v:ident| $($title:literal { $($usage:literal $help:literal => $effect:expr;)* })*) => {
        &[$(($title, &[$(Spec {
            usage: $usage,
            help: $help,
            #[allow(unused_variables, reason = "no row needs all three")]
            apply: |$p, $v| {
                let $o = &mut $p.options;
                $effect;
                Ok(())
            },
        }),*])),*]
    };
}

const SECTIONS: &[(&str, &[Spec])] = specs! { |p, o, v|
    "Output" {
        "-o PATH" "Write to PATH (default a.out)" => o.output = path(&v[0]);
        "-arch NAME" "arm64 or x86_64" => p.cpu = Some(Cpu::named(text(&v[0])?).ok_or("give arm64 or x86_64")?);
        "-platform_version macos MIN SDK" "The oldest system, and the SDK's version" => platform(p, v)?;
        "-macos_version_min MIN" "The oldest system" => p.minimum_os = Some(version(&v[0])?);
        "-macosx_version_min MIN" "" => p.minimum_os = Some(version(&v[0])?);
        "-sdk_version SDK" "" => o.sdk = version(&v[0])?;
        "-execute" "Write a program (the default)" => o.kind = Kind::Executable;
        "-dylib" "Write a dynamic library" => o.kind = Kind::Dylib;
        "-bundle" "Write a loadable bundle" => o.kind = Kind::Bundle;
        "-install_name NAME" "The path by which clients load the dylib" => o.install_name = Some(v[0].clone());
        "-dylib_install_name NAME" "" => o.install_name = Some(v[0].clone());
        "-final_output PATH" "The output's name after lipo" => o.final_output = Some(v[0].clone());
        "-current_version V" "The dylib's version" => o.current_version = version(&v[0])?;
        "-dylib_current_version V" "" => o.current_version = version(&v[0])?;
        "-compatibility_version V" "The oldest one it replaces" => o.compatibility_version = version(&v[0])?;
        "-dylib_compatibility_version V" "" => o.compatibility_version = version(&v[0])?;
        "-umbrella NAME" "The framework that re-exports the dylib" => o.umbrella = Some(v[0].clone());
        "-rpath PATH" "Add to the places that @rpath stands for" => o.run_paths.push(v[0].clone());
        "-application_extension" "Mark the dylib as safe for extensions" => o.application_extension = true;
        "-no_application_extension" "" => o.application_extension = false;
    }
    "Inputs" {
        "-l<NAME>" "Link libNAME.tbd, .dylib, .so or .a" => o.inputs.push((library(v), Mode::Normal));
        "-framework NAME" "Link NAME.framework" => o.inputs.push((framework(v), Mode::Normal));
        "-L<FOLDER>" "Search here for libraries" => o.library_paths.push(path(&v[0]));
        "-F<FOLDER>" "Search here for frameworks" => o.framework_paths.push(path(&v[0]));
        "-syslibroot FOLDER" "Search under this SDK" => o.roots.push(path(&v[0]));
        "-Z" "Search no default folders" => o.no_default_paths = true;
        "-search_dylibs_first" "Prefer a dylib in any folder to an archive" => o.dylibs_first = true;
        "-search_paths_first" "" => o.dylibs_first = false;
        "-filelist FILE[,FOLDER]" "Link the files listed, one to a line" => file_list(p, &v[0])?;
        "-force_load PATH" "Load every member of this archive" => o.inputs.push((file(v), Mode::ForceLoad));
        "-all_load" "Load every member of every archive" => o.all_load = true;
        "-noall_load" "" => o.all_load = false;
        "-ObjC" "Load members with Objective-C classes or categories" => o.load_objc = true;
        "-hidden-l<NAME>" "Export nothing of this archive" => o.inputs.push((library(v), Mode::Hidden));
        "-load_hidden PATH" "" => o.inputs.push((file(v), Mode::Hidden));
        "-weak-l<NAME>" "Let the dylib be missing at run time" => o.inputs.push((library(v), Mode::Weak));
        "-weak_library PATH" "" => o.inputs.push((file(v), Mode::Weak));
        "-weak_framework NAME" "" => o.inputs.push((framework(v), Mode::Weak));
        "-needed-l<NAME>" "Load the dylib even if it is unused" => o.inputs.push((library(v), Mode::Needed));
        "-needed_library PATH" "" => o.inputs.push((file(v), Mode::Needed));
        "-needed_framework NAME" "" => o.inputs.push((framework(v), Mode::Needed));
        "-reexport-l<NAME>" "Export all that the dylib does" => o.inputs.push((library(v), Mode::Reexport));
        "-reexport_library PATH" "" => o.inputs.push((file(v), Mode::Reexport));
        "-reexport_framework NAME" "" => o.inputs.push((framework(v), Mode::Reexport));
        "-upward-l<NAME>" "Link a dylib that depends on the output" => o.inputs.push((library(v), Mode::Upward));
        "-upward_library PATH" "" => o.inputs.push((file(v), Mode::Upward));
        "-upward_framework NAME" "" => o.inputs.push((framework(v), Mode::Upward));
        "-bundle_loader PATH" "The program that will load the bundle" => o.inputs.push((file(v), Mode::BundleLoader));
        "-no_implicit_dylibs" "Bind re-exported symbols to the dylib named" => o.no_implicit_dylibs = true;
        "-ignore_auto_link" "Ignore the libraries that objects ask for" => o.no_auto_link = true;
    }
    "Symbols" {
        "-e SYMBOL" "Start the program here (default _main)" => o.entry = Some(v[0].clone());
        "-u SYMBOL" "Require and keep a definition" => o.required.push(v[0].clone());
        "-U SYMBOL" "Let it be found at run time" => o.may_be_undefined.push(v[0].clone());
        "-undefined HOW" "error, warning, suppress or dynamic_lookup" => o.undefined = undefined(&v[0])?;
        "-alias SYMBOL NEW" "Give a symbol another name" => o.aliases.push((v[0].clone(), v[1].clone()));
        "-exported_symbol GLOB" "Export only such names" => o.exported.get_or_insert_default().push(v[0].clone());
        "-exported_symbols_list FILE" "The same, one to a line" => o.exported.get_or_insert_default().extend(names(v)?);
        "-no_exported_symbols" "Export nothing" => o.exported.get_or_insert_default();
        "-unexported_symbol GLOB" "Export no such name" => o.unexported.push(v[0].clone());
        "-unexported_symbols_list FILE" "The same, one to a line" => o.unexported.extend(names(v)?);
        "-export_dynamic" "Keep a program's global symbols" => o.export_dynamic = true;
        "-flat_namespace" "Look each import up in every image" => o.flat_namespace = true;
        "-twolevel_namespace" "" => o.flat_namespace = false;
    }
    "Layout" {
        "-dead_strip" "Remove what nothing reaches" => o.dead_strip = true;
        "-dead_strip_dylibs" "Load no dylib that is unused" => o.dead_strip_dylibs = true;
        "-fixup_chains" "Use chained fixups (default from macOS 13)" => p.chained_fixups = Some(true);
        "-no_fixup_chains" "Use rebase and bind opcodes" => p.chained_fixups = Some(false);
        "-bind_at_load" "Bind no function lazily" => o.bind_at_load = true;
        "-no_data_const" "Leave constant pointers writable" => p.data_const = Some(false);
        "-data_const" "" => p.data_const = Some(true);
        "-no_pie" "Do not slide an x86-64 program" => o.no_pie = true;
        "-pie" "" => o.no_pie = false;
        "--no-deduplicate-strings" "Keep equal literals apart" => o.no_literal_merging = true;
        "--deduplicate-strings" "" => o.no_literal_merging = false;
        "-order_file FILE" "Put these symbols first in their sections" => o.order.extend(names(v)?);
        "-adhoc_codesign" "Sign the output (default for arm64)" => p.sign = Some(true);
        "-no_adhoc_codesign" "Do not sign it" => p.sign = Some(false);
        "-no_uuid" "Leave out LC_UUID" => o.no_uuid = true;
        "-no_function_starts" "Leave out LC_FUNCTION_STARTS" => o.no_function_starts = true;
        "-function_starts" "" => o.no_function_starts = false;
        "-no_data_in_code_info" "Leave out LC_DATA_IN_CODE" => o.no_data_in_code = true;
        "-data_in_code_info" "" => o.no_data_in_code = false;
        "-headerpad HEX" "Leave room for more load commands" => o.header_padding = size(&v[0], 1 << 28)?;
        "-headerpad_max_install_names" "Leave room for the longest paths" => o.pad_for_install_names = true;
        "-pagezero_size HEX" "The size of __PAGEZERO" => p.page_zero_size = Some(size(&v[0], 1 << 35)?);
        "-stack_size HEX" "The size of the main thread's stack" => o.stack_size = size(&v[0], 1 << 40)?;
        "-sectcreate SEG SECT FILE" "Add a section" => o.created_sections.push((section_name(v)?, Some(path(&v[2]))));
        "-add_empty_section SEG SECT" "Add an empty one" => o.created_sections.push((section_name(v)?, None));
        "-sectalign SEG SECT HEX" "Align a section" => o.section_alignments.push((section_name(v)?, alignment(&v[2])?));
        "-rename_section SEG SECT SEG SECT" "Move a section"
            => o.renamed_sections.push((section_name(v)?, section_name(&v[2..])?));
        "-rename_segment OLD NEW" "Move a segment" => o.renamed_segments.push((v[0].clone(), short_name(&v[1])?));
        "-segprot SEG MAX FIRST" "Protect a segment, as in rw-"
            => o.protections.push((v[0].clone(), protection(&v[1])?, protection(&v[2])?));
    }
    "Debugging and reports" {
        "-S" "Leave out the debug map" => o.strip_debug = true;
        "-x" "Leave out local symbols" => o.strip_locals = true;
        "-s" "Leave out both" => { o.strip_debug = true; o.strip_locals = true };
        "-object_path_lto PATH" "Keep LTO's objects here for dsymutil" => o.lto_object_path = Some(path(&v[0]));
        "-oso_prefix FOLDER" "Drop it from the debug map's paths" => o.object_path_prefix = Some(path(&v[0]));
        "-add_ast_path PATH" "Name a Swift module in the debug map" => o.swift_modules.push(v[0].clone());
        "-map PATH" "Write where everything lies" => o.map = Some(path(&v[0]));
        "-dependency_info PATH" "Write the files read, for Xcode" => o.dependency_info = Some(path(&v[0]));
        "-t" "Print the files that are loaded" => o.trace = true;
        "-why_load" "Print why each archive member is loaded" => o.why_load = true;
        "-w" "Print none of the linker's warnings" => o.no_warnings = true;
        "-fatal_warnings" "Fail if there is a warning" => o.fatal_warnings = true;
        "--error-limit=<N>" "Show at most N errors (0 for all)" => o.error_limit = count(&v[0])?;
        "--threads=<N>" "Use N threads" => o.threads = Some(count(&v[0])?);
        "--time" "Print the time of each phase" => o.time = true;
        "-v" "Print the version" => o.task = Task::PrintVersionAndLink;
        "--version" "" => o.task = Task::PrintVersion;
        "--help" "Print this" => o.task = Task::PrintHelp;
        "-help" "" => o.task = Task::PrintHelp;
    }
    "Link-time optimization" {
        "-mllvm OPTION" "Pass an option to libLLVM" => p.forward("mllvm=", &v[0])?;
        "-mcpu NAME" "The processor for code that names none" => p.forward("plugin-opt=mcpu=", &v[0])?;
        "-plugin-opt=<OPTION>" "As rustc passes it" => p.forward("plugin-opt=", &v[0])?;
        "-save-temps" "Keep each partition beside the output" => p.forward("save-temps", b"")?;
        "--no-rlib-lto" "Use the machine code of Rust libraries" => o.no_rlib_lto = true;
        "-cache_path_lto FOLDER" "Where the cache lies" => p.forward("thinlto-cache-dir=", &v[0])?;
        "-prune_interval_lto SECONDS" "How often it is pruned" => p.cache_policy.push(prune_interval(&v[0])?);
        "-prune_after_lto SECONDS" "How long entries last"
            => p.cache_policy.push(format!("prune_after={}s", count(&v[0])?));
        "-max_relative_cache_size_lto PERCENT" "How much of the free space it takes"
            => p.cache_policy.push(format!("cache_size={}%", count(&v[0])?));
    }
};

/// These ask for what always happens, decline what never does, or tune another linker.
const IGNORED: &str = "-dynamic, -demangle, -lto_library PATH, -plugin PATH, -arch_multiple, -arch_errors_fatal,
    -no_deduplicate, --icf=none, -O0, -O1, -O2, -O3, -reproducible, -no_warn_duplicate_libraries, -debug_variant,
    -warn_duplicate_libraries, -no_warn_duplicate_rpaths, -no_warn_inits, -single_module, -multiply_defined HOW,
    -objc_abi_version N, -no_objc_category_merging, -no_objc_relative_method_lists, -objc_stubs_small,
    -objc_stubs_fast, -ignore_optimization_hints, -no_dtrace_dof, -no_dead_strip_inits_and_terms, -prebind, -X,
    -ld_classic, -ld_new, -ld64, -no_encryption, -version_load_command, --color-diagnostics, --no-color-diagnostics";

/// These would change the output in a way that is not implemented.
const UNSUPPORTED: &str = "-r, -static, -preload, -kext, -dylinker, -init SYMBOL, -image_base HEX, -seg1addr HEX,
    -segaddr SEG HEX, -bitcode_bundle, -interposable, -interposable_list FILE, -reexported_symbols_list FILE,
    -sub_library NAME, -sub_umbrella NAME, -allowable_client NAME, -client_name NAME, -dylib_file PAIR,
    -alias_list FILE, -force_flat_namespace, -no_compact_unwind, -keep_dwarf_unwind, -read_only_relocs HOW,
    -allow_stack_execute, -allow_heap_execute, -no_weak_imports, -weak_reference_mismatches HOW, -commons HOW,
    -keep_private_externs, -why_live SYMBOL, -lazy_library PATH, -lazy_framework NAME, -init_offsets,
    -non_global_symbols_strip_list FILE, -non_global_symbols_no_strip_list FILE, -mark_dead_strippable_dylib,
    -ios_version_min MIN, -iphoneos_version_min MIN, -ios_simulator_version_min MIN, -tvos_version_min MIN,
    -watchos_version_min MIN, -source_version V, -dyld_env PAIR, --icf=all, --icf=safe, --icf=safe_thunks";

pub fn specs() -> impl Iterator<Item = &'static Spec> {
    SECTIONS.iter().flat_map(|(_, specs)| *specs)
}

pub fn ignored() -> impl Iterator<Item = &'static str> {
    IGNORED.split(',').map(str::trim)
}

pub fn unsupported() -> impl Iterator<Item = &'static str> {
    UNSUPPORTED.split(',').map(str::trim)
}

pub fn help(optimizer_options: &[(&str, &str)]) -> String {
    let row = |usage: &str, help: &str| format!("  {usage:36} {help}\n");
    let mut text = "Usage: ingot -arch NAME -platform_version macos MIN SDK [options] file...\n".to_owned();
    for (title, specs) in SECTIONS {
        text += &format!("\n{title}:\n");
        text.extend(specs.iter().filter(|spec| !spec.help.is_empty()).map(|spec| row(spec.usage, spec.help)));
    }
    text.extend(optimizer_options.iter().map(|(usage, help)| row(usage, help)));
    text
}

fn platform(parser: &mut Parser, values: &[Name]) -> Outcome {
    if !matches!(text(&values[0])?.to_ascii_lowercase().as_str(), "macos" | "macosx" | "1") {
        return Err(format!("{} is not supported; Ingot links only for macos", text(&values[0])?));
    }
    parser.minimum_os = Some(version(&values[1])?);
    parser.options.sdk = version(&values[2])?;
    Ok(())
}

fn file_list(parser: &mut Parser, value: &[u8]) -> Outcome {
    let (list, folder) = match value.iter().rposition(|&byte| byte == b',') {
        Some(comma) if !as_path(value).exists() => (&value[..comma], &value[comma + 1..]),
        _ => (value, &[][..]),
    };
    let paths = read_lines(as_path(list))?.into_iter().map(|line| as_path(folder).join(as_path(&line)));
    parser.options.inputs.extend(paths.map(|path| (Source::Path(path), Mode::Normal)));
    Ok(())
}
