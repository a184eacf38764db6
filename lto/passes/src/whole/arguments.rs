//! Removes parameters and results that nothing uses, or that only flow into other such ones.

use super::nodes::{Nodes, Port, propagate, without_repeats};
use crate::analysis::Uses;
use crate::local;
use crate::program::Program;
use crate::recall::Revision;
use crate::session::Session;
use ingot_bitcode::ir::{Attr, AttrsId, Body, Flags, Global, GlobalId, InstId, Name, Op, Slot, TypeId, Value};
use rayon::prelude::*;

/// These name parameters by position, or tie them to a particular register or stack slot.
const RIGID_FUNCTIONS: [Attr; 2] = [Attr::AllocSize, Attr::AllocKind];
const RIGID_PARAMETERS: [Attr; 5] =
    [Attr::InAlloca, Attr::Preallocated, Attr::SwiftError, Attr::SwiftAsync, Attr::SwiftSelf];

pub fn remove_dead_arguments(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let nodes = Nodes::new(program);
    let functions = program.functions();
    let needs: Vec<Needs> = functions.par_iter().map(|&id| program.recall(id, &(), Needs::of)).collect();
    let mut needed = vec![false; nodes.count()];
    needs.iter().flat_map(|needs| &needs.direct).for_each(|&port| needed[nodes.of(port)] = true);
    let edges = nodes.edges(needs.iter().flat_map(|needs| &needs.edges));
    let span = |id| nodes.result(id)..nodes.parameters(id).end;
    functions.iter().filter(|&&id| !is_flexible(program, &uses, id)).for_each(|&id| needed[span(id)].fill(true));
    for &id in &functions {
        needed[nodes.result(id)] |=
            program.context.signature(program[id].value_type).is_some_and(|(ty, ..)| ty == TypeId::VOID);
    }
    propagate(&mut needed, &edges, |a, b| a | b);
    // A function that gets no fuel keeps all that it has, and so needs all that flows there.
    for &id in &functions {
        if needed[span(id)].contains(&false) && !session.may_change(program, id) {
            needed[span(id)].fill(true);
        }
    }
    propagate(&mut needed, &edges, |a, b| a | b);
    let plan = Plan { nodes: &nodes, needed };
    let rewritten: Vec<_> = functions.par_iter().filter_map(|&id| Some((id, plan.rewrite(program, id)?))).collect();
    for (id, function) in rewritten {
        if function.global.value_type != program[id].value_type {
            program.facts_mut(id).new_signature = true;
            session.note("signatures trimmed", || format!("trimmed the signature of {}", program.display_name(id)));
        }
        program.install(id, function);
    }
}

fn is_flexible(program: &Program<'_>, uses: &Uses, id: GlobalId) -> bool {
    let mut slots = program.context.attribute_slots(program[id].attributes);
    uses.has_only_known_calls(program, id)
        && !uses.is_rigid(id)
        && program.transparent_body(id).is_some()
        && program.context.signature(program[id].value_type).is_some_and(|(.., variadic)| !variadic)
        && !slots.any(|(_, set)| set.has_any(&RIGID_FUNCTIONS) || set.has_any(&RIGID_PARAMETERS))
}

#[derive(Default)]
struct Needs {
    direct: Vec<Port>,
    /// If the first is needed, so is the second.
    edges: Vec<(Port, Port)>,
}

ingot_bitcode::encodable!(struct Needs { direct, edges });

impl Needs {
    fn of(program: &Program<'_>, function: GlobalId, (): &()) -> Self {
        let Some(code) = program.code(function) else { return Self::default() };
        let body = &*code.body;
        let mut direct = Vec::new();
        let mut edges = Vec::new();
        for id in body.inst_ids().filter(|&id| !body[id].op.is_debug()) {
            for (position, &operand) in body.operands(id).iter().enumerate() {
                let source = match operand {
                    Value::Argument(index) => Port::parameter(program, function, index as usize),
                    Value::Inst(call) => program.callee(body, call).and_then(|callee| Port::result(program, callee)),
                    _ => None,
                };
                let Some(source) = source else { continue };
                let target = match body[id].op {
                    Op::Ret => Port::result(program, function),
                    _ => program.callee(body, id).and_then(|callee| Port::parameter(program, callee, position - 1)),
                };
                match target {
                    Some(target) => edges.push((target, source)),
                    None => direct.push(source),
                }
            }
        }
        let direct = without_repeats(direct);
        edges.retain(|(_, source)| direct.binary_search(source).is_err());
        Self { direct, edges: without_repeats(edges) }
    }
}

struct Plan<'a> {
    nodes: &'a Nodes,
    needed: Vec<bool>,
}

/// What is left of one function's signature.
#[derive(Clone, Copy)]
struct Trim<'a> {
    result: bool,
    parameters: &'a [bool],
}

