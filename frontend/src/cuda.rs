//! CUDA through `ingot cc`: device code becomes bitcode, and clang's own device link is kept out of the way.

use crate::process::{cannot_run, joined};
use ingot_diagnostics::{Diagnostic, Result};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// Options whose next word is no input.
const WITH_VALUE: [&str; 8] = ["-o", "-include", "-MF", "-MT", "-MQ", "-Xlinker", "-Xclang", "-x"];

fn is_source(argument: &OsString) -> bool {
    Path::new(argument).extension().is_some_and(|extension| extension == "cu")
        && !argument.as_encoded_bytes().starts_with(b"-")
}

/// The flags to put before the user's, so that those can undo them.
pub fn flags(words: &[String]) -> Vec<OsString> {
    let is_cuda = words.iter().any(|word| is_source(&word.into()) || word == "-xcuda")
        || words.windows(2).any(|pair| pair == ["-x", "cuda"]);
    let is_whole = words.iter().any(|word| word == "-fno-gpu-rdc" || word == "-fno-lto");
    if !is_cuda || is_whole {
        return Vec::new();
    }
    vec!["--offload-new-driver".into(), "-fgpu-rdc".into(), "-foffload-lto".into()]
}

/// clang keeps the toolkit's place to itself.
pub fn linker_flags(words: &[String]) -> Vec<OsString> {
    match words.iter().rev().find_map(|word| word.strip_prefix("--cuda-path=")) {
        Some(folder) => vec!["-Xlinker".into(), joined("--cuda-path=", folder)],
        None => Vec::new(),
    }
}

/// Given CUDA sources to compile and link at once, clang would link their device code itself. This compiles each
/// apart and then links. `clang` makes a command from arguments. Returns `None` if there are no such sources.
pub fn compile_then_link(
    arguments: &[OsString],
    clang: impl Fn(&[OsString]) -> Result<Command>,
) -> Option<Result<i32>> {
    let sources: Vec<usize> =
        (0..arguments.len()).filter(|&at| is_input(arguments, at) && is_source(&arguments[at])).collect();
    if sources.is_empty() {
        return None;
    }
    Some(build(arguments, &sources, clang))
}

/// `sources` are positions among the arguments. Returns the exit status.
fn build(arguments: &[OsString], sources: &[usize], clang: impl Fn(&[OsString]) -> Result<Command>) -> Result<i32> {
    let run = |arguments: Vec<OsString>| -> Result<i32> {
        let mut command = clang(&[&["-Qunused-arguments".into()], &arguments[..]].concat())?;
        let status = command.status().map_err(|error| cannot_run(command.get_program(), &error))?;
        Ok(status.code().unwrap_or(1))
    };
    let folder = ingot_files::ScratchFolder::new()
        .map_err(|error| Diagnostic::new(format!("cannot make a temporary folder: {error}")))?;
    let mut link = arguments.to_vec();
    for (number, &source) in sources.iter().enumerate() {
        let name = Path::new(&arguments[source]).with_extension("o");
        let object = folder.path().join(joined(&format!("{number}-"), name.file_name().unwrap_or_default()));
        link[source] = object.clone().into();
        let kept =
            (0..arguments.len()).filter(|&at| at == source || !is_input(arguments, at) && !is_output(arguments, at));
        let mut compile: Vec<OsString> = kept.map(|at| arguments[at].clone()).collect();
        compile.extend(["-c".into(), "-o".into(), object.into()]);
        let status = run(compile)?;
        if status != 0 {
            return Ok(status);
        }
    }
    let toolkit = arguments.iter().rev().find_map(|word| word.to_str()?.strip_prefix("--cuda-path="));
    for name in ["lib64", "lib"] {
        let libraries = Path::new(toolkit.unwrap_or("/usr/local/cuda")).join(name);
        if libraries.is_dir() {
            link.push(joined("-L", libraries));
        }
    }
    // As with nvcc, the runtime need not be named.
    if !arguments.iter().any(|word| word.to_string_lossy().contains("cudart")) {
        link.extend(["-lcudart_static", "-ldl", "-lrt", "-pthread"].map(OsString::from));
    }
    run(link)
}

fn is_input(arguments: &[OsString], at: usize) -> bool {
    let is_value = at > 0 && WITH_VALUE.iter().any(|option| arguments[at - 1] == *option);
    !is_value && !arguments[at].as_encoded_bytes().starts_with(b"-") && Path::new(&arguments[at]).is_file()
}

/// Whether it is `-o` or the name after that.
fn is_output(arguments: &[OsString], at: usize) -> bool {
    arguments[at] == "-o" || at > 0 && arguments[at - 1] == "-o"
}
