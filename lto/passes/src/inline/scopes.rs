//! Alias scopes of inlined code.
//!
//! A scope says something about one activation of a function, so each copy gets scopes of its own. A `noalias`
//! parameter says as much, and would be lost with the call, so it becomes a scope too. An access is in the scopes of
//! its pointers' parameters if it is based on nothing else. It stays out of a parameter's scope if it cannot be based
//! on that parameter, not even through a copy that has escaped. Every access also takes the scopes of the call.

use crate::analysis::{Memory, Provenance, call_memory, is_captured_by};
use crate::engine::{Definition, View};
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Attr, BlockId, Body, Cfg, Context, InstId, MdId, Name, Op, Slot, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const KINDS: [Name; 2] = [Name::ALIAS_SCOPE, Name::NO_ALIAS];
/// LLVM's alias queries slow down with the length of a list, and dropping a scope only loses information.
const MAX_NO_ALIAS_SCOPES: usize = 32;

/// Declarations of new scopes go at the end of `block`, where the call was. `copies` has the new id of each of the
/// callee's instructions.
pub fn add_scopes(
    view: &View<'_>,
    body: &mut Body,
    block: BlockId,
    site: InstId,
    callee: &Definition,
    copies: &[Option<InstId>],
) {
    let context = view.context;
    let source = &*callee.body;
    let parameters = Parameters::new(view, callee, source);
    for &(_, scope) in parameters.iter().flat_map(|parameters| &parameters.scopes) {
        let list = Value::Metadata(context.tuple([scope]));
        let declaration = view.declared.scope_declaration.call(body, &[list], body[site].location);
        body[block].insts.push(declaration);
    }
    let of_site = KINDS.map(|kind| body.attachment(site, kind));
    let mut cloner = ScopeCloner { context, clones: FxHashMap::default() };
    for old in source.inst_ids() {
        let Some(new) = copies[old.index()] else { continue };
        if view.intrinsic(source, old) == Some(Intrinsic::ScopeDeclaration)
            && let &[_, Value::Metadata(list)] = source.operands(old)
        {
            body.operands_mut(new)[1] = Value::Metadata(context.tuple(cloner.list(Some(list))));
            continue;
        }
        let accessed = accessed_pointers(view, source, old);
        let added = match (&parameters, &accessed) {
            (Some(parameters), Some(accessed)) => parameters.classify(view, accessed),
            _ => Default::default(),
        };
        for (at, kind) in KINDS.into_iter().enumerate() {
            let mut scopes = cloner.list(source.attachment(old, kind));
            scopes.extend_from_slice(&added[at]);
            if accessed.is_some()
                && let Some(list) = of_site[at]
            {
                scopes.extend(context.tuple_operands(list));
            }
            if kind == Name::NO_ALIAS {
                scopes.truncate(MAX_NO_ALIAS_SCOPES);
            }
            body.set_attachment(new, kind, (!scopes.is_empty()).then(|| context.tuple(scopes)));
        }
    }
}

struct ScopeCloner<'a> {
    context: &'a Context,
    clones: FxHashMap<MdId, MdId>,
}

impl ScopeCloner<'_> {
    fn list(&mut self, list: Option<MdId>) -> Vec<MdId> {
        let context = self.context;
        let Some(list) = list else { return Vec::new() };
        context.tuple_operands(list).map(|scope| self.scope(scope)).collect()
    }

    fn scope(&mut self, scope: MdId) -> MdId {
        let context = self.context;
        if let Some(&known) = self.clones.get(&scope) {
            return known;
        }
        let domain = context.tuple_operands(scope).nth(1).unwrap_or(scope);
        let domain = *self.clones.entry(domain).or_insert_with(|| context.self_referential_tuple(&[]));
        *self.clones.entry(scope).or_insert(context.self_referential_tuple(&[domain]))
    }
}

struct Accessed {
    pointers: SmallVec<[Value; 2]>,
    /// It may also touch memory that it finds by itself.
    anything_else: bool,
}

