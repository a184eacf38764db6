//! `ingot retarget`: repeats a stored link, with its bitcode moved to another CPU.

use crate::optimizer::Optimizer;
use crate::report::timed;
use crate::whole_link::WholeLink;
use clap::{CommandFactory, Parser};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_driver::Backend;
use ingot_elf::snapshot::Role;
use ingot_llvm::Llvm;
use ingot_offload::{Arch, Toolkit};
use ingot_passes::Pipeline;
use ingot_retarget::{Cpu, MoveToCpu, Stored, llvm_options};
use std::ffi::OsString;
use std::path::PathBuf;

/// Recompile a program or shared library for another CPU, from the bitcode that --store-bitcode put in it
#[derive(Parser)]
#[command(name = "retarget", bin_name = "ingot retarget")]
struct Arguments {
    program: PathBuf,
    /// The file to write; without it, the program is replaced
    #[arg(short)]
    output: Option<PathBuf>,
    /// The CPU, such as x86-64-v3, znver3 or neoverse-v1
    #[arg(long, default_value = "native")]
    cpu: String,
    /// Features to add or remove, as in +avx2,-avx512f
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    features: Vec<String>,
    /// The level, also spelled --lto-O3; by default that of the first link
    #[arg(long = "lto-O", value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s"])]
    level: Option<String>,
    /// Link the stored device code again, for these GPUs
    #[arg(long, value_delimiter = ',', value_name = "ARCH")]
    gpu_arch: Vec<Arch>,
    /// Let floating-point results change: fuse multiplications with additions, and move fast-math code too
    #[arg(long, overrides_with = "no_fma")]
    fma: bool,
    /// Keep floating-point results bit for bit (default)
    #[arg(long, overrides_with = "fma")]
    no_fma: bool,
    /// Accept functions that need more than the CPU has, even if the program is not seen to check for that
    #[arg(long)]
    trust_dispatch: bool,
    /// The side file that --store-bitcode=FILE wrote
    #[arg(long, value_name = "FILE")]
    bitcode: Option<PathBuf>,
    /// Leave the bitcode out of the result
    #[arg(long)]
    strip_bitcode: bool,
    /// Only print what is stored
    #[arg(long)]
    info: bool,
    /// The libLLVM to generate code with
    #[arg(long, value_name = "FILE")]
    llvm_library: Option<PathBuf>,
    /// Use this many threads
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_lto_cache: bool,
    /// Print the time of each phase
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    toolkit: Toolkit,
}

pub fn commands() -> Vec<clap::Command> {
    vec![Arguments::command()]
}

/// The first argument is the command's name.
pub fn run(arguments: Vec<OsString>) -> Result<()> {
    let with_equals = |word: OsString| match word.to_str().and_then(|word| word.strip_prefix("--lto-O")) {
        Some(level) if level.len() == 1 => format!("--lto-O={level}").into(),
        _ => word,
    };
    let arguments = Arguments::parse_from(arguments.into_iter().map(with_equals));
    timed("retarget", arguments.time, |reporter| retarget(arguments, reporter))
}

fn retarget(mut arguments: Arguments, reporter: &Reporter) -> Result<()> {
    let output = arguments.output.as_ref().unwrap_or(&arguments.program);
    let mut settings = Vec::new();
    if arguments.no_lto_cache {
        settings.push("no-lto-cache".to_owned());
    }
    let mut backend = Backend::new(&settings, output, reporter)?.sealed();
    backend.start_threads(arguments.threads)?;
    let mut stored = Stored::read(&arguments.program, arguments.bitcode.as_deref())?;
    if arguments.info {
        return ingot_files::print(describe(&stored).as_bytes());
    }
    let files = &mut stored.snapshot.files;
    let has_devices = files.iter().any(|file| file.role == Role::Registration);
    if !arguments.gpu_arch.is_empty() && !has_devices {
        return Err(
            Diagnostic::new(format!("{} holds no device bitcode for --gpu-arch", arguments.program.display())).into()
        );
    }
    let unwanted = if arguments.gpu_arch.is_empty() { Role::DeviceMember } else { Role::Registration };
    files.retain(|file| file.role != unwanted);

    let llvm = Llvm::load(arguments.llvm_library.as_deref(), stored.minimum_llvm(), &[])?;
    let cpu = Cpu::new(llvm, stored.snapshot.machine, &arguments.cpu, &arguments.features)?;
    let header = &mut stored.container.header;
    let options = backend.llvm_options_mut();
    options.library = arguments.llvm_library;
    options.arguments = llvm_options::take(&mut stored.snapshot)?;
    let forced_vectors = options.force_vectors();
    let config = backend.config_mut();
    header.cpu = [&cpu.name[..], &cpu.requested].join(" ").trim_end().to_owned();
    config.level =
        ingot_passes::Config::parse(&[format!("lto-O{}", arguments.level.as_ref().unwrap_or(&header.level))])?.level;
    config.cpu = header.default_cpu.clone();
    config.no_mismatch_warnings = true;
    // Only libLLVM has the newer instructions.
    config.backend = ingot_passes::Choice::Llvm;
    let mut pipeline = Pipeline::default();
    pipeline.push(MoveToCpu {
        cpu,
        keeps_results: !arguments.fma,
        trusts_dispatch: arguments.trust_dispatch,
        forced_vectors,
    });
    config.pipeline = Some(pipeline);

    let mut optimizer = WholeLink::new(Optimizer(backend), std::mem::take(&mut arguments.toolkit));
    optimizer.gpu_archs = Some(arguments.gpu_arch);
    let sections = if arguments.strip_bitcode { Vec::new() } else { stored.container.into_sections() };
    ingot_files::write_like(output, &arguments.program, &stored.metadata, |path| {
        rayon::scope(|_| stored.snapshot.link(path, &sections, &optimizer, reporter))
    })
}

fn describe(stored: &Stored) -> String {
    let header = &stored.container.header;
    let snapshot = &stored.snapshot;
    let of = |roles: &'static [Role]| snapshot.files.iter().filter(|file| roles.contains(&file.role));
    let amount =
        |roles| format!("{}, {} bytes", of(roles).count(), of(roles).map(|file| file.bytes.len()).sum::<usize>());
    let libraries: Vec<&str> = of(&[Role::Library, Role::LibraryAsNeeded]).map(|file| &file.name[..]).collect();
    let baseline = || {
        format!("{}, as first linked", ingot_retarget::baseline_cpu(snapshot).unwrap_or(snapshot.machine.name().into()))
    };
    let lines = [
        ("architecture", snapshot.machine.name().to_owned()),
        ("compiled for", if header.cpu.is_empty() { baseline() } else { header.cpu.clone() }),
        ("level", format!("--lto-O{}", header.level)),
        ("needs libLLVM", format!("{} or newer", stored.minimum_llvm())),
        ("stored size", format!("{} bytes", stored.size)),
        ("stripped", if stored.container.debug_part.is_none() { "yes" } else { "no" }.to_owned()),
        ("bitcode modules", amount(&[Role::Bitcode])),
        ("native objects", amount(&[Role::Object])),
        ("shared libraries", libraries.join(" ")),
        ("device code", if of(&[Role::Registration]).count() > 0 { "yes" } else { "no" }.to_owned()),
    ];
    lines.iter().map(|(title, text)| format!("{title:18}{}\n", text.escape_debug())).collect()
}
