//! Decides whether a loop can be vectorized, and what each of its values becomes.

use crate::lir::{BlockId, Cond, Effect, Function, Op, Order, Ty, Value, VectorOp};
use crate::target::Target;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_NODES: usize = 150;
/// Each pair of a store and another access may need a check.
const MAX_PAIRS: usize = 24;

/// A parameter that advances by the same amount in each round.
pub struct Induction {
    pub position: usize,
    pub step: Value,
}

/// A parameter into which each round puts something by one operation, whose order does not matter.
pub struct Reduction {
    pub position: usize,
    pub op: Op,
}

/// The loop goes on while `counter cond limit` holds.
pub struct Test {
    pub cond: Cond,
    pub counter: Value,
    pub limit: Value,
    /// A power of two, or its negative.
    pub step: i64,
}

pub struct Plan {
    pub block: BlockId,
    /// What the back edge gives each parameter.
    pub next: Vec<Value>,
    pub inductions: Vec<Induction>,
    pub reductions: Vec<Reduction>,
    pub test: Test,
    /// The bytes of each lane.
    pub lane_size: u32,
    /// The nodes that become vector operations, in order. Any other value that they use is the same in all rounds.
    pub work: Vec<Value>,
    /// Those of them that load from one address throughout.
    pub fixed_loads: Vec<Value>,
    /// Factors of addresses that must turn out to be 1.
    pub unit_factors: Vec<Value>,
}

/// How much a value grows in each round.
#[derive(Clone, Copy)]
struct Stride {
    amount: i64,
    /// The amount holds if this is 1.
    factor: Option<Value>,
}

struct Planner<'a> {
    function: &'a Function,
    /// An entry for each parameter and node of the loop, with a stride if it has one.
    strides: FxHashMap<Value, Option<Stride>>,
}

impl Plan {
    pub fn of(function: &Function, target: &Target, id: BlockId) -> Option<Self> {
        let block = &function[id];
        let nodes: Vec<Value> = function.real_nodes(id).take(MAX_NODES + 1).collect();
        let is_movable = |&value: &Value| match function[value].op {
            Op::Load(Order::Plain) | Op::Store(Order::Plain) => true,
            op => op.effect() == Effect::Pure,
        };
        if nodes.len() > MAX_NODES || block.params.len() > MAX_NODES || !nodes.iter().all(is_movable) {
            return None;
        }
        let back = block.edges.iter().position(|edge| edge.target == id)?;
        let next = block.edges[back].args.to_vec();
        let strides = block.params.iter().chain(&nodes).map(|&value| (value, None)).collect();
        let mut planner = Planner { function, strides };
        let mut inductions = Vec::new();
        let mut reductions = Vec::new();
        for (position, (&param, &last)) in block.params.iter().zip(&next).enumerate() {
            match planner.note_induction(param, last) {
                Some(step) => inductions.push(Induction { position, step }),
                None => reductions.push(Reduction { position, op: reduction(function, &nodes, &next, param, last)? }),
            }
        }
        for &value in &nodes {
            planner.note_stride(value);
        }
        let test = planner.test(block.operand, back == 0)?;

        let is_store = |value: &&Value| matches!(function[**value].op, Op::Store(_));
        let roots = nodes.iter().filter(is_store).chain(reductions.iter().map(|it| &next[it.position]));
        let sums: Vec<Value> = reductions.iter().map(|it| block.params[it.position]).collect();
        let work = planner.work(&nodes, roots.copied().collect(), &sums)?;
        let lane_size = data_type(function, *work.first()?).bytes();
        let mut plan = Self {
            block: id,
            next,
            inductions,
            reductions,
            test,
            lane_size,
            work,
            fixed_loads: Vec::new(),
            unit_factors: Vec::new(),
        };
        plan.check_work(&planner, target)?;
        Some(plan)
    }

    fn check_work(&mut self, planner: &Planner<'_>, target: &Target) -> Option<()> {
        let function = planner.function;
        let mut accesses = 0;
        let mut stores = 0;
        for &value in &self.work {
            let node = &function[value];
            let ty = data_type(function, value);
            if ty == Ty::V128 || ty.bytes() != self.lane_size {
                return None;
            }
            match node.op {
                Op::Load(_) if planner.is_invariant(node.args[0]) => self.fixed_loads.push(value),
                Op::Load(_) | Op::Store(_) => {
                    let stride = planner.stride(node.args[0]).filter(|it| it.amount == i64::from(self.lane_size))?;
                    self.unit_factors.extend(stride.factor.filter(|it| !self.unit_factors.contains(it)));
                }
                Op::FNeg | Op::FAbs => {}
                Op::Bitcast if function[node.args[0]].ty.bytes() == self.lane_size => {}
                _ => vector_op(function, value).filter(|&op| (target.has_vector_op)(op, ty)).map(drop)?,
            }
            accesses += usize::from(matches!(node.op, Op::Load(_) | Op::Store(_)));
            stores += usize::from(matches!(node.op, Op::Store(_)));
        }
        let has_wide_lanes = self.reductions.is_empty() || self.lane_size >= 4;
        (has_wide_lanes && accesses > self.fixed_loads.len() && stores * (accesses - 1) <= MAX_PAIRS).then_some(())
    }
}

/// The type of what a node gives or stores.
pub fn data_type(function: &Function, value: Value) -> Ty {
    let node = &function[value];
    if let Op::Store(_) = node.op { function[node.args[1]].ty } else { node.ty }
}

