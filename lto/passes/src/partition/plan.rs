//! Decides which definitions go into which partition.
//!
//! Definitions keep their source order, so the output is laid out much as it is without LTO. Whether the sequence
//! is cut after a definition depends on its name's hash and its own size, not on a running total, so an edit moves
//! no boundary but its neighbours'. Nothing depends on the number of threads.

use super::aliases;
use crate::analysis::function_size;
use crate::engine::Program;
use ingot_bitcode::ir::{BinaryOp, ConstKind, Expression, GlobalId, GlobalKind, Name};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub struct Plan {
    pub parts: Vec<Part>,
    /// For each global, whether a variable's alias leads through it.
    pub is_aliased: Vec<bool>,
}

#[derive(Default)]
pub struct Part {
    pub definitions: Vec<GlobalId>,
    /// What the definitions use and other objects define. Their order comes from their names, as an edit to any
    /// file can change that of ids.
    pub imports: Vec<GlobalId>,
    /// The module whose flags it takes.
    pub source: usize,
    /// The modules that it is the first to hold anything of. It carries their named metadata.
    pub introduces: Vec<usize>,
    pub has_module_asm: bool,
    /// It lists all constructors and destructors, so that they run in input order.
    pub has_structors: bool,
    /// Its debug info may refer to types in other partitions, and theirs to its types.
    pub shares_types: bool,
    /// The modules whose variables it describes if no other partition does. It then holds nothing else.
    pub adopts: Vec<usize>,
    pub weight: u64,
}

/// Definitions that must share a partition.
#[derive(Default)]
struct Group {
    members: Vec<GlobalId>,
    weight: u64,
}

impl Plan {
    pub fn new(program: &Program<'_>, target_weight: u64) -> Self {
        let mut definitions: Vec<GlobalId> =
            program.live().filter(|&id| program.interface(id).is_definition()).collect();
        definitions.sort_by_key(|&id| program.origin(id));
        let references: Vec<Vec<GlobalId>> =
            (0..program.len()).into_par_iter().map(|id| references(program, GlobalId::new(id))).collect();
        let mut parts = match program.is_for_gpu() {
            true => vec![single_part(program, definitions)],
            false => cut(program, groups(program, &definitions, &references), target_weight),
        };
        let structors = || program.constructors.iter().chain(&program.destructors).map(|&(_, function)| function);
        let mut starters = Vec::new();
        structors().for_each(|function| program.context.for_each_global_in(function, |id| starters.push(id)));
        if let Some(&first) = starters.first().filter(|_| !program.is_for_gpu()) {
            let source = program.origin(first).0 as usize;
            parts.push(Part { source, has_structors: true, imports: starters, ..Part::default() });
        }
        let mut is_introduced = vec![false; program.sources.len()];
        for part in &mut parts {
            let sources = part.definitions.iter().map(|&id| program.origin(id).0 as usize).chain([part.source]);
            part.introduces = sources.filter(|&source| !std::mem::replace(&mut is_introduced[source], true)).collect();
        }
        // A module whose code was all inlined elsewhere may still ask for the libraries that this code needs.
        let linker_options = program.context.name("llvm.linker.options");
        let asks = |&source: &usize| {
            !is_introduced[source] && !program.sources[source].header.named(linker_options).is_empty()
        };
        if let Some(first) = parts.first_mut() {
            first.introduces.extend((0..program.sources.len()).filter(asks));
        }
        let mut homes = vec![None; program.len()];
        parts
            .iter()
            .enumerate()
            .for_each(|(number, part)| part.definitions.iter().for_each(|id| homes[id.index()] = Some(number)));
        parts.par_iter_mut().enumerate().for_each(|(number, part)| {
            let used = part.definitions.iter().flat_map(|id| &references[id.index()]);
            part.imports.extend(used.filter(|id| homes[id.index()] != Some(number)));
            let aliased: Vec<GlobalId> = part.imports.iter().flat_map(|&id| aliases::chain(program, id)).collect();
            part.imports.extend(aliased);
            part.imports.sort_unstable();
            part.imports.dedup();
            part.imports.sort_by_cached_key(|&id| name_hash(program, id));
        });
        let mut is_aliased = vec![false; program.len()];
        for id in program.live().flat_map(|id| aliases::chain(program, id)) {
            is_aliased[id.index()] = true;
        }
        Self { parts, is_aliased }
    }
}

impl Part {
    /// The inputs whose definitions it holds, as indices into the request's.
    pub fn inputs(&self, program: &Program<'_>) -> Vec<usize> {
        let mut inputs: Vec<usize> = self.definitions.iter().map(|&id| program.source(id).input).collect();
        inputs.push(program.sources[self.source].input);
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}

fn single_part(program: &Program<'_>, definitions: Vec<GlobalId>) -> Part {
    let weight = definitions.iter().map(|&id| weight(program, id)).sum();
    Part { definitions, has_module_asm: true, has_structors: true, weight, ..Part::default() }
}

fn references(program: &Program<'_>, id: GlobalId) -> Vec<GlobalId> {
    let mut used = Vec::new();
    program.for_each_reference(id, |id| used.push(id));
    used.sort_unstable();
    used.dedup();
    used
}

fn name_hash(program: &Program<'_>, id: GlobalId) -> u64 {
    twox_hash::XxHash3_64::oneshot(program.name(id))
}

fn weight(program: &Program<'_>, id: GlobalId) -> u64 {
    const PER_FUNCTION: u64 = 12;
    function_size(program, id).map_or(1, |size| PER_FUNCTION + u64::from(size))
}

/// Disjoint sets whose leader is always the side that was joined to.
struct Leaders(Vec<GlobalId>);

impl Leaders {
    fn find(&mut self, mut id: GlobalId) -> GlobalId {
        while self.0[id.index()] != id {
            self.0[id.index()] = self.0[self.0[id.index()].index()];
            id = self.0[id.index()];
        }
        id
    }

