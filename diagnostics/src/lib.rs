//! What every part of Ingot uses to talk to the user: errors, warnings, readable names and timings.

mod error;
mod names;
mod reporter;

pub use error::{Diagnostic, Error, Result};
pub use names::demangle;
pub use reporter::Reporter;
