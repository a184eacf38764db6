//! Puts direct calls beside an indirect one, each taken if the pointer is its callee.
//!
//! The indirect call stays for every other pointer, so this is right whatever the targets are: a wrong guess costs only a
//! comparison. The call instruction itself becomes the phi of the results, so its users need no rewriting.

use crate::engine::{Definition, Program, Transform, View};
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{
    Attr, BlockId, Body, Context, Flags, GlobalId, InstId, MdId, Name, Op, Predicate, Tail, TypeId, Value, detach,
    retarget_phis,
};
use rustc_hash::FxHashMap;

/// For one function. Each rewrites the phis that follow it, so without a limit the time would be quadratic.
const MAX_PROMOTIONS: usize = 256;

/// The direct calls to put beside one indirect call.
#[derive(Clone)]
pub struct Promotion {
    pub call: InstId,
    /// Each with how often it is the callee, in the order of the comparisons.
    pub targets: Vec<(GlobalId, u64)>,
    /// How often the callee is none of them.
    pub others: u64,
}

encodable!(struct Promotion { call, targets, others });

/// Whether the summary shows a call of something other than a global.
pub fn may_call_indirectly(program: &Program<'_>, id: GlobalId) -> bool {
    let Some(summary) = program.summary(id) else { return false };
    summary.call_count > summary.edges.iter().map(|edge| edge.count).sum()
}

/// A bundle may check or sign the pointer, and the other calls must stay single.
pub fn can_be_promoted(view: &View<'_>, body: &Body, id: InstId) -> bool {
    let (Op::Call(call) | Op::Invoke(call)) = body[id].op else { return false };
    let pointer = body.operands(id)[0];
    pointer.as_constant().is_none()
        && body.type_of(view.context, pointer) == TypeId::PTR
        && call.tail != Tail::Must
        && !body.has_bundles(id)
        && !unwinds_to_funclet(body, id)
        && ![Attr::NoDuplicate, Attr::Convergent, Attr::ReturnsTwice].iter().any(|&it| view.call_has(body, id, it))
}

fn unwinds_to_funclet(body: &Body, call: InstId) -> bool {
    let Some(&Value::Block(pad)) = body.operands(call).last() else { return false };
    !body[pad].insts.iter().any(|&id| matches!(body[id].op, Op::LandingPad { .. }))
}

/// Whether any function may call this one by name, in a call of this type and convention.
pub fn can_be_target(program: &Program<'_>, id: GlobalId, (signature, convention): (TypeId, u16)) -> bool {
    let interface = program.interface(id);
    interface.value_type == signature
        && interface.function().is_some_and(|function| function.convention == convention)
        && interface.address_space == 0
        && program.facts(id).intrinsic.is_none()
        && !program.function_attributes(id).has(Attr::ReturnsTwice)
        && program.is_portable(program.address(id))
}

pub fn promote(program: &mut Program<'_>, session: &mut Session<'_>, mut all: Vec<(GlobalId, Vec<Promotion>)>) {
    for (_, promotions) in &mut all {
        promotions.truncate(MAX_PROMOTIONS);
    }
    let functions: Vec<GlobalId> = all.iter().filter(|(_, list)| !list.is_empty()).map(|&(id, _)| id).collect();
    let all: FxHashMap<GlobalId, Vec<Promotion>> = all.into_iter().collect();
    for (id, ()) in session.transform(program, &functions, |_, id| Some(Promote { promotions: all[&id].clone() })) {
        program.facts_mut(id).modified = true;
        for &(target, _) in all[&id].iter().flat_map(|promotion| &promotion.targets) {
            session.note_change(program, id, "indirect calls promoted", "Promoted", || {
                format!("promoted an indirect call in {} to {}", program.display_name(id), program.display_name(target))
            });
        }
    }
}

struct Promote {
    promotions: Vec<Promotion>,
}

encodable!(struct Promote { promotions });

impl Transform for Promote {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let promotions: FxHashMap<InstId, &Promotion> = self.promotions.iter().map(|it| (it.call, it)).collect();
        let body = function.body_mut();
        let mut layout = Vec::new();
        // Going backwards keeps earlier positions valid, and moves each instruction at most once.
        for block in body.block_ids().rev().collect::<Vec<_>>() {
            for position in (0..body[block].insts.len()).rev() {
                if let Some(promotion) = promotions.get(&body[block].insts[position]) {
                    layout.extend(guard(view, body, block, position, promotion).into_iter().rev());
                }
            }
            layout.push(block);
        }
        layout.reverse();
        body.reorder(&layout);
        Some(())
    }
}

