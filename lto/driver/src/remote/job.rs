//! A job and its result as files, and the command that turns one into the other.
//!
//! A file is its contents, a key that says what they belong to, and a checksum. For a job the key stands for Ingot and
//! libLLVM, so another build refuses it; for a result it is the job's checksum, so no other job's can take its place.

use crate::key::Key;
use crate::library::identify_tools;
use crate::llvm_files;
use crate::record::Warning;
use crate::schedule::{Cost, Workers};
use crate::task::{Target, Task};
use ingot_diagnostics::{Diagnostic, Error, Reporter, Result};
use ingot_llvm::{Compiled, Llvm};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::{fs, io};

#[derive(Serialize, Deserialize)]
pub struct Job<Tasks> {
    pub minimum_llvm: u32,
    pub target: Target,
    pub tasks: Tasks,
}

type Objects = Vec<(Vec<u8>, Vec<Warning>)>;

impl Job<&[&Task]> {
    /// Returns the key that the result must carry.
    pub fn write(&self, path: &Path, tools: Key) -> io::Result<Key> {
        let (bytes, checksum) = seal(self, tools)?;
        fs::write(path, bytes).map(|()| checksum)
    }
}

/// The error says what is wrong with the file.
pub fn read_objects(path: &Path, job: Key) -> std::result::Result<Vec<Compiled>, String> {
    let bytes = fs::read(path).map_err(|error| format!("cannot read a job's output: {error}"))?;
    let objects = unseal::<Objects>(&bytes).filter(|sealed| sealed.owner == job).and_then(|sealed| sealed.contents);
    let compiled = |(object, warnings): (_, Vec<Warning>)| Compiled {
        object,
        warnings: warnings.into_iter().map(Diagnostic::from).collect(),
    };
    Ok(objects.ok_or("a job's output is damaged")?.into_iter().map(compiled).collect())
}

/// `ingot compile-job`
pub fn compile_job(input: &Path, output: &Path, llvm_library: Option<&Path>, threads: usize) -> Result<()> {
    let problem = |text: &dyn std::fmt::Display| Diagnostic::new(format!("cannot compile {}: {text}", input.display()));
    let mismatch =
        || problem(&"the link uses another build of Ingot or libLLVM").remedy("install the same on all machines");
    let bytes = fs::read(input).map_err(|error| problem(&error))?;
    let sealed = unseal::<Job<Vec<Task>>>(&bytes).ok_or_else(|| problem(&"it is damaged, or is no job of Ingot's"))?;
    let job = sealed.contents.ok_or_else(mismatch)?;
    let own_files = llvm_files::named_by(&job.target.llvm_options);
    let mut files = job.target.llvm_files.iter().chain(&own_files);
    if let Some(file) = files.find(|file| !own_files.contains(file) || !job.target.llvm_files.contains(file)) {
        let differs = format!("{}, which an LLVM option names, is not here as the link saw it", file.path);
        return Err(problem(&differs).remedy("give all machines the same file at that path").into());
    }
    let llvm = Llvm::load(llvm_library, job.minimum_llvm, &job.target.llvm_options)?;
    if identify_tools(llvm.path()) != Some(sealed.owner) {
        return Err(mismatch().into());
    }
    let tasks = job.tasks.iter().enumerate();
    let tasks = tasks.map(|(number, task)| (Cost { weight: task.weight, memory: task.memory() }, (number, task)));
    let workers =
        Workers { granted: threads, most: threads, tokens: None, memory_budget: None, reporter: &Reporter::default() };
    let mut results = workers.run(tasks.collect(), |(number, task)| (number, task.compile(&llvm, &job.target)))?;
    results.sort_by_key(|&(number, _)| number);
    let compiled = Error::gather(results.into_iter().map(|(_, result)| result))?.into_iter();
    let objects: Objects =
        compiled.map(|done| (done.object, done.warnings.into_iter().map(Warning::from).collect())).collect();
    ingot_files::write_file(output, &seal(&objects, sealed.checksum).map_err(|error| problem(&error))?.0)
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
    let checksum = Some(Key::of_bytes(checked)).filter(|checksum| checksum.to_bytes() == *stored)?;
    let (contents, owner) = checked.split_last_chunk()?;
    Some(Sealed { contents: postcard::from_bytes(contents).ok(), owner: Key::from_bytes(*owner), checksum })
}
