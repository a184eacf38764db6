//! Finds the functions in which LLVM's choices, and so the floating-point results, could depend on the CPU.

use super::foldable::Foldable;
use super::instructions::{APPROXIMATE, CONTRACT, NO_SIGNED_ZEROS, REASSOCIATE, RECIPROCAL};
use super::instructions::{callee_name, fast_math_flags, is_float, is_multiply_add, scalar};
use ingot_bitcode::ir::{BinaryOp, BlockId, Body, ConstKind, GlobalId, InstId, Name, Op, Slot, Type, Value};
use ingot_elf::Machine;
use ingot_passes::Program;
use rustc_hash::FxHashSet;

/// How the first link compiled a function.
#[derive(Clone, Copy)]
pub struct FirstLink {
    pub machine: Machine,
    pub had_fma: bool,
    /// An LLVM option forced a vector width or named a vector library.
    pub forced_vectors: bool,
}

impl FirstLink {
    /// Whether another CPU could give other results, even after [`keep_unfused`](super::keep_unfused).
    pub fn depends_on_cpu(self, program: &Program<'_>, id: GlobalId) -> bool {
        let Some(body) = program[id].body() else { return false };
        let is_modified = program.facts(id).modified;
        body.inst_ids().any(|at| self.leaves_choice(program, body, at))
            || self.may_reorder_sum(program, body, is_modified)
            || self.may_fuse_otherwise(program, body, is_modified)
    }

    fn leaves_choice(self, program: &Program<'_>, body: &Body, at: InstId) -> bool {
        let op = body[at].op;
        let Some(flags) = fast_math_flags(program, body, at) else { return false };
        let is_sum = matches!(op, Op::Binary(BinaryOp::FAdd | BinaryOp::FSub, _));
        let is_arithmetic = matches!(op, Op::Binary(..)) || is_multiply_add(program, body, at);
        let is_conversion = matches!(op, Op::Cast(..));
        // Some CPUs have instructions for these types, which round or flush unlike the library.
        let is_narrow = |ty| matches!(scalar(program, ty), Type::Half | Type::BFloat);
        flags & (REASSOCIATE | RECIPROCAL | APPROXIMATE) != 0
            || is_arithmetic && flags & NO_SIGNED_ZEROS != 0
            || is_sum && self.had_fma && flags & CONTRACT != 0
            || (is_arithmetic || is_conversion) && is_narrow(body[at].ty)
            || callee_name(program, body, at).starts_with(b"llvm.experimental.constrained.fmuladd.")
            || op.call().is_some_and(|call| {
                let attributes = program.context.attributes(call.attributes, Slot::Function);
                // Each width has its own version of a vector library's function.
                self.forced_vectors || attributes.text(program.context.name("vector-function-abi-variant")).is_some()
            })
    }

    /// Asking for a loop to be vectorized allows LLVM to reorder its sums.
    fn may_reorder_sum(self, program: &Program<'_>, body: &Body, is_modified: bool) -> bool {
        let context = program.context;
        let loops = body.block_ids().filter_map(|block| body.attachment(body.terminator(block), Name::LOOP));
        let mut hints = loops.flat_map(|hints| context.tuple_operands(hints));
        let asks_for_vectors = |hint| {
            let mut parts = context.tuple_operands(hint);
            let name = parts.next().and_then(|name| context.metadata_text(name)).unwrap_or_default();
            // `vectorize(disable)` is written in one of these two ways.
            match (name, parts.next().and_then(|value| context.metadata_int(value))) {
                (b"llvm.loop.vectorize.enable", Some(0)) | (b"llvm.loop.vectorize.width", Some(1)) => false,
                _ => name.starts_with(b"llvm.loop.vectorize."),
            }
        };
        let is_forced = self.forced_vectors || hints.any(asks_for_vectors);
        is_forced && body.block_ids().any(|block| !running_sums(program, body, block, is_modified).is_empty())
    }

    /// The optimizer rounds some `llvm.fmuladd` unlike the CPU would, and it reaches other ones for each CPU.
    fn may_fuse_otherwise(self, program: &Program<'_>, body: &Body, is_modified: bool) -> bool {
        let calls: Vec<InstId> = body.inst_ids().filter(|&at| is_multiply_add(program, body, at)).collect();
        if calls.is_empty() {
            return false;
        }
        let foldable = Foldable::new(program, body);
        // Where it pays, AArch64 vectorizes the products of a running sum and adds them one by one.
        let mut sums: FxHashSet<Value> = FxHashSet::default();
        if self.machine == Machine::AArch64 {
            for block in body.block_ids() {
                sums.extend(running_sums(program, body, block, is_modified));
            }
        }
        calls.into_iter().any(|call| {
            let &[left, right, addend] = body.arguments(call) else { return true };
            let is_exact = is_power_of_two(program, left) || is_power_of_two(program, right);
            // Three constants are folded fused. With two, the product is rounded first.
            let folds = foldable.has(left) && foldable.has(right) && (self.had_fma || foldable.has(addend));
            folds && !is_exact || sums.contains(&addend)
        })
    }
}

/// The numbers of a block that may pass from one round of a loop to the next.
fn running_sums(program: &Program<'_>, body: &Body, block: BlockId, is_modified: bool) -> Vec<Value> {
    let mut sums = Vec::new();
    let mut varying: FxHashSet<Value> = FxHashSet::default();
    for &at in &body[block].insts {
        let op = body[at].op;
        let varies = op.is_phi() || body.operands(at).iter().any(|operand| varying.contains(operand));
        if varies {
            varying.insert(at.into());
        }
        // LLVM's clean-up of a modified function moves a sum at a fixed address to a register.
        let may_be_promoted = is_modified && matches!(op, Op::Load(_)) && !varies;
        if is_float(program, body[at].ty) && (op.is_phi() || may_be_promoted) {
            sums.push(at.into());
        }
    }
    sums
}

/// A product with one is exact, so fusing it changes nothing.
fn is_power_of_two(program: &Program<'_>, value: Value) -> bool {
    let Some(constant) = value.as_constant().map(|id| program.context.constant(id)) else { return false };
    let ConstKind::Float([bits, _]) = constant.kind else { return false };
    match program.context.ty(constant.ty) {
        Type::Float => bits.trailing_zeros() >= f32::MANTISSA_DIGITS - 1,
        Type::Double => bits.trailing_zeros() >= f64::MANTISSA_DIGITS - 1,
        _ => false,
    }
}
