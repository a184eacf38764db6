//! Alias scopes of inlined code.
//!
//! A scope says something about one activation of a function, so each copy gets scopes of its own. A `noalias`
//! parameter says as much, and would be lost with the call, so it becomes a scope too.

use crate::analysis::{Roots, call_memory, is_captured_by};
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
        let declaration =
            view.declared.scope_declaration.call(body, &[Value::Metadata(context.tuple([scope]))], body[site].location);
        body[block].insts.push(declaration);
    }
    let of_site = KINDS.map(|kind| body.attachment(site, kind));
    let mut renewer = Renewer { context, renewed: FxHashMap::default() };
    for (old, new) in source.inst_ids().filter_map(|old| Some((old, copies[old.index()]?))) {
        if let (Some(Intrinsic::ScopeDeclaration), &[_, Value::Metadata(list)]) =
            (view.intrinsic(source, old), source.operands(old))
        {
            body.operands_mut(new)[1] = Value::Metadata(context.tuple(renewer.list(Some(list))));
            continue;
        }
        let accessed = accessed_pointers(view, source, old);
        let added = parameters
            .as_ref()
            .zip(accessed.as_ref())
            .map(|(parameters, accessed)| parameters.classify(view, accessed));
        for (at, kind) in KINDS.into_iter().enumerate() {
            let mut scopes = renewer.list(source.attachment(old, kind));
            scopes.extend(added.iter().flat_map(|added| added[at].iter().copied()));
            scopes.extend(
                of_site[at].filter(|_| accessed.is_some()).into_iter().flat_map(|list| context.tuple_operands(list)),
            );
            if kind == Name::NO_ALIAS {
                scopes.truncate(MAX_NO_ALIAS_SCOPES);
            }
            body.set_attachment(new, kind, (!scopes.is_empty()).then(|| context.tuple(scopes)));
        }
    }
}

struct Renewer<'a> {
    context: &'a Context,
    renewed: FxHashMap<MdId, MdId>,
}

impl Renewer<'_> {
    fn list(&mut self, list: Option<MdId>) -> Vec<MdId> {
        let context = self.context;
        list.into_iter().flat_map(|list| context.tuple_operands(list)).map(|scope| self.scope(scope)).collect()
    }

    fn scope(&mut self, scope: MdId) -> MdId {
        let context = self.context;
        if let Some(&known) = self.renewed.get(&scope) {
            return known;
        }
        let domain = context.tuple_operands(scope).nth(1).unwrap_or(scope);
        let domain = *self.renewed.entry(domain).or_insert_with(|| context.self_referential_tuple(&[]));
        *self.renewed.entry(scope).or_insert(context.self_referential_tuple(&[domain]))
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
            let anything_else = memory.without_arguments() != crate::analysis::Memory::NONE;
            (memory != crate::analysis::Memory::NONE).then_some(Accessed { pointers, anything_else })
        }
        _ => None,
    }
}

/// The callee's `noalias` parameters.
struct Parameters {
    scopes: Vec<(Roots, MdId)>,
    roots: Vec<Roots>,
    /// The parameters that a pointer of unknown origin may be based on.
    escaped: Roots,
}

impl Parameters {
    fn new(view: &View<'_>, callee: &Definition, body: &Body) -> Option<Self> {
        let context = view.context;
        let count = (body.parameters.len() as u32).min(Roots::DISTINCT_PARAMETERS);
        let is_restricted = |&index: &u32| {
            let attributes = context.attributes(callee.attributes, Slot::Parameter(index));
            attributes.has(Attr::NoAlias) && !attributes.has(Attr::ByVal)
        };
        let restricted: Vec<u32> = (0..count).filter(is_restricted).collect();
        // Scopes only ever separate two accesses of the same copy.
        let mut accesses = body.inst_ids().filter(|&id| accessed_pointers(view, body, id).is_some());
        restricted.first().and_then(|_| accesses.nth(1))?;
        let roots = Roots::compute(view, body, &Cfg::new(body));
        let mut escaped = Roots::NONE;
        for id in body.inst_ids().filter(|&id| !body[id].op.is_debug() && Roots::forwarded(view, body, id).is_none()) {
            for (position, &operand) in body.operands(id).iter().enumerate() {
                let stays = match (body[id].op, position) {
                    (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, 0)
                    | (Op::Compare(..) | Op::Ret, _) => true,
                    (Op::Call(_) | Op::Invoke(_), 1..) => {
                        position <= body.arguments(id).len() && !is_captured_by(view, body, id, position - 1)
                    }
                    _ => false,
                };
                escaped = if stays { escaped } else { escaped.union(Roots::of(view, &roots, operand)) };
            }
        }
        let domain = context.self_referential_tuple(&[]);
        let scopes =
            restricted.into_iter().map(|index| (Roots::parameter(index), context.self_referential_tuple(&[domain])));
        Some(Self { scopes: scopes.collect(), roots, escaped })
    }

    /// The scopes that an access lies wholly within, and those that it stays out of.
    fn classify(&self, view: &View<'_>, accessed: &Accessed) -> [SmallVec<[MdId; 4]>; 2] {
        let found = if accessed.anything_else { Roots::UNKNOWN } else { Roots::NONE };
        let roots =
            accessed.pointers.iter().fold(found, |all, &pointer| all.union(Roots::of(view, &self.roots, pointer)));
        let possible = if roots.meets(Roots::UNKNOWN) { roots.union(self.escaped) } else { roots };
        let is_within = self.scopes.iter().fold(roots, |rest, &(parameter, _)| rest.without(parameter)) == Roots::NONE;
        let select = |wanted: &dyn Fn(Roots) -> bool| {
            self.scopes.iter().filter(|(parameter, _)| wanted(*parameter)).map(|&(_, scope)| scope).collect()
        };
        [select(&|parameter| is_within && roots.meets(parameter)), select(&|parameter| !possible.meets(parameter))]
    }
}
