//! Finds the part of a function that needs a frame, so that paths around it can do without the prologue.
//!
//! That part is all that one block dominates, and control must never leave it. Values that enter it are passed as
//! arguments, so that they move to callee-saved registers only after the prologue has saved those.

use crate::lir::{BlockId, Edge, Exit, Flow, Function, Node, Op, TlsModel, Value};
use rustc_hash::FxHashMap;

const MAX_CANDIDATES: usize = 8;
/// The prologue stays at the entry if it would run nearly as often elsewhere.
const MAX_FREQUENCY: f32 = 0.9;

/// Gives the paths that need no frame their own copy of a short block that returns, so that they never join the others.
pub fn separate_returns(function: &mut Function) {
    const MAX_COPIED: usize = 5;
    if function.is_small || function.calls.is_empty() {
        return;
    }
    let cfg = function.cfg();
    let mut is_frameless = vec![false; function.blocks.len()];
    for &id in &cfg.order {
        let predecessors = cfg.predecessors(id);
        let has_mixed_ways = predecessors.iter().any(|from| !is_frameless[from.index()]);
        let is_light = predecessors.is_empty() || predecessors.iter().any(|from| is_frameless[from.index()]);
        if !is_light || needs_frame(function, id) {
            continue;
        }
        is_frameless[id.index()] = !has_mixed_ways;
        let is_short =
            function.real_nodes(id).filter(|&it| !matches!(function[it].op, Op::Lifetime(..))).count() <= MAX_COPIED;
        if has_mixed_ways && is_short && function[id].exit == Exit::Return {
            let from: Vec<BlockId> = predecessors.iter().copied().filter(|from| is_frameless[from.index()]).collect();
            copy_for(function, id, &from);
        }
    }
}

/// The block has no successors, so nothing else uses its values.
fn copy_for(function: &mut Function, id: BlockId, predecessors: &[BlockId]) {
    let mut block = function[id].clone();
    let copy = function.add_block();
    let mut renamed: FxHashMap<Value, Value> = FxHashMap::default();
    for value in block.params.iter_mut().chain(&mut block.nodes) {
        let node = function[*value];
        let new = function.create(node.op, node.ty, &[]);
        function[new] = Node { args: node.args.map(|arg| renamed.get(&arg).copied().unwrap_or(arg)), ..node };
        renamed.insert(std::mem::replace(value, new), new);
    }
    function[copy] = block;
    for &from in predecessors {
        for edge in function[from].edges.iter_mut().filter(|edge| edge.target == id) {
            edge.target = copy;
        }
    }
}

/// Returns the new block that is to hold the prologue.
pub fn split_at_frame(function: &mut Function, flow: &Flow) -> Option<BlockId> {
    if function.is_small {
        return None;
    }
    let start = find_start(function, flow)?;
    let is_inside = |block: BlockId| flow.dominators.dominates(start, block);
    let homes = function.homes();
    let inner = function.add_block();
    let mut outer = std::mem::take(&mut function[start]);
    function[inner].nodes = std::mem::take(&mut outer.nodes);
    function[inner].take_exit(&mut outer);
    function[inner].is_cold = outer.is_cold;

    let mut args = Vec::new();
    let mut renamed: FxHashMap<Value, Value> = FxHashMap::default();
    let mut params = Vec::new();
    let mut rename = |function: &mut Function, value: Value| {
        let enters = outer.params.contains(&value) || !is_inside(homes[value.index()]) && !function.is_floating(value);
        if !enters {
            return value;
        }
        *renamed.entry(value).or_insert_with(|| {
            let param = function.create(Op::Param, function[value].ty, &[]);
            args.push(value);
            params.push(param);
            param
        })
    };
    let region = || flow.cfg.order.iter().copied().filter(|&block| is_inside(block)).chain([inner]);
    for id in region() {
        let mut block = std::mem::take(&mut function[id]);
        for &value in &block.nodes {
            for index in 0..function[value].uses().len() {
                function[value].args[index] = rename(function, function[value].args[index]);
            }
        }
        for value in block.exit_uses_mut() {
            *value = rename(function, *value);
        }
        function[id] = block;
    }
    super::debug_records::rename(function, region(), &renamed);
    function[inner].params = params.into();
    outer.jump(Edge::with(inner, &args));
    function[start] = outer;
    Some(start)
}

fn find_start(function: &Function, flow: &Flow) -> Option<BlockId> {
    let needing = flow.cfg.order.iter().copied().filter(|&block| needs_frame(function, block));
    let mut start = needing.reduce(|a, b| flow.common_dominator(a, b))?;
    for _ in 0..MAX_CANDIDATES {
        if start == BlockId::ENTRY {
            break;
        }
        let is_inside = |block: BlockId| flow.dominators.dominates(start, block);
        let mut inside = flow.cfg.order.iter().filter(|&&block| is_inside(block));
        let is_closed = inside.all(|&block| function[block].edges.iter().all(|edge| is_inside(edge.target)));
        if is_closed && flow.loops.loop_of(start).is_none() {
            return (flow.frequency(start) < MAX_FREQUENCY).then_some(start);
        }
        start = flow.dominators.parent(start)?;
    }
    None
}

fn needs_frame(function: &Function, id: BlockId) -> bool {
    let block = &function[id];
    let is_in_frame = |value: Value| matches!(function[value].op, Op::Frame(..));
    let tail_call = block.nodes.last().filter(|_| block.exit == Exit::TailCall);
    let needs = |value: &Value| match function[*value].op {
        Op::Call(_) if tail_call != Some(value) => true,
        Op::Alloca | Op::StackSave | Op::StackRestore | Op::FrameAddress | Op::ReturnAddress => true,
        Op::ThreadLocal(_, TlsModel::Dynamic) => true,
        _ => function[*value].uses().iter().any(|&arg| is_in_frame(arg)),
    };
    block.nodes.iter().any(needs) || block.exit_uses().any(is_in_frame)
}
