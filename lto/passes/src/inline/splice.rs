//! How to inline: copies callees' bodies into a caller in place of the calls.
//!
//! The block is cut at the call. The first part jumps to the copy, and each `ret` of the copy jumps to the second.
//! The call instruction itself becomes the phi of the returned values, so its users need no rewriting. Allocas move to
//! the caller's entry, where they stay static. Phis that name a cut block are corrected once, after the last site.
//! The result has stale phi entries and trivial phis, for the simplifier to remove.

use super::compatibility::absorb_attributes;
use super::debug::Relocator;
use super::scopes;
use super::unwind::{self, Handler};
use crate::engine::{Definition, View};
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{
    Alignment, Attr, BlockId, Body, Flags, InstId, MdId, Op, Slot, Tail, TypeId, Value, split_block,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each site is a call, and the code to put in its place.
pub fn inline_sites(view: &View<'_>, function: &mut Definition, sites: &[(InstId, Definition)]) {
    let mut callees: FxHashMap<InstId, &Definition> = FxHashMap::default();
    for (site, callee) in sites {
        absorb_attributes(view.context, function, callee);
        callees.insert(*site, callee);
    }
    let subprogram = function.subprogram;
    let body = function.body_mut();
    // An alloca that ended up outside the entry block would be dynamic.
    let is_static =
        |&id: &InstId| matches!(body[id].op, Op::Alloca { .. }) && body.operands(id)[0].as_constant().is_some();
    let (allocas, code): (Vec<_>, Vec<_>) = body[BlockId::ENTRY].insts.iter().copied().partition(is_static);
    body[BlockId::ENTRY].insts = code;
    let blocks: Vec<BlockId> = body.block_ids().collect();
    let mut splicer = Splicer {
        view,
        body,
        subprogram,
        allocas,
        handlers: FxHashMap::default(),
        exits: FxHashMap::default(),
        layout: Vec::new(),
    };
    let mut blocks_after: FxHashMap<BlockId, BlockId> = FxHashMap::default();
    for &(site, _) in sites {
        if let Op::Invoke(_) = splicer.body[site].op
            && let Some(&Value::Block(pad)) = splicer.body.operands(site).last()
        {
            let handler = splicer.handlers.entry(pad).or_insert_with(|| Handler::split(splicer.body, pad));
            blocks_after.insert(pad, handler.rest);
        }
    }

    // Going backwards keeps earlier positions valid, and moves each instruction at most once.
    for block in blocks.into_iter().rev() {
        if let Some(&rest) = blocks_after.get(&block) {
            splicer.inline_in_block(rest, &callees);
        }
        splicer.inline_in_block(block, &callees);
    }
    let Splicer { body, allocas, handlers, exits, mut layout, .. } = splicer;
    for handler in handlers.into_values() {
        handler.finish(body);
    }
    move_edges(body, &exits);
    body[BlockId::ENTRY].insts.splice(..0, allocas);
    layout.reverse();
    body.reorder(&layout);
}

/// Makes phis name the blocks that their edges now leave. Doing so once for all sites keeps the join of a huge
/// `switch` from taking quadratic time.
fn move_edges(body: &mut Body, exits: &FxHashMap<BlockId, BlockId>) {
    let phis: Vec<InstId> = body.block_ids().flat_map(|block| body.phis(block)).copied().collect();
    for phi in phis {
        for operand in body.operands_mut(phi) {
            if let Some(&exit) = operand.as_block().and_then(|block| exits.get(&block)) {
                *operand = exit.into();
            }
        }
    }
}

struct Splicer<'a> {
    view: &'a View<'a>,
    body: &'a mut Body,
    subprogram: Option<MdId>,
    allocas: Vec<InstId>,
    handlers: FxHashMap<BlockId, Handler>,
    /// For each block that was cut, the last of its parts.
    exits: FxHashMap<BlockId, BlockId>,
    /// The blocks dealt with so far, last first.
    layout: Vec<BlockId>,
}

/// The copy of one callee.
struct ClonedBody {
    blocks: Vec<BlockId>,
    /// The new id of each of the callee's instructions, unless it was left out.
    insts: Vec<Option<InstId>>,
}