pub fn vector_op(function: &Function, value: Value) -> Option<VectorOp> {
    let node = &function[value];
    let count = || function.as_constant(node.args[1]).map(|count| count as u8);
    Some(match node.op {
        Op::Add | Op::FAdd => VectorOp::Add,
        Op::Sub | Op::FSub => VectorOp::Sub,
        Op::Mul | Op::FMul => VectorOp::Mul,
        Op::FDiv => VectorOp::Div,
        Op::And => VectorOp::And,
        Op::Or => VectorOp::Or,
        Op::Xor => VectorOp::Xor,
        Op::Shl => VectorOp::Shl(count()?),
        Op::LShr => VectorOp::LShr(count()?),
        Op::AShr => VectorOp::AShr(count()?),
        _ => return None,
    })
}

/// The operation of the chain from a parameter to its next value, if nothing else in the loop looks at any link.
fn reduction(function: &Function, nodes: &[Value], next: &[Value], param: Value, last: Value) -> Option<Op> {
    let op = function[last].op;
    let users = |link: Value| {
        let uses = nodes.iter().flat_map(|&user| function[user].uses().iter().map(move |&arg| (user, arg)));
        uses.filter(move |&(_, arg)| arg == link).map(|(user, _)| user)
    };
    let times_passed = |link: Value| next.iter().filter(|&&arg| arg == link).count();
    let mut link = param;
    while link != last {
        let mut users = users(link);
        let (Some(user), None, 0) = (users.next(), users.next(), times_passed(link)) else { return None };
        let is_associative = match function[user].op {
            Op::Add | Op::And | Op::Or | Op::Xor => true,
            Op::FAdd => !function.has_strict_sum,
            _ => false,
        };
        if !is_associative || function[user].op != op {
            return None;
        }
        link = user;
    }
    (param != last && users(last).next().is_none() && times_passed(last) == 1).then_some(op)
}

impl Planner<'_> {
    fn stride(&self, value: Value) -> Option<Stride> {
        *self.strides.get(&value).unwrap_or(&Some(Stride { amount: 0, factor: None }))
    }

    fn is_invariant(&self, value: Value) -> bool {
        matches!(self.stride(value), Some(Stride { amount: 0, factor: None }))
    }

    /// Returns the step.
    fn note_induction(&mut self, param: Value, next: Value) -> Option<Value> {
        let node = &self.function[next];
        let [base, step, _] = node.args;
        if node.op != Op::Add || base != param || self.strides.contains_key(&step) {
            return None;
        }
        let stride = match self.function.as_constant(step) {
            Some(amount) => Stride { amount, factor: None },
            None => Stride { amount: 1, factor: Some(step) },
        };
        self.strides.insert(param, Some(stride));
        Some(step)
    }

    fn note_stride(&mut self, value: Value) {
        let stride = self.derive_stride(value);
        self.strides.insert(value, stride);
    }

    fn derive_stride(&self, value: Value) -> Option<Stride> {
        let node = &self.function[value];
        if node.op.effect() != Effect::Pure || node.op == Op::Freeze {
            return None;
        }
        if node.uses().iter().all(|&arg| self.is_invariant(arg)) {
            return Some(Stride { amount: 0, factor: None });
        }
        let &[a, b] = node.uses() else { return None };
        let left = self.stride(a)?;
        let right = self.stride(b)?;
        let factor = match (left.factor, right.factor) {
            (Some(first), Some(second)) if first != second => return None,
            (first, second) => first.or(second),
        };
        let amount = match (node.op, self.function.as_constant(b)) {
            (Op::Add, _) => left.amount.checked_add(right.amount)?,
            (Op::Sub, _) => left.amount.checked_sub(right.amount)?,
            (Op::Mul, Some(number)) => left.amount.checked_mul(number)?,
            (Op::Shl, Some(count @ ..32)) => left.amount.checked_mul(1 << count)?,
            (Op::Mul, None) if factor.is_none() && self.is_invariant(b) => {
                return Some(Stride { factor: Some(b), ..left });
            }
            (Op::Mul, None) if factor.is_none() && self.is_invariant(a) => {
                return Some(Stride { factor: Some(a), ..right });
            }
            _ => return None,
        };
        // Strides that cancel out do not make the operands invariant.
        (amount != 0).then_some(Stride { amount, factor })
    }

    fn test(&self, flag: Value, goes_on_if_set: bool) -> Option<Test> {
        let Op::Cmp(mut cond) = self.function[flag].op else { return None };
        let [mut counter, mut limit, _] = self.function[flag].args;
        if !goes_on_if_set {
            cond = cond.inverse();
        }
        if self.is_invariant(counter) {
            std::mem::swap(&mut counter, &mut limit);
            cond = cond.swapped();
        }
        let step = self.stride(counter).filter(|stride| stride.factor.is_none())?.amount;
        let heads_for_limit = match cond.unsigned() {
            Cond::Ne => true,
            Cond::ULt | Cond::ULe => step > 0,
            Cond::UGt | Cond::UGe => step < 0,
            _ => false,
        };
        let is_even = step.unsigned_abs().is_power_of_two() && step.unsigned_abs() <= 1 << 16;
        let is_counted = heads_for_limit && is_even && self.is_invariant(limit) && self.function[counter].ty >= Ty::I32;
        is_counted.then_some(Test { cond, counter, limit, step })
    }

    /// The nodes that the roots need as data. `None` if that takes a parameter other than the sums.
    fn work(&self, nodes: &[Value], mut pending: Vec<Value>, sums: &[Value]) -> Option<Vec<Value>> {
        let mut needed = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if self.is_invariant(value) || sums.contains(&value) || !needed.insert(value) {
                continue;
            }
            let node = &self.function[value];
            match node.op {
                Op::Param => return None,
                Op::Load(_) => {}
                Op::Store(_) => pending.push(node.args[1]),
                _ => pending.extend(node.uses()),
            }
        }
        Some(nodes.iter().copied().filter(|value| needed.contains(value)).collect())
    }
}
