//! Passes the few values that a function reads through a pointer in the place of that pointer.
//!
//! The loads move into the callers, to just before the call. That is right if they cannot fault there and memory does not
//! change before the callee would have made them. It pays where a caller has stored the values only to pass their address.

use super::deadargelim::is_flexible;
use crate::analysis::{Memory, Uses, is_removable, split_address};
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Access, Alignment, Attr, AttrsId, BlockId, Body, Context, Flags, GlobalId, InstId, Name, Op, Replacements, Slot,
    Type, TypeId, Value,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_PARTS: usize = 3;
/// Further arguments would go through memory all the same.
const MAX_PARAMETERS: usize = 6;

pub fn promote_arguments(program: &mut Program<'_>, session: &mut Session<'_>) {
    let uses = Uses::new(program);
    let mut candidates = program.functions();
    candidates.retain(|&id| {
        is_flexible(program, &uses, id)
            && program.has_exact_body(id)
            && !program.function_attributes(id).has_any(&[Attr::OptimizeForSize, Attr::Cold])
            && read_only_parameters(&program.view(), id).next().is_some()
    });
    let mut promotions: FxHashMap<GlobalId, Promotion> = FxHashMap::default();
    for (&id, found) in candidates.iter().zip(program.analyze_all(&candidates, |_| FindParts)) {
        promotions.extend(found.map(|promotion| (id, promotion)));
    }
    let promotions_for = |program: &Program<'_>, all: &FxHashMap<GlobalId, Promotion>, id: GlobalId| {
        let mut found: Vec<_> =
            program.callees(id).chain([id]).filter_map(|it| Some((it, all.get(&it)?.clone()))).collect();
        found.sort_by_key(|&(id, _)| id);
        found.dedup_by_key(|&mut (id, _)| id);
        (!found.is_empty()).then_some(Promote { promotions: found })
    };
    let functions = program.functions();
    let verdicts =
        functions.par_iter().filter_map(|&id| program.analyze(id, &promotions_for(program, &promotions, id)?));
    let (gains, vetoes): (Vec<_>, Vec<_>) = verdicts.flatten_iter().partition(|&(_, is_gain)| is_gain);
    let mut chosen: FxHashSet<GlobalId> = gains.into_iter().map(|(id, _)| id).collect();
    for (id, _) in vetoes {
        chosen.remove(&id);
    }
    candidates.retain(|&id| chosen.contains(&id) && session.may_change(program, id));
    let promotions: FxHashMap<_, _> = candidates.iter().map(|&id| (id, promotions[&id].clone())).collect();
    for (id, ()) in program.transform_all(&functions, |program, id| promotions_for(program, &promotions, id)) {
        program.facts_mut(id).modified = true;
    }
    for id in candidates {
        program.facts_mut(id).new_signature = true;
        session.note_change(program, id, "arguments passed by value", "ArgumentPromoted", || {
            format!("passed an argument of {} by value", program.display_name(id))
        });
    }
}

fn read_only_parameters(view: &View<'_>, id: GlobalId) -> impl Iterator<Item = u32> {
    let attributes = view.interface(id).attributes;
    let context = view.context;
    (0..).zip(view.parameters(id).unwrap_or_default()).filter_map(move |(index, &ty)| {
        let set = context.attributes(attributes, Slot::Parameter(index));
        let is_special = set.has_any(&[Attr::ByVal, Attr::ByRef, Attr::StructRet, Attr::Nest, Attr::InReg]);
        (ty == TypeId::PTR && set.has(Attr::ReadOnly) && set.int(Attr::Captures) == Some(0) && !is_special)
            .then_some(index)
    })
}

/// One parameter, and the values that replace it. They come after all other parameters.
#[derive(Clone)]
struct Promotion {
    parameter: u32,
    /// In order of offset.
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq)]
struct Part {
    offset: u64,
    ty: TypeId,
    align: u64,
}

encodable!(struct Promotion { parameter, parts });
encodable!(struct Part { offset, ty, align });

impl Promotion {
    fn rearrange<T: Copy>(&self, old: &[T], parts: impl Iterator<Item = T>) -> Vec<T> {
        let mut new = old.to_vec();
        new.remove(self.parameter as usize);
        new.extend(parts);
        new
    }

    fn new_index(&self, old: u32) -> Option<u32> {
        (old != self.parameter).then(|| old - u32::from(old > self.parameter))
    }

