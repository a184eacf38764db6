//! The small text languages of ELF links: scripts that stand in for a library, version scripts and dynamic lists.

mod inputs;
mod lexer;
mod patterns;
mod versions;

pub use inputs::{Command, parse_inputs};
pub use patterns::{Matcher, Pattern};
pub use versions::{Version, parse_versions};
