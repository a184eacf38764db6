//! Gives registers to intervals. An interval evicts only lighter ones, so this ends.

use super::Problem;
use super::coalesce::{Copies, Web, join};
use super::liveness::Liveness;
use super::occupancy::Occupancy;
use super::segments::{Segment, Segments, first_after};
use crate::lir::Value;
use crate::machine::{Kind, Reg, RegSet, Role};
use ingot_bitcode::analysis::LoopId;
use smallvec::SmallVec;
use std::collections::BinaryHeap;

pub const NONE: u32 = u32::MAX;
/// Evicting more intervals than this is seldom a gain, and finding out takes long.
const MAX_EVICTED: usize = 12;
/// Added to each length, so that short intervals are weighed by their uses alone.
const LENGTH_BIAS: f32 = 100.0;

pub type OperandList = SmallVec<[u32; 4]>;

pub enum Holder {
    Web(SmallVec<[Value; 2]>),
    /// A cache that is filled on the way into a loop.
    Loop(Value, LoopId, OperandList),
    /// A cache for neighbouring operands, which the first one fills.
    Run(Value, OperandList),
    /// It has given way to others.
    Gone,
}

pub struct Interval {
    pub holder: Holder,
    pub segments: Segments,
    pub kind: Kind,
    /// What having a register saves.
    pub benefit: f32,
    /// That benefit for each point; infinite if an instruction cannot do without.
    pub weight: f32,
    /// What one access at each call that it crosses would cost, if there are any.
    pub call_cost: Option<f32>,
    /// Calls may overwrite its register.
    pub is_saved: bool,
    pub reg: Option<Reg>,
}

pub struct Allocator<'a> {
    pub problem: Problem<'a>,
    pub liveness: &'a Liveness,
    pub copies: &'a Copies,
    pub occupancy: Occupancy,
    pub intervals: Vec<Interval>,
    /// For each operand, the interval that serves it.
    pub servers: Vec<u32>,
    /// For each value, the interval of its web, unless it is spilled.
    pub webs: Vec<u32>,
    /// For each value, the first interval that it was in. Those of one share their spill slot.
    pub families: Vec<u32>,
    /// For each block, the first of the blocks that lead straight to it. A run stays within those.
    pub traces: Vec<u32>,
    queue: BinaryHeap<(u64, u32)>,
}

impl<'a> Allocator<'a> {
    pub fn new(problem: Problem<'a>, liveness: &'a Liveness, copies: &'a Copies) -> Self {
        let selection = problem.selection;
        let count = selection.kinds.len();
        let mut traces = vec![0; selection.blocks.len()];
        for pair in selection.order.windows(2) {
            let continues = problem.flow.cfg.predecessors(pair[1]) == [pair[0]];
            traces[pair[1].index()] = if continues { traces[pair[0].index()] } else { pair[1].0 };
        }
        Self {
            problem,
            liveness,
            copies,
            occupancy: Occupancy::new(problem, liveness),
            intervals: Vec::with_capacity(selection.insts.len()),
            servers: vec![NONE; selection.operands.len()],
            webs: vec![NONE; count],
            families: vec![NONE; count],
            traces,
            queue: BinaryHeap::with_capacity(selection.insts.len()),
        }
    }

    pub fn run(&mut self) {
        // After a second return, a slot must still hold what it did at the first.
        if !self.problem.function.calls_twice_returning() {
            for web in join(self.liveness, self.copies.all.iter()) {
                self.add_web(web);
            }
        }
        for value in (0..self.webs.len() as u32).map(Value) {
            if self.liveness.ranges[value.index()].is_empty() {
                self.add_caches(value);
            } else if self.webs[value.index()] == NONE {
                self.add_web(Web::of(self.liveness, value));
            }
        }
        self.families.clone_from(&self.webs);
        while let Some((_, id)) = self.queue.pop() {
            let is_assigned = self.assign(id) || self.allow_saving(id) && self.assign(id);
            if !is_assigned {
                self.split(id);
            }
        }
    }

    pub fn add_web(&mut self, Web { members, segments }: Web) {
        let id = self.intervals.len() as u32;
        let mut benefit = 0.0;
        let mut kind = Kind::Narrow;
        for &member in &members {
            self.webs[member.index()] = id;
            kind = kind.max(self.problem.selection.kinds[member.index()]);
            for &operand in self.liveness.operands_of(member) {
                self.servers[operand as usize] = id;
                benefit += self.benefit_of(operand);
            }
        }
        for &member in &members {
            let copies = self.copies.positions_of(member).iter().map(|&position| &self.copies.all[position as usize]);
            let outer = copies.filter(|copy| self.webs[copy.from.index()] != self.webs[copy.to.index()]);
            benefit += outer.map(|copy| copy.cost * 0.5).sum::<f32>();
        }
        self.add_interval(Holder::Web(members), segments, kind, benefit);
    }

