//! Analyses of one function's control flow and values, for passes, code generators and tools alike.
//!
//! Each is a snapshot: it owns its results, and describes the body as it was when the analysis was made.
//!
//! ```
//! use ingot_bitcode::analysis::{Cfg, Liveness, LoopTree};
//! use ingot_bitcode::ir::{BlockId, Context, Value};
//! use ingot_bitcode::text;
//!
//! let source = b"define void @spin(i1 %again) {
//!     br label %loop
//!   loop:
//!     br i1 %again, label %loop, label %done
//!   done:
//!     ret void
//! }";
//! let context = Context::default();
//! let module = text::parse(&context, source, &text::Defaults::default())?;
//! let body = module.globals[0].body().unwrap();
//! let cfg = Cfg::new(body);
//! assert_eq!(LoopTree::new(&cfg).depth_of(BlockId(1)), 1);
//! assert!(Liveness::new(body, &cfg).is_live_out(BlockId(1), Value::Argument(0)));
//! # Ok::<(), text::SyntaxError>(())
//! ```

mod adjacency;
mod cfg;
mod counts;
mod dominators;
mod liveness;
mod loops;

pub use adjacency::Adjacency;
pub use cfg::Cfg;
pub use counts::BlockCounts;
pub use dominators::Dominators;
pub use liveness::Liveness;
pub use loops::{Loop, LoopId, LoopTree};
