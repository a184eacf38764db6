//! A partition's compilation as plain data, which can be hashed into a cache key or sent to another machine.

use crate::key::Key;
use crate::llvm_files::{self, NamedFile};
use ingot_diagnostics::Result;
use ingot_llvm::{CodeModel, Compiled, Job, Llvm, OptLevel, Relocation, Stage};
use ingot_passes::{Config, Level, Partition};
use serde::{Deserialize, Serialize};

/// What is the same for all partitions of a link.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Target {
    cpu: String,
    features: String,
    /// `None` leaves it to each module.
    is_position_independent: Option<bool>,
    opt_level: u8,
    verify: bool,
    pub llvm_options: Vec<String>,
    pub llvm_files: Vec<NamedFile>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    /// For messages only.
    pub name: String,
    bitcode: Vec<u8>,
    /// The fields of each [`Stage`].
    stages: Vec<(String, Option<String>, String)>,
    pub weight: u64,
}

/// Where the cache keeps a partition's object.
pub struct Keys {
    /// As libLLVM makes it, with its placeholders.
    pub code: Key,
    pub object: Key,
}

impl Keys {
    /// `tools` stands for Ingot and libLLVM.
    pub fn of(partition: &Partition, tools: Key, target: &Target) -> Self {
        let Partition { bitcode, stages, placeholders, inputs: _, weight: _, is_self_contained: _, type_links: _ } =
            partition;
        let code = Key::of(("object", tools, target, Key::of_bytes(bitcode), stages));
        Self { code, object: if placeholders.is_empty() { code } else { Key::of((code, placeholders)) } }
    }
}

impl Target {
    pub fn new(config: &Config, features: &str, relocation: Relocation, llvm_options: Vec<String>) -> Self {
        let opt_level = match config.level {
            Level::O0 => 0,
            Level::O1 => 1,
            Level::O2 | Level::Os => 2,
            Level::O3 => 3,
        };
        let is_position_independent = (relocation != Relocation::AsCompiled).then_some(relocation == Relocation::Pic);
        Self {
            cpu: config.cpu.clone(),
            features: features.into(),
            is_position_independent,
            opt_level,
            verify: config.verify_each,
            llvm_files: llvm_files::named_by(&llvm_options),
            llvm_options,
        }
    }
}

impl Task {
    pub fn new(name: String, partition: Partition) -> Self {
        let stages = partition.stages.into_iter().map(|stage| (stage.pipeline, stage.only, stage.follow_up)).collect();
        Self { name, bitcode: partition.bitcode, stages, weight: partition.weight }
    }

    pub fn bitcode(&self) -> &[u8] {
        &self.bitcode
    }

    /// A generous guess at the bytes that libLLVM will need.
    pub fn memory(&self) -> u64 {
        (4 << 20) + 2048 * self.weight + 32 * self.bitcode.len() as u64
    }

    pub fn compile(&self, llvm: &Llvm, target: &Target) -> Result<Compiled> {
        let stages = self.stages.iter().cloned().map(|(pipeline, only, follow_up)| Stage { pipeline, only, follow_up });
        llvm.compile(&Job {
            name: &self.name,
            bitcode: &self.bitcode,
            cpu: &target.cpu,
            features: &target.features,
            relocation: match target.is_position_independent {
                Some(true) => Relocation::Pic,
                Some(false) => Relocation::Static,
                None => Relocation::AsCompiled,
            },
            code_model: CodeModel::Default,
            opt_level: match target.opt_level {
                0 => OptLevel::O0,
                1 => OptLevel::O1,
                2 => OptLevel::O2,
                _ => OptLevel::O3,
            },
            fast_isel: target.opt_level < 2,
            verify: target.verify,
            stages: &stages.collect::<Vec<_>>(),
        })
    }
}
