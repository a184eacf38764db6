//! Reuses the work of earlier links, so that a relink reads only the code that an edit reaches.
//!
//! A pass looks at a body only inside a *query*: a function without captures, which is given the program, one
//! function's id and an input. What a query can depend on is therefore known: its input, and the globals that it reads,
//! which the program records. Its result is kept as a *note* under the fingerprints of all that. Solving over the whole
//! program is done on every link, from the notes, so the output is that of a link without them.
//!
//! A body stays a stub as long as every query about it has a note. A note never holds code, only the fingerprint and digest
//! of the body that came out. If a body is needed after all, it is decoded, and the queries that changed it are run
//! again on the globals as they were then. A fingerprint is a hash of contents, so a change stops spreading at the first query
//! whose result is as before.

mod edition;
mod face;
mod memo;
mod notebook;
mod query;
mod sight;

pub use edition::{Code, Originals, Outcome, Revision};
pub use memo::Memo;
pub use notebook::{Notebook, Notes};
pub use sight::Sight;

use crate::partition::PreparedPartition;

/// The cache, as the optimizer sees it. All that it returns must come from the same build of Ingot, with the same options.
pub trait Store: Sync {
    /// A hash of the bytes of one of the request's inputs.
    fn contents(&self, input: usize) -> u128;

    /// What an earlier link left in [`crate::Relink::notes`] under this name.
    fn read_notes(&self, name: u128) -> Option<Vec<u8>>;

    /// The key under which a partition's object will be kept, if it will be.
    fn object_key(&self, partition: &PreparedPartition) -> Option<u128>;

    fn read_object(&self, key: u128) -> Option<Vec<u8>>;
}
