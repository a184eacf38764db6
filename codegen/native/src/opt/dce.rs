//! Removes the nodes and parameters that nothing needs, cycles of them included.

use super::simplifycfg::{incoming, retain_params};
use crate::lir::{BlockId, Effect, Function, Op, Value};

pub fn remove_dead(function: &mut Function) {
    let incoming = incoming(function);
    let mut is_live = vec![false; function.nodes.len()];
    let mut params = vec![(BlockId::ENTRY, 0); function.nodes.len()];
    let mut pending: Vec<Value> = Vec::new();
    for id in function.block_ids() {
        let block = &function[id];
        for (param, index) in block.params.iter().zip(0u32..) {
            params[param.index()] = (id, index);
        }
        let stays = |value: &&Value| matches!(function[**value].op.effect(), Effect::Marker | Effect::Writes);
        pending.extend(block.nodes.iter().filter(stays));
        pending.extend(block.operand.is_some().then_some(block.operand));
    }
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        pending.extend(function[value].uses());
        if function[value].op == Op::Param {
            let (block, index) = params[value.index()];
            let edges = incoming.of(block.index()).iter();
            pending.extend(edges.map(|&(from, position)| function[from].edges[position as usize].args[index as usize]));
        }
    }
    for block in function.block_ids() {
        function[block].nodes.retain(|value| is_live[value.index()]);
        retain_params(function, &incoming, block, |_, param| is_live[param.index()]);
    }
}
