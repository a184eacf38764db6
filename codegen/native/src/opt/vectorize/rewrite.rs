//! Builds the checks and the vector loop of a plan.

use super::plan::{Plan, Test, data_type, vector_op};
use crate::lir::{
    BlockId, Builder, Cond, DebugOperand, DebugRecord, Edge, Function, Op, Order, Ty, Value, Values, VectorOp,
};
use rustc_hash::FxHashMap;

const VECTOR_BYTES: i64 = 16;
/// A loop with no more operations does two vectors in each round, if each has few lanes.
const MAX_UNROLLED: usize = 10;
/// The weight of a failed check, where a passed one weighs one.
const FAILED_WEIGHT: f32 = 0.1;

struct Rewriter<'a> {
    b: Builder<'a>,
    plan: &'a Plan,
    /// For the loop's parameters and pure nodes, their values in the first round.
    firsts: FxHashMap<Value, Value>,
    /// Leads to the old loop with its old arguments.
    bypass: BlockId,
}

/// Says whether it could. If not, it leaves only dead nodes behind.
pub fn apply(function: &mut Function, preheader: BlockId, plan: &Plan) -> bool {
    let entry = function[preheader].edges[0].clone();
    let firsts = function[plan.block].params.iter().copied().zip(entry.args.iter().copied()).collect();
    let mut b = Builder::new(function, preheader);
    b.location = b[preheader].location;
    let mut rewriter = Rewriter { b, plan, firsts, bypass: preheader };
    rewriter.compute_firsts();

    let copies = if plan.lane_size >= 4 && plan.work.len() <= MAX_UNROLLED { 2 } else { 1 };
    let lanes = VECTOR_BYTES / i64::from(plan.lane_size);
    let (rounds, mut checks) = rewriter.count_rounds(lanes * copies);
    checks.extend(rewriter.check_accesses(rounds));
    if checks.iter().any(|&check| rewriter.b.as_constant(check) == Some(0)) {
        return false;
    }
    rewriter.bypass = rewriter.b.add_block();
    let bypass = rewriter.bypass;
    rewriter.b[bypass].jump(entry.clone());
    for check in checks {
        rewriter.require(check);
    }
    let sums = rewriter.vector_loop(rounds, copies);
    rewriter.resume(entry, rounds, &sums);
    true
}

