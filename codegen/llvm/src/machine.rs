//! The target machine of one module: choosing its back end, and emitting code with it.

use crate::api::{Api, BufferRef, MachineRef, TargetRef, c_string, copy_text};
use crate::invocation::{CodeModel, Invocation, OptLevel};
use crate::library::Library;
use crate::module::Module;
use ingot_codegen::Relocation;
use ingot_diagnostics::Result;
use std::ffi::c_int;
use std::sync::{Mutex, PoisonError};

const RELOCATION_STATIC: c_int = 1;
const RELOCATION_PIC: c_int = 2;

/// LLVM's name for each back end, and how its triples begin.
const BACK_ENDS: &[(&str, &[&str])] = &[
    ("X86", &["x86_64", "amd64", "i386", "i486", "i586", "i686"]),
    ("AArch64", &["aarch64", "arm64"]),
    ("ARM", &["arm", "thumb"]),
    ("RISCV", &["riscv"]),
    ("PowerPC", &["powerpc", "ppc"]),
    ("NVPTX", &["nvptx"]),
    ("AMDGPU", &["amdgcn"]),
];

/// Parts of a triple that select an object format other than ELF.
const NOT_ELF: &[&str] = &["apple", "darwin", "macho", "windows", "win32", "mingw", "cygwin", "uefi", "coff", "aix"];

/// The values are those of `LLVMCodeGenFileType`.
pub enum Output {
    Assembly = 0,
    Object = 1,
}

pub struct Machine<'a> {
    api: &'a Api,
    pub raw: MachineRef,
    back_end: &'static str,
    triple: String,
    choices: Choices,
}

/// What the machine was made with, for the tools to make an equal one.
struct Choices {
    cpu: String,
    features: String,
    abi: String,
    relocation: c_int,
    code_model: CodeModel,
    opt_level: OptLevel,
    fast_isel: bool,
}

impl<'a> Machine<'a> {
    /// Also gives the module this target's data layout, if it has none.
    pub fn new(library: &'a Library, module: &Module, invocation: &Invocation) -> Result<Self> {
        let api = &library.api;
        let triple = module.triple();
        let unsupported =
            |reason: &str| module.messages().describe(&format!("cannot generate code for target '{triple}': {reason}"));
        let &(back_end, _) = BACK_ENDS
            .iter()
            .find(|(_, prefixes)| prefixes.iter().any(|prefix| triple.starts_with(prefix)))
            .ok_or_else(|| unsupported("Ingot does not know this architecture"))?;
        let target = look_up_target(library, back_end, &triple).map_err(|reason| {
            unsupported(&reason).remedy(format!("name a libLLVM with the {back_end} back end in --llvm-library"))
        })?;
        let abi = module.string_flag("target-abi");
        // Module-level assembly has no attributes, and needs at least the registers that RISC-V's ABI uses.
        let features = match (back_end, invocation.features, abi.last()) {
            ("RISCV", "", Some(b'd')) => "+d",
            ("RISCV", "", Some(b'f')) => "+f",
            _ => invocation.features,
        };
        let choices = Choices {
            cpu: invocation.cpu.to_owned(),
            features: features.to_owned(),
            abi: String::from_utf8_lossy(&abi).into_owned(),
            relocation: relocation(module, invocation),
            code_model: code_model(module, invocation),
            opt_level: invocation.opt_level,
            fast_isel: invocation.fast_isel,
        };
        // SAFETY: the target is registered, LLVM copies each string, and the options and layout are ours to free.
        unsafe {
            let options = (api.LLVMCreateTargetMachineOptions)();
            (api.LLVMTargetMachineOptionsSetCPU)(options, c_string(invocation.cpu).as_ptr());
            (api.LLVMTargetMachineOptionsSetFeatures)(options, c_string(features).as_ptr());
            (api.LLVMTargetMachineOptionsSetABI)(options, c_string(&abi).as_ptr());
            (api.LLVMTargetMachineOptionsSetCodeGenOptLevel)(options, invocation.opt_level);
            (api.LLVMTargetMachineOptionsSetRelocMode)(options, choices.relocation);
            (api.LLVMTargetMachineOptionsSetCodeModel)(options, choices.code_model);
            let raw = (api.LLVMCreateTargetMachineWithOptions)(target, c_string(&triple).as_ptr(), options);
            (api.LLVMDisposeTargetMachineOptions)(options);
            let raw = raw.non_null().ok_or_else(|| unsupported("libLLVM has no code generator for it"))?;
            if invocation.fast_isel {
                (api.LLVMSetTargetMachineFastISel)(raw, 1);
            }
            if copy_text((api.LLVMGetDataLayoutStr)(module.raw)).is_empty() {
                let layout = (api.LLVMCreateTargetDataLayout)(raw);
                (api.LLVMSetModuleDataLayout)(module.raw, layout);
                (api.LLVMDisposeTargetData)(layout);
            }
            Ok(Self { api, raw, back_end, triple, choices })
        }
    }

