//! CUDA, HIP and OpenMP for GPUs through `ingot cc`: device code becomes bitcode, and clang's own device link is kept
//! out of the way.

use crate::process::{cannot_run, joined, variable};
use ingot_diagnostics::{Diagnostic, Result};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Options whose next word is no input.
const WITH_VALUE: [&str; 12] =
    ["-o", "-include", "-include-pch", "-imacros", "-T", "-mllvm", "-MF", "-MT", "-MQ", "-Xlinker", "-Xclang", "-x"];
/// On a link, each of these makes clang link device code itself.
const FOR_COMPILER_ONLY: [&str; 3] = ["--offload-arch=", "--offload-new-driver", "--hip-link"];
/// clang keeps these places to itself. Each has the linker's option beside it.
const PLACES: [(&str, &str); 6] = [
    ("--cuda-path=", "--cuda-path="),
    ("--rocm-path=", "--rocm-path="),
    ("--rocm-device-lib-path=", "--device-lib-path="),
    ("--hip-device-lib-path=", "--device-lib-path="),
    ("--libomptarget-nvptx-bc-path=", "--device-lib-path="),
    ("--libomptarget-amdgpu-bc-path=", "--device-lib-path="),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Cuda,
    Hip,
    /// C or C++, which has device code if OpenMP is told of a GPU.
    Plain,
}

/// What a command line has for a GPU.
struct Offloading {
    /// The position and the kind of each source file.
    sources: Vec<(usize, Source)>,
    has_cuda: bool,
    has_hip: bool,
    has_openmp: bool,
}

impl Offloading {
    fn of(words: &[String]) -> Self {
        let mut sources = Vec::new();
        let mut language = "none";
        for (at, word) in words.iter().enumerate() {
            if at > 0 && words[at - 1] == "-x" {
                language = word;
            } else if let Some(attached) = word.strip_prefix("-x").filter(|_| !is_value(words, at)) {
                language = attached;
            } else if word == "-" || !word.starts_with('-') && !is_value(words, at) {
                let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
                match if language == "none" { extension } else { language } {
                    "cu" | "cuda" => sources.push((at, Source::Cuda)),
                    "hip" => sources.push((at, Source::Hip)),
                    "c" | "cc" | "cpp" | "cxx" | "c++" | "C" | "cp" | "CC" | "CPP" | "CXX" => {
                        sources.push((at, Source::Plain))
                    }
                    _ => {}
                }
            }
        }
        let has = |wanted| sources.iter().any(|&(_, kind)| kind == wanted);
        let has_cuda = has(Source::Cuda);
        let has_hip = has(Source::Hip);
        let names_gpu = match last_value(words, "-fopenmp-targets=") {
            Some(triples) => triples.split(',').all(|it| it.starts_with("nvptx") || it.starts_with("amdgcn")),
            None => !has_cuda && !has_hip && last_value(words, "--offload-arch=").is_some(),
        };
        let has_openmp = names_gpu && words.iter().any(|word| word == "-fopenmp" || word == "-fopenmp=libomp");
        Self { sources, has_cuda, has_hip, has_openmp }
    }
}

fn last_value<'a>(words: &'a [String], option: &str) -> Option<&'a str> {
    words.iter().rev().find_map(|word| word.strip_prefix(option))
}

/// The flags to put before the user's, so that those can undo them.
pub fn flags(arguments: &[OsString]) -> Vec<OsString> {
    let words = as_text(&with_response_files(arguments));
    let offloading = Offloading::of(&words);
    let is_whole = words.iter().any(|word| word == "-fno-gpu-rdc" || word == "-fno-lto");
    if (offloading.has_cuda || offloading.has_hip) && !is_whole {
        vec!["--offload-new-driver".into(), "-fgpu-rdc".into(), "-foffload-lto".into()]
    } else if offloading.has_openmp {
        vec!["-foffload-lto".into()]
    } else {
        Vec::new()
    }
}

pub fn linker_flags(words: &[String]) -> Vec<OsString> {
    let mut flags = Vec::new();
    for (option, linker_option) in PLACES {
        let Some(path) = last_value(words, option).map(Path::new) else { continue };
        // Those for OpenMP may name the file itself.
        let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
        flags.extend(["-Xlinker".into(), joined(linker_option, folder)]);
    }
    flags
}

/// Given device code to link, clang would link it itself. This compiles each source that has some apart, and then links
/// without the options that name GPUs. `clang` makes a command from arguments. Returns `None` if there is no such need.
pub fn compile_then_link(
    arguments: &[OsString],
    clang: impl Fn(&[OsString]) -> Result<Command>,
) -> Option<Result<i32>> {
    let arguments = &with_response_files(arguments);
    let words = as_text(arguments);
    let mut offloading = Offloading::of(&words);
    offloading.has_hip |= words.iter().any(|word| word == "--hip-link");
    let Offloading { has_cuda, has_hip, has_openmp, .. } = offloading;
    offloading.sources.retain(|&(_, kind)| has_openmp || kind != Source::Plain);
    // Standard input cannot be compiled apart, and a missing file is for clang to report.
    let are_files = offloading.sources.iter().all(|&(at, _)| is_input(&words, arguments, at));
    let has_inputs = (0..words.len()).any(|at| is_input(&words, arguments, at));
    if !(has_cuda || has_hip || has_openmp) || !are_files || !has_inputs {
        return None;
    }
    Some(build(arguments, &words, &offloading, clang))
}

