//! What LLVM still has to do for a GPU.
//!
//! Device programs are small and all of their code is hot, so every function gets every pass.

use super::cpu::COMBINE;
use crate::invocation::{Action, Stage};
use ingot_codegen::Level;

/// See [`crate::openmp`] for the two runs of this pass.
pub const OPENMP_KERNELS: &str = "openmp-opt-postlink";
const OPENMP_STATE: &str = "openmp-opt-postlink,globalopt,globaldce";
/// Named barriers, the shared memory of sanitized kernels, and all other shared memory.
const AMD_SHARED_MEMORY: &str = "amdgpu-lower-exec-sync,amdgpu-sw-lower-lds,amdgpu-lower-module-lds";

#[derive(Clone, Copy)]
pub enum Vendor {
    Nvidia,
    Amd,
}

pub fn return_bitcode(pipeline: &str) -> Stage {
    Stage { then: Some(Action::ReturnBitcode), ..Stage::everywhere(pipeline) }
}

/// At level 0 there are none: AMD's code generator lays out shared memory itself if no pass has.
pub fn stages(vendor: Vendor, level: Level, is_openmp: bool) -> Vec<Stage> {
    if level == Level::O0 {
        return Vec::new();
    }
    let mut pipelines = Vec::new();
    if let Vendor::Nvidia = vendor {
        pipelines.push("nvvm-reflect,function(nvvm-intr-range)".to_owned());
    }
    if is_openmp {
        pipelines.push(format!("function(sroa,early-cse,{COMBINE},simplifycfg),{OPENMP_STATE}"));
    }
    pipelines.push(format!("function({})", function_passes(vendor)));
    if is_openmp {
        pipelines.push("globalopt,globaldce".to_owned());
    }
    if let Vendor::Amd = vendor {
        // A kernel that may recurse gets a stack of guessed size. This also clears functions with `optnone` of that.
        pipelines.push("rpo-function-attrs".to_owned());
        // These need the whole program. A function's shared memory gets its place in each kernel that can call it, and
        // a kernel is then given only the registers and hidden arguments that its callees use.
        pipelines.push(format!("globaldce,{AMD_SHARED_MEMORY},function(infer-address-spaces),amdgpu-attributor"));
    }
    vec![Stage::everywhere(pipelines.join(","))]
}

fn function_passes(vendor: Vendor) -> String {
    let (first, unroll) = match vendor {
        // ptxas unrolls loops of unknown length itself, and knows what that costs in registers.
        Vendor::Nvidia => ("sroa", "loop-unroll<O2;no-runtime>"),
        Vendor::Amd => (
            "infer-address-spaces,sroa,amdgpu-promote-kernel-arguments,infer-address-spaces,\
             amdgpu-lower-kernel-attributes,amdgpu-simplifylib",
            "loop-unroll<O2>,infer-address-spaces",
        ),
    };
    let passes = [
        first,
        "early-cse<memssa>,speculative-execution,jump-threading,correlated-propagation,simplifycfg",
        COMBINE,
        "aggressive-instcombine,tailcallelim,reassociate,constraint-elimination,lower-constant-intrinsics",
        "loop-mssa(loop-instsimplify,loop-simplifycfg,licm,loop-rotate,licm,simple-loop-unswitch),simplifycfg",
        COMBINE,
        "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,vector-combine,mldst-motion,gvn,sccp,bdce",
        COMBINE,
        "jump-threading,correlated-propagation,adce,memcpyopt,dse,loop-mssa(licm),simplifycfg",
        COMBINE,
        "float2int,loop(loop-rotate,loop-deletion),infer-alignment,simplifycfg<hoist-common-insts;sink-common-insts>",
        "slp-vectorizer,vector-combine",
        COMBINE,
        unroll,
        "sroa<preserve-cfg>,infer-alignment",
        COMBINE,
        "loop-mssa(licm),alignment-from-assumptions,instsimplify,div-rem-pairs,simplifycfg",
    ];
    passes.join(",")
}
