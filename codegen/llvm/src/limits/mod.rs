//! Keeps extreme functions within the sizes that LLVM compiles in linear time.
//!
//! Several of LLVM's passes take time that grows with the square of something in a function: the length of a block,
//! the uses of a value, the values that are live at once, the stack slots with a lifetime, the branches to one block.
//! Each step here bounds one of these. Its threshold lies beyond what interpreters and unrolled ciphers reach, so they
//! keep their code.
//!
//! No step counts debug records, so that `-g` changes no code.

mod blocks;
mod copies;
mod joins;
mod slots;
mod spills;

use crate::intrinsics::Intrinsics;
use ingot_bitcode::ir::{Context, DataLayout, Global};
use ingot_codegen::FunctionFacts;

/// A shorter function reaches no threshold.
const MIN_LENGTH: u32 = 1_000;
/// How the triples begin whose back ends know `asm goto` and the constraint `r`.
const TARGETS: [&str; 5] = ["x86_64", "aarch64", "arm64", "riscv", "powerpc"];

pub struct Limits<'a> {
    context: &'a Context,
    layout: &'a DataLayout,
    intrinsics: &'a Intrinsics<'a>,
    suits_target: bool,
}

impl<'a> Limits<'a> {
    pub fn new(context: &'a Context, layout: &'a DataLayout, intrinsics: &'a Intrinsics<'a>, triple: &str) -> Self {
        let suits_target = TARGETS.iter().any(|target| triple.starts_with(target));
        Self { context, layout, intrinsics, suits_target }
    }

    pub fn apply(&self, facts: &FunctionFacts, function: &mut Global) {
        if facts.length < MIN_LENGTH || facts.is_opaque || !self.suits_target {
            return;
        }
        let Self { context, layout, intrinsics, .. } = *self;
        let Some(body) = function.body_mut() else { return };
        let mut changed = slots::share_slots(context, layout, intrinsics, body);
        changed |= spills::spill_long_ranges(context, layout, body);
        changed |= copies::copy_busy_values(context, layout, body);
        changed |= joins::narrow_joins(context, layout, body);
        changed |= blocks::cut_long_paths(context, body);
        if changed {
            body.compact();
            function.locate_calls();
        }
    }
}
