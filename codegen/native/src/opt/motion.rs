//! Moves pure nodes to where they run least: out of loops, and down to the paths that use them.

use super::simplifycfg::incoming;
use crate::lir::{BlockId, Edge, Effect, Exit, Flow, Function, Op, Value};

/// A node leaves a loop only if it would run at most this share as often, since its result then holds a register.
const HOISTED_SHARE: f32 = 0.5;
const SUNK_SHARE: f32 = 0.9;
/// Bounds the walk up the dominator tree.
const MAX_CLIMB: usize = 32;

/// Gives a loop that is entered by one edge of a branch a block on that edge.
pub fn insert_preheaders(function: &mut Function) {
    let cfg = function.cfg();
    if !cfg.has_cycle() {
        return;
    }
    let incoming = incoming(function);
    for &header in &cfg.order {
        let edges = incoming.of(header.index());
        let mut entries = edges.iter().filter(|&&(from, _)| cfg.rank(from) < cfg.rank(header));
        if let (Some(&(from, position)), None) = (entries.next(), entries.next())
            && edges.len() > 1
            && function[from].exit != Exit::Jump
        {
            let preheader = function.add_block();
            let edge = &mut function[from].edges[position as usize];
            let edge = std::mem::replace(edge, Edge::to(preheader).weighing(edge.weight));
            function[preheader].jump(edge);
        }
    }
}

pub fn schedule(function: &mut Function, flow: &Flow) {
    if flow.cfg.order.len() == 1 {
        return;
    }
    let mut homes = function.homes();
    if !flow.loops.is_empty() && !function.is_small {
        hoist(function, flow, &mut homes);
    }
    sink(function, flow);
}

fn hoist(function: &mut Function, flow: &Flow, homes: &mut [BlockId]) {
    for &block in flow.cfg.order.iter().filter(|&&block| flow.loops.loop_of(block).is_some()) {
        let mut nodes = std::mem::take(&mut function[block].nodes);
        nodes.retain(|&value| {
            // A comparison is made again at each use in any case.
            let op = function[value].op;
            if op.effect() != Effect::Pure || matches!(op, Op::Cmp(_) | Op::FCmp(_)) {
                return true;
            }
            let mut best = block;
            let mut around = flow.loops.loop_of(block);
            while let Some(id) = around.filter(|&id| flow.loops[id].is_reducible)
                && function[value].uses().iter().all(|arg| !flow.loops.contains(id, homes[arg.index()]))
                && let Some(before) = flow.dominators.parent(flow.loops[id].header)
            {
                if flow.frequency(before) < flow.frequency(best) * HOISTED_SHARE {
                    best = before;
                }
                around = flow.loops[id].parent;
            }
            if best == block || function[best].exit == Exit::Invoke {
                return true;
            }
            function[best].nodes.push(value);
            homes[value.index()] = best;
            false
        });
        function[block].nodes = nodes;
    }
}

fn sink(function: &mut Function, flow: &Flow) {
    // For each value, the nearest block that dominates its uses so far. Users come before what they use.
    let mut latest: Vec<Option<BlockId>> = vec![None; function.nodes.len()];
    let note = |latest: &mut [Option<BlockId>], value: Value, user: BlockId| {
        let known = &mut latest[value.index()];
        *known = Some(known.map_or(user, |known| flow.common_dominator(known, user)));
    };
    let mut sunk: Vec<(BlockId, Value)> = Vec::new();
    for &block in flow.cfg.order.iter().rev() {
        let is_movable = |function: &Function, value: Value| function[value].op.effect() == Effect::Pure;
        for value in function[block].exit_uses().filter(|&value| is_movable(function, value)) {
            note(&mut latest, value, block);
        }
        let mut nodes = std::mem::take(&mut function[block].nodes);
        let earlier = sunk.len();
        for slot in nodes.iter_mut().rev() {
            let value = *slot;
            let home = latest[value.index()].map_or(block, |latest| best_home(flow, block, latest));
            if home != block {
                sunk.push((home, value));
                *slot = Value::NONE;
            }
            for &arg in function[value].uses().iter().filter(|&&arg| is_movable(function, arg)) {
                note(&mut latest, arg, home);
            }
        }
        if sunk.len() > earlier {
            nodes.retain(|value| value.is_some());
        }
        function[block].nodes = nodes;
    }
    sunk.reverse();
    sunk.sort_by_key(|&(home, _)| home);
    for group in sunk.chunk_by(|a, b| a.0 == b.0) {
        let home = group[0].0;
        let nodes = &function[home].nodes;
        let received = nodes.iter().take_while(|&&value| matches!(function[value].op, Op::Receive(_))).count();
        function[home].nodes.splice(received..received, group.iter().map(|&(_, value)| value));
    }
}

/// The least frequent block on the way from `latest` up to `original`, in no loop that the original is not in.
fn best_home(flow: &Flow, original: BlockId, latest: BlockId) -> BlockId {
    let mut best = original;
    let mut least = flow.frequency(original) * SUNK_SHARE;
    let mut block = latest;
    for _ in 0..MAX_CLIMB {
        if block == original {
            break;
        }
        let enters_loop = flow.loops.loop_of(block).is_some_and(|id| !flow.loops.contains(id, original));
        if !enters_loop && flow.frequency(block) < least {
            best = block;
            least = flow.frequency(block);
        }
        block = flow.dominators.parent(block).unwrap_or(original);
    }
    best
}
