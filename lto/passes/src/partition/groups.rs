//! Finds the definitions that must, or had better, share a partition.
//!
//! It is a union-find over the definitions. First come the constraints: the members of a comdat, what assembly pins to
//! one file, and what the assembler cannot refer to across objects. Then data that is still alone joins its first user.

use crate::analysis::function_size;
use crate::engine::Program;
use ingot_bitcode::ir::{BinaryOp, ConstKind, Expression, GlobalId, GlobalKind, Name};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Definitions that share a partition.
#[derive(Default)]
pub struct Group {
    pub members: Vec<GlobalId>,
    pub weight: u64,
}

/// An estimate of the time that a definition takes to compile.
pub fn weight(program: &Program<'_>, id: GlobalId) -> u64 {
    const PER_FUNCTION: u64 = 12;
    function_size(program, id).map_or(1, |size| PER_FUNCTION + u64::from(size))
}

/// Disjoint sets whose leader is always that of the side that was joined to.
struct UnionFind {
    parents: Vec<GlobalId>,
}

impl UnionFind {
    fn find(&mut self, mut id: GlobalId) -> GlobalId {
        while self.parents[id.index()] != id {
            let parent = self.parents[id.index()];
            let grandparent = self.parents[parent.index()];
            self.parents[id.index()] = grandparent;
            id = grandparent;
        }
        id
    }

    fn union(&mut self, follower: GlobalId, leader: GlobalId) {
        let follower = self.find(follower);
        self.parents[follower.index()] = self.find(leader);
    }
}

/// In the source order of their leaders.
pub fn groups(program: &Program<'_>, definitions: &[GlobalId], references: &[Vec<GlobalId>]) -> Vec<Group> {
    let mut sets = UnionFind { parents: program.ids().collect() };
    join_inseparable(program, definitions, references, &mut sets);
    join_data_to_users(program, definitions, references, &mut sets);
    let weights: Vec<u64> = definitions.par_iter().map(|&id| weight(program, id)).collect();
    let mut groups: FxHashMap<GlobalId, Group> = FxHashMap::default();
    for (&id, weight) in definitions.iter().zip(weights) {
        let group = groups.entry(sets.find(id)).or_default();
        group.members.push(id);
        group.weight += weight;
    }
    definitions.iter().filter_map(|id| groups.remove(id)).collect()
}

fn join_inseparable(
    program: &Program<'_>,
    definitions: &[GlobalId],
    references: &[Vec<GlobalId>],
    sets: &mut UnionFind,
) {
    let mut first_in_comdat: FxHashMap<Name, GlobalId> = FxHashMap::default();
    let mut first_pinned: FxHashMap<u32, GlobalId> = FxHashMap::default();
    let ties: Vec<Vec<GlobalId>> =
        definitions.par_iter().map(|&id| ties(program, id, &references[id.index()])).collect();
    for (&id, ties) in definitions.iter().zip(ties) {
        for other in ties {
            sets.union(id, other);
        }
        if let Some(comdat) = program.interface(id).comdat {
            sets.union(id, *first_in_comdat.entry(comdat.name).or_insert(id));
        }
        if program.facts(id).pinned {
            sets.union(id, *first_pinned.entry(program.origin(id).0).or_insert(id));
        }
    }
}

/// Data follows its first user in its own module. It can then stay local, and LLVM can see into it.
fn join_data_to_users(
    program: &Program<'_>,
    definitions: &[GlobalId],
    references: &[Vec<GlobalId>],
    sets: &mut UnionFind,
) {
    let mut has_followers = vec![false; program.len()];
    for &id in definitions {
        let leader = sets.find(id);
        has_followers[leader.index()] |= leader != id;
    }
    let mut placed = vec![false; program.len()];
    let mut pending: Vec<GlobalId> =
        definitions.iter().rev().copied().filter(|&id| program.interface(id).has_body()).collect();
    while let Some(user) = pending.pop() {
        for &used in &references[user.index()] {
            let is_free = program.interface(used).initializer().is_some()
                && program.interface(used).section == Name::EMPTY
                && !program.facts(used).pinned;
            let is_alone = !has_followers[used.index()] && sets.find(used) == used;
            if is_free && is_alone && program.origin(used).0 == program.origin(user).0 && !placed[used.index()] {
                placed[used.index()] = true;
                sets.union(used, user);
                pending.push(used);
            }
        }
    }
}

/// The definitions that one must be assembled together with.
fn ties(program: &Program<'_>, id: GlobalId, references: &[GlobalId]) -> Vec<GlobalId> {
    let context = program.context;
    let global = program.interface(id);
    let defined = references.iter().copied().filter(|&used| program.interface(used).is_definition());
    if matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_))
        || global.attachment(Name::ASSOCIATED).is_some()
    {
        return defined.collect();
    }
    let has_labels = |used: GlobalId| program.summary(used).is_some_and(|summary| !summary.labels.is_empty());
    let mut ties = Vec::new();
    // This assembler can subtract only addresses that it defines itself.
    if let Some(value) = global.initializer()
        && program.source(id).header.triple.starts_with("x86_64-apple")
    {
        context.walk_constant(value, |part| {
            if let ConstKind::Expression(Expression::Binary(BinaryOp::Sub, _), sides) = &part.kind {
                for &side in sides {
                    context.for_each_global_in(side, |used| ties.push(used));
                }
            }
        });
        ties.retain(|&used| program.interface(used).is_definition());
    }
    if defined.filter(|&used| used != id).any(has_labels) {
        ties.extend(program.block_addresses(id).into_iter().filter_map(|(function, _)| function));
    }
    ties
}
