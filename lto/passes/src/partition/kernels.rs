//! Finds the functions that libLLVM makes much faster than Ingot's back end does.
//!
//! Those spend a good part of their time in *kernels*: innermost loops that make no call and leave only by a counter.
//! LLVM vectorizes and unrolls them. On loops that search, parse or follow pointers, the two make equally fast code.
//!
//! The other kind is the loop of a large interpreter, whose state LLVM keeps in registers by splitting live ranges.

use crate::analysis::Frequencies;
use crate::engine::View;
use ingot_bitcode::analysis::{LoopId, LoopTree};
use ingot_bitcode::ir::{BinaryOp, BlockId, Body, Cfg, InstId, Op, Value};
use ingot_codegen::has_loop_pragma;
use rustc_hash::FxHashSet;

/// Most large functions have some small kernel. At zero, libLLVM gets a third of a program, and it runs no faster.
const MIN_SHARE: f32 = 0.1;
/// A smaller interpreter's state fits the registers either way.
const MIN_OPCODES: usize = 64;

struct Finder<'a> {
    view: &'a View<'a>,
    body: &'a Body,
    loops: &'a LoopTree,
    frequencies: Frequencies,
}

/// Whether kernels take at least [`MIN_SHARE`] of the function's own time, a pragma asks something of a loop, or a loop
/// is an interpreter's.
pub fn matter(view: &View<'_>, body: &Body, cfg: &Cfg, loops: &LoopTree) -> bool {
    if cfg.order.iter().any(|&block| has_loop_pragma(view.context, body, body.terminator(block))) {
        return true;
    }
    if cfg.order.iter().any(|&block| dispatches(body, loops, block)) {
        return true;
    }
    let finder = Finder { view, body, loops, frequencies: Frequencies::new(view, body, cfg) };
    let kernels = loops.ids().filter(|&id| finder.is_kernel(id));
    let in_kernels: f32 = kernels.flat_map(|id| loops.blocks(id)).map(|&block| finder.time(block)).sum();
    let total: f32 = cfg.order.iter().map(|&block| finder.time(block)).sum();
    in_kernels > total * MIN_SHARE
}

/// Whether a block chooses among [`MIN_OPCODES`] ways round its loop.
fn dispatches(body: &Body, loops: &LoopTree, block: BlockId) -> bool {
    if body.successors(block).nth(MIN_OPCODES - 1).is_none() {
        return false;
    }
    let cases: FxHashSet<BlockId> = body.successors(block).filter(|&case| loops.loop_of(case).is_some()).collect();
    loops.loop_of(block).is_some() && cases.len() >= MIN_OPCODES
}

impl Finder<'_> {
    fn time(&self, block: BlockId) -> f32 {
        let length = self.body[block].insts.iter().filter(|&&id| !self.body[id].op.is_debug()).count();
        self.frequencies.count(block) * length as f32
    }

    fn is_warm(&self, block: BlockId) -> bool {
        self.frequencies.coldness(block) == Default::default()
    }

    fn is_call(&self, inst: InstId) -> bool {
        let callee = self.view.callee(self.body, inst);
        let is_intrinsic = callee.is_some_and(|callee| self.view.name(callee).starts_with(b"llvm."));
        self.body[inst].op.call().is_some() && !is_intrinsic
    }

    fn is_kernel(&self, id: LoopId) -> bool {
        let blocks = self.loops.blocks(id);
        let is_plain = |&block: &BlockId| {
            self.loops.loop_of(block) == Some(id)
                && !(self.is_warm(block) && self.body[block].insts.iter().any(|&inst| self.is_call(inst)))
        };
        if !self.is_warm(blocks[0]) || !blocks.iter().all(is_plain) {
            return false;
        }
        let mut exits = self.loops.exits(self.body, id).filter(|&(_, to)| self.is_warm(to));
        exits.all(|(from, _)| self.is_counted(id, from))
    }

    /// Whether a block's branch compares a value that advances by even steps.
    fn is_counted(&self, id: LoopId, block: BlockId) -> bool {
        let body = self.body;
        let branch = body.terminator(block);
        let Some(test) = body.operands(branch)[0].as_inst().filter(|_| body[branch].op == Op::Br) else { return false };
        let phis = body.phis(self.loops[id].header);
        let is_counter = |value: Value| {
            let phi = self.stepped(value).unwrap_or(value).as_inst().filter(|phi| phis.contains(phi));
            phi.is_some_and(|phi| body.incoming(phi).any(|(next, _)| self.stepped(next) == Some(phi.into())))
        };
        matches!(body[test].op, Op::Compare(..)) && body.operands(test).iter().any(|&side| is_counter(side))
    }

    /// What a value is a constant away from.
    fn stepped(&self, value: Value) -> Option<Value> {
        let inst = value.as_inst()?;
        let operands = self.body.operands(inst);
        let is_sum = matches!(self.body[inst].op, Op::Binary(BinaryOp::Add | BinaryOp::Sub, _) | Op::Gep { .. });
        (is_sum && operands[1..].iter().all(|step| step.as_constant().is_some())).then(|| operands[0])
    }
}
