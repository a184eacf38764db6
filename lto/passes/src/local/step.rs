//! The steps of simplification as passes of their own, so that each can be run and tested alone.

use super::{Replacements, control, dead, redundancy, simplify_instruction, split};
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Body, Cfg, Dominators, InstId, Value};

pub fn promote_slots(program: &mut Program<'_>, session: &mut Session<'_>) {
    // Promoting a slot that holds another's address frees that one.
    repeat(program, session, |program, body, cfg| split::split_allocas(program, body, cfg, &Dominators::new(cfg)));
}

pub fn fold_constants(program: &mut Program<'_>, session: &mut Session<'_>) {
    repeat(program, session, |program, body, cfg| {
        replace_each(body, cfg, |body, id| {
            let is_variable = |value: &Value| matches!(value, Value::Inst(_) | Value::Argument(_));
            let operands = Some(body.operands(id)).filter(|operands| !operands.iter().any(is_variable))?;
            simplify_instruction(program, body, id, operands)
        })
    });
}

pub fn use_identities(program: &mut Program<'_>, session: &mut Session<'_>) {
    repeat(program, session, |program, body, cfg| {
        replace_each(body, cfg, |body, id| simplify_instruction(program, body, id, body.operands(id)))
            | dead::remove_dead(program, body)
    });
}

pub fn remove_redundancy(program: &mut Program<'_>, session: &mut Session<'_>) {
    repeat(program, session, |program, body, cfg| {
        redundancy::remove_redundancy(program, body, cfg, &Dominators::new(cfg))
    });
}

pub fn simplify_control(program: &mut Program<'_>, session: &mut Session<'_>) {
    repeat(program, session, |program, body, cfg| {
        control::fold_branches(program, body) || control::merge_blocks(body, cfg)
    });
}

pub fn remove_dead(program: &mut Program<'_>, session: &mut Session<'_>) {
    repeat(program, session, |program, body, _| dead::remove_dead(program, body));
}

/// Runs a step on each function until it finds nothing. Steps never see unreachable blocks.
fn repeat(
    program: &mut Program<'_>,
    session: &mut Session<'_>,
    step: impl Fn(&Program<'_>, &mut Body, &Cfg) -> bool + Sync,
) {
    let functions = program.functions();
    let changed = session.update(program, &functions, |program, id| {
        program.transparent_body(id)?;
        let mut function = program[id].clone();
        let body = function.body_mut()?;
        let mut changed = false;
        loop {
            let (cfg, pruned) = control::prune(program, body);
            changed |= pruned;
            if !step(program, body, &cfg) {
                break;
            }
            changed = true;
        }
        body.compact();
        changed.then_some((function, ()))
    });
    session.reporter.count("functions simplified", changed.len());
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
