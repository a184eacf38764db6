//! How every tool reads and writes files: mapped inputs, outputs that appear whole or not at all, response files.

mod access;
mod mapping;
mod output;
mod pending;
mod replace;
pub mod response;
mod scratch;
mod size_limit;
mod storage;
pub mod text;

pub use mapping::{check_inputs, unless_input_changed};
pub use output::{OutputFile, cannot_write, print, write_file};
pub use replace::write_like;
pub use scratch::ScratchFolder;
pub use size_limit::survive_size_limit;
pub use storage::Storage;
