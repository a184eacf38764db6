//! Gives each path its own return, and turns a call whose results are returned as they are into a jump.
//!
//! Separate returns also let a path leave without a frame. Those that come out alike are merged again as machine code.

use super::simplifycfg::incoming;
use crate::lir::{Area, BlockId, Edge, Exit, Function, Op, Tail, Value};

pub fn form_tail_calls(function: &mut Function, optimizes: bool, is_allowed: bool) {
    if optimizes {
        duplicate_returns(function);
    }
    let is_frame_private = optimizes && is_frame_private(function);
    for block in function.block_ids() {
        let Some((position, call)) = returned_call(function, block) else { continue };
        let is_wanted = match function.calls[call as usize].tail {
            Tail::Never => false,
            Tail::Perhaps => is_allowed && is_frame_private,
            Tail::Allowed => is_allowed && optimizes,
            Tail::Must => true,
        };
        if is_wanted {
            function[block].nodes.truncate(position + 1);
            function[block].exit = Exit::TailCall;
        }
    }
}

fn duplicate_returns(function: &mut Function) {
    let incoming = incoming(function);
    for id in function.block_ids() {
        let is_free = |value: Value| matches!(function[value].op, Op::Pass(_) | Op::Lifetime(..));
        let edges = incoming.of(id.index());
        if function[id].exit != Exit::Return || edges.len() < 2 || !function.real_nodes(id).all(is_free) {
            continue;
        }
        let original = std::mem::take(&mut function[id]);
        for &(from, position) in edges {
            let edge = function[from].edges[position as usize].clone();
            let mut copy = from;
            if function[from].exit != Exit::Jump {
                copy = function.add_block();
                function[from].edges[position as usize] = Edge::to(copy).weighing(edge.weight);
            }
            for &value in &original.nodes {
                let mut node = function[value];
                if let Some(index) = original.params.iter().position(|&param| param == node.args[0]) {
                    node.args[0] = edge.args[index];
                }
                let new = function.create(node.op, node.ty, &[]);
                function[new] = node;
                function[copy].nodes.push(new);
            }
            function[copy].set_exit(Exit::Return, Value::NONE, []);
            function[copy].location = original.location;
        }
    }
}

/// Whether no callee can have an address in the frame.
fn is_frame_private(function: &Function) -> bool {
    let is_local = |value: Value| matches!(function[value].op, Op::Frame(Area::Slot(_), _));
    let uses_slot = function.blocks.iter().any(|block| {
        block.nodes.iter().flat_map(|&value| function[value].uses()).any(|&arg| is_local(arg))
            || block.exit_uses().any(is_local)
    });
    !uses_slot && !function.has_dynamic_alloca && !function.exposes_arguments && !function.needs_frame_pointer
}

/// The position and the number of a call after which the block only returns what that has left in the registers.
fn returned_call(function: &Function, id: BlockId) -> Option<(usize, u32)> {
    let block = &function[id];
    if block.exit != Exit::Return {
        return None;
    }
    let mut missing = 0;
    let passed = |value: Value| {
        block
            .nodes
            .iter()
            .rev()
            .take_while(move |&&it| it != value)
            .filter(move |&&it| matches!(function[it].op, Op::Pass(_)) && function[it].args[0] == value)
    };
    for (position, &value) in block.nodes.iter().enumerate().rev() {
        let node = &function[value];
        match node.op {
            Op::Call(call) => return (missing == 0).then_some((position, call)),
            Op::Pass(_) if function[node.args[0]].op == Op::Undef => {}
            Op::Pass(reg) if function[node.args[0]].op == Op::Receive(reg) => missing += 1,
            Op::Receive(_) => missing -= passed(value).count(),
            Op::Debug(_) | Op::Lifetime(..) => {}
            _ => return None,
        }
    }
    None
}
