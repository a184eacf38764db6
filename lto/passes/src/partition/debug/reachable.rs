//! Finds the debug info that one partition leads to.
//!
//! The walk has two halves. The first runs on all cores, from the partition's code and data, and stops at whatever
//! another partition might carry: the lists of compile units, and types. The second runs for one partition after
//! another, claims each of those, and goes on into the ones that it gets.
//!
//! Claims are granted in the order of the partitions, so each type has exactly one owner whatever the threads do. The
//! owner retains the type even if its own code ceases to need it, so what the others point at is always there.

use super::claims::{Claim, Claims};
use super::nodes::{
    self, declaration, enclosing_function, fingerprint, identifier, is_definition, list, namespace_imports, variable_of,
};
use super::stubs::{self, Stub};
use super::variables::Variables;
use crate::engine::Program;
use crate::partition::manifest::{Manifest, Purpose};
use crate::partition::target::is_plain_elf;
use ingot_bitcode::ir::{Body, Context, GlobalId, MdId, Name, Node, NodeKind, field};
use ingot_bitcode::stable::Fingerprint;
use rustc_hash::{FxHashMap, FxHashSet};

/// A node, and the compile unit from which the walk came to it.
type Visit = (MdId, Option<MdId>);

#[derive(Default)]
pub struct Reachable {
    shares_types: bool,
    seen: FxHashSet<MdId>,
    pub claims: Vec<Claim>,
    pub units: Vec<MdId>,
    /// The units of which it has only the loose variables.
    adopted: Vec<MdId>,
    pub contents: FxHashMap<MdId, UnitContents>,
    /// The types at which the walk has stopped.
    pub types: Vec<Visit>,
    /// The definition that it keeps for each [`type_key`].
    pub definitions: FxHashMap<MdId, MdId>,
    /// The stub for each [`type_key`] that another partition defines.
    pub borrowed: FxHashMap<MdId, MdId>,
    /// The [`type_key`] of each type in which something here is declared. A stub cannot hold that.
    pub scopes: FxHashSet<MdId>,
    /// Both are in the order of the claims that gave rise to them.
    pub stubs: Vec<MdId>,
    pub exports: Vec<MdId>,
    /// Subprograms and their lists of retained nodes, and the versions of them that it has instead.
    pub subprograms: Vec<(MdId, MdId)>,
    /// For each function that retains statics and is yet to get their descriptions: its unit, and their expressions.
    statics: Vec<(MdId, Vec<MdId>)>,
    /// The globals of other partitions that its debug info may refer to.
    imports: FxHashSet<GlobalId>,
    /// Those of them that hold a static of one of its functions, with their expressions.
    pub imported_statics: Vec<(GlobalId, MdId)>,
}

/// What a partition has of one compile unit.
#[derive(Default)]
pub struct UnitContents {
    /// It is the first to reach the unit, and carries its lists.
    pub is_owner: bool,
    pub variables: Vec<MdId>,
    /// The definitions that other partitions rely on, even if no code here ends up needing them.
    pub types: Vec<MdId>,
    /// The variables of a C unit that belong in its names unit.
    pub file_variables: Vec<MdId>,
    pub has_names_unit: bool,
    /// The stubs of the previous and the last names unit.
    pub previous_names: Option<MdId>,
    pub last_names: Option<MdId>,
}

/// What all the nodes that describe one type have in common.
pub fn type_key(context: &Context, id: MdId, node: &Node) -> MdId {
    identifier(context, node).unwrap_or(id)
}

