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

mod choices;
mod foldable;
mod instructions;
mod unfuse;

pub use choices::FirstLink;
pub use instructions::has_multiply_add;
pub use unfuse::{SplitMultiplyAdds, keep_unfused};
