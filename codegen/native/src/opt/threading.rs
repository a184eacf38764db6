//! Jump threading: an edge whose arguments decide its target's branch gets a copy of that block which jumps on.
//!
//! The block then no longer dominates all that it did, so its values become variables and are put into SSA form again.
//! A loop's header is never threaded through, as that could give the loop a second entry.

use super::simplifycfg::{edge_for, incoming, remove_unreachable};
use super::ssa;
use crate::lir::{BlockId, Edge, Effect, Exit, Function, Op, Ty, Value};
use smallvec::SmallVec;

/// The most nodes to copy, beside those that only compute the branch's operand.
const MAX_COPIED: usize = 2;
const MAX_NODES: usize = 8;
const MAX_DEPTH: u32 = 4;

/// Says whether anything changed.
pub fn thread_jumps(function: &mut Function) -> bool {
    let cfg = remove_unreachable(function);
    let incoming = incoming(function);
    let mut threaded = Vec::new();
    let mut variables = 0;
    for &block in &cfg.order {
        let edges = incoming.of(block.index());
        let is_header = || edges.iter().any(|&(from, _)| cfg.rank(from) >= cfg.rank(block));
        if !is_candidate(function, block) || is_header() || variables > ssa::max_variables(function) {
            continue;
        }
        let mut is_threaded = false;
        for &(from, position) in edges {
            let edge = &function[from].edges[position as usize];
            let Some(number) = evaluate(function, edge, function[block].operand, MAX_DEPTH) else { continue };
            let ty = function[function[block].operand].ty;
            let taken = edge_for(&function[block].exit, ty.unsigned(number));
            let edge = edge.clone();
            let copy = copy_block(function, &edge, taken);
            function[from].edges[position as usize] = Edge::to(copy).weighing(edge.weight);
            is_threaded = true;
        }
        if is_threaded {
            threaded.push(block);
            variables += function[block].params.len() + function.real_nodes(block).count();
        }
    }
    if threaded.is_empty() {
        return false;
    }
    make_variables(function, &threaded);
    remove_unreachable(function);
    ssa::construct(function);
    true
}

fn is_candidate(function: &Function, id: BlockId) -> bool {
    let block = &function[id];
    if block.params.is_empty() || !matches!(block.exit, Exit::Branch | Exit::Switch(_)) {
        return false;
    }
    let mut deciding = SmallVec::<[Value; 4]>::new();
    let mut value = block.operand;
    while value.is_some() && deciding.len() < MAX_DEPTH as usize {
        deciding.push(value);
        value = function[value].args[0];
    }
    let mut copied = 0;
    for (count, value) in function.real_nodes(id).enumerate() {
        let op = function[value].op;
        let is_free = matches!(op, Op::Lifetime(..) | Op::Trunc | Op::Freeze) || deciding.contains(&value);
        let is_simple = op.effect() == Effect::Pure || matches!(op, Op::Load(_) | Op::Store(_) | Op::Lifetime(..));
        copied += usize::from(!is_free);
        if !is_simple || count >= MAX_NODES {
            return false;
        }
    }
    copied <= if function.is_small { 0 } else { MAX_COPIED }
}

/// The value that a node of the edge's target has when control comes that way, if it is a constant.
fn evaluate(function: &Function, edge: &Edge, value: Value, depth: u32) -> Option<i64> {
    let block = &function[edge.target];
    let argument = |value| block.params.iter().position(|&param| param == value).map(|index| edge.args[index]);
    if let Some(known) = function.as_constant(argument(value).unwrap_or(value)) {
        return Some(known);
    }
    if depth == 0 || !block.nodes.contains(&value) {
        return None;
    }
    let node = &function[value];
    let operand = |index: usize| evaluate(function, edge, node.args[index], depth - 1);
    let result = match node.op {
        Op::Cmp(cond) if argument(node.args[0]).is_some_and(|arg| matches!(function[arg].op, Op::Frame(..))) => {
            (cond.is_equality() && operand(1)? == 0).then(|| cond.holds(1, 0))?.into()
        }
        Op::Cmp(cond) => cond.holds(operand(0)?, operand(1)?).into(),
        Op::Add => operand(0)?.wrapping_add(operand(1)?),
        Op::And if operand(0) == Some(0) || operand(1) == Some(0) => 0,
        Op::And => operand(0)? & operand(1)?,
        Op::Or if node.bits == 1 && (operand(0) == Some(1) || operand(1) == Some(1)) => 1,
        Op::Or => operand(0)? | operand(1)?,
        Op::Xor => operand(0)? ^ operand(1)?,
        Op::ZExt => function[node.args[0]].ty.unsigned(operand(0)?) as i64,
        Op::SExt | Op::Trunc | Op::Freeze => operand(0)?,
        _ => return None,
    };
    Some(node.ty.signed(result))
}

/// The copy writes each of its values to the variable that is named after the original.
fn copy_block(function: &mut Function, edge: &Edge, taken: usize) -> BlockId {
    let copy = function.add_block();
    let original = &function[edge.target];
    let mut onward = original.edges[taken].clone();
    let location = original.location;
    let mut renamed: SmallVec<[(Value, Value); 8]> = original.params.iter().copied().zip(edge.args.clone()).collect();
    let rename = |renamed: &[(Value, Value)], value| renamed.iter().find(|it| it.0 == value).map_or(value, |it| it.1);
    for value in original.nodes.clone() {
        let mut node = function[value];
        node.args = node.args.map(|arg| rename(&renamed, arg));
        let new = function.create(node.op, node.ty, &[]);
        function[new] = node;
        function[copy].nodes.push(new);
        renamed.push((value, new));
    }
    for &(old, new) in renamed.iter().filter(|(old, _)| function[*old].ty != Ty::Void).collect::<Vec<_>>() {
        let write = function.create(Op::Set(old.0), Ty::Void, &[new]);
        function[copy].nodes.push(write);
    }
    for arg in &mut onward.args {
        *arg = rename(&renamed, *arg);
    }
    function[copy].jump(onward);
    function[copy].location = location;
    copy
}

/// Makes all other blocks read the values of the threaded ones from variables.
fn make_variables(function: &mut Function, threaded: &[BlockId]) {
    let mut owners = vec![None; function.nodes.len()];
    for &block in threaded {
        let defined: Vec<Value> = function[block].params.iter().chain(&function[block].nodes).copied().collect();
        for value in defined {
            owners[value.index()] = Some(block);
            if function[value].ty != Ty::Void {
                let write = function.create(Op::Set(value.0), Ty::Void, &[value]);
                function[block].nodes.push(write);
            }
        }
    }
    for id in function.block_ids() {
        let is_foreign = |value: Value| owners.get(value.index()).is_some_and(|owner| owner.is_some_and(|it| it != id));
        // The reads go first, since the block's own writes are for those that follow it.
        let mut reads = Vec::new();
        let mut block = std::mem::take(&mut function[id]);
        let mut read = |function: &mut Function, value: Value| {
            let new = function.create(Op::Get(value.0), function[value].ty, &[]);
            reads.push(new);
            new
        };
        for &value in &block.nodes {
            for index in 0..function[value].uses().len() {
                if is_foreign(function[value].args[index]) {
                    function[value].args[index] = read(function, function[value].args[index]);
                }
            }
        }
        for value in block.exit_uses_mut().filter(|value| is_foreign(**value)) {
            *value = read(function, *value);
        }
        block.nodes.splice(..0, reads);
        function[id] = block;
    }
}