impl Reachable {
    pub fn of(program: &Program<'_>, manifest: Manifest, purpose: Purpose, variables: &Variables) -> Self {
        let context = program.context;
        let shares_types = manifest.shares_types;
        let mut reachable = Self { shares_types, ..Self::default() };
        for member in manifest.definitions {
            let global = program.materialize_copy(member.id, member.global);
            for &(_, node) in global.attachments.iter().filter(|(kind, _)| *kind == Name::DBG) {
                if global.variable().is_some()
                    && let Some(unit) = variables.unit(program, program.origin(member.id).0, node)
                {
                    reachable.add_variable(context, unit, node);
                } else {
                    reachable.walk(context, node, None);
                }
                if member.has_new_signature
                    && let Some(copy) = nodes::uncallable(context, node)
                {
                    reachable.subprograms.push((node, copy));
                }
            }
            // A `nodebug` function has no subprogram, but keeps the locations of what its compiler inlined.
            if let Some(body) = global.body().filter(|body| !body.locations().is_empty()) {
                reachable.walk_body(context, body);
            }
        }
        // A later link would not find the storage from a declaration.
        if !reachable.statics.is_empty() && purpose == Purpose::Compile && is_plain_elf(&manifest.header.triple) {
            reachable.imports = manifest.imports.iter().map(|&(id, _)| id).collect();
        }
        if !reachable.units.is_empty() {
            for (id, import) in manifest.imports {
                let Some(subprogram) = import.attachment(Name::DBG) else { continue };
                let subprogram = program.resolve_proxy(program.origin(id), subprogram);
                if shares_types && let Some(copy) = nodes::without_prototype(context, subprogram) {
                    reachable.subprograms.push((subprogram, copy));
                    reachable.walk(context, copy, None);
                } else {
                    reachable.walk(context, subprogram, None);
                }
            }
        }
        reachable
    }

    /// Takes the loose variables of those units of a module that no partition has reached.
    pub fn adopt(&mut self, program: &Program<'_>, module: u32, variables: &Variables, claims: &mut Claims<'_>) {
        let context = program.context;
        // These may be proxies. Most are taken, and their modules stay unread.
        let listed = program.sources[module as usize].header.named(context.name("llvm.dbg.cu"));
        for (position, &unit) in listed.iter().enumerate() {
            if !self.ask_for_unit(program, unit, claims) {
                continue;
            }
            let unit = program.compile_units(module)[position];
            self.adopted.push(unit);
            for &variable in variables.loose(program, unit).iter().flat_map(|loose| &loose.at_unit_scope) {
                self.add_variable(context, unit, variable);
            }
        }
    }

    /// The second half of the walk.
    pub fn claim(&mut self, program: &Program<'_>, variables: &Variables, claims: &mut Claims<'_>) {
        let mut units_done = 0;
        let mut types_done = 0;
        loop {
            if let Some(&unit) = self.units.get(units_done) {
                units_done += 1;
                self.claim_unit(program, unit, variables, claims);
            } else if let Some((unit, retained)) = self.statics.pop() {
                self.add_statics(program, unit, &retained, variables);
            } else if let Some(&visit) = self.types.get(types_done) {
                types_done += 1;
                self.claim_type(program, visit, claims);
            } else {
                break;
            }
        }
        for unit in self.units.clone() {
            if self.shares_types && nodes::is_c(program.context, unit) && nodes::has_types(program.context, unit) {
                self.claim_names(program, unit, claims);
            }
        }
        self.seen = FxHashSet::default();
    }

    fn add_statics(&mut self, program: &Program<'_>, unit: MdId, retained: &[MdId], variables: &Variables) {
        for description in variables.loose_statics(program, unit, retained) {
            self.add_variable(program.context, unit, description);
        }
        for (id, description) in variables.live_statics(program, unit, retained) {
            if self.imports.contains(&id) {
                self.add_variable(program.context, unit, description);
                self.imported_statics.push((id, description));
            }
        }
    }

    fn ask_for_unit(&mut self, program: &Program<'_>, unit: MdId, claims: &mut Claims<'_>) -> bool {
        claims.ask(Claim::Unit(fingerprint(program, unit), false, Fingerprint::default()), &mut self.claims)
    }

