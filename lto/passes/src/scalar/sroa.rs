//! Scalar replacement of aggregates: cuts an alloca into the slices that are accessed, so that each can be promoted.
//!
//! It takes the cases that inlining typically leaves: accesses at constant offsets that either coincide or do not
//! overlap, and `memcpy` or `memset` over whole slices. LLVM's SROA gets the rest later.
//!
//! A first sweep follows each alloca's address through constant offsets, and records the slices that loads and stores
//! access. Any other use is an escape, and leaves the alloca as it is. So every access of the others is known, and
//! if their slices are disjoint, each slice is a variable of its own. A second sweep gives each a slot for `mem2reg`.

use super::mem2reg::{Slot, promote};
use crate::analysis::constant_offset;
use crate::engine::View;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{
    Access, Alignment, Attr, BlockId, Body, Cfg, ConstId, DebugRecord, Dominators, Flags, InstId, MdId, Node, NodeKind,
    Op, Replacements, Slot as AttributeSlot, TypeId, Value, field,
};
use std::ops::Range;

/// A block operation over more slices than this is better left as it is.
const MAX_SLICES_PER_COPY: usize = 4;
/// Bounds the walk along typedefs, which may form a cycle in damaged input.
const MAX_TYPE_CHAIN: usize = 64;

#[derive(Default)]
struct Alloca {
    size: u64,
    escapes: bool,
    slices: Vec<Slice>,
    /// The ranges that `memcpy` and `memset` touch.
    spans: Vec<Range<u64>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Slice {
    start: u64,
    end: u64,
    ty: TypeId,
    /// Whether a load and a store of its type copy every bit, as `memcpy` does.
    dense: bool,
    slot: usize,
}

struct Splitter<'a> {
    view: &'a View<'a>,
    allocas: Vec<Alloca>,
    /// For each pointer into a candidate, the alloca and the offset.
    addresses: Vec<Option<(usize, u64)>>,
    slots: Vec<Slot>,
}

pub fn split_allocas(view: &View<'_>, body: &mut Body, cfg: &Cfg, dominators: &Dominators) -> bool {
    let mut splitter = Splitter { view, allocas: Vec::new(), addresses: Vec::new(), slots: Vec::new() };
    for &id in &body[BlockId::ENTRY].insts {
        if let Op::Alloca { element, in_alloca: false, swift_error: false, .. } = body[id].op
            && splitter.length(body.operands(id)[0]) == Some(1)
            && let Some(size) = view.layout.size(view.context, element)
        {
            splitter.addresses.resize(body.inst_capacity(), None);
            splitter.addresses[id.index()] = Some((splitter.allocas.len(), 0));
            splitter.allocas.push(Alloca { size, ..Alloca::default() });
        }
    }
    if splitter.allocas.is_empty() {
        return false;
    }
    // Phis come last, as they may name a pointer that is defined further on.
    let in_order = || cfg.order.iter().flat_map(|&block| &body[block].insts).copied();
    for id in in_order().filter(|&id| !body[id].op.is_phi()) {
        splitter.visit_uses(body, id);
    }
    for id in in_order().filter(|&id| body[id].op.is_phi()) {
        splitter.visit_uses(body, id);
    }
    for alloca in &mut splitter.allocas {
        if !alloca.escapes {
            alloca.escapes = !alloca.partition();
        }
    }
    if splitter.allocas.iter().all(|alloca| alloca.escapes) {
        return false;
    }
    splitter.rewrite(body, cfg);
    promote(view, body, cfg, dominators, &splitter.slots);
    true
}

impl Alloca {
    /// Says whether the accesses divide the alloca cleanly.
    fn partition(&mut self) -> bool {
        self.slices.sort_by_key(|slice| slice.start);
        self.slices.dedup();
        let covered = |span: &Range<u64>| {
            let slices = self.within(span);
            slices.len() <= MAX_SLICES_PER_COPY
                && slices.iter().all(|slice| slice.dense)
                && slices.iter().map(|slice| slice.end - slice.start).sum::<u64>() == span.end - span.start
        };
        self.slices.windows(2).all(|pair| pair[0].end <= pair[1].start) && self.spans.iter().all(covered)
    }

