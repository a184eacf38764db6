//! Makes users of an alias use what it names, so that calls through it become direct.

use super::substitute::substitute;
use crate::engine::Program;
use crate::session::Session;
use ingot_bitcode::ir::{GlobalId, GlobalKind, UnnamedAddr};

/// Bounds the walk along a cycle of aliases.
const MAX_CHAIN: usize = 64;

pub fn resolve_aliases(program: &mut Program<'_>, session: &mut Session<'_>) {
    let mut targets = vec![None; program.len()];
    for id in program.ids() {
        let chain = std::iter::successors(aliasee(program, id), |&id| aliasee(program, id));
        let Some(target) = chain.take(MAX_CHAIN).last() else { continue };
        if program.interface(id).unnamed_addr != UnnamedAddr::Global {
            program.interface_mut(target).unnamed_addr = UnnamedAddr::None;
        }
        let is_same_kind = program.interface(id).thread_local == program.interface(target).thread_local
            && aliasee(program, target).is_none();
        if is_same_kind && !program.view().is_built_in(target) && session.may_change(program, id) {
            targets[id.index()] = Some(target);
        }
    }
    substitute(program, &targets);
}

fn aliasee(program: &Program<'_>, id: GlobalId) -> Option<GlobalId> {
    match program.interface(id).kind {
        GlobalKind::Alias(target) if program.facts(id).exact => {
            program.context.as_global(target).filter(|&target| program.facts(target).exact)
        }
        _ => None,
    }
}
