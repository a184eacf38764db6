//! The decision on one call, with the reasons that `--why-inline` prints.

use crate::config::Config;
use crate::engine::{Program, View};
use crate::session::Session;
use ingot_bitcode::ir::{Body, GlobalId, InstId};
use ingot_diagnostics::{Diagnostic, demangle};

#[derive(Clone, Copy)]
pub struct Decision {
    pub call: InstId,
    pub callee: GlobalId,
    pub is_inlined: bool,
    /// It is about the callee's early exit alone.
    pub is_partial: bool,
    pub reason: &'static str,
    /// The size that inlining adds and the most that this call may add, unless it was refused whatever its size.
    pub cost_and_threshold: Option<(u32, u32)>,
}

impl Decision {
    pub fn refusal(call: InstId, callee: GlobalId, reason: &'static str) -> Self {
        Self { call, callee, is_inlined: false, is_partial: false, reason, cost_and_threshold: None }
    }

    pub fn overruled(self, reason: &'static str) -> Self {
        Self { is_inlined: false, reason, ..self }
    }

    pub fn cost(self) -> u32 {
        self.cost_and_threshold.map_or(0, |(cost, _)| cost)
    }

    pub fn describe(self, view: &View<'_>, caller: GlobalId, body: &Body) -> String {
        let callee = demangle(view.name(self.callee));
        let caller = demangle(view.name(caller));
        let outcome = if self.is_inlined { "inlined" } else { "not inlined" };
        let mut text = format!("{callee} {outcome} into {caller}");
        if let Some(at) = body[self.call].location
            && body[at].line != 0
        {
            text += &format!(" at line {}", body[at].line);
        }
        if let Some((cost, threshold)) = self.cost_and_threshold {
            text += &format!(" (cost {cost}, threshold {threshold})");
        }
        format!("{text}: {}", self.reason)
    }
}

/// Whether `--why-inline` asks about the calls of a function.
pub fn is_asked_about(program: &Program<'_>, config: &Config, id: GlobalId) -> bool {
    !config.why_inline.is_empty()
        && program.facts(id).intrinsic.is_none()
        && config.why_inline.matches(program.name(id))
}

/// Logs what `--why-inline` prints, given the lines of each caller.
pub fn answer(mut answers: Vec<(GlobalId, Vec<String>)>, session: &mut Session<'_>) {
    if answers.is_empty() && !session.config.why_inline.is_empty() {
        let headline = format!("--why-inline: the inliner saw no direct call of {}", session.config.why_inline);
        let causes = "the compiler may have inlined it already, or its callers may be dead or native code";
        session.reporter.warn(&Diagnostic::new(headline).place(causes));
    }
    answers.sort_by_key(|&(caller, _)| caller);
    session.log.extend(answers.into_iter().flat_map(|(_, lines)| lines));
}
