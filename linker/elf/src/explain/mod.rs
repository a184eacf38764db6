//! What a link can say about itself: why things are in the output, how large they are, and where its time went.

mod files;
mod graph;
mod optimized;
mod output;
mod report;

pub use files::{write_extractions, write_time_trace};
pub use output::explain_output;