impl Trim<'_> {
    fn keep<T: Copy>(self, items: &[T]) -> Vec<T> {
        items.iter().zip(self.parameters).filter(|(_, kept)| **kept).map(|(item, _)| *item).collect()
    }

    fn new_index(self, index: u32) -> Option<u32> {
        let (kept, before) = self.parameters.get(..=index as usize)?.split_last()?;
        kept.then(|| before.iter().filter(|&&kept| kept).count() as u32)
    }

    fn signature(self, program: &Program<'_>, old: TypeId) -> TypeId {
        let Some((result, parameters, _)) = program.context.signature(old) else { return old };
        program.context.function_type(if self.result { result } else { TypeId::VOID }, &self.keep(parameters))
    }

    fn attributes(self, program: &Program<'_>, old: AttrsId) -> AttrsId {
        program.context.intern_attributes(program.context.attribute_slots(old).filter_map(|(slot, set)| {
            let slot = match slot {
                Slot::Parameter(index) => Slot::Parameter(self.new_index(index)?),
                _ => (self.result || slot == Slot::Function).then_some(slot)?,
            };
            // A call has the attributes of its own file's declaration, which may be rigid where the definition is not.
            let is_void = |kind| RIGID_FUNCTIONS.contains(&kind) || kind == Attr::Returned && !self.result;
            Some((slot, set.all().iter().filter(|a| !a.kind().is_some_and(is_void)).cloned().collect()))
        }))
    }
}

impl Plan<'_> {
    fn rewrite(&self, program: &Program<'_>, id: GlobalId) -> Option<Revision> {
        let digest = program.digest(id)?;
        let defined = digest.callees(program).chain([id]).filter(|&id| program[id].body().is_some());
        let needs = defined.map(|id| (id, &self.needed[self.nodes.result(id)..self.nodes.parameters(id).end]));
        let trimmed: Vec<_> =
            needs.filter(|(_, needed)| needed.contains(&false)).map(|(id, it)| (id, it.to_vec())).collect();
        trimmed.first()?;
        program.revise(id, without_repeats(trimmed), |program, id, trimmed| (rewrite(program, id, trimmed), ())).0
    }
}

/// `trimmed` is in order of id, and says for each function whether its result and each of its parameters stay.
fn rewrite(program: &Program<'_>, id: GlobalId, trimmed: &[(GlobalId, Vec<bool>)]) -> Option<Global> {
    let trim = |id| {
        let (&result, parameters) = trimmed[trimmed.binary_search_by_key(&id, |it| it.0).ok()?].1.split_first()?;
        Some(Trim { result, parameters })
    };
    let context = program.context;
    let code = program.code(id)?;
    let own = trim(id);
    let old = &*code.body;
    let calls = code.calls.iter().filter_map(|&id| Some((id, trim(program.callee(old, id)?)?)));
    let mut function = program.whole(id);
    if let Some(trim) = own {
        function.value_type = trim.signature(program, function.value_type);
        function.attributes = trim.attributes(program, function.attributes);
    }
    let body = function.body_mut()?;
    calls.for_each(|(call, trim)| trim_call(program, body, call, trim));
    if let Some(trim) = own {
        body.parameters = trim.keep(&old.parameters).into();
        old.inst_ids().filter(|&id| !trim.result && old[id].op == Op::Ret).for_each(|id| body.set_operands(id, &[]));
    }
    // What is gone can still be named by debug records, and by them alone.
    for (id, position) in old.inst_ids().flat_map(|id| (0..old.operands(id).len()).map(move |position| (id, position)))
    {
        let Some(&value) = body.operands(id).get(position) else { continue };
        let new = match (value, own) {
            (Value::Argument(index), Some(trim)) => trim.new_index(index).map(Value::Argument),
            (Value::Inst(used), _) if body[used].ty == TypeId::VOID => None,
            _ => continue,
        };
        body.operands_mut(id)[position] = new.unwrap_or_else(|| context.poison(old.type_of(context, value)).into());
    }
    if program.transparent_body(id).is_some() {
        local::remove_dead(program, body);
    }
    Some(function)
}

fn trim_call(program: &Program<'_>, body: &mut Body, id: InstId, trim: Trim<'_>) {
    let (callee, rest) = body.operands(id).split_at(1);
    let operands = [callee, &trim.keep(rest), &rest[trim.parameters.len()..]].concat();
    body.set_operands(id, &operands);
    if let Some(call) = body[id].op.call_mut() {
        call.signature = trim.signature(program, call.signature);
        call.attributes = trim.attributes(program, call.attributes);
        call.flags = if trim.result { call.flags } else { Flags::NONE };
    }
    if !trim.result {
        body[id].ty = TypeId::VOID;
        let about_the_call =
            |(kind, _): &(Name, _)| [Name::PROF, Name::ALIAS_SCOPE, Name::NO_ALIAS, Name::SRCLOC].contains(kind);
        let kept: Vec<_> = body.attachments(id).iter().copied().filter(about_the_call).collect();
        body.set_attachments(id, &kept);
    }
}
