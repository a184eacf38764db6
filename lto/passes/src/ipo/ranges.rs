//! Decides comparisons by the range of values that a parameter or a result can have. A pointer's range says only whether
//! it can be null.
//!
//! As in constant propagation, each function reports where its results and its calls' arguments come from, and ranges
//! flow along those edges. Values are only copied on the way, so every bound is one that some function reported, and the
//! ranges stop growing.

use super::flow_graph::{Port, PortNumbers, propagate, sorted_unique};
use super::ipsccp::unknown_ports;
use crate::analysis::{Uses, constant_offset};
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Attr, BinaryOp, Body, CastOp, ConstId, Flags, GlobalId, InstId, Name, Op, Predicate, Replacements, Slot, TypeId,
    Value,
};

/// How many phis and selects are looked through for one value, and how large ones.
const MAX_DEPTH: u32 = 2;
const MAX_OPERANDS: usize = 32;

/// Unsigned, with both bounds included.
#[derive(Clone, Copy, PartialEq)]
struct Range {
    low: u64,
    high: u64,
}

encodable!(struct Range { low, high });

impl Range {
    const EMPTY: Self = Self { low: u64::MAX, high: 0 };
    const FULL: Self = Self { low: 0, high: u64::MAX };
    const NON_NULL: Self = Self { low: 1, high: u64::MAX };

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn decide(self, predicate: Predicate, right: u64, bits: u32) -> Option<bool> {
        use Predicate::{Eq, Ne, SGt, SLt, UGt, ULt};
        let is_positive = |value: u64| value >> (bits - 1) == 0;
        let (always, never) = match predicate {
            _ if self.low > self.high => return None,
            Eq | Ne if right < self.low || right > self.high => return Some(predicate == Ne),
            SLt | SGt if !is_positive(self.high) => return None,
            SLt | SGt if !is_positive(right) => return Some(predicate == SGt),
            ULt | SLt => (self.high < right, self.low >= right),
            UGt | SGt => (self.low > right, self.high <= right),
            _ => return None,
        };
        (always || never).then_some(always)
    }
}

pub fn propagate_ranges(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let numbers = PortNumbers::new(program);
    let functions = program.functions();
    let flows = program.analyze_all(&functions, |_| FindRanges);
    let mut ranges = vec![Range::EMPTY; numbers.count()];
    for port in functions.iter().flat_map(|&id| unknown_ports(program, &uses, id)) {
        ranges[numbers.of(port)] = Range::FULL;
    }
    for &(port, range) in flows.iter().flat_map(|flows| &flows.seen) {
        ranges[numbers.of(port)] = ranges[numbers.of(port)].join(range);
    }
    propagate(&mut ranges, &numbers.edges(flows.iter().flat_map(|flows| &flows.edges)), Range::join);
    let changed = session.transform(program, &functions, |program, id| {
        let comparisons = flows[functions.binary_search(&id).ok()?].comparisons.iter();
        let decided = comparisons
            .filter_map(|it| Some((it.id, ranges[numbers.of(it.port)].decide(it.predicate, it.right, it.bits)?)));
        let decided: Vec<_> = decided.collect();
        (!decided.is_empty() && program.is_transparent(id)).then_some(Decide { decided })
    });
    for (id, count) in changed {
        program.facts_mut(id).modified = true;
        for _ in 0..count {
            let describe = || format!("decided a comparison in {} by a range", program.display_name(id));
            session.note_change(program, id, "comparisons decided by ranges", "Propagated", describe);
        }
    }
}

struct FindRanges;

#[derive(Default)]
struct Flows {
    seen: Vec<(Port, Range)>,
    edges: Vec<(Port, Port)>,
    comparisons: Vec<Comparison>,
}

/// One of a port with a constant.
struct Comparison {
    id: InstId,
    predicate: Predicate,
    port: Port,
    right: u64,
    bits: u32,
}

encodable!(struct FindRanges);
encodable!(struct Flows { seen, edges, comparisons });
encodable!(struct Comparison { id, predicate, port, right, bits });