impl Rewriter<'_> {
    fn first(&self, value: Value) -> Value {
        self.firsts.get(&value).copied().unwrap_or(value)
    }

    /// Copies the pure nodes that depend on no load. Those that nothing needs are dead.
    fn compute_firsts(&mut self) {
        let nodes: Vec<Value> = self.b.real_nodes(self.plan.block).collect();
        let mut is_late: FxHashMap<Value, bool> = FxHashMap::default();
        for value in nodes {
            let node = self.b[value];
            let is_access = matches!(node.op, Op::Load(_) | Op::Store(_));
            let needs_access = is_access || node.uses().iter().any(|arg| is_late.get(arg) == Some(&true));
            is_late.insert(value, needs_access);
            if !needs_access {
                let args: Values = node.uses().iter().map(|&arg| self.first(arg)).collect();
                let first = self.b.add(node.op, node.ty, &args);
                self.firsts.insert(value, first);
            }
        }
    }

    /// A multiple of `group` that is at most how often the back edge is taken, and the checks that this rests on.
    fn count_rounds(&mut self, group: i64) -> (Value, Vec<Value>) {
        let Test { cond, counter, limit, step } = self.plan.test;
        let counter = self.first(counter);
        let limit = self.first(limit);
        let mut checks = Vec::new();
        if cond != Cond::Ne {
            checks.push(self.b.compare(cond, counter, limit));
        }
        let (high, low) = if step > 0 { (limit, counter) } else { (counter, limit) };
        let distance = self.b.binary(Op::Sub, high, low);
        let distance = self.b.zero_extend(distance, Ty::I64);
        let steps = self.b.immediate(Op::LShr, distance, step.trailing_zeros().into());
        checks.push(self.b.compare_with(Cond::UGe, steps, group));
        (self.b.immediate(Op::And, steps, -group), checks)
    }

    fn check_accesses(&mut self, rounds: Value) -> Vec<Value> {
        let plan = self.plan;
        let mut checks = Vec::new();
        for &factor in &plan.unit_factors {
            let factor = self.first(factor);
            checks.push(self.b.compare_with(Cond::Eq, factor, 1));
        }
        let is_access = |&value: &Value| matches!(self.b[value].op, Op::Load(_) | Op::Store(_));
        let accesses: Vec<Value> = plan.work.iter().copied().filter(is_access).collect();
        for (position, &later) in accesses.iter().enumerate() {
            for &earlier in &accesses[..position] {
                if self.b[earlier].ty != Ty::Void && self.b[later].ty != Ty::Void {
                    continue;
                }
                checks.push(match [earlier, later].map(|access| plan.fixed_loads.contains(&access)) {
                    [true, _] => self.stays_clear(later, earlier, rounds),
                    [_, true] => self.stays_clear(earlier, later, rounds),
                    _ => self.keeps_order(earlier, later),
                });
            }
        }
        checks
    }

    /// From the first address of one access to that of another.
    fn distance(&mut self, from: Value, to: Value) -> Value {
        let [from, to] = [from, to].map(|access| self.first(self.b[access].args[0]));
        let (from_kind, from_base, from_offset) = self.b.split_address(from);
        let (to_kind, to_base, to_offset) = self.b.split_address(to);
        let offset = to_offset.wrapping_sub(from_offset);
        if (from_kind, from_base) == (to_kind, to_base) {
            return self.b.constant(Ty::I64, offset);
        }
        self.b.binary(Op::Sub, to, from)
    }

    /// The earlier access now runs for all lanes before the later runs for any. That changes nothing unless the later
    /// one is ahead by less than a vector.
    fn keeps_order(&mut self, earlier: Value, later: Value) -> Value {
        let distance = self.distance(earlier, later);
        let distance = self.b.immediate(Op::Sub, distance, 1);
        self.b.compare_with(Cond::UGe, distance, VECTOR_BYTES - 1)
    }

    /// Whether a store never touches what a load from one address reads.
    fn stays_clear(&mut self, store: Value, load: Value, rounds: Value) -> Value {
        let size = i64::from(self.plan.lane_size);
        let distance = self.distance(store, load);
        let last_byte = self.b.immediate(Op::Add, distance, size - 1);
        let stored = self.b.immediate(Op::Mul, rounds, size);
        let reach = self.b.immediate(Op::Add, stored, size - 1);
        self.b.compare(Cond::UGe, last_byte, reach)
    }

    fn require(&mut self, check: Value) {
        if self.b.as_constant(check).is_none() {
            let passed = self.b.add_block();
            self.b.branch(check, Edge::to(passed), Edge::to(self.bypass).weighing(FAILED_WEIGHT));
            self.b.block = passed;
        }
    }

    /// Returns the vector of each sum, and goes on in the block after the loop.
    fn vector_loop(&mut self, rounds: Value, copies: i64) -> Values {
        let plan = self.plan;
        let lanes = VECTOR_BYTES / i64::from(plan.lane_size);
        let invariants = self.splat_invariants();
        let body = self.b.add_block();
        let index = self.b.add_param(body, Ty::I64);
        let mut starts = Values::from_slice(&[self.b.constant(Ty::I64, 0)]);
        let before = std::mem::replace(&mut self.b.block, body);
        self.forget_variables();

        let mut ends = Values::new();
        for copy in 0..copies {
            let mut vectors = invariants.clone();
            for reduction in &plan.reductions {
                let param = self.b[plan.block].params[reduction.position];
                starts.push(self.identity(reduction.op, self.b.ty(param)));
                vectors.insert(param, self.b.add_param(body, Ty::V128));
            }
            for &value in plan.work.iter().filter(|value| !invariants.contains_key(value)) {
                let vector = self.widen(value, &vectors, index, copy * VECTOR_BYTES);
                vectors.insert(value, vector);
            }
            ends.extend(plan.reductions.iter().map(|reduction| vectors[&plan.next[reduction.position]]));
        }
        self.b.location = self.b[plan.block].location;
        let index = self.b.immediate(Op::Add, index, lanes * copies);
        let goes_on = self.b.compare(Cond::Ne, index, rounds);
        let after = self.b.add_block();
        let mut again = Edge::with(body, &[index]);
        again.args.extend_from_slice(&ends);
        self.b.branch(goes_on, again, Edge::to(after));
        self.b[before].jump(Edge::with(body, &starts));

        self.b.block = after;
        let (sums, others) = ends.split_at(plan.reductions.len());
        let mut sums = Values::from_slice(sums);
        for ((sum, &other), reduction) in sums.iter_mut().zip(others).zip(&plan.reductions) {
            *sum = self.combine(plan.next[reduction.position], *sum, other);
        }
        sums
    }

    /// The vectors of all that the work uses and no round changes.
    fn splat_invariants(&mut self) -> FxHashMap<Value, Value> {
        let plan = self.plan;
        let mut vectors = FxHashMap::default();
        for &value in &plan.work {
            let node = self.b[value];
            let data = match node.op {
                Op::Load(_) if plan.fixed_loads.contains(&value) => {
                    let loaded = self.b.load(node.ty, self.first(node.args[0]), 0);
                    vectors.insert(value, self.b.add(Op::Splat, Ty::V128, &[loaded]));
                    continue;
                }
                Op::Load(_) | Op::Store(_) => &node.uses()[1..],
                Op::Shl | Op::LShr | Op::AShr => &node.uses()[..1],
                _ => node.uses(),
            };
            for &arg in data {
                let is_varying = plan.work.contains(&arg) || self.b[plan.block].params.contains(&arg);
                if !is_varying && !vectors.contains_key(&arg) {
                    vectors.insert(arg, self.b.add(Op::Splat, Ty::V128, &[self.first(arg)]));
                }
            }
        }
        vectors
    }

    /// The variables that the loop changes have no one value in the vector loop.
    fn forget_variables(&mut self) {
        for value in self.b[self.plan.block].nodes.clone() {
            let Some(record) = self.b.debug_record(value) else { continue };
            let op = self.b.add_debug_record(DebugRecord { operand: DebugOperand::Value, ..record });
            self.b.location = self.b[value].location;
            self.b.add(op, Ty::Void, &[]);
        }
    }

    fn widen(&mut self, value: Value, vectors: &FxHashMap<Value, Value>, index: Value, offset: i64) -> Value {
        let node = self.b[value];
        let lane = data_type(&self.b, value);
        let vector = |position: usize| vectors[&node.args[position]];
        let sign = 1 << (lane.bits() - 1);
        self.b.location = node.location;
        match node.op {
            Op::Load(_) | Op::Store(_) => {
                let start = self.first(node.args[0]);
                let (base, near) = self.b.with_constant(Op::Add, start).unwrap_or((start, 0));
                let distance = self.b.immediate(Op::Mul, index, self.plan.lane_size.into());
                let address = self.b.binary(Op::Add, base, distance);
                let address = self.b.offset(address, near.wrapping_add(offset));
                match node.op {
                    Op::Load(_) => self.b.add(Op::Load(Order::Plain), Ty::V128, &[address]),
                    _ => self.b.add(Op::Store(Order::Plain), Ty::Void, &[address, vector(1)]),
                }
            }
            Op::Bitcast => vector(0),
            Op::FNeg => self.with_bits(VectorOp::Xor, vector(0), lane, sign),
            Op::FAbs => self.with_bits(VectorOp::And, vector(0), lane, !sign),
            Op::Shl | Op::LShr | Op::AShr => self.b.unary(self.lanes_op(value), vector(0)),
            _ => self.combine(value, vector(0), vector(1)),
        }
    }

    fn lanes_op(&self, like: Value) -> Op {
        Op::Lanes(vector_op(&self.b, like).expect("the plan has checked each operation"), self.b.ty(like))
    }

    /// Does to two vectors what a node does to two scalars.
    fn combine(&mut self, like: Value, left: Value, right: Value) -> Value {
        self.b.binary(self.lanes_op(like), left, right)
    }

    fn splat_bits(&mut self, lane: Ty, bits: i64) -> Value {
        let bits = self.b.constant(lane.as_int(), bits);
        self.b.add(Op::Splat, Ty::V128, &[bits])
    }

    fn with_bits(&mut self, op: VectorOp, vector: Value, lane: Ty, bits: i64) -> Value {
        let bits = self.splat_bits(lane, bits);
        self.b.binary(Op::Lanes(op, Ty::I64), vector, bits)
    }

    fn identity(&mut self, op: Op, lane: Ty) -> Value {
        let bits = match op {
            Op::And => -1,
            Op::FAdd => 1 << (lane.bits() - 1),
            _ => 0,
        };
        self.splat_bits(lane, bits)
    }

    /// Enters the old loop where the vector loop has stopped.
    fn resume(&mut self, mut entry: Edge, rounds: Value, sums: &[Value]) {
        let plan = self.plan;
        for induction in &plan.inductions {
            let start = entry.args[induction.position];
            let rounds = self.b.zero_extend(rounds, self.b.ty(start));
            let distance = self.b.binary(Op::Mul, rounds, induction.step);
            entry.args[induction.position] = self.b.binary(Op::Add, start, distance);
        }
        for (reduction, &sum) in plan.reductions.iter().zip(sums) {
            let like = plan.next[reduction.position];
            let upper = self.b.unary(Op::HighHalf, sum);
            let mut sum = self.combine(like, sum, upper);
            if plan.lane_size == 4 {
                let second = self.b.unary(Op::Lower(1), sum);
                sum = self.combine(like, sum, second);
            }
            let sum = self.b.reinterpret(sum, self.b.ty(like));
            entry.args[reduction.position] = self.b.binary(reduction.op, entry.args[reduction.position], sum);
        }
        self.b.jump(entry);
    }
}