    /// What an operand gains from finding its value in a register.
    pub fn benefit_of(&self, operand: u32) -> f32 {
        let share = match self.problem.selection.operands[operand as usize].role {
            Role::Any | Role::LateAny | Role::Fixed(_) => 0.6,
            _ => 1.0,
        };
        share * self.problem.cost_at(self.liveness.insts[operand as usize])
    }

    pub fn add_interval(&mut self, holder: Holder, segments: Segments, kind: Kind, benefit: f32) {
        let id = self.intervals.len() as u32;
        if let Holder::Loop(_, _, operands) | Holder::Run(_, operands) = &holder {
            for &operand in operands {
                self.servers[operand as usize] = id;
            }
        }
        let call_cost = self.occupancy.call_cost(&segments);
        let weight = benefit / (length(&segments) as f32 + LENGTH_BIAS);
        self.intervals.push(Interval {
            holder,
            segments,
            kind,
            benefit,
            weight,
            call_cost,
            is_saved: false,
            reg: None,
        });
        self.enqueue(id);
    }

    /// Intervals that span blocks or calls come first, longest first. The rest go in order, which packs them best.
    fn enqueue(&mut self, id: u32) {
        let interval = &self.intervals[id as usize];
        let first = interval.segments[0];
        let block = |point: u32| self.problem.selection.insts[point as usize / 4].block;
        let is_local = interval.segments.len() == 1 && block(first.start) == block(first.end - 1);
        // A range that starts at a fixed result or ends at a fixed operand wants that register.
        let is_hinted = first.start % 4 == 3 || first.end % 4 == 1;
        let priority = match &interval.holder {
            Holder::Loop(..) => u64::from(interval.weight.to_bits()),
            _ if !is_local || interval.call_cost.is_some() => 3 << 32 | u64::from(length(&interval.segments)),
            _ => (1 + u64::from(is_hinted)) << 32 | u64::from(!first.start),
        };
        self.queue.push((priority, id));
    }

