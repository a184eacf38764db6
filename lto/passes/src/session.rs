//! What passes share besides the program: options, fuel, the log of changes, and the verifier between them.

use crate::analysis::for_each_reference;
use crate::config::Config;
use crate::explain::Ledger;
use crate::pipeline::Pass;
use crate::program::Program;
use crate::recall::Revision;
use ingot_bitcode::ir::{Global, GlobalId};
use ingot_bitcode::verify;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use rayon::prelude::*;

/// One run of a pipeline, as its passes see it.
pub struct Session<'a> {
    pub config: &'a Config,
    pub reporter: &'a Reporter,
    /// Lines for standard output, such as those of `--lto-print-changes`.
    pub log: Vec<String>,
    /// It ignores all entries unless the link is to be explained.
    pub(crate) ledger: Ledger,
    fuel: Option<u64>,
    pass: &'static str,
}

impl<'a> Session<'a> {
    pub fn new(config: &'a Config, reporter: &'a Reporter) -> Self {
        Self { config, reporter, log: Vec::new(), ledger: Ledger::default(), fuel: config.fuel, pass: "" }
    }

    /// Times a pass, and verifies its result if the options say so.
    pub fn run_pass(&mut self, pass: &dyn Pass, program: &mut Program<'_>) -> Result<()> {
        self.run(pass.name(), program, |program, session| pass.run(program, session))
    }

    pub(crate) fn run(
        &mut self,
        name: &'static str,
        program: &mut Program<'_>,
        pass: impl FnOnce(&mut Program<'_>, &mut Self) -> Result<()>,
    ) -> Result<()> {
        // A fault that `verify` finds is that of the pass before it.
        if name != "verify" {
            self.pass = name;
        }
        self.reporter.phase(name, || pass(program, self))?;
        if self.config.verify_each { self.verify(program) } else { Ok(()) }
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

    /// Counts a change for `--time`, and describes it for `--lto-print-changes`.
    pub fn note(&mut self, counter: &'static str, describe: impl FnOnce() -> String) {
        self.reporter.count(counter, 1);
        if self.config.print_changes {
            self.log.push(describe());
        }
    }

    /// Notes that a definition gives way to an identical one.
    pub fn note_merge(&mut self, program: &Program<'_>, twin: GlobalId, survivor: GlobalId) {
        self.ledger.merged(twin, survivor);
        let counter = if program[twin].function().is_some() { "functions merged" } else { "constants merged" };
        self.note(counter, || format!("merged {} into {}", program.display_name(twin), program.display_name(survivor)));
    }

    /// Works out new versions of some globals in parallel, all from the program as it is now, and then puts in
    /// those that there is fuel for. Returns them, each with what `change` had to say.
    pub fn update<T: Send>(
        &mut self,
        program: &mut Program<'_>,
        ids: &[GlobalId],
        change: impl Fn(&Program<'_>, GlobalId) -> Option<(Global, T)> + Sync,
    ) -> Vec<(GlobalId, T)> {
        self.revise(program, ids, |program, id| change(program, id).map(|(global, result)| (global.into(), result)))
    }

    /// As [`Self::update`], for what [`Program::revise`] returns.
    pub(crate) fn revise<T: Send>(
        &mut self,
        program: &mut Program<'_>,
        ids: &[GlobalId],
        change: impl Fn(&Program<'_>, GlobalId) -> Option<(Revision, T)> + Sync,
    ) -> Vec<(GlobalId, T)> {
        let span = || self.reporter.span(self.pass, String::new);
        let changed = ids.par_iter().map_init(span, |_, &id| Some((id, change(program, id)?)));
        let changed: Vec<_> = changed.flatten_iter().collect();
        let mut done = Vec::with_capacity(changed.len());
        for (id, (revision, result)) in changed {
            if self.may_change(program, id) {
                program.install(id, revision);
                done.push((id, result));
            }
        }
        done
    }

    /// Checks the whole program, and blames the last pass for any fault.
    pub fn verify(&self, program: &Program<'_>) -> Result<()> {
        let context = program.context;
        let problem = program.live().collect::<Vec<_>>().par_iter().find_map_first(|&id| {
            let global = &program[id];
            let checked = verify::verify_global(context, global);
            if let Err(fault) = checked.and_then(|()| verify::verify_references(context, &program.module, global)) {
                return Some(fault.to_string());
            }
            let mut dead = None;
            for_each_reference(context, global, |used| dead = dead.or((!program.facts(used).live).then_some(used)));
            dead.map(|used| {
                format!("{} uses {}, which was removed", program.display_name(id), program.display_name(used))
            })
        });
        problem.map_or(Ok(()), |problem| {
            let headline = format!("internal error: the pass \"{}\" broke the program", self.pass);
            let remedy = "please report this to its author; --lto-passes can leave it out";
            Err(Diagnostic::new(headline).place(problem).remedy(remedy).into())
        })
    }
}
