//! Puts values on the stack when thousands of them are live at once.
//!
//! LLVM's liveness analysis and register allocator work on each value in each block that it lives through, only to
//! spill nearly all of them. Here such a value is stored where it is defined and loaded at each distant use. The
//! accesses are volatile, or LLVM would undo them.
//!
//! Distances are measured in reverse postorder. That only estimates liveness, but a spill is right for any value.

use ingot_bitcode::ir::{Access, Alignment, BlockId, Body, Cfg, Context, DataLayout, InstId, Op, Type, TypeId, Value};
use rustc_hash::FxHashMap;

/// A use is distant if this many instructions lie between it and the definition.
const DISTANT: u32 = 1_000;
/// How many values with distant uses may be live at once.
const MAX_LIVE: usize = 1_000;

/// An operand, and the instruction before which it is needed: for a phi, the end of the predecessor.
struct Use {
    value: InstId,
    user: InstId,
    position: usize,
    needed_at: InstId,
}

/// Says whether it spilled anything.
pub fn spill_long_ranges(context: &Context, layout: &DataLayout, body: &mut Body) -> bool {
    let cfg = Cfg::new(body);
    let code: Vec<InstId> =
        cfg.order.iter().flat_map(|&block| &body[block].insts).copied().filter(|&id| !body[id].op.is_debug()).collect();
    let mut ranks = vec![0; body.inst_capacity()];
    for (rank, id) in (0..).zip(&code) {
        ranks[id.index()] = rank;
    }
    let uses = distant_uses(context, body, &code, &ranks);
    if uses.len() <= MAX_LIVE || most_live(&code, &ranks, &uses) <= MAX_LIVE {
        return false;
    }
    // A block with a `catchswitch` has no room for loads and stores.
    if code.iter().any(|&id| matches!(body[id].op, Op::CatchSwitch { .. })) {
        return false;
    }
    spill(context, layout, body, &cfg, &uses);
    true
}

fn distant_uses(context: &Context, body: &Body, code: &[InstId], ranks: &[u32]) -> Vec<Use> {
    let mut uses = Vec::new();
    for &user in code {
        let operands = body.operands(user);
        for (position, operand) in operands.iter().enumerate() {
            let Some(value) = operand.as_inst() else { continue };
            let needed_at = match operands.get(position + 1) {
                Some(&Value::Block(from)) if body[user].op.is_phi() => body.terminator(from),
                _ => user,
            };
            if ranks[needed_at.index()] >= ranks[value.index()] + DISTANT && can_spill(context, body, value) {
                uses.push(Use { value, user, position, needed_at });
            }
        }
    }
    uses
}

fn can_spill(context: &Context, body: &Body, id: InstId) -> bool {
    match body[id].op {
        // These need no register, or leave no place for a store.
        Op::Alloca { .. } | Op::Invoke(_) | Op::CallBr(_) => false,
        // One with constant indices becomes part of an address, and alias analysis needs to see it.
        Op::Gep { .. } => false,
        _ => matches!(context.ty(body[id].ty), Type::Int(_) | Type::Pointer(_) | Type::Float | Type::Double),
    }
}

/// The most values that are between their definition and their last distant use at one point.
fn most_live(code: &[InstId], ranks: &[u32], uses: &[Use]) -> usize {
    let mut last_uses = vec![0; ranks.len()];
    for used in uses {
        let last = &mut last_uses[used.value.index()];
        *last = ranks[used.needed_at.index()].max(*last);
    }
    let mut ending = vec![0; code.len()];
    let mut live = 0;
    let mut most = 0;
    for (rank, id) in code.iter().enumerate() {
        live -= ending[rank];
        if last_uses[id.index()] != 0 {
            ending[last_uses[id.index()] as usize] += 1;
            live += 1;
        }
        most = most.max(live);
    }
    most
}

fn spill(context: &Context, layout: &DataLayout, body: &mut Body, cfg: &Cfg, uses: &[Use]) {
    let align = |ty| Alignment::of(layout.of(context, ty).map_or(1, |layout| layout.align));
    let access = |ty| Access { volatile: true, ..Access::plain(align(ty)) };
    let mut allocas = Vec::new();
    let mut slots: FxHashMap<InstId, InstId> = FxHashMap::default();
    // All entries of a phi for one predecessor must be the same load.
    let mut loads: FxHashMap<(InstId, InstId), InstId> = FxHashMap::default();
    let mut loads_before: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    for &Use { value, user, position, needed_at } in uses {
        let ty = body[value].ty;
        let slot = *slots.entry(value).or_insert_with(|| {
            let alloca = Op::Alloca { element: ty, align: align(ty), in_alloca: false, swift_error: false };
            let slot = body.create(alloca, TypeId::PTR, &[context.int(TypeId::I32, 1).into()], None);
            allocas.push(slot);
            slot
        });
        let load = *loads.entry((value, needed_at)).or_insert_with(|| {
            let load = body.create(Op::Load(access(ty)), ty, &[slot.into()], body[needed_at].location);
            loads_before.entry(needed_at).or_default().push(load);
            load
        });
        body.operands_mut(user)[position] = load.into();
    }
    for &block in &cfg.order {
        // A store waits for the first instruction that may follow one.
        let mut stores = Vec::new();
        for id in std::mem::take(&mut body[block].insts) {
            if !body[id].op.is_phi() && !body[id].op.is_pad() {
                body[block].insts.append(&mut stores);
            }
            if let Some(loads) = loads_before.get(&id) {
                body[block].insts.extend(loads);
            }
            body[block].insts.push(id);
            if let Some(&slot) = slots.get(&id) {
                let store = Op::Store(access(body[id].ty));
                stores.push(body.create(store, TypeId::VOID, &[slot.into(), id.into()], body[id].location));
            }
        }
    }
    body[BlockId::ENTRY].insts.splice(..0, allocas);
}
