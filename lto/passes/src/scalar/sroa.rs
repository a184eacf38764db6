//! Scalar replacement of aggregates: cuts an alloca into the pieces that are accessed, so that each can be promoted.
//!
//! It takes the cases that inlining typically leaves: accesses at constant offsets that either coincide or do not
//! overlap, and `memcpy` or `memset` over whole pieces. LLVM's SROA gets the rest later.

use super::mem2reg::{Slot, promote};
use crate::analysis::constant_offset;
use crate::engine::View;
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{
    Access, Alignment, Attr, BlockId, Body, Cfg, ConstId, DebugRecord, Dominators, Flags, InstId, MdId, Node, NodeKind,
    Op, Replacements, Slot as AttributeSlot, TypeId, Value, field,
};
use std::ops::Range;

/// A block operation over more pieces than this is better left as it is.
const MAX_PIECES_PER_COPY: usize = 4;

#[derive(Default)]
struct Object {
    size: u64,
    escapes: bool,
    pieces: Vec<Piece>,
    /// The ranges that `memcpy` and `memset` touch.
    spans: Vec<Range<u64>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Piece {
    start: u64,
    end: u64,
    ty: TypeId,
    /// Whether a load and a store of its type copy every bit, as `memcpy` does.
    dense: bool,
    slot: usize,
}

struct Splitter<'a> {
    view: &'a View<'a>,
    objects: Vec<Object>,
    /// For each pointer into a candidate, the object and the offset.
    addresses: Vec<Option<(usize, u64)>>,
    slots: Vec<Slot>,
}

pub fn split_allocas(view: &View<'_>, body: &mut Body, cfg: &Cfg, dominators: &Dominators) -> bool {
    let mut splitter = Splitter { view, objects: Vec::new(), addresses: Vec::new(), slots: Vec::new() };
    for &id in &body[BlockId::ENTRY].insts {
        if let Op::Alloca { element, in_alloca: false, swift_error: false, .. } = body[id].op
            && let (Some(1), Some(size)) =
                (splitter.length(body.operands(id)[0]), view.layout.size(view.context, element))
        {
            splitter.addresses.resize(body.inst_capacity(), None);
            splitter.addresses[id.index()] = Some((splitter.objects.len(), 0));
            splitter.objects.push(Object { size, ..Object::default() });
        }
    }
    if splitter.objects.is_empty() {
        return false;
    }
    // Phis come last, as they may name a pointer that is defined further on.
    let in_order = || cfg.order.iter().flat_map(|&block| &body[block].insts).copied();
    let ordinary = in_order().filter(|&id| !body[id].op.is_phi());
    ordinary.chain(in_order().filter(|&id| body[id].op.is_phi())).for_each(|id| splitter.survey(body, id));
    splitter.objects.iter_mut().for_each(|object| object.escapes = object.escapes || !object.settle_pieces());
    if splitter.objects.iter().all(|object| object.escapes) {
        return false;
    }
    splitter.rewrite(body, cfg);
    promote(view, body, cfg, dominators, &splitter.slots);
    true
}

impl Object {
    /// Says whether the accesses divide the object cleanly.
    fn settle_pieces(&mut self) -> bool {
        self.pieces.sort_by_key(|piece| piece.start);
        self.pieces.dedup();
        let covered = |span: &Range<u64>| {
            let pieces = self.within(span);
            pieces.len() <= MAX_PIECES_PER_COPY
                && pieces.iter().all(|piece| piece.dense)
                && pieces.iter().map(|piece| piece.end - piece.start).sum::<u64>() == span.end - span.start
        };
        self.pieces.windows(2).all(|pair| pair[0].end <= pair[1].start) && self.spans.iter().all(covered)
    }

    /// The pieces that lie wholly in a range.
    fn within(&self, span: &Range<u64>) -> &[Piece] {
        let rest = &self.pieces[self.pieces.partition_point(|piece| piece.start < span.start)..];
        &rest[..rest.partition_point(|piece| piece.end <= span.end)]
    }
}

