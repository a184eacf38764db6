//! LLVM IR in memory and as bitcode, without libLLVM.
//!
//! ```no_run
//! use ingot_bitcode::{ir::Context, read, verify, write};
//!
//! let bytes = std::fs::read("in.bc")?;
//! let context = Context::default();
//! let module = read::read_module(&context, &read::File::read(&bytes)?.modules[0])?;
//! verify::verify_module(&context, &module)?;
//! std::fs::write("out.bc", write::write_module(&context, &module))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[macro_use]
mod macros;

pub mod analysis;
mod bitstream;
pub mod build;
mod error;
pub mod ir;
pub mod read;
pub mod stable;
pub mod symtab;
pub mod text;
pub mod verify;
pub mod write;

pub use error::{Error, Result};
