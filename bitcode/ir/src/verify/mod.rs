//! Checks that IR is well formed.
//!
//! [`verify_global`] and [`verify_references`] cover what passes and the writer rely on: structure, types, dominance and
//! the links between locations and their functions. A link runs the first on every body that it decodes.
//!
//! [`verify_attributes_and_intrinsics`] covers what only LLVM relies on. A link runs it only when asked to verify each
//! pass, because it takes time and because LLVM's reader mends some of what it finds.
//!
//! [`verify_in_module`] and [`verify_module`] run all three. None has LLVM's rules for debug-info nodes or for targets.

mod attributes;
mod body;
mod fault;
mod intrinsics;
mod signatures;
mod types;

pub use fault::Fault;
pub(crate) use signatures::since as intrinsic_since;
pub(crate) use types::cast_fits;

use crate::ir::{
    Body, ConstId, ConstKind, Context, Expression, Global, GlobalId, GlobalKind, InstId, Linkage, Module, TypeId,
    Visibility,
};
use attributes::{Attributed, Holder};
use fault::{Check, require};
use intrinsics::{Intrinsics, intrinsic_name};
use rayon::prelude::*;
use smallvec::SmallVec;

/// Checks every global, and what they say about each other. Reports the first fault in module order.
pub fn verify_module(context: &Context, module: &Module) -> Result<(), Fault> {
    match first_fault(context, module) {
        Some((_, fault)) => Err(fault),
        None => Ok(()),
    }
}

pub(crate) fn first_fault(context: &Context, module: &Module) -> Option<(GlobalId, Fault)> {
    let globals = module.globals.par_iter().enumerate();
    globals.find_map_first(|(index, global)| {
        Some((GlobalId::new(index), verify_in_module(context, module, global).err()?))
    })
}

/// Runs every check on one global of a module.
pub fn verify_in_module(context: &Context, module: &Module, global: &Global) -> Result<(), Fault> {
    verify_global(context, global)?;
    verify_references(context, module, global)?;
    verify_attributes_and_intrinsics(context, global, |id| module.globals.get(id.index()))
}

/// Checks one global by itself, with its body.
pub fn verify_global(context: &Context, global: &Global) -> Result<(), Fault> {
    check_properties(context, global).map_err(|problem| Fault::new(context, global, None, problem))?;
    let Some(body) = global.body() else { return Ok(()) };
    let mut culprit = None;
    body::check(context, global, body, &mut culprit).map_err(|problem| Fault::new(context, global, culprit, problem))
}

/// Checks that the globals and blocks which one global names exist.
pub fn verify_references(context: &Context, module: &Module, global: &Global) -> Result<(), Fault> {
    let check = |constant| {
        check_constant(context, module, constant).map_err(|problem| Fault::new(context, global, None, problem))
    };
    for constant in global.constants() {
        check(constant)?;
    }
    let Some(body) = global.body() else { return Ok(()) };
    for constant in body.inst_ids().flat_map(|id| body.operands(id)).filter_map(|value| value.as_constant()) {
        check(constant)?;
    }
    Ok(())
}

/// Checks the attributes of one global and its calls, and its uses of intrinsics. It must have passed
/// [`verify_global`]. `find_global` gives the globals that it names, whose bodies are not needed.
pub fn verify_attributes_and_intrinsics<'g, B: 'g>(
    context: &Context,
    global: &Global,
    find_global: impl Fn(GlobalId) -> Option<&'g Global<B>>,
) -> Result<(), Fault> {
    let intrinsics = Intrinsics { context, find_global: &find_global };
    let in_header = |problem| Fault::new(context, global, None, problem);
    intrinsics.check_global(global).map_err(in_header)?;
    // LLVM replaces the attributes of an intrinsic with its own.
    if global.function().is_some()
        && intrinsic_name(context, global).is_none()
        && let Some((result, parameters, _)) = context.signature(global.value_type)
    {
        let attributed = Attributed { context, holder: Holder::Function, list: global.attributes, result, parameters };
        attributed.check().map_err(in_header)?;
    }
    let Some(body) = global.body() else { return Ok(()) };
    for id in body.inst_ids() {
        let in_instruction = |problem| Fault::new(context, global, Some(id), problem);
        intrinsics.check_instruction(body, id).map_err(in_instruction)?;
        check_call_attributes(context, body, id, &find_global).map_err(in_instruction)?;
    }
    Ok(())
}

fn check_call_attributes<'g, B: 'g>(
    context: &Context,
    body: &Body,
    id: InstId,
    find_global: &impl Fn(GlobalId) -> Option<&'g Global<B>>,
) -> Check {
    let Some(call) = body[id].op.call() else { return Ok(()) };
    let is_intrinsic = |callee| find_global(callee).is_some_and(|callee| intrinsic_name(context, callee).is_some());
    let holder = match body.operands(id)[0].as_constant().map(|callee| &context.constant(callee).kind) {
        Some(ConstKind::InlineAsm(_)) => Holder::AssemblyCall,
        Some(&ConstKind::Global(callee)) if is_intrinsic(callee) => Holder::IntrinsicCall,
        _ => Holder::Call,
    };
    let types: SmallVec<[TypeId; 8]> = body.arguments(id).iter().map(|&value| body.type_of(context, value)).collect();
    Attributed { context, holder, list: call.attributes, result: body[id].ty, parameters: &types }.check()
}

fn check_properties(context: &Context, global: &Global) -> Check {
    if global.is_definition() {
        require(global.linkage != Linkage::ExternalWeak, "a definition has extern_weak linkage")?;
    } else {
        let external = matches!(global.linkage, Linkage::External | Linkage::ExternalWeak);
        require(external && global.comdat.is_none(), "a declaration has a definition's linkage or a comdat")?;
    }
    require(!global.linkage.is_local() || global.visibility == Visibility::Default, "a local has a visibility")?;
    match &global.kind {
        GlobalKind::Function(_) => require(context.signature(global.value_type).is_some(), "not a function type"),
        GlobalKind::Variable(variable) => require(
            variable.initializer.is_none_or(|initializer| context.constant(initializer).ty == global.value_type),
            "the initializer has the wrong type",
        ),
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
            require(types::is_pointer(context, context.constant(*target).ty), "the target is not an address")
        }
    }
}

fn check_constant(context: &Context, module: &Module, root: ConstId) -> Check {
    let mut valid = true;
    context.walk_constant(root, |constant| {
        valid &= match &constant.kind {
            ConstKind::Global(id) => id.index() < module.globals.len(),
            ConstKind::Expression(Expression::BlockAddress(label), operands) => {
                let body = context.as_global(operands[0]).and_then(|id| module.globals.get(id.index())?.body());
                body.is_some_and(|body| body.block_ids().any(|block| body[block].label == Some(*label)))
            }
            _ => true,
        };
    });
    require(valid, "a constant names a global or a block that does not exist")
}