fn as_text(arguments: &[OsString]) -> Vec<String> {
    arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// They may name sources, which must not reach the link without their GPUs. A pipe is left for clang to read.
fn with_response_files(arguments: &[OsString]) -> Vec<OsString> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let path = argument.to_str().and_then(|word| word.strip_prefix('@')).filter(|path| Path::new(path).is_file());
        match path.and_then(|_| ingot_files::response::expand([argument.clone()]).ok()) {
            Some(words) => expanded.extend(words.into_iter().map(OsString::from_vec)),
            None => expanded.push(argument.clone()),
        }
    }
    expanded
}

/// Returns the exit status.
fn build(
    arguments: &[OsString],
    words: &[String],
    offloading: &Offloading,
    clang: impl Fn(&[OsString]) -> Result<Command>,
) -> Result<i32> {
    let run = |arguments: Vec<OsString>| -> Result<i32> {
        let mut command = clang(&[&["-Qunused-arguments".into()], &arguments[..]].concat())?;
        let status = command.status().map_err(|error| cannot_run(command.get_program(), &error))?;
        Ok(status.code().unwrap_or(1))
    };
    let folder = ingot_files::ScratchFolder::new()
        .map_err(|error| Diagnostic::new(format!("cannot make a temporary folder: {error}")))?;
    let is_left_to_clang = words.iter().any(|word| word == "--offload-link");
    let mut link: Vec<OsString> = Vec::new();
    for (at, argument) in arguments.iter().enumerate() {
        if !offloading.sources.iter().any(|&(source, _)| source == at) {
            let names_gpus = FOR_COMPILER_ONLY.iter().any(|option| words[at].starts_with(option))
                || offloading.has_openmp && words[at].starts_with("-fopenmp-targets=");
            if is_left_to_clang || !names_gpus {
                link.push(argument.clone());
            }
            continue;
        }
        let name = Path::new(argument).with_extension("o");
        let object = folder.path().join(joined(&format!("{at}-"), name.file_name().unwrap_or_default()));
        // Any `-x` was for the source.
        link.extend(["-x".into(), "none".into(), object.clone().into()]);
        let kept =
            (0..arguments.len()).filter(|&it| it == at || !is_input(words, arguments, it) && !is_output(words, it));
        let mut compile: Vec<OsString> = kept.map(|it| arguments[it].clone()).collect();
        compile.extend(["-c".into(), "-o".into(), object.into()]);
        let status = run(compile)?;
        if status != 0 {
            return Ok(status);
        }
    }
    link.extend(runtimes(words, offloading));
    run(link)
}

/// As with nvcc, hipcc and clang, the runtime need not be named.
fn runtimes(words: &[String], offloading: &Offloading) -> Vec<OsString> {
    let mut flags = Vec::new();
    let mut add = |toolkit: PathBuf, runtime: &str, libraries: &[&str]| {
        let folders = ["lib64", "lib"].map(|name| toolkit.join(name));
        flags.extend(folders.iter().filter(|folder| folder.is_dir()).map(|folder| joined("-L", folder)));
        if !words.iter().any(|word| word.contains(runtime)) {
            flags.extend(libraries.iter().map(OsString::from));
        }
    };
    if offloading.has_cuda {
        let toolkit = last_value(words, "--cuda-path=").unwrap_or("/usr/local/cuda");
        add(toolkit.into(), "cudart", &["-lcudart_static", "-ldl", "-lrt", "-pthread"]);
    }
    if offloading.has_hip {
        let toolkit = last_value(words, "--rocm-path=").map(OsString::from).or_else(|| variable("ROCM_PATH"));
        let libraries: &[&str] = if words.iter().any(|word| word == "-no-hip-rt") { &[] } else { &["-lamdhip64"] };
        add(toolkit.unwrap_or_else(|| "/opt/rocm".into()).into(), "amdhip64", libraries);
    }
    if offloading.has_openmp {
        flags.push("-lomptarget".into());
    }
    flags
}

fn is_value(words: &[String], at: usize) -> bool {
    at > 0 && WITH_VALUE.contains(&&*words[at - 1])
}

/// `words` are the `arguments` as text.
fn is_input(words: &[String], arguments: &[OsString], at: usize) -> bool {
    !is_value(words, at) && !words[at].starts_with('-') && Path::new(&arguments[at]).is_file()
}

/// Whether it is `-o` or the name after that.
fn is_output(words: &[String], at: usize) -> bool {
    words[at] == "-o" || at > 0 && words[at - 1] == "-o"
}