    fn claim_unit(&mut self, program: &Program<'_>, unit: MdId, variables: &Variables, claims: &mut Claims<'_>) {
        let context = program.context;
        if self.adopted.contains(&unit) {
            return;
        }
        let is_owner = self.ask_for_unit(program, unit, claims);
        self.contents.entry(unit).or_default().is_owner = is_owner;
        if is_owner {
            for at in [field::UNIT_ENUMS, field::UNIT_RETAINED_TYPES, field::UNIT_IMPORTS] {
                for listed in list(context, unit, at) {
                    self.walk(context, listed, Some(unit));
                }
            }
        }
        let Some(loose) = variables.loose(program, unit) else { return };
        if is_owner {
            for &variable in &loose.at_unit_scope {
                self.add_variable(context, unit, variable);
            }
        }
        for &(anchor, variable) in &loose.anchored {
            if self.seen.contains(&anchor) {
                self.add_variable(context, unit, variable);
            }
        }
    }

    fn claim_type(&mut self, program: &Program<'_>, (id, unit): Visit, claims: &mut Claims<'_>) {
        let context = program.context;
        let Some(node) = context.node(id) else { return };
        let key = type_key(context, id, node);
        if self.definitions.contains_key(&key) {
            return;
        }
        if !is_definition(node) {
            return self.enter(context, node, unit);
        }
        let owner = unit.into_iter().chain(self.units.iter().copied()).find(|&unit| nodes::has_types(context, unit));
        if key != id && nodes::is_cxx_class(context, node) {
            if !claims.ask(Claim::Class(fingerprint(program, key), false), &mut self.claims) {
                return self.enter(context, &declaration(node), unit);
            }
            self.retain(owner, id);
        } else if self.shares_types && owner.is_some() && nodes::is_sharable(context, node) {
            // Two C++ files may give one name to different enums. Rust's identifiers are unique.
            let identity =
                fingerprint(program, if nodes::is_cxx_identifier(context, key) { id } else { key }).with(b"type");
            if !self.borrowed.contains_key(&key) {
                if claims.ask(Claim::Type(identity, false), &mut self.claims) {
                    self.exports.push(id);
                    self.retain(owner, id);
                } else {
                    let stub = self.add_stub(context, Stub::Type(id));
                    self.borrowed.insert(key, stub);
                }
            }
            if self.borrowed.contains_key(&key) && !self.scopes.contains(&key) {
                return;
            }
        }
        self.definitions.insert(key, id);
        self.enter(context, node, unit);
    }

    fn claim_names(&mut self, program: &Program<'_>, unit: MdId, claims: &mut Claims<'_>) {
        let context = program.context;
        let mut contents = self.contents.remove(&unit).unwrap_or_default();
        let has_file_scope = |&expression: &MdId| {
            let variable = variable_of(context, expression).and_then(|variable| context.node(variable));
            variable.is_some_and(|variable| {
                variable.reference(field::GLOBAL_VARIABLE_NAME).is_some()
                    && enclosing_function(context, variable).is_none()
            })
        };
        (contents.file_variables, contents.variables) = contents.variables.into_iter().partition(has_file_scope);
        contents.has_names_unit = !contents.types.is_empty() || !contents.file_variables.is_empty();
        let claim = Claim::Names(fingerprint(program, unit), false, contents.has_names_unit);
        let has_earlier = !claims.ask(claim, &mut self.claims);
        if has_earlier {
            contents.previous_names = Some(self.add_stub(context, Stub::Unit));
        }
        if has_earlier || contents.has_names_unit {
            contents.last_names = Some(self.add_stub(context, Stub::Unit));
        }
        self.contents.insert(unit, contents);
    }

    fn add_stub(&mut self, context: &Context, stub: Stub) -> MdId {
        let node = stubs::stub(context, stub);
        self.stubs.push(node);
        node
    }

    fn retain(&mut self, unit: Option<MdId>, ty: MdId) {
        if let Some(unit) = unit {
            self.contents.entry(unit).or_default().types.push(ty);
        }
    }

    fn add_variable(&mut self, context: &Context, unit: MdId, description: MdId) {
        self.contents.entry(unit).or_default().variables.push(description);
        self.walk(context, unit, None);
        self.walk(context, description, Some(unit));
    }

