//! The subcommands for the cache and for distributed links.

use crate::cache::prune::{self, Usage};
use crate::cache::{self, Policy};
use crate::remote::{self, slurm};
use crate::units::show_size;
use clap::{Args, CommandFactory, Parser, ValueEnum};
use ingot_diagnostics::{Diagnostic, Result};
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(Parser)]
#[command(name = "ingot")]
enum Command {
    Cache(CacheArguments),
    Slurm(slurm::Arguments),
    CompileJob(JobArguments),
}

/// Shows, prunes or clears the cache.
#[derive(Args)]
struct CacheArguments {
    #[arg(value_enum, default_value = "show")]
    action: Action,
    /// The cache's folder, if not the default one
    #[arg(long, alias = "thinlto-cache-dir", value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The limits to prune to, as for --thinlto-cache-policy
    #[arg(long, alias = "thinlto-cache-policy", value_parser = Policy::parse)]
    policy: Option<Policy>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Print the folder and its size
    Show,
    /// Remove expired entries, and the least recently used ones beyond the limits
    Prune,
    /// Remove all of Ingot's files
    Clear,
}

/// Compiles one job of a distributed link. The distributor runs this.
#[derive(Args)]
struct JobArguments {
    /// The job's file
    job: PathBuf,
    /// The file for the compiled objects
    #[arg(short)]
    output: PathBuf,
    /// The libLLVM to use
    #[arg(long, value_name = "FILE")]
    llvm_library: Option<PathBuf>,
    /// The number of partitions to compile at once
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
}

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    Command::command().get_subcommands().cloned().collect()
}

/// Runs one of [`commands`]. The first argument is its name.
pub fn run(arguments: Vec<OsString>) -> Result<()> {
    match Command::parse_from(std::iter::once("ingot".into()).chain(arguments)) {
        Command::Cache(arguments) => manage_cache(arguments),
        Command::Slurm(arguments) => slurm::run(&arguments),
        Command::CompileJob(job) => remote::compile_job(&job.job, &job.output, job.llvm_library, job.threads.get()),
    }
}

fn manage_cache(arguments: CacheArguments) -> Result<()> {
    let no_folder = || Diagnostic::new("there is no home folder to hold a cache").remedy("name the cache with --dir");
    let folder = arguments.dir.or_else(cache::default_folder).ok_or_else(no_folder)?;
    let failed = |error| Diagnostic::new(format!("cannot use {} as the cache: {error}", folder.display()));
    let describe = |usage: Usage| format!("{} entries, {}", usage.files, show_size(usage.bytes));
    let removed = match arguments.action {
        _ if !folder.exists() => None,
        Action::Show => None,
        Action::Prune => Some(prune::prune(&folder, &arguments.policy.unwrap_or_default()).map_err(failed)?),
        Action::Clear => Some(prune::clear(&folder).map_err(failed)?),
    };
    let removed = match removed {
        Some(usage) => format!("removed  {}\n", describe(usage)),
        None => String::new(),
    };
    let held = describe(prune::usage(&folder).map_err(failed)?);
    // A closed output stream is no reason to fail.
    let _ = write!(std::io::stdout(), "folder   {}\n{removed}holds    {held}\n", folder.display());
    Ok(())
}
