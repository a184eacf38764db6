//! A partition's compilation as plain data, which can be hashed into a cache key or sent to another process.

use crate::key::Key;
use ingot_bitcode::write::Placeholders;
use ingot_diagnostics::Diagnostic;
use serde::{Deserialize, Serialize};

/// Only the generator that made a job knows what its bytes mean.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// The partition, in the form that the generator works on. `--save-temps` keeps this.
    pub code: Vec<u8>,
    /// What is to be done with it.
    pub recipe: Vec<u8>,
    /// Roughly how long it will take, on the scale of [`Partition::weight`](crate::Partition::weight).
    pub weight: u64,
    /// A generous guess at the bytes of memory that it will need.
    pub memory: u64,
    /// Its code is the object already, so it is never run.
    pub is_finished: bool,
}

impl Job {
    pub fn finished(object: Vec<u8>) -> Self {
        Self { code: object, is_finished: true, ..Self::default() }
    }

    /// Equal for two jobs that give the same object. The estimates only order the work, so they are no part of it.
    pub fn key(&self) -> Key {
        Key::of((Key::of_bytes(&self.code), &self.recipe))
    }
}

/// The result of [`CodeGenerator::prepare`](crate::CodeGenerator::prepare).
pub struct Prepared {
    pub job: Job,
    /// The real values, if the job has placeholders for line numbers and file checksums. Such a job survives an edit
    /// that only moves lines, and the driver writes the values into its object.
    pub placeholders: Placeholders,
    /// What `--save-temps` keeps of a finished job, in place of its code.
    pub source: Vec<u8>,
}

impl From<Job> for Prepared {
    fn from(job: Job) -> Self {
        Self { job, placeholders: Placeholders::default(), source: Vec::new() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compiled {
    /// A relocatable object, or PTX text for NVPTX. An ELF object for a CPU has a section for each definition,
    /// `.init_array` constructors and an `.llvm_addrsig` table. It may [carry](crate::split_dwarf) a `.dwo` file.
    pub object: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// In LLVM's YAML format, if a record of them was asked for.
    pub remarks: Vec<u8>,
}

impl From<Vec<u8>> for Compiled {
    fn from(object: Vec<u8>) -> Self {
        Self { object, warnings: Vec::new(), remarks: Vec::new() }
    }
}
