//! Writes `llvm.fmuladd` out as a product and a sum: in the link that stores bitcode, and when a function moves to a CPU
//! that could fuse more than its first one.

use super::instructions::{CONTRACT, callee_name, fast_math_flags, is_multiply_add};
use ingot_bitcode::ir::{BinaryOp, BlockId, Body, Flags, Global, GlobalId, InstId, Op};
use ingot_diagnostics::Result;
use ingot_elf::Machine;
use ingot_passes::{Pass, Program, Session};

/// The last pass of a link that stores its bitcode. It writes out each `llvm.fmuladd` that the CPU cannot fuse, so that
/// LLVM rounds it twice even where it folds constants.
///
/// The two operations keep the permission to be fused. `--fma` needs that, and it makes the pass right for a CPU whose
/// FMA is not among the listed features.
pub struct SplitMultiplyAdds;

impl Pass for SplitMultiplyAdds {
    fn name(&self) -> &'static str {
        "split-multiply-adds"
    }

    fn run(&self, program: &mut Program<'_>, session: &mut Session<'_>) -> Result<()> {
        let functions = program.functions();
        session.update(program, &functions, |program, id| Some((split(program, id)?, ())));
        Ok(())
    }
}

fn split(program: &Program<'_>, id: GlobalId) -> Option<Global> {
    let old = program[id].body()?;
    let has_fma = has_fma(program, id);
    let stays_unfused = |at: InstId| {
        matches!(old[at].op, Op::Call(_))
            && callee_name(program, old, at).starts_with(b"llvm.fmuladd.")
            && !(has_fma && is_multiply_add(program, old, at))
    };
    if !old.inst_ids().any(stays_unfused) {
        return None;
    }
    rebuild(&program[id], |body, block, at| {
        if stays_unfused(at) {
            write_out(body, block, at, Flags(fast_math_flags(program, old, at).unwrap_or_default() | CONTRACT));
        }
    })
}

/// A copy of a function in which LLVM may fuse nothing, if it may fuse something now. `llvm.fma` must fuse, and stays.
pub fn keep_unfused(program: &Program<'_>, id: GlobalId) -> Option<Global> {
    let old = program[id].body()?;
    let contracts = |at| fast_math_flags(program, old, at).is_some_and(|flags| flags & CONTRACT != 0);
    if !old.inst_ids().any(|at| contracts(at) || is_multiply_add(program, old, at)) {
        return None;
    }
    rebuild(&program[id], |body, block, at| {
        let flags = Flags(fast_math_flags(program, old, at).unwrap_or_default() & !CONTRACT);
        if is_multiply_add(program, old, at) {
            write_out(body, block, at, flags);
        } else if contracts(at) {
            set_flags(&mut body[at].op, flags);
        }
    })
}

/// A copy of a function whose blocks are filled again in order. `edit` sees each instruction just before it is put
/// back, so whatever it adds to the block comes first.
fn rebuild(original: &Global, mut edit: impl FnMut(&mut Body, BlockId, InstId)) -> Option<Global> {
    let mut function = original.clone();
    let body = function.body_mut()?;
    for block in original.body()?.block_ids() {
        for at in std::mem::take(&mut body[block].insts) {
            edit(body, block, at);
            body[block].insts.push(at);
        }
    }
    Some(function)
}

/// Adds the product of an `llvm.fmuladd` to the end of a block, and turns the call into the sum.
fn write_out(body: &mut Body, block: BlockId, call: InstId, flags: Flags) {
    let &[left, right, addend] = body.arguments(call) else { return };
    let ty = body[call].ty;
    let location = body[call].location;
    let product = body.push(block, Op::Binary(BinaryOp::FMul, flags), ty, &[left, right], location);
    body.rewrite(call, Op::Binary(BinaryOp::FAdd, flags), &[product.into(), addend]);
}

fn set_flags(op: &mut Op, flags: Flags) {
    if let Some(call) = op.call_mut() {
        call.flags = flags;
    } else if let Some(own) = op.flags_mut() {
        *own = flags;
    }
}

/// Goes by the list of features, since libLLVM may not be loaded yet. clang's lists are complete.
fn has_fma(program: &Program<'_>, id: GlobalId) -> bool {
    let context = program.context;
    if Machine::of_triple(&program.source(id).header.triple) != Some(Machine::X86_64) {
        return true;
    }
    let Some(features) = program.function_attributes(id).text(context.name("target-features")) else { return false };
    context.text(features).split(|&byte| byte == b',').any(|feature| matches!(feature, b"+fma" | b"+fma4"))
}
