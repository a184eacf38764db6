//! When to inline.
//!
//! Each input was inlined by its compiler already, and every instruction added here costs both link time and
//! size. So a call is inlined if that makes the program smaller, or if the call is likely to be hot and the callee
//! is small enough for the call itself to matter.

use super::compatibility::are_compatible;
use super::estimate::size_with_arguments;
use super::summary::Summary;
use crate::analysis::{CallGraph, Frequencies, Heat, Uses, body_size, call_size};
use crate::config::Level;
use crate::program::Program;
use ingot_bitcode::ir::{Attr, BlockId, Body, Cfg, Global, GlobalId, InstId, Op, Tail, Value};

pub fn knob(name: &str, default: u32) -> u32 {
    static KNOBS: std::sync::OnceLock<std::collections::HashMap<String, u32>> = std::sync::OnceLock::new();
    let knobs = KNOBS.get_or_init(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect()
    });
    knobs.get(name).copied().unwrap_or(default)
}

/// Beyond this size a function takes in only calls that shrink it: LLVM's time grows faster than function size.
const MAX_CALLER_SIZE: u32 = 3000;
/// The stack that a caller takes on for one callee. Every level of a recursive function pays it.
const MAX_STACK: u64 = 4096;
const MAX_RECURSIVE_STACK: u64 = 256;
/// A profile count from which a call is worth the largest allowance.
const HOT_COUNT: f32 = 10_000.0;

pub struct Policy<'a> {
    pub level: Level,
    pub uses: &'a Uses,
    pub graph: &'a CallGraph,
    pub summaries: &'a [Option<Summary>],
}

struct Caller<'a> {
    id: GlobalId,
    function: &'a Global,
    body: &'a Body,
    frequencies: Frequencies,
    size: u32,
    /// The counts of calls still hold for its calls, as none of them is a copy.
    is_original: bool,
}

