//! Gives each partition the debug info that it needs, and little more.
//!
//! Debug metadata is one graph per module, and a partition would repeat all that it reaches. So each gets a copy
//! of its compile units whose lists are trimmed, and a C++ class is described in full only by the first partition
//! that reaches it; the others declare it, and debuggers find the definition by name.

use super::claims::{Claim, Claims};
use super::plan::{Part, Plan};
use crate::program::Program;
use ingot_bitcode::ir::{Context, MdId, Name, Node, NodeKind, field};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;

const CLASS_TAGS: [u64; 3] = [0x02, 0x13, 0x17];
const IMPORTED_MODULE_TAG: u64 = 0x3A;
const FORWARD_DECLARATION: u64 = 1 << 2;
const FULL_DEBUG: u64 = 1;
const NO_CALL: u64 = 3;

pub struct DebugPlan {
    /// `None` for a partition that need not be built.
    reaches: Vec<Option<Reach>>,
    claims: Claims,
}

/// For each module, the compile unit that lists each variable expression.
type Owners = [OnceLock<FxHashMap<MdId, MdId>>];

/// What one partition's debug info leads to.
#[derive(Default)]
struct Reach {
    seen: FxHashSet<MdId>,
    units: Vec<MdId>,
    /// The units that it is the first to reach, and whose lists it carries.
    home_units: Vec<MdId>,
    claims: Vec<Claim>,
    /// Types with an identifier, which the walk does not enter by itself.
    named_types: Vec<MdId>,
    /// The definition that it keeps for each identifier.
    definitions: FxHashMap<MdId, MdId>,
    variables: Vec<MdId>,
    /// The subprograms of functions that no longer have their source's signature.
    trimmed: Vec<MdId>,
}

/// The identifier of a type that all modules describe alike: one that is not local to a function.
fn identifier(context: &Context, node: &Node) -> Option<MdId> {
    let identifier = node.reference(field::COMPOSITE_IDENTIFIER).filter(|_| node.kind == NodeKind::CompositeType)?;
    let mut scope = node.reference(field::TYPE_SCOPE);
    for _ in 0..64 {
        let Some(outer) = scope.and_then(|scope| context.node(scope)) else { return Some(identifier) };
        scope = match outer.kind {
            NodeKind::CompositeType => outer.reference(field::TYPE_SCOPE),
            NodeKind::Subprogram | NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => return None,
            _ => None,
        };
    }
    None
}

fn is_cxx_class(context: &Context, node: &Node) -> bool {
    CLASS_TAGS.contains(&node.number(field::TYPE_TAG))
        && node.reference(field::TYPE_NAME).is_some()
        && node
            .reference(field::COMPOSITE_IDENTIFIER)
            .and_then(|name| context.metadata_text(name))
            .is_some_and(|name| name.starts_with(b"_ZTS"))
}

fn is_definition(node: &Node) -> bool {
    node.number(field::TYPE_FLAGS) & FORWARD_DECLARATION == 0
}

fn list(context: &Context, unit: MdId, field: usize) -> impl Iterator<Item = MdId> {
    context.node(unit).and_then(|unit| unit.reference(field)).into_iter().flat_map(|list| context.tuple_operands(list))
}

/// `using namespace` decides how a debugger looks up names in every function of the unit.
fn namespace_imports(context: &Context, unit: MdId) -> impl Iterator<Item = MdId> {
    list(context, unit, field::UNIT_IMPORTS)
        .filter(|&import| context.node(import).is_some_and(|node| node.number(field::TYPE_TAG) == IMPORTED_MODULE_TAG))
}