impl Analysis for FindRanges {
    type Output = Flows;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, function: GlobalId, code: &Code) -> Flows {
        let body = &*code.body;
        let mut flows = Flows::default();
        let Some(result) = Port::result(view, function) else { return flows };
        for id in body.inst_ids() {
            match (body[id].op, body.operands(id)) {
                (Op::Ret, &[value]) => flows.add(view, function, body, value, result, MAX_DEPTH),
                (Op::Compare(predicate, _), &[left, Value::Constant(right)]) => {
                    let number = if right == ConstId::NULL { Some((0, 64)) } else { view.context.as_int(right) };
                    if let (Some(port), Some((right, bits @ 2..=64))) = (port_of(view, function, body, left), number) {
                        flows.comparisons.push(Comparison { id, predicate, port, right: right as u64, bits });
                    }
                }
                _ => {
                    let Some(callee) = view.callee(body, id).filter(|&callee| view.is_closed(callee)) else { continue };
                    for (&argument, port) in body.arguments(id).iter().zip(Port::parameters(view, callee)) {
                        flows.add(view, function, body, argument, port, MAX_DEPTH);
                    }
                }
            }
        }
        flows.edges = sorted_unique(flows.edges);
        flows
    }
}

fn port_of(view: &View<'_>, function: GlobalId, body: &Body, value: Value) -> Option<Port> {
    match value {
        Value::Argument(index) => Port::parameter(view, function, index as usize),
        Value::Inst(id) => Port::result(view, view.callee(body, id)?),
        _ => None,
    }
}

impl Flows {
    fn add(&mut self, view: &View<'_>, function: GlobalId, body: &Body, value: Value, target: Port, depth: u32) {
        if let Some(range) = own_range(view, function, body, value) {
            return self.seen.push((target, range));
        }
        if let Some(source) = port_of(view, function, body, value) {
            return self.edges.push((source, target));
        }
        match value.as_inst().map(|id| (body[id].op, body.operands(id))) {
            Some((Op::Phi(_), choices) | (Op::Select(_), [_, choices @ ..]))
                if depth > 0 && choices.len() <= MAX_OPERANDS =>
            {
                for &choice in choices.iter().filter(|choice| choice.as_block().is_none()) {
                    self.add(view, function, body, choice, target, depth - 1);
                }
            }
            _ => self.seen.push((target, Range::FULL)),
        }
    }
}

fn own_range(view: &View<'_>, function: GlobalId, body: &Body, value: Value) -> Option<Range> {
    let context = view.context;
    let number = |value: Value| u64::try_from(context.as_int(value.as_constant()?)?.0).ok();
    let is_non_null = match value {
        Value::Constant(_) => match view.as_global(value) {
            Some(id) => view.interface(id).is_definition(),
            None => return number(value).map(|number| Range { low: number, high: number }),
        },
        Value::Argument(index) => {
            context.attributes(view.interface(function).attributes, Slot::Parameter(index)).has(Attr::NonNull)
        }
        Value::Inst(id) => match (body[id].op, body.operands(id)) {
            (Op::Binary(BinaryOp::And, _), &[_, mask]) => return Some(Range { low: 0, high: number(mask)? }),
            (Op::Cast(CastOp::ZExt, _), &[narrow]) => {
                let bits = context.int_bits(body.type_of(context, narrow)).filter(|&bits| bits < 64)?;
                return Some(Range { low: 0, high: (1 << bits) - 1 });
            }
            (Op::Alloca { .. } | Op::Gep { .. }, _)
                if view.function_attributes(function).has(Attr::NullPointerIsValid) =>
            {
                false
            }
            (Op::Alloca { .. }, _) => true,
            (Op::Gep { source, flags }, [_, indices @ ..]) => {
                flags.contains(Flags::IN_BOUNDS) && constant_offset(view, source, indices.iter().copied()) > Some(0)
            }
            (Op::Load(_), _) => body.attachment(id, Name::NON_NULL).is_some(),
            _ => view.call_attributes(body, id, Slot::Result).any(|set| set.has(Attr::NonNull)),
        },
        _ => false,
    };
    (is_non_null && body.type_of(context, value) == TypeId::PTR).then_some(Range::NON_NULL)
}

struct Decide {
    decided: Vec<(InstId, bool)>,
}

encodable!(struct Decide { decided });

impl Transform for Decide {
    type Report = usize;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<usize> {
        let mut replacements = Replacements::new(&function.body);
        for &(id, holds) in &self.decided {
            replacements.set(id, ConstId::from_bool(holds).into());
        }
        replacements.apply(function.body_mut());
        scalar::simplify(view, function);
        Some(self.decided.len())
    }
}