impl Splicer<'_> {
    fn inline_in_block(&mut self, block: BlockId, callees: &FxHashMap<InstId, &Definition>) {
        for position in (0..self.body[block].insts.len()).rev() {
            if let Some(callee) = callees.get(&self.body[block].insts[position]) {
                self.inline(block, position, callee);
            }
        }
        self.layout.push(block);
    }

    fn inline(&mut self, block: BlockId, position: usize, callee: &Definition) {
        let view = self.view;
        let site = self.body[block].insts[position];
        let source = &*callee.body;
        let Some(call) = self.body[site].op.call() else { return };
        let location = self.body[site].location;
        let (after, pad) = self.cut_at(block, position);
        let mut arguments = self.body.arguments(site).to_vec();
        let mut slots = self.copy_by_value_arguments(block, site, callee, &mut arguments);
        // A `tail` marker promises that the callee leaves this frame alone, which now holds what the callee's caller
        // had.
        let keeps_tail_calls = call.tail == Tail::Allowed && slots.is_empty();
        let mut copy = self.copy_body(site, callee, source, &arguments, keeps_tail_calls);
        scopes::add_scopes(view, self.body, block, site, callee, &copy.insts);
        slots.extend(self.hoist_allocas(block, source, &copy));
        self.body.push(block, Op::Br, TypeId::VOID, &[copy.blocks[0].into()], location);
        if let Some(handler) = pad.and_then(|pad| self.handlers.get_mut(&pad)) {
            copy.blocks = unwind::redirect(view, self.body, handler, block, &copy.blocks);
        }
        let mut returned = Vec::new();
        for &exit in &copy.blocks {
            let terminator = self.body.terminator(exit);
            if self.body[terminator].op == Op::Ret {
                if let &[value] = self.body.operands(terminator) {
                    returned.extend([value, exit.into()]);
                }
                self.body.rewrite(terminator, Op::Br, &[after.into()]);
            }
        }
        let mut prologue = Vec::new();
        if self.body[site].ty != TypeId::VOID {
            self.body.rewrite(site, Op::Phi(Flags::NONE), &returned);
            prologue.push(site);
        }
        for slot in slots {
            prologue.push(view.declared.lifetime_end.call(self.body, &[slot.into()], location));
        }
        self.body[after].insts.splice(..0, prologue);
        self.layout.push(after);
        self.layout.extend(copy.blocks.iter().rev());
    }

    /// Takes the call out and ends the block there. Returns where the callee shall return to, and unwind to.
    fn cut_at(&mut self, block: BlockId, position: usize) -> (BlockId, Option<BlockId>) {
        let site = self.body[block].insts[position];
        let (after, pad) = match *self.body.operands(site) {
            [.., Value::Block(normal), Value::Block(pad)] => {
                let after = self.body.add_block();
                self.body.push(after, Op::Br, TypeId::VOID, &[normal.into()], self.body[site].location);
                (after, Some(pad))
            }
            _ => (split_block(self.body, block, position + 1), None),
        };
        self.body[block].insts.pop();
        self.exits.entry(block).or_insert(after);
        (after, pad)
    }

    fn start_lifetime(&mut self, block: BlockId, slot: InstId) {
        let start = self.view.declared.lifetime_start.call(self.body, &[slot.into()], None);
        self.body[block].insts.push(start);
    }

    fn copy_by_value_arguments(
        &mut self,
        block: BlockId,
        site: InstId,
        callee: &Definition,
        arguments: &mut [Value],
    ) -> Vec<InstId> {
        let view = self.view;
        let context = self.view.context;
        let mut slots = Vec::new();
        for (index, argument) in (0..).zip(arguments) {
            let attributes = context.attributes(callee.attributes, Slot::Parameter(index));
            let Some(element) = attributes.type_of(Attr::ByVal) else { continue };
            let Some(layout) = view.layout.of(context, element) else { continue };
            let align = Alignment::of(attributes.int(Attr::Alignment).unwrap_or(1).max(layout.align));
            let alloca = Op::Alloca { element, align, in_alloca: false, swift_error: false };
            let slot = self.body.create(alloca, TypeId::PTR, &[context.int(TypeId::I32, 1).into()], None);
            self.allocas.push(slot);
            self.start_lifetime(block, slot);
            let copy = view.declared.copy(context, self.body, slot.into(), *argument, layout.size, align);
            self.body[copy].location = self.body[site].location;
            self.body[block].insts.push(copy);
            *argument = slot.into();
            slots.push(slot);
        }
        slots
    }

    fn copy_body(
        &mut self,
        site: InstId,
        callee: &Definition,
        source: &Body,
        arguments: &[Value],
        keeps_tail_calls: bool,
    ) -> ClonedBody {
        let mut relocator = Relocator::new(self.view.context, self.body, self.subprogram, site, callee);
        let mut copy = ClonedBody { blocks: Vec::new(), insts: vec![None; source.inst_capacity()] };
        let mut blocks = vec![BlockId::ENTRY; source.blocks.len()];
        for old_block in source.block_ids() {
            let block = self.body.add_block();
            blocks[old_block.index()] = block;
            copy.blocks.push(block);
            for &old in &source[old_block].insts {
                let mut op = source[old].op;
                if op.is_debug() && !relocator.keeps_debug_info() {
                    continue;
                }
                if let Some(call) = op.call_mut()
                    && call.tail == Tail::Allowed
                    && !keeps_tail_calls
                {
                    call.tail = Tail::None;
                }
                let new = self.body.push(block, op, source[old].ty, source.operands(old), None);
                self.body.set_attachments(new, source.attachments(old));
                relocator.relocate(self.body, new, source, old);
                copy.insts[old.index()] = Some(new);
            }
        }
        for &new in copy.insts.iter().flatten() {
            for operand in self.body.operands_mut(new) {
                *operand = match *operand {
                    Value::Inst(old) => copy.insts[old.index()].map_or(*operand, Value::Inst),
                    Value::Argument(index) => arguments[index as usize],
                    Value::Block(old) => blocks[old.index()].into(),
                    other => other,
                };
            }
        }
        copy
    }

    /// Moves the callee's allocas to the caller's entry. Those without lifetime markers get a start, so that
    /// copies can share stack space, and are returned to get an end.
    fn hoist_allocas(&mut self, block: BlockId, source: &Body, copy: &ClonedBody) -> Vec<InstId> {
        let entry = copy.blocks[0];
        let body = &*self.body;
        let (mut slots, code): (Vec<_>, Vec<_>) =
            body[entry].insts.iter().partition(|&&id| matches!(body[id].op, Op::Alloca { .. }));
        if slots.is_empty() {
            return slots;
        }
        self.allocas.extend(&slots);
        let markers = source.inst_ids().filter(|&id| self.view.intrinsic(source, id) == Some(Intrinsic::Lifetime));
        let marked: FxHashSet<InstId> =
            markers.filter_map(|id| copy.insts[source.arguments(id).first()?.as_inst()?.index()]).collect();
        slots.retain(|slot| {
            !marked.contains(slot)
                && body[*slot].ty == TypeId::PTR
                && !matches!(body[*slot].op, Op::Alloca { swift_error: true, .. })
        });
        self.body[entry].insts = code;
        for &slot in &slots {
            self.start_lifetime(block, slot);
        }
        slots
    }
}
