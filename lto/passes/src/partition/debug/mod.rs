//! Gives each partition the debug info that it needs, and little more.
//!
//! Debug metadata is one graph per module, and a partition would repeat all that it reaches. So each gets a copy of its
//! compile units whose lists are trimmed, and a type is described in full only by the first partition that reaches it.
//! The others declare a C++ class, whose definition debuggers find by name, and point at any other type: see
//! [`sharing`].

mod claims;
mod nodes;
mod reachable;
mod sharing;
mod stubs;
mod values;
mod variables;

pub use claims::Claim;
pub use sharing::{Export, TypeLinks, choose_sharing_parts};

use super::manifest::Manifests;
use super::plan::{Part, has_native_part};
use crate::engine::{Program, Source};
use claims::Claims;
use ingot_bitcode::ir::{Context, GlobalId, MdId, Node, NodeKind, field};
use nodes::{declaration, enclosing_function, list, namespace_imports, set_list, variable_of};
use rayon::prelude::*;
use reachable::{Reachable, UnitContents, type_key};
use rustc_hash::FxHashMap;
use variables::Variables;

/// The average number of modules that one of the [`adopting_parts`] looks after.
const MODULES_PER_PART: u64 = 32;

pub struct DebugPlan {
    /// `None` for a partition that need not be built.
    partitions: Vec<Option<Reachable>>,
    links: Vec<TypeLinks>,
}

/// One partition's debug info.
#[derive(Default)]
pub struct DebugView {
    pub units: Vec<MdId>,
    /// The nodes that it has its own versions of.
    pub substitutes: FxHashMap<MdId, MdId>,
    /// The expressions that give the whole value of a function's static.
    pub constant_statics: Vec<MdId>,
    /// The expressions to attach to its imports.
    pub imported_statics: Vec<(GlobalId, MdId)>,
}

/// Partitions without code or data, which make their claims after all others. They describe the variables of files of
/// which nothing else is left, and those that find none are dropped.
pub fn adopting_parts(program: &Program<'_>, others: &[Part]) -> Vec<Part> {
    let units = program.context.name("llvm.dbg.cu");
    let has_units = |source: &Source| !source.header.named(units).is_empty();
    // Module flags become notes that bear on the whole output, so they take flags that are there anyway.
    let model = others.iter().map(|part| part.source).find(|&source| has_units(&program.sources[source]));
    let mut parts: Vec<Part> = Vec::new();
    for (module, source) in program.sources.iter().enumerate() {
        // dsymutil reads only the objects that define a symbol.
        if !has_units(source) || source.header.triple.contains("-apple") || program.is_for_gpu() {
            continue;
        }
        match parts.last_mut() {
            Some(last) if source.identity % MODULES_PER_PART != 0 => last.adopts.push(module),
            _ => {
                let source = model.unwrap_or(module);
                let is_native = has_native_part(others, source, program);
                parts.push(Part { source, is_native, adopts: vec![module], ..Part::default() });
            }
        }
    }
    parts
}

impl DebugPlan {
    /// `cached` has, for each partition whose object the cache holds, the claims with which that was built.
    pub fn new(manifests: &Manifests<'_>, cached: &[Option<&[Claim]>]) -> Self {
        let Manifests { program, plan, .. } = *manifests;
        let variables = Variables::new(program);
        let walk = |part| Reachable::of(program, manifests.of(part), manifests.purpose, &variables);
        let parts = plan.parts.par_iter().zip(cached);
        let partitions = parts.map(|(part, cached)| cached.is_none().then(|| walk(part)));
        let mut partitions: Vec<Option<Reachable>> = partitions.collect();
        let mut claims = Claims::new(&variables);
        for ((reachable, part), cached) in partitions.iter_mut().zip(&plan.parts).zip(cached) {
            if cached.is_some_and(|cached| claims.repeat(cached)) {
                continue;
            }
            let reachable = reachable.get_or_insert_with(|| walk(part));
            for &module in &part.adopts {
                reachable.adopt(program, module as u32, &variables, &mut claims);
            }
            reachable.claim(program, &variables, &mut claims);
        }
        let made = partitions.iter().zip(cached).map(|(reachable, cached)| match reachable {
            Some(reachable) => &reachable.claims[..],
            None => cached.unwrap_or_default(),
        });
        let links = TypeLinks::resolve(&made.collect::<Vec<_>>());
        Self { partitions, links }
    }