    fn join(&mut self, follower: GlobalId, leader: GlobalId) {
        let follower = self.find(follower);
        self.0[follower.index()] = self.find(leader);
    }
}

/// In the source order of their leaders.
fn groups(program: &Program<'_>, definitions: &[GlobalId], references: &[Vec<GlobalId>]) -> Vec<Group> {
    let mut leaders = Leaders(program.ids().collect());
    let mut first_in_comdat: FxHashMap<Name, GlobalId> = FxHashMap::default();
    let mut first_pinned: FxHashMap<u32, GlobalId> = FxHashMap::default();
    let mut placed = vec![false; program.len()];
    let ties: Vec<Vec<GlobalId>> =
        definitions.par_iter().map(|&id| ties(program, id, &references[id.index()])).collect();
    for (&id, ties) in definitions.iter().zip(ties) {
        let global = program.interface(id);
        let facts = program.facts(id);
        let comdat_leader = global.comdat.map(|comdat| *first_in_comdat.entry(comdat.name).or_insert(id));
        let pinned_leader = facts.pinned.then(|| *first_pinned.entry(program.origin(id).0).or_insert(id));
        ties.into_iter().chain(comdat_leader).chain(pinned_leader).for_each(|other| leaders.join(id, other));
    }
    // Data follows its first user in its own module. It can then stay local, and LLVM can see into it.
    let mut is_bound = vec![false; program.len()];
    definitions.iter().for_each(|&id| is_bound[leaders.find(id).index()] |= leaders.find(id) != id);
    let mut pending: Vec<GlobalId> =
        definitions.iter().rev().copied().filter(|&id| program.interface(id).has_body()).collect();
    while let Some(user) = pending.pop() {
        for &used in &references[user.index()] {
            let is_free = program.interface(used).initializer().is_some()
                && program.interface(used).section == Name::EMPTY
                && !program.facts(used).pinned;
            let is_alone = !is_bound[used.index()] && leaders.find(used) == used;
            if is_free
                && is_alone
                && program.origin(used).0 == program.origin(user).0
                && !std::mem::replace(&mut placed[used.index()], true)
            {
                leaders.join(used, user);
                pending.push(used);
            }
        }
    }
    let weights: Vec<u64> = definitions.par_iter().map(|&id| weight(program, id)).collect();
    let mut groups: FxHashMap<GlobalId, Group> = FxHashMap::default();
    for (&id, weight) in definitions.iter().zip(weights) {
        let group = groups.entry(leaders.find(id)).or_default();
        group.members.push(id);
        group.weight += weight;
    }
    definitions.iter().filter_map(|id| groups.remove(id)).collect()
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
    if let Some(value) = global.initializer().filter(|_| program.source(id).header.triple.starts_with("x86_64-apple")) {
        context.walk_constant(value, |part| {
            if let ConstKind::Expression(Expression::Binary(BinaryOp::Sub, _), sides) = &part.kind {
                sides.iter().for_each(|&side| context.for_each_global_in(side, |used| ties.push(used)));
            }
        });
        ties.retain(|&used| program.interface(used).is_definition());
    }
    if defined.filter(|&used| used != id).any(has_labels) {
        ties.extend(program.block_addresses(id).into_iter().filter_map(|(function, _)| function));
    }
    ties
}

fn cut(program: &Program<'_>, groups: Vec<Group>, target_weight: u64) -> Vec<Part> {
    let context = program.context;
    let flags = context.name("llvm.module.flags");
    let are_alike = |a: usize, b: usize| {
        let [first, second] = [a, b].map(|source| &program.sources[source]);
        a == b
            || first.header.named(flags) == second.header.named(flags)
                && first.version_bindings == second.version_bindings
    };
    // Module-level assembly gets a partition to itself and what is pinned to it, so its state reaches nothing else.
    let with_asm = program.sources.iter().enumerate().filter(|(_, source)| !source.header.asm.is_empty());
    let mut pinned: std::collections::BTreeMap<usize, Part> =
        with_asm.map(|(source, _)| (source, Part { source, has_module_asm: true, ..Part::default() })).collect();
    let mut parts: Vec<Part> = Vec::new();
    let mut is_open = false;
    for group in groups {
        let pin = group.members.iter().find(|&&id| program.facts(id).pinned);
        let first =
            *pin.or(group.members.iter().find(|&&id| program.interface(id).has_body())).unwrap_or(&group.members[0]);
        let source = program.origin(first).0 as usize;
        let part = if pin.is_some() {
            pinned.entry(source).or_insert(Part { source, ..Part::default() })
        } else {
            let continues = is_open
                && parts.last().is_some_and(|last| {
                    are_alike(last.source, source) && last.weight + group.weight <= 2 * target_weight
                });
            is_open = name_hash(program, first) % target_weight >= group.weight;
            parts.extend((!continues).then_some(Part { source, ..Part::default() }));
            let last = parts.len() - 1;
            &mut parts[last]
        };
        part.definitions.extend(group.members);
        part.weight += group.weight;
    }
    parts.extend(pinned.into_values());
    parts.sort_by_key(|part| part.source);
    parts
}
