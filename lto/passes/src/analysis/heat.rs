//! How often each function runs, as far as the call graph, the source's hints and a profile can tell.
//!
//! Calling a busy function cold costs run time, and the reverse costs only a little size. So a function is only
//! as cold as its warmest caller, and one whose callers are unknown is never colder than it says itself.
//!
//! A function whose callers are all known starts at the coldest level, unless it states its own. A worklist then
//! raises each callee to the heat of its call sites. Heat only rises, and there are few levels, so this ends.

use super::calls::CallGraph;
use super::frequency::{Coldness, Frequencies};
use super::profile::Thresholds;
use super::references::Uses;
use crate::engine::{Analysis, Code, Program, View};
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, GlobalId, Op};
use ingot_codegen::Heat;
use rayon::prelude::*;

/// The heat of a block of a function that has the given heat.
pub fn block_heat(function: Heat, coldness: Coldness, in_loop: bool) -> Heat {
    match coldness {
        Coldness::Failing => Heat::Failing,
        Coldness::Unlikely => function.min(Heat::Cold),
        Coldness::Normal if in_loop && matches!(function, Heat::Cold | Heat::Once) => Heat::Normal,
        Coldness::Normal => function,
    }
}

/// Whether a function is taken to be called from a loop.
pub fn is_busy(program: &Program<'_>, id: GlobalId) -> bool {
    const BUSY_ACTIVITY: f32 = 8.0;
    program.untracked(id).activity >= BUSY_ACTIVITY
}

/// Guesses multiply along a chain of calls, and beyond this they would say nothing more.
const MAX_ACTIVITY: f32 = 512.0;
/// That of a function which is called through a pointer.
const CALLBACK_ACTIVITY: f32 = 2.0;
/// Recursion counts as two nested loops, unless its cycle is so long that it says nothing of any one function.
const RECURSION_ACTIVITY: f32 = 64.0;
const MAX_TIGHT_CYCLE: u32 = 8;

pub fn assign_heat(program: &mut Program<'_>, uses: &Uses, graph: &CallGraph) {
    for id in program.ids() {
        if program.facts(id).heat != Heat::Normal {
            program.facts_mut(id).heat = Heat::Normal;
        }
    }
    mark_failure_handlers(program, graph);
    mark_backtraces(program, graph);
    let sites: Vec<Vec<Site>> =
        (0..program.len()).into_par_iter().map(|index| call_sites(program, GlobalId::new(index))).collect();
    assign_activity(program, uses, graph, &sites);
    let stated = assign_initial_heat(program, uses, graph);
    propagate_heat(program, graph, &sites, &stated);
}

/// Returns, for each global, the heat that the source or the profile states.
fn assign_initial_heat(program: &mut Program<'_>, uses: &Uses, graph: &CallGraph) -> Vec<Option<Heat>> {
    let thresholds = Thresholds::of(program);
    let mut stated = vec![None; program.len()];
    for &id in &graph.postorder {
        stated[id.index()] = stated_heat(program, id, thresholds);
        let from_outside = if uses.has_only_known_calls(program, id) { Heat::Failing } else { Heat::Normal };
        program.facts_mut(id).heat = match stated[id.index()] {
            // If only failures reach it, its loops must not warm up what it calls.
            Some(Heat::Cold) => from_outside.min(Heat::Cold),
            heat => heat.unwrap_or(from_outside),
        };
    }
    let mut entry_points: Vec<GlobalId> =
        program.constructors.iter().filter_map(|&(_, function)| program.context.as_global(function)).collect();
    if let Some(&main) = graph.postorder.iter().find(|&&id| program.facts(id).root && program.name(id) == b"main") {
        entry_points.push(main);
    }
    for id in entry_points {
        if stated[id.index()].is_none() && !uses.is_address_taken(id) {
            program.facts_mut(id).heat = if graph.is_recursive(id) { Heat::Normal } else { Heat::Once };
        }
    }
    stated
}

fn propagate_heat(program: &mut Program<'_>, graph: &CallGraph, sites: &[Vec<Site>], stated: &[Option<Heat>]) {
    let mut pending = graph.postorder.clone();
    while let Some(caller) = pending.pop() {
        for &Site { callee, coldness, in_loop, .. } in &sites[caller.index()] {
            let repeats = in_loop || graph.is_recursive(callee);
            let heat = block_heat(program.facts(caller).heat, coldness, repeats);
            let heat = heat.min(stated[callee.index()].unwrap_or(Heat::Normal)).min(Heat::Normal);
            if heat > program.facts(callee).heat {
                program.facts_mut(callee).heat = heat;
                pending.push(callee);
            }
        }
    }
}

struct Site {
    callee: GlobalId,
    coldness: Coldness,
    in_loop: bool,
    intensity: f32,
}

struct FindSites;

encodable!(struct Site { callee, coldness, in_loop, intensity });
encodable!(struct FindSites);

fn call_sites(program: &Program<'_>, id: GlobalId) -> Vec<Site> {
    if program.callees(id).all(|callee| !program.interface(callee).has_body()) {
        return Vec::new();
    }
    program.analyze(id, &FindSites).unwrap_or_default()
}

