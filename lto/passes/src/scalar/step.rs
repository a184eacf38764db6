//! The steps of simplification as passes of their own, so that each can be run and tested alone.

use super::instsimplify::simplify_instruction;
use super::{cse, dce, simplifycfg, sroa};
use crate::engine::{Definition, Program, Transform, View};
use crate::session::Session;
use ingot_bitcode::ir::{Body, Cfg, Dominators, GlobalId, InstId, Replacements, Value};

#[derive(Clone, Copy)]
pub enum Step {
    Mem2Reg,
    ConstProp,
    InstSimplify,
    Cse,
    SimplifyCfg,
    Dce,
}

#[rustfmt::skip]
ingot_bitcode::encodable!(enum Step { Mem2Reg, ConstProp, InstSimplify, Cse, SimplifyCfg, Dce });

impl Step {
    pub fn run_everywhere(self, program: &mut Program<'_>, session: &mut Session<'_>) {
        let functions = program.functions();
        let changed = session.transform(program, &functions, |program, id| program.is_transparent(id).then_some(self));
        session.reporter.count("functions simplified", changed.len());
    }

    fn run_once(self, view: &View<'_>, body: &mut Body, cfg: &Cfg) -> bool {
        match self {
            Self::Mem2Reg => sroa::split_allocas(view, body, cfg, &Dominators::new(cfg)),
            Self::ConstProp => replace_each(body, cfg, |body, id| {
                let operands = body.operands(id);
                if operands.iter().any(|value| matches!(value, Value::Inst(_) | Value::Argument(_))) {
                    return None;
                }
                simplify_instruction(view, body, id, operands)
            }),
            Self::InstSimplify => {
                let replaced =
                    replace_each(body, cfg, |body, id| simplify_instruction(view, body, id, body.operands(id)));
                dce::remove_dead(view, body) || replaced
            }
            Self::Cse => cse::remove_redundancy(view, body, cfg, &Dominators::new(cfg)),
            Self::SimplifyCfg => simplifycfg::fold_branches(view, body) || simplifycfg::merge_blocks(body, cfg),
            Self::Dce => dce::remove_dead(view, body),
        }
    }
}

impl Transform for Step {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    /// Repeats the step until it finds nothing: promoting a slot that holds another's address frees that one, say.
    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let body = function.body_mut();
        let mut changed = false;
        loop {
            // Steps never see unreachable blocks.
            let (cfg, pruned) = simplifycfg::prune(view, body);
            changed |= pruned;
            if !self.run_once(view, body, &cfg) {
                break;
            }
            changed = true;
        }
        body.compact();
        changed.then_some(())
    }
}

fn replace_each(body: &mut Body, cfg: &Cfg, equal: impl Fn(&Body, InstId) -> Option<Value>) -> bool {
    let mut replacements = Replacements::new(body);
    for id in cfg.order.iter().flat_map(|&block| body[block].insts.clone()).collect::<Vec<_>>() {
        replacements.update(body, id);
        if let Some(value) = equal(body, id) {
            replacements.set(id, value);
        }
    }
    replacements.apply(body)
}
