//! Presents OpenMP code for a GPU to `openmp-opt`, the pass that belongs with LLVM's device runtime.
//!
//! That pass knows the runtime's functions by name and signature. It decides how each kernel runs: with all threads
//! from the start, or with a main thread that wakes the others. It must see the runtime's bodies, and the calls before
//! any is inlined. So such a program is linked in two rounds. The first only merges the files, lets the pass rewrite
//! the kernels, and returns bitcode. The second is an ordinary link of that, after whose inlining the pass runs again
//! to remove the runtime's state.
//!
//! A function that the pass does not recognize may hide a parallel region from it, and the kernel would then be
//! rewritten wrongly. So it runs only on code of a release whose runtime it knows.

use ingot_bitcode::ir::{Attr, Attribute, Context, Global, GlobalId, Linkage, Slot, Type, TypeId, Value, Visibility};
use ingot_codegen::Partition;

/// LLVM 22 gave the function that starts a parallel region a last argument, for `num_threads(strict:)`, and a new name.
const OLD_FORK: &[u8] = b"__kmpc_parallel_51";
const NEW_FORK: &str = "__kmpc_parallel_60";
const REDUCTIONS: [&[u8]; 2] = [b"__kmpc_nvptx_parallel_reduce_nowait_v2", b"__kmpc_nvptx_teams_reduce_nowait_v2"];
const KERNEL_ENTRY: &[u8] = b"__kmpc_target_init";

#[derive(Clone, Copy, Debug, Hash)]
pub struct OpenMp {
    /// The major version of the LLVM that compiled the code.
    pub release: u32,
    pub round: OpenMpRound,
}

#[derive(Clone, Copy, Debug, Hash)]
pub enum OpenMpRound {
    /// Its object is the whole program as bitcode.
    First,
    Second,
}

#[derive(Clone, Copy)]
pub enum Plan {
    /// A first round without the pass.
    Merge,
    OptimizeKernels,
    OptimizeState,
}

impl OpenMp {
    /// The pass makes calls of these, so the first round must keep them.
    pub const HELPERS: [&[u8]; 8] = [
        b"__kmpc_barrier_simple_generic",
        b"__kmpc_barrier_simple_spmd",
        b"__kmpc_get_hardware_num_threads_in_block",
        b"__kmpc_get_hardware_thread_id_in_block",
        b"__kmpc_get_warp_size",
        b"__kmpc_global_thread_num",
        b"__kmpc_kernel_end_parallel",
        b"__kmpc_kernel_parallel",
    ];

    /// `library` is the major version of libLLVM. `None` for a round like any other link.
    pub(crate) fn for_library(self, library: Option<u32>) -> Option<Plan> {
        let is_known = library == Some(self.release) || library == Some(22) && (19..22).contains(&self.release);
        match (self.round, is_known) {
            (OpenMpRound::First, true) => Some(Plan::OptimizeKernels),
            (OpenMpRound::First, false) => Some(Plan::Merge),
            (OpenMpRound::Second, true) => Some(Plan::OptimizeState),
            (OpenMpRound::Second, false) => None,
        }
    }
}

/// Before the first run of the pass.
pub fn expose_runtime(partition: &mut Partition<'_>) {
    let context = partition.context;
    for (_, global) in &mut partition.globals {
        // The pass would work on renamed copies of external functions.
        if global.is_definition() && OpenMp::HELPERS.contains(&context.text(global.name)) {
            global.linkage = Linkage::Internal;
            global.visibility = Visibility::Default;
            global.dso_local = true;
        }
        // These take the program's functions as arguments, and a call through a pointer costs a kernel its registers.
        let is_inlinable = !context.attributes(global.attributes, Slot::Function).has(Attr::NoInline);
        if global.body().is_some() && is_inlinable && REDUCTIONS.contains(&context.text(global.name)) {
            let always = Attribute::Flag(Attr::AlwaysInline);
            global.attributes = context.with_attribute(global.attributes, Slot::Function, always);
        }
    }
    if let Some(fork) = find(partition, OLD_FORK) {
        upgrade_fork(partition, fork);
    }
}

/// Before the second run. Ingot's passes may have inlined, cloned or reshaped the calls that start parallel regions,
/// so the pass must not take the kernels apart again. It leaves alone a kernel whose entry call it cannot find.
pub fn hide_kernel_entry(partition: &mut Partition<'_>) {
    let context = partition.context;
    for (_, global) in &mut partition.globals {
        if global.linkage.is_local() && context.text(global.name) == KERNEL_ENTRY {
            global.name = context.name([KERNEL_ENTRY, b".settled"].concat());
        }
    }
}

fn find(partition: &Partition<'_>, name: &[u8]) -> Option<GlobalId> {
    let is_it = |global: &Global| global.is_definition() && partition.context.text(global.name) == name;
    partition.globals.iter().find(|(_, global)| is_it(global)).map(|&(id, _)| id)
}

/// Gives the function its new name and an argument that it ignores.
fn upgrade_fork(partition: &mut Partition<'_>, fork: GlobalId) {
    let context = partition.context;
    let callee = Value::from(context.address_of(fork, 0));
    let not_strict = Value::from(context.int(TypeId::I32, 0));
    for (id, global) in &mut partition.globals {
        let Some(body) = global.body() else { continue };
        let calls: Vec<_> = body
            .inst_ids()
            .filter(|&inst| body[inst].op.call().is_some() && body.operands(inst)[0] == callee)
            .collect();
        if *id == fork {
            global.name = context.name(NEW_FORK);
            global.value_type = with_last_parameter(context, global.value_type);
        } else if calls.is_empty() {
            continue;
        }
        let Some(body) = global.body_mut() else { continue };
        if *id == fork {
            body.parameters = [&body.parameters[..], &[TypeId::I32]].concat().into();
        }
        for inst in calls {
            let mut operands = body.operands(inst).to_vec();
            operands.insert(1 + body.arguments(inst).len(), not_strict);
            body.set_operands(inst, &operands);
            if let Some(call) = body[inst].op.call_mut() {
                call.signature = with_last_parameter(context, call.signature);
            }
        }
    }
}

fn with_last_parameter(context: &Context, signature: TypeId) -> TypeId {
    match context.ty(signature) {
        Type::Function { result, parameters, .. } => {
            context.function_type(*result, &[&parameters[..], &[TypeId::I32]].concat())
        }
        _ => signature,
    }
}
