//! Turns the intervals' registers into a place for each operand, and the moves around instructions and on edges.
//!
//! A register that a call has overwritten is filled again only when it is next read, or at the end of the block.

use super::assign::{Allocator, Holder, Interval, NONE};
use super::moves::ParallelMove;
use super::occupancy::Points;
use super::segments::{Segment, covers};
use super::{Allocation, Spill, Step};
use crate::lir::{BlockId, Exit, Op, Value};
use crate::machine::{Kind, Location, Reg, Role};
use ingot_bitcode::analysis::Adjacency;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many slots a spilled web tries to share.
const MAX_TRIES: usize = 64;

struct Rewriter<'a> {
    allocator: &'a Allocator<'a>,
    out: Allocation,
    /// The slot of each family, or of a value without one.
    slots: FxHashMap<(u32, Value), u32>,
    /// Where each slot is in use; `None` if it is not shared.
    slot_points: Vec<Option<Points>>,
    /// For each instruction, the intervals whose registers it overwrites.
    saved: Adjacency<u32>,
    /// For each loop, its caches.
    loop_caches: Adjacency<u32>,
    /// The intervals whose registers hold nothing just now.
    displaced: SmallVec<[u32; 8]>,
    parallel: ParallelMove,
}

pub fn rewrite(allocator: &Allocator<'_>) -> Allocation {
    let problem = allocator.problem;
    let selection = problem.selection;
    let mut saved = Vec::new();
    let mut loop_caches = Vec::new();
    let mut out = Allocation {
        locations: vec![Location::Constant(Value::NONE); selection.operands.len()],
        blocks: vec![0..0; selection.blocks.len()],
        first_edges: vec![0; selection.blocks.len()],
        steps: Vec::with_capacity(selection.insts.len() * 3),
        ..Allocation::default()
    };
    for (interval, id) in allocator.intervals.iter().zip(0..) {
        let Some(reg) = interval.reg else { continue };
        out.used |= reg.bit();
        for &segment in interval.segments.iter().filter(|_| is_saved(allocator, interval)) {
            saved.extend(
                allocator.occupancy.calls[allocator.occupancy.calls_in(segment)].iter().map(|&call| (call, id)),
            );
        }
        if let Holder::Loop(_, cached, _) = interval.holder {
            loop_caches.push((cached.0, id));
        }
    }
    let mut rewriter = Rewriter {
        allocator,
        out,
        slots: FxHashMap::default(),
        slot_points: Vec::new(),
        saved: Adjacency::new(selection.insts.len(), &saved),
        loop_caches: Adjacency::new(problem.flow.loops.ids().count(), &loop_caches),
        displaced: SmallVec::new(),
        parallel: ParallelMove::default(),
    };
    for &block in &selection.order {
        rewriter.block(block);
    }
    rewriter.finish()
}

/// Whether the calls that an interval crosses overwrite its register.
fn is_saved(allocator: &Allocator<'_>, interval: &Interval) -> bool {
    let is_preserved = interval.reg.is_some_and(|reg| allocator.problem.registers.preserved & reg.bit() != 0);
    interval.is_saved && !(is_preserved && interval.kind != Kind::Vector)
}