    /// Whether the output is an ELF object for a CPU. GPU back ends lower constructors in their own way.
    pub fn writes_host_elf(&self) -> bool {
        !matches!(self.back_end, "NVPTX" | "AMDGPU") && !NOT_ELF.iter().any(|part| self.triple.contains(part))
    }

    pub fn is_nvptx(&self) -> bool {
        self.back_end == "NVPTX"
    }

    /// The arguments that give `opt` and `llc` this machine's target.
    pub fn target_arguments(&self) -> Vec<String> {
        let Choices { cpu, features, abi, relocation, code_model, .. } = &self.choices;
        let relocation = if *relocation == RELOCATION_PIC { "pic" } else { "static" };
        let code_model = match code_model {
            CodeModel::Default => String::new(),
            chosen => format!("{chosen:?}").to_lowercase(),
        };
        let values = [
            ("mcpu", &**cpu),
            ("mattr", features),
            ("target-abi", abi),
            ("relocation-model", relocation),
            ("code-model", &code_model),
        ];
        values.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("-{name}={value}")).collect()
    }

    /// The further ones that make `llc` write the object that a linker wants.
    pub fn llc_arguments(&self) -> Vec<String> {
        let mut arguments = vec![format!("-O{}", self.choices.opt_level as u8), "-filetype=obj".to_owned()];
        if self.choices.fast_isel {
            arguments.push("-fast-isel".to_owned());
        }
        if self.writes_host_elf() {
            arguments.extend(["-function-sections", "-data-sections", "-addrsig"].map(String::from));
        }
        arguments
    }

    pub fn emit(&self, module: &Module, kind: Output) -> Result<Vec<u8>> {
        let api = self.api;
        let mut message = std::ptr::null_mut();
        let mut buffer = BufferRef::NULL;
        let emit = api.LLVMTargetMachineEmitToMemoryBuffer;
        // SAFETY: the machine and the module are live.
        let status = unsafe { emit(self.raw, module.raw, kind as c_int, &mut message, &mut buffer) };
        // SAFETY: the buffer is ours.
        let output = buffer.non_null().map(|buffer| unsafe { api.take_buffer(buffer) });
        // SAFETY: so is the message.
        let message = unsafe { api.take_message(message) };
        module.messages().check()?;
        match output {
            Some(output) if status == 0 => Ok(output),
            _ => Err(module.messages().describe(&message).into()),
        }
    }
}

fn relocation(module: &Module, invocation: &Invocation) -> c_int {
    match (invocation.relocation, module.number_flag("PIC Level")) {
        (Relocation::Static, _) | (Relocation::AsCompiled, None | Some(0)) => RELOCATION_STATIC,
        (Relocation::Pic | Relocation::AsCompiled, _) => RELOCATION_PIC,
    }
}

fn code_model(module: &Module, invocation: &Invocation) -> CodeModel {
    match (invocation.code_model, module.number_flag("Code Model")) {
        (CodeModel::Default, Some(0)) => CodeModel::Tiny,
        (CodeModel::Default, Some(1)) => CodeModel::Small,
        (CodeModel::Default, Some(2)) => CodeModel::Kernel,
        (CodeModel::Default, Some(3)) => CodeModel::Medium,
        (CodeModel::Default, Some(4)) => CodeModel::Large,
        (chosen, _) => chosen,
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        // SAFETY: the machine is ours, and no pass is running.
        unsafe { (self.api.LLVMDisposeTargetMachine)(self.raw) }
    }
}

/// Registers a back end on its first use, so that a link pays only for the one it needs.
fn look_up_target(library: &Library, back_end: &str, triple: &str) -> std::result::Result<TargetRef, String> {
    /// The addresses of the initializers that have run. The lock also guards LLVM's registry, which has none.
    static INITIALIZED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let mut initialized = INITIALIZED.lock().unwrap_or_else(PoisonError::into_inner);
    let api = &library.api;
    // SAFETY: initializers take and return nothing, the lock is held, and the message is ours.
    unsafe {
        // NVPTX has no assembly parser, and a back end that is missing altogether fails the look-up below.
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
            if let Ok(initialize) = api.library.get::<unsafe extern "C" fn()>(format!("LLVMInitialize{back_end}{part}"))
                && !initialized.contains(&(*initialize as usize))
            {
                initialize();
                initialized.push(*initialize as usize);
            }
        }
        let mut target = TargetRef::NULL;
        let mut message = std::ptr::null_mut();
        match (api.LLVMGetTargetFromTriple)(c_string(triple).as_ptr(), &mut target, &mut message) {
            0 => Ok(target),
            _ => Err(format!("{}: {}", library.path.display(), api.take_message(message))),
        }
    }
}
