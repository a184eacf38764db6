//! Decides which definitions go into which partition.
//!
//! Definitions that must be assembled together are first joined into groups, and a group is never cut. Every
//! definition ends up in exactly one partition, which imports all else that it uses.
//!
//! Definitions keep their source order, so the output is laid out much as it is without LTO. Whether the sequence
//! is cut after a definition depends on its name's hash and its own size, not on a running total, so an edit moves
//! no boundary but its neighbours'. Nothing depends on the number of threads.

use super::aliases;
use super::groups::{Group, groups, weight};
use crate::engine::Program;
use ingot_bitcode::ir::{Attr, GlobalId};
use ingot_codegen::Obstacle;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use twox_hash::XxHash3_64;

/// The average weight of a partition from which LLVM outlines repeated code, as it does so only within one.
const OUTLINED_WEIGHT: u64 = 40_000;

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
    /// It is meant for Ingot's own back end.
    pub is_native: bool,
    /// It lists all constructors and destructors, so that they run in input order.
    pub has_structors: bool,
    /// Its debug info may refer to types in other partitions, and theirs to its types.
    pub shares_types: bool,
    /// The modules whose variables it describes if no other partition does. It then holds nothing else.
    pub adopts: Vec<usize>,
    pub weight: u64,
}

impl Plan {
    /// A definition that must go with one for libLLVM is given an obstacle too.
    pub fn new(program: &Program<'_>, target_weight: u64, obstacles: &mut [Option<Obstacle>]) -> Self {
        let mut definitions: Vec<GlobalId> =
            program.live().filter(|&id| program.interface(id).is_definition()).collect();
        definitions.sort_by_key(|&id| program.origin(id));
        let references: Vec<Vec<GlobalId>> =
            (0..program.len()).into_par_iter().map(|id| references(program, GlobalId::new(id))).collect();
        let mut parts;
        if program.is_for_gpu() {
            parts = vec![single_part(program, definitions)];
        } else {
            let groups = groups(program, &definitions, &references);
            let (native, others) = groups.into_iter().partition(|group| settle_backend(group, obstacles));
            parts = cut(program, native, target_weight, true);
            parts.extend(cut(program, others, target_weight, false));
            parts.extend(assembly_parts(program, &parts));
            parts.sort_by_key(|part| part.source);
            parts.extend(structors_part(program, &parts));
        }
        assign_named_metadata(program, &mut parts);
        add_imports(program, &mut parts, &references);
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

/// Says whether the group is for Ingot's own back end.
fn settle_backend(group: &Group, obstacles: &mut [Option<Obstacle>]) -> bool {
    let is_native = group.members.iter().all(|id| obstacles[id.index()].is_none());
    for id in group.members.iter().filter(|_| !is_native) {
        obstacles[id.index()].get_or_insert(Obstacle::Tied);
    }
    is_native
}

/// Whether a partition without functions that takes a module's flags can be for Ingot's own back end.
pub fn has_native_part(parts: &[Part], source: usize, program: &Program<'_>) -> bool {
    parts.iter().any(|part| part.is_native && are_alike(program, part.source, source))
}

/// The partitions for the modules that have assembly, but nothing pinned to it.
fn assembly_parts(program: &Program<'_>, parts: &[Part]) -> Vec<Part> {
    let placed: FxHashSet<usize> = parts.iter().filter(|part| part.has_module_asm).map(|part| part.source).collect();
    let sources =
        (0..program.sources.len()).filter(|it| !program.sources[*it].header.asm.is_empty() && !placed.contains(it));
    sources.map(|source| Part { source, has_module_asm: true, ..Part::default() }).collect()
}

/// Whether two modules' definitions can share a partition.
fn are_alike(program: &Program<'_>, a: usize, b: usize) -> bool {
    let flags = || program.context.name("llvm.module.flags");
    let first = &program.sources[a];
    let second = &program.sources[b];
    a == b
        || first.header.named(flags()) == second.header.named(flags())
            && first.version_bindings == second.version_bindings
            && first.placement_class == second.placement_class
}

fn single_part(program: &Program<'_>, definitions: Vec<GlobalId>) -> Part {
    let weight = definitions.iter().map(|&id| weight(program, id)).sum();
    Part { definitions, has_module_asm: true, has_structors: true, weight, ..Part::default() }
}

/// A partition that holds only the lists of constructors and destructors. `None` if there are none.
fn structors_part(program: &Program<'_>, others: &[Part]) -> Option<Part> {
    let mut imports = Vec::new();
    for &(_, function) in program.constructors.iter().chain(&program.destructors) {
        program.context.for_each_global_in(function, |id| imports.push(id));
    }
    let source = program.origin(*imports.first()?).0 as usize;
    let is_native = has_native_part(others, source, program);
    Some(Part { source, has_structors: true, is_native, imports, ..Part::default() })
}

/// Sets [`Part::introduces`].
fn assign_named_metadata(program: &Program<'_>, parts: &mut [Part]) {
    let mut is_introduced = vec![false; program.sources.len()];
    for part in parts.iter_mut() {
        for source in part.definitions.iter().map(|&id| program.origin(id).0 as usize).chain([part.source]) {
            if !is_introduced[source] {
                is_introduced[source] = true;
                part.introduces.push(source);
            }
        }
    }
    // A module whose code was all inlined elsewhere may still ask for the libraries that this code needs.
    let linker_options = program.context.name("llvm.linker.options");
    let Some(first) = parts.first_mut() else { return };
    for (number, source) in program.sources.iter().enumerate() {
        if !is_introduced[number] && !source.header.named(linker_options).is_empty() {
            first.introduces.push(number);
        }
    }
}

fn add_imports(program: &Program<'_>, parts: &mut [Part], references: &[Vec<GlobalId>]) {
    let mut defined_in = vec![None; program.len()];
    for (number, part) in parts.iter().enumerate() {
        for id in &part.definitions {
            defined_in[id.index()] = Some(number);
        }
    }
    parts.par_iter_mut().enumerate().for_each(|(number, part)| {
        let used = part.definitions.iter().flat_map(|id| &references[id.index()]);
        part.imports.extend(used.filter(|id| defined_in[id.index()] != Some(number)));
        let aliased: Vec<GlobalId> = part.imports.iter().flat_map(|&id| aliases::chain(program, id)).collect();
        part.imports.extend(aliased);
        part.imports.sort_unstable();
        part.imports.dedup();
        part.imports.sort_by_cached_key(|&id| name_hash(program, id));
    });
}

fn references(program: &Program<'_>, id: GlobalId) -> Vec<GlobalId> {
    let mut used = Vec::new();
    program.for_each_reference(id, |id| used.push(id));
    used.sort_unstable();
    used.dedup();
    used
}

fn name_hash(program: &Program<'_>, id: GlobalId) -> u64 {
    XxHash3_64::oneshot(program.name(id))
}

fn cut(program: &Program<'_>, groups: Vec<Group>, target_weight: u64, is_native: bool) -> Vec<Part> {
    // Module-level assembly gets a partition to itself and what is pinned to it, so its state reaches nothing else.
    let mut pinned: BTreeMap<usize, Part> = BTreeMap::new();
    let mut parts: Vec<Part> = Vec::new();
    let mut is_open = false;
    let triple = program.sources.first().map_or("", |source| &source.header.triple);
    let has_outliner = ["aarch64", "arm", "thumb", "riscv"].iter().any(|name| triple.starts_with(name));
    let mut is_outlined = false;
    for group in groups {
        let pin = group.members.iter().find(|&&id| program.facts(id).pinned);
        let function = group.members.iter().find(|&&id| program.interface(id).has_body());
        let first = *pin.or(function).unwrap_or(&group.members[0]);
        let source = program.origin(first).0 as usize;
        let part = if pin.is_some() {
            let has_module_asm = !program.sources[source].header.asm.is_empty();
            pinned.entry(source).or_insert(Part { source, has_module_asm, ..Part::default() })
        } else {
            if function.is_some() {
                is_outlined = has_outliner && program.function_attributes(first).has(Attr::MinSize);
            }
            let target_weight = if is_outlined { target_weight.max(OUTLINED_WEIGHT) } else { target_weight };
            let continues = is_open
                && parts.last().is_some_and(|last| {
                    are_alike(program, last.source, source) && last.weight + group.weight <= 2 * target_weight
                });
            // A group ends its partition with the probability `weight / target_weight`.
            is_open = name_hash(program, first) % target_weight >= group.weight;
            if !continues {
                parts.push(Part { source, is_native, ..Part::default() });
            }
            let last = parts.len() - 1;
            &mut parts[last]
        };
        part.definitions.extend(group.members);
        part.weight += group.weight;
    }
    parts.extend(pinned.into_values());
    parts
}
