//! The decision on one call, with the reasons that `--why-inline` prints.

use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{Body, GlobalId, InstId};
use ingot_diagnostics::Diagnostic;
use std::sync::OnceLock;

#[derive(Clone, Copy)]
pub struct Verdict {
    pub call: InstId,
    pub callee: GlobalId,
    pub is_inlined: bool,
    pub reason: &'static str,
    /// The size that inlining adds and the most that this call may add, unless it was refused whatever its size.
    pub cost_and_threshold: Option<(u32, u32)>,
}

impl Verdict {
    pub fn refusal(call: InstId, callee: GlobalId, reason: &'static str) -> Self {
        Self { call, callee, is_inlined: false, reason, cost_and_threshold: None }
    }

    pub fn overruled(self, reason: &'static str) -> Self {
        Self { is_inlined: false, reason, ..self }
    }

    pub fn cost(self) -> u32 {
        self.cost_and_threshold.map_or(0, |(cost, _)| cost)
    }

    pub fn describe(self, program: &Program<'_>, caller: GlobalId, body: &Body) -> String {
        let (callee, caller) = (program.display_name(self.callee), program.display_name(caller));
        let outcome = if self.is_inlined { "inlined" } else { "not inlined" };
        let line = body[self.call].location.map(|at| body[at].line).filter(|&line| line != 0);
        let place = line.map_or(String::new(), |line| format!(" at line {line}"));
        let figures = self.cost_and_threshold.map(|(cost, threshold)| format!(" (cost {cost}, threshold {threshold})"));
        format!("{callee} {outcome} into {caller}{place}{}: {}", figures.unwrap_or_default(), self.reason)
    }
}

/// What `--why-inline` asks. Both lists are empty without it.
#[derive(Default)]
pub struct Questions {
    callees: Vec<bool>,
    answers_by_caller: Vec<OnceLock<Vec<String>>>,
}

impl Questions {
    pub fn new(program: &Program<'_>, session: &Session<'_>) -> Self {
        let filter = &session.config.why_inline;
        if filter.is_empty() {
            return Self::default();
        }
        let matches =
            |id| program.facts(id).intrinsic.is_none() && filter.matches(program.context.text(program[id].name));
        Self {
            callees: program.module.ids().map(matches).collect(),
            answers_by_caller: vec![OnceLock::new(); program.len()],
        }
    }

    pub fn are_asked(&self) -> bool {
        !self.callees.is_empty()
    }

    pub fn concern(&self, callee: GlobalId) -> bool {
        self.callees.get(callee.index()) == Some(&true)
    }

    pub fn record(&self, caller: GlobalId, answers: Vec<String>) {
        if let Some(slot) = self.answers_by_caller.get(caller.index()) {
            slot.get_or_init(|| answers);
        }
    }

    pub fn answer(self, session: &mut Session<'_>) {
        let (are_asked, before) = (self.are_asked(), session.log.len());
        session.log.extend(self.answers_by_caller.into_iter().filter_map(OnceLock::into_inner).flatten());
        if are_asked && session.log.len() == before {
            let headline = format!("--why-inline: the inliner saw no direct call of {}", session.config.why_inline);
            let causes = "the compiler may have inlined it already, or its callers may be dead or native code";
            session.reporter.warn(&Diagnostic::new(headline).place(causes));
        }
    }
}
