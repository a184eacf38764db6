//! What passes share besides the program: options, fuel, the log of changes, and the verifier between them.

use crate::analysis::{CallGraph, Uses, assign_heat, for_each_reference};
use crate::config::Config;
use crate::engine::{Program, Transform};
use crate::explain::Remarks;
use crate::pipeline::Pass;
use ingot_bitcode::ir::{Global, GlobalId, Module};
use ingot_bitcode::verify;
use ingot_diagnostics::optimization_remarks::{Kind, Remark};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use rayon::prelude::*;

/// One run of a pipeline, as its passes see it.
pub struct Session<'a> {
    pub config: &'a Config,
    pub reporter: &'a Reporter,
    /// Lines for standard output, such as those of `--lto-print-changes`.
    pub log: Vec<String>,
    /// It ignores all entries unless the link is to be explained.
    pub(crate) remarks: Remarks,
    pub(crate) optimization_remarks: Vec<Remark>,
    fuel: Option<u64>,
    has_heat: bool,
    pass: &'static str,
}

impl<'a> Session<'a> {
    pub fn new(config: &'a Config, reporter: &'a Reporter) -> Self {
        Self {
            config,
            reporter,
            log: Vec::new(),
            remarks: Remarks::default(),
            optimization_remarks: Vec::new(),
            fuel: config.fuel,
            has_heat: false,
            pass: "",
        }
    }

    /// Times a pass, and verifies its result if the options say so.
    pub fn run_pass(&mut self, pass: &dyn Pass, program: &mut Program<'_>) -> Result<()> {
        let name = pass.name();
        // A fault that `verify` finds is that of the pass before it.
        if name != "verify" {
            self.pass = name;
        }
        self.reporter.phase(name, || -> Result<()> {
            pass.run(program, self)?;
            program.clear_annotations();
            Ok(())
        })?;
        if self.config.verify_each { self.verify(program) } else { Ok(()) }
    }

    /// Names what uses fuel after the passes.
    pub(crate) fn start_step(&mut self, name: &'static str) {
        self.pass = name;
    }

    /// Asks for fuel for one change to a global. Passes ask on one thread, in a fixed order, so that a bisection
    /// repeats exactly.
    pub fn may_change(&mut self, program: &Program<'_>, id: GlobalId) -> bool {
        let Some(left) = self.fuel else { return true };
        if left == 1 {
            let last = format!("out of fuel; the last change was to {} by \"{}\"", program.display_name(id), self.pass);
            self.reporter.warn(&Diagnostic::new(last));
        }
        self.fuel = Some(left.saturating_sub(1));
        left > 0
    }

    /// Estimates how often each function runs, unless an earlier pass has asked. A stale estimate costs only speed.
    pub(crate) fn ensure_heat(&mut self, program: &mut Program<'_>) {
        if !self.has_heat {
            self.has_heat = true;
            assign_heat(program, &Uses::new(program), &CallGraph::new(program));
        }
    }

    /// Counts a change for `--time`, and describes it for `--lto-print-changes`.
    pub fn note(&mut self, counter: &'static str, describe: impl FnOnce() -> String) {
        self.reporter.count(counter, 1);
        if self.config.print_changes {
            self.log.push(describe());
        }
    }

    /// As [`Self::note`], for a change to one global. It is also an optimization remark of this name.
    pub fn note_change(
        &mut self,
        program: &Program<'_>,
        id: GlobalId,
        counter: &'static str,
        name: &'static str,
        describe: impl Fn() -> String,
    ) {
        if self.config.remarks {
            let remark = Remark::new(Kind::Passed, self.pass, name, program.source_name(id));
            self.optimization_remarks.push(remark.text(describe()));
        }
        self.note(counter, describe);
    }

    /// Notes that a definition gives way to an identical one.
    pub fn note_merge(&mut self, program: &Program<'_>, twin: GlobalId, survivor: GlobalId) {
        self.remarks.merged(twin, survivor);
        let is_function = program.interface(twin).function().is_some();
        let counter = if is_function { "functions merged" } else { "constants merged" };
        self.note_change(program, twin, counter, "Merged", || {
            format!("merged {} into {}", program.display_name(twin), program.display_name(survivor))
        });
    }

    /// Works on some globals on all cores. Returns what there is of results, in the order of `ids`.
    pub(crate) fn in_parallel<T: Send>(
        &self,
        ids: &[GlobalId],
        work: impl Fn(GlobalId) -> Option<T> + Sync,
    ) -> Vec<(GlobalId, T)> {
        let span = || self.reporter.span(self.pass, String::new);
        ids.par_iter().map_init(span, |_, &id| Some((id, work(id)?))).flatten_iter().collect()
    }

    /// Works out new versions of some globals in parallel, all from the program as it is now, and then puts in
    /// those that there is fuel for. Returns them, each with what `change` had to say.
    pub fn update<T: Send>(
        &mut self,
        program: &mut Program<'_>,
        ids: &[GlobalId],
        change: impl Fn(&Program<'_>, GlobalId) -> Option<(Global, T)> + Sync,
    ) -> Vec<(GlobalId, T)> {
        let changed = self.in_parallel(ids, |id| {
            let (global, result) = change(program, id)?;
            Some((program.prepare(id, global), result))
        });
        let mut done = Vec::with_capacity(changed.len());
        for (id, (global, result)) in changed {
            if self.may_change(program, id) {
                program.replace_lazily(id, global);
                done.push((id, result));
            }
        }
        done
    }

    /// As [`Self::update`], but memoized: transforms the functions for which `choose` has a query.
    pub(crate) fn transform<Q: Transform>(
        &mut self,
        program: &mut Program<'_>,
        functions: &[GlobalId],
        choose: impl Fn(&Program<'_>, GlobalId) -> Option<Q> + Sync,
    ) -> Vec<(GlobalId, Q::Report)> {
        let changed = self.in_parallel(functions, |id| program.transform(id, choose(program, id)?));
        let mut done = Vec::with_capacity(changed.len());
        for (id, (revision, report)) in changed {
            if self.may_change(program, id) {
                program.install(id, revision);
                done.push((id, report));
            }
        }
        done
    }

    /// Checks the whole program, and blames the last pass for any fault. That materializes every body, and so checks
    /// what the cache has said of them too.
    pub fn verify(&self, program: &Program<'_>) -> Result<()> {
        let ids: Vec<GlobalId> = program.ids().collect();
        let globals = ids.par_iter().map(|&id| program.materialize(id)).collect();
        let module = Module { globals, ..Module::default() };
        let live = ids.par_iter().filter(|&&id| program.facts(id).live);
        let Some(problem) = live.find_map_first(|&id| find_fault(program, &module, id)) else { return Ok(()) };
        let headline = format!("internal error: the pass \"{}\" broke the program", self.pass);
        let remedy = "please report this to its author; --lto-passes can leave it out";
        Err(Diagnostic::new(headline).place(problem).remedy(remedy).into())
    }
}

fn find_fault(program: &Program<'_>, module: &Module, id: GlobalId) -> Option<String> {
    let context = program.context;
    let global = &module[id];
    if let Err(fault) = verify::verify_in_module(context, module, global) {
        return Some(fault.to_string());
    }
    let mut dead = None;
    for_each_reference(context, global, |used| {
        if !program.facts(used).live {
            dead.get_or_insert(used);
        }
    });
    Some(format!("{} uses {}, which was removed", program.display_name(id), program.display_name(dead?)))
}
