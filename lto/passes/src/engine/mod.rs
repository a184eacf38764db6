//! The whole program, and the incremental engine through which passes read and change it.
//!
//! A pass solves over the whole program on every link, but looks at a body only inside a *query*: an [`Analysis`] or a
//! [`Transform`]. A query is a value that holds its own inputs, and it sees the program through a [`View`], which offers
//! only what it can track. So all that a result depends on is known, and the result is memoized under the fingerprints
//! of that. A warm link makes the same decisions from the same results, and writes the bytes of a cold one.
//!
//! An entry holds no code. For a changed body it has the fingerprint and the summary, and the program gets a body
//! version that is not in memory. If that is needed after all, it is *materialized*: the original is decoded, and each
//! transform that led to it runs again on a snapshot of what it read. A fingerprint is a hash of contents, so a change
//! stops spreading at the first query whose result is as before.
//!
//! A materialized body must have the fingerprint and summary that were memoized. If it does not, the attempt is given up
//! as [`stale`], and the link starts again without the cache.
//!
//! A link without a cache takes the same path, and every lookup misses. `docs/passes.md` shows how to write a pass.

mod cache;
mod definition;
mod derive;
mod facts;
mod program;
mod query;
mod shorthands;
mod slot;
mod source;
pub mod stale;
mod summary;
mod symbol;
mod tracker;
mod version;
mod view;

pub use cache::{Entries, QueryCache, QueryStore};
pub use definition::{Code, Definition};
pub use facts::{Facts, Origin, UsedList};
pub use program::Program;
pub use query::{Analysis, Transform};
pub use source::{RemovedVariable, Source};
pub use summary::{BlockAddress, CallEdge, FunctionSummary, as_block_address};
pub use symbol::Interface;
pub use version::{BodyInfo, BodyVersion, LazyGlobal, Loader};
pub use view::View;
