//! Control flow: decided branches, empty and unreachable blocks, needless parameters, and blocks that always follow
//! each other.

use crate::lir::{Block, BlockId, Edge, Exit, Function, Op, Value};
use ingot_bitcode::analysis::{Adjacency, Cfg};

/// Bounds the walk along a cycle of empty blocks.
const MAX_FORWARDS: usize = 8;
/// A parameter's turning out needless can make an earlier one so, once for each loop around it.
const MAX_SWEEPS: usize = 8;

/// For each block, the source and the position of each edge into it.
pub type Incoming = Adjacency<(BlockId, u32)>;

pub fn incoming(function: &Function) -> Incoming {
    let mut edges = Vec::with_capacity(function.blocks.len() * 2);
    for from in function.block_ids() {
        let own = function[from].edges.iter().zip(0..);
        edges.extend(own.map(|(edge, position)| (edge.target.0, (from, position))));
    }
    Adjacency::new(function.blocks.len(), &edges)
}

/// Says whether a parameter has given way to a constant, whose users are then yet to be folded.
pub fn clean(function: &mut Function, optimizes: bool) -> bool {
    if optimizes {
        skip_empty_blocks(function);
    }
    for block in function.block_ids() {
        fold_exit(function, block);
    }
    let cfg = remove_unreachable(function);
    let incoming = incoming(function);
    let has_constants = remove_trivial_params(function, &cfg, &incoming);
    if optimizes {
        merge_blocks(function, &cfg, &incoming);
    }
    function.resolve_all();
    has_constants
}

/// Empties the blocks that nothing reaches. The result still lists them as predecessors.
pub fn remove_unreachable(function: &mut Function) -> Cfg {
    let cfg = function.cfg();
    for block in function.block_ids().filter(|&block| !cfg.is_reachable(block)) {
        function[block] = Block::default();
    }
    cfg
}

pub fn is_dead_end(function: &Function, block: BlockId) -> bool {
    function[block].exit == Exit::Unreachable && function.real_nodes(block).next().is_none()
}

/// Turns a branch or a switch that has only one way to go into a jump. Says whether it did.
pub fn fold_exit(function: &mut Function, id: BlockId) -> bool {
    let block = &function[id];
    if !matches!(block.exit, Exit::Branch | Exit::Switch(_)) {
        return false;
    }
    let operand = function[block.operand];
    let taken = match (&block.exit, operand.op) {
        (_, Op::Undef) => 0,
        (_, Op::Const(number)) => edge_for(&block.exit, operand.ty.unsigned(number)),
        (Exit::Branch, _) if is_dead_end(function, block.edges[0].target) => 1,
        (Exit::Branch, _) if is_dead_end(function, block.edges[1].target) => 0,
        _ if block.edges.iter().all(|edge| leads_alike(edge, &block.edges[0])) => 0,
        (Exit::Branch, Op::Xor) if function.as_constant(operand.args[1]) == Some(1) => {
            function[id].operand = function.resolve(operand.args[0]);
            function[id].edges.swap(0, 1);
            return false;
        }
        _ => return false,
    };
    let edge = function[id].edges.swap_remove(taken);
    function[id].jump(edge);
    true
}

pub fn leads_alike(a: &Edge, b: &Edge) -> bool {
    a.target == b.target && a.args == b.args
}

/// The position of the edge that a branch or a switch takes for a value.
pub fn edge_for(exit: &Exit, number: u64) -> usize {
    match exit {
        Exit::Switch(cases) => cases.binary_search_by_key(&number, |case| case.0).map_or(0, |at| cases[at].1 as usize),
        _ => usize::from(number == 0),
    }
}

