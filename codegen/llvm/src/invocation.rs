//! One call of libLLVM, in LLVM's own terms.

use ingot_codegen::Relocation;
use serde::{Deserialize, Serialize};

/// One module to compile. Its target triple comes from the module itself.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Invocation<'a> {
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
    /// Sets the back end's heuristics for the smallest Thumb code.
    pub is_for_flash: bool,
    /// Runs LLVM's verifier before anything else.
    pub verify: bool,
    #[serde(skip)]
    pub stages: &'a [Stage],
}

/// One run of LLVM's optimizer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    /// As `opt -passes=` takes it.
    pub pipeline: String,
    /// Limits function and loop passes to the functions that carry this string attribute.
    pub only: Option<String>,
    /// A pipeline to run afterwards on the functions that the first made longer or shorter. It may be empty, and
    /// must be if the first can delete functions.
    pub follow_up: String,
    pub then: Option<Action>,
}

/// What Ingot itself does to a module between two stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Makes the counters of a profile context-sensitive ones.
    MarkContextSensitive,
    /// Ends the job, whose result is the module as bitcode.
    ReturnBitcode,
}

impl Stage {
    /// A pipeline for the whole module.
    pub fn everywhere(pipeline: impl Into<String>) -> Self {
        Self { pipeline: pipeline.into(), ..Self::default() }
    }
}

/// The values are those of `LLVMCodeModel`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(C)]
pub enum OptLevel {
    O0 = 0,
    O1 = 1,
    #[default]
    O2 = 2,
    O3 = 3,
}

impl OptLevel {
    pub const ALL: [Self; 4] = [Self::O0, Self::O1, Self::O2, Self::O3];
}
