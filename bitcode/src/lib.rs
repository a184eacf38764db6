//! LLVM IR in memory and as bitcode, without libLLVM.

mod error;
pub mod symtab;

pub use error::{Error, Result};
