//! Makes the functions of an AMD GPU's program agree with the target of the link.

use ingot_bitcode::ir::{Attr, Attribute, Slot};
use ingot_codegen::{Partition, Settings};

const PTX_KERNEL: u16 = 71;
const AMDGPU_KERNEL: u16 = 91;

/// Up to release 19, clang lists OpenMP's kernels in NVIDIA's metadata on any GPU. A newer LLVM that reads such bitcode
/// gives them NVIDIA's calling convention.
pub fn restore_kernels(partition: &mut Partition<'_>) {
    for function in partition.globals.iter_mut().filter_map(|(_, global)| global.function_mut()) {
        if function.convention == PTX_KERNEL {
            function.convention = AMDGPU_KERNEL;
        }
    }
}

/// No function can call a kernel. The link withdraws `norecurse` from the callers of a replaced weak function, and LLVM
/// needs it on a kernel to prove the same of its callees.
pub fn mark_kernels_nonrecursive(partition: &mut Partition<'_>) {
    let context = partition.context;
    for (_, global) in &mut partition.globals {
        if global.function().is_some_and(|function| function.convention == AMDGPU_KERNEL) {
            global.attributes =
                context.with_attribute(global.attributes, Slot::Function, Attribute::Flag(Attr::NoRecurse));
        }
    }
}

/// LLVM compiles each function for what its attributes say. Code for a generic processor, for either setting of
/// `xnack`, or from a library that suits all GPUs would otherwise disagree with the code object's header.
pub fn set_processor(partition: &mut Partition<'_>, settings: &Settings) {
    if settings.cpu.is_empty() {
        return;
    }
    let context = partition.context;
    let cpu_key = context.name("target-cpu");
    let features_key = context.name("target-features");
    let cpu = context.name(&settings.cpu);
    for facts in &partition.functions {
        let (_, function) = &mut partition.globals[facts.position];
        let own = context.attributes(function.attributes, Slot::Function).text(features_key);
        let own = own.map(|list| String::from_utf8_lossy(context.text(list))).unwrap_or_default();
        let features = context.name(with_defaults(&own, &settings.features));
        function.attributes = context.edit_attributes(function.attributes, Slot::Function, |set| {
            set.retain(
                |attribute| !matches!(attribute, Attribute::Text(key, _) if [cpu_key, features_key].contains(key)),
            );
            set.push(Attribute::Text(cpu_key, cpu));
            set.push(Attribute::Text(features_key, features));
        });
    }
}

/// Adds each of `defaults` on which `own` is silent. The two sizes of a wavefront count as one feature.
fn with_defaults(own: &str, defaults: &str) -> String {
    fn subject(feature: &str) -> &str {
        let name = feature.trim_start_matches(['+', '-']);
        if name.starts_with("wavefrontsize") { "wavefrontsize" } else { name }
    }
    let mut features: Vec<&str> = own.split_terminator(',').collect();
    for default in defaults.split_terminator(',') {
        if !features.iter().any(|feature| subject(feature) == subject(default)) {
            features.push(default);
        }
    }
    features.join(",")
}
