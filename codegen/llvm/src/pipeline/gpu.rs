//! What LLVM still has to do for a GPU.
//!
//! Device programs are small and all of their code is hot, so every function gets every pass.

use super::cpu::COMBINE;
use crate::invocation::Stage;
use ingot_codegen::Level;

pub fn stages(level: Level) -> Vec<Stage> {
    if level == Level::O0 {
        return Vec::new();
    }
    let passes = [
        "sroa,early-cse<memssa>,speculative-execution,jump-threading,correlated-propagation,simplifycfg",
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
        // ptxas unrolls loops of unknown length itself, and knows what that costs in registers.
        "loop-unroll<O2;no-runtime>,sroa<preserve-cfg>,infer-alignment",
        COMBINE,
        "loop-mssa(licm),alignment-from-assumptions,instsimplify,div-rem-pairs,simplifycfg",
    ];
    let pipeline = format!("nvvm-reflect,function(nvvm-intr-range,{})", passes.join(","));
    vec![Stage::everywhere(pipeline)]
}
