//! New functions made from old ones: clones, and parts that are split off.
//!
//! A transform on the parent makes the new function's definition, so it is memoized like any other. The engine then gives
//! it debug info of its own, as no two functions may share a subprogram. Every caller that inlines it shares the new scopes,
//! so they get fingerprints from its identity: by their contents alone, two clones' scopes would pass for the same.

use super::definition::Definition;
use super::program::Program;
use super::query::{Revision, Transform};
use super::view::View;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Attr, Context, GlobalId, Linkage, Location, MdId, Name, Node, NodeKind, UnnamedAddr, Value, Visibility, field,
};
use ingot_bitcode::stable::{Decoder, Encodable, Encoder, Fingerprint};
use rustc_hash::FxHashMap;

/// What [`Program::derive`] has made, for [`Program::add_function`].
pub struct NewFunction {
    parent: GlobalId,
    revision: Revision,
}

impl Program<'_> {
    /// Makes a new function from what a transform does to a copy of `parent`, and leaves the program as it is. It gives
    /// `None` as well if the parent's code must exist only once.
    pub(crate) fn derive<Q: Transform>(&self, parent: GlobalId, query: Q) -> Option<(NewFunction, Q::Report)> {
        let (revision, report) = self.transform(parent, Derive(query))?;
        Some((NewFunction { parent, revision }, report))
    }

    /// Adds a local function named `PARENT.suffix`, with its parent's calling convention and section.
    pub(crate) fn add_function(&mut self, NewFunction { parent, revision }: NewFunction, suffix: &str) -> GlobalId {
        let mut global = self.lazy_copy(parent);
        revision.apply(&mut global);
        global.name = self.context.name([self.name(parent), b".", suffix.as_bytes()].concat());
        global.linkage = Linkage::Internal;
        global.visibility = Visibility::Default;
        global.dll_storage = 0;
        global.unnamed_addr = UnnamedAddr::Global;
        global.comdat = None;
        // These are about the parent's address and its number of calls.
        global.attachments.clear();
        if let Some(function) = global.function_mut() {
            function.body = Some(revision.body);
            function.prefix = None;
            function.prologue = None;
        }
        let new_signature = self.facts(parent).new_signature || global.value_type != self.interface(parent).value_type;
        let is_confined = self.facts(parent).is_confined;
        let id = self.add_lazily(global, parent);
        let facts = self.facts_mut(id);
        facts.modified = true;
        facts.new_signature = new_signature;
        facts.is_confined = is_confined;
        if let Some((revision, ())) = self.transform(id, RenewDebugInfo { contents: self.body_fingerprint(id) }) {
            self.install(id, revision);
        }
        id
    }
}

struct Derive<Q>(Q);

impl<Q: Encodable> Encodable for Derive<Q> {
    fn write(&self, out: &mut Encoder<'_>) {
        self.0.write(out);
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        input.get().map(Self)
    }
}

impl<Q: Transform> Transform for Derive<Q> {
    type Report = Q::Report;
    const DEPENDS_ON_ID_ORDER: bool = Q::DEPENDS_ON_ID_ORDER;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<Q::Report> {
        if !can_be_copied(view, id)? {
            return None;
        }
        self.0.run(view, id, function)
    }
}

/// Assembly may define names or need its file's locals, and the address of a block belongs to one function. Prologue
/// data is code that no transform can see.
fn can_be_copied(view: &View<'_>, id: GlobalId) -> Option<bool> {
    let code = view.code(id)?;
    let is_unique = code.calls.iter().any(|&call| view.call_has(&code.body, call, Attr::NoDuplicate));
    let is_bound = view.facts(id).pinned || view.interface(id).function()?.prologue.is_some();
    Some(view.is_transparent(id) && view.summary(id)?.labels.is_empty() && !is_bound && !is_unique)
}

struct RenewDebugInfo {
    /// The fingerprint of the body, which covers all that is copied. `None` without a cache.
    contents: Option<Fingerprint>,
}

encodable!(struct RenewDebugInfo { contents });

