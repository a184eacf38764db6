//! Shares the machine: how many threads run, and which job each may start.

mod guardian;
mod memory;
mod tokens;
mod workers;

pub use memory::{release_free_memory, set_heap_trimmer};
pub use tokens::Tokens;
pub use workers::{Cost, STACK_SIZE, Workers, cannot_start};
