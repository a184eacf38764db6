//! Merges functions that differ only in constants and callees, where size is what was asked for.
//!
//! A *hole* is a constant operand that could as well be a parameter. Functions that are equal but for what is in their holes
//! get one shared body, which takes a parameter for each way in which they differ. Each becomes a thunk that passes its own
//! constants, so it keeps its address and its callers.

use super::holes::holes;
use super::mergefunc::{group_by, is_candidate, make_thunk, suits_thunk};
use super::structural_hash::StructuralHash;
use crate::analysis::function_size;
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, ConstId, GlobalId, Slot, Value};
use ingot_codegen::Level;
use rayon::prelude::*;

/// With more, some would go on the stack, and the thunk would need a frame.
const MAX_PARAMETERS: usize = 6;
/// A jump and an unwind entry, in instructions.
const THUNK_SIZE: usize = 6;

pub fn merge_similar(program: &mut Program<'_>, session: &mut Session<'_>) {
    let is_all_for_size = session.config.level == Level::Os;
    let mut candidates = program.functions();
    candidates.retain(|&id| is_all_for_size || program.function_attributes(id).has(Attr::OptimizeForSize));
    if program.is_for_gpu() || candidates.is_empty() {
        return;
    }
    candidates.sort_by_key(|&id| program.origin(id));
    let members = candidates.into_par_iter().filter_map(|id| {
        if !is_candidate(program, id) || !suits_thunk(program, id) {
            return None;
        }
        let (StructuralHash { shape, references }, constants) = program.analyze(id, &HashAroundHoles)??;
        let facts = program.facts(id);
        Some(((shape, references, facts.environment, facts.is_confined), Member { id, constants }))
    });
    for class in group_by(members.collect::<Vec<_>>()) {
        for family in families(program, class) {
            merge(program, session, &family);
        }
    }
}

struct Member {
    id: GlobalId,
    /// What is in each of its holes.
    constants: Vec<ConstId>,
}

/// Members that can share a body.
struct Family {
    members: Vec<Member>,
    /// For each hole, the number of the new parameter that fills it. Holes that differ in the same way share one.
    parameters: Vec<Option<u32>>,
    parameter_count: usize,
}

impl Family {
    fn new(first: Member) -> Self {
        Self { parameters: vec![None; first.constants.len()], members: vec![first], parameter_count: 0 }
    }

    /// Gives the member back if it would take too many parameters.
    fn add(&mut self, member: Member, room: usize) -> Option<Member> {
        let mut ways = Vec::new();
        let mut parameters = Vec::new();
        for ((&old, &first), &new) in self.parameters.iter().zip(&self.members[0].constants).zip(&member.constants) {
            if old.is_none() && first == new {
                parameters.push(None);
                continue;
            }
            let way = (old, first, new);
            let number = ways.iter().position(|&known| known == way).unwrap_or(ways.len());
            if number == room {
                return Some(member);
            }
            if number == ways.len() {
                ways.push(way);
            }
            parameters.push(Some(number as u32));
        }
        self.parameters = parameters;
        self.parameter_count = ways.len();
        self.members.push(member);
        None
    }

    fn arguments(&self, member: &Member) -> Vec<ConstId> {
        let first_hole = |number| self.parameters.iter().position(|&it| it == Some(number));
        (0..self.parameter_count as u32).filter_map(first_hole).map(|hole| member.constants[hole]).collect()
    }
}

fn families(program: &Program<'_>, class: Vec<Member>) -> Vec<Family> {
    /// A member tries only this many families, which keeps the pass linear.
    const MAX_TRIES: usize = 8;
    let own = program.view().parameters(class[0].id).map_or(0, <[_]>::len);
    let room = MAX_PARAMETERS.saturating_sub(own);
    let mut families: Vec<Family> = Vec::new();
    for member in class {
        let rejected = families.iter_mut().rev().take(MAX_TRIES).try_fold(member, |it, family| family.add(it, room));
        families.extend(rejected.map(Family::new));
    }
    families
}

fn merge(program: &mut Program<'_>, session: &mut Session<'_>, family: &Family) -> Option<()> {
    let first = family.members[0].id;
    let count = family.members.len();
    // A thunk also has a move for each constant, and the shared body must keep each parameter.
    let cost = count * (2 * family.parameter_count + THUNK_SIZE) + 3 * family.parameter_count;
    if (count - 1) * function_size(program, first)? as usize <= cost {
        return None;
    }
    let (shared, ()) = program.derive(first, FillHoles { parameters: family.parameters.clone() })?;
    if !session.may_change(program, first) {
        return None;
    }
    let shared = program.add_function(shared, "merged");
    program.facts_mut(shared).modified = family.members.iter().any(|member| program.facts(member.id).modified);
    for member in &family.members {
        session.note_change(program, member.id, "similar functions merged", "Merged", || {
            format!("merged {} into {}", program.display_name(member.id), program.display_name(shared))
        });
        make_thunk(program, member.id, shared, &family.arguments(member));
    }
    Some(())
}

struct HashAroundHoles;

encodable!(struct HashAroundHoles);

impl Analysis for HashAroundHoles {
    type Output = Option<(StructuralHash, Vec<ConstId>)>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, code: &Code) -> Self::Output {
        let body = &*code.body;
        let holes = holes(view, id, code)?;
        let constants = holes.iter().filter_map(|&(inst, position)| body.operands(inst)[position].as_constant());
        Some((StructuralHash::around(view, id, body, &holes), constants.collect()))
    }
}

struct FillHoles {
    parameters: Vec<Option<u32>>,
}

encodable!(struct FillHoles { parameters });

impl Transform for FillHoles {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let context = view.context;
        let (result, own, _) = context.signature(function.value_type)?;
        let mut types = own.to_vec();
        let body = function.body_mut();
        for (&(inst, position), &parameter) in holes(view, id, view.code(id)?)?.iter().zip(&self.parameters) {
            let Some(parameter) = parameter else { continue };
            let index = own.len() as u32 + parameter;
            if index as usize == types.len() {
                types.push(body.type_of(context, body.operands(inst)[position]));
            }
            body.operands_mut(inst)[position] = Value::Argument(index);
        }
        body.parameters = types.as_slice().into();
        function.value_type = context.function_type(result, &types);
        // It reaches through arguments what the members named, and one member may call another.
        let untrue = [Attr::Memory, Attr::NoRecurse, Attr::AlwaysInline, Attr::AllocKind, Attr::AllocSize];
        function.attributes = context.without_attributes(function.attributes, Slot::Function, &untrue);
        Some(())
    }
}