    fn signature(&self, context: &Context, old: TypeId) -> Option<TypeId> {
        let (result, parameters, _) = context.signature(old)?;
        Some(context.function_type(result, &self.rearrange(parameters, self.parts.iter().map(|part| part.ty))))
    }

    /// A pointer that it used to load is an argument now, so what it reached through that is argument memory.
    fn attributes(&self, context: &Context, old: AttrsId) -> AttrsId {
        let slots = context.attribute_slots(old).filter_map(|(slot, set)| {
            let slot = if let Slot::Parameter(index) = slot { Slot::Parameter(self.new_index(index)?) } else { slot };
            Some((slot, set.all().to_vec()))
        });
        let list = context.intern_attributes(slots);
        let list = context.without_attributes(list, Slot::Function, &[Attr::AllocSize, Attr::AllocKind]);
        let memory = Memory::of(context.attributes(list, Slot::Function));
        let wider = memory | Memory::arguments(memory.of_accessible());
        if wider == memory { list } else { context.with_attribute(list, Slot::Function, wider.attribute()) }
    }
}

struct FindParts;

encodable!(struct FindParts);

impl Analysis for FindParts {
    type Output = Option<Promotion>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, code: &Code) -> Option<Promotion> {
        read_only_parameters(view, id).find_map(|parameter| {
            let parts = parts_of(view, id, &code.body, parameter)?;
            let fits = code.body.parameters.len() + parts.len() - 1 <= MAX_PARAMETERS;
            fits.then_some(Promotion { parameter, parts })
        })
    }
}

/// `None` unless all that is done with the parameter is to load a few values that a caller could load too.
fn parts_of(view: &View<'_>, id: GlobalId, body: &Body, parameter: u32) -> Option<Vec<Part>> {
    let context = view.context;
    let attributes = context.attributes(view.interface(id).attributes, Slot::Parameter(parameter));
    let is_unchanged = attributes.has(Attr::NoAlias) || !Memory::of(view.function_attributes(id)).writes();
    let readable = attributes.int(Attr::Dereferenceable).unwrap_or(0);
    let is_inert = |&&id: &&InstId| body[id].op.is_debug() || is_removable(view, body, id);
    let first: FxHashSet<InstId> = body[BlockId::ENTRY].insts.iter().take_while(is_inert).copied().collect();
    let offset_of = |value| {
        let (base, offset) = split_address(view, body, value);
        (base == Value::Argument(parameter)).then_some(offset)
    };
    let mut parts: Vec<Part> = Vec::new();
    for inst in body.inst_ids().filter(|&inst| !body[inst].op.is_debug()) {
        let Some(offset) = body.operands(inst).iter().find_map(|&operand| offset_of(operand)) else { continue };
        let access = match body[inst].op {
            Op::Gep { .. } if offset_of(inst.into()).is_some() => continue,
            Op::Load(access) if access.is_plain() => access,
            _ => return None,
        };
        let ty = body[inst].ty;
        let offset = u64::try_from(offset).ok()?;
        let is_scalar = matches!(context.ty(ty), Type::Int(8 | 16 | 32 | 64) | Type::Float | Type::Double);
        let can_move = is_unchanged && offset + view.layout.store_size(context, ty)? <= readable;
        if !(is_scalar || ty == TypeId::PTR) || !(can_move || first.contains(&inst)) {
            return None;
        }
        // Only a load that is sure to run says how the address is aligned.
        let align = if first.contains(&inst) { access.align.bytes().unwrap_or(1) } else { 1 };
        match parts.iter().find(|part| part.offset == offset) {
            Some(known) if known.ty == ty => {}
            None if parts.len() < MAX_PARTS => parts.push(Part { offset, ty, align }),
            _ => return None,
        }
    }
    parts.sort_by_key(|part| part.offset);
    (!parts.is_empty()).then_some(parts)
}

/// The promotions that bear on one function: its own and its callees'.
struct Promote {
    /// In order of id.
    promotions: Vec<(GlobalId, Promotion)>,
}

encodable!(struct Promote { promotions });

impl Promote {
    fn of(&self, function: GlobalId) -> Option<&Promotion> {
        let position = self.promotions.binary_search_by_key(&function, |&(id, _)| id).ok()?;
        Some(&self.promotions[position].1)
    }
}

