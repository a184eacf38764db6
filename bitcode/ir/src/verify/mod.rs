//! Checks that IR is well formed: the invariants that passes and the writer rely on.
//!
//! It covers structure, types, dominance and the links between locations and their functions. It does not repeat
//! LLVM's rules for single attributes, intrinsics and debug-info nodes.

mod body;
mod types;

pub(crate) use types::cast_fits;

use crate::ir::{ConstId, ConstKind, Context, Expression, Global, GlobalKind, InstId, Linkage, Module, Visibility};
use rayon::prelude::*;
use std::fmt;

/// What is wrong, and in which global.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub global: Box<[u8]>,
    pub problem: String,
    pub instruction: Option<InstId>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid IR in {}: {}", String::from_utf8_lossy(&self.global), self.problem)?;
        self.instruction.map_or(Ok(()), |id| write!(f, ", at instruction {}", id.0))
    }
}

impl std::error::Error for Fault {}

type Check = Result<(), String>;

fn require(holds: bool, problem: &str) -> Check {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

/// Checks every global, and what they say about each other. Reports the first fault in module order.
pub fn verify_module(context: &Context, module: &Module) -> Result<(), Fault> {
    let fault = module.globals.par_iter().find_map_first(|global| {
        verify_global(context, global).and_then(|()| verify_references(context, module, global)).err()
    });
    fault.map_or(Ok(()), Err)
}

/// Checks one global by itself, with its body.
pub fn verify_global(context: &Context, global: &Global) -> Result<(), Fault> {
    let mut instruction = None;
    let checked = check_properties(context, global)
        .and_then(|()| global.body().map_or(Ok(()), |body| body::check(context, global, body, &mut instruction)));
    checked.map_err(|problem| Fault { instruction, ..fault(context, global, problem) })
}

/// Checks that the globals and blocks which one global names exist.
pub fn verify_references(context: &Context, module: &Module, global: &Global) -> Result<(), Fault> {
    let in_body = global.body().into_iter().flat_map(|body| body.inst_ids().flat_map(|id| body.operands(id)));
    let mut constants = global.constants().chain(in_body.filter_map(|value| value.as_constant()));
    constants.try_for_each(|constant| check_constant(context, module, constant)).map_err(|p| fault(context, global, p))
}

fn fault(context: &Context, global: &Global, problem: String) -> Fault {
    Fault { global: context.text(global.name).into(), problem, instruction: None }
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
