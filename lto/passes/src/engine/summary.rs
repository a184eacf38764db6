//! What passes need to know of a body without opening it, worked out once for each version of it.

use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Body, ConstKind, Context, Expression, GlobalId, Tail, TypeId};
use ingot_bitcode::stable::{Decoder, Encodable, Encoder};

#[derive(Clone, Default, PartialEq)]
pub struct FunctionSummary {
    /// The globals that it calls, in order of id.
    pub edges: Vec<CallEdge>,
    /// The globals that it uses other than by calling them, in order of id.
    pub addressed: Vec<GlobalId>,
    /// Those that its debug records name. They do not count as uses.
    pub described: Vec<GlobalId>,
    /// The labels of its blocks, and the function and label of each block whose address it uses.
    pub labels: Vec<u32>,
    pub block_addresses: Vec<BlockAddress>,
    /// All of its inline assembly.
    pub assembly: Option<Vec<u8>>,
    pub has_guaranteed_tail_call: bool,
    /// The number of instructions, debug records aside, of calls among them, and of blocks.
    pub length: u32,
    pub call_count: u32,
    pub block_count: u32,
}

/// Invalid IR may name something other than a global.
pub type BlockAddress = (Option<GlobalId>, u32);

/// All calls of one global in one way.
#[derive(Clone, Copy, PartialEq)]
pub struct CallEdge {
    pub id: GlobalId,
    pub count: u32,
    /// One of them needs the callee's signature as it is: a guaranteed tail call, or one with an operand bundle.
    pub is_rigid: bool,
    pub(super) signature: TypeId,
    pub(super) convention: u16,
}

encodable!(struct CallEdge { id, count, is_rigid, signature, convention });

pub fn as_block_address(context: &Context, constant: &ConstKind) -> Option<BlockAddress> {
    let ConstKind::Expression(Expression::BlockAddress(label), function) = constant else { return None };
    Some((context.as_global(function[0]), *label))
}

impl FunctionSummary {
    pub fn new(context: &Context, body: &Body) -> Self {
        let labels = body.block_ids().filter_map(|block| body[block].label).collect();
        let mut summary = Self { labels, block_count: body.block_ids().count() as u32, ..Self::default() };
        for id in body.inst_ids() {
            let op = &body[id].op;
            let mut operands = body.operands(id);
            if let Some(call) = op.call() {
                let signature = call.signature;
                let convention = call.convention;
                let is_guaranteed_tail_call = call.tail == Tail::Must;
                let is_rigid = is_guaranteed_tail_call || body.has_bundles(id);
                summary.call_count += 1;
                summary.has_guaranteed_tail_call |= is_guaranteed_tail_call;
                // A library's pass may be halfway through making the call.
                let callee = operands.first().and_then(|callee| callee.as_constant());
                match callee.map(|callee| &context.constant(callee).kind) {
                    Some(&ConstKind::Global(id)) => {
                        summary.edges.push(CallEdge { id, count: 1, is_rigid, signature, convention });
                        operands = &operands[1..];
                    }
                    Some(ConstKind::InlineAsm(asm)) => {
                        summary.assembly.get_or_insert_default().extend(asm.text.iter().chain(b"\n"));
                    }
                    _ => {}
                }
            }
            summary.length += u32::from(!op.is_debug());
            let list = if op.is_debug() { &mut summary.described } else { &mut summary.addressed };
            for constant in operands.iter().filter_map(|value| value.as_constant()) {
                context.walk_constant(constant, |part| match part.kind {
                    ConstKind::Global(id) => list.push(id),
                    _ => summary.block_addresses.extend(as_block_address(context, &part.kind)),
                });
            }
        }
        summary.sort();
        summary.edges.dedup_by(|next, first| {
            let is_alike = (next.id, next.signature, next.convention) == (first.id, first.signature, first.convention);
            first.count += u32::from(is_alike);
            first.is_rigid |= is_alike && next.is_rigid;
            is_alike
        });
        summary.addressed.dedup();
        summary.described.dedup();
        summary
    }

    fn sort(&mut self) {
        self.edges.sort_by_key(|edge| edge.id);
        self.addressed.sort_unstable();
        self.described.sort_unstable();
        self.labels.sort_unstable();
    }

    /// The globals that the body needs, some of them more than once.
    pub fn references(&self) -> impl Iterator<Item = GlobalId> {
        self.edges.iter().map(|edge| edge.id).chain(self.addressed.iter().copied())
    }

    /// Whether a global is among its [`Self::references`].
    pub fn refers_to(&self, id: GlobalId) -> bool {
        self.edges.binary_search_by_key(&id, |edge| edge.id).is_ok() || self.addressed.binary_search(&id).is_ok()
    }
}

impl Encodable for FunctionSummary {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.edges).put(&self.addressed).put(&self.described).put(&self.labels).put(&self.block_addresses);
        out.put(&self.assembly).put(&self.has_guaranteed_tail_call).put(&self.length).put(&self.call_count);
        out.put(&self.block_count);
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        let mut summary = Self {
            edges: input.get()?,
            addressed: input.get()?,
            described: input.get()?,
            labels: input.get()?,
            block_addresses: input.get()?,
            assembly: input.get()?,
            has_guaranteed_tail_call: input.get()?,
            length: input.get()?,
            call_count: input.get()?,
            block_count: input.get()?,
        };
        // The ids were in another order when it was written.
        summary.sort();
        Some(summary)
    }
}