fn skip_empty_blocks(function: &mut Function) {
    let is_empty = |block: BlockId| function[block].exit == Exit::Jump && function.real_nodes(block).next().is_none();
    let mut is_skipped: Vec<bool> = function.block_ids().map(is_empty).collect();
    if function.block_ids().any(|block| is_skipped[block.index()] && !function[block].params.is_empty()) {
        keep_if_params_escape(function, &mut is_skipped);
    }
    super::debug_records::move_past(function, &is_skipped);
    for from in function.block_ids() {
        if function[from].exit == Exit::Invoke {
            continue;
        }
        for position in 0..function[from].edges.len() {
            for _ in 0..MAX_FORWARDS {
                let edge = &function[from].edges[position];
                if !is_skipped[edge.target.index()] || edge.target == from {
                    break;
                }
                let through = &function[edge.target];
                let onward = &through.edges[0];
                let substitute = |arg: &Value| match through.params.iter().position(|param| param == arg) {
                    Some(index) => edge.args[index],
                    None => *arg,
                };
                let args = onward.args.iter().map(substitute).collect();
                function[from].edges[position] = Edge { target: onward.target, args, weight: edge.weight };
            }
        }
    }
}

/// A block must stay on the path if others use its parameters.
fn keep_if_params_escape(function: &Function, is_skipped: &mut [bool]) {
    const MAX_PARAMS: usize = 16;
    let counts = function.use_counts();
    for (block, is_skipped) in function.blocks.iter().zip(is_skipped).filter(|(_, is_skipped)| **is_skipped) {
        let passed = |param: &Value| block.edges[0].args.iter().filter(|&arg| arg == param).count() as u32;
        *is_skipped =
            block.params.len() <= MAX_PARAMS && block.params.iter().all(|param| counts[param.index()] == passed(param));
    }
}

/// Replaces each parameter that only ever has one value. Says whether any such value is a constant.
fn remove_trivial_params(function: &mut Function, cfg: &Cfg, incoming: &Incoming) -> bool {
    let with_params: Vec<BlockId> = cfg.order.iter().copied().filter(|&it| !function[it].params.is_empty()).collect();
    for _ in 0..MAX_SWEEPS {
        let mut changed = false;
        for &block in &with_params {
            for index in 0..function[block].params.len() {
                changed |=
                    replace_if_trivial(function, incoming.of(block.index()), function[block].params[index], index);
            }
        }
        if !changed {
            break;
        }
    }
    let mut params = with_params.iter().flat_map(|&block| &function[block].params);
    let has_constants = params.any(|&param| function.is_floating(function.resolve(param)));
    for block in with_params {
        retain_params(function, incoming, block, |function, param| function[param].op == Op::Param);
    }
    has_constants
}

fn replace_if_trivial(function: &mut Function, edges: &[(BlockId, u32)], param: Value, index: usize) -> bool {
    if function[param].op != Op::Param {
        return false;
    }
    let mut only = None;
    let mut is_trivial = true;
    let mut bits = 0;
    for &(from, position) in edges {
        let arg = function.resolve(function[from].edges[position as usize].args[index]);
        if arg != param {
            is_trivial &= *only.get_or_insert(arg) == arg;
            bits = bits.max(function[arg].bits);
        }
    }
    function[param].bits = function[param].bits.min(bits);
    let Some(only) = only.filter(|_| is_trivial) else { return false };
    function.replace(param, only);
    true
}

/// Drops some parameters of a block, and their arguments.
pub fn retain_params(
    function: &mut Function,
    incoming: &Incoming,
    block: BlockId,
    keeps: impl Fn(&Function, Value) -> bool,
) {
    if function[block].params.iter().all(|&param| keeps(function, param)) {
        return;
    }
    let kept: Vec<bool> = function[block].params.iter().map(|&param| keeps(function, param)).collect();
    for &(from, position) in incoming.of(block.index()) {
        let mut flags = kept.iter();
        function[from].edges[position as usize].args.retain(|_| flags.next() == Some(&true));
    }
    let mut flags = kept.iter();
    function[block].params.retain(|_| flags.next() == Some(&true));
}

fn merge_blocks(function: &mut Function, cfg: &Cfg, incoming: &Incoming) {
    // In this order a chain is absorbed from its head, so each node moves once.
    for &block in &cfg.order {
        while function[block].exit == Exit::Jump {
            let next = function[block].edges[0].target;
            if incoming.of(next.index()).len() != 1 || next == block || !function[next].params.is_empty() {
                break;
            }
            let mut absorbed = std::mem::take(&mut function[next]);
            let block = &mut function[block];
            block.nodes.append(&mut absorbed.nodes);
            block.is_cold |= absorbed.is_cold;
            block.take_exit(&mut absorbed);
        }
    }
}
