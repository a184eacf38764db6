//! IR as text, in the syntax of the module's [`Dialect`](crate::ir::Dialect).
//!
//! ```
//! use ingot_bitcode::{ir::Context, text};
//!
//! let context = Context::default();
//! let module = text::parse(&context, b"define i32* @same(i32* %p) { ret i32* %p }", &text::Defaults::default())?;
//! assert!(text::print_module(&context, &module).contains("define ptr @same(ptr %p) {\n  ret ptr %p\n}"));
//! # Ok::<(), text::SyntaxError>(())
//! ```
//!
//! The printer and the parser share their vocabulary: the IR's tables of opcodes and attributes, `words`, `dwarf`, and
//! the debug-info fields in `nodes`.

mod dwarf;
mod floats;
mod nodes;
mod numbers;
mod parse;
mod print;
mod words;

pub use parse::{Defaults, SyntaxError, looks_like_ir, parse};
pub use print::{BlockText, Printer, print_module};