    fn walk_body(&mut self, context: &Context, body: &Body) {
        for id in body.inst_ids() {
            if let Some(at) = body[id].location {
                self.walk(context, body[at].scope, None);
                if let Some(caller) = body[at].inlined_at {
                    self.walk(context, caller, None);
                }
            }
            let attached = [Name::LOOP, Name::HEAP_ALLOC_SITE, Name::CALL_TARGET]
                .into_iter()
                .filter_map(|kind| body.attachment(id, kind));
            for root in attached.chain(body.operands(id).iter().filter_map(|value| value.as_metadata())) {
                self.walk(context, root, None);
            }
        }
    }

    fn walk(&mut self, context: &Context, root: MdId, unit: Option<MdId>) {
        if !self.seen.contains(&root) {
            self.walk_all(context, vec![(root, unit)]);
        }
    }

    fn enter(&mut self, context: &Context, node: &Node, unit: Option<MdId>) {
        self.require_scope(context, node, unit);
        self.walk_all(context, node.references().map(|id| (id, unit)).collect());
    }

    fn walk_all(&mut self, context: &Context, mut pending: Vec<Visit>) {
        while let Some((id, unit)) = pending.pop() {
            let Some(node) = context.node(id) else { continue };
            if !self.seen.insert(id) {
                continue;
            }
            if node.kind == NodeKind::CompileUnit {
                self.units.push(id);
                pending.extend(namespace_imports(context, id).map(|import| (import, Some(id))));
            } else if self.stops_at(context, node) {
                self.types.push((id, unit));
            } else {
                let unit = own_unit(context, node).or(unit);
                self.require_scope(context, node, unit);
                let kept = self.set_statics_aside(context, node);
                pending.extend(node.references().chain(kept).map(|id| (id, unit)));
            }
        }
    }

    /// A function's retained nodes without its statics, if it has any. LLVM would call each "optimized out" whose storage
    /// is in another partition.
    fn set_statics_aside(&mut self, context: &Context, node: &Node) -> Option<MdId> {
        if node.kind != NodeKind::Subprogram {
            return None;
        }
        let retained = node.reference(field::SUBPROGRAM_RETAINED_NODES)?;
        let unit = node.reference(field::SUBPROGRAM_UNIT)?;
        let is_static = |&id: &MdId| variable_of(context, id).is_some();
        if !context.tuple_operands(retained).any(|id| is_static(&id)) || !self.seen.insert(retained) {
            return None;
        }
        let (statics, others): (Vec<MdId>, Vec<MdId>) = context.tuple_operands(retained).partition(is_static);
        let kept = context.tuple(others);
        self.subprograms.push((retained, kept));
        self.statics.push((unit, statics));
        Some(kept)
    }

    fn stops_at(&self, context: &Context, node: &Node) -> bool {
        identifier(context, node).is_some() || self.shares_types && nodes::is_sharable(context, node)
    }

    /// If the node is declared inside a type, no stub will do for that. One may have been chosen already, so the type
    /// gets another turn.
    fn require_scope(&mut self, context: &Context, node: &Node, unit: Option<MdId>) {
        if self.shares_types
            && let Some(scope) = nodes::scope(node)
            && let Some(outer) = context.node_of_kind(scope, NodeKind::CompositeType)
        {
            let key = type_key(context, scope, outer);
            if self.scopes.insert(key) && self.borrowed.contains_key(&key) {
                self.types.push((scope, unit));
            }
        }
    }
}

/// The compile unit of a function, or of a function's variable.
fn own_unit(context: &Context, node: &Node) -> Option<MdId> {
    match node.kind {
        NodeKind::Subprogram => node.reference(field::SUBPROGRAM_UNIT),
        NodeKind::LocalVariable => context.node(enclosing_function(context, node)?)?.reference(field::SUBPROGRAM_UNIT),
        _ => None,
    }
}
