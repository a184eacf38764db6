//! The passes that a compiler leaves to the link and that are no optimizations, so they run at every level.

use crate::intrinsics::Intrinsics;
use crate::invocation::Stage;
use ingot_bitcode::ir::{Attr, Slot};
use ingot_codegen::Partition;

/// These come before the optimizing stages, which clean up after them.
pub fn early_stages(intrinsics: &Intrinsics<'_>) -> Vec<Stage> {
    let mut stages = Vec::new();
    if intrinsics.has_family("llvm.matrix.") {
        stages.push(Stage::everywhere("function(lower-matrix-intrinsics,early-cse)"));
    }
    stages
}

/// These come last, so that the optimizer still knows the calls that they replace.
pub fn late_stages(partition: &Partition<'_>, intrinsics: &Intrinsics<'_>) -> Vec<Stage> {
    let context = partition.context;
    let wants_tokens = partition.functions.iter().any(|facts| {
        let (_, function) = &partition.globals[facts.position];
        context.attributes(function.attributes, Slot::Function).has(Attr::SanitizeAllocToken)
    });
    let mut stages = Vec::new();
    if wants_tokens || intrinsics.has_family("llvm.alloc.token.") {
        // The pass knows allocators by their attributes, which a declaration loses if any file lacks them.
        stages.push(Stage::everywhere("inferattrs,alloc-token"));
    }
    stages
}
