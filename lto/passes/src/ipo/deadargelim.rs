//! Removes parameters and results that nothing uses, or that only flow into other such ones.
//!
//! Every port starts as unneeded. One is needed if an instruction computes with it, if its function's signature must
//! stay, or if it is passed or returned to a port that is needed. What is left after propagating that can reach only
//! other unneeded ports, even round a cycle of calls, so all of them can go at once.

use super::flow_graph::{Port, PortNumbers, propagate, sorted_unique};
use crate::analysis::Uses;
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, AttrsId, Body, Context, Flags, GlobalId, InstId, Name, Op, Slot, TypeId, Value};

/// These name parameters by position, or tie them to a particular register or stack slot.
const RIGID_FUNCTIONS: [Attr; 2] = [Attr::AllocSize, Attr::AllocKind];
const RIGID_PARAMETERS: [Attr; 5] =
    [Attr::InAlloca, Attr::Preallocated, Attr::SwiftError, Attr::SwiftAsync, Attr::SwiftSelf];

pub fn remove_dead_arguments(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let numbers = PortNumbers::new(program);
    let functions = program.functions();
    let needs = program.analyze_all(&functions, |_| FindNeeds);
    let mut needed = vec![false; numbers.count()];
    for &port in needs.iter().flat_map(|needs| &needs.direct) {
        needed[numbers.of(port)] = true;
    }
    for &id in &functions {
        if !is_flexible(program, &uses, id) {
            needed[numbers.ports(id)].fill(true);
        }
        let signature = program.context.signature(program.interface(id).value_type);
        needed[numbers.result(id)] |= signature.is_some_and(|(result, ..)| result == TypeId::VOID);
    }
    let edges = numbers.edges(needs.iter().flat_map(|needs| &needs.edges));
    propagate(&mut needed, &edges, |a, b| a | b);
    // A function that gets no fuel keeps all that it has, and so needs all that flows there.
    for &id in &functions {
        if needed[numbers.ports(id)].contains(&false) && !session.may_change(program, id) {
            needed[numbers.ports(id)].fill(true);
        }
    }
    propagate(&mut needed, &edges, |a, b| a | b);
    let changed = program.transform_all(&functions, |program, id| {
        let mut trimmed = Vec::new();
        for function in program.callees(id).chain([id]) {
            let kept = &needed[numbers.ports(function)];
            if kept.contains(&false) {
                trimmed.push((function, kept.to_vec()));
            }
        }
        (!trimmed.is_empty()).then(|| TrimSignatures { trimmed: sorted_unique(trimmed) })
    });
    for (id, ()) in changed {
        if needed[numbers.ports(id)].contains(&false) {
            program.facts_mut(id).new_signature = true;
            session.note_change(program, id, "signatures trimmed", "ArgumentRemoved", || {
                format!("trimmed the signature of {}", program.display_name(id))
            });
        }
    }
}

/// Whether its signature may change.
pub fn is_flexible(program: &Program<'_>, uses: &Uses, id: GlobalId) -> bool {
    let interface = program.interface(id);
    let mut slots = program.context.attribute_slots(interface.attributes);
    uses.has_only_known_calls(program, id)
        && !uses.is_rigid(id)
        && program.is_transparent(id)
        && program.context.signature(interface.value_type).is_some_and(|(.., variadic)| !variadic)
        && !slots.any(|(_, set)| set.has_any(&RIGID_FUNCTIONS) || set.has_any(&RIGID_PARAMETERS))
}

struct FindNeeds;

struct Needs {
    direct: Vec<Port>,
    /// If the first is needed, so is the second.
    edges: Vec<(Port, Port)>,
}

encodable!(struct FindNeeds);
encodable!(struct Needs { direct, edges });

impl Analysis for FindNeeds {
    type Output = Needs;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, function: GlobalId, code: &Code) -> Needs {
        let body = &*code.body;
        let mut direct = Vec::new();
        let mut edges = Vec::new();
        for id in body.inst_ids().filter(|&id| !body[id].op.is_debug()) {
            for (position, &operand) in body.operands(id).iter().enumerate() {
                let source = match operand {
                    Value::Argument(index) => Port::parameter(view, function, index as usize),
                    Value::Inst(call) => view.callee(body, call).and_then(|callee| Port::result(view, callee)),
                    _ => None,
                };
                let Some(source) = source else { continue };
                let target = match body[id].op {
                    Op::Ret => Port::result(view, function),
                    _ => view.callee(body, id).and_then(|callee| Port::parameter(view, callee, position - 1)),
                };
                match target {
                    Some(target) => edges.push((target, source)),
                    None => direct.push(source),
                }
            }
        }
        let direct = sorted_unique(direct);
        edges.retain(|(_, source)| direct.binary_search(source).is_err());
        Needs { direct, edges: sorted_unique(edges) }
    }
}

