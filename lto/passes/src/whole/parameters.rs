//! Infers which pointer parameters a function neither keeps nor writes through.

use super::nodes::{Nodes, Port, propagate, without_repeats};
use crate::analysis::{Roots, is_captured_by, parameter_access};
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Attr, Attribute, Body, GlobalId, InstId, Op, Slot, Type};
use rayon::prelude::*;

const WRITTEN: u8 = 1;
/// Its address is looked at, but no copy of the pointer outlives the call.
const OBSERVED: u8 = 2;
/// A copy may be kept, and used for anything.
const KEPT: u8 = u8::MAX;

/// The `captures` attribute for a pointer whose address alone is captured, by the result or otherwise.
const CAPTURES_ADDRESS: u64 = 0x33;

#[derive(Default)]
struct Findings {
    /// For each parameter.
    states: Vec<u8>,
    /// What happens to a callee's parameter happens to the caller's that was passed there.
    edges: Vec<(Port, Port)>,
}

ingot_bitcode::encodable!(struct Findings { states, edges });

/// `functions` are those whose bodies are exact.
pub fn infer_parameter_attributes(program: &mut Program<'_>, session: &mut Session<'_>, functions: &[GlobalId]) {
    let context = program.context;
    let nodes = Nodes::new(program);
    let findings: Vec<Findings> = functions.par_iter().map(|&id| program.recall(id, &(), examine)).collect();
    let mut states = vec![0; nodes.count()];
    functions
        .iter()
        .zip(&findings)
        .for_each(|(&id, found)| states[nodes.parameters(id)].copy_from_slice(&found.states));
    propagate(&mut states, &nodes.edges(findings.iter().flat_map(|findings| &findings.edges)), |a, b| a | b);
    session.update(program, functions, |program, id| {
        let mut list = program[id].attributes;
        let parameters =
            (0..Roots::DISTINCT_PARAMETERS).zip(&program[id].body()?.parameters).zip(&states[nodes.parameters(id)]);
        for ((index, _), &state) in
            parameters.filter(|&((_, &ty), &state)| state != KEPT && matches!(context.ty(ty), Type::Pointer(_)))
        {
            let slot = Slot::Parameter(index);
            let old = context.attributes(list, Slot::Parameter(index));
            let captures =
                old.int(Attr::Captures).unwrap_or(0xFF) & if state & OBSERVED != 0 { CAPTURES_ADDRESS } else { 0 };
            if old.int(Attr::Captures) != Some(captures) {
                list = context.with_attribute(list, slot, Attribute::Int(Attr::Captures, captures));
            }
            let settled = [
                Attr::ReadOnly,
                Attr::ReadNone,
                Attr::WriteOnly,
                Attr::InAlloca,
                Attr::Preallocated,
                Attr::Initializes,
            ];
            if state & WRITTEN == 0 && !old.has_any(&settled) {
                list = context.with_attribute(
                    context.without_attributes(list, slot, &[Attr::Writable]),
                    slot,
                    Attribute::Flag(Attr::ReadOnly),
                );
            }
        }
        (list != program[id].attributes)
            .then(|| (ingot_bitcode::ir::Global { attributes: list, ..program[id].clone() }, ()))
    });
}

fn examine(program: &Program<'_>, function: GlobalId, (): &()) -> Findings {
    let Some(code) = program.code(function) else { return Findings::default() };
    let body = &*code.body;
    let cfg = &code.cfg;
    let mut edges = Vec::new();
    let roots = Roots::compute(program, body, cfg);
    let is_pointer = |index: u32| matches!(program.context.ty(body.parameters[index as usize]), Type::Pointer(_));
    // Only pointers are asked about, and nothing worse can be found out about one that is kept.
    let parameters = (0..body.parameters.len() as u32).filter(|&index| is_pointer(index));
    let mut open = parameters.fold(Roots::NONE, |all, index| all.union(Roots::parameter(index)));
    let mut states: Vec<u8> =
        (0..body.parameters.len() as u32).map(|at| if is_pointer(at) { 0 } else { KEPT }).collect();
    for &id in cfg.order.iter().flat_map(|&block| &body[block].insts) {
        if open == Roots::NONE {
            break;
        }
        if body[id].op.is_debug() || Roots::forwarded(program, body, id).is_some() {
            continue;
        }
        for (position, &operand) in body.operands(id).iter().enumerate() {
            let based_on =
                if operand.as_constant().is_some() { Roots::NONE } else { Roots::of(program, &roots, operand) };
            if !based_on.meets(open) {
                continue;
            }
            let effect = effect_on(program, body, id, position);
            for (index, node) in (0..)
                .zip(Port::parameters(program, function))
                .filter(|&(index, _)| based_on.meets(Roots::parameter(index)))
            {
                match effect {
                    Ok(state) => states[index as usize] |= state,
                    Err(parameter) => edges.push((parameter, node)),
                }
            }
            open = if effect == Ok(KEPT) { open.without(based_on) } else { open };
        }
    }
    Findings { states, edges: without_repeats(edges) }
}

/// What an instruction does to one operand, or else the callee's parameter that decides it.
fn effect_on(program: &Program<'_>, body: &Body, id: InstId, position: usize) -> Result<u8, Port> {
    Ok(match (body[id].op, position) {
        (Op::Load(access), _) if access.is_plain() => 0,
        (Op::Store(access), 0) if access.is_plain() => WRITTEN,
        (Op::Compare(..), _) => OBSERVED,
        (Op::Call(_) | Op::Invoke(_), 1..) if position <= body.arguments(id).len() => {
            let index = position - 1;
            let callee = program.callee(body, id).filter(|&callee| program.exact_body(callee).is_some());
            let parameter = callee.and_then(|callee| Port::parameter(program, callee, index));
            let is_pointer = matches!(
                program.context.ty(body.type_of(program.context, body.arguments(id)[index])),
                Type::Pointer(_)
            );
            match (
                is_captured_by(program, body, id, index),
                parameter_access(program, body, id, index).writes(),
                parameter,
            ) {
                (false, false, _) => 0,
                (.., Some(parameter)) if is_pointer => return Err(parameter),
                (false, true, _) => WRITTEN,
                (true, ..) => KEPT,
            }
        }
        _ => KEPT,
    })
}
