//! Puts one global in the place of another, everywhere.

use super::flow_graph::sorted_unique;
use crate::engine::{Definition, Program, Transform, View};
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{ConstId, ConstKind, Context, GlobalId, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// `targets` has an entry for each global; one that is a target itself is not replaced in turn.
pub fn substitute(program: &mut Program<'_>, targets: &[Option<GlobalId>]) {
    if targets.iter().all(Option::is_none) {
        return;
    }
    program.transform_all(&program.functions(), |program, id| {
        let summary = program.summary(id)?;
        let named = summary.references().chain(summary.described.iter().copied());
        let pairs: Vec<_> = named.filter_map(|id| Some((id, targets[id.index()]?))).collect();
        (!pairs.is_empty()).then(|| Substitute { pairs: sorted_unique(pairs) })
    });
    let context = program.context;
    let new_rewriter = || Rewriter::new(context, |id: GlobalId| targets[id.index()]);
    let ids: Vec<GlobalId> = program.live().collect();
    let changed = ids.par_iter().map_init(new_rewriter, |rewriter, &id| {
        if program.interface(id).constants().all(|constant| rewriter.rewrite(constant) == constant) {
            return None;
        }
        let mut interface = program.interface(id).clone();
        for constant in interface.constants_mut() {
            *constant = rewriter.rewrite(*constant);
        }
        Some((id, interface))
    });
    for (id, interface) in changed.flatten_iter().collect::<Vec<_>>() {
        *program.interface_mut(id) = interface;
    }
}

struct Substitute {
    /// Each global and its replacement, in order of id.
    pairs: Vec<(GlobalId, GlobalId)>,
}

encodable!(struct Substitute { pairs });

impl Transform for Substitute {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let mut rewriter = Rewriter::new(view.context, |id| {
            let position = self.pairs.binary_search_by_key(&id, |&(old, _)| old).ok()?;
            Some(self.pairs[position].1)
        });
        for operand in function.body_mut().all_operands_mut() {
            if let Value::Constant(constant) = operand {
                *constant = rewriter.rewrite(*constant);
            }
        }
        Some(())
    }
}

struct Rewriter<'a, F> {
    context: &'a Context,
    target: F,
    done: FxHashMap<ConstId, ConstId>,
}

impl<'a, F: Fn(GlobalId) -> Option<GlobalId>> Rewriter<'a, F> {
    fn new(context: &'a Context, target: F) -> Self {
        Self { context, target, done: FxHashMap::default() }
    }

    fn rewrite(&mut self, id: ConstId) -> ConstId {
        let constant = self.context.constant(id);
        if let ConstKind::Global(global) = constant.kind {
            let Some(target) = (self.target)(global) else { return id };
            return self.context.intern_constant(constant.ty, ConstKind::Global(target));
        }
        if constant.kind.operands().is_empty() {
            return id;
        }
        if let Some(&known) = self.done.get(&id) {
            return known;
        }
        let mut kind = constant.kind.clone();
        for operand in kind.operands_mut() {
            *operand = self.rewrite(*operand);
        }
        let new = if kind == constant.kind { id } else { self.context.intern_constant(constant.ty, kind) };
        self.done.insert(id, new);
        new
    }
}
