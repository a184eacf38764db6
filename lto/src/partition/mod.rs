//! Cuts the optimized program into small modules that LLVM can compile independently.

mod blocks;
mod debug;
mod extract;
mod gpu;
mod names;
mod plan;
mod shape;
mod stages;

pub use stages::{Stage, fallback_stages};

use crate::analysis::{CallGraph, Uses, assign_heat};
use crate::config::Config;
use crate::program::Program;
use ingot_bitcode::ir::UnnamedAddr;
use ingot_bitcode::write::Placeholders;
use rayon::prelude::*;

/// The average weight of a partition. A job has a fixed cost of about a hundred.
const TARGET_WEIGHT: u64 = 3000;
const STORED_WEIGHT: u64 = 200_000;
/// The text attribute by which a stored function keeps [`crate::Facts::reshaped`].
pub const RESHAPED: &str = "ingot-reshaped";

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Compile,
    Store,
}

/// One module for code generation.
pub struct Partition {
    pub bitcode: Vec<u8>,
    /// The inputs whose definitions it holds, as indices into the request's.
    pub inputs: Vec<usize>,
    /// Roughly how long it will take to compile, in no particular unit.
    pub weight: u64,
    /// What LLVM's optimizer still has to do.
    pub stages: Vec<Stage>,
    /// The value of the `Code Model` module flag.
    pub code_model: Option<u64>,
    /// Its code depends on nothing else: it has no assembly that includes a file.
    pub is_self_contained: bool,
    /// The real line numbers and file checksums, which must be put into the object if there are any.
    pub placeholders: Placeholders,
}

impl Partition {
    /// A whole input that Ingot cannot model.
    pub fn unmodelled(input: usize, bitcode: &[u8], config: &Config) -> Self {
        let (weight, stages) = (bitcode.len() as u64 / 16, fallback_stages(config));
        Self {
            bitcode: bitcode.to_vec(),
            inputs: vec![input],
            weight,
            stages,
            code_model: None,
            is_self_contained: false,
            placeholders: Placeholders::default(),
        }
    }
}

pub fn partition(program: &mut Program<'_>, config: &Config) -> Vec<Partition> {
    let uses = Uses::new(program);
    assign_heat(program, &uses, &CallGraph::new(program));
    for id in program.functions() {
        // This lets the linker fold it with other code that compiles to the same bytes.
        if uses.has_only_known_calls(program, id) {
            program[id].unnamed_addr = UnnamedAddr::Global;
        }
    }
    extract_all(program, config, Purpose::Compile)
}

/// Follows [`partition`]. Few large modules take less room than many small ones.
pub fn for_storage(program: &Program<'_>, config: &Config) -> Vec<Partition> {
    extract_all(program, config, Purpose::Store)
}

fn extract_all(program: &Program<'_>, config: &Config, purpose: Purpose) -> Vec<Partition> {
    let plan = plan::Plan::new(program, if purpose == Purpose::Store { STORED_WEIGHT } else { TARGET_WEIGHT });
    let names = names::Names::new(program, &plan);
    let debug = debug::DebugPlan::new(program, &plan);
    let extractor = extract::Extractor { program, config, purpose, plan: &plan, names: &names, debug: &debug };
    (0..plan.parts.len()).into_par_iter().map(|part| extractor.extract(part)).collect()
}
