//! The interface between the optimizer and a code generator: a partition goes in as IR, and an object comes out.
//!
//! That takes two steps, because the IR of the whole program and a generator's working memory should never be resident
//! together. [`CodeGenerator::prepare`] runs while the IR exists, and reduces a [`Partition`] to a [`Job`] of plain
//! bytes. The IR is then freed. The driver looks each job up in the cache, and has [`CodeGenerator::compile`] run the
//! rest, heaviest first, here or in another process.
//!
//! How the work divides between the steps is the generator's choice. libLLVM's writes bitcode in the first and does
//! all else in the second. Ingot's own back end works straight from the IR, so its job is the finished object.

mod job;
mod key;
mod partition;
mod pragmas;
mod screen;
mod settings;
pub mod split_dwarf;

pub use job::{Compiled, Job, Prepared};
pub use key::Key;
pub use partition::{FunctionFacts, Heat, Partition};
pub use pragmas::has_loop_pragma;
pub use screen::{Choice, Declaration, Declarations, Obstacle, Screen, Subject};
pub use settings::{Level, Relocation, Settings};

use ingot_diagnostics::Result;
use serde::{Deserialize, Serialize};

/// Turns the partitions of one link into objects, under the [`Settings`] that it was made with.
///
/// The cache relies on one rule: an object depends only on its [`Job::key`] and the generator's [`Identity`].
/// Methods are called from many threads at once, and in no fixed order.
pub trait CodeGenerator: Sync {
    /// What cache keys know the generator by. It is asked again before each use, since files can change during a link.
    /// An error turns the cache off, and says why.
    fn identity(&self) -> std::result::Result<Identity, &'static str>;

    /// Present if it has Ingot's own back end, for the partitions that are [meant for it](Partition::is_native).
    fn screen(&self) -> Option<&dyn Screen> {
        None
    }

    /// Takes from the IR all that [`Self::compile`] will need. The job must not depend on interned or global ids, which
    /// differ from run to run.
    fn prepare(&self, partition: Partition<'_>) -> Prepared;

    /// As [`Self::prepare`], for a whole input that Ingot cannot read into its IR and so has not optimized.
    fn prepare_unmodelled(&self, bitcode: &[u8]) -> Result<Job>;

    /// The file name extension of [`Job::code`], for `--save-temps`.
    fn code_extension(&self) -> &'static str;

    /// Loads whatever [`Self::compile`] needs to run on this many threads. It is called after the IR is freed, and only
    /// if there is a job to run.
    fn start(&self, _threads: usize) -> Result<()> {
        Ok(())
    }

    /// Runs a job. `name` is what messages call it. The stack has at least 8 MiB.
    fn compile(&self, name: &str, job: &Job) -> Result<Compiled>;

    /// Whether its DWARF has the form that the driver needs to point one object's stubs at another object's types.
    fn can_share_types(&self) -> bool {
        false
    }

    /// How `ingot compile-job` can make an equal generator in another process, if it can.
    fn worker_setup(&self) -> Option<WorkerSetup> {
        None
    }
}

/// All that decides a generator's objects, apart from the jobs. The two halves let `--time` say which one changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    /// The generator's own code, the same wherever it is installed.
    pub program: Key,
    /// Its [`Settings`], its own options, and the files that they name.
    pub options: Key,
}

/// What a process other than the link needs in order to run the link's jobs.
pub struct WorkerSetup {
    /// The generator, in an encoding of its own.
    pub state: Vec<u8>,
    /// The files that it reads for every job.
    pub files: Vec<String>,
}
