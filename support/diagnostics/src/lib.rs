//! What every part of Ingot uses to talk to the user: errors, warnings, readable names and timings.

pub mod crash;
mod error;
mod itanium;
mod names;
pub mod optimization_remarks;
pub mod remarks;
mod reporter;
pub mod trace;

pub use error::{Diagnostic, Error, Result};
pub use names::{NameFilter, demangle, show_mangled_names, source_name};
pub use reporter::{Reporter, Span};
