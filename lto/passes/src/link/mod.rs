//! Joins the inputs into one [`Program`](crate::Program), decoding only what is alive.

mod assembly;
mod assembly_text;
mod dead_variables;
mod declarations;
mod environment;
mod hooks;
mod lazy;
mod library_names;
mod linkage;
mod linker;
mod literals;
mod live;
mod local_calls;
mod merged;
mod mismatch;
mod overlaps;
mod promises;
mod roots;
mod symbols;
mod unit;

pub use assembly_text::defined_by_inline_assembly;
pub use declarations::make_declaration;
pub use lazy::LazyInputs;
pub use merged::Merged;
pub use unit::{Failure, Outcome};
