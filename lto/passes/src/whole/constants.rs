//! Interprocedural constant propagation through arguments and results.
//!
//! Each function is summarized by where its results and its calls' arguments come from: a constant, one of its
//! parameters, or another call's result. Solving those flows optimistically sees through chains and cycles of
//! calls at once. Folding then removes branches and calls, which may leave more constants for another round.

use super::nodes::{Nodes, Port, propagate, without_repeats};
use crate::analysis::{Memory, Uses};
use crate::local;
use crate::program::Program;
use crate::recall::Revision;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Attr, AttrsId, Body, ConstId, ConstKind, Expression, Global, GlobalId, Op, Slot, Tail, Type, Value,
};
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No value has been seen yet.
    Unset,
    Constant(ConstId),
    Varying,
}

encodable!(
    enum State {
        Unset,
        Constant(constant),
        Varying,
    }
);

impl State {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, state) | (state, Self::Unset) => state,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

/// The callee gets something other than the very value that the caller passes.
const INDIRECT_PARAMETERS: [Attr; 4] = [Attr::ByVal, Attr::InAlloca, Attr::Preallocated, Attr::SwiftError];
/// How many phis and selects are looked through for one value.
const MAX_SEARCH: usize = 16;

pub fn propagate_constants(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let nodes = Nodes::new(program);
    let functions = program.functions();
    let flows: Vec<Flows> = functions.par_iter().map(|&id| program.recall(id, &(), Flows::of)).collect();
    let mut states = vec![State::Unset; nodes.count()];
    functions
        .iter()
        .flat_map(|&id| unknown_ports(program, &uses, id))
        .for_each(|port| states[nodes.of(port)] = State::Varying);
    for &(port, state) in flows.iter().flat_map(|flows| &flows.seen) {
        states[nodes.of(port)] = states[nodes.of(port)].join(state);
    }
    propagate(&mut states, &nodes.edges(flows.iter().flat_map(|flows| &flows.edges)), State::join);
    // Attributes are widened whether or not there is fuel to use the constants, as a callee may use them.
    let solution = Solution { nodes, states };
    let widened: Vec<_> =
        functions.par_iter().filter_map(|&id| Some((id, solution.widen_attributes(program, id)?))).collect();
    widened.into_iter().for_each(|(id, function)| program.install(id, function));
    for (id, ()) in session.revise(program, &functions, |program, id| Some((solution.apply(program, id)?, ()))) {
        program.facts_mut(id).reshaped = true;
        session.note("functions given constants", || format!("propagated constants into {}", program.display_name(id)));
    }
}

/// The ports of a function whose values come from where no pass can look.
fn unknown_ports(program: &Program<'_>, uses: &Uses, function: GlobalId) -> impl Iterator<Item = Port> {
    let parameters = (0..).zip(Port::parameters(program, function)).filter(move |&(index, _)| {
        let attributes = program.context.attributes(program[function].attributes, Slot::Parameter(index));
        !uses.has_only_known_calls(program, function) || attributes.has_any(&INDIRECT_PARAMETERS)
    });
    let result = Port::result(program, function).filter(|_| program.exact_body(function).is_none());
    parameters.map(|(_, port)| port).chain(result)
}

#[derive(Default)]
struct Flows {
    seen: Vec<(Port, State)>,
    edges: Vec<(Port, Port)>,
}

encodable!(struct Flows { seen, edges });

impl Flows {
    fn of(program: &Program<'_>, function: GlobalId, (): &()) -> Self {
        let mut flows = Self::default();
        let Some((code, result)) = program.code(function).zip(Port::result(program, function)) else { return flows };
        let body = &*code.body;
        for &id in code.calls.iter().chain(&code.returns) {
            if let (Op::Ret, &[value]) = (body[id].op, body.operands(id)) {
                flows.add(program, function, body, value, result);
            } else if let Some(callee) = program.callee(body, id).filter(|&callee| program.is_closed(callee)) {
                for (&argument, port) in body.arguments(id).iter().zip(Port::parameters(program, callee)) {
                    flows.add(program, function, body, argument, port);
                }
            }
        }
        let Self { mut seen, edges } = flows;
        seen.sort_unstable_by_key(|&(port, _)| port);
        seen.dedup_by(|next, first| (next.0 == first.0).then(|| first.1 = first.1.join(next.1)).is_some());
        // Nothing that flows into a varying port can matter.
        let varies = |port| seen.binary_search_by_key(&port, |it| it.0).is_ok_and(|at| seen[at].1 == State::Varying);
        Self { edges: without_repeats(edges.into_iter().filter(|&(_, to)| !varies(to)).collect()), seen }
    }

