//! Keeps a function's floating-point results the same, bit for bit, when it moves to another CPU.
//!
//! IEEE arithmetic gives one result on every CPU and at every vector width. Results differ only where the IR leaves LLVM
//! a choice, and LLVM chooses by the CPU. One choice is the same throughout: a CPU without FMA never fuses, so writing
//! out each `a * b + c` as two operations keeps it, and the function can have all of the new CPU. Turning FMA off would
//! take AVX-512 with it. The other choices come from cost models, such as the order of a fast-math sum or the use of a
//! reciprocal estimate. Only the old CPU repeats those, so such a function stays on it.
//!
//! The optimizer also fuses an `llvm.fmuladd` of constants, and which ones it finds depends on the CPU. So the first link
//! leaves none where it can. Only for code with FMA, and for format 1, must that folding be foreseen.

mod foldable;
mod split;

pub use split::SplitMultiplyAdds;

use foldable::Foldable;
use ingot_bitcode::ir::{
    BinaryOp, BlockId, Body, ConstKind, Flags, Global, GlobalId, InstId, Name, Op, Slot, Type, TypeId, Value,
};
use ingot_elf::Machine;
use ingot_passes::Program;
use rustc_hash::FxHashSet;

// Fast-math flags. `nnan` and `ninf` are absent, as they change no defined result.
const NO_SIGNED_ZEROS: u8 = 1 << 3;
const RECIPROCAL: u8 = 1 << 4;
const CONTRACT: u8 = 1 << 5;
const APPROXIMATE: u8 = 1 << 6;
const REASSOCIATE: u8 = 1 << 7;

/// How the first link compiled a function.
#[derive(Clone, Copy)]
pub struct FirstLink {
    pub machine: Machine,
    pub had_fma: bool,
    /// An LLVM option forced a vector width or named a vector library.
    pub forced_vectors: bool,
}

impl FirstLink {
    /// Whether another CPU could give other results, even after [`keep_unfused`].
    pub fn depends_on_cpu(self, program: &Program<'_>, id: GlobalId) -> bool {
        let Some(body) = program[id].body() else { return false };
        let is_reshaped = program.facts(id).reshaped;
        body.inst_ids().any(|at| self.leaves_choice(program, body, at))
            || self.may_reorder_sum(program, body, is_reshaped)
            || self.may_fuse_otherwise(program, body, is_reshaped)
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
    fn may_reorder_sum(self, program: &Program<'_>, body: &Body, is_reshaped: bool) -> bool {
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
        is_forced && body.block_ids().any(|block| !running_sums(program, body, block, is_reshaped).is_empty())
    }

    /// The optimizer rounds some `llvm.fmuladd` unlike the CPU would, and it reaches other ones for each CPU.
    fn may_fuse_otherwise(self, program: &Program<'_>, body: &Body, is_reshaped: bool) -> bool {
        let calls: Vec<InstId> = body.inst_ids().filter(|&at| is_multiply_add(program, body, at)).collect();
        if calls.is_empty() {
            return false;
        }
        let foldable = Foldable::new(program, body);
        // Where it pays, AArch64 vectorizes the products of a running sum and adds them one by one.
        let blocks = body.block_ids().filter(|_| self.machine == Machine::AArch64);
        let sums: FxHashSet<Value> = blocks.flat_map(|block| running_sums(program, body, block, is_reshaped)).collect();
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
fn running_sums(program: &Program<'_>, body: &Body, block: BlockId, is_reshaped: bool) -> Vec<Value> {
    let mut sums = Vec::new();
    let mut varying: FxHashSet<Value> = FxHashSet::default();
    for &at in &body[block].insts {
        let op = body[at].op;
        let varies = op.is_phi() || body.operands(at).iter().any(|operand| varying.contains(operand));
        if varies {
            varying.insert(at.into());
        }
        // LLVM's clean-up of a reshaped function moves a sum at a fixed address to a register.
        let may_be_promoted = is_reshaped && matches!(op, Op::Load(_)) && !varies;
        if is_float(program, body[at].ty) && (op.is_phi() || may_be_promoted) {
            sums.push(at.into());
        }
    }
    sums
}

pub fn has_multiply_add(program: &Program<'_>, id: GlobalId) -> bool {
    program[id].body().is_some_and(|body| body.inst_ids().any(|at| is_multiply_add(program, body, at)))
}

/// A copy of a function in which LLVM may fuse nothing, if it may fuse something now. `llvm.fma` must fuse, and stays.
pub fn keep_unfused(program: &Program<'_>, id: GlobalId) -> Option<Global> {
    let old = program[id].body()?;
    let contracts = |at| fast_math_flags(program, old, at).is_some_and(|flags| flags & CONTRACT != 0);
    if !old.inst_ids().any(|at| contracts(at) || is_multiply_add(program, old, at)) {
        return None;
    }
    let mut function = program[id].clone();
    let body = function.body_mut()?;
    for block in old.block_ids() {
        body[block].insts.clear();
        for &at in &old[block].insts {
            let flags = Flags(fast_math_flags(program, old, at).unwrap_or_default() & !CONTRACT);
            if is_multiply_add(program, old, at) {
                write_out(body, block, at, flags);
            } else if contracts(at) {
                set_flags(&mut body[at].op, flags);
            }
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

/// `None` unless the instruction computes with floating-point numbers.
fn fast_math_flags(program: &Program<'_>, body: &Body, at: InstId) -> Option<u8> {
    match body[at].op {
        Op::Compare(predicate, flags) => predicate.is_float().then_some(flags.0),
        _ if !is_float(program, body[at].ty) => None,
        Op::Binary(_, flags) | Op::FNeg(flags) | Op::Cast(_, flags) | Op::Phi(flags) | Op::Select(flags) => {
            Some(flags.0)
        }
        op => op.call().map(|call| call.flags.0),
    }
}

fn callee_name<'c>(program: &Program<'c>, body: &Body, at: InstId) -> &'c [u8] {
    program.callee(body, at).map_or(&[], |callee| program.context.text(program[callee].name))
}

/// No CPU fuses numbers that are wider than a double.
fn is_multiply_add(program: &Program<'_>, body: &Body, at: InstId) -> bool {
    matches!(body[at].op, Op::Call(_))
        && callee_name(program, body, at).starts_with(b"llvm.fmuladd.")
        && scalar(program, body[at].ty).float_bits().is_some_and(|bits| bits <= 64)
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

fn is_float(program: &Program<'_>, ty: TypeId) -> bool {
    scalar(program, ty).float_bits().is_some()
}

fn scalar<'c>(program: &Program<'c>, ty: TypeId) -> &'c Type {
    program.context.ty(program.context.scalar_type(ty))
}