    /// `None` if the partition's cached object has the right debug info.
    pub fn claims_of(&self, number: usize) -> Option<&[Claim]> {
        self.partitions[number].as_ref().map(|reachable| &reachable.claims[..])
    }

    pub fn links_of(&self, number: usize) -> TypeLinks {
        self.links[number].clone()
    }

    /// Whether a partition that must be built has any contents. One that only adopts debug info may find none left.
    pub fn is_needed(&self, number: usize, part: &Part) -> bool {
        part.adopts.is_empty() || self.partitions[number].as_ref().is_some_and(|reachable| !reachable.units.is_empty())
    }

    pub fn view(&self, context: &Context, number: usize) -> DebugView {
        let Some(reachable) = &self.partitions[number] else { return DebugView::default() };
        let mut substitutes: FxHashMap<MdId, MdId> = reachable.subprograms.iter().copied().collect();
        let mut chosen = reachable.definitions.clone();
        for &(id, _) in &reachable.types {
            let Some(node) = context.node(id) else { continue };
            let key = type_key(context, id, node);
            let own = *chosen.entry(key).or_insert_with(|| match reachable.borrowed.get(&key) {
                Some(&stub) if !reachable.scopes.contains(&key) => stub,
                _ => context.add_node(declaration(node)),
            });
            substitutes.insert(id, own);
        }
        let nothing = UnitContents::default();
        let mut constant_statics = Vec::new();
        for &unit in &reachable.units {
            let contents = reachable.contents.get(&unit).unwrap_or(&nothing);
            constant_statics.extend(contents.variables.iter().filter(|&&it| is_constant_static(context, it)));
            if let Some(copy) = trimmed_unit(context, unit, contents, &substitutes) {
                substitutes.insert(unit, context.add_node(copy));
            }
        }
        let imported_statics = reachable.imported_statics.clone();
        DebugView { units: sharing::all_units(context, reachable), substitutes, constant_statics, imported_statics }
    }
}

fn is_constant_static(context: &Context, expression: MdId) -> bool {
    let variable = variable_of(context, expression).and_then(|variable| context.node(variable));
    let is_in_function = variable.is_some_and(|variable| enclosing_function(context, variable).is_some());
    is_in_function && values::is_whole_constant(context, expression)
}

fn trimmed_unit(context: &Context, unit: MdId, contents: &UnitContents, types: &FxHashMap<MdId, MdId>) -> Option<Node> {
    let mut copy = context.node(unit)?.clone();
    let mut enums = Vec::new();
    let mut retained = Vec::new();
    let mut imports = Vec::new();
    if contents.is_owner {
        let is_stub = |ty| types.get(&ty).is_some_and(|&own| context.node_of_kind(own, NodeKind::BasicType).is_some());
        enums.extend(list(context, unit, field::UNIT_ENUMS).filter(|&ty| !is_stub(ty)));
        retained.extend(list(context, unit, field::UNIT_RETAINED_TYPES));
        imports.extend(list(context, unit, field::UNIT_IMPORTS));
    } else {
        imports.extend(namespace_imports(context, unit));
        copy.set_reference(field::UNIT_MACROS, None);
    }
    if !contents.has_names_unit {
        retained.extend(&contents.types);
    }
    if let Some(stub) = contents.last_names {
        imports.push(sharing::import(context, unit, stub));
    }
    set_list(context, &mut copy, field::UNIT_ENUMS, enums);
    set_list(context, &mut copy, field::UNIT_RETAINED_TYPES, retained);
    set_list(context, &mut copy, field::UNIT_GLOBALS, contents.variables.clone());
    set_list(context, &mut copy, field::UNIT_IMPORTS, imports);
    Some(copy)
}
