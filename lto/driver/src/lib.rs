//! Bitcode in, native objects out: joins whole-program optimization to code generation, for every linker front end.
//!
//! The cache works at two levels. A link whose bitcode and resolutions are unchanged gets its objects back at once.
//! Any other runs the optimizer, and compiles only the partitions that come out different.

mod backend;
mod cache;
mod combined;
mod command;
mod dwo;
mod generate;
mod key;
mod lines;
mod link;
mod phases;
mod progress;
mod query_store;
mod reasons;
mod record;
mod remote;
mod reports;
mod schedule;
mod settings;
mod shared_types;
mod units;
mod upgrade;

pub use backend::Backend;
pub use command::{commands, run};
pub use ingot_lto_interface::{Input, Object, OutputKind, Request};
pub use schedule::set_heap_trimmer;

use ingot_passes::Config;
use settings::Settings;

/// The usage and meaning of each option that [`Backend::new`] takes.
pub fn help() -> Vec<(&'static str, &'static str)> {
    [Config::HELP, ingot_llvm::Options::HELP, Settings::HELP].concat()
}

/// For the fuzzer, which cannot forge a checksum: decodes these bytes as each kind of cache entry, and says whether they
/// are one.
#[doc(hidden)]
pub fn decode_cache_entry(bytes: &[u8]) -> bool {
    postcard::from_bytes::<record::Record>(bytes).is_ok()
        | ingot_bitcode::stable::Page::from_bytes(bytes.to_vec()).is_some()
        | lines::restore(bytes.to_vec(), &Default::default()).is_some()
}
