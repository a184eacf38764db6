//! The last pass of a link that stores its bitcode.

use super::{CONTRACT, callee_name, fast_math_flags, is_multiply_add, write_out};
use ingot_bitcode::ir::{Flags, Global, GlobalId, InstId, Op};
use ingot_diagnostics::Result;
use ingot_elf::Machine;
use ingot_passes::{Pass, Program, Session};

/// Writes out each `llvm.fmuladd` that the CPU cannot fuse, so that LLVM rounds it twice even where it folds constants.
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
    let mut function = program[id].clone();
    let body = function.body_mut()?;
    for block in old.block_ids() {
        body[block].insts.clear();
        for &at in &old[block].insts {
            if stays_unfused(at) {
                write_out(body, block, at, Flags(fast_math_flags(program, old, at).unwrap_or_default() | CONTRACT));
            }
            body[block].insts.push(at);
        }
    }
    Some(function)
}

/// Goes by the list of features, since libLLVM may not be loaded yet. clang's lists are complete.
fn has_fma(program: &Program<'_>, id: GlobalId) -> bool {
    let context = program.context;
    let features = program.function_attributes(id).text(context.name("target-features"));
    let mut features = features.map_or(&[][..], |list| context.text(list)).split(|&byte| byte == b',');
    Machine::of_triple(&program.source(id).header.triple) != Some(Machine::X86_64)
        || features.any(|feature| matches!(feature, b"+fma" | b"+fma4"))
}
