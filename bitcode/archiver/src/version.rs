//! What the three tools print for `--version`.

/// libtool and other scripts choose their flags by the word GNU.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (Ingot, compatible with GNU binutils)");