    fn add(&mut self, program: &Program<'_>, function: GlobalId, body: &Body, value: Value, target: Port) {
        let mut sources: smallvec::SmallVec<[Value; 4]> = smallvec::smallvec![value];
        let mut next = 0;
        while let Some(&source) = sources.get(next) {
            next += 1;
            let choices = source.as_inst().map(|id| (body[id].op, body.operands(id)));
            let node = match (source, choices) {
                (Value::Constant(constant), _) => {
                    self.seen.push((target, state_of(program, constant)));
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
                (Value::Argument(index), _) => Port::parameter(program, function, index as usize),
                (Value::Inst(id), _) => program.callee(body, id).and_then(|callee| Port::result(program, callee)),
                _ => None,
            };
            match node {
                Some(node) => self.edges.push((node, target)),
                None => return self.seen.push((target, State::Varying)),
            }
        }
    }
}

fn state_of(program: &Program<'_>, constant: ConstId) -> State {
    if matches!(program.context.constant(constant).kind, ConstKind::Undef | ConstKind::Poison) {
        return State::Unset;
    }
    let mut means_the_same_anywhere = program.means_the_same_everywhere(constant);
    program.context.walk_constant(constant, |part| {
        means_the_same_anywhere &= !matches!(part.kind, ConstKind::Expression(Expression::BlockAddress(_), _));
    });
    if means_the_same_anywhere { State::Constant(constant) } else { State::Varying }
}

struct Solution {
    nodes: Nodes,
    states: Vec<State>,
}

impl Solution {
    fn constant(&self, port: Port) -> Option<ConstId> {
        if let State::Constant(constant) = self.states[self.nodes.of(port)] { Some(constant) } else { None }
    }

    fn apply(&self, program: &Program<'_>, id: GlobalId) -> Option<Revision> {
        let digest = program.transparent_body(id).and(program.digest(id))?;
        let results = digest.callees(program).filter_map(|callee| Port::result(program, callee));
        let sources = Port::parameters(program, id).chain(results);
        let mut known: Vec<_> = sources.filter_map(|port| Some((port, self.constant(port)?))).collect();
        known.first()?;
        known.sort_by_key(|&(port, _)| port);
        program.revise(id, known, |program, id, known| (with_constants(program, id, known), ())).0
    }

    fn widen_attributes(&self, program: &Program<'_>, id: GlobalId) -> Option<Revision> {
        let context = program.context;
        let is_address = |constant: ConstId| {
            constant != ConstId::NULL
                && matches!(context.ty(context.scalar_type(context.constant(constant).ty)), Type::Pointer(_))
        };
        let gets_address = |&callee: &GlobalId| {
            Port::parameters(program, callee).filter_map(|port| self.constant(port)).any(is_address)
        };
        let affected: Vec<GlobalId> = program.digest(id)?.callees(program).chain([id]).filter(gets_address).collect();
        affected.first()?;
        program.revise(id, without_repeats(affected), |program, id, affected| (widened(program, id, affected), ())).0
    }
}

/// `known` is in order of port.
fn with_constants(program: &Program<'_>, id: GlobalId, known: &[(Port, ConstId)]) -> Option<Global> {
    let old = &*program.code(id)?.body;
    let constant = |value| {
        let port = match value {
            Value::Argument(index) => Port::parameter(program, id, index as usize),
            // A guaranteed tail call must be what its function returns, and an operand bundle may act on the result.
            Value::Inst(id) if old[id].op.call()?.tail != Tail::Must && !old.has_bundles(id) => {
                Port::result(program, program.callee(old, id)?)
            }
            _ => None,
        };
        Some(known[known.binary_search_by_key(&port?, |&(port, _)| port).ok()?].1)
    };
    let code = old.inst_ids().filter(|&id| !old[id].op.is_debug());
    code.flat_map(|id| old.operands(id)).find_map(|&operand| constant(operand))?;
    let mut function = program.whole(id);
    for operand in function.body_mut()?.all_operands_mut() {
        *operand = constant(*operand).map_or(*operand, Value::Constant);
    }
    local::simplify(program, &mut function);
    Some(function)
}

/// Memory that a function reached through an argument is other memory once it names the global itself. `affected` are
/// the functions that will, in order of id.
fn widened(program: &Program<'_>, id: GlobalId, affected: &[GlobalId]) -> Option<Global> {
    let context = program.context;
    let code = program.code(id)?;
    let widen = |callee: GlobalId, list: AttrsId| {
        affected.binary_search(&callee).ok()?;
        let memory = Memory::of(context.attributes(list, Slot::Function));
        let wider = Some(memory | Memory::other(memory.of_arguments())).filter(|&wider| wider != memory)?;
        Some(context.with_attribute(list, Slot::Function, wider.attribute()))
    };
    let site = |call| Some((call, widen(program.callee(&code.body, call)?, code.body[call].op.call()?.attributes)?));
    let own = widen(id, program[id].attributes);
    let sites = code.calls.iter().copied().filter_map(site).collect::<Vec<_>>();
    let mut function = (own.is_some() || !sites.is_empty()).then(|| program.whole(id))?;
    function.attributes = own.unwrap_or(function.attributes);
    for (call, attributes) in sites {
        function.body_mut()?[call].op.call_mut()?.attributes = attributes;
    }
    Some(function)
}