impl Reach {
    fn of(program: &Program<'_>, part: &Part, owners: &Owners) -> Self {
        let (context, mut reach) = (program.context, Self::default());
        let owner = |module: u32, variable: MdId| {
            let units = program.compile_units(module).iter();
            let listed = units.flat_map(|&unit| list(context, unit, field::UNIT_GLOBALS).map(move |it| (it, unit)));
            owners[module as usize].get_or_init(|| listed.collect()).get(&variable).copied()
        };
        for (global, facts) in part.definitions.iter().map(|&id| (program.whole(id), program.facts(id))) {
            reach.trimmed.extend(global.attachment(Name::DBG).filter(|_| facts.new_signature));
            for &(_, node) in global.attachments.iter().filter(|(kind, _)| *kind == Name::DBG) {
                reach.variables.extend(global.variable().map(|_| node));
                let unit = global.variable().and_then(|_| owner(facts.origin.0, node));
                unit.into_iter().chain([node]).for_each(|root| reach.walk(context, root));
            }
            // A `nodebug` function has no subprogram, but keeps the locations of what its compiler inlined.
            let Some(body) = global.body().filter(|body| !body.locations().is_empty()) else { continue };
            for id in body.inst_ids() {
                let location =
                    body[id].location.into_iter().flat_map(|at| [Some(body[at].scope), body[at].inlined_at]).flatten();
                let attached =
                    [Name::LOOP, Name::HEAP_ALLOC_SITE].into_iter().filter_map(|kind| body.attachment(id, kind));
                location
                    .chain(attached)
                    .chain(body.operands(id).iter().filter_map(|value| value.as_metadata()))
                    .for_each(|root| reach.walk(context, root));
            }
        }
        if !reach.units.is_empty() {
            let declarations = part.imports.iter().filter(|&&id| !program[id].is_definition());
            declarations
                .filter_map(|&id| program.whole(id).attachment(Name::DBG))
                .for_each(|root| reach.walk(context, root));
        }
        reach
    }

    /// Follows the lists and the classes that no earlier partition has claimed.
    fn claim(&mut self, program: &Program<'_>, claims: &mut Claims) {
        let (context, mut units_done, mut types_done) = (program.context, 0, 0);
        loop {
            if let Some(&unit) = self.units.get(units_done) {
                units_done += 1;
                if claims.ask_for_unit(program, unit, &mut self.claims) {
                    self.home_units.push(unit);
                    let lists = [field::UNIT_ENUMS, field::UNIT_RETAINED_TYPES, field::UNIT_IMPORTS];
                    let listed = lists.into_iter().flat_map(|at| list(context, unit, at));
                    // Constants, and variables that were optimized away.
                    let is_attached = claims.is_attached(program, unit);
                    let loose = list(context, unit, field::UNIT_GLOBALS).filter(|variable| !is_attached(variable));
                    self.walk_all(context, listed.chain(loose).collect());
                }
            } else if let Some((id, node)) =
                self.named_types.get(types_done).and_then(|&id| Some((id, context.node(id)?)))
            {
                types_done += 1;
                let Some(name) = identifier(context, node).filter(|name| !self.definitions.contains_key(name)) else {
                    continue;
                };
                if is_definition(node)
                    && (!is_cxx_class(context, node) || claims.ask_for_class(program, name, &mut self.claims))
                {
                    self.definitions.insert(name, id);
                    self.walk_all(context, node.references().collect());
                } else {
                    self.walk_all(context, declaration(node).references().collect());
                }
            } else {
                break;
            }
        }
        self.seen = FxHashSet::default();
    }

    fn walk(&mut self, context: &Context, root: MdId) {
        if !self.seen.contains(&root) {
            self.walk_all(context, vec![root]);
        }
    }

    fn walk_all(&mut self, context: &Context, mut pending: Vec<MdId>) {
        while let Some(id) = pending.pop() {
            match context.node(id).filter(|_| self.seen.insert(id)) {
                Some(node) if node.kind == NodeKind::CompileUnit => {
                    self.units.push(id);
                    pending.extend(namespace_imports(context, id));
                }
                Some(node) if identifier(context, node).is_some() => self.named_types.push(id),
                Some(node) => pending.extend(node.references()),
                None => {}
            }
        }
    }
}

impl DebugPlan {
    /// `cached` has, for each partition whose object the cache holds, the claims with which that was built.
    pub fn new(program: &Program<'_>, plan: &Plan, cached: &[Option<&[Claim]>]) -> Self {
        let owners = vec![OnceLock::new(); program.sources.len()];
        let parts = plan.parts.par_iter().zip(cached);
        let reaches = parts.map(|(part, cached)| cached.is_none().then(|| Reach::of(program, part, &owners)));
        let mut debug = Self { reaches: reaches.collect(), claims: Claims::new(program) };
        for ((reach, part), cached) in debug.reaches.iter_mut().zip(&plan.parts).zip(cached) {
            if !cached.is_some_and(|claims| debug.claims.repeat(claims)) {
                reach.get_or_insert_with(|| Reach::of(program, part, &owners)).claim(program, &mut debug.claims);
            }
        }
        debug
    }