    fn candidates(&self, interval: &Interval) -> impl Iterator<Item = Reg> + use<'a> {
        let registers = self.problem.registers;
        let mut allowed = !self.problem.reserved;
        if interval.call_cost.is_some() && !interval.is_saved {
            allowed &= if interval.kind == Kind::Vector { 0 } else { registers.preserved };
        }
        let order = if interval.kind.is_float() { registers.floats } else { registers.ints };
        order.iter().copied().filter(move |reg| allowed & reg.bit() != 0)
    }

    /// Says whether the interval has got a register.
    fn assign(&mut self, id: u32) -> bool {
        let interval = &self.intervals[id as usize];
        let is_free = |reg: &Reg| self.occupancy.is_free(*reg, &interval.segments);
        let allowed: RegSet = self.candidates(interval).map(Reg::bit).sum();
        let hinted = self.hints(id).into_iter().map(|(reg, _)| reg).filter(|reg| allowed & reg.bit() != 0);
        let free = hinted.chain(self.candidates(interval)).find(is_free);
        let Some(reg) = free.or_else(|| self.evict_for(id)) else { return false };
        let interval = &mut self.intervals[id as usize];
        interval.reg = Some(reg);
        self.occupancy.take(reg, &interval.segments, id);
        true
    }

    fn register_of(&self, id: u32) -> Option<Reg> {
        self.intervals.get(id as usize)?.reg
    }

    /// The registers that would spare moves, the best first.
    fn hints(&self, id: u32) -> SmallVec<[(Reg, f32); 4]> {
        let mut hints: SmallVec<[(Reg, f32); 4]> = SmallVec::new();
        let mut add = |reg: Option<Reg>, gain: f32| match hints.iter_mut().find(|hint| Some(hint.0) == reg) {
            Some(hint) => hint.1 += gain,
            None => hints.extend(reg.map(|reg| (reg, gain))),
        };
        match &self.intervals[id as usize].holder {
            Holder::Web(members) => {
                for &member in members {
                    for &operand in self.liveness.operands_of(member) {
                        let (reg, gain) = self.operand_hint(operand);
                        add(reg, gain);
                    }
                    for copy in self.copies.positions_of(member).iter().map(|&it| &self.copies.all[it as usize]) {
                        let other = if copy.from == member { copy.to } else { copy.from };
                        let is_early = copy.enters_frame && copy.from == member;
                        let suits = |reg: &Reg| !is_early || self.problem.registers.preserved & reg.bit() == 0;
                        add(self.register_of(self.webs[other.index()]).filter(suits), copy.cost);
                    }
                }
            }
            Holder::Run(_, operands) => {
                for &operand in operands {
                    let (reg, gain) = self.operand_hint(operand);
                    add(reg, gain);
                }
            }
            Holder::Loop(..) | Holder::Gone => {}
        }
        hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        hints
    }

    fn operand_hint(&self, operand: u32) -> (Option<Reg>, f32) {
        let selection = self.problem.selection;
        let inst = self.liveness.insts[operand as usize];
        let mut siblings = selection.operands_of(inst);
        let reg = match selection.operands[operand as usize].role {
            Role::Fixed(reg) | Role::FixedDef(reg) => Some(reg),
            Role::Tied => self.register_of(self.servers[siblings.start]),
            Role::Def if siblings.start == operand as usize => {
                let tied = siblings.find(|&sibling| selection.operands[sibling].role == Role::Tied);
                tied.and_then(|tied| self.register_of(self.servers[tied]))
            }
            _ => None,
        };
        (reg, if reg.is_some() { self.problem.cost_at(inst) } else { 0.0 })
    }

    /// Frees the register whose holders lose least.
    fn evict_for(&mut self, id: u32) -> Option<Reg> {
        let interval = &self.intervals[id as usize];
        let mut best = None;
        let mut limit = interval.weight;
        for reg in self.candidates(interval).filter(|&reg| !self.occupancy.is_blocked(reg, &interval.segments)) {
            if let Some((victims, heaviest)) = self.lighter_holders(reg, &interval.segments, limit) {
                best = Some((reg, victims));
                limit = heaviest;
            }
        }
        let (reg, victims) = best?;
        for victim in victims {
            let interval = &mut self.intervals[victim as usize];
            interval.reg = None;
            self.occupancy.release(reg, &interval.segments);
            self.enqueue(victim);
        }
        Some(reg)
    }

    /// The intervals that have a register within the segments, and the greatest weight, if all are below a limit.
    fn lighter_holders(&self, reg: Reg, segments: &[Segment], limit: f32) -> Option<(OperandList, f32)> {
        let mut holders = OperandList::new();
        let mut heaviest = 0f32;
        for mut rest in segments.iter().copied() {
            while let Some((point, id)) = self.occupancy.first_owner(reg, rest) {
                let holder = &self.intervals[id as usize];
                if holder.weight >= limit || holders.len() > MAX_EVICTED {
                    return None;
                }
                if !holders.contains(&id) {
                    holders.push(id);
                }
                heaviest = heaviest.max(holder.weight);
                rest.start = first_after(&holder.segments, point)?.end;
                if rest.start >= rest.end {
                    break;
                }
            }
        }
        Some((holders, heaviest))
    }

    /// Lets calls overwrite the interval's register, if filling it again after each costs less than having none.
    fn allow_saving(&mut self, id: u32) -> bool {
        let interval = &self.intervals[id as usize];
        let Some(call_cost) = interval.call_cost.filter(|_| !interval.is_saved) else { return false };
        let cost = match &interval.holder {
            Holder::Web(members) => call_cost + self.early_store_cost(members).unwrap_or(call_cost).min(call_cost),
            // Making an integer may change the condition flags.
            Holder::Loop(value, ..) if interval.kind.is_float() || !self.problem.is_constant(*value) => call_cost,
            _ => return false,
        };
        let interval = &mut self.intervals[id as usize];
        if cost >= interval.benefit * 0.8 || self.problem.function.calls_twice_returning() {
            return false;
        }
        interval.is_saved = true;
        interval.weight *= 1.0 - cost / interval.benefit;
        true
    }

    /// What it costs to store a web where it is defined, if one instruction does that.
    pub fn early_store_cost(&self, members: &[Value]) -> Option<f32> {
        let &[value] = members else { return None };
        let (_, point) = self.liveness.definitions[value.index()].filter(|(_, point)| point % 4 != 0)?;
        Some(self.problem.cost_at(point / 4))
    }
}

fn length(segments: &[Segment]) -> u32 {
    segments.iter().map(|segment| segment.end - segment.start).sum()
}
