//! Inlining at an invoke: whatever would have unwound out of the callee must now reach the invoke's landing pad.
//!
//! There are three ways out. A call that may throw becomes an invoke of the pad. A `resume` becomes a branch to the
//! code after the pad. And the callee's own pads take on the pad's clauses, as the unwinder consults only one pad for
//! each frame. On every new edge, the pad's phis get the values that they had for the invoke.

use crate::analysis::may_unwind;
use crate::engine::View;
use ingot_bitcode::ir::{BlockId, Body, Call, Flags, InstId, Name, Op, Tail, TypeId, Value, detach, retarget_phis};
use rustc_hash::FxHashMap;

/// A landing pad split in two, because only unwinding may enter a pad, while an inlined `resume` must branch.
pub struct Handler {
    pad: BlockId,
    /// The code after the `landingpad`. It starts with a phi for each phi of the pad, then one for the exception.
    pub rest: BlockId,
    landing: InstId,
    /// The new edges into each half: the block of the invoke that was inlined, and the block that each leaves.
    invokes: Vec<(BlockId, BlockId)>,
    resumes: Vec<(BlockId, BlockId)>,
    /// The new entries of the exception's phi.
    exceptions: Vec<Value>,
}

impl Handler {
    pub fn split(body: &mut Body, pad: BlockId) -> Self {
        let heads: Vec<InstId> =
            body[pad].insts.iter().copied().filter(|&id| body[id].op.is_phi() || body[id].op.is_pad()).collect();
        body[pad].insts.retain(|id| !heads.contains(id));
        let rest = detach(body, pad, 0);
        // The old ids become the phis of the second half, which is what their users need.
        for &old in &heads {
            let inst = body[old];
            let operands = body.operands(old).to_vec();
            let new = body.push(pad, inst.op, inst.ty, &operands, inst.location);
            body.rewrite(old, Op::Phi(Flags::NONE), &[new.into(), pad.into()]);
        }
        // A pad may unwind to itself, and that edge now leaves from the second half.
        retarget_phis(body, pad, pad, rest);
        let landing = body.terminator(pad);
        body.push(pad, Op::Br, TypeId::VOID, &[rest.into()], body[landing].location);
        body[rest].insts.splice(..0, heads);
        Self { pad, rest, landing, invokes: Vec::new(), resumes: Vec::new(), exceptions: Vec::new() }
    }

    /// Gives the phis their new edges. Doing so once for all sites keeps a pad that many share from taking
    /// quadratic time.
    pub fn finish(self, body: &mut Body) {
        let phis = body.phis(self.pad).to_vec();
        for (position, &phi) in phis.iter().enumerate() {
            let values: FxHashMap<BlockId, Value> = body.incoming(phi).map(|(value, from)| (from, value)).collect();
            for (phi, edges) in [(phi, &self.invokes), (body[self.rest].insts[position], &self.resumes)] {
                let entries = edges.iter().flat_map(|(site, from)| [values[site], (*from).into()]);
                body.extend_operands(phi, &entries.collect::<Vec<_>>());
            }
        }
        body.extend_operands(body[self.rest].insts[phis.len()], &self.exceptions);
    }
}

/// Rewrites the copied `blocks` of a callee invoked from `site`. Returns them, with the blocks split off them.
pub fn redirect(
    view: &View<'_>,
    body: &mut Body,
    handler: &mut Handler,
    site: BlockId,
    blocks: &[BlockId],
) -> Vec<BlockId> {
    let mut layout = Vec::new();
    let mut invokes = Vec::new();
    let mut resumes = Vec::new();
    for &first in blocks {
        let mut block = first;
        layout.push(block);
        for id in std::mem::take(&mut body[first].insts) {
            body[block].insts.push(id);
            match body[id].op {
                Op::Call(call) if may_unwind(view, body, id) => {
                    let next = body.add_block();
                    body[id].op = Op::Invoke(Call { tail: Tail::None, flags: Flags::NONE, ..call });
                    body.extend_operands(id, &[next.into(), handler.pad.into()]);
                    body.set_attachment(id, Name::PROF, None);
                    invokes.push(block);
                    block = next;
                    layout.push(block);
                }
                Op::LandingPad { cleanup } => {
                    let mut outer = body.operands(handler.landing).to_vec();
                    outer.retain(|clause| !body.operands(id).contains(clause));
                    let outer_cleans_up = body[handler.landing].op == Op::LandingPad { cleanup: true };
                    body[id].op = Op::LandingPad { cleanup: cleanup || outer_cleans_up };
                    body.extend_operands(id, &outer);
                }
                Op::Resume => resumes.push((id, block)),
                _ => {}
            }
        }
        if block != first {
            for target in body.successors(block).collect::<Vec<_>>() {
                retarget_phis(body, target, first, block);
            }
        }
    }
    handler.invokes.extend(invokes.into_iter().map(|from| (site, from)));
    for (resume, from) in resumes {
        handler.resumes.push((site, from));
        handler.exceptions.extend([body.operands(resume)[0], from.into()]);
        body.rewrite(resume, Op::Br, &[handler.rest.into()]);
    }
    layout
}
