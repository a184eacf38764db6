//! Expands short copies and fills into loads and stores, and drops stores of undefined values.

use crate::lir::{Builder, Function, Op, Order, Ty, Value, Values};
use smallvec::SmallVec;

/// Longer ones call the C library.
pub const MAX_INLINE_COPY: u64 = 128;

/// Says whether a copy read the frame, where a store may now be forwarded.
pub fn expand(function: &mut Function) -> bool {
    let mut reads_frame = false;
    for block in function.block_ids() {
        let is_wanted = |function: &Function, value: Value| match function[value] {
            node if node.op == Op::Store(Order::Plain) => function[node.args[1]].op == Op::Undef,
            node => matches!(node.op, Op::Copy(..) | Op::Fill(..)),
        };
        if !function[block].nodes.iter().any(|&value| is_wanted(function, value)) {
            continue;
        }
        let nodes = std::mem::take(&mut function[block].nodes);
        let mut builder = Builder::new(function, block);
        for value in nodes {
            let node = builder[value];
            let [to, from, _] = node.args;
            builder.location = node.location;
            match node.op {
                _ if !is_wanted(&builder, value) => builder[block].nodes.push(value),
                Op::Copy(size, may_overlap) => {
                    reads_frame |= matches!(builder[from].op, Op::Frame(..));
                    let pieces = pieces(size);
                    for batch in pieces.chunks(if may_overlap { pieces.len().max(1) } else { 2 }) {
                        let values: Values = batch.iter().map(|&(offset, ty)| builder.load(ty, from, offset)).collect();
                        for (&(offset, _), value) in batch.iter().zip(values) {
                            builder.store(to, offset, value);
                        }
                    }
                }
                Op::Fill(size, byte) => {
                    for (offset, ty) in pieces(size) {
                        let filled = builder.repeated_byte(ty, byte);
                        builder.store(to, offset, filled);
                    }
                }
                _ => {}
            }
        }
    }
    reads_frame
}

/// The fewest accesses that cover a size. The last may overlap the one before.
fn pieces(size: u32) -> SmallVec<[(u32, Ty); 8]> {
    const WIDTHS: [Ty; 5] = [Ty::I8, Ty::I16, Ty::I32, Ty::I64, Ty::V128];
    let mut pieces = SmallVec::new();
    let Some(widest) = WIDTHS.into_iter().rfind(|ty| ty.bytes() <= size) else { return pieces };
    pieces.extend((0..size / widest.bytes()).map(|index| (index * widest.bytes(), widest)));
    let rest = size % widest.bytes();
    if let Some(last) = WIDTHS.into_iter().find(|ty| rest > 0 && ty.bytes() >= rest) {
        pieces.push((size - last.bytes(), last));
    }
    pieces
}
