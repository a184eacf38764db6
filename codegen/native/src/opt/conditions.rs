//! Turns a branch on `a & b` or `a | b` into two branches, which need no flags in registers.

use super::simplifycfg::fold_exit;
use crate::lir::{BlockId, Edge, Exit, Function, Op, Value};

pub fn split(function: &mut Function) {
    let counts = function.use_counts();
    let homes = function.homes();
    let mut pending: Vec<(BlockId, BlockId)> = function.block_ids().map(|block| (block, block)).collect();
    while let Some((block, home)) = pending.pop() {
        fold_exit(function, block);
        if function[block].exit != Exit::Branch {
            continue;
        }
        let flag = function[block].operand;
        let node = function[flag];
        let [first, second, _] = node.args;
        let is_own = |value: Value| counts[value.index()] == 1 && homes[value.index()] == home;
        let is_test = |value: Value| {
            let is_joined = matches!(function[value].op, Op::And | Op::Or | Op::Xor);
            matches!(function[value].op, Op::Cmp(_) | Op::FCmp(_)) || is_joined && is_own(value)
        };
        if !matches!(node.op, Op::And | Op::Or)
            || !is_own(flag)
            || function[first].bits.max(function[second].bits) > 1
            || !is_test(first) && !is_test(second)
        {
            continue;
        }
        let rest = function.add_block();
        let mut head = std::mem::take(&mut function[block]);
        function[rest].take_exit(&mut head);
        function[rest].operand = second;
        // Either test is taken to decide half of the cases that one alone can.
        let early = usize::from(node.op == Op::And);
        function[rest].edges[early].weight /= 2.0;
        let total = function[rest].edges.iter().map(|edge| edge.weight).sum();
        let mut edges = function[rest].edges.clone();
        edges[1 - early] = Edge::to(rest).weighing(total);
        head.set_exit(Exit::Branch, first, edges);
        function[block] = head;
        pending.push((block, home));
        pending.push((rest, home));
    }
}
