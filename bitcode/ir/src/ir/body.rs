//! A function's instructions and blocks.
//!
//! Instructions live in one array and blocks list them by id, so taking an instruction out of its block deletes it,
//! and emptying a block deletes that. [`Body::compact`] reclaims the space.

use super::{BlockId, Context, Inst, InstId, LocationId, MdId, Name, Node, NodeKind, Op, Span, TypeId, Value, field};
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u16,
    pub implicit: bool,
    pub atom_rank: u8,
    pub scope: MdId,
    /// The location node of the call that this code was inlined at.
    pub inlined_at: Option<MdId>,
    pub atom_group: u64,
}

impl Location {
    /// Code that belongs to `scope` but to no line.
    pub fn artificial(scope: MdId) -> Self {
        Self { line: 0, column: 0, implicit: false, atom_rank: 0, scope, inlined_at: None, atom_group: 0 }
    }

    pub fn from_node(node: &Node) -> Option<Self> {
        (node.kind == NodeKind::Location).then_some(Self {
            line: node.number(field::LOCATION_LINE) as u32,
            column: node.number(field::LOCATION_COLUMN) as u16,
            implicit: node.number(field::LOCATION_IMPLICIT) != 0,
            atom_rank: node.number(field::LOCATION_ATOM_RANK) as u8,
            scope: node.reference(field::LOCATION_SCOPE)?,
            inlined_at: node.reference(field::LOCATION_INLINED_AT),
            atom_group: node.number(field::LOCATION_ATOM_GROUP),
        })
    }

    pub fn to_node(self) -> Node {
        let line = self.line.into();
        let column = self.column.into();
        let numbers = [0, line, column, 0, 0, self.implicit.into(), self.atom_group, self.atom_rank.into()];
        let mut node = Node::new(NodeKind::Location, &numbers);
        node.set_reference(field::LOCATION_SCOPE, Some(self.scope));
        node.set_reference(field::LOCATION_INLINED_AT, self.inlined_at);
        node
    }
}

/// Metadata attached to an instruction or a global, under a kind such as `tbaa`.
pub type Attachment = (Name, MdId);

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Phis first and a terminator last; empty if the block was deleted.
    pub insts: Vec<InstId>,
    /// Set if the block's address is taken. Unlike the block's id, it never changes.
    pub label: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub parameters: Box<[TypeId]>,
    /// In layout order, the entry first.
    pub blocks: Vec<Block>,
    /// Names of arguments, instructions and blocks.
    pub names: Vec<(Value, Box<[u8]>)>,
    insts: Vec<Inst>,
    operands: Vec<Value>,
    attachments: Vec<Attachment>,
    locations: Vec<Location>,
}

impl Index<InstId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id.index()]
    }
}

impl IndexMut<InstId> for Body {
    #[inline]
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts[id.index()]
    }
}

impl Index<BlockId> for Body {
    type Output = Block;

    #[inline]
    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl IndexMut<BlockId> for Body {
    #[inline]
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}

impl Index<LocationId> for Body {
    type Output = Location;

    fn index(&self, id: LocationId) -> &Location {
        &self.locations[id.index()]
    }
}

fn append<T: Copy>(pool: &mut Vec<T>, entries: &[T]) -> Span {
    let start = pool.len() as u32;
    pool.extend_from_slice(entries);
    Span { start, len: entries.len() as u32 }
}

fn overwrite<T: Copy>(pool: &mut Vec<T>, span: &mut Span, entries: &[T]) {
    if entries.len() <= span.len as usize {
        span.len = entries.len() as u32;
        pool[span.range()].copy_from_slice(entries);
    } else {
        *span = append(pool, entries);
    }
}

impl Body {
    pub fn new(parameters: &[TypeId]) -> Self {
        Self { parameters: parameters.into(), ..Self::default() }
    }

    /// One more than the largest instruction id, deleted ones included: the size for a side table.
    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    pub fn locations(&self) -> &[Location] {
        &self.locations
    }

    /// The blocks that have not been deleted.
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        (0..self.blocks.len()).map(BlockId::new).filter(|&block| !self[block].insts.is_empty())
    }

    /// Every instruction, in layout order.
    pub fn inst_ids(&self) -> impl DoubleEndedIterator<Item = InstId> {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId::new(self.blocks.len() - 1)
    }

    /// Makes an instruction that is in no block yet.
    pub fn create(&mut self, op: Op, ty: TypeId, operands: &[Value], location: Option<LocationId>) -> InstId {
        let operands = append(&mut self.operands, operands);
        self.insts.push(Inst { op, ty, location, operands, attachments: Span::default() });
        InstId::new(self.insts.len() - 1)
    }

    /// Adds an instruction at the end of a block.
    pub fn push(&mut self, block: BlockId, op: Op, ty: TypeId, operands: &[Value], at: Option<LocationId>) -> InstId {
        let id = self.create(op, ty, operands, at);
        self[block].insts.push(id);
        id
    }

    /// Turns an instruction into another one, without attachments, that keeps its place, location and users.
    pub fn rewrite(&mut self, id: InstId, op: Op, operands: &[Value]) {
        self[id].op = op;
        self[id].attachments = Span::default();
        self.set_operands(id, operands);
    }

    pub fn add_location(&mut self, location: Location) -> LocationId {
        if self.locations.last() != Some(&location) {
            self.locations.push(location);
        }
        LocationId(NonZeroU32::MIN.saturating_add(self.locations.len() as u32 - 1))
    }

