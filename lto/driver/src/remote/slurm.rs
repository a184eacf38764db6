//! `ingot slurm`: a DTLTO distributor that runs each job with `srun`.
//!
//! Unlike a batch job, `srun` returns the moment that its job ends, shows the job's messages, and cancels the job when
//! the link is interrupted.

use super::plan::{Plan, Step};
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;
use std::{fs, thread};

/// Runs the jobs of a distributed link on a Slurm cluster whose nodes share the build's folder.
///
/// Link with --thinlto-distributor=ingot --thinlto-distributor-arg=slurm. It serves lld too.
#[derive(clap::Args)]
pub struct Arguments {
    /// The most jobs to have in the queue at once
    #[arg(long, value_name = "N", default_value = "64")]
    jobs: std::num::NonZeroUsize,
    /// Give up when no node has been free for this long
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    wait: u64,
    /// An option for srun, such as --srun=--partition=build
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    srun: Vec<String>,
    /// The JSON file that the linker writes
    file: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let unreadable = |cause: String| Diagnostic::new(format!("cannot read {}: {cause}", arguments.file.display()));
    let text = fs::read(&arguments.file).map_err(|error| unreadable(error.to_string()))?;
    let plan: Plan = serde_json::from_slice(&text).map_err(|error| unreadable(error.to_string()))?;
    let next = AtomicUsize::new(0);
    let gave_up = AtomicBool::new(false);
    let drain = || {
        let mut problems = Vec::new();
        while !gave_up.load(Ordering::Relaxed)
            && let Some(step) = plan.jobs.get(next.fetch_add(1, Ordering::Relaxed))
        {
            let start = Instant::now();
            let Err(problem) = submit(arguments, &plan, step) else { continue };
            problems.push(problem);
            // The jobs behind one that waited in vain would each wait as long.
            if start.elapsed().as_secs() >= arguments.wait {
                gave_up.store(true, Ordering::Relaxed);
            }
        }
        problems
    };
    let mut problems: Vec<Diagnostic> = thread::scope(|scope| {
        let threads: Vec<_> = (0..arguments.jobs.get().min(plan.jobs.len())).map(|_| scope.spawn(drain)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap_or_default()).collect()
    });
    problems.dedup();
    Error::unless_empty(problems)
}

fn submit(arguments: &Arguments, plan: &Plan, step: &Step) -> std::result::Result<(), Diagnostic> {
    let status = Command::new("srun")
        .args(["--quiet", "--nodes=1", "--ntasks=1", "--time=60", "--job-name=lto"])
        .arg(format!("--immediate={}", arguments.wait))
        .args(&arguments.srun)
        .args(&plan.common.args)
        .args(&step.args)
        .stdin(Stdio::null())
        .status()
        .map_err(|error| Diagnostic::new(format!("cannot run srun: {error}")).remedy("install Slurm's client"))?;
    if status.success() {
        return Ok(());
    }
    Err(Diagnostic::new(format!("srun ended with {status}")).place(format!("compiling {}", step.inputs.join(", "))))
}
