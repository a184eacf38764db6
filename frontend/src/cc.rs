//! `ingot cc` and `ingot c++`.

use crate::process::{ask, joined, variable};
use crate::route::Route;
use crate::support::{Support, TOOLS, names};
use crate::{clang, offload};
use ingot_diagnostics::{Diagnostic, Result};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

pub(crate) const DETAILS: &str = "\
The compiler is $INGOT_CC, or else the newest supported clang on PATH.
-fno-lto writes machine code instead of bitcode.
-fuse-ld=bfd, gold or mold links with that linker and Ingot's plugin, as do
targets for which Ingot writes no files itself.
--ld-path=LINKER always links with that linker.";

/// Names the linker that [`names::PLUGIN_LINKER`] is to run.
const HOST_VARIABLE: &str = "INGOT_PLUGIN_HOST";

const STOP_BEFORE_LINKING: [&str; 7] = ["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--precompile"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

pub fn command(language: Language, arguments: &[OsString], support: &Support) -> Result<Command> {
    let clang = clang::find()?;
    let mut command = Command::new(&clang);
    let words = readable_words(arguments);
    let has = |flag: &str| words.iter().any(|word| word == flag);
    // clang's inner modes must come first.
    if words.first().is_some_and(|first| first.starts_with("-cc1")) {
        command.args(arguments);
        return Ok(command);
    }
    if language == Language::Cxx {
        command.arg("--driver-mode=g++");
    }
    // Ours comes first, so that the user's -flto=full or -fno-lto wins. With -S it would turn assembly into IR.
    let lto = if has("-S") || is_native_probe(&words) { None } else { Some("-flto=thin".into()) };
    command.args(quietly(lto));
    command.args(quietly(offload::flags(arguments)));
    // The last --ld-path wins. Ours goes no later than it must, since a final `-o` would take it for a name.
    let may_name_linker =
        |word: &OsString| [&b"--ld-path="[..], b"@"].iter().any(|start| word.as_encoded_bytes().starts_with(start));
    let is_named = words.iter().any(|word| word.starts_with("--ld-path="));
    let end = match arguments.iter().rposition(may_name_linker) {
        Some(position) if is_named => position + 1,
        _ => 0,
    };
    command.args(&arguments[..end]);
    if !STOP_BEFORE_LINKING.into_iter().any(has) {
        choose_linker(&mut command, &clang, &words, support)?;
        command.args(offload::linker_flags(&words));
    }
    command.args(&arguments[end..]);
    if asks_for_tool(&words) {
        // It comes last, so that the user's -B wins.
        command.arg(joined("-B", support.tools()?));
    }
    Ok(command)
}

/// Whether a configure script is compiling a probe that can do without LTO. Such scripts search the object for bytes,
/// or take it as proof that the assembler knows an instruction, and bitcode would give the wrong answer.
fn is_native_probe(words: &[String]) -> bool {
    let is_probe = |word: &String| word.strip_prefix("conftest.").is_some_and(|extension| !extension.contains('/'));
    let needs_lto =
        |word: &String| word == "-fwhole-program-vtables" || word.starts_with("-fsanitize=") && word.contains("cfi");
    words.iter().any(|word| word == "-c") && words.iter().any(is_probe) && !words.iter().any(needs_lto)
}

fn asks_for_tool(words: &[String]) -> bool {
    let attached = words.iter().filter_map(|word| word.trim_start_matches('-').strip_prefix("print-prog-name="));
    let separate = words.windows(2).filter(|pair| pair[0] == "--print-prog-name").map(|pair| pair[1].as_str());
    attached.chain(separate).any(|name| TOOLS.contains(&name))
}

/// Runs the commands that make a program with device code, and returns the exit status. `None` for any other task.
pub fn build_gpu_program(language: Language, arguments: &[OsString], support: &Support) -> Option<Result<i32>> {
    if readable_words(arguments).iter().any(|word| STOP_BEFORE_LINKING.contains(&&**word) || word == "-###") {
        return None;
    }
    offload::compile_then_link(arguments, |arguments| command(language, arguments, support))
}

/// The linker that the stand-in between clang and a GNU linker is to run.
pub fn plugin_host() -> Result<Command> {
    let error = || Diagnostic::new(format!("{} is only for `ingot cc` to run", names::PLUGIN_LINKER)).into();
    variable(HOST_VARIABLE).map(Command::new).ok_or_else(error)
}

fn choose_linker(command: &mut Command, clang: &Path, words: &[String], support: &Support) -> Result<()> {
    let query = |question: &str| ask(Command::new(clang).args(toolchain_flags(words)).arg(question));
    let triple = query("-dumpmachine")?;
    let flags = match Route::choose(&triple, words.iter().map(String::as_str)) {
        _ if triple.is_empty() => vec![joined("--ld-path=", support.program()?)],
        Route::Elf => vec![joined("--ld-path=", support.program()?)],
        Route::AsNamed if triple.contains("-apple-") => vec!["-fuse-ld=lld".into()],
        Route::AsNamed => Vec::new(),
        // Otherwise clang writes the command line of an old ld64.
        Route::MachO => vec!["-fuse-ld=lld".into(), joined("--ld-path=", support.program()?)],
        Route::Plugin(asked) => {
            let host = match asked {
                Some(path) if path.contains('/') => path.to_owned(),
                Some(name) if words.iter().any(|word| word.starts_with("--ld-path=")) => name.to_owned(),
                Some(flavour @ ("bfd" | "gold" | "mold")) => query(&format!("-print-prog-name=ld.{flavour}"))?,
                Some("ld" | "") | None => query("-print-prog-name=ld")?,
                Some(other) => format!("ld.{other}"),
            };
            command.env(HOST_VARIABLE, host);
            vec![joined("--ld-path=", support.file(names::PLUGIN_LINKER)?)]
        }
        Route::Unsupported => {
            let error = Diagnostic::new(format!("cannot link for {triple}: Ingot knows only ELF and Mach-O"));
            return Err(error.remedy("build for this target with clang itself").into());
        }
    };
    command.args(quietly(flags));
    if variable("INGOT_LLVM").is_none()
        && let Some(library) = clang::newer_llvm(clang)
    {
        command.env("INGOT_LLVM", library);
    }
    Ok(())
}

/// Keeps clang from warning that our flags are unused, which -Werror would make fatal.
fn quietly(flags: impl IntoIterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let start = "--start-no-unused-arguments".into();
    let end = "--end-no-unused-arguments".into();
    [start].into_iter().chain(flags).chain([end])
}

/// The words that are meant for the driver itself, with those of response files.
fn readable_words(arguments: &[OsString]) -> Vec<String> {
    let mut words = Vec::new();
    for argument in arguments {
        // A pipe can be read only once, and `@rpath/...` is no file at all.
        let is_response_file =
            argument.to_str().and_then(|word| word.strip_prefix('@')).is_some_and(|path| Path::new(path).is_file());
        if is_response_file && let Ok(inner) = ingot_files::response::expand([argument.clone()]) {
            words.extend(inner.iter().map(|word| String::from_utf8_lossy(word).into_owned()));
        } else {
            words.push(argument.to_string_lossy().into_owned());
        }
    }
    let mut own = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        // In `-Xlinker -S`, the second word is not the driver's.
        if matches!(word.as_str(), "-Xlinker" | "-Xclang" | "-Xassembler" | "-Xpreprocessor" | "-mllvm" | "-o") {
            words.next();
        }
        own.push(word);
    }
    own
}

/// The flags that choose the target, and where its tools are.
fn toolchain_flags(words: &[String]) -> Vec<&str> {
    const WITH_VALUE: [&str; 5] = ["-target", "-arch", "--sysroot", "--config", "-B"];
    const PREFIXES: [&str; 6] =
        ["--target=", "--sysroot=", "--config=", "--gcc-toolchain=", "--gcc-install-dir=", "-B"];
    let mut flags = Vec::new();
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if WITH_VALUE.contains(&word) {
            flags.push(word);
            flags.extend(words.next());
        } else if PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            || matches!(word, "-m32" | "-m64" | "-mx32" | "-mbig-endian" | "-mlittle-endian")
        {
            flags.push(word);
        }
    }
    flags
}
