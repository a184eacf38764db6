//! Interprocedural constant propagation through arguments and results.
//!
//! Each function is summarized by where its results and its calls' arguments come from: a constant, one of its
//! parameters, or another call's result. Solving those flows optimistically sees through chains and cycles of
//! calls at once. Folding then removes branches and calls, which may leave more constants for another round.

use super::nodes::{Nodes, propagate};
use crate::analysis::{Memory, Uses};
use crate::local;
use crate::program::Program;
use crate::session::Session;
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
    let (uses, nodes, functions) = (Uses::new(program), Nodes::new(program), program.functions());
    let flows: Vec<Flows> = functions.par_iter().map(|&id| Flows::of(program, &nodes, &uses, id)).collect();
    let mut states = vec![State::Unset; nodes.count()];
    flows.iter().flat_map(|flows| &flows.seen).for_each(|&(node, state)| states[node] = states[node].join(state));
    propagate(&mut states, &flows.into_iter().flat_map(|flows| flows.edges).collect::<Vec<_>>(), State::join);
    // Attributes are widened whether or not there is fuel to use the constants, as a callee may use them.
    let solution = Solution { nodes, states };
    let widened: Vec<_> =
        functions.par_iter().filter_map(|&id| Some((id, solution.widen_attributes(program, id)?))).collect();
    widened.into_iter().for_each(|(id, function)| program[id] = function);
    for (id, ()) in session.update(program, &functions, |program, id| Some((solution.apply(program, id)?, ()))) {
        program.facts_mut(id).reshaped = true;
        session.note("functions given constants", || format!("propagated constants into {}", program.display_name(id)));
    }
}

#[derive(Default)]
struct Flows {
    seen: Vec<(usize, State)>,
    edges: Vec<(usize, usize)>,
}

impl Flows {
    fn of(program: &Program<'_>, nodes: &Nodes, uses: &Uses, function: GlobalId) -> Self {
        let mut flows = Self::default();
        let Some((body, digest)) = program.digest(function) else { return flows };
        for (index, node) in (0..).zip(nodes.parameters(function)) {
            let attributes = program.context.attributes(program[function].attributes, Slot::Parameter(index));
            if !uses.has_only_known_calls(program, function) || attributes.has_any(&INDIRECT_PARAMETERS) {
                flows.seen.push((node, State::Varying));
            }
        }
        if program.exact_body(function).is_none() {
            flows.seen.push((nodes.result(function), State::Varying));
        }
        for &id in digest.calls.iter().chain(&digest.returns) {
            if let (Op::Ret, &[value]) = (body[id].op, body.operands(id)) {
                flows.add(program, nodes, function, body, value, nodes.result(function));
            } else if let Some(callee) =
                program.callee(body, id).filter(|&callee| uses.has_only_known_calls(program, callee))
            {
                for (&argument, node) in body.arguments(id).iter().zip(nodes.parameters(callee)) {
                    flows.add(program, nodes, function, body, argument, node);
                }
            }
        }
        flows
    }

    fn add(
        &mut self,
        program: &Program<'_>,
        nodes: &Nodes,
        function: GlobalId,
        body: &Body,
        value: Value,
        target: usize,
    ) {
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
                (Value::Argument(index), _) => nodes.parameter(function, index as usize),
                (Value::Inst(id), _) => {
                    program.callee(body, id).filter(|&f| program[f].body().is_some()).map(|f| nodes.result(f))
                }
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
    let mut means_the_same_anywhere = program.is_portable(constant);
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
    fn constant(&self, node: usize) -> Option<ConstId> {
        if let State::Constant(constant) = self.states[node] { Some(constant) } else { None }
    }

    fn value(&self, program: &Program<'_>, function: GlobalId, body: &Body, value: Value) -> Option<ConstId> {
        match value {
            Value::Argument(index) => self.constant(self.nodes.parameter(function, index as usize)?),
            // A guaranteed tail call must be what its function returns.
            Value::Inst(id) if body[id].op.call()?.tail != Tail::Must => self.constant(
                self.nodes.result(program.callee(body, id).filter(|&callee| program[callee].body().is_some())?),
            ),
            _ => None,
        }
    }

    fn apply(&self, program: &Program<'_>, id: GlobalId) -> Option<Global> {
        let (old, digest) = program.transparent_body(id).and(program.digest(id))?;
        let defined = digest.callees(program).filter(|&callee| program[callee].body().is_some());
        let mut sources = self.nodes.parameters(id).chain(defined.map(|callee| self.nodes.result(callee)));
        sources.find_map(|node| self.constant(node))?;
        let code = old.inst_ids().filter(|&id| !old[id].op.is_debug());
        code.flat_map(|id| old.operands(id)).find_map(|&operand| self.value(program, id, old, operand))?;
        let mut function = program[id].clone();
        for operand in function.body_mut()?.all_operands_mut() {
            *operand = self.value(program, id, old, *operand).map_or(*operand, Value::Constant);
        }
        local::simplify(program, &mut function);
        Some(function)
    }

    /// Memory that a function reached through an argument is other memory once it names the global itself.
    fn widened(&self, program: &Program<'_>, callee: GlobalId, list: AttrsId) -> Option<AttrsId> {
        let context = program.context;
        let memory = Memory::of(context.attributes(list, Slot::Function));
        let wider = Some(memory | Memory::other(memory.of_arguments())).filter(|&wider| wider != memory)?;
        let is_address = |constant: ConstId| {
            constant != ConstId::NULL
                && matches!(context.ty(context.scalar_type(context.constant(constant).ty)), Type::Pointer(_))
        };
        self.nodes.parameters(callee).filter_map(|node| self.constant(node)).find(|&constant| is_address(constant))?;
        Some(context.with_attribute(list, Slot::Function, wider.attribute()))
    }

    fn widen_attributes(&self, program: &Program<'_>, id: GlobalId) -> Option<Global> {
        let (body, digest) = program.digest(id)?;
        let mut affected = digest.callees(program).chain([id]).flat_map(|callee| self.nodes.parameters(callee));
        affected.find_map(|node| self.constant(node))?;
        let site =
            |call| Some((call, self.widened(program, program.callee(body, call)?, body[call].op.call()?.attributes)?));
        let (own, sites) = (
            self.widened(program, id, program[id].attributes),
            digest.calls.iter().copied().filter_map(site).collect::<Vec<_>>(),
        );
        let mut function = (own.is_some() || !sites.is_empty()).then(|| program[id].clone())?;
        function.attributes = own.unwrap_or(function.attributes);
        for (call, attributes) in sites {
            function.body_mut()?[call].op.call_mut()?.attributes = attributes;
        }
        Some(function)
    }
}
