//! The output sections and their members, before any has an address.

mod call_graph;
mod clusters;
mod gather;
mod order;
mod output;
mod rank;
mod relocatable;
mod synthetic;

pub use gather::{gather, rank};
pub use output::{Chunk, Member, OutputSection};
pub use rank::Rank;
pub use synthetic::Synthetic;
