//! Runs LLVM's optimizer on a module, or on some of its functions.
//!
//! The pass manager skips functions marked `optnone`, so a stage for some functions lends that attribute to the
//! others while it runs. That costs less than building a pass pipeline for each function.

use crate::api::{c_string, copy_text};
use crate::global::Global;
use crate::invocation::Stage;
use crate::machine::Machine;
use crate::module::Module;
use crate::tools::Run;
use ingot_diagnostics::Result;

use std::ffi::c_uint;
use std::iter::successors;

const FUNCTION_ATTRIBUTES: c_uint = c_uint::MAX;

/// Marks the functions whose `optnone` is only lent. A list of them would dangle if a pass deleted one.
const PAUSED: &str = "ingot-paused";

/// What runs the passes.
pub struct Runner<'a, 'b> {
    pub machine: &'a Machine<'b>,
    pub tools: Option<&'a mut Run<'b>>,
}

/// Functions are known by their position among the definitions, which survives a trip through `opt`.
pub fn run(module: &mut Module, runner: &mut Runner, stage: &Stage) -> Result<()> {
    let is_chosen = |function| stage.only.as_ref().is_none_or(|wanted| has_attribute(module, function, wanted));
    let chosen: Vec<bool> = definitions(module).map(is_chosen).collect();
    if stage.follow_up.is_empty() {
        return run_on(module, runner, &stage.pipeline, &chosen);
    }
    let before = lengths(module, &chosen);
    run_on(module, runner, &stage.pipeline, &chosen)?;
    let changed: Vec<bool> = before.iter().zip(lengths(module, &chosen)).map(|(&old, new)| old != new).collect();
    run_on(module, runner, &stage.follow_up, &changed)
}

fn run_on(module: &mut Module, runner: &mut Runner, pipeline: &str, chosen: &[bool]) -> Result<()> {
    if pipeline.is_empty() || !chosen.is_empty() && !chosen.contains(&true) {
        return Ok(());
    }
    let others = definitions(module).zip(chosen).filter(|(_, is_chosen)| !**is_chosen);
    pause(module, &others.map(|(function, _)| function).collect::<Vec<_>>());
    let from_tool = match &mut runner.tools {
        Some(tools) => tools.optimize(module, pipeline)?,
        None => None,
    };
    match from_tool {
        Some(bitcode) => module.replace(&bitcode)?,
        None => run_pipeline(module, runner.machine, pipeline)?,
    }
    resume(module);
    Ok(())
}

fn definitions<'m>(module: &'m Module) -> impl Iterator<Item = Global<'m>> {
    module.functions().filter(|function| !function.is_declaration())
}

/// Zero for the functions that are not chosen.
fn lengths(module: &Module, chosen: &[bool]) -> Vec<usize> {
    let functions = definitions(module).zip(chosen);
    functions.map(|(function, &is_chosen)| if is_chosen { length(module, function) } else { 0 }).collect()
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