impl Policy<'_> {
    /// The calls of a function to inline, each with its callee.
    pub fn choose(
        &self,
        program: &Program<'_>,
        id: GlobalId,
        function: &Global,
        is_original: bool,
    ) -> Vec<(InstId, GlobalId)> {
        let Some(body) = function.body() else { return Vec::new() };
        let mut candidates = Vec::new();
        for block in body.block_ids() {
            candidates.extend(
                body[block]
                    .insts
                    .iter()
                    .filter_map(|&call| Some((block, call, self.candidate(program, id, body, call)?))),
            );
        }
        if candidates.is_empty() {
            return Vec::new();
        }
        let frequencies = Frequencies::new(program, body, &Cfg::new(body));
        // The hottest calls get the first claim on the caller's room to grow.
        candidates.sort_by(|a, b| frequencies.count(b.0).total_cmp(&frequencies.count(a.0)));
        let mut caller = Caller { id, function, body, frequencies, size: body_size(program, body), is_original };
        let mut personality = function.function().and_then(|function| function.personality);
        let chosen = candidates.into_iter().filter_map(|(block, call, (callee, summary))| {
            let size = self.judge(program, &caller, block, call, callee, summary)?;
            let needed = program[callee].function()?.personality;
            let is_possible = personality.zip(needed).is_none_or(|(a, b)| a == b)
                && are_compatible(program, function, &program[callee], summary);
            is_possible.then(|| {
                personality = personality.or(needed);
                caller.size += size;
                (call, callee)
            })
        });
        chosen.collect()
    }

    fn candidate(
        &self,
        program: &Program<'_>,
        caller: GlobalId,
        body: &Body,
        id: InstId,
    ) -> Option<(GlobalId, Summary)> {
        let (Op::Call(call) | Op::Invoke(call)) = body[id].op else { return None };
        let callee = program.callee(body, id).filter(|&callee| callee != caller)?;
        let summary = self.summaries[callee.index()]?;
        let unwinds_to_funclet = |&target: &Value| {
            target.as_block().is_some_and(|pad| {
                body[pad].insts.iter().any(|&id| matches!(body[id].op, Op::CatchSwitch { .. } | Op::CleanupPad))
            })
        };
        let is_refused = call.tail == Tail::Must
            || body.has_bundles(id)
            || program.call_has(body, id, Attr::NoInline)
            || body.operands(id).last().is_some_and(unwinds_to_funclet);
        (!is_refused).then_some((callee, summary))
    }

    /// The size that the call would add, if it should be inlined.
    fn judge(
        &self,
        program: &Program<'_>,
        caller: &Caller<'_>,
        block: BlockId,
        call: InstId,
        callee: GlobalId,
        summary: Summary,
    ) -> Option<u32> {
        if program.call_has(caller.body, call, Attr::AlwaysInline) {
            return Some(summary.size);
        }
        let max_stack = if self.graph.is_recursive(caller.id) { MAX_RECURSIVE_STACK } else { MAX_STACK };
        if summary.stack_bytes > max_stack {
            return None;
        }
        let heat =
            program.facts(caller.id).heat.at(caller.frequencies.rarity(block), caller.frequencies.depth(block) > 0);
        let has_room = caller.size + summary.size <= knob("CALLER", MAX_CALLER_SIZE);
        let is_last_call =
            caller.is_original && self.uses.calls(callee) == 1 && self.uses.has_only_known_calls(program, callee);
        // A cold callee would bring its register needs into a warm caller, and lose its own smaller code.
        let is_in_its_place =
            heat >= program.facts(caller.id).heat && program.facts(callee).heat >= heat.min(Heat::Once);
        if is_last_call
            && has_room
            && summary.size <= if is_in_its_place { knob("LAST", 400) } else { knob("LASTCOLD", 12) }
        {
            return Some(summary.size);
        }
        let allowance = if caller.size < knob("CALLER", MAX_CALLER_SIZE) * 2 {
            self.allowance(program, caller, block, heat, callee, summary)
        } else {
            0
        };
        let arguments = caller.body.arguments(call);
        // A stack slot whose address no longer escapes can live in registers.
        let is_slot =
            |value: &&Value| value.as_inst().is_some_and(|id| matches!(caller.body[id].op, Op::Alloca { .. }));
        let slots = if allowance > 0 { arguments.iter().filter(is_slot).count() as u32 } else { 0 };
        let limit = call_size(caller.body, call) + allowance + knob("SLOT", 2) * slots;
        if summary.size <= limit {
            return Some(summary.size);
        }
        arguments.iter().find_map(|argument| argument.as_constant())?;
        size_with_arguments(program, program[callee].body()?, arguments, limit)
    }

    /// How much larger than the call the callee may be.
    fn allowance(
        &self,
        program: &Program<'_>,
        caller: &Caller<'_>,
        block: BlockId,
        heat: Heat,
 callee: GlobalId,       summary: Summary,
    ) -> u32 {
        let attributes = program.context.attributes(caller.function.attributes, ingot_bitcode::ir::Slot::Function);
        if heat <= Heat::Once || attributes.has(Attr::MinSize) {
            return 0;
        }
        if self.level == Level::Os || attributes.has(Attr::OptimizeForSize) {
            return 1;
        }
        let count = caller.frequencies.count(block);
        let base = match program.entry_count(caller.id).map(|calls| calls as f32 * count) {
            Some(..1.0) => 0,
            Some(HOT_COUNT..) => 120,
            _ if heat == Heat::Hot => knob("HOT", 90),
            _ => match caller.frequencies.intensity(block) * program.facts(caller.id).activity.max(0.5) {
                8.0.. => knob("HOT", 90),
                2.0.. => knob("WARM", 20),
                0.5.. => knob("LIKELY", 6),
                _ => knob("BASE", 1),
            },
        };
        // The compiler had such a callee before it and declined, and nothing has changed since.
        let facts = program.facts(callee);
        let was_declined = caller.is_original && !facts.reshaped && (facts.was_odr || facts.origin.0 == program.facts(caller.id).origin.0);
        let base = if was_declined && self.level != Level::O3 { base.min(knob("DECLINED", 20)) } else { base };
        // A loop of its own makes the cost of the call matter less.
        let base = if summary.has_loop { base / 2 } else { base };
        match self.level {
            Level::O1 => base / 4,
            Level::O3 => base * 4,
            _ => base,
        }
    }
}
