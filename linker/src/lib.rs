//! Inputs, symbol resolution and output files. It sees symbols, never instructions.

pub mod lto;