/// `None` if the instruction touches no memory that scopes could speak of.
fn accessed_pointers(view: &View<'_>, body: &Body, id: InstId) -> Option<Accessed> {
    let context = view.context;
    match body[id].op {
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
            Some(Accessed { pointers: body.operands(id)[..1].into(), anything_else: false })
        }
        Op::Call(_) | Op::Invoke(_) if !view.intrinsic(body, id).is_some_and(Intrinsic::is_hint) => {
            let memory = call_memory(view, body, id);
            let is_pointer = |&value: &Value| {
                matches!(context.ty(context.scalar_type(body.type_of(context, value))), Type::Pointer(_))
            };
            let pointers = body.arguments(id).iter().copied().filter(is_pointer).collect();
            let anything_else = memory.without_arguments() != Memory::NONE;
            (memory != Memory::NONE).then_some(Accessed { pointers, anything_else })
        }
        _ => None,
    }
}

/// The callee's `noalias` parameters.
struct Parameters {
    scopes: Vec<(Provenance, MdId)>,
    provenance: Vec<Provenance>,
    /// The parameters that a pointer of unknown origin may be based on.
    escaped: Provenance,
}

impl Parameters {
    fn new(view: &View<'_>, callee: &Definition, body: &Body) -> Option<Self> {
        let context = view.context;
        let count = (body.parameters.len() as u32).min(Provenance::DISTINCT_PARAMETERS);
        let is_restricted = |&index: &u32| {
            let attributes = context.attributes(callee.attributes, Slot::Parameter(index));
            attributes.has(Attr::NoAlias) && !attributes.has(Attr::ByVal)
        };
        let restricted: Vec<u32> = (0..count).filter(is_restricted).collect();
        // Scopes only ever separate two accesses of the same copy.
        let mut accesses = body.inst_ids().filter(|&id| accessed_pointers(view, body, id).is_some());
        if restricted.is_empty() || accesses.nth(1).is_none() {
            return None;
        }
        let provenance = Provenance::compute(view, body, &Cfg::new(body));
        let mut escaped = Provenance::NONE;
        for id in
            body.inst_ids().filter(|&id| !body[id].op.is_debug() && Provenance::forwarded(view, body, id).is_none())
        {
            for (position, &operand) in body.operands(id).iter().enumerate() {
                let stays = match (body[id].op, position) {
                    (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, 0)
                    | (Op::Compare(..) | Op::Ret, _) => true,
                    (Op::Call(_) | Op::Invoke(_), 1..) => {
                        position <= body.arguments(id).len() && !is_captured_by(view, body, id, position - 1)
                    }
                    _ => false,
                };
                if !stays {
                    escaped = escaped.union(Provenance::of(view, &provenance, operand));
                }
            }
        }
        let domain = context.self_referential_tuple(&[]);
        let scopes = restricted
            .into_iter()
            .map(|index| (Provenance::parameter(index), context.self_referential_tuple(&[domain])));
        Some(Self { scopes: scopes.collect(), provenance, escaped })
    }

    /// The scopes that an access lies wholly within, and those that it stays out of.
    fn classify(&self, view: &View<'_>, accessed: &Accessed) -> [SmallVec<[MdId; 4]>; 2] {
        let found = if accessed.anything_else { Provenance::UNKNOWN } else { Provenance::NONE };
        let provenance = accessed
            .pointers
            .iter()
            .fold(found, |all, &pointer| all.union(Provenance::of(view, &self.provenance, pointer)));
        let possible =
            if provenance.intersects(Provenance::UNKNOWN) { provenance.union(self.escaped) } else { provenance };
        let is_within =
            self.scopes.iter().fold(provenance, |rest, &(parameter, _)| rest.without(parameter)) == Provenance::NONE;
        let mut within = SmallVec::new();
        let mut outside = SmallVec::new();
        for &(parameter, scope) in &self.scopes {
            if is_within && provenance.intersects(parameter) {
                within.push(scope);
            }
            if !possible.intersects(parameter) {
                outside.push(scope);
            }
        }
        [within, outside]
    }
}
