//! Shares stack slots in a function that has thousands with lifetime markers, where LLVM would compare every pair.
//!
//! A slot's *extent* is, in each block, the range from the first to the last point at which it is live or has a marker.
//! Slots of one type whose extents do not overlap become one. If thousands remain, most are live together, so the
//! small ones that are not shared lose their markers and LLVM leaves them alone.

use crate::intrinsics::Intrinsics;
use ingot_bitcode::ir::{BlockId, Body, Context, DataLayout, InstId, Op, Replacements, TypeId, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const MAX_MARKED_SLOTS: usize = 1_000;
/// A slot that has more markers, or lives through more blocks, is not shared. That keeps the analysis linear.
const MAX_SPREAD: usize = 64;
/// How many of the latest shared slots are tried for each slot.
const MAX_TRIES: usize = 32;
/// The most bytes that a slot may waste for lack of markers.
const SMALL: u64 = 32;

/// The first and last position in each block.
type Extent = FxHashMap<BlockId, (usize, usize)>;

struct SharedSlot {
    alloca: InstId,
    /// Ranges that do not overlap: the last position of each, by its block and first position.
    busy: BTreeMap<(BlockId, usize), usize>,
}

impl SharedSlot {
    fn has_room_for(&self, extent: &Extent) -> bool {
        extent.iter().all(|(&block, &(first, last))| {
            let before = self.busy.range((block, 0)..=(block, last)).next_back();
            before.is_none_or(|(_, &busy_until)| busy_until < first)
        })
    }
}

struct Slot {
    alloca: InstId,
    markers: Vec<Marker>,
}

struct Marker {
    call: InstId,
    block: BlockId,
    position: usize,
    is_start: bool,
}

/// Says whether the function has that many slots.
pub fn share_slots(context: &Context, layout: &DataLayout, intrinsics: &Intrinsics<'_>, body: &mut Body) -> bool {
    let allocas = body[BlockId::ENTRY].insts.iter().filter(|&&id| is_plain_alloca(body, id));
    if allocas.count() <= MAX_MARKED_SLOTS {
        return false;
    }
    let slots = marked_slots(intrinsics, body);
    if slots.len() <= MAX_MARKED_SLOTS {
        return false;
    }
    merge_disjoint(context, body, &slots);
    let slots = marked_slots(intrinsics, body);
    if slots.len() > MAX_MARKED_SLOTS {
        unmark_small(context, layout, body, &slots);
    }
    true
}

fn is_plain_alloca(body: &Body, id: InstId) -> bool {
    matches!(body[id].op, Op::Alloca { in_alloca: false, swift_error: false, .. })
        && body[id].ty == TypeId::PTR
        && body.operands(id)[0].as_constant().is_some()
}

/// In the order of their allocas.
fn marked_slots(intrinsics: &Intrinsics<'_>, body: &Body) -> Vec<Slot> {
    let mut markers: FxHashMap<Value, Vec<Marker>> = FxHashMap::default();
    for block in body.block_ids() {
        for (position, &call) in body[block].insts.iter().enumerate() {
            let is_start = match intrinsics.called_by(body, call) {
                Some(b"llvm.lifetime.start.p0") => true,
                Some(b"llvm.lifetime.end.p0") => false,
                _ => continue,
            };
            if let &[object] = body.arguments(call) {
                markers.entry(object).or_default().push(Marker { call, block, position, is_start });
            }
        }
    }
    let allocas = body[BlockId::ENTRY].insts.iter().copied().filter(|&id| is_plain_alloca(body, id));
    allocas.filter_map(|alloca| Some(Slot { alloca, markers: markers.remove(&alloca.into())? })).collect()
}

/// A shared slot is the first of its allocas, which comes before the uses of all.
fn merge_disjoint(context: &Context, body: &mut Body, slots: &[Slot]) {
    let mut by_type = FxHashMap::<_, Vec<SharedSlot>>::default();
    let mut replacements = Replacements::new(body);
    for slot in slots {
        let Some(extent) = extent(body, slot) else { continue };
        let candidates = by_type.entry((body[slot.alloca].op, body.operands(slot.alloca)[0])).or_default();
        let ranges = extent.iter().map(|(&block, &(first, last))| ((block, first), last));
        match candidates.iter_mut().rev().take(MAX_TRIES).find(|shared| shared.has_room_for(&extent)) {
            Some(shared) => {
                shared.busy.extend(ranges);
                replacements.set(slot.alloca, shared.alloca.into());
            }
            None => candidates.push(SharedSlot { alloca: slot.alloca, busy: ranges.collect() }),
        }
    }
    if replacements.apply(body) {
        forget_distinctions(context, body);
    }
}

/// Drops the metadata that may rest on two slots being two objects. Any access can reach a slot whose address has escaped.
fn forget_distinctions(context: &Context, body: &mut Body) {
    let kinds = ["tbaa", "tbaa.struct", "alias.scope", "noalias", "invariant.group", "invariant.load"];
    let kinds = kinds.map(|kind| context.name(kind));
    for id in body.inst_ids().collect::<Vec<_>>() {
        for kind in kinds {
            body.set_attachment(id, kind, None);
        }
    }
}

/// `None` if the slot is not to be shared. One without a start is live from the function's entry.
fn extent(body: &Body, slot: &Slot) -> Option<Extent> {
    let markers = &slot.markers;
    if markers.len() > MAX_SPREAD || !markers.iter().any(|marker| marker.is_start) {
        return None;
    }
    let mut extent = Extent::default();
    let mut include = |block: BlockId, position: usize| {
        let (first, last) = extent.entry(block).or_insert((position, position));
        *first = position.min(*first);
        *last = position.max(*last);
    };
    for marker in markers {
        include(marker.block, marker.position);
    }
    let starts = markers.iter().filter(|marker| marker.is_start);
    let mut pending: Vec<(BlockId, usize)> = starts.map(|marker| (marker.block, marker.position)).collect();
    let mut entered = Vec::new();
    while let Some((block, position)) = pending.pop() {
        include(block, position);
        if markers.iter().any(|marker| !marker.is_start && marker.block == block && marker.position >= position) {
            continue;
        }
        include(block, usize::MAX);
        for next in body.successors(block) {
            if entered.len() > MAX_SPREAD {
                return None;
            }
            if !entered.contains(&next) {
                entered.push(next);
                pending.push((next, 0));
            }
        }
    }
    Some(extent)
}

fn unmark_small(context: &Context, layout: &DataLayout, body: &mut Body, slots: &[Slot]) {
    let mut replacements = Replacements::new(body);
    for slot in slots {
        let is_small = size_of_slot(context, layout, body, slot.alloca).is_some_and(|size| size <= SMALL);
        // Between the lives of a shared slot, the markers tell LLVM that its contents are dead.
        let has_one_life = slot.markers.iter().filter(|marker| marker.is_start).count() == 1;
        if is_small && has_one_life {
            for marker in &slot.markers {
                replacements.delete(marker.call);
            }
        }
    }
    replacements.apply(body);
}

fn size_of_slot(context: &Context, layout: &DataLayout, body: &Body, alloca: InstId) -> Option<u64> {
    let Op::Alloca { element, .. } = body[alloca].op else { return None };
    let count: u64 = context.as_int(body.operands(alloca)[0].as_constant()?)?.0.try_into().ok()?;
    layout.size(context, element)?.checked_mul(count)
}