impl Rewriter<'_> {
    fn finish(mut self) -> Allocation {
        let allocator = self.allocator;
        for value in (0..allocator.webs.len() as u32).map(Value) {
            let web = allocator.intervals.get(allocator.webs[value.index()] as usize);
            let is_stored =
                web.is_none() && allocator.liveness.definitions[value.index()].is_some() && self.is_stored(value);
            let slot =
                is_stored.then(|| self.slots.get(&self.slot_key(value))).flatten().map(|&it| Location::Spill(it));
            self.out.homes.push(web.and_then(|web| web.reg).map(Location::Reg).or(slot));
            let saved = match web {
                Some(web) if let Holder::Web(members) = &web.holder => is_saved(allocator, web).then(|| members[0]),
                _ => None,
            };
            self.out.saves.push(saved.and_then(|first| self.slots.get(&self.slot_key(first)).copied()));
        }
        self.out
    }

    fn slot_key(&self, value: Value) -> (u32, Value) {
        let family = self.allocator.families[value.index()];
        (family, if family == NONE { value } else { Value::NONE })
    }

    /// Where a value is when it is in no register.
    fn memory(&mut self, value: Value) -> Location {
        if self.allocator.problem.is_constant(value) {
            return Location::Constant(value);
        }
        let key = self.slot_key(value);
        let slot = match self.slots.get(&key) {
            Some(&known) => known,
            None => self.add_slot(value),
        };
        self.slots.insert(key, slot);
        self.out.spills[slot as usize].uses += 1;
        Location::Spill(slot)
    }

    fn add_slot(&mut self, value: Value) -> u32 {
        let problem = self.allocator.problem;
        let family = self.allocator.intervals.get(self.allocator.families[value.index()] as usize);
        let kind = family.map_or(problem.selection.kinds[value.index()], |family| family.kind);
        let size = if kind == Kind::Vector { 16 } else { 8 };
        let segments = family.map(|family| &family.segments).filter(|_| !problem.function.calls_twice_returning());
        let fits = |&slot: &usize| {
            let is_free = self.slot_points[slot].as_ref().zip(segments).is_some_and(|(points, own)| !points.meets(own));
            is_free && self.out.spills[slot].size == size
        };
        let count = self.out.spills.len();
        let slot = (count.saturating_sub(MAX_TRIES)..count).find(fits).unwrap_or(count);
        if slot == count {
            self.out.spills.push(Spill { size, uses: 0 });
            self.slot_points.push(segments.map(|_| Points::default()));
            if let Some(forgotten) = count.checked_sub(MAX_TRIES) {
                self.slot_points[forgotten] = None;
            }
        }
        if let (Some(points), Some(segments)) = (&mut self.slot_points[slot], segments) {
            for &segment in segments {
                points.set(segment, true, problem.selection.insts.len() * 4);
            }
        }
        slot as u32
    }

    /// Where a value is at the start and the end of a block.
    fn home(&mut self, value: Value) -> Location {
        match self.allocator.intervals.get(self.allocator.webs[value.index()] as usize).and_then(|web| web.reg) {
            Some(reg) => Location::Reg(reg),
            None => self.memory(value),
        }
    }

    /// Whether a spilled value is ever read from its slot, rather than only from the cache that it is made in.
    fn is_stored(&self, value: Value) -> bool {
        let allocator = self.allocator;
        let operands = allocator.liveness.operands_of(value);
        let server = |&operand: &u32| allocator.servers[operand as usize];
        let is_def = |&operand: &u32| allocator.problem.selection.operands[operand as usize].role.is_def();
        let is_one_run = operands.first().is_some_and(is_def)
            && operands[1..].iter().all(|operand| server(operand) != NONE && server(operand) == server(&operands[0]));
        !is_one_run || !allocator.liveness.senders_of(value).is_empty()
    }

    /// Whether a saved web is in its slot from its definition on.
    fn is_stored_early(&self, id: u32) -> bool {
        let interval = &self.allocator.intervals[id as usize];
        let Holder::Web(members) = &interval.holder else { return true };
        let early = self.allocator.early_store_cost(members);
        interval.is_saved && early.zip(interval.call_cost).is_some_and(|(early, late)| early <= late)
    }

    /// The register of an interval, its place in memory, and its kind.
    fn places(&mut self, id: u32) -> (Location, Location, Kind) {
        let interval = &self.allocator.intervals[id as usize];
        let value = match &interval.holder {
            Holder::Web(members) => members[0],
            Holder::Loop(value, ..) | Holder::Run(value, _) => *value,
            Holder::Gone => unreachable!("an interval that is gone serves nothing"),
        };
        (
            Location::Reg(interval.reg.expect("every interval that is left has a register")),
            self.memory(value),
            interval.kind,
        )
    }

    fn fill(&mut self, id: u32) {
        let (to, from, kind) = self.places(id);
        self.out.steps.push(Step::Move { to, from, kind, spare: None });
    }

    fn flush(&mut self, spare: Option<Reg>) {
        self.parallel.resolve(&mut self.out.steps, self.allocator.problem.registers.scratch, spare);
    }

    fn block(&mut self, block: BlockId) {
        let problem = self.allocator.problem;
        let insts = problem.selection.blocks[block.index()].clone();
        let start = self.out.steps.len() as u32;
        for inst in insts.clone() {
            self.out.steps.push(Step::Before(inst));
            if inst + 1 == insts.end {
                for id in std::mem::take(&mut self.displaced) {
                    if covers(&self.allocator.intervals[id as usize].segments, 4 * inst) {
                        self.fill(id);
                    }
                }
            }
            self.read_operands(inst);
            self.out.steps.push(Step::Inst(inst));
            self.write_results(inst);
        }
        self.out.blocks[block.index()] = start..self.out.steps.len() as u32;
        self.out.first_edges[block.index()] = self.out.edges.len() as u32;
        for index in 0..problem.function[block].edges.len() {
            let start = self.out.steps.len() as u32;
            self.edge(block, index);
            self.out.edges.push(start..self.out.steps.len() as u32);
        }
    }

    fn read_operands(&mut self, inst: u32) {
        let allocator = self.allocator;
        let selection = allocator.problem.selection;
        for index in selection.operands_of(inst) {
            let operand = selection.operands[index];
            if operand.role.is_def() || !operand.value.is_some() {
                continue;
            }
            let id = allocator.servers[index];
            let displaced = self.displaced.iter().position(|&it| it == id);
            let place = match allocator.intervals.get(id as usize) {
                Some(_) if displaced.is_some() && matches!(operand.role, Role::Fixed(_)) => self.memory(operand.value),
                Some(interval) => {
                    let starts_run = matches!(&interval.holder, Holder::Run(_, run) if run[0] as usize == index);
                    if displaced.map(|position| self.displaced.remove(position)).is_some() || starts_run {
                        self.fill(id);
                    }
                    Location::Reg(interval.reg.expect("every interval that is left has a register"))
                }
                None => self.memory(operand.value),
            };
            self.out.locations[index] = place;
            if let Role::Fixed(reg) = operand.role {
                self.parallel.add(Location::Reg(reg), place, selection.kinds[operand.value.index()]);
                self.out.locations[index] = Location::Reg(reg);
            }
        }
        for position in 0..self.saved.of(inst as usize).len() {
            let id = self.saved.of(inst as usize)[position];
            if self.displaced.contains(&id) {
                continue;
            }
            if !self.is_stored_early(id) {
                let (from, to, kind) = self.places(id);
                self.out.steps.push(Step::Move { to, from, kind, spare: None });
            }
            self.displaced.push(id);
        }
        self.flush(None);
    }

    fn write_results(&mut self, inst: u32) {
        let allocator = self.allocator;
        let selection = allocator.problem.selection;
        for index in selection.operands_of(inst) {
            let operand = selection.operands[index];
            if let Role::Clobber(reg) = operand.role {
                self.out.locations[index] = Location::Reg(reg);
            }
            if !operand.role.is_def() {
                continue;
            }
            let id = allocator.servers[index];
            let kind = selection.kinds[operand.value.index()];
            let own = allocator.intervals.get(id as usize).and_then(|interval| interval.reg).map(Location::Reg);
            let written = match operand.role {
                Role::FixedDef(reg) => Location::Reg(reg),
                _ => own.expect("a result has a register"),
            };
            self.out.locations[index] = written;
            self.displaced.retain(|it| *it != id);
            self.parallel.add(own.unwrap_or(written), written, kind);
            let is_spilled = allocator.webs[operand.value.index()] == NONE;
            if if is_spilled { self.is_stored(operand.value) } else { self.is_stored_early(id) } {
                let slot = self.memory(operand.value);
                self.parallel.add(slot, written, kind);
            }
        }
        self.flush(None);
    }

    fn edge(&mut self, from: BlockId, index: usize) {
        let allocator = self.allocator;
        let problem = allocator.problem;
        let edge = &problem.function[from].edges[index];
        let start = problem.block_points(edge.target).start;
        if problem.function[from].exit == Exit::Invoke && index == 1 {
            let call = problem.selection.blocks[from.index()].end as usize - 2;
            for id in self.saved.of(call).to_vec() {
                if covers(&allocator.intervals[id as usize].segments, start) {
                    self.fill(id);
                }
            }
        }
        for (&arg, &param) in edge.args.iter().zip(&problem.function[edge.target].params) {
            if problem.function[arg].op != Op::Undef {
                let to = self.home(param);
                let from = self.home(arg);
                self.parallel.add(to, from, problem.selection.kinds[param.index()]);
            }
        }
        let is_spare = |reg: &Reg| {
            let is_free = allocator.occupancy.first_owner(*reg, Segment { start, end: start + 1 }).is_none();
            is_free
                && (problem.registers.preserved | problem.reserved) & reg.bit() == 0
                && !self.parallel.mentions(*reg)
        };
        let spare = self.parallel.wants_spare().then(|| problem.registers.ints.iter().copied().find(is_spare));
        self.flush(spare.flatten());
        let loops = &problem.flow.loops;
        if let Some(id) =
            loops.loop_of(edge.target).filter(|&id| loops[id].header == edge.target && !loops.contains(id, from))
        {
            for position in 0..self.loop_caches.of(id.index()).len() {
                self.fill(self.loop_caches.of(id.index())[position]);
            }
        }
    }
}
