//! Finds the variables that are dead from the start, so that debug info can still give their values.

use super::linker::Linker;
use super::unit::{Outcome, all};
use crate::engine::{Program, RemovedVariable};
use ingot_bitcode::ir::Linkage;
use rayon::prelude::*;

impl Linker<'_, '_> {
    pub(super) fn describe_dead_variables(&self, program: &mut Program<'_>) -> Outcome<()> {
        let modules = (0..self.units.len() as u32).into_par_iter();
        let found = all(modules.map(|module| self.dead_variables(program, module)))?;
        for (source, variables) in program.sources.iter_mut().zip(found) {
            source.removed_variables = variables;
        }
        Ok(())
    }

    fn dead_variables(&self, program: &Program<'_>, module: u32) -> Outcome<Vec<RemovedVariable>> {
        let mut variables = Vec::new();
        if program.sources[module as usize].header.named(self.context.name("llvm.dbg.cu")).is_empty() {
            return Ok(variables);
        }
        let records = &self.units[module as usize].outline.globals;
        let reader = &self.readers[module as usize].reader;
        for ((position, record), &id) in (0..).zip(records).zip(&self.symbols.ids[module as usize]) {
            let entry = &self.symbols.entries[id.index()];
            let prevails = entry.defined && entry.record == Some((module, position));
            let is_named_variable =
                record.linkage != Linkage::Private && reader.initializer(position as usize).is_some();
            if prevails && is_named_variable && !program.facts(id).live {
                let global = self.load_record((module, position), false)?;
                if let Some(variable) = RemovedVariable::of(program, &global, position) {
                    variables.push(variable);
                }
            }
        }
        Ok(variables)
    }
}
