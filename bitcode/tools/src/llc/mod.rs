//! `ingot llc`: one module to assembly or an object, by libLLVM or by Ingot's own back end.

mod native;

use crate::input::{Input, STANDARD_STREAM};
use crate::output::{self, Form};
use clap::ValueEnum;
use ingot_bitcode::ir::{Context, Module};
use ingot_codegen::{Level, Settings};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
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
    /// Who generates the code
    #[arg(long, default_value = "llvm")]
    backend: Backend,
    /// What to write [default: asm, or obj with -backend=ingot]
    #[arg(long)]
    filetype: Option<FileType>,
    #[arg(long, default_value = "pic")]
    relocation_model: Model,
    /// How hard the code generator works
    #[arg(short = 'O', default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// Check the register allocation of Ingot's back end
    #[arg(long)]
    verify_machineinstrs: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Backend {
    Llvm,
    /// Writes ELF objects for x86-64 and AArch64
    Ingot,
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
    let is_native = arguments.backend == Backend::Ingot;
    let is_assembly = arguments.filetype.map_or(!is_native, |filetype| filetype == FileType::Asm);
    if is_native && is_assembly {
        let problem = Diagnostic::new("Ingot's back end writes no assembly");
        return Err(problem.remedy("use -filetype=obj, and disassemble the object").into());
    }
    let context = Context::default();
    let input = Input::open(&arguments.input)?;
    let mut module = input.module(&context)?;
    let job = Invocation {
        name: &input.name,
        cpu: arguments.mcpu.as_deref().unwrap_or_default(),
        features: &arguments.mattr.join(","),
        relocation: if arguments.relocation_model == Model::Static { Relocation::Static } else { Relocation::Pic },
        opt_level: [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(arguments.level)],
        ..Invocation::default()
    };
    let mut llvm = None;
    let triple = triple(arguments, &module.header.triple);
    if triple != module.header.triple || module.header.data_layout.is_empty() {
        let mut probe = Module::default();
        probe.header.triple.clone_from(&triple);
        let probe = Invocation { bitcode: &Form::Bitcode.encode_module(&context, &probe), ..job };
        let layout = llvm.insert(load_llvm(&module)?).data_layout(&probe)?;
        // The layout gives alignments to the accesses that state none.
        module = input.module_with_layout(&context, &layout)?;
        module.header.triple = triple;
        module.header.data_layout = layout;
    }
    let code = if is_native {
        native::compile(&context, &input.name, module, native_settings(arguments, &job))?
    } else {
        let llvm = llvm.map_or_else(|| load_llvm(&module), Ok)?;
        let job = Invocation { bitcode: &Form::Bitcode.encode_module(&context, &module), ..job };
        let compiled = llvm.translate(&job, is_assembly)?;
        let reporter = Reporter::default();
        for warning in &compiled.warnings {
            reporter.warn(warning);
        }
        compiled.object
    };
    let beside = || output::beside(&arguments.input, if is_assembly { "s" } else { "o" });
    output::write(&arguments.output.clone().unwrap_or_else(beside), &code)
}

fn load_llvm(module: &Module) -> Result<Llvm> {
    // The verifier runs anyway, and reports an error where the reader's own check would end the process.
    Llvm::load(None, module.header.dialect.major(), &["-disable-auto-upgrade-debug-info".into()])
}

fn native_settings(arguments: &Arguments, job: &Invocation<'_>) -> Settings {
    Settings {
        cpu: job.cpu.to_owned(),
        features: job.features.to_owned(),
        relocation: job.relocation,
        level: [Level::O0, Level::O1, Level::O2, Level::O3][usize::from(arguments.level)],
        verify: arguments.verify_machineinstrs,
    }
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
