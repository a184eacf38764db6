//! Cross-module inlining, bottom-up and in parallel.
//!
//! Functions are taken in layers, callees first. All of one layer work from the program as the layer below left
//! it, so the result does not depend on thread timing. Each is simplified right after it takes in its callees,
//! and its own callers then judge it by its real size.

mod callee;
mod compatibility;
mod dead_functions;
mod debug;
mod decision;
mod early_exit;
mod estimate;
mod obstacle;
mod policy;
mod remarks;
mod scopes;
mod splice;
mod unwind;

use crate::analysis::{CallGraph, Thresholds, Uses, assign_heat};
use crate::config::Config;
use crate::engine::{CallEdge, Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use callee::{Examine, InlineInfo};
use dead_functions::DeadFunctions;
use decision::Decision;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::GlobalId;
use obstacle::Obstacle;
use policy::Policy;
use rayon::prelude::*;
use remarks::CallRemark;

/// Inlining can make calls direct, constant or hot, so a function is looked at again. The limit also bounds how
/// far a cycle of calls is unrolled.
const MAX_ROUNDS: usize = 3;

/// Beyond this the count has no bearing on a decision, so an edit that changes it reaches no other caller.
const FEW_CALLS: u32 = 4;
const MANY_CALLS: u32 = 12;

pub fn inline_calls(program: &mut Program<'_>, session: &mut Session<'_>) {
    let config = session.config;
    let uses = Uses::new(program);
    let graph = CallGraph::new(program);
    assign_heat(program, &uses, &graph);
    let matters = |&id: &GlobalId| program.interface(id).has_body() || decision::is_asked_about(program, config, id);
    let all: Vec<GlobalId> = program.live().filter(matters).collect();
    annotate(program, config, &uses, &graph, &all);
    let default_cpu = compatibility::default_cpu(program, &config.cpu);
    let thresholds = Thresholds::of(program);
    let explains = !config.why_inline.is_empty();
    let mut dead_functions = DeadFunctions::new(program, &uses);
    let mut answers = Vec::new();
    for layer in graph.layers() {
        let outcomes = session.in_parallel(&layer, |id| {
            let can_be_inlined = |callee| InlineInfo::of(&program.view(), callee).callee.is_ok();
            if !explains && !config.remarks && !program.callees(id).any(can_be_inlined) {
                return None;
            }
            let policy =
                Policy { level: config.level, default_cpu, activity: program.untracked(id).activity, thresholds };
            program.transform(id, InlineInto { policy, explains, makes_remarks: config.remarks })
        });
        let mut changed: Vec<(GlobalId, Vec<Inlined>, Vec<CallEdge>)> = Vec::new();
        for (caller, (revision, report)) in outcomes {
            if !report.answers.is_empty() {
                answers.push((caller, report.answers));
            }
            let remarks = report.remarks.into_iter().map(|remark| remark.into_remark(program, caller));
            session.optimization_remarks.extend(remarks);
            if !report.inlined.is_empty() && session.may_change(program, caller) {
                let old_edges = program.summary(caller).map(|old| old.edges.clone()).unwrap_or_default();
                program.install(caller, revision);
                changed.push((caller, report.inlined, old_edges));
            }
        }
        let callers: Vec<GlobalId> = changed.iter().map(|&(caller, ..)| caller).collect();
        annotate(program, config, &uses, &graph, &callers);
        for (caller, inlined, old_edges) in changed {
            dead_functions.replace(program, caller, &old_edges);
            program.facts_mut(caller).modified = true;
            program.mark_simplified(caller);
            report_inlined(program, session, caller, inlined);
        }
        dead_functions.remove(program, session);
    }
    decision::answer(answers, session);
}

/// Records what the inliner must know of these functions as callees.
fn annotate(program: &mut Program<'_>, config: &Config, uses: &Uses, graph: &CallGraph, ids: &[GlobalId]) {
    let callees: Vec<_> = ids.par_iter().map(|&id| program.analyze(id, &Examine)).collect();
    for (&id, callee) in ids.iter().zip(callees) {
        let info = InlineInfo {
            callee: callee.unwrap_or(Err(Obstacle::NoCode)),
            few_calls: Some(uses.calls(id))
                .filter(|&calls| calls <= FEW_CALLS && uses.has_only_known_calls(program, id)),
            is_popular: uses.calls(id) >= MANY_CALLS,
            is_recursive: graph.is_recursive(id),
            is_asked_about: decision::is_asked_about(program, config, id),
        };
        program.annotate(id, info);
    }
}

fn report_inlined(program: &Program<'_>, session: &mut Session<'_>, caller: GlobalId, inlined: Vec<Inlined>) {
    for Inlined { callee, cost, is_partial } in inlined {
        session.remarks.inlined(callee, caller, cost);
        let (counter, part) =
            if is_partial { ("early exits inlined", "the early exit of ") } else { ("calls inlined", "") };
        session.note(counter, || {
            format!("inlined {part}{} into {}", program.display_name(callee), program.display_name(caller))
        });
    }
}

/// Inlines the calls of one function that the policy chooses.
struct InlineInto {
    policy: Policy,
    /// Whether `--why-inline` asks about any function.
    explains: bool,
    makes_remarks: bool,
}

#[derive(Default)]
struct Report {
    inlined: Vec<Inlined>,
    /// The lines for `--why-inline`.
    answers: Vec<String>,
    remarks: Vec<CallRemark>,
}

struct Inlined {
    callee: GlobalId,
    cost: u32,
    is_partial: bool,
}

encodable!(struct InlineInto { policy, explains, makes_remarks });
encodable!(struct Report { inlined, answers, remarks });
encodable!(struct Inlined { callee, cost, is_partial });

impl Transform for InlineInto {
    type Report = Report;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<Report> {
        let mut report = Report::default();
        for round in 0..=MAX_ROUNDS {
            let veto = veto(view, id, round);
            if veto.is_some() && !self.explains && !self.makes_remarks {
                break;
            }
            let mut decisions = self.policy.decide(view, id, function, round == 0);
            if let Some(reason) = veto {
                for decision in decisions.iter_mut().filter(|decision| decision.is_inlined) {
                    *decision = decision.overruled(reason);
                }
            }
            let (chosen, declined): (Vec<Decision>, Vec<Decision>) =
                decisions.into_iter().partition(|it| it.is_inlined);
            // A declined call is looked at again, so only the last word on it counts.
            let settled = if chosen.is_empty() { &declined } else { &chosen };
            if self.makes_remarks {
                report.remarks.extend(CallRemark::of_all(view, id, &function.body, settled));
            }
            if self.explains {
                let asked = settled.iter().filter(|decision| InlineInfo::of(view, decision.callee).is_asked_about);
                report.answers.extend(asked.map(|decision| decision.describe(view, id, &function.body)));
            }
            if chosen.is_empty() {
                break;
            }
            let mut sites = Vec::new();
            for &Decision { call, callee, is_partial, .. } in &chosen {
                sites.push((
                    call,
                    if is_partial { early_exit::wrapper(view, callee) } else { view.definition(callee) }?,
                ));
            }
            splice::inline_sites(view, function, &sites);
            scalar::simplify(view, function);
            for decision in chosen {
                report.inlined.push(Inlined {
                    callee: decision.callee,
                    cost: decision.cost(),
                    is_partial: decision.is_partial,
                });
            }
        }
        (!report.inlined.is_empty() || !report.answers.is_empty() || !report.remarks.is_empty()).then_some(report)
    }
}

/// Why nothing may be inlined into a function in one round.
fn veto(view: &View<'_>, caller: GlobalId, round: usize) -> Option<&'static str> {
    if view.facts(caller).is_isolated {
        Some("the caller uses a name that may stand for something else")
    } else if !view.is_transparent(caller) {
        Some("the caller is optnone, naked, noipa or a coroutine")
    } else if view.facts(caller).pinned {
        Some("assembly text ties the caller to its file")
    } else if round == MAX_ROUNDS {
        Some("the call appeared only in the last round of inlining")
    } else {
        None
    }
}
