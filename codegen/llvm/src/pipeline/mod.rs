//! Chooses what is left for LLVM's optimizer to do, as a list of [`Stage`](crate::invocation::Stage)s.

pub mod cpu;
pub mod gpu;
pub mod lowering;
pub mod profile;
