//! Facts that passes work out from the IR, without changing it.

mod calls;
mod effects;
mod frequency;
mod heat;
mod pointers;
mod profile;
mod promises;
mod references;
mod size;

pub use calls::CallGraph;
pub use effects::{Memory, ModRef, call_memory, is_captured_by, is_removable, may_unwind, parameter_access};
pub use frequency::{Coldness, Frequencies};
pub use heat::{assign_heat, block_heat, is_busy};
pub use pointers::{Provenance, constant_offset, split_address, strip_offsets};
pub use profile::{CallTargets, Thresholds, name_hash};
pub use promises::{without_all_promises, without_promises};
pub use references::{Uses, for_each_reference, for_each_reference_outside_body, inline_assembly};
pub use size::{body_size, call_size, function_size, instruction_size};
