//! Breaks up an interval that found no register, and gives spilled values their caches.

use super::assign::{Allocator, Holder, NONE, OperandList};
use super::coalesce::{Web, join};
use super::liveness::points;
use super::segments::{Segment, Segments, normalize};
use crate::lir::{Op, Value};
use crate::machine::Role;
use ingot_bitcode::analysis::LoopId;

/// A larger loop has too much else to keep in registers, and finding its extent for each value would take long.
const MAX_CACHED_LOOP: usize = 64;
/// Making a constant is cheaper than loading a spill.
const CONSTANT_SHARE: f32 = 0.4;

impl Allocator<'_> {
    pub fn split(&mut self, id: u32) {
        match std::mem::replace(&mut self.intervals[id as usize].holder, Holder::Gone) {
            Holder::Web(members) => {
                for &member in &members {
                    self.webs[member.index()] = NONE;
                }
                if !self.cut_at_loops(&members) {
                    for member in members {
                        self.add_caches(member);
                    }
                }
            }
            Holder::Loop(value, _, operands) => self.add_runs(value, &operands),
            Holder::Run(value, operands) => {
                let inst = |index: usize| self.liveness.insts[operands[index] as usize];
                // Long runs are halved, which bounds the number of steps.
                let middle = operands.len() / 4..operands.len() * 3 / 4 + 1;
                let gaps = (1..operands.len())
                    .map(|at| (inst(at) > inst(at - 1), middle.contains(&at), inst(at) - inst(at - 1), at));
                match gaps.max() {
                    Some((true, .., at)) => {
                        self.add_run(value, &operands[..at]);
                        self.add_run(value, &operands[at..]);
                    }
                    _ => unreachable!("an instruction needs more registers than there are"),
                }
            }
            Holder::Gone => {}
        }
    }

    /// Makes smaller webs without the outermost copies. Says whether there were any inner ones.
    fn cut_at_loops(&mut self, members: &[Value]) -> bool {
        let family = |value: Value| self.families[value.index()];
        let mut sorted = members.to_vec();
        sorted.sort_unstable();
        let mut positions: Vec<u32> = members.iter().flat_map(|&it| self.copies.positions_of(it)).copied().collect();
        positions.sort_unstable();
        positions.dedup();
        let is_member = |value: Value| family(value) == family(members[0]) && sorted.binary_search(&value).is_ok();
        let copies = positions.iter().map(|&position| &self.copies.all[position as usize]);
        let copies = copies.filter(|copy| is_member(copy.from) && is_member(copy.to));
        let Some(outermost) = copies.clone().map(|copy| copy.depth).min() else { return false };
        let webs = join(self.liveness, copies.filter(|copy| copy.depth > outermost));
        if webs.is_empty() || webs[0].members.len() == members.len() {
            return false;
        }
        for web in webs {
            self.add_web(web);
        }
        for &member in members {
            if self.webs[member.index()] == NONE {
                self.add_web(Web::of(self.liveness, member));
            }
        }
        true
    }

    /// For a value that is spilled or constant.
    pub fn add_caches(&mut self, value: Value) {
        let operands = self.liveness.operands_of(value);
        let is_undefined = self.problem.is_constant(value) && self.problem.function[value].op == Op::Undef;
        if self.problem.flow.loops.is_empty() || is_undefined {
            return self.add_runs(value, operands);
        }
        let mut grouped: Vec<(Option<LoopId>, u32)> =
            operands.iter().map(|&it| (self.cached_loop(value, it), it)).collect();
        grouped.sort_unstable();
        for group in grouped.chunk_by(|a, b| a.0 == b.0) {
            let operands: OperandList = group.iter().map(|&(_, operand)| operand).collect();
            if !group[0].0.is_some_and(|id| self.add_loop_cache(value, id, &operands)) {
                self.add_runs(value, &operands);
            }
        }
    }

    /// The innermost loop around an operand, if the value is the same throughout it.
    fn cached_loop(&self, value: Value, operand: u32) -> Option<LoopId> {
        let loops = &self.problem.flow.loops;
        let block = self.problem.selection.insts[self.liveness.insts[operand as usize] as usize].block;
        let id =
            loops.loop_of(block).filter(|&id| loops[id].is_reducible && loops.blocks(id).len() <= MAX_CACHED_LOOP)?;
        self.liveness.definitions[value.index()].is_none_or(|(home, _)| !loops.contains(id, home)).then_some(id)
    }

    /// Says whether that is worth it.
    fn add_loop_cache(&mut self, value: Value, id: LoopId, operands: &[u32]) -> bool {
        let flow = self.problem.flow;
        let entries = flow.cfg.predecessors(flow.loops[id].header).iter().filter(|&&it| !flow.loops.contains(id, it));
        let filling: f32 = entries.map(|&from| self.problem.cost(flow.frequency(from))).sum();
        let benefit = self.cache_benefit(value, operands) - filling * self.share(value);
        if benefit <= filling * self.share(value) * 0.5 {
            return false;
        }
        let mut extent: Vec<Segment> = flow.loops.blocks(id).iter().map(|&it| self.problem.block_points(it)).collect();
        let segments = normalize(&mut extent);
        let kind = self.problem.selection.kinds[value.index()];
        // An integer constant is not worth a callee-saved register.
        if self.problem.is_constant(value) && !kind.is_float() && self.occupancy.call_cost(&segments).is_some() {
            return false;
        }
        self.add_interval(Holder::Loop(value, id, operands.into()), segments, kind, benefit);
        true
    }

    fn share(&self, value: Value) -> f32 {
        if self.problem.is_constant(value) { CONSTANT_SHARE } else { 1.0 }
    }

    fn cache_benefit(&self, value: Value, operands: &[u32]) -> f32 {
        let gaining = operands.iter().filter(|&&operand| !self.is_copied(operand));
        gaining.map(|&operand| self.benefit_of(operand)).sum::<f32>() * self.share(value)
    }

    /// Whether an operand is moved from wherever its value is, so that a cache spares no instruction.
    fn is_copied(&self, operand: u32) -> bool {
        matches!(self.problem.selection.operands[operand as usize].role, Role::Fixed(_) | Role::Tied)
    }

    /// Cuts the operands wherever a call or a join lies between two.
    fn add_runs(&mut self, value: Value, operands: &[u32]) {
        let selection = self.problem.selection;
        let inst = |operand: u32| self.liveness.insts[operand as usize];
        let mut start = 0;
        for at in 1..=operands.len() {
            let continues = operands.get(at).is_some_and(|&next| {
                let previous = operands[at - 1];
                let trace = |operand| self.traces[selection.insts[inst(operand) as usize].block.index()];
                let from = points(inst(previous), selection.operands[previous as usize].role).start;
                let between = Segment { start: from, end: 4 * inst(next) };
                inst(previous) == inst(next)
                    || trace(previous) == trace(next) && self.occupancy.calls_in(between).is_empty()
            });
            if !continues {
                self.add_run(value, &operands[start..at]);
                start = at;
            }
        }
    }

    fn add_run(&mut self, value: Value, mut operands: &[u32]) {
        let selection = self.problem.selection;
        let role = |operand: u32| selection.operands[operand as usize].role;
        let inst = |operand: u32| self.liveness.insts[operand as usize];
        for &operand in operands {
            self.servers[operand as usize] = NONE;
        }
        while let [first, rest @ ..] = operands
            && self.is_copied(*first)
        {
            operands = rest;
        }
        let (Some(&first), Some(&last)) = (operands.first(), operands.last()) else { return };
        let needs_register =
            |&operand: &u32| matches!(role(operand), Role::Use | Role::Late | Role::Def | Role::EarlyDef);
        let is_single = inst(first) == inst(last);
        let is_optional = !operands.iter().any(needs_register);
        if is_optional && (is_single || !role(first).is_def() && operands.len() == 2) {
            return;
        }
        let end = operands.iter().map(|&operand| points(inst(operand), role(operand)).end).max().unwrap_or(0);
        let segment = Segment { start: points(inst(first), role(first)).start, end };
        let benefit = if is_single {
            f32::INFINITY
        } else {
            self.cache_benefit(value, &operands[1..]) + self.benefit_of(last) * 0.1
        };
        let kind = selection.kinds[value.index()];
        self.add_interval(Holder::Run(value, operands.into()), Segments::from_slice(&[segment]), kind, benefit);
    }
}
