//! How every tool reads and writes files: mapped inputs, outputs that appear whole or not at all, response files.

mod output;
pub mod response;
mod storage;

pub use output::{OutputFile, cannot_write, print, write_file};
pub use storage::Storage;