impl Analysis for FindSites {
    type Output = Vec<Site>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, Code { body, cfg, .. }: &Code) -> Vec<Site> {
        let frequencies = Frequencies::new(view, body, cfg);
        let mut sites = Vec::new();
        for block in body.block_ids() {
            let coldness = frequencies.coldness(block);
            let in_loop = frequencies.depth(block) > 0;
            let intensity = frequencies.intensity(block);
            let callees = body[block].insts.iter().filter_map(|&id| view.callee(body, id));
            let callees = callees.filter(|&callee| view.interface(callee).has_body());
            sites.extend(callees.map(|callee| Site { callee, coldness, in_loop, intensity }));
        }
        sites
    }
}

/// Carries loops down the call graph: a function is as busy as its busiest call. The edges that close a cycle are
/// left out.
fn assign_activity(program: &mut Program<'_>, uses: &Uses, graph: &CallGraph, sites: &[Vec<Site>]) {
    for &id in &graph.postorder {
        program.untracked_mut(id).activity = match uses.has_only_known_calls(program, id) {
            true => 0.0,
            false if uses.is_address_taken(id) => CALLBACK_ACTIVITY,
            false => 1.0,
        };
    }
    let component_sizes = graph.component_sizes();
    let mut done = vec![false; program.len()];
    for &caller in graph.postorder.iter().rev() {
        done[caller.index()] = true;
        let mut activity = program.untracked(caller).activity;
        if graph.is_recursive(caller) {
            let is_tight = component_sizes[caller.index()] <= MAX_TIGHT_CYCLE;
            activity = activity.max(if is_tight { RECURSION_ACTIVITY } else { CALLBACK_ACTIVITY });
            program.untracked_mut(caller).activity = activity;
        }
        for site in sites[caller.index()].iter().filter(|site| !done[site.callee.index()]) {
            let callee = &mut program.untracked_mut(site.callee).activity;
            *callee = callee.max(activity * site.intensity).min(MAX_ACTIVITY);
        }
    }
}

fn stated_heat(program: &Program<'_>, id: GlobalId, thresholds: Option<Thresholds>) -> Option<Heat> {
    let attributes = program.function_attributes(id);
    if program.facts(id).heat == Heat::Failing {
        return Some(Heat::Failing);
    } else if attributes.has(Attr::Hot) {
        return Some(Heat::Hot);
    } else if attributes.has(Attr::Cold) {
        return Some(Heat::Cold);
    }
    Some(match program.entry_count(id)? {
        0 => Heat::Cold,
        count if thresholds.is_some_and(|thresholds| count >= thresholds.hot) => Heat::Hot,
        _ => Heat::Normal,
    })
}

/// Not every function that never returns handles a failure: some end the program normally, and some are its
/// main loop. This marks the ones that only throw, jump or abort.
fn mark_failure_handlers(program: &mut Program<'_>, graph: &CallGraph) {
    const NORMAL_ENDS: [&[u8]; 6] = [b"exit", b"_exit", b"_Exit", b"quick_exit", b"pthread_exit", b"thrd_exit"];
    let never_returns = |program: &Program<'_>, id| program.function_attributes(id).has(Attr::NoReturn);
    let external = program.live().filter(|&id| !program.interface(id).has_body() && never_returns(program, id));
    let external: Vec<_> = external.filter(|&id| !NORMAL_ENDS.contains(&program.name(id))).collect();
    let mut defined: Vec<_> = graph.postorder.iter().copied().filter(|&id| never_returns(program, id)).collect();
    for &id in external.iter().chain(&defined) {
        program.facts_mut(id).heat = Heat::Failing;
    }
    // Handlers call each other in cycles, so all are assumed to be handlers until shown otherwise.
    let mut count = usize::MAX;
    while count != defined.len() {
        count = defined.len();
        defined.retain(|&id| {
            let is_handler = program.function_attributes(id).has(Attr::Cold)
                || !program.facts(id).root && program.analyze(id, &OnlyFails) == Some(true);
            program.facts_mut(id).heat = if is_handler { Heat::Failing } else { Heat::Normal };
            is_handler
        });
    }
}

/// Rust's standard library reads DWARF to name the frames of a backtrace, which is most of a small program's code. A
/// panic gets there through pointers, so no call shows that it is cold.
fn mark_backtraces(program: &mut Program<'_>, graph: &CallGraph) {
    let path = [&b"12backtrace_rs9symbolize"[..], b"7resolve"].map(memchr::memmem::Finder::new);
    for &id in &graph.postorder {
        let name = program.name(id);
        if name.starts_with(b"_R") && path.iter().all(|part| part.find(name).is_some()) {
            program.facts_mut(id).heat = Heat::Failing;
        }
    }
}

/// Whether a function has no loop, and every call in it that does not return is of a failure handler.
struct OnlyFails;

encodable!(struct OnlyFails);

impl Analysis for OnlyFails {
    type Output = bool;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> bool {
        let body = &*code.body;
        let calls = code.calls.iter().filter(|&&id| matches!(body[id].op, Op::Call(_) | Op::Invoke(_)));
        let mut ends = calls.filter(|&&id| view.call_has(body, id, Attr::NoReturn));
        let is_handler = |callee| view.facts(callee).heat == Heat::Failing;
        !code.cfg.has_cycle() && ends.all(|&id| view.callee(body, id).is_some_and(is_handler))
    }
}