    #[inline]
    pub fn operands(&self, id: InstId) -> &[Value] {
        &self.operands[self[id].operands.range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, id: InstId) -> &mut [Value] {
        let range = self[id].operands.range();
        &mut self.operands[range]
    }

    /// The operands of all instructions, deleted ones included.
    pub fn all_operands_mut(&mut self) -> &mut [Value] {
        &mut self.operands
    }

    pub fn set_operands(&mut self, id: InstId, operands: &[Value]) {
        overwrite(&mut self.operands, &mut self.insts[id.index()].operands, operands);
    }

    /// Takes amortized constant time when one instruction grows again and again.
    pub fn extend_operands(&mut self, id: InstId, more: &[Value]) {
        let range = self[id].operands.range();
        if range.end != self.operands.len() && !more.is_empty() {
            self[id].operands.start = self.operands.len() as u32;
            self.operands.extend_from_within(range);
        }
        self.operands.extend_from_slice(more);
        self[id].operands.len += more.len() as u32;
    }

    pub fn attachments(&self, id: InstId) -> &[Attachment] {
        &self.attachments[self[id].attachments.range()]
    }

    pub fn attachment(&self, id: InstId, kind: Name) -> Option<MdId> {
        self.attachments(id).iter().find(|(known, _)| *known == kind).map(|&(_, node)| node)
    }

    pub fn set_attachments(&mut self, id: InstId, attachments: &[Attachment]) {
        overwrite(&mut self.attachments, &mut self.insts[id.index()].attachments, attachments);
    }

    /// Adds, replaces or removes the attachment of one kind.
    pub fn set_attachment(&mut self, id: InstId, kind: Name, node: Option<MdId>) {
        if self.attachment(id, kind) != node {
            let others = self.attachments(id).iter().copied().filter(|(known, _)| *known != kind);
            let mut attachments: smallvec::SmallVec<[_; 4]> = others.collect();
            if let Some(node) = node {
                attachments.push((kind, node));
            }
            self.set_attachments(id, &attachments);
        }
    }

    pub fn type_of(&self, context: &Context, value: Value) -> TypeId {
        match value {
            Value::Inst(id) => self[id].ty,
            Value::Argument(index) => self.parameters[index as usize],
            Value::Constant(id) => context.constant(id).ty,
            Value::Block(_) => TypeId::LABEL,
            Value::Metadata(_) => TypeId::METADATA,
            Value::Index(_) | Value::Bundle(_) => TypeId::VOID,
        }
    }

    /// The arguments of a call, invoke or callbr.
    pub fn arguments(&self, call: InstId) -> &[Value] {
        let after_callee = &self.operands(call)[1..];
        let end = after_callee.iter().position(|value| matches!(value, Value::Bundle(_) | Value::Block(_)));
        &after_callee[..end.unwrap_or(after_callee.len())]
    }

    pub fn has_bundles(&self, call: InstId) -> bool {
        self.operands(call).iter().any(|value| matches!(value, Value::Bundle(_)))
    }

    /// The last instruction of a block that has not been deleted.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> InstId {
        let insts = &self[block].insts;
        insts[insts.len() - 1]
    }

    /// One entry per edge.
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        let operands = self[block].insts.last().map_or(&[][..], |&last| self.operands(last));
        operands.iter().filter_map(|value| value.as_block())
    }

    pub fn phis(&self, block: BlockId) -> &[InstId] {
        let insts = &self[block].insts;
        &insts[..insts.iter().take_while(|&&id| self[id].op.is_phi()).count()]
    }

    /// A phi's value and predecessor for each edge.
    pub fn incoming(&self, phi: InstId) -> impl Iterator<Item = (Value, BlockId)> {
        self.operands(phi).chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
    }

    /// Renumbers instructions and blocks densely, in layout order, and frees what was deleted.
    pub fn compact(&mut self) {
        self.reorder(&self.block_ids().collect::<Vec<_>>());
    }

    /// As [`Self::compact`], with a new layout that lists every block still in use.
    pub fn reorder(&mut self, layout: &[BlockId]) {
        const DELETED: u32 = u32::MAX;
        let mut block_numbers = vec![DELETED; self.blocks.len()];
        let mut inst_numbers = vec![DELETED; self.insts.len()];
        let mut inst_count = 0;
        let mut operand_count = 0;
        for (number, &block) in layout.iter().enumerate() {
            block_numbers[block.index()] = number as u32;
            for &id in &self[block].insts {
                inst_numbers[id.index()] = inst_count;
                inst_count += 1;
                operand_count += self.operands(id).len();
            }
        }
        let renumber = |value| match value {
            Value::Inst(id) => Value::Inst(InstId(inst_numbers[id.index()])),
            Value::Block(id) => Value::Block(BlockId(block_numbers[id.index()])),
            other => other,
        };
        let mut new = Self::new(&self.parameters);
        new.insts.reserve_exact(inst_count as usize);
        new.operands.reserve_exact(operand_count);
        new.blocks.reserve_exact(layout.len());
        for &id in layout {
            let mut block = std::mem::take(&mut self[id]);
            for id in &mut block.insts {
                let old = self[*id];
                let location = old.location.map(|at| new.add_location(self[at]));
                let attachments = append(&mut new.attachments, self.attachments(*id));
                *id = new.create(old.op, old.ty, self.operands(*id), location);
                new[*id].attachments = attachments;
            }
            new.blocks.push(block);
        }
        for value in &mut new.operands {
            *value = renumber(*value);
        }
        let names = self.names.drain(..).map(|(value, name)| (renumber(value), name));
        new.names = names
            .filter(|(v, _)| !matches!(v, Value::Inst(InstId(DELETED)) | Value::Block(BlockId(DELETED))))
            .collect();
        *self = new;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn instructions_and_operands_stay_small() {
        assert_eq!(size_of::<super::Inst>(), 40);
        assert_eq!(size_of::<super::Value>(), 8);
    }
}
