//! Compiles on other machines, through LLVM's DTLTO protocol: a distributor gets a JSON file that lists commands with
//! their inputs and outputs, and runs them wherever it likes. Ingot's command is `ingot compile-job`.

mod job;
mod plan;
pub mod slurm;

pub use job::compile_job;

use crate::link::Link;
use crate::task::Task;
use ingot_diagnostics::Diagnostic;
use ingot_files::ScratchFolder;
use ingot_llvm::Compiled;
use job::Job;
use plan::{Common, Plan, Step};
use std::path::{self, Path};
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// A few seconds of work, beside which starting a process on another machine is cheap.
const JOB_WEIGHT: u64 = 50_000;

/// The result of each task. Whatever goes wrong is a warning, and leaves `None`.
pub fn distribute(link: &Link<'_>, tasks: &[&Task]) -> Vec<Option<Compiled>> {
    let jobs = group(tasks);
    let (results, problems) = match run(link, &jobs) {
        Ok(outcome) => outcome,
        Err(error) => (Vec::new(), vec![error.to_string()]),
    };
    let mut results = results.into_iter();
    let compiled: Vec<Option<Vec<Compiled>>> = jobs.iter().map(|_| results.next().flatten()).collect();
    let lost = compiled.iter().filter(|result| result.is_none()).count();
    if lost != 0 {
        let headline = format!("{lost} of {} distributed jobs gave no result, and are compiled here", jobs.len());
        link.backend.reporter.warn(&problems.into_iter().fold(Diagnostic::new(headline), Diagnostic::place));
    }
    let per_task = jobs.iter().zip(compiled).flat_map(|(job, results)| {
        let mut results = results.into_iter().flatten();
        job.iter().map(move |_| results.next())
    });
    per_task.collect()
}

fn group<'a>(mut tasks: &'a [&'a Task]) -> Vec<&'a [&'a Task]> {
    let mut jobs = Vec::new();
    while !tasks.is_empty() {
        let mut weight = 0;
        let last = tasks.iter().position(|task| {
            weight += task.weight;
            weight >= JOB_WEIGHT
        });
        let (job, rest) = tasks.split_at(last.map_or(tasks.len(), |last| last + 1));
        jobs.push(job);
        tasks = rest;
    }
    jobs
}

/// The objects of each job, and what went wrong.
type Outcome = (Vec<Option<Vec<Compiled>>>, Vec<String>);

fn run(link: &Link<'_>, jobs: &[&[&Task]]) -> io::Result<Outcome> {
    let distribution = &link.backend.settings.distribution;
    let Some(distributor) = distribution.distributor.as_ref().filter(|_| !jobs.is_empty()) else {
        return Ok(Outcome::default());
    };
    let tools = link.library.tools().ok_or_else(|| io::Error::other("libLLVM's file is not known"))?;
    if !link.knows_llvm_files() {
        return Err(io::Error::other("a file that an LLVM option names is changing, or cannot be hashed"));
    }
    let folder = make_folder(&link.backend.output)?;
    let ingot = distribution.remote_ingot.clone().map_or_else(env::current_exe, Ok)?;
    let mut arguments = vec![text(&ingot)?, "compile-job".into()];
    if let Some(library) = &link.backend.config.llvm_library {
        arguments.push(format!("--llvm-library={}", text(&path::absolute(library)?)?));
    }
    let inputs = link.target.llvm_files.iter().map(|file| file.path.clone()).collect();
    let common = Common { linker_output: text(&link.backend.output)?, args: arguments, inputs };
    let mut plan = Plan { common, jobs: Vec::new() };
    let mut seals = Vec::new();
    for (number, &tasks) in jobs.iter().enumerate() {
        let [input, output] = ["job", "objects"].map(|kind| text(&folder.path().join(format!("{number}.{kind}"))));
        let input = input?;
        let output = output?;
        let job = Job { minimum_llvm: link.library.minimum_version(), target: link.target.clone(), tasks };
        seals.push(job.write(Path::new(&input), tools)?);
        let args = vec![input.clone(), "-o".into(), output.clone()];
        plan.jobs.push(Step { args, inputs: vec![input], outputs: vec![output] });
    }
    let plan_file = folder.path().join("jobs.json");
    fs::write(&plan_file, serde_json::to_vec(&plan)?)?;
    let status = Command::new(distributor).args(&distribution.arguments).arg(plan_file).stdin(Stdio::null()).status();
    let status = status.map_err(|error| io::Error::other(format!("cannot run {}: {error}", distributor.display())))?;
    let mut problems =
        Vec::from_iter((!status.success()).then(|| format!("{} ended with {status}", distributor.display())));
    let results = plan.jobs.iter().zip(seals).map(|(step, seal)| {
        let note = |problem| problems.extend((!problems.contains(&problem)).then_some(problem));
        job::read_objects(Path::new(&step.outputs[0]), seal).map_err(note).ok()
    });
    Ok((results.collect(), problems))
}

/// Beside the output, since the build's folder is the one that other machines are likeliest to share.
fn make_folder(output: &Path) -> io::Result<ScratchFolder> {
    let output = path::absolute(output)?;
    let beside = output.parent().filter(|folder| !folder.starts_with("/dev"));
    ScratchFolder::inside(&beside.map_or_else(env::temp_dir, Path::to_owned), ".ingot-jobs-")
}

fn text(path: &Path) -> io::Result<String> {
    let not_text = || io::Error::other(format!("{} is not UTF-8, which JSON needs", path.display()));
    path.to_str().map(String::from).ok_or_else(not_text)
}
