//! Interprocedural constant propagation through arguments and results.
//!
//! Each function is summarized by where its results and its calls' arguments come from: a constant, one of its
//! parameters, or another call's result. Solving those flows optimistically sees through chains and cycles of
//! calls at once. Folding then removes branches and calls, which may leave more constants for another round.

use super::flow_graph::{Port, PortNumbers, propagate, sorted_unique};
use crate::analysis::{Memory, Uses};
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, AttrsId, Body, ConstId, ConstKind, Expression, GlobalId, Op, Slot, Tail, Type, Value};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, PartialEq)]
enum Lattice {
    /// No value has been seen yet.
    Unknown,
    Constant(ConstId),
    Overdefined,
}

encodable!(
    enum Lattice {
        Unknown,
        Constant(constant),
        Overdefined,
    }
);

impl Lattice {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, state) | (state, Self::Unknown) => state,
            _ if self == other => self,
            _ => Self::Overdefined,
        }
    }
}

/// The callee gets something other than the very value that the caller passes.
const INDIRECT_PARAMETERS: [Attr; 4] = [Attr::ByVal, Attr::InAlloca, Attr::Preallocated, Attr::SwiftError];
/// How many phis and selects are looked through for one value.
const MAX_SEARCH: usize = 16;

pub fn propagate_constants(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let numbers = PortNumbers::new(program);
    let functions = program.functions();
    let flows = program.analyze_all(&functions, |_| FindFlows);
    let mut states = vec![Lattice::Unknown; numbers.count()];
    for port in functions.iter().flat_map(|&id| unknown_ports(program, &uses, id)) {
        states[numbers.of(port)] = Lattice::Overdefined;
    }
    for &(port, state) in flows.iter().flat_map(|flows| &flows.seen) {
        states[numbers.of(port)] = states[numbers.of(port)].join(state);
    }
    propagate(&mut states, &numbers.edges(flows.iter().flat_map(|flows| &flows.edges)), Lattice::join);
    let solution = Solution { numbers, states };
    // Attributes are widened whether or not there is fuel to use the constants, as a callee may use them.
    program.transform_all(&functions, |program, id| solution.widening(&program.view(), id));
    for (id, ()) in session.transform(program, &functions, |program, id| solution.constants_in(&program.view(), id)) {
        program.facts_mut(id).modified = true;
        session.note_change(program, id, "functions given constants", "Propagated", || {
            format!("propagated constants into {}", program.display_name(id))
        });
    }
}

/// The ports of a function whose values come from where no pass can look.
pub fn unknown_ports(program: &Program<'_>, uses: &Uses, function: GlobalId) -> impl Iterator<Item = Port> {
    let parameters = (0..).zip(Port::parameters(&program.view(), function)).filter(move |&(index, _)| {
        let attributes = program.context.attributes(program.interface(function).attributes, Slot::Parameter(index));
        !uses.has_only_known_calls(program, function) || attributes.has_any(&INDIRECT_PARAMETERS)
    });
    let result = if program.has_exact_body(function) { None } else { Port::result(&program.view(), function) };
    parameters.map(|(_, port)| port).chain(result)
}

struct FindFlows;

#[derive(Default)]
struct Flows {
    seen: Vec<(Port, Lattice)>,
    edges: Vec<(Port, Port)>,
}

encodable!(struct FindFlows);
encodable!(struct Flows { seen, edges });

impl Analysis for FindFlows {
    type Output = Flows;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, function: GlobalId, code: &Code) -> Flows {
        let mut flows = Flows::default();
        let Some(result) = Port::result(view, function) else { return flows };
        let body = &*code.body;
        for &id in code.calls.iter().chain(&code.returns) {
            if let (Op::Ret, &[value]) = (body[id].op, body.operands(id)) {
                flows.add(view, function, body, value, result);
            } else if let Some(callee) = view.callee(body, id).filter(|&callee| view.is_closed(callee)) {
                for (&argument, port) in body.arguments(id).iter().zip(Port::parameters(view, callee)) {
                    flows.add(view, function, body, argument, port);
                }
            }
        }
        let Flows { mut seen, mut edges } = flows;
        seen.sort_unstable_by_key(|&(port, _)| port);
        seen.dedup_by(|next, first| {
            let is_same_port = next.0 == first.0;
            if is_same_port {
                first.1 = first.1.join(next.1);
            }
            is_same_port
        });
        // Nothing that flows into an overdefined port can matter.
        let varies =
            |port| seen.binary_search_by_key(&port, |it| it.0).is_ok_and(|at| seen[at].1 == Lattice::Overdefined);
        edges.retain(|&(_, to)| !varies(to));
        Flows { edges: sorted_unique(edges), seen }
    }
}