/// Says of each callee that gains by its promotion here that it does, and of each that cannot be promoted that it does not.
impl Analysis for Promote {
    type Output = Vec<(GlobalId, bool)>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, code: &Code) -> Self::Output {
        let body = &*code.body;
        let mut verdicts = Vec::new();
        for &call in &code.calls {
            let Some(callee) = view.callee(body, call) else { continue };
            let Some(promotion) = self.of(callee) else { continue };
            let (base, _) = split_address(view, body, body.arguments(call)[promotion.parameter as usize]);
            let is_copied =
                view.call_attributes(body, call, Slot::Parameter(promotion.parameter)).any(|it| it.has(Attr::ByVal));
            let has_float = promotion.parts.iter().any(|part| view.context.ty(part.ty).float_bits().is_some());
            if !view.is_transparent(id) || is_copied || has_float && !pass_floats_alike(view, id, callee) {
                verdicts.push((callee, false));
            } else if base.as_inst().is_some_and(|base| matches!(body[base].op, Op::Alloca { .. })) {
                verdicts.push((callee, true));
            }
        }
        verdicts
    }
}

/// Without SSE, for one, they go in other registers.
fn pass_floats_alike(view: &View<'_>, caller: GlobalId, callee: GlobalId) -> bool {
    let keys = ["target-cpu", "target-features", "use-soft-float"].map(|key| view.context.name(key));
    keys.into_iter().all(|key| view.function_attributes(caller).text(key) == view.function_attributes(callee).text(key))
}

impl Transform for Promote {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let context = view.context;
        let old = &*view.code(id)?.body;
        if let Some(own) = self.of(id) {
            function.value_type = own.signature(context, function.value_type)?;
            function.attributes = own.attributes(context, function.attributes);
            take_parts(view, old, function.body_mut(), own);
        }
        let body = function.body_mut();
        for block in old.block_ids() {
            for inst in std::mem::take(&mut body[block].insts) {
                if let Some(promotion) = view.callee(old, inst).and_then(|callee| self.of(callee)) {
                    pass_parts(context, body, block, inst, promotion)?;
                }
                body[block].insts.push(inst);
            }
        }
        scalar::simplify(view, function);
        Some(())
    }
}

/// Rewrites the callee.
fn take_parts(view: &View<'_>, old: &Body, body: &mut Body, promotion: &Promotion) {
    let poison = view.context.poison(TypeId::PTR).into();
    let first_part = old.parameters.len() - 1;
    body.parameters = promotion.rearrange(&old.parameters, promotion.parts.iter().map(|part| part.ty)).into();
    body.names.retain(|(value, _)| !matches!(value, Value::Argument(_)));
    for operand in body.all_operands_mut() {
        if let Value::Argument(index) = *operand {
            *operand = promotion.new_index(index).map_or(poison, Value::Argument);
        }
    }
    let mut loads = Replacements::new(body);
    for load in old.inst_ids().filter(|&id| matches!(old[id].op, Op::Load(_))) {
        let (base, offset) = split_address(view, old, old.operands(load)[0]);
        if base == Value::Argument(promotion.parameter)
            && let Some(part) = promotion.parts.iter().position(|part| part.offset as i64 == offset)
        {
            loads.set(load, Value::Argument((first_part + part) as u32));
        }
    }
    loads.apply(body);
}

/// Rewrites a call that is about to be put at the end of `block`.
fn pass_parts(context: &Context, body: &mut Body, block: BlockId, id: InstId, promotion: &Promotion) -> Option<()> {
    let location = body[id].location;
    let operands = body.operands(id).to_vec();
    let (arguments, targets) = operands[1..].split_at(body.arguments(id).len());
    let pointer = arguments[promotion.parameter as usize];
    let mut values = Vec::new();
    for part in &promotion.parts {
        let gep = Op::Gep { source: TypeId::I8, flags: Flags::NONE };
        let offset = context.int(TypeId::I64, part.offset.into());
        let address = body.push(block, gep, TypeId::PTR, &[pointer, offset.into()], location);
        let load = Op::Load(Access::plain(Alignment::of(part.align)));
        values.push(Value::from(body.push(block, load, part.ty, &[address.into()], location)));
    }
    body.set_operands(id, &[&operands[..1], &promotion.rearrange(arguments, values.into_iter()), targets].concat());
    // The call now reaches through its arguments what it used to load a pointer to.
    body.set_attachment(id, Name::ALIAS_SCOPE, None);
    let call = body[id].op.call_mut()?;
    call.signature = promotion.signature(context, call.signature)?;
    call.attributes = promotion.attributes(context, call.attributes);
    Some(())
}
