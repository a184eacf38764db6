//! Puts one global in the place of another, everywhere.

use crate::program::Program;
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
    let new_rewriter = || Rewriter { context, targets, done: FxHashMap::default() };
    let is_affected = |index| {
        let Some((_, digest)) = program.digest(GlobalId::new(index)) else { return false };
        digest.references().chain(digest.described.iter().copied()).any(|id| targets[id.index()].is_some())
    };
    let affected: Vec<bool> = (0..program.len()).into_par_iter().map(is_affected).collect();
    program.module.globals.par_iter_mut().zip(affected).for_each_init(
        new_rewriter,
        |rewriter, (global, is_affected)| {
            global.constants_mut().for_each(|constant| *constant = rewriter.rewrite(*constant));
            for operand in
                is_affected.then(|| global.body_mut()).flatten().into_iter().flat_map(|body| body.all_operands_mut())
            {
                if let Value::Constant(constant) = operand {
                    *constant = rewriter.rewrite(*constant);
                }
            }
        },
    );
}

struct Rewriter<'a> {
    context: &'a Context,
    targets: &'a [Option<GlobalId>],
    done: FxHashMap<ConstId, ConstId>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, id: ConstId) -> ConstId {
        let constant = self.context.constant(id);
        if let ConstKind::Global(global) = constant.kind {
            let target = self.targets[global.index()];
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
        if same_kind && session.may_change(program, id) {
            targets[id.index()] = Some(target);
        }
    }
    substitute(program, &targets);
}