impl Transform for RenewDebugInfo {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let shared = renew_debug_info(view.context, function)?;
        if let (Some(fingerprints), Some(contents)) = (view.fingerprints(), self.contents) {
            fingerprints.name_nodes(view.context, &shared, fingerprints.of_global(id), contents);
        }
        Some(())
    }
}

/// Copies a function's subprogram and all that lies within it: scopes, variables, labels and locations. Returns the new
/// distinct nodes that inlining does not copy.
fn renew_debug_info(context: &Context, function: &mut Definition) -> Option<Vec<MdId>> {
    let old = function.subprogram?;
    let mut subprogram = context.node(old)?.clone();
    let new = context.reserve_node();
    let mut copier = Copier { context, copies: FxHashMap::from_iter([(old, new)]), shared: vec![new] };
    if let Some(retained) = subprogram.reference(field::SUBPROGRAM_RETAINED_NODES) {
        // Local types and imports stay with the parent.
        let copies =
            context.tuple_operands(retained).filter_map(|node| Some(copier.copy(node)).filter(|&it| it != node));
        subprogram.set_reference(field::SUBPROGRAM_RETAINED_NODES, Some(context.tuple(copies.collect::<Vec<_>>())));
    }
    context.fill_node(new, subprogram);
    function.subprogram = Some(new);
    let body = function.body_mut();
    let mut locations = FxHashMap::default();
    for id in body.inst_ids().collect::<Vec<_>>() {
        if let Some(at) = body[id].location {
            let copy = *locations.entry(at).or_insert_with(|| {
                let scope = copier.copy(body[at].scope);
                let inlined_at = body[at].inlined_at.map(|call| copier.copy(call));
                body.add_location(Location { scope, inlined_at, ..body[at] })
            });
            body[id].location = Some(copy);
        }
        if body[id].op.is_debug() {
            for operand in body.operands_mut(id) {
                if let Value::Metadata(node) = operand {
                    *node = copier.copy(*node);
                }
            }
        }
        if let Some(node) = body.attachment(id, Name::ASSIGN_ID) {
            body.set_attachment(id, Name::ASSIGN_ID, Some(copier.copy(node)));
        }
        if let Some(node) = body.attachment(id, Name::LOOP) {
            body.set_attachment(id, Name::LOOP, Some(copier.copy_loop_id(node)));
        }
    }
    Some(copier.shared)
}

struct Copier<'a> {
    context: &'a Context,
    copies: FxHashMap<MdId, MdId>,
    shared: Vec<MdId>,
}

impl Copier<'_> {
    /// A node that does not lie within the subprogram stands for itself.
    fn copy(&mut self, id: MdId) -> MdId {
        if let Some(&known) = self.copies.get(&id) {
            return known;
        }
        let Some(old) = self.context.node(id) else { return id };
        let links: &[usize] = match old.kind {
            NodeKind::Location => &[field::LOCATION_SCOPE, field::LOCATION_INLINED_AT],
            NodeKind::LexicalBlock | NodeKind::LexicalBlockFile | NodeKind::LocalVariable | NodeKind::Label => {
                &[field::SCOPE]
            }
            _ => &[],
        };
        let mut new: Node = old.clone();
        for &link in links {
            new.set_reference(link, old.reference(link).map(|outer| self.copy(outer)));
        }
        let copy = if new != *old || old.kind == NodeKind::AssignId { self.context.add_node(new) } else { id };
        if copy != id && old.distinct && !matches!(old.kind, NodeKind::Location | NodeKind::AssignId) {
            self.shared.push(copy);
        }
        self.copies.insert(id, copy);
        copy
    }

    /// A loop's id holds the locations where it starts and ends.
    fn copy_loop_id(&mut self, id: MdId) -> MdId {
        if let Some(&known) = self.copies.get(&id) {
            return known;
        }
        let context = self.context;
        let rest: Vec<MdId> = context.tuple_operands(id).skip(1).map(|operand| self.copy(operand)).collect();
        let copy = context.self_referential_tuple(&rest);
        self.copies.insert(id, copy);
        copy
    }
}
