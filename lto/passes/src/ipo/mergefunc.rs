//! Merges identical functions and identical constants, before any time is spent on compiling them twice.
//!
//! Globals that look alike start in one class, and a class is split until its members refer to the same classes.
//! Starting from "equal" is what lets recursive functions, and vtables with their methods, merge. When no class splits
//! any more, the members of each have the same code and refer to equivalent globals, so no run can tell them apart but
//! by address. A duplicate whose address may matter becomes a thunk, and any other is replaced.

use super::structural_hash::StructuralHash;
use super::substitute::substitute;
use crate::analysis::{Uses, function_size};
use crate::engine::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Attr, Body, Call, ConstId, GlobalId, Name, Op, Slot, Tail, TypeId, UnnamedAddr, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;

/// A chain of look-alikes longer than this is split for good, which keeps the pass linear.
const MAX_ROUNDS: usize = 32;
/// A smaller function costs less than a jump to its duplicate would.
const MIN_SIZE_FOR_THUNK: u32 = 12;

struct Member {
    id: GlobalId,
    references: Vec<GlobalId>,
}

pub fn merge_identical(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let mut candidates: Vec<GlobalId> = program.live().filter(|&id| is_candidate(program, id)).collect();
    let mut replaceable = vec![false; program.len()];
    for &id in &candidates {
        let address_is_free = program.interface(id).unnamed_addr == UnnamedAddr::Global || !uses.is_address_taken(id);
        replaceable[id.index()] = program.is_closed(id) && address_is_free;
    }
    // The first of a class survives, so one that must keep its address goes first.
    candidates.sort_by_key(|&id| (replaceable[id.index()], program.origin(id)));
    let mut targets = vec![None; program.len()];
    for class in refine(program.len(), initial_classes(program, &replaceable, candidates)) {
        let survivor = class[0].id;
        for duplicate in class[1..].iter().map(|member| member.id) {
            if !(replaceable[duplicate.index()] || suits_thunk(program, duplicate))
                || !session.may_change(program, duplicate)
            {
                continue;
            }
            session.note_merge(program, duplicate, survivor);
            if replaceable[duplicate.index()] {
                program.interface_mut(survivor).align =
                    program.interface(survivor).align.max(program.interface(duplicate).align);
                program.facts_mut(survivor).modified |= program.facts(duplicate).modified;
                targets[duplicate.index()] = Some(survivor);
            } else {
                make_thunk(program, duplicate, survivor, &[]);
            }
        }
    }
    substitute(program, &targets);
}

pub fn is_candidate(program: &Program<'_>, id: GlobalId) -> bool {
    let global = program.interface(id);
    let facts = program.facts(id);
    let mergeable = match global.function() {
        Some(function) => {
            function.prefix.is_none()
                && function.prologue.is_none()
                && !program.function_attributes(id).has_any(&[Attr::NoMerge, Attr::OptimizeForDebugging])
                && program.has_exact_body(id)
                && program.summary(id).is_some_and(|summary| summary.labels.is_empty())
        }
        // An unstated alignment is the type's own, which cannot be compared with a stated one.
        None => {
            facts.immutable
                && facts.exact
                && global.thread_local == 0
                && global.section == Name::EMPTY
                && global.align.bytes().is_some()
        }
    };
    // LLVM would give the duplicate's callers the library's meaning, such as that `bcmp` says only whether bytes
    // differ.
    mergeable && !facts.pinned && facts.used.is_none() && global.comdat.is_none() && !program.view().is_built_in(id)
}