    /// `None` if the partition's cached object has the right debug info.
    pub fn claims_of(&self, number: usize) -> Option<&[Claim]> {
        self.reaches[number].as_ref().map(|reach| &reach.claims[..])
    }

    /// A partition's compile units, and the nodes that it has its own versions of.
    pub fn view(&self, program: &Program<'_>, number: usize) -> (Vec<MdId>, FxHashMap<MdId, MdId>) {
        let (context, Some(reach)) = (program.context, &self.reaches[number]) else { return Default::default() };
        let (mut substitutes, mut chosen) = (FxHashMap::default(), reach.definitions.clone());
        let mut classes = Vec::new();
        for (id, node) in reach.named_types.iter().filter_map(|&id| Some((id, context.node(id)?))) {
            let Some(name) = identifier(context, node) else { continue };
            let own = *chosen.entry(name).or_insert_with(|| context.add_node(declaration(node)));
            substitutes.insert(id, own);
            classes.extend((own == id && is_definition(node) && is_cxx_class(context, node)).then_some(id));
        }
        let variables: FxHashSet<MdId> = reach.variables.iter().copied().collect();
        for (unit, node) in reach.units.iter().filter_map(|&unit| Some((unit, context.node(unit)?))) {
            let (is_home, mut copy) = (reach.home_units.contains(&unit), node.clone());
            let is_attached = self.claims.is_attached(program, unit);
            let mut set =
                |at, members: Vec<MdId>| copy.set_reference(at, (!members.is_empty()).then(|| context.tuple(members)));
            let at_home = |at| list(context, unit, at).filter(move |_| is_home);
            let is_here = |variable: &MdId| variables.contains(variable) || is_home && !is_attached(variable);
            // Other partitions rely on these definitions, even if no code here ends up needing them.
            let retained =
                if node.number(field::UNIT_EMISSION) == FULL_DEBUG { std::mem::take(&mut classes) } else { Vec::new() };
            set(field::UNIT_GLOBALS, list(context, unit, field::UNIT_GLOBALS).filter(is_here).collect());
            set(field::UNIT_RETAINED_TYPES, at_home(field::UNIT_RETAINED_TYPES).chain(retained).collect());
            if !is_home {
                set(field::UNIT_IMPORTS, namespace_imports(context, unit).collect());
                set(field::UNIT_ENUMS, Vec::new());
                set(field::UNIT_MACROS, Vec::new());
            }
            substitutes.insert(unit, context.add_node(copy));
        }
        substitutes.extend(reach.trimmed.iter().filter_map(|&id| Some((id, uncallable(context, id)?))));
        (reach.units.clone(), substitutes)
    }
}

fn declaration(definition: &Node) -> Node {
    let mut node = definition.clone();
    if is_definition(definition) {
        node.distinct = false;
        node.set_number(field::TYPE_FLAGS, node.number(field::TYPE_FLAGS) | FORWARD_DECLARATION);
        let contents = [field::COMPOSITE_ELEMENTS, field::COMPOSITE_VTABLE_HOLDER, field::COMPOSITE_DISCRIMINATOR];
        contents.into_iter().for_each(|at| node.set_reference(at, None));
    }
    node
}

/// A copy of a subprogram that tells debuggers neither to call it nor to show its result.
fn uncallable(context: &Context, subprogram: MdId) -> Option<MdId> {
    let mut subprogram = context.node(subprogram)?.clone();
    let mut signature = context.node(subprogram.reference(field::SUBPROGRAM_TYPE)?)?.clone();
    signature.set_number(field::SUBROUTINE_CONVENTION, NO_CALL);
    subprogram.set_reference(field::SUBPROGRAM_TYPE, Some(context.add_node(signature)));
    Some(context.add_node(subprogram))
}
