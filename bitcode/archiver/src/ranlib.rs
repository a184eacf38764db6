//! `ingot ranlib`.

use crate::archive::Archive;
use crate::write::{Settings, write};
use clap::{ArgAction, Parser};
use ingot_diagnostics::{Error, Result};
use ingot_files::Storage;
use std::ffi::OsString;
use std::path::PathBuf;

/// Give archives an index that covers bitcode, ELF and Mach-O
#[derive(Parser)]
#[command(name = "ranlib", bin_name = "ingot ranlib", version = crate::version::VERSION)]
#[command(args_override_self = true, disable_version_flag = true)]
pub struct Arguments {
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// Set dates and owners to zero (default)
    #[arg(short = 'D', overrides_with = "keep_metadata")]
    _deterministic: bool,
    /// Keep dates, owners and permissions
    #[arg(short = 'U')]
    keep_metadata: bool,
    /// GNU's -t touches the index, and Apple's -c adds common symbols. Both happen anyway.
    #[arg(short = 't', short_alias = 'c', hide = true)]
    _always: bool,
    #[arg(long = "plugin", hide = true)]
    _plugin: Option<OsString>,
    /// Print version
    #[arg(short = 'V', short_alias = 'v', long = "version", action = ArgAction::Version)]
    _version: (),
}

pub fn run(mut words: Vec<OsString>) -> Result<()> {
    words.retain(|word| word != "-no_warning_for_no_symbols");
    let arguments = Arguments::parse_from(words);
    let settings = Settings { index: true, deterministic: !arguments.keep_metadata };
    let outcomes = arguments.archives.iter().map(|path| write(&Archive::open(path, &Storage::default())?, settings));
    Error::gather(outcomes).map(drop)
}
