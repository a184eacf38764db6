//! CUDA through `ingot cc`: device code becomes bitcode, and clang's own device link is kept out of the way.

use crate::{cannot_run, joined};
use ingot_diagnostics::{Diagnostic, Error, Result};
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
    let flags = ["--offload-new-driver", "-fgpu-rdc", "-foffload-lto"];
    flags.into_iter().filter(|_| is_cuda && !is_whole).map(OsString::from).collect()
}

/// clang keeps the toolkit's place to itself.
pub fn linker_flags(words: &[String]) -> Vec<OsString> {
    let toolkit = words.iter().rev().find_map(|word| word.strip_prefix("--cuda-path="));
    toolkit.into_iter().flat_map(|folder| ["-Xlinker".into(), joined("--cuda-path=", folder)]).collect()
}

/// Given CUDA sources to compile and link at once, clang would link their device code itself. This compiles each
/// apart and then links. `clang` makes a command from arguments. Returns `None` if there are no such sources.
pub fn compile_then_link(
    arguments: &[OsString],
    clang: impl Fn(&[OsString]) -> Result<Command>,
) -> Option<Result<i32>> {
    let is_value = |at: usize| at > 0 && WITH_VALUE.iter().any(|option| arguments[at - 1] == *option);
    let is_input = |at: usize| {
        !is_value(at) && !arguments[at].as_encoded_bytes().starts_with(b"-") && Path::new(&arguments[at]).is_file()
    };
    let sources: Vec<usize> = (0..arguments.len()).filter(|&at| is_input(at) && is_source(&arguments[at])).collect();
    let is_output = |at: usize| arguments[at] == "-o" || at > 0 && arguments[at - 1] == "-o";
    let run = |arguments: Vec<OsString>| -> Result<i32> {
        let mut command = clang(&[&["-Qunused-arguments".into()], &arguments[..]].concat())?;
        Ok(command.status().map_err(|error| cannot_run(command.get_program(), &error))?.code().unwrap_or(1))
    };
    (!sources.is_empty()).then(|| {
        let no_folder = |error| Error::from(Diagnostic::new(format!("cannot make a temporary folder: {error}")));
        let folder = ingot_files::ScratchFolder::new().map_err(no_folder)?;
        let mut link = arguments.to_vec();
        for (number, &source) in sources.iter().enumerate() {
            let name = Path::new(&arguments[source]).with_extension("o");
            link[source] =
                folder.path().join(joined(&format!("{number}-"), name.file_name().unwrap_or_default())).into();
            let kept = (0..arguments.len()).filter(|&at| at == source || !is_input(at) && !is_output(at));
            let compile = kept.map(|at| arguments[at].clone()).chain(["-c".into(), "-o".into(), link[source].clone()]);
            match run(compile.collect())? {
                0 => {}
                status => return Ok(status),
            }
        }
        let toolkit = arguments.iter().rev().find_map(|word| word.to_str()?.strip_prefix("--cuda-path="));
        let folders = ["lib64", "lib"].map(|name| Path::new(toolkit.unwrap_or("/usr/local/cuda")).join(name));
        link.extend(folders.iter().filter(|folder| folder.is_dir()).map(|folder| joined("-L", folder)));
        // As with nvcc, the runtime need not be named.
        if !arguments.iter().any(|word| word.to_string_lossy().contains("cudart")) {
            link.extend(["-lcudart_static", "-ldl", "-lrt", "-pthread"].map(OsString::from));
        }
        run(link)
    })
}
