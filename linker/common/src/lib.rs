//! What the ELF, Mach-O and device linkers share. They have utilities and a design in common, not an abstraction over
//! object formats.

pub mod aarch64;
pub mod archive;
pub mod bitcode;
pub mod collect;
pub mod devices;
pub mod hints;
pub mod ids;
mod machine;
mod matcher;
mod optimizer;
mod parse_error;
mod pattern;
mod relocation_error;
pub mod symbol_list;

pub use machine::Machine;
pub use matcher::Matcher;
pub use optimizer::{Optimizer, compiled_object_name};
pub use parse_error::{ParseError, ParseResult};
pub use pattern::Pattern;
pub use relocation_error::RelocationError;

/// What `--version` prints first, and what outputs record of their linker.
pub const IDENTITY: &str = concat!("ingot ", env!("CARGO_PKG_VERSION"));