/// Returns the new blocks, in the order in which they should follow `block`.
fn guard(view: &View<'_>, body: &mut Body, block: BlockId, position: usize, promotion: &Promotion) -> Vec<BlockId> {
    let id = promotion.call;
    let location = body[id].location;
    let pointer = body.operands(id)[0];
    let (join, pad) = match *body.operands(id) {
        [.., Value::Block(normal), Value::Block(pad)] => {
            let join = body.add_block();
            body.push(join, Op::Br, TypeId::VOID, &[normal.into()], location);
            retarget_phis(body, normal, block, join);
            (join, Some(pad))
        }
        _ => (detach(body, block, position + 1), None),
    };
    body[block].insts.pop();
    let mut blocks = Vec::new();
    let mut results = Vec::new();
    let mut test = block;
    let mut remaining = promotion.targets.iter().fold(promotion.others, |sum, &(_, count)| sum.saturating_add(count));
    for &(target, count) in &promotion.targets {
        let callee = view.address(target).into();
        let direct = body.add_block();
        let next = body.add_block();
        let is_target =
            body.push(test, Op::Compare(Predicate::Eq, Flags::NONE), TypeId::I1, &[pointer, callee], location);
        let branch = body.push(test, Op::Br, TypeId::VOID, &[is_target.into(), direct.into(), next.into()], location);
        remaining = remaining.saturating_sub(count);
        body.set_attachment(branch, Name::PROF, Some(branch_weights(view.context, count, remaining)));
        let call = copy_call(body, id, callee, direct, join);
        for kind in ["callees", "callee_type", "call_target"] {
            body.set_attachment(call, view.context.name(kind), None);
        }
        results.push((call, direct));
        blocks.extend([direct, next]);
        test = next;
    }
    results.push((copy_call(body, id, pointer, test, join), test));
    if let Some(pad) = pad {
        share_phi_entries(body, pad, block, results.iter().map(|&(_, from)| from));
    }
    if body[id].ty != TypeId::VOID {
        let incoming: Vec<Value> = results.iter().flat_map(|&(call, from)| [call.into(), from.into()]).collect();
        body.rewrite(id, Op::Phi(Flags::NONE), &incoming);
        body[join].insts.insert(0, id);
    }
    blocks.push(join);
    blocks
}

/// Fills `block` with a copy of a call that goes on to `join`.
fn copy_call(body: &mut Body, id: InstId, callee: Value, block: BlockId, join: BlockId) -> InstId {
    let inst = body[id];
    let mut operands = body.operands(id).to_vec();
    operands[0] = callee;
    let is_invoke = matches!(inst.op, Op::Invoke(_));
    if is_invoke && let [.., normal, _] = &mut operands[..] {
        *normal = join.into();
    }
    let copy = body.push(block, inst.op, inst.ty, &operands, inst.location);
    let mut attachments = body.attachments(id).to_vec();
    attachments.retain(|&(kind, _)| kind != Name::PROF);
    body.set_attachments(copy, &attachments);
    if !is_invoke {
        body.push(block, Op::Br, TypeId::VOID, &[join.into()], inst.location);
    }
    copy
}

/// Gives the phis of `block` an entry for each new predecessor, in place of that for `old`.
fn share_phi_entries(body: &mut Body, block: BlockId, old: BlockId, new: impl Iterator<Item = BlockId> + Clone) {
    for phi in body.phis(block).to_vec() {
        let mut operands = Vec::new();
        for (value, from) in body.incoming(phi) {
            if from == old {
                operands.extend(new.clone().flat_map(|from| [value, from.into()]));
            } else {
                operands.extend([value, from.into()]);
            }
        }
        body.set_operands(phi, &operands);
    }
}

fn branch_weights(context: &Context, taken: u64, not_taken: u64) -> MdId {
    let scale = taken.max(not_taken) / u64::from(u32::MAX) + 1;
    let weight = |count: u64| context.constant_metadata(context.int(TypeId::I32, (count / scale).into()));
    context.tuple([context.string_metadata("branch_weights"), weight(taken), weight(not_taken)])
}
