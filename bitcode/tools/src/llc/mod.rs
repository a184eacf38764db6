//! `ingot llc`: one module to assembly or an object, for any target that Ingot's code generator knows.

use crate::input::{Input, STANDARD_STREAM};
use crate::output::{self, Form};
use clap::ValueEnum;
use ingot_bitcode::ir::{Context, Module};
use ingot_diagnostics::{Reporter, Result};
use ingot_llvm::{Invocation, Llvm, OptLevel, Relocation};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Text, bitcode, or an object with embedded bitcode
    #[arg(default_value = STANDARD_STREAM)]
    input: PathBuf,
    /// The file to write, or - for standard output [default: beside the input]
    #[arg(short)]
    output: Option<PathBuf>,
    /// The target [default: the module's, or else this machine's]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The target's architecture, such as x86-64, aarch64, riscv64, ppc64le, amdgcn or nvptx64
    #[arg(long, value_name = "ARCH")]
    march: Option<String>,
    /// The CPU for functions that name none
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Features for functions that name none, such as +avx2,-fma
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Vec<String>,
    #[arg(long, default_value = "asm")]
    filetype: FileType,
    #[arg(long, default_value = "pic")]
    relocation_model: Model,
    /// How hard the code generator works
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FileType {
    Asm,
    Obj,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Model {
    Static,
    Pic,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let context = Context::default();
    let input = Input::open(&arguments.input)?;
    let mut module = input.module(&context)?;
    // The verifier runs anyway, and reports an error where the reader's own check would end the process.
    let llvm = Llvm::load(None, module.header.dialect.major(), &["-disable-auto-upgrade-debug-info".into()])?;
    let job = Invocation {
        name: &input.name,
        cpu: arguments.mcpu.as_deref().unwrap_or_default(),
        features: &arguments.mattr.join(","),
        relocation: if arguments.relocation_model == Model::Static { Relocation::Static } else { Relocation::Pic },
        opt_level: [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(arguments.level)],
        ..Invocation::default()
    };
    let triple = triple(arguments, &module.header.triple);
    if triple != module.header.triple || module.header.data_layout.is_empty() {
        let mut probe = Module::default();
        probe.header.triple.clone_from(&triple);
        let layout =
            llvm.data_layout(&Invocation { bitcode: &Form::Bitcode.encode_module(&context, &probe), ..job })?;
        // The layout gives alignments to the accesses that state none.
        module = input.module_with_layout(&context, &layout)?;
        module.header.triple = triple;
        module.header.data_layout = layout;
    }
    let is_assembly = arguments.filetype == FileType::Asm;
    let compiled =
        llvm.translate(&Invocation { bitcode: &Form::Bitcode.encode_module(&context, &module), ..job }, is_assembly)?;
    let reporter = Reporter::default();
    for warning in &compiled.warnings {
        reporter.warn(warning);
    }
    let beside = || output::beside(&arguments.input, if is_assembly { "s" } else { "o" });
    output::write(&arguments.output.clone().unwrap_or_else(beside), &compiled.object)
}

fn triple(arguments: &Arguments, own: &str) -> String {
    let system = if cfg!(target_os = "macos") { "apple-macosx" } else { "unknown-linux-gnu" };
    let host = format!("{}-{system}", std::env::consts::ARCH);
    let base = arguments.mtriple.as_deref().unwrap_or(if own.is_empty() { &host } else { own });
    let Some(architecture) = arguments.march.as_deref() else { return base.into() };
    let (architecture, usual_system) = match architecture {
        "x86-64" => ("x86_64", None),
        "x86" => ("i686", None),
        "ppc64le" => ("powerpc64le", None),
        "nvptx" | "nvptx64" => (architecture, Some("nvidia-cuda")),
        "amdgcn" | "amdgpu" => ("amdgcn", Some("amd-amdhsa")),
        other => (other, None),
    };
    let rest = base.split_once('-').map_or(system, |(_, rest)| rest);
    format!("{architecture}-{}", usual_system.filter(|_| arguments.mtriple.is_none()).unwrap_or(rest))
}
