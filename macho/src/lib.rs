//! The Mach-O linker.

use std::ffi::OsString;

/// Whether a command line is ld64's rather than GNU ld's.
pub fn is_selected(arguments: &[OsString]) -> bool {
    arguments.iter().any(|argument| argument == "-arch" || argument == "-platform_version")
}