impl Flows {
    fn add(&mut self, view: &View<'_>, function: GlobalId, body: &Body, value: Value, target: Port) {
        let mut sources: SmallVec<[Value; 4]> = smallvec![value];
        let mut next = 0;
        while let Some(&source) = sources.get(next) {
            next += 1;
            let choices = source.as_inst().map(|id| (body[id].op, body.operands(id)));
            let node = match (source, choices) {
                (Value::Constant(constant), _) => {
                    self.seen.push((target, state_of(view, constant)));
                    continue;
                }
                (_, Some((Op::Phi(_), choices) | (Op::Select(_), [_, choices @ ..])))
                    if sources.len() + choices.len() <= MAX_SEARCH =>
                {
                    let new: Vec<Value> =
                        choices.iter().copied().filter(|v| v.as_block().is_none() && !sources.contains(v)).collect();
                    sources.extend(new);
                    continue;
                }
                (Value::Argument(index), _) => Port::parameter(view, function, index as usize),
                (Value::Inst(id), _) => view.callee(body, id).and_then(|callee| Port::result(view, callee)),
                _ => None,
            };
            match node {
                Some(node) => self.edges.push((node, target)),
                None => return self.seen.push((target, Lattice::Overdefined)),
            }
        }
    }
}

fn state_of(view: &View<'_>, constant: ConstId) -> Lattice {
    if matches!(view.context.constant(constant).kind, ConstKind::Undef | ConstKind::Poison) {
        return Lattice::Unknown;
    }
    let mut means_the_same_anywhere = view.is_portable(constant);
    view.context.walk_constant(constant, |part| {
        means_the_same_anywhere &= !matches!(part.kind, ConstKind::Expression(Expression::BlockAddress(_), _));
    });
    if means_the_same_anywhere { Lattice::Constant(constant) } else { Lattice::Overdefined }
}

struct Solution {
    numbers: PortNumbers,
    states: Vec<Lattice>,
}

impl Solution {
    fn constant(&self, port: Port) -> Option<ConstId> {
        if let Lattice::Constant(constant) = self.states[self.numbers.of(port)] { Some(constant) } else { None }
    }

    fn constants_in(&self, view: &View<'_>, id: GlobalId) -> Option<UseConstants> {
        if !view.is_transparent(id) {
            return None;
        }
        let results = view.callees(id).filter_map(|callee| Port::result(view, callee));
        let sources = Port::parameters(view, id).chain(results);
        let mut known: Vec<_> = sources.filter_map(|port| Some((port, self.constant(port)?))).collect();
        known.sort_by_key(|&(port, _)| port);
        (!known.is_empty()).then_some(UseConstants { known })
    }

    fn widening(&self, view: &View<'_>, id: GlobalId) -> Option<WidenMemory> {
        let context = view.context;
        let is_address = |constant: ConstId| {
            constant != ConstId::NULL
                && matches!(context.ty(context.scalar_type(context.constant(constant).ty)), Type::Pointer(_))
        };
        let gets_address =
            |&callee: &GlobalId| Port::parameters(view, callee).filter_map(|port| self.constant(port)).any(is_address);
        let affected: Vec<GlobalId> = view.callees(id).chain([id]).filter(gets_address).collect();
        (!affected.is_empty()).then(|| WidenMemory { affected: sorted_unique(affected) })
    }
}

struct UseConstants {
    /// In order of port.
    known: Vec<(Port, ConstId)>,
}

encodable!(struct UseConstants { known });

impl Transform for UseConstants {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let old = &*view.code(id)?.body;
        let constant = |value| {
            let port = match value {
                Value::Argument(index) => Port::parameter(view, id, index as usize)?,
                // A guaranteed tail call must be what its function returns, and an operand bundle may act on the
                // result.
                Value::Inst(id) if old[id].op.call()?.tail != Tail::Must && !old.has_bundles(id) => {
                    Port::result(view, view.callee(old, id)?)?
                }
                _ => return None,
            };
            let position = self.known.binary_search_by_key(&port, |&(port, _)| port).ok()?;
            Some(self.known[position].1)
        };
        let code = old.inst_ids().filter(|&id| !old[id].op.is_debug());
        if code.flat_map(|id| old.operands(id)).all(|&operand| constant(operand).is_none()) {
            return None;
        }
        for operand in function.body_mut().all_operands_mut() {
            if let Some(constant) = constant(*operand) {
                *operand = constant.into();
            }
        }
        scalar::simplify(view, function);
        Some(())
    }
}

/// Memory that a function reached through an argument is other memory once it names the global itself.
struct WidenMemory {
    /// The functions that will, in order of id.
    affected: Vec<GlobalId>,
}

encodable!(struct WidenMemory { affected });

impl WidenMemory {
    /// `list` is that of the function or of a call of it. `None` if it can stay.
    fn widen(&self, view: &View<'_>, function: GlobalId, list: AttrsId) -> Option<AttrsId> {
        if self.affected.binary_search(&function).is_err() {
            return None;
        }
        let memory = Memory::of(view.context.attributes(list, Slot::Function));
        let wider = memory | Memory::other(memory.of_arguments());
        (wider != memory).then(|| view.context.with_attribute(list, Slot::Function, wider.attribute()))
    }
}

impl Transform for WidenMemory {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let code = view.code(id)?;
        let mut changed = false;
        if let Some(wider) = self.widen(view, id, function.attributes) {
            function.attributes = wider;
            changed = true;
        }
        for &call in &code.calls {
            let Some(callee) = view.callee(&code.body, call) else { continue };
            if let Some(wider) = self.widen(view, callee, code.body[call].op.call()?.attributes) {
                function.body_mut()[call].op.call_mut()?.attributes = wider;
                changed = true;
            }
        }
        changed.then_some(())
    }
}
