//! Cross-module inlining, bottom-up and in parallel.
//!
//! Functions are taken in layers, callees first. All of one layer work from the program as the layer below left
//! it, so the result does not depend on thread timing. Each is simplified right after it takes in its callees,
//! and its own callers then judge it by its real size.

mod compatibility;
mod debug;
mod estimate;
mod orphans;
mod policy;
mod scopes;
mod splice;
mod summary;
mod unwind;
mod verdict;

pub use summary::Inlining;

use crate::analysis::{CallGraph, Uses, assign_heat};
use crate::local;
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Global, GlobalId};
use orphans::Orphans;
use policy::Policy;
use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};
use summary::Summary;
use verdict::Verdict;

/// Inlining can make calls direct, constant or hot, so a function is looked at again. The limit also bounds how
/// far a cycle of calls is unrolled.
const MAX_ROUNDS: usize = 3;

pub fn inline_calls(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let graph = CallGraph::new(program);
    assign_heat(program, &uses, &graph);
    let config = session.config;
    let facts = (0..program.len()).into_par_iter().map(GlobalId::new).map(|id| Inlining {
        summary: Summary::of(program, id),
        has_one_call: uses.calls(id) == 1 && uses.has_only_known_calls(program, id),
        is_recursive: graph.is_recursive(id),
        is_asked_about: verdict::is_asked_about(program, config, id),
    });
    program.module.ids().zip(facts.collect::<Vec<_>>()).for_each(|(id, facts)| program.facts_mut(id).inlining = facts);
    let default_cpu = compatibility::default_cpu(program, &config.cpu);
    let explains = !config.why_inline.is_empty();
    let mut orphans = Orphans::new(program, &uses);
    let answers = Mutex::new(Vec::new());
    for layer in graph.layers() {
        let changed = session.revise(program, &layer, |program, id| {
            let old = program.digest(id)?;
            let can_be_inlined = |callee| program.facts(callee).inlining.summary.is_ok();
            (explains || old.callees(program).any(can_be_inlined)).then_some(())?;
            let policy = Policy { level: config.level, default_cpu, activity: program.facts(id).activity };
            let (revision, (inlined, lines)) = program.revise(id, (policy, explains), inline_into);
            if !lines.is_empty() {
                answers.lock().unwrap_or_else(PoisonError::into_inner).push((id, lines));
            }
            Some((revision?, (inlined, old.targets.clone())))
        });
        let fresh: Vec<_> = changed
            .par_iter()
            .map(|&(id, _)| {
                program.mark_simplified(id);
                Summary::of(program, id)
            })
            .collect();
        for ((caller, (inlined, old)), summary) in changed.into_iter().zip(fresh) {
            orphans.replace(program, caller, &old);
            let facts = program.facts_mut(caller);
            facts.inlining.summary = summary;
            facts.reshaped = true;
            for (callee, cost) in inlined {
                session.ledger.inlined(callee, caller, cost);
                session.note("calls inlined", || {
                    format!("inlined {} into {}", program.display_name(callee), program.display_name(caller))
                });
            }
        }
        orphans.remove(program, session);
    }
    // Left in place, a callee's new size would void its callers' notes in every later pass.
    program.module.ids().for_each(|id| program.facts_mut(id).inlining = Inlining::default());
    verdict::answer(answers.into_inner().unwrap_or_else(PoisonError::into_inner), session);
}

/// The callee and the cost of each call that was inlined, and the lines for `--why-inline`.
type Report = (Vec<(GlobalId, u32)>, Vec<String>);

/// The function with its chosen calls inlined, if there are any.
fn inline_into(program: &Program<'_>, id: GlobalId, (policy, explains): &(Policy, bool)) -> (Option<Global>, Report) {
    let mut function = program.whole(id);
    let mut inlined = Vec::new();
    let mut answers = Vec::new();
    for round in 0..=MAX_ROUNDS {
        let obstacle = match round {
            _ if program.facts(id).is_isolated => Some("the caller uses a name that may stand for something else"),
            _ if program.transparent_body(id).is_none() => Some("the caller is optnone, naked or a coroutine"),
            _ if program.facts(id).pinned => Some("assembly text ties the caller to its file"),
            MAX_ROUNDS => Some("the call appeared only in the last round of inlining"),
            _ => None,
        };
        if obstacle.is_some() && !explains {
            break;
        }
        let verdicts = policy.decide(program, id, &function, round == 0).into_iter();
        let verdicts = verdicts.map(|it| obstacle.filter(|_| it.is_inlined).map_or(it, |reason| it.overruled(reason)));
        let (chosen, declined): (Vec<Verdict>, Vec<Verdict>) = verdicts.partition(|verdict| verdict.is_inlined);
        // A declined call is looked at again, so only the last word on it counts.
        let settled = if chosen.is_empty() { &declined } else { &chosen };
        let asked = settled.iter().filter(|verdict| *explains && program.facts(verdict.callee).inlining.is_asked_about);
        answers.extend(asked.filter_map(|verdict| Some(verdict.describe(program, id, function.body()?))));
        if chosen.is_empty() {
            break;
        }
        let sites: Vec<_> = chosen.iter().map(|verdict| (verdict.call, verdict.callee)).collect();
        splice::inline_sites(program, &mut function, &sites);
        local::simplify(program, &mut function);
        inlined.extend(chosen.into_iter().map(|verdict| (verdict.callee, verdict.cost())));
    }
    ((!inlined.is_empty()).then_some(function), (inlined, answers))
}
