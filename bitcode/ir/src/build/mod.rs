//! Makes IR from scratch, for front ends.
//!
//! Values carry their kind in their Rust type, so that adding a pointer or branching on a float does not compile.
//! Widths and signatures are checked by [`ModuleBuilder::finish`].
//!
//! ```
//! use ingot_bitcode::build::{Int, ModuleBuilder, Ty};
//! use ingot_bitcode::ir::{BinaryOp, Context};
//!
//! let context = Context::default();
//! let mut module = ModuleBuilder::for_host(&context, "square.src");
//! let square = module.declare("square", Ty::I64, &[Ty::I64.erase()]);
//! let mut body = module.define(square);
//! let x = body.parameter::<Int>(0).expect("the first parameter is an integer");
//! let product = body.int_op(BinaryOp::Mul, x, x);
//! body.ret(product);
//! body.finish();
//! let text = ingot_bitcode::text::print_module(&context, &module.finish()?);
//! assert!(text.contains("mul i64 %0, %0"));
//! # Ok::<(), ingot_bitcode::verify::Fault>(())
//! ```
//!
//! ```compile_fail
//! # use ingot_bitcode::{build::*, ir::*};
//! # let context = Context::default();
//! # let mut module = ModuleBuilder::for_host(&context, "wrong.src");
//! # let function = module.declare("wrong", Ty::I64, &[]);
//! # let mut body = module.define(function);
//! let slot = body.alloca(Ty::I64);
//! body.int_op(BinaryOp::Add, slot, slot);
//! ```

#![deny(missing_docs)]

mod function;
mod kinds;
mod module;

pub use function::FunctionBuilder;
pub use kinds::{Any, Bool, Float, Func, Int, Kind, Ptr, Ty, Val, Void};
pub use module::{AARCH64_LINUX, HOST, ModuleBuilder, X86_64_LINUX};
