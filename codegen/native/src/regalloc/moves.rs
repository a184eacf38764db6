//! Puts moves that must seem to happen at once into an order.

use super::Step;
use crate::machine::{Kind, Location, Reg};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Move {
    to: Location,
    from: Location,
    kind: Kind,
}

/// No two of its moves have one destination.
#[derive(Default)]
pub struct ParallelMove {
    moves: Vec<Move>,
    /// How many moves still read each location, and which one writes it.
    readers: FxHashMap<Location, (u32, Option<usize>)>,
}

impl ParallelMove {
    pub fn add(&mut self, to: Location, from: Location, kind: Kind) {
        if to != from {
            self.moves.push(Move { to, from, kind });
        }
    }

    /// Whether a constant goes to memory, which may take a register.
    pub fn wants_spare(&self) -> bool {
        self.moves
            .iter()
            .any(|it| matches!((it.to, it.from), (Location::Spill(_), Location::Constant(_) | Location::Spill(_))))
    }

    pub fn mentions(&self, reg: Reg) -> bool {
        self.moves.iter().any(|it| it.to == Location::Reg(reg) || it.from == Location::Reg(reg))
    }

    /// Leaves itself empty.
    pub fn resolve(&mut self, steps: &mut Vec<Step>, scratch: Reg, spare: Option<Reg>) {
        let step = |Move { to, from, kind }| Step::Move { to, from, kind, spare };
        if self.moves.len() <= 8 && self.moves.iter().all(|a| self.moves.iter().all(|b| a.to != b.from)) {
            steps.extend(self.moves.drain(..).map(step));
            return;
        }
        self.readers.clear();
        for (index, next) in self.moves.iter().enumerate() {
            self.readers.entry(next.from).or_default().0 += 1;
            self.readers.entry(next.to).or_default().1 = Some(index);
        }
        let mut is_done = vec![false; self.moves.len()];
        for start in 0..self.moves.len() {
            // Each move may free the destination of another.
            let mut next = Some(start);
            while let Some(index) = next.filter(|&it| !is_done[it] && self.readers[&self.moves[it].to].0 == 0) {
                is_done[index] = true;
                steps.push(step(self.moves[index]));
                let source = self.readers.entry(self.moves[index].from).or_default();
                source.0 -= 1;
                next = source.1;
            }
        }
        // Only cycles are left.
        for start in 0..self.moves.len() {
            let mut cycle = Vec::new();
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| !is_done[index]) {
                is_done[index] = true;
                cycle.push(self.moves[index]);
                next = self.readers[&self.moves[index].from].1;
            }
            let Some(last) = cycle.pop() else { continue };
            let as_int = |location| {
                if let Location::Reg(reg) = location
                    && !reg.is_float()
                {
                    Some(reg)
                } else {
                    None
                }
            };
            let swaps = cycle.iter().map(|it| Some(Step::Swap(as_int(it.to)?, as_int(it.from)?)));
            if let Some(swaps) = swaps.collect::<Option<Vec<Step>>>() {
                steps.extend(swaps);
                continue;
            }
            steps.push(step(Move { to: Location::Reg(scratch), ..last }));
            steps.extend(cycle.into_iter().map(step));
            steps.push(step(Move { from: Location::Reg(scratch), ..last }));
        }
        self.moves.clear();
    }
}
