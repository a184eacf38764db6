//! Puts one global in the place of another, everywhere.

use super::nodes::without_repeats;
use crate::program::Program;
use crate::recall::Revision;
use crate::session::Session;
use ingot_bitcode::ir::{ConstId, ConstKind, Context, GlobalId, GlobalKind, UnnamedAddr, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// `targets` has an entry for each global; one that is a target itself is not replaced in turn.
pub fn substitute(program: &mut Program<'_>, targets: &[Option<GlobalId>]) {
    if targets.iter().all(Option::is_none) {
        return;
    }
    let context = program.context;
    let ids = program.live().collect::<Vec<_>>();
    let bodies: Vec<_> =
        ids.par_iter().filter_map(|&id| Some((id, substitute_in_body(program, targets, id)?))).collect();
    bodies.into_iter().for_each(|(id, function)| program.install(id, function));
    let new_rewriter = || Rewriter { context, target: |id: GlobalId| targets[id.index()], done: FxHashMap::default() };
    let others = ids.par_iter().map_init(new_rewriter, |rewriter, &id| {
        program[id].constants().find(|&constant| rewriter.rewrite(constant) != constant)?;
        let mut global = program[id].clone();
        global.constants_mut().for_each(|constant| *constant = rewriter.rewrite(*constant));
        Some((id, global))
    });
    others.flatten_iter().collect::<Vec<_>>().into_iter().for_each(|(id, global)| program[id] = global);
}

fn substitute_in_body(program: &Program<'_>, targets: &[Option<GlobalId>], id: GlobalId) -> Option<Revision> {
    let digest = program.digest(id)?;
    let named = digest.references().chain(digest.described.iter().copied());
    let pairs: Vec<_> = named.filter_map(|id| Some((id, targets[id.index()]?))).collect();
    pairs.first()?;
    let (revision, ()) = program.revise(id, without_repeats(pairs), |program, id, pairs| {
        let target = |id| Some(pairs[pairs.binary_search_by_key(&id, |pair| pair.0).ok()?].1);
        let mut rewriter = Rewriter { context: program.context, target, done: FxHashMap::default() };
        let mut function = program.whole(id);
        for operand in function.body_mut().into_iter().flat_map(|body| body.all_operands_mut()) {
            if let Value::Constant(constant) = operand {
                *constant = rewriter.rewrite(*constant);
            }
        }
        (Some(function), ())
    });
    revision
}

struct Rewriter<'a, F> {
    context: &'a Context,
    target: F,
    done: FxHashMap<ConstId, ConstId>,
}

impl<F: Fn(GlobalId) -> Option<GlobalId>> Rewriter<'_, F> {
    fn rewrite(&mut self, id: ConstId) -> ConstId {
        let constant = self.context.constant(id);
        if let ConstKind::Global(global) = constant.kind {
            let target = (self.target)(global);
            return target.map_or(id, |target| self.context.intern_constant(constant.ty, ConstKind::Global(target)));
        }
        if constant.kind.operands().is_empty() {
            return id;
        }
        if let Some(&known) = self.done.get(&id) {
            return known;
        }
        let mut kind = constant.kind.clone();
        kind.operands_mut().iter_mut().for_each(|operand| *operand = self.rewrite(*operand));
        let new = if kind == constant.kind { id } else { self.context.intern_constant(constant.ty, kind) };
        self.done.insert(id, new);
        new
    }
}

/// Makes users of an alias use what it names, so that calls through it become direct.
pub fn resolve_aliases(program: &mut Program<'_>, session: &mut Session<'_>) {
    let aliasee = |program: &Program<'_>, id: GlobalId| match program[id].kind {
        GlobalKind::Alias(target) if program.facts(id).exact => {
            program.context.as_global(target).filter(|&target| program.facts(target).exact)
        }
        _ => None,
    };
    let mut targets = vec![None; program.len()];
    for id in program.module.ids() {
        let chain = std::iter::successors(aliasee(program, id), |&id| aliasee(program, id));
        let Some(target) = chain.take(64).last() else { continue };
        if program[id].unnamed_addr != UnnamedAddr::Global {
            program[target].unnamed_addr = UnnamedAddr::None;
        }
        let same_kind = program[id].thread_local == program[target].thread_local && aliasee(program, target).is_none();
        if same_kind && !program.is_built_in(target) && session.may_change(program, id) {
            targets[id.index()] = Some(target);
        }
    }
    substitute(program, &targets);
}