    /// The slices that lie wholly in a range.
    fn within(&self, span: &Range<u64>) -> &[Slice] {
        let rest = &self.slices[self.slices.partition_point(|slice| slice.start < span.start)..];
        &rest[..rest.partition_point(|slice| slice.end <= span.end)]
    }
}

impl Splitter<'_> {
    fn length(&self, value: Value) -> Option<u64> {
        self.view.context.as_int(value.as_constant()?)?.0.try_into().ok()
    }

    fn address(&self, value: Value) -> Option<(usize, u64)> {
        self.addresses.get(value.as_inst()?.index()).copied()?.filter(|&(alloca, _)| !self.allocas[alloca].escapes)
    }

    fn visit_uses(&mut self, body: &Body, id: InstId) {
        for (position, &operand) in body.operands(id).iter().enumerate() {
            if let Some((alloca, offset)) = self.address(operand)
                && self.note_use(body, id, position, alloca, offset).is_none()
            {
                self.allocas[alloca].escapes = true;
            }
        }
    }

    /// `None` if the use is not one that can be rewritten.
    fn note_use(&mut self, body: &Body, id: InstId, position: usize, alloca: usize, start: u64) -> Option<()> {
        let view = self.view;
        let operands = body.operands(id);
        let size = self.allocas[alloca].size;
        let end_after = |length: u64| start.checked_add(length).filter(|&end| end <= size && length > 0);
        match (body[id].op, position) {
            (Op::Debug(_), _) => {}
            (Op::Gep { source, .. }, 0) if body[id].ty == body.type_of(view.context, operands[0]) => {
                let offset = constant_offset(view, source, operands[1..].iter().copied())?;
                self.addresses[id.index()] = Some((alloca, start.checked_add_signed(offset)?));
            }
            (Op::Load(access) | Op::Store(access), 0) if access.is_plain() => {
                let ty = match operands.get(1) {
                    Some(&stored) => body.type_of(view.context, stored),
                    None => body[id].ty,
                };
                let end = end_after(view.layout.store_size(view.context, ty)?)?;
                let dense = view.layout.bits(view.context, ty) == Some((end - start) * 8);
                self.allocas[alloca].slices.push(Slice { start, end, ty, dense, slot: 0 });
            }
            (Op::Call(_), _) => match (view.intrinsic(body, id)?, operands) {
                (Intrinsic::Lifetime, _) => {}
                (
                    intrinsic @ (Intrinsic::Copy | Intrinsic::Fill),
                    &[_, target, source, length, Value::Constant(ConstId::FALSE)],
                ) => {
                    if intrinsic == Intrinsic::Fill && self.length(source) != Some(0) {
                        return None;
                    }
                    // Both ends would have to agree on the slices; the target alone is split, and the source next
                    // round.
                    if position != 1 && self.address(target).is_some() {
                        return None;
                    }
                    let end = end_after(self.length(length)?)?;
                    self.allocas[alloca].spans.push(start..end);
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    fn rewrite(&mut self, body: &mut Body, cfg: &Cfg) {
        let context = self.view.context;
        for alloca in self.allocas.iter_mut().filter(|alloca| !alloca.escapes) {
            for slice in &mut alloca.slices {
                slice.slot = self.slots.len();
                // It only names the slot until promotion, and is never placed in a block.
                let name = body.create(Op::Freeze, TypeId::PTR, &[], None);
                self.slots.push(Slot { alloca: name, ty: slice.ty, variables: Vec::new() });
            }
        }
        let mut gone = Replacements::new(body);
        for &block in &cfg.order {
            let mut new = Vec::with_capacity(body[block].insts.len());
            for id in std::mem::take(&mut body[block].insts) {
                if self.address(id.into()).is_some() {
                    gone.set(id, context.poison(body[id].ty).into());
                } else if self.rewrite_use(body, id, &mut new).is_none() {
                    new.push(id);
                }
            }
            body[block].insts = new;
        }
        gone.apply(body);
    }

    /// Adds what replaces an instruction to `block`; `None` if it stays.
    fn rewrite_use(&mut self, body: &mut Body, id: InstId, block: &mut Vec<InstId>) -> Option<()> {
        let (position, (alloca, start)) =
            body.operands(id).iter().enumerate().find_map(|(at, &v)| Some((at, self.address(v)?)))?;
        match body[id].op {
            Op::Load(_) | Op::Store(_) => {
                let slice = self.allocas[alloca].within(&(start..u64::MAX))[0];
                body.operands_mut(id)[0] = self.slots[slice.slot].alloca.into();
                block.push(id);
            }
            Op::Debug(DebugRecord::Declare { list: false }) if start == 0 => self.declare(body, id, alloca),
            // Unlike a lifetime marker, `memcpy` and `memset` have four arguments.
            Op::Call(_) if body.arguments(id).len() == 4 => self.expand(body, id, position == 1, alloca, start, block),
            Op::Call(_) => {}
            _ => return None,
        }
        Some(())
    }

    /// Rewrites a `memcpy` or `memset` as a load and a store for each slice.
    fn expand(&self, body: &mut Body, id: InstId, is_target: bool, alloca: usize, start: u64, block: &mut Vec<InstId>) {
        let context = self.view.context;
        let location = body[id].location;
        let is_fill = self.view.intrinsic(body, id) == Some(Intrinsic::Fill);
        let other = body.arguments(id)[usize::from(is_target)];
        let length = self.length(body.arguments(id)[2]).unwrap_or(0);
        let sets = self.view.call_attributes(body, id, AttributeSlot::Parameter(is_target.into()));
        let align = Alignment::of(sets.filter_map(|set| set.int(Attr::Alignment)).max().unwrap_or(1));
        for slice in self.allocas[alloca].within(&(start..start + length)) {
            let mut emit = |body: &mut Body, op, ty, operands: &[Value]| {
                let new = body.create(op, ty, operands, location);
                block.push(new);
                Value::Inst(new)
            };
            let slot = self.slots[slice.slot].alloca.into();
            let access = Access::plain(align.at_offset(slice.start - start));
            if is_fill {
                emit(body, Op::Store(access), TypeId::VOID, &[slot, context.zero(slice.ty).into()]);
                continue;
            }
            let offset = context.int(TypeId::I64, (slice.start - start).into()).into();
            let pointer_type = body.type_of(context, other);
            let outside =
                emit(body, Op::Gep { source: TypeId::I8, flags: Flags::IN_BOUNDS }, pointer_type, &[other, offset]);
            let (from, to) = if is_target { (outside, slot) } else { (slot, outside) };
            let value = emit(body, Op::Load(access), slice.ty, &[from]);
            emit(body, Op::Store(access), TypeId::VOID, &[to, value]);
        }
    }

    /// Hands a variable that lived in the alloca over to its slices, as fragments if there are several.
    fn declare(&mut self, body: &Body, id: InstId, alloca: usize) {
        const FRAGMENT: u64 = 0x1000;
        let context = self.view.context;
        let &[Value::Metadata(variable), Value::Metadata(expression), _] = body.operands(id) else { return };
        let Some(empty) = context.node(expression).filter(|node| node.len() == 1) else { return };
        let size = self.variable_bits(variable);
        for slice in &self.allocas[alloca].slices {
            let start = slice.start * 8;
            let end = slice.end * 8;
            let expression = match size {
                Some(size) if start == 0 && end >= size => expression,
                Some(size) if end <= size => {
                    context.add_node(Node::new(NodeKind::Expression, &[empty.number(0), FRAGMENT, start, end - start]))
                }
                _ => continue,
            };
            self.slots[slice.slot].variables.push(([variable, expression].map(Value::Metadata), body[id].location));
        }
    }

    fn variable_bits(&self, variable: MdId) -> Option<u64> {
        let context = self.view.context;
        let ty = context.node(variable)?.reference(field::LOCAL_VARIABLE_TYPE);
        let mut chain = std::iter::successors(context.node(ty?), |ty| context.node(ty.reference(field::TYPE_BASE)?))
            .take(MAX_TYPE_CHAIN);
        chain.find_map(|ty| {
            let size =
                ty.reference(if ty.kind == NodeKind::BasicType { field::BASIC_TYPE_SIZE } else { field::TYPE_SIZE });
            context.metadata_int(size?).filter(|&bits| bits != 0)
        })
    }
}
