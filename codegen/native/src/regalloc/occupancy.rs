//! What each register holds at each point, and where the calls are.

use super::Problem;
use super::liveness::Liveness;
use super::segments::Segment;
use crate::machine::{Reg, Role};
use std::ops::Range;

/// A set of points. It has no words until it has a member.
#[derive(Clone, Default)]
pub struct Points(Vec<u64>);

impl Points {
    /// The first member in a segment.
    #[inline]
    pub fn first_in(&self, Segment { start, end }: Segment) -> Option<u32> {
        let mut index = start as usize / 64;
        let mut word = self.0.get(index)? & u64::MAX << (start % 64);
        while word == 0 {
            index += 1;
            if index * 64 >= end as usize {
                return None;
            }
            word = *self.0.get(index)?;
        }
        Some(index as u32 * 64 + word.trailing_zeros()).filter(|&point| point < end)
    }

    pub fn meets(&self, segments: &[Segment]) -> bool {
        !self.0.is_empty() && segments.iter().any(|&segment| self.first_in(segment).is_some())
    }

    /// `count` is the number of points that there are.
    pub fn set(&mut self, Segment { start, end }: Segment, is_member: bool, count: usize) {
        if self.0.is_empty() {
            self.0 = vec![0; count / 64 + 1];
        }
        for index in start / 64..=(end - 1) / 64 {
            let low = u64::MAX << start.saturating_sub(index * 64);
            let high = u64::MAX >> (index * 64 + 64).saturating_sub(end);
            let word = &mut self.0[index as usize];
            *word = if is_member { *word | low & high } else { *word & !(low & high) };
        }
    }
}

pub struct Occupancy {
    count: usize,
    /// Where an instruction needs the register itself.
    fixed: Vec<Points>,
    taken: Vec<Points>,
    /// The interval that has the register, wherever it is taken.
    owners: Vec<Vec<u32>>,
    pub calls: Vec<u32>,
    /// For each instruction and for the end, the number of calls before it.
    calls_before: Vec<u32>,
    /// For each call and for the end, the sum of the costs of those before it.
    costs_before: Vec<f64>,
}

impl Occupancy {
    pub fn new(problem: Problem<'_>, liveness: &Liveness) -> Self {
        let selection = problem.selection;
        let count = selection.insts.len() * 4;
        let mut fixed = vec![Points::default(); Reg::COUNT];
        for (operand, &inst) in selection.operands.iter().zip(&liveness.insts) {
            let (reg, start) = match operand.role {
                Role::Fixed(reg) => (reg, 4 * inst + 1),
                Role::FixedDef(reg) | Role::Clobber(reg) => (reg, 4 * inst + 2),
                _ => continue,
            };
            fixed[reg.index()].set(Segment { start, end: start + 1 }, true, count);
        }
        let mut calls = Vec::new();
        let mut calls_before = Vec::with_capacity(selection.insts.len() + 1);
        let mut costs_before = vec![0.0];
        for (inst, number) in selection.insts.iter().zip(0..) {
            calls_before.push(calls.len() as u32);
            if inst.is_call {
                costs_before.push(costs_before[calls.len()] + f64::from(problem.cost_at(number)));
                calls.push(number);
            }
        }
        calls_before.push(calls.len() as u32);
        let taken = vec![Points::default(); Reg::COUNT];
        Self { count, fixed, taken, owners: vec![Vec::new(); Reg::COUNT], calls, calls_before, costs_before }
    }

    /// The positions in [`Self::calls`] of those that overwrite registers within a segment.
    pub fn calls_in(&self, segment: Segment) -> Range<usize> {
        let before = |point: u32| self.calls_before[(point as usize + 1) / 4] as usize;
        before(segment.start)..before(segment.end)
    }

    /// The sum of the costs of the calls that the segments cross, if they cross any.
    pub fn call_cost(&self, segments: &[Segment]) -> Option<f32> {
        let crossed = segments.iter().map(|&segment| self.calls_in(segment)).filter(|calls| !calls.is_empty());
        crossed.map(|calls| (self.costs_before[calls.end] - self.costs_before[calls.start]) as f32).reduce(|a, b| a + b)
    }

    pub fn is_blocked(&self, reg: Reg, segments: &[Segment]) -> bool {
        self.fixed[reg.index()].meets(segments)
    }

    pub fn is_free(&self, reg: Reg, segments: &[Segment]) -> bool {
        !self.taken[reg.index()].meets(segments) && !self.is_blocked(reg, segments)
    }

    /// The first point of a segment at which the register is taken, and by which interval.
    pub fn first_owner(&self, reg: Reg, segment: Segment) -> Option<(u32, u32)> {
        let point = self.taken[reg.index()].first_in(segment)?;
        Some((point, self.owners[reg.index()][point as usize]))
    }

    pub fn take(&mut self, reg: Reg, segments: &[Segment], owner: u32) {
        let owners = &mut self.owners[reg.index()];
        if owners.is_empty() {
            *owners = vec![0; self.count];
        }
        for &segment in segments {
            self.taken[reg.index()].set(segment, true, self.count);
            owners[segment.start as usize..segment.end as usize].fill(owner);
        }
    }

    pub fn release(&mut self, reg: Reg, segments: &[Segment]) {
        for &segment in segments {
            self.taken[reg.index()].set(segment, false, self.count);
        }
    }
}
