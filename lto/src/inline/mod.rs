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

use crate::analysis::{CallGraph, Uses, assign_heat};
use crate::local;
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Global, GlobalId};
use orphans::Orphans;
use policy::Policy;
use rayon::prelude::*;
use summary::Summary;
use verdict::{Questions, Verdict};

/// Inlining can make calls direct, constant or hot, so a function is looked at again. The limit also bounds how
/// far a cycle of calls is unrolled.
const MAX_ROUNDS: usize = 3;

pub fn inline_calls(program: &mut Program<'_>, session: &mut Session<'_>) {
    let (uses, graph) = (Uses::new(program), CallGraph::new(program));
    assign_heat(program, &uses, &graph);
    let mut summaries: Vec<_> =
        (0..program.len()).into_par_iter().map(|id| Summary::of(program, GlobalId::new(id))).collect();
    let config = session.config;
    let default_cpu = compatibility::default_cpu(program, &config.cpu);
    let questions = Questions::new(program, session);
    let mut orphans = Orphans::new(program, &uses);
    for layer in graph.layers() {
        let policy = Policy { level: config.level, default_cpu, uses: &uses, graph: &graph, summaries: &summaries };
        let changed = session.update(program, &layer, |program, id| {
            let (_, old) = program.digest(id)?;
            inline_into(program, &policy, &questions, id).map(|(function, verdicts)| (function, (verdicts, old)))
        });
        let fresh: Vec<_> = changed
            .par_iter()
            .map(|&(id, _)| {
                local::note_simplified(program, id);
                Summary::of(program, id)
            })
            .collect();
        for ((caller, (verdicts, old)), summary) in changed.into_iter().zip(fresh) {
            orphans.replace(program, caller, &old);
            summaries[caller.index()] = summary;
            program.facts_mut(caller).reshaped = true;
            for verdict in verdicts {
                session.ledger.inlined(verdict.callee, caller, verdict.cost());
                session.note("calls inlined", || {
                    format!("inlined {} into {}", program.display_name(verdict.callee), program.display_name(caller))
                });
            }
        }
        orphans.remove(program, session);
    }
    questions.answer(session);
}

/// The function with its chosen calls inlined, and those calls.
fn inline_into(
    program: &Program<'_>,
    policy: &Policy<'_>,
    questions: &Questions,
    id: GlobalId,
) -> Option<(Global, Vec<Verdict>)> {
    let mut function = program[id].clone();
    let (mut inlined, mut answers) = (Vec::new(), Vec::new());
    for round in 0..=MAX_ROUNDS {
        let obstacle = match round {
            _ if program.transparent_body(id).is_none() => Some("the caller is optnone, naked or a coroutine"),
            _ if program.facts(id).pinned => Some("assembly text ties the caller to its file"),
            MAX_ROUNDS => Some("the call appeared only in the last round of inlining"),
            _ => None,
        };
        if obstacle.is_some() && !questions.are_asked() {
            break;
        }
        let verdicts = policy.decide(program, id, &function, round == 0).into_iter();
        let verdicts = verdicts.map(|it| obstacle.filter(|_| it.is_inlined).map_or(it, |reason| it.overruled(reason)));
        let (chosen, declined): (Vec<Verdict>, Vec<Verdict>) = verdicts.partition(|verdict| verdict.is_inlined);
        // A declined call is looked at again, so only the last word on it counts.
        let settled = if chosen.is_empty() { &declined } else { &chosen };
        let asked = settled.iter().filter(|verdict| questions.concern(verdict.callee));
        answers.extend(asked.filter_map(|verdict| Some(verdict.describe(program, id, function.body()?))));
        if chosen.is_empty() {
            break;
        }
        let sites: Vec<_> = chosen.iter().map(|verdict| (verdict.call, verdict.callee)).collect();
        splice::inline_sites(program, &mut function, &sites);
        local::simplify(program, &mut function);
        inlined.extend(chosen);
    }
    questions.record(id, answers);
    (!inlined.is_empty()).then_some((function, inlined))
}
