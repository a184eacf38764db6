//! Inlining at an invoke: whatever would have unwound out of the callee must now reach the invoke's landing pad.

use crate::analysis::may_unwind;
use crate::local::{detach, retarget_phis};
use crate::program::Program;
use ingot_bitcode::ir::{BlockId, Body, Flags, InstId, Name, Op, Tail, Value};

/// A landing pad split in two, because only unwinding may enter a pad, while an inlined `resume` must branch.
pub struct Handler {
    pad: BlockId,
    /// The code after the `landingpad`. It starts with a phi for each phi of the pad, then one for the exception.
    pub rest: BlockId,
    landing: InstId,
}

impl Handler {
    pub fn split(body: &mut Body, pad: BlockId) -> Self {
        let heads: Vec<InstId> =
            body[pad].insts.iter().copied().filter(|&id| body[id].op.is_phi() || body[id].op.is_pad()).collect();
        body[pad].insts.retain(|id| !heads.contains(id));
        let rest = detach(body, pad, 0);
        // The old ids become the phis of the second half, which is what their users need.
        for &old in &heads {
            let (inst, operands) = (body[old], body.operands(old).to_vec());
            let new = body.push(pad, inst.op, inst.ty, &operands, inst.location);
            body.rewrite(old, Op::Phi(Flags::NONE), &[new.into(), pad.into()]);
        }
        // A pad may unwind to itself, and that edge now leaves from the second half.
        retarget_phis(body, pad, pad, rest);
        let landing = body.terminator(pad);
        body.push(pad, Op::Br, ingot_bitcode::ir::TypeId::VOID, &[rest.into()], body[landing].location);
        body[rest].insts.splice(..0, heads);
        Self { pad, rest, landing }
    }
}

/// Rewrites the copied `blocks` of a callee invoked from `site`. Returns them, with the blocks split off them.
pub fn redirect(
    program: &Program<'_>,
    body: &mut Body,
    handler: &Handler,
    site: BlockId,
    blocks: &[BlockId],
) -> Vec<BlockId> {
    let (mut layout, mut invokes, mut resumes) = (Vec::new(), Vec::new(), Vec::new());
    for &first in blocks {
        let mut block = *layout.push_mut(first);
        for id in std::mem::take(&mut body[first].insts) {
            body[block].insts.push(id);
            match body[id].op {
                Op::Call(call) if may_unwind(program, body, id) => {
                    let next = body.add_block();
                    body[id].op = Op::Invoke(ingot_bitcode::ir::Call { tail: Tail::None, flags: Flags::NONE, ..call });
                    body.extend_operands(id, &[next.into(), handler.pad.into()]);
                    body.set_attachment(id, Name::PROF, None);
                    invokes.push(block);
                    block = *layout.push_mut(next);
                }
                Op::LandingPad { cleanup } => {
                    let outer: Vec<Value> = body
                        .operands(handler.landing)
                        .iter()
                        .copied()
                        .filter(|clause| !body.operands(id).contains(clause))
                        .collect();
                    body[id].op = Op::LandingPad {
                        cleanup: cleanup || body[handler.landing].op == Op::LandingPad { cleanup: true },
                    };
                    body.extend_operands(id, &outer);
                }
                Op::Resume => resumes.push((id, block)),
                _ => {}
            }
        }
        if block != first {
            body.successors(block)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|target| retarget_phis(body, target, first, block));
        }
    }
    let phis = body.phis(handler.pad).to_vec();
    for (position, &phi) in phis.iter().enumerate() {
        let Some((value, _)) = body.incoming(phi).find(|&(_, from)| from == site) else { continue };
        body.extend_operands(phi, &invokes.iter().flat_map(|&from| [value, from.into()]).collect::<Vec<_>>());
        body.extend_operands(
            body[handler.rest].insts[position],
            &resumes.iter().flat_map(|&(_, from)| [value, from.into()]).collect::<Vec<_>>(),
        );
    }
    for (resume, from) in resumes {
        body.extend_operands(body[handler.rest].insts[phis.len()], &[body.operands(resume)[0], from.into()]);
        body.rewrite(resume, Op::Br, &[handler.rest.into()]);
    }
    layout
}
