//! Keeps extreme functions within the sizes that LLVM compiles in linear time.
//!
//! Several of LLVM's passes take time that grows with the square of something in a function: the length of a block,
//! the uses of a value, the values that are live at once, the stack slots with a lifetime, the branches to one block.
//! Each step here bounds one of these. Its threshold lies beyond what interpreters and unrolled ciphers reach, so they
//! keep their code.
//!
//! No step counts debug records, so that `-g` changes no code.

use super::{blocks, copies, joins, slots, spills};
use crate::program::Program;
use ingot_bitcode::ir::{Global, GlobalId};

/// A shorter function reaches no threshold.
const MIN_LENGTH: u32 = 1_000;
/// How the triples begin whose back ends know `asm goto` and the constraint `r`.
const TARGETS: [&str; 5] = ["x86_64", "aarch64", "arm64", "riscv", "powerpc"];

pub fn bound_compile_time(program: &Program<'_>, id: GlobalId, function: &mut Global) {
    let triple = &program.source(id).header.triple;
    let is_long = program.digest(id).is_some_and(|digest| digest.length >= MIN_LENGTH);
    if !is_long || !TARGETS.iter().any(|target| triple.starts_with(target)) || program.transparent_body(id).is_none() {
        return;
    }
    let Some(body) = function.body_mut() else { return };
    let mut changed = slots::share_slots(program, body);
    changed |= spills::spill_long_ranges(program, body);
    changed |= copies::copy_busy_values(program, body);
    changed |= joins::narrow_joins(program, body);
    changed |= blocks::cut_long_paths(program.context, body);
    if changed {
        body.compact();
    }
}