/// Keeps the order of the items, and of the groups' first members. Groups of one are dropped.
pub fn group_by<T, K: Hash + Eq>(items: impl IntoIterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut numbers = FxHashMap::default();
    let mut groups = Vec::<Vec<T>>::new();
    for (key, item) in items {
        let number = *numbers.entry(key).or_insert(groups.len());
        if number == groups.len() {
            groups.push(Vec::new());
        }
        groups[number].push(item);
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Most functions have no duplicate even by their counts, and need no hash.
fn initial_classes(program: &Program<'_>, replaceable: &[bool], mut candidates: Vec<GlobalId>) -> Vec<Vec<Member>> {
    let outline = |id: GlobalId| {
        let counts = program.summary(id).map(|summary| (summary.length, summary.call_count, summary.block_count));
        (program.interface(id).value_type, program.interface(id).attributes, counts)
    };
    let outlines: Vec<_> = candidates.par_iter().map(|&id| (outline(id), id)).collect();
    let mut has_match = vec![false; program.len()];
    for id in group_by(outlines).into_iter().flatten() {
        has_match[id.index()] = true;
    }
    candidates.retain(|id| has_match[id.index()]);
    let members = candidates.into_par_iter().map(|id| {
        let StructuralHash { shape, mut references } = StructuralHash::of(program, id);
        // Only the globals that could themselves be merged are compared by class.
        let fixed: Vec<_> = references.iter().map(|&used| (!replaceable[used.index()]).then_some(used)).collect();
        references.retain(|used| replaceable[used.index()]);
        let facts = program.facts(id);
        ((shape, fixed, facts.environment, facts.is_confined), Member { id, references })
    });
    group_by(members.collect::<Vec<_>>())
}

fn refine(globals: usize, mut classes: Vec<Vec<Member>>) -> Vec<Vec<Member>> {
    for round in 0.. {
        let mut leaders: Vec<GlobalId> = (0..globals).map(GlobalId::new).collect();
        if round < MAX_ROUNDS {
            for class in &classes {
                for member in class {
                    leaders[member.id.index()] = class[0].id;
                }
            }
        }
        let shape = |classes: &[Vec<Member>]| (classes.len(), classes.iter().map(Vec::len).sum::<usize>());
        let before = shape(&classes);
        let keyed =
            |member: Member| (member.references.iter().map(|id| leaders[id.index()]).collect::<Vec<_>>(), member);
        classes = classes.into_iter().flat_map(|class| group_by(class.into_iter().map(keyed))).collect();
        if shape(&classes) == before {
            break;
        }
    }
    classes
}

pub fn suits_thunk(program: &Program<'_>, id: GlobalId) -> bool {
    let forbidden = [Attr::ByVal, Attr::InAlloca, Attr::Preallocated, Attr::ReturnsTwice];
    let interface = program.interface(id);
    function_size(program, id) >= Some(MIN_SIZE_FOR_THUNK)
        && interface.function().is_some_and(|function| [Call::C, Call::FAST].contains(&function.convention))
        && program.context.signature(interface.value_type).is_some_and(|(.., variadic)| !variadic)
        && !program.context.attribute_slots(interface.attributes).any(|(_, set)| set.has_any(&forbidden))
}

/// Keeps a function's address, but lets another do the work, which takes some constants after the same arguments.
pub fn make_thunk(program: &mut Program<'_>, thunk: GlobalId, target: GlobalId, constants: &[ConstId]) {
    let context = program.context;
    let callee = program.address(target);
    let interface = program.interface(thunk).clone();
    let signature = program.interface(target).value_type;
    let attributes = context.edit_attributes(interface.attributes, Slot::Function, Vec::clear);
    let Some((result, parameters, _)) = context.signature(interface.value_type) else { return };
    let Some(function) = interface.function() else { return };
    let mut body = Body::new(parameters);
    let entry = body.add_block();
    let mut operands: Vec<Value> = vec![callee.into()];
    operands.extend((0..parameters.len() as u32).map(Value::Argument));
    operands.extend(constants.iter().map(|&constant| Value::from(constant)));
    let call = Call { attributes, convention: function.convention, tail: Tail::Allowed, ..Call::plain(signature) };
    let call = body.push(entry, Op::Call(call), result, &operands, None);
    let returned: &[Value] = if result == TypeId::VOID { &[] } else { &[call.into()] };
    body.push(entry, Op::Ret, TypeId::VOID, returned, None);
    let mut global = interface.map_body(|_| Arc::new(body));
    if let Some(function) = global.function_mut() {
        function.personality = None;
    }
    program.replace(thunk, global);
}