/// What is left of one function's signature.
#[derive(Clone, Copy)]
struct Trim<'a> {
    result: bool,
    parameters: &'a [bool],
}

impl Trim<'_> {
    fn keep<T: Copy>(self, items: &[T]) -> Vec<T> {
        items.iter().zip(self.parameters).filter(|&(_, &is_kept)| is_kept).map(|(&item, _)| item).collect()
    }

    fn new_index(self, index: u32) -> Option<u32> {
        let (kept, before) = self.parameters.get(..=index as usize)?.split_last()?;
        kept.then(|| before.iter().filter(|&&kept| kept).count() as u32)
    }

    fn signature(self, context: &Context, old: TypeId) -> TypeId {
        let Some((result, parameters, _)) = context.signature(old) else { return old };
        context.function_type(if self.result { result } else { TypeId::VOID }, &self.keep(parameters))
    }

    fn attributes(self, context: &Context, old: AttrsId) -> AttrsId {
        context.intern_attributes(context.attribute_slots(old).filter_map(|(slot, set)| {
            let slot = match slot {
                Slot::Parameter(index) => Slot::Parameter(self.new_index(index)?),
                Slot::Result if !self.result => return None,
                _ => slot,
            };
            // A call has the attributes of its own file's declaration, which may be rigid where the definition is not.
            let is_void = |kind| RIGID_FUNCTIONS.contains(&kind) || kind == Attr::Returned && !self.result;
            Some((slot, set.all().iter().filter(|a| !a.kind().is_some_and(is_void)).cloned().collect()))
        }))
    }
}

struct TrimSignatures {
    /// In order of id: whether a function's result and each of its parameters stay.
    trimmed: Vec<(GlobalId, Vec<bool>)>,
}

encodable!(struct TrimSignatures { trimmed });

impl TrimSignatures {
    fn trim_of(&self, function: GlobalId) -> Option<Trim<'_>> {
        let position = self.trimmed.binary_search_by_key(&function, |&(id, _)| id).ok()?;
        let (&result, parameters) = self.trimmed[position].1.split_first()?;
        Some(Trim { result, parameters })
    }
}

impl Transform for TrimSignatures {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let context = view.context;
        let code = view.code(id)?;
        let old = &*code.body;
        let own = self.trim_of(id);
        if let Some(trim) = own {
            function.value_type = trim.signature(context, function.value_type);
            function.attributes = trim.attributes(context, function.attributes);
        }
        let body = function.body_mut();
        for &call in &code.calls {
            if let Some(trim) = view.callee(old, call).and_then(|callee| self.trim_of(callee)) {
                trim_call(context, body, call, trim);
            }
        }
        if let Some(trim) = own {
            body.parameters = trim.keep(&old.parameters).into();
            renumber_names(body, trim);
            if !trim.result {
                for &exit in &code.returns {
                    body.set_operands(exit, &[]);
                }
            }
        }
        renumber_operands(context, old, body, own);
        if view.is_transparent(id) {
            scalar::remove_dead(view, body);
        }
        Some(())
    }
}

fn renumber_names(body: &mut Body, trim: Trim<'_>) {
    body.names.retain_mut(|(value, _)| {
        if let Value::Argument(index) = value {
            let Some(new) = trim.new_index(*index) else { return false };
            *index = new;
        }
        true
    });
}

/// What is gone can still be named by debug records, and by them alone.
fn renumber_operands(context: &Context, old: &Body, body: &mut Body, own: Option<Trim<'_>>) {
    for id in old.inst_ids() {
        for position in 0..body.operands(id).len() {
            let value = body.operands(id)[position];
            let new = match (value, own) {
                (Value::Argument(index), Some(trim)) => trim.new_index(index).map(Value::Argument),
                (Value::Inst(used), _) if body[used].ty == TypeId::VOID => None,
                _ => continue,
            };
            body.operands_mut(id)[position] = new.unwrap_or_else(|| context.poison(old.type_of(context, value)).into());
        }
    }
}

fn trim_call(context: &Context, body: &mut Body, id: InstId, trim: Trim<'_>) {
    let (callee, rest) = body.operands(id).split_at(1);
    let operands = [callee, &trim.keep(rest), &rest[trim.parameters.len()..]].concat();
    body.set_operands(id, &operands);
    if let Some(call) = body[id].op.call_mut() {
        call.signature = trim.signature(context, call.signature);
        call.attributes = trim.attributes(context, call.attributes);
        if !trim.result {
            call.flags = Flags::NONE;
        }
    }
    if !trim.result {
        body[id].ty = TypeId::VOID;
        let about_the_call =
            |(kind, _): &(Name, _)| [Name::PROF, Name::ALIAS_SCOPE, Name::NO_ALIAS, Name::SRCLOC].contains(kind);
        let kept: Vec<_> = body.attachments(id).iter().copied().filter(about_the_call).collect();
        body.set_attachments(id, &kept);
    }
}
