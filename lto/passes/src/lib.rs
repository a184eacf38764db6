//! Whole-program analysis, optimization and partitioning. It knows no object format and no libLLVM: bitcode and
//! symbol resolutions go in, and small partitions go to a code generator as IR.

mod analysis;
mod builtins;
mod config;
mod engine;
mod explain;
mod inline;
mod intrinsics;
mod ipo;
mod link;
mod optimize;
mod options;
mod partition;
mod pipeline;
mod removed;
mod scalar;
mod session;
mod standalone;

pub use analysis::for_each_reference;
pub use builtins::{BUILTINS, Builtin};
pub use config::Config;
pub use engine::stale::{Start, will_retry_after_panic, with_cold_retry};
pub use engine::{Entries, Facts, Interface, Program, QueryStore};
pub use ingot_codegen::{Choice, Level};
pub use ingot_lto_interface::{Input, Request};
pub use optimize::{Output, optimize};
pub use partition::{Export, Piece, PreparedPartition, RESHAPED, Reused, Store, TypeLinks};
pub use pipeline::{Pass, Pipeline};
pub use session::Session;
pub use standalone::Standalone;
