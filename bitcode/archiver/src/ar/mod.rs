//! `ingot ar`.

mod edit;
mod inspect;
mod members;
mod options;
mod script;

pub use options::command;

use crate::archive::Archive;
use crate::write::write;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::{Storage, print};
use options::{Operation, Options, Task};
use std::ffi::OsString;
use std::io::Write;

pub fn run(words: &[OsString]) -> Result<()> {
    match Task::parse(words)? {
        Task::Help => print(command().render_long_help().to_string().as_bytes()),
        Task::Version => print(command().render_version().as_bytes()),
        Task::Script(options) => script::run(&options),
        Task::Operate(operation, options) => operate(operation, &options),
    }
}

fn operate(operation: Operation, options: &Options) -> Result<()> {
    let storage = Storage::default();
    let creates = matches!(operation, Operation::Append | Operation::Replace) && !options.archive.exists();
    let mut archive = if creates {
        Archive::empty(&options.archive, options.thin, &storage)
    } else {
        Archive::open(&options.archive, &storage)?
    };
    match operation {
        Operation::List => return inspect::list(&archive, options),
        Operation::Print => return inspect::print_contents(&archive, options),
        Operation::Extract => return inspect::extract(&archive, options),
        _ => {}
    }
    if options.thin && !archive.thin && !archive.members.is_empty() {
        let error = Diagnostic::new(format!("{} exists, and is not a thin archive", options.archive.display()));
        return Err(error.remedy("delete it first").into());
    }
    archive.thin |= options.thin;
    if let Some((format, wide)) = options.format {
        archive.format = Some(format);
        archive.wide = wide;
    }
    let log = edit::apply(operation, &mut archive, options)?;
    write(&archive, options.settings)?;
    if creates && !options.quiet {
        let _ = writeln!(std::io::stderr(), "ingot: creating {}", options.archive.display());
    }
    if options.verbose { print(&log) } else { Ok(()) }
}
