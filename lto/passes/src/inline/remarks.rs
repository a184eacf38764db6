//! The inliner's decisions as optimization remarks, under the names that LLVM's inliner gives them.

use super::decision::Decision;
use crate::analysis::Frequencies;
use crate::engine::{Program, View};
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Body, Cfg, Context, GlobalId, InstId, field};
use ingot_diagnostics::optimization_remarks::{Kind, Remark, SourceLocation};
use rustc_hash::FxHashMap;

/// What a query keeps of one decision.
pub struct CallRemark {
    callee: GlobalId,
    is_inlined: bool,
    reason: String,
    cost_and_threshold: Option<(u32, u32)>,
    /// The file, the line and the column.
    location: Option<(String, (u32, u32))>,
    hotness: Option<u64>,
}

encodable!(struct CallRemark { callee, is_inlined, reason, cost_and_threshold, location, hotness });

impl CallRemark {
    pub fn of_all(view: &View<'_>, caller: GlobalId, body: &Body, decisions: &[Decision]) -> Vec<Self> {
        let counts = view.entry_count(caller).map(|entries| call_counts(view, body, entries));
        let mut remarks = Vec::new();
        for decision in decisions.iter().filter(|decision| view.facts(decision.callee).intrinsic.is_none()) {
            remarks.push(Self {
                callee: decision.callee,
                is_inlined: decision.is_inlined,
                reason: decision.reason.to_owned(),
                cost_and_threshold: decision.cost_and_threshold,
                location: location(view.context, body, decision.call),
                hotness: counts.as_ref().and_then(|counts| counts.get(&decision.call).copied()),
            });
        }
        remarks
    }

    pub fn into_remark(self, program: &Program<'_>, caller: GlobalId) -> Remark {
        let (kind, name, verb) = match (self.is_inlined, self.cost_and_threshold) {
            (true, _) => (Kind::Passed, "Inlined", "inlined"),
            (false, Some(_)) => (Kind::Missed, "TooCostly", "not inlined"),
            (false, None) if program.interface(self.callee).has_body() => (Kind::Missed, "NeverInline", "not inlined"),
            (false, None) => (Kind::Missed, "NoDefinition", "not inlined"),
        };
        let symbol = |id| String::from_utf8_lossy(program.source_name(id));
        let mut remark = Remark::new(kind, "inline", name, program.source_name(caller))
            .text("'")
            .value("Callee", symbol(self.callee))
            .text(format_args!("' {verb} into '"))
            .value("Caller", symbol(caller))
            .text("'");
        if let Some((cost, threshold)) = self.cost_and_threshold {
            remark = remark.text(" with (cost=").value("Cost", cost);
            remark = remark.text(", threshold=").value("Threshold", threshold).text(")");
        }
        remark.location = self.location.map(|(file, (line, column))| SourceLocation { file, line, column });
        remark.hotness = self.hotness;
        remark.text(": ").value("Reason", self.reason)
    }
}

fn call_counts(view: &View<'_>, body: &Body, entries: u64) -> FxHashMap<InstId, u64> {
    let frequencies = Frequencies::new(view, body, &Cfg::new(body));
    let mut counts = FxHashMap::default();
    for block in body.block_ids() {
        let count = (entries as f64 * f64::from(frequencies.count(block))).round() as u64;
        counts.extend(body[block].insts.iter().filter(|&&id| body[id].op.call().is_some()).map(|&id| (id, count)));
    }
    counts
}

fn location(context: &Context, body: &Body, call: InstId) -> Option<(String, (u32, u32))> {
    let at = &body[body[call].location?];
    let scope = context.node(at.scope)?;
    let is_subprogram = scope.kind == ingot_bitcode::ir::NodeKind::Subprogram;
    let file = scope.reference(if is_subprogram { field::SUBPROGRAM_FILE } else { field::LEXICAL_BLOCK_FILE })?;
    let name = context.metadata_text(context.node(file)?.reference(field::FILE_NAME)?)?;
    Some((String::from_utf8_lossy(name).into_owned(), (at.line, at.column.into())))
}
