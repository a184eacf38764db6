//! A batch of tasks and its result as files, and the command that turns one into the other. To the distributor and in
//! messages, a batch is one job.
//!
//! A file is its contents, a key that says what they belong to, and a checksum. For a batch the key stands for Ingot and
//! libLLVM, so another build refuses it; for a result it is the batch's checksum, so no other can take its place.

use crate::key::{self, Key};
use crate::schedule::{Cost, Workers};
use ingot_codegen::{CodeGenerator, Compiled, Job};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_llvm::LlvmGenerator;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// One partition's job.
#[derive(Serialize, Deserialize)]
pub struct Task {
    /// For messages only.
    pub name: String,
    pub job: Job,
}

/// Returns the key that the result must carry. `generator` is a [`ingot_codegen::WorkerSetup::state`].
pub fn write(path: &Path, generator: &[u8], tasks: &[&Task], program: Key) -> io::Result<Key> {
    let (bytes, checksum) = seal(&(generator, tasks), program)?;
    fs::write(path, bytes)?;
    Ok(checksum)
}

/// The error says what is wrong with the file.
pub fn read_objects(path: &Path, batch: Key) -> std::result::Result<Vec<Compiled>, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read a job's output: {error}"))?;
    match unseal(&bytes) {
        Some(Sealed { contents: Some(objects), owner, .. }) if owner == batch => Ok(objects),
        _ => Err("a job's output is damaged".into()),
    }
}

/// `ingot compile-job`
pub fn compile_job(input: &Path, output: &Path, llvm_library: Option<PathBuf>, threads: usize) -> Result<()> {
    let problem = |text: &dyn std::fmt::Display| Diagnostic::new(format!("cannot compile {}: {text}", input.display()));
    let mismatch =
        || problem(&"the link uses another build of Ingot or libLLVM").remedy("install the same on all machines");
    let bytes = fs::read(input).map_err(|error| problem(&error))?;
    let sealed = unseal(&bytes).ok_or_else(|| problem(&"it is damaged, or is no job of Ingot's"))?;
    let (state, tasks): (&[u8], Vec<Task>) = sealed.contents.ok_or_else(mismatch)?;

    let reporter = &Reporter::default();
    let generator = LlvmGenerator::for_worker(state, llvm_library, reporter).ok_or_else(mismatch)?;
    if let Some(path) = generator.differing_file() {
        let differs = format!("{path}, which an LLVM option names, is not here as the link saw it");
        return Err(problem(&differs).remedy("give all machines the same file at that path").into());
    }
    generator.start(threads.min(tasks.len()))?;
    if !key::identify(&generator).is_ok_and(|identity| identity.program == sealed.owner) {
        return Err(mismatch().into());
    }

    let workers = Workers { granted: threads, most: threads, tokens: None, memory_budget: None, reporter };
    let jobs = tasks.iter().enumerate().map(|(number, task)| (Cost::of(&task.job), (number, task))).collect();
    let mut results = workers.run(jobs, |(number, task)| (number, generator.compile(&task.name, &task.job)))?;
    results.sort_by_key(|&(number, _)| number);
    let objects = Error::gather(results.into_iter().map(|(_, result)| result))?;
    let (bytes, _) = seal(&objects, sealed.checksum).map_err(|error| problem(&error))?;
    ingot_files::write_file(output, &bytes)
}

struct Sealed<T> {
    /// `None` if it is whole but not a `T`.
    contents: Option<T>,
    owner: Key,
    checksum: Key,
}

fn seal(contents: &impl Serialize, owner: Key) -> io::Result<(Vec<u8>, Key)> {
    let mut bytes = postcard::to_allocvec(contents).map_err(|error| io::Error::other(error.to_string()))?;
    bytes.extend(owner.to_bytes());
    let checksum = Key::of_bytes(&bytes);
    bytes.extend(checksum.to_bytes());
    Ok((bytes, checksum))
}

fn unseal<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<Sealed<T>> {
    let (checked, stored) = bytes.split_last_chunk()?;
    let checksum = Key::of_bytes(checked);
    if checksum.to_bytes() != *stored {
        return None;
    }
    let (contents, owner) = checked.split_last_chunk()?;
    Some(Sealed { contents: postcard::from_bytes(contents).ok(), owner: Key::from_bytes(*owner), checksum })
}
