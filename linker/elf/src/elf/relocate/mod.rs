//! Relocations. `plan` decides what one needs; `scan` asks it before layout and `apply` asks it again after, so the
//! two cannot disagree and nothing is stored for each relocation in between.

mod apply;
mod errors;
mod plan;
mod scan;

pub use apply::{Destination, apply_loaded, apply_unloaded, tombstone};
pub use plan::Needs;
pub use scan::{Scan, scan};
