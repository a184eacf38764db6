//! Runs LLVM's optimizer on a module, or on some of its functions.
//!
//! The pass manager skips functions marked `optnone`, so a stage for some functions lends that attribute to the
//! others while it runs. That costs less than building a pass pipeline for each function.

use crate::api::{ValueRef, c_string, copy_text};
use crate::global::Global;
use crate::invocation::Stage;
use crate::machine::Machine;
use crate::module::Module;
use ingot_diagnostics::Result;
use std::collections::HashMap;
use std::ffi::c_uint;
use std::iter::successors;

const FUNCTION_ATTRIBUTES: c_uint = c_uint::MAX;

/// Marks the functions whose `optnone` is only lent. A list of them would dangle if a pass deleted one.
const PAUSED: &str = "ingot-paused";

pub fn run(module: &Module, machine: &Machine, stage: &Stage) -> Result<()> {
    let is_chosen = |function| stage.only.as_ref().is_none_or(|wanted| has_attribute(module, function, wanted));
    if stage.follow_up.is_empty() {
        return run_on(module, machine, &stage.pipeline, is_chosen);
    }
    let chosen = module.functions().filter(|&function| is_chosen(function));
    let lengths: HashMap<ValueRef, usize> = chosen.map(|function| (function.raw, length(module, function))).collect();
    run_on(module, machine, &stage.pipeline, is_chosen)?;
    let has_changed = |function: Global| lengths.get(&function.raw).is_some_and(|&old| old != length(module, function));
    run_on(module, machine, &stage.follow_up, has_changed)
}

fn run_on<'m>(
    module: &'m Module,
    machine: &Machine,
    pipeline: &str,
    is_chosen: impl Fn(Global<'m>) -> bool,
) -> Result<()> {
    let definitions = module.functions().filter(|function| !function.is_declaration());
    let (chosen, others): (Vec<_>, Vec<_>) = definitions.partition(|&function| is_chosen(function));
    if chosen.is_empty() && !others.is_empty() {
        return Ok(());
    }
    pause(module, &others);
    run_pipeline(module, machine, pipeline)?;
    resume(module);
    Ok(())
}

/// The number of instructions.
fn length(module: &Module, function: Global) -> usize {
    let api = module.api;
    // SAFETY: `function` is a live function, and nothing changes it meanwhile.
    unsafe {
        let blocks = successors((api.LLVMGetFirstBasicBlock)(function.raw).non_null(), |&block| {
            (api.LLVMGetNextBasicBlock)(block).non_null()
        });
        let instructions = |block| {
            successors((api.LLVMGetFirstInstruction)(block).non_null(), |&one| {
                (api.LLVMGetNextInstruction)(one).non_null()
            })
        };
        blocks.flat_map(instructions).count()
    }
}

fn run_pipeline(module: &Module, machine: &Machine, pipeline: &str) -> Result<()> {
    if pipeline.is_empty() {
        return Ok(());
    }
    let api = module.api;
    // SAFETY: the module and the machine are live; the options, the error and its message are ours to free.
    unsafe {
        let options = (api.LLVMCreatePassBuilderOptions)();
        (api.LLVMPassBuilderOptionsSetLoopVectorization)(options, 1);
        (api.LLVMPassBuilderOptionsSetLoopInterleaving)(options, 1);
        (api.LLVMPassBuilderOptionsSetSLPVectorization)(options, 1);
        (api.LLVMPassBuilderOptionsSetLoopUnrolling)(options, 1);
        let error = (api.LLVMRunPasses)(module.raw, c_string(pipeline).as_ptr(), machine.raw, options);
        (api.LLVMDisposePassBuilderOptions)(options);
        if let Some(error) = error.non_null() {
            let message = (api.LLVMGetErrorMessage)(error);
            let text = format!("bad LLVM pass pipeline: {}", copy_text(message));
            (api.LLVMDisposeErrorMessage)(message);
            return Err(module.messages().describe(&text).into());
        }
    }
    module.messages().check()
}

fn has_attribute(module: &Module, function: Global, key: &str) -> bool {
    let get = module.api.LLVMGetStringAttributeAtIndex;
    // SAFETY: `function` is a live function.
    unsafe { get(function.raw, FUNCTION_ATTRIBUTES, key.as_ptr(), key.len() as c_uint) }.non_null().is_some()
}

fn optnone_kind(module: &Module) -> c_uint {
    let name = "optnone";
    // SAFETY: the pointer and the length describe `name`.
    unsafe { (module.api.LLVMGetEnumAttributeKindForName)(name.as_ptr(), name.len()) }
}

fn pause(module: &Module, functions: &[Global]) {
    let api = module.api;
    let kind = optnone_kind(module);
    // SAFETY: the functions are live, and belong to the context that makes the attributes.
    unsafe {
        let optnone = (api.LLVMCreateEnumAttribute)(module.context, kind, 0);
        let paused =
            (api.LLVMCreateStringAttribute)(module.context, PAUSED.as_ptr(), PAUSED.len() as c_uint, "".as_ptr(), 0);
        for function in functions {
            if (api.LLVMGetEnumAttributeAtIndex)(function.raw, FUNCTION_ATTRIBUTES, kind).non_null().is_none() {
                (api.LLVMAddAttributeAtIndex)(function.raw, FUNCTION_ATTRIBUTES, optnone);
                (api.LLVMAddAttributeAtIndex)(function.raw, FUNCTION_ATTRIBUTES, paused);
            }
        }
    }
}

fn resume(module: &Module) {
    let api = module.api;
    let kind = optnone_kind(module);
    for function in module.functions().filter(|&function| has_attribute(module, function, PAUSED)) {
        let remove_string = api.LLVMRemoveStringAttributeAtIndex;
        // SAFETY: `function` is a live function.
        unsafe {
            remove_string(function.raw, FUNCTION_ATTRIBUTES, PAUSED.as_ptr(), PAUSED.len() as c_uint);
            (api.LLVMRemoveEnumAttributeAtIndex)(function.raw, FUNCTION_ATTRIBUTES, kind);
        }
    }
}
