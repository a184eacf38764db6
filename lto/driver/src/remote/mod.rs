//! Compiles on other machines, through LLVM's DTLTO protocol: a distributor gets a JSON file that lists commands with
//! their inputs and outputs, and runs them wherever it likes. Ingot's command is `ingot compile-job`.

mod batch;
mod plan;
pub mod slurm;

pub use batch::{Task, compile_job};

use crate::key;
use crate::link::Link;
use ingot_codegen::Compiled;
use ingot_diagnostics::Diagnostic;
use ingot_files::ScratchFolder;
use plan::{Common, Plan, Step};
use std::path::{self, Path};
use std::process::{Command, Stdio};
use std::{env, fs, io};

/// A few seconds of work, beside which starting a process on another machine is cheap.
const BATCH_WEIGHT: u64 = 50_000;

/// The result of each task. Whatever goes wrong is a warning, and leaves `None`.
pub fn distribute(link: &Link<'_>, tasks: &[&Task]) -> Vec<Option<Compiled>> {
    let batches = group(tasks);
    let Outcome { results, problems } = match run(link, &batches) {
        Ok(outcome) => outcome,
        Err(error) => Outcome { results: vec![None; batches.len()], problems: vec![error.to_string()] },
    };
    let lost = results.iter().filter(|result| result.is_none()).count();
    if lost != 0 {
        let headline = format!("{lost} of {} distributed jobs gave no result, and are compiled here", batches.len());
        link.reporter.warn(&Diagnostic { places: problems, ..Diagnostic::new(headline) });
    }
    let mut compiled = Vec::new();
    for (batch, objects) in batches.iter().zip(results) {
        let end = compiled.len() + batch.len();
        compiled.extend(objects.unwrap_or_default().into_iter().map(Some));
        compiled.resize(end, None);
    }
    compiled
}

fn group<'a>(tasks: &'a [&'a Task]) -> Vec<&'a [&'a Task]> {
    let mut batches = Vec::new();
    let mut start = 0;
    let mut weight = 0;
    for (position, task) in tasks.iter().enumerate() {
        weight += task.job.weight;
        if weight >= BATCH_WEIGHT || position + 1 == tasks.len() {
            batches.push(&tasks[start..=position]);
            start = position + 1;
            weight = 0;
        }
    }
    batches
}

#[derive(Default)]
struct Outcome {
    /// The objects of each batch.
    results: Vec<Option<Vec<Compiled>>>,
    problems: Vec<String>,
}

fn run(link: &Link<'_>, batches: &[&[&Task]]) -> io::Result<Outcome> {
    let distribution = link.distribution;
    let Some(distributor) = &distribution.distributor else { return Ok(Outcome::default()) };
    if batches.is_empty() {
        return Ok(Outcome::default());
    }
    let identity = key::identify(link.generator).map_err(io::Error::other)?;
    let setup = link.generator.worker_setup();
    let setup = setup.ok_or_else(|| io::Error::other("the code generator cannot run in another process"))?;

    let folder = make_folder(link.output)?;
    let common = Common { linker_output: text(link.output)?, args: worker_command(link)?, inputs: setup.files };
    let mut plan = Plan { common, jobs: Vec::new() };
    let mut seals = Vec::new();
    for (number, &tasks) in batches.iter().enumerate() {
        let input = text(&folder.path().join(format!("{number}.job")))?;
        let output = text(&folder.path().join(format!("{number}.objects")))?;
        seals.push(batch::write(Path::new(&input), &setup.state, tasks, identity.program)?);
        let args = vec![input.clone(), "-o".into(), output.clone()];
        plan.jobs.push(Step { args, inputs: vec![input], outputs: vec![output] });
    }
    let plan_file = folder.path().join("jobs.json");
    fs::write(&plan_file, serde_json::to_vec(&plan)?)?;

    let status = Command::new(distributor).args(&distribution.arguments).arg(plan_file).stdin(Stdio::null()).status();
    let status = status.map_err(|error| io::Error::other(format!("cannot run {}: {error}", distributor.display())))?;
    let mut outcome = Outcome::default();
    if !status.success() {
        outcome.problems.push(format!("{} ended with {status}", distributor.display()));
    }
    for (step, seal) in plan.jobs.iter().zip(seals) {
        let result = batch::read_objects(Path::new(&step.outputs[0]), seal);
        if let Err(problem) = &result
            && !outcome.problems.contains(problem)
        {
            outcome.problems.push(problem.clone());
        }
        outcome.results.push(result.ok());
    }
    Ok(outcome)
}

/// The start of every job's command line.
fn worker_command(link: &Link<'_>) -> io::Result<Vec<String>> {
    let ingot = match &link.distribution.remote_ingot {
        Some(path) => path.clone(),
        None => env::current_exe()?,
    };
    let mut words = vec![text(&ingot)?, "compile-job".into()];
    if let Some(library) = link.llvm_library {
        words.push(format!("--llvm-library={}", text(&path::absolute(library)?)?));
    }
    Ok(words)
}

/// Beside the output, since the build's folder is the one that other machines are likeliest to share.
fn make_folder(output: &Path) -> io::Result<ScratchFolder> {
    let output = path::absolute(output)?;
    let parent = match output.parent() {
        Some(folder) if !folder.starts_with("/dev") => folder.to_owned(),
        _ => env::temp_dir(),
    };
    ScratchFolder::inside(&parent, ".ingot-jobs-")
}

fn text(path: &Path) -> io::Result<String> {
    let not_text = || io::Error::other(format!("{} is not UTF-8, which JSON needs", path.display()));
    path.to_str().map(String::from).ok_or_else(not_text)
}
