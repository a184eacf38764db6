//! Cross-module inlining, bottom-up and in parallel.
//!
//! Functions are taken in layers, callees first. All of one layer work from the program as the layer below left
//! it, so the result does not depend on thread timing. Each is simplified right after it takes in its callees,
//! and its own callers then judge it by its real size.

mod compatibility;
mod debug;
mod estimate;
mod policy;
mod scopes;
mod splice;
mod summary;
mod unwind;

use crate::analysis::{CallGraph, Uses, assign_heat};
use crate::local;
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Global, GlobalId};
use policy::Policy;
use rayon::prelude::*;
use summary::Summary;

/// Inlining can make calls direct, constant or hot, so a function is looked at again. The limit also bounds how
/// far a cycle of calls is unrolled.
const MAX_ROUNDS: usize = 3;

pub fn inline_calls(program: &mut Program<'_>, session: &mut Session<'_>) {
    let (uses, graph) = (Uses::new(program), CallGraph::new(program));
    assign_heat(program, &uses, &graph);
    let mut summaries: Vec<Option<Summary>> =
        (0..program.len()).into_par_iter().map(|id| Summary::of(program, GlobalId::new(id))).collect();
    let level = session.config.level;
    for layer in graph.layers() {
        let policy = Policy { level, uses: &uses, graph: &graph, summaries: &summaries };
        let changed = session.update(program, &layer, |program, id| inline_into(program, &policy, id));
        let fresh: Vec<_> = changed.par_iter().map(|&(id, _)| Summary::of(program, id)).collect();
        for ((caller, callees), summary) in changed.into_iter().zip(fresh) {
            summaries[caller.index()] = summary;
            program.facts_mut(caller).reshaped = true;
            for callee in callees {
                session.note("calls inlined", || {
                    format!("inlined {} into {}", program.display_name(callee), program.display_name(caller))
                });
            }
        }
    }
}

/// The function with its chosen calls inlined, and their callees.
fn inline_into(program: &Program<'_>, policy: &Policy<'_>, id: GlobalId) -> Option<(Global, Vec<GlobalId>)> {
    program.transparent_body(id).filter(|_| !program.facts(id).pinned)?;
    let mut function = program[id].clone();
    let mut inlined = Vec::new();
    for round in 0..MAX_ROUNDS {
        let sites = policy.choose(program, id, &function, round == 0);
        if sites.is_empty() {
            break;
        }
        splice::inline_sites(program, &mut function, &sites);
        local::simplify(program, &mut function);
        inlined.extend(sites.iter().map(|&(_, callee)| callee));
    }
    (!inlined.is_empty()).then_some((function, inlined))
}
