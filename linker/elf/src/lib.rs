//! The ELF linker. It sees symbols, never instructions. `link.rs` lists its phases.

mod arch;
mod explain;
mod format;
mod gcc_plugin;
mod input;
mod layout;
mod link;
mod number;
mod optimizer;
mod options;
mod origin;
mod program;
mod prune;
mod relax;
mod replay;
mod report;
mod reproduce;
mod resolve;
mod scan;
mod script;
mod sections;
pub mod snapshot;
mod store;
mod tables;
mod write;

pub use ingot_linker_common::Machine;
pub use link::link;
pub use optimizer::ElfOptimizer;
pub use options::{Options, Task};
