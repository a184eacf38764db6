//! Infers which pointer parameters a function neither keeps nor writes through.
//!
//! Each body reports what it does with the pointers based on each parameter, and which it passes to other exact bodies.
//! Those states then flow from callees' parameters to their callers' until none changes. A use that is not understood
//! counts as keeping the pointer, so what is left unset at the end happens on no chain of calls.

use super::flow_graph::{Port, PortNumbers, propagate, sorted_unique};
use crate::analysis::{Provenance, is_captured_by, parameter_access};
use crate::engine::{Analysis, Code, Program, View};
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, Attribute, AttrsId, Body, GlobalId, InstId, Op, Slot, Type};
use rayon::prelude::*;

const WRITTEN: u8 = 1;
/// Its address is looked at, but no copy of the pointer outlives the call.
const OBSERVED: u8 = 2;
/// A copy may be kept, and used for anything.
const CAPTURED: u8 = u8::MAX;

/// The `captures` attribute for a pointer whose address alone is captured, by the result or otherwise.
const CAPTURES_ADDRESS: u64 = 0x33;
/// What a parameter without that attribute may capture.
const CAPTURES_ALL: u64 = 0xFF;

struct FindPointerUses;

struct PointerUses {
    /// For each parameter.
    states: Vec<u8>,
    /// What happens to a callee's parameter happens to the caller's that was passed there.
    edges: Vec<(Port, Port)>,
}

encodable!(struct FindPointerUses);
encodable!(struct PointerUses { states, edges });

/// `functions` are those whose bodies are exact.
pub fn infer_parameter_attributes(program: &mut Program<'_>, session: &mut Session<'_>, functions: &[GlobalId]) {
    let numbers = PortNumbers::new(program);
    let uses = program.analyze_all(functions, |_| FindPointerUses);
    let mut states = vec![0; numbers.count()];
    for (&id, found) in functions.iter().zip(&uses) {
        states[numbers.parameters(id)].copy_from_slice(&found.states);
    }
    propagate(&mut states, &numbers.edges(uses.iter().flat_map(|uses| &uses.edges)), |a, b| a | b);
    let lists = functions.par_iter().map(|&id| with_inferred(&program.view(), id, &states[numbers.parameters(id)]));
    for (&id, list) in functions.iter().zip(lists.collect::<Vec<_>>()) {
        if list != program.interface(id).attributes && session.may_change(program, id) {
            program.interface_mut(id).attributes = list;
        }
    }
}

/// A function's attributes, with what the state of each parameter allows.
fn with_inferred(view: &View<'_>, id: GlobalId, states: &[u8]) -> AttrsId {
    const SETTLED: [Attr; 6] =
        [Attr::ReadOnly, Attr::ReadNone, Attr::WriteOnly, Attr::InAlloca, Attr::Preallocated, Attr::Initializes];
    let context = view.context;
    let mut list = view.interface(id).attributes;
    let parameters = view.parameters(id).unwrap_or_default();
    for (index, (&ty, &state)) in (0..Provenance::DISTINCT_PARAMETERS).zip(parameters.iter().zip(states)) {
        if state == CAPTURED || !matches!(context.ty(ty), Type::Pointer(_)) {
            continue;
        }
        let slot = Slot::Parameter(index);
        let old = context.attributes(list, slot);
        let possible = if state & OBSERVED != 0 { CAPTURES_ADDRESS } else { 0 };
        let captures = old.int(Attr::Captures).unwrap_or(CAPTURES_ALL) & possible;
        if old.int(Attr::Captures) != Some(captures) {
            list = context.with_attribute(list, slot, Attribute::Int(Attr::Captures, captures));
        }
        if state & WRITTEN == 0 && !old.has_any(&SETTLED) {
            list = context.without_attributes(list, slot, &[Attr::Writable]);
            list = context.with_attribute(list, slot, Attribute::Flag(Attr::ReadOnly));
        }
    }
    list
}

impl Analysis for FindPointerUses {
    type Output = PointerUses;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, function: GlobalId, code: &Code) -> PointerUses {
        let body = &*code.body;
        let cfg = &code.cfg;
        let mut edges = Vec::new();
        let provenance = Provenance::compute(view, body, cfg);
        let is_pointer = |index: u32| matches!(view.context.ty(body.parameters[index as usize]), Type::Pointer(_));
        // Only pointers are asked about, and nothing worse can be found out about one that is kept.
        let parameters = (0..body.parameters.len() as u32).filter(|&index| is_pointer(index));
        let mut open = parameters.fold(Provenance::NONE, |all, index| all.union(Provenance::parameter(index)));
        let mut states: Vec<u8> =
            (0..body.parameters.len() as u32).map(|at| if is_pointer(at) { 0 } else { CAPTURED }).collect();
        for &id in cfg.order.iter().flat_map(|&block| &body[block].insts) {
            if open == Provenance::NONE {
                break;
            }
            if body[id].op.is_debug() || Provenance::forwarded(view, body, id).is_some() {
                continue;
            }
            for (position, &operand) in body.operands(id).iter().enumerate() {
                let based_on = if operand.as_constant().is_some() {
                    Provenance::NONE
                } else {
                    Provenance::of(view, &provenance, operand)
                };
                if !based_on.intersects(open) {
                    continue;
                }
                let effect = effect_on(view, body, id, position);
                for (index, node) in (0..).zip(Port::parameters(view, function)) {
                    if !based_on.intersects(Provenance::parameter(index)) {
                        continue;
                    }
                    match effect {
                        Effect::Known(state) => states[index as usize] |= state,
                        Effect::PassedTo(parameter) => edges.push((parameter, node)),
                    }
                }
                if effect == Effect::Known(CAPTURED) {
                    open = open.without(based_on);
                }
            }
        }
        PointerUses { states, edges: sorted_unique(edges) }
    }
}

/// What an instruction does to one operand.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Known(u8),
    /// Whatever the callee does to this parameter.
    PassedTo(Port),
}

fn effect_on(view: &View<'_>, body: &Body, id: InstId, position: usize) -> Effect {
    Effect::Known(match (body[id].op, position) {
        (Op::Load(access), _) if access.is_plain() => 0,
        (Op::Store(access), 0) if access.is_plain() => WRITTEN,
        (Op::Compare(..), _) => OBSERVED,
        (Op::Call(_) | Op::Invoke(_), 1..) if position <= body.arguments(id).len() => {
            let index = position - 1;
            let callee = view.callee(body, id).filter(|&callee| view.has_exact_body(callee));
            let parameter = callee.and_then(|callee| Port::parameter(view, callee, index));
            let is_pointer =
                matches!(view.context.ty(body.type_of(view.context, body.arguments(id)[index])), Type::Pointer(_));
            let is_captured = is_captured_by(view, body, id, index);
            let is_written = parameter_access(view, body, id, index).writes();
            match (is_captured, is_written, parameter) {
                (false, false, _) => 0,
                (.., Some(parameter)) if is_pointer => return Effect::PassedTo(parameter),
                (false, true, _) => WRITTEN,
                (true, ..) => CAPTURED,
            }
        }
        _ => CAPTURED,
    })
}
