//! The command line of `ingot reduce`.

use crate::input::STANDARD_STREAM;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Text, bitcode, or an object with embedded bitcode
    #[arg(default_value = STANDARD_STREAM)]
    pub input: PathBuf,
    /// A program that gets a module's path as its last argument, and succeeds if the module is interesting
    #[arg(long, value_name = "SCRIPT")]
    pub test: PathBuf,
    /// An argument for the test, before the path
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    pub test_arg: Vec<OsString>,
    /// Passes to reduce as well. The test finds those that are left in $INGOT_PASSES
    #[arg(long, default_value = "", hide_default_value = true)]
    pub passes: String,
    /// The file to write [default: reduced.bc or reduced.ll]
    #[arg(short)]
    pub output: Option<PathBuf>,
    /// Write text even if the input is bitcode
    #[arg(short = 'S')]
    pub text: bool,
    /// How many tests to run at once [default: one for each core]
    #[arg(short)]
    pub jobs: Option<NonZeroUsize>,
}