impl Splitter<'_> {
    fn length(&self, value: Value) -> Option<u64> {
        self.view.context.as_int(value.as_constant()?)?.0.try_into().ok()
    }

    fn address(&self, value: Value) -> Option<(usize, u64)> {
        self.addresses.get(value.as_inst()?.index()).copied()?.filter(|&(object, _)| !self.objects[object].escapes)
    }

    fn survey(&mut self, body: &Body, id: InstId) {
        for (position, &operand) in body.operands(id).iter().enumerate() {
            if let Some((object, offset)) = self.address(operand)
                && self.note_use(body, id, position, object, offset).is_none()
            {
                self.objects[object].escapes = true;
            }
        }
    }

    /// `None` if the use is not one that can be rewritten.
    fn note_use(&mut self, body: &Body, id: InstId, position: usize, object: usize, start: u64) -> Option<()> {
        let view = self.view;
        let operands = body.operands(id);
        let size = self.objects[object].size;
        let end_after = |length: u64| start.checked_add(length).filter(|&end| end <= size && length > 0);
        match (body[id].op, position) {
            (Op::Debug(_), _) => {}
            (Op::Gep { source, .. }, 0) if body[id].ty == body.type_of(view.context, operands[0]) => {
                let offset = constant_offset(view, source, operands[1..].iter().copied())?;
                self.addresses[id.index()] = Some((object, start.checked_add_signed(offset)?));
            }
            (Op::Load(access) | Op::Store(access), 0) if access.is_plain() => {
                let ty = operands.get(1).map_or(body[id].ty, |&stored| body.type_of(view.context, stored));
                let end = end_after(view.layout.store_size(view.context, ty)?)?;
                let dense = view.layout.bits(view.context, ty) == Some((end - start) * 8);
                self.objects[object].pieces.push(Piece { start, end, ty, dense, slot: 0 });
            }
            (Op::Call(_), _) => match (view.intrinsic(body, id)?, operands) {
                (Intrinsic::Lifetime, _) => {}
                (
                    intrinsic @ (Intrinsic::Copy | Intrinsic::Fill),
                    &[_, target, source, length, Value::Constant(ConstId::FALSE)],
                ) => {
                    (intrinsic == Intrinsic::Copy || self.length(source) == Some(0)).then_some(())?;
                    // Both ends would have to agree on the pieces; the target alone is split, and the source next round.
                    (position == 1 || self.address(target).is_none()).then_some(())?;
                    let end = end_after(self.length(length)?)?;
                    self.objects[object].spans.push(start..end);
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    fn rewrite(&mut self, body: &mut Body, cfg: &Cfg) {
        let context = self.view.context;
        for object in self.objects.iter_mut().filter(|object| !object.escapes) {
            for piece in &mut object.pieces {
                piece.slot = self.slots.len();
                // It only names the slot until promotion, and is never placed in a block.
                let alloca = body.create(Op::Freeze, TypeId::PTR, &[], None);
                self.slots.push(Slot { alloca, ty: piece.ty, variables: Vec::new() });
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
        let (position, (object, start)) =
            body.operands(id).iter().enumerate().find_map(|(at, &v)| Some((at, self.address(v)?)))?;
        match body[id].op {
            Op::Load(_) | Op::Store(_) => {
                let piece = self.objects[object].within(&(start..u64::MAX))[0];
                body.operands_mut(id)[0] = self.slots[piece.slot].alloca.into();
                block.push(id);
            }
            Op::Debug(DebugRecord::Declare { list: false }) if start == 0 => self.declare(body, id, object),
            Op::Call(_) if body.arguments(id).len() == 4 => {
                self.expand(body, id, position == 1, (object, start), block)
            }
            Op::Call(_) => {}
            _ => return None,
        }
        Some(())
    }

    /// Rewrites a `memcpy` or `memset` as a load and a store for each piece.
    fn expand(
        &self,
        body: &mut Body,
        id: InstId,
        is_target: bool,
        (object, start): (usize, u64),
        block: &mut Vec<InstId>,
    ) {
        let context = self.view.context;
        let location = body[id].location;
        let is_fill = self.view.intrinsic(body, id) == Some(Intrinsic::Fill);
        let other = body.arguments(id)[usize::from(is_target)];
        let length = self.length(body.arguments(id)[2]).unwrap_or(0);
        let sets = self.view.call_attributes(body, id, AttributeSlot::Parameter(is_target.into()));
        let align = Alignment::of(sets.filter_map(|set| set.int(Attr::Alignment)).max().unwrap_or(1));
        for piece in self.objects[object].within(&(start..start + length)) {
            let mut emit = |body: &mut Body, op, ty, operands: &[Value]| {
                Value::Inst(*block.push_mut(body.create(op, ty, operands, location)))
            };
            let slot = self.slots[piece.slot].alloca.into();
            let access = Access::plain(align.at_offset(piece.start - start));
            if is_fill {
                emit(body, Op::Store(access), TypeId::VOID, &[slot, context.zero(piece.ty).into()]);
                continue;
            }
            let offset = context.int(TypeId::I64, (piece.start - start).into()).into();
            let pointer_type = body.type_of(context, other);
            let outside =
                emit(body, Op::Gep { source: TypeId::I8, flags: Flags::IN_BOUNDS }, pointer_type, &[other, offset]);
            let (from, to) = if is_target { (outside, slot) } else { (slot, outside) };
            let value = emit(body, Op::Load(access), piece.ty, &[from]);
            emit(body, Op::Store(access), TypeId::VOID, &[to, value]);
        }
    }

    /// Hands a variable that lived in the object over to its pieces, as fragments if there are several.
    fn declare(&mut self, body: &Body, id: InstId, object: usize) {
        const FRAGMENT: u64 = 0x1000;
        let context = self.view.context;
        let &[Value::Metadata(variable), Value::Metadata(expression), _] = body.operands(id) else { return };
        let Some(empty) = context.node(expression).filter(|node| node.len() == 1) else { return };
        let size = self.variable_bits(variable);
        for piece in &self.objects[object].pieces {
            let start = piece.start * 8;
            let end = piece.end * 8;
            let expression = match size {
                Some(size) if start == 0 && end >= size => expression,
                Some(size) if end <= size => {
                    context.add_node(Node::new(NodeKind::Expression, &[empty.number(0), FRAGMENT, start, end - start]))
                }
                _ => continue,
            };
            self.slots[piece.slot].variables.push(([variable, expression].map(Value::Metadata), body[id].location));
        }
    }

    fn variable_bits(&self, variable: MdId) -> Option<u64> {
        let context = self.view.context;
        let ty = context.node(variable)?.reference(field::LOCAL_VARIABLE_TYPE);
        let mut chain =
            std::iter::successors(context.node(ty?), |ty| context.node(ty.reference(field::TYPE_BASE)?)).take(64);
        chain.find_map(|ty| {
            let size =
                ty.reference(if ty.kind == NodeKind::BasicType { field::BASIC_TYPE_SIZE } else { field::TYPE_SIZE });
            context.metadata_int(size?).filter(|&bits| bits != 0)
        })
    }
}
