//! What the phases of one link share.

use crate::cache::Cache;
use crate::key;
use crate::progress::Progress;
use crate::reports::Reports;
use crate::schedule::Workers;
use crate::settings::Distribution;
use crate::upgrade::Upgrader;
use ingot_codegen::{CodeGenerator, Identity};
use ingot_diagnostics::{Diagnostic, Reporter};
use ingot_lto_interface::Request;
use ingot_passes::Config;
use std::path::Path;

pub struct Link<'a> {
    pub request: &'a Request<'a>,
    pub config: &'a Config,
    pub output: &'a Path,
    /// Code that could read other files is an error.
    pub is_sealed: bool,
    pub generator: &'a dyn CodeGenerator,
    pub upgrader: Upgrader<'a>,
    pub cache: Option<&'a Cache>,
    pub workers: Workers<'a>,
    pub distribution: &'a Distribution,
    /// The libLLVM that the user named, which other machines must use too.
    pub llvm_library: Option<&'a Path>,
    pub reports: &'a Reports,
    pub reporter: &'a Reporter,
    pub progress: Progress,
}

impl<'a> Link<'a> {
    /// The cache, and what stands for Ingot and the generator in its keys, as long as both are there.
    pub fn usable_cache(&self) -> Option<(&'a Cache, Identity)> {
        let cache = self.cache?;
        let identity = key::identify(self.generator).ok()?;
        Some((cache, identity))
    }

    /// Adds a place for each of these inputs.
    pub fn name_inputs(&self, mut problem: Diagnostic, inputs: &[usize]) -> Diagnostic {
        for &input in inputs {
            problem = problem.place(format!("in {}", self.request.inputs[input].name));
        }
        problem
    }
}
