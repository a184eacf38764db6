//! What a caller asks for, and what it gets back.

use ingot_diagnostics::Diagnostic;

/// One module to compile. Its target triple comes from the module itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Job<'a> {
    /// What messages call this module.
    pub name: &'a str,
    pub bitcode: &'a [u8],
    /// For functions without a `target-cpu` attribute; empty means the target's baseline.
    pub cpu: &'a str,
    /// For functions without a `target-features` attribute, such as `+avx2,-sse4a`.
    pub features: &'a str,
    pub relocation: Relocation,
    pub code_model: CodeModel,
    pub opt_level: OptLevel,
    /// Selects instructions faster, for slightly worse code.
    pub fast_isel: bool,
    /// Runs LLVM's verifier before anything else.
    pub verify: bool,
    pub stages: &'a [Stage],
}

/// One run of LLVM's optimizer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stage {
    /// As `opt -passes=` takes it.
    pub pipeline: String,
    /// Limits function and loop passes to the functions that carry this string attribute.
    pub only: Option<String>,
    /// A pipeline to run afterwards on the functions that the first made longer or shorter. It may be empty, and
    /// must be if the first can delete functions.
    pub follow_up: String,
}

/// The values that LLVM has are those of `LLVMRelocMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub enum Relocation {
    /// Whichever of the others the module was compiled for.
    AsCompiled = 0,
    Static = 1,
    /// For shared libraries and position-independent executables; `dso_local` in the IR tells them apart.
    #[default]
    Pic = 2,
}

/// The values are those of `LLVMCodeModel`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub enum CodeModel {
    /// The one that the module was compiled for, or else the target's own choice.
    #[default]
    Default = 0,
    Tiny = 2,
    Small = 3,
    Kernel = 4,
    Medium = 5,
    Large = 6,
}

/// How hard the code generator works. The values are those of `LLVMCodeGenOptLevel`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub enum OptLevel {
    O0 = 0,
    O1 = 1,
    #[default]
    O2 = 2,
    O3 = 3,
}

#[derive(Clone, Debug)]
pub struct Compiled {
    /// A relocatable object, or PTX text for NVPTX. An ELF object for a CPU has a section for each definition,
    /// `.init_array` constructors and an `.llvm_addrsig` table.
    pub object: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
}
