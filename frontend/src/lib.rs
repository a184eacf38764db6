//! Gets source code into bitcode and the bitcode to Ingot, by running clang, cargo and rustc with the right flags.
//!
//! Each front end only builds a [`Command`](std::process::Command); the caller replaces its process with it.

pub mod cargo;
pub mod cc;
mod clang;
mod offload;
mod process;
mod route;
pub mod rustc;
mod support;
pub mod tools;

pub use process::become_command;
pub use support::{Support, link, names};

use clap::{Arg, ValueHint};

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    let wrapper = |name, about, help, details| {
        let words = Arg::new("ARGUMENT").num_args(0..).allow_hyphen_values(true).value_hint(ValueHint::AnyPath);
        clap::Command::new(name).about(about).arg(words.help(help)).after_help(details)
    };
    vec![
        wrapper("cc", "Run clang so that it writes bitcode and links with Ingot", "Passed to clang", cc::DETAILS),
        wrapper("c++", "Run clang++ so that it writes bitcode and links with Ingot", "Passed to clang++", cc::DETAILS),
        wrapper("cargo", "Run cargo so that Ingot optimizes and links all crates", "Passed to cargo", cargo::DETAILS),
    ]
}
