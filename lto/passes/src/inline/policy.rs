//! When to inline.
//!
//! Each input was inlined by its compiler already, and every instruction added here costs both link time and
//! size. So a call is inlined if that makes the program smaller, or if the call is likely to be hot and the callee
//! is small enough for the call itself to matter.

use super::callee::{CalleeSummary, InlineInfo};
use super::compatibility::{are_compatible, personalities_conflict};
use super::decision::Decision;
use super::early_exit::EarlyExit;
use super::estimate::size_with_arguments;
use super::obstacle::{Obstacle, refuse_if};
use crate::analysis::{Frequencies, Thresholds, block_heat, body_size, call_size};
use crate::engine::{Definition, View};
use ingot_bitcode::ir::{Attr, BlockId, Body, Cfg, GlobalId, InstId, Name, Op, Tail, Value};
use ingot_codegen::{Heat, Level};

// Sizes are in instructions.

/// Beyond this size a function takes in no more large callees: LLVM's time grows faster than function size.
const MAX_CALLER_SIZE: u32 = 3000;
/// The largest callee that moves into its only caller, if the two are equally warm and if they are not.
const MAX_MOVED: u32 = 400;
const MAX_MOVED_ACROSS_HEAT: u32 = 12;
/// How much larger than the call a callee may be, by the call's expected runs for each entry into the program.
const ALLOWANCES: [(f32, u32); 5] = [(256.0, 200), (8.0, 80), (2.0, 12), (0.5, 4), (0.0, 1)];
/// The least allowance of a call that a loop makes often. It is about what LLVM allows any call.
const LOOP_ALLOWANCE: u32 = 45;
/// The most that a callee with many calls is allowed, except at the busiest.
const POPULAR_ALLOWANCE: u32 = 24;
/// The allowance of a call that the profile counts as hot.
const HOT_ALLOWANCE: u32 = 300;
/// What a function takes besides its instructions: its prologue, its epilogue and its unwind entry.
const FUNCTION_OVERHEAD: u32 = 8;
/// The largest function that is inlined into itself.
const MAX_UNROLLED: u32 = 40;
/// An early exit is inlined if this share of calls may take it, at a call that is expected to run this often. A recursive
/// function's is its base case, which is worth more.
const MIN_EXIT_SHARE: f32 = 0.3;
const MIN_EXIT_RUNS: f32 = 64.0;
const MIN_BASE_CASE_RUNS: f32 = 8.0;
/// On a GPU a call passes its arguments through memory, and hides which memory a pointer leads to.
const GPU_ALLOWANCE: u32 = 600;
const MAX_GPU_CALLER_SIZE: u32 = 20_000;
/// The most that is allowed a callee which the compiler could have inlined, and did not.
const DECLINED_ALLOWANCE: u32 = 20;
/// A stack slot whose address no longer escapes can live in registers.
const SLOT_BONUS: u32 = 2;
/// The stack that a caller takes on for one callee. Every level of a recursive function pays it.
const MAX_STACK: u64 = 4096;
const MAX_RECURSIVE_STACK: u64 = 256;

/// All that decisions about one caller depend on, besides the globals and their facts.
pub struct Policy {
    pub level: Level,
    pub default_cpu: Name,
    /// A guess at how often the caller runs for each call that enters the program.
    pub activity: f32,
    pub thresholds: Option<Thresholds>,
}

ingot_bitcode::encodable!(struct Policy { level, default_cpu, activity, thresholds });

struct Caller<'a> {
    id: GlobalId,
    body: &'a Body,
    frequencies: Frequencies,
    size: u32,
    /// The counts of calls still hold for its calls, as none of them is a copy.
    is_original: bool,
}

/// A call that could be inlined.
#[derive(Clone, Copy)]
struct Site {
    block: BlockId,
    call: InstId,
    callee: GlobalId,
    summary: CalleeSummary,
}

impl Policy {
    /// Decides on each direct call of a function.
    pub fn decide(&self, view: &View<'_>, id: GlobalId, function: &Definition, is_original: bool) -> Vec<Decision> {
        let body = &*function.body;
        let mut sites = Vec::new();
        let mut decisions = Vec::new();
        for (block, call) in body.block_ids().flat_map(|block| body[block].insts.iter().map(move |&id| (block, id))) {
            let Some(callee) = view.callee(body, call) else { continue };
            match Self::summary_for(view, id, body, call, callee) {
                Ok(summary) => sites.push(Site { block, call, callee, summary }),
                Err(reason) => decisions.push(Decision::refusal(call, callee, reason)),
            }
        }
        if sites.is_empty() {
            return decisions;
        }
        let frequencies = match view.code(id) {
            Some(code) if is_original => Frequencies::new(view, body, &code.cfg),
            _ => Frequencies::new(view, body, &Cfg::new(body)),
        };
        // The hottest calls get the first claim on the caller's room to grow.
        sites.sort_by(|a, b| frequencies.count(b.block).total_cmp(&frequencies.count(a.block)));
        let mut caller = Caller { id, body, frequencies, size: body_size(view, body), is_original };
        let mut personality = function.personality;
        for site in sites {
            let decision = self.judge(view, &caller, site);
            let callee = view.interface(site.callee);
            let needed = callee.function().and_then(|callee| callee.personality);
            let decision = if !decision.is_inlined {
                decision
            } else if personalities_conflict(personality, needed) {
                decision.overruled("the two handle exceptions in different ways")
            } else if !are_compatible(view, id, function, callee, site.summary, self.default_cpu) {
                decision.overruled("the two were compiled for different CPU features or with different options")
            } else {
                personality = personality.or(needed);
                caller.size += decision.cost();
                decision
            };
            decisions.push(decision);
        }
        decisions
    }

    fn summary_for(
        view: &View<'_>,
        caller: GlobalId,
        body: &Body,
        id: InstId,
        callee: GlobalId,
    ) -> Result<CalleeSummary, &'static str> {
        let summary = InlineInfo::of(view, callee).callee.map_err(Obstacle::reason)?;
        let (Op::Call(call) | Op::Invoke(call)) = body[id].op else { return Err("the call is a callbr") };
        let unwinds_to_funclet = |&target: &Value| {
            target.as_block().is_some_and(|pad| {
                body[pad].insts.iter().any(|&id| matches!(body[id].op, Op::CatchSwitch { .. } | Op::CleanupPad))
            })
        };
        let shares_environment = view.facts(callee).environment == view.facts(caller).environment;
        refuse_if(
            !shares_environment,
            "the two files have different code models or .symver lines, or a script places them apart",
        )?;
        refuse_if(call.tail == Tail::Must, "the call is a guaranteed tail call")?;
        refuse_if(body.has_bundles(id), "the call has an operand bundle")?;
        refuse_if(view.call_has(body, id, Attr::NoInline), "the call is noinline")?;
        refuse_if(body.operands(id).last().is_some_and(unwinds_to_funclet), "the call unwinds to a Windows handler")?;
        Ok(summary)
    }

    fn judge(&self, view: &View<'_>, caller: &Caller<'_>, site: Site) -> Decision {
        let Site { block, call, callee, summary } = site;
        let heat = block_heat(
            view.facts(caller.id).heat,
            caller.frequencies.coldness(block),
            caller.frequencies.depth(block) > 0,
        );
        let arguments = caller.body.arguments(call);
        let is_slot =
            |value: &&Value| value.as_inst().is_some_and(|id| matches!(caller.body[id].op, Op::Alloca { .. }));
        let allowance = match self.allowance(view, caller, site, heat) {
            0 => 0,
            allowance => allowance + SLOT_BONUS * arguments.iter().filter(is_slot).count() as u32,
        };
        let limit = call_size(caller.body, call) + allowance;
        let folded = || {
            if !arguments.iter().any(|argument| matches!(argument, Value::Constant(_))) {
                return None;
            }
            size_with_arguments(view, &view.code(callee)?.body, arguments, limit)
        };
        let stack_limit = if InlineInfo::of(view, caller.id).is_recursive { MAX_RECURSIVE_STACK } else { MAX_STACK };
        let (is_inlined, cost, reason) = if Self::should_unroll(caller, site, allowance) {
            (true, summary.size, "it is small enough to unroll its recursion once")
        } else if summary.calls_itself || callee == caller.id {
            (false, summary.size, "it calls itself")
        } else if view.call_has(caller.body, call, Attr::AlwaysInline) {
            (true, summary.size, "it is always_inline")
        } else if view.function_attributes(caller.id).has(Attr::Flatten) && !InlineInfo::of(view, callee).is_recursive {
            (true, summary.size, "the caller is flatten")
        } else if summary.stack_bytes > stack_limit {
            (false, summary.size, "its stack frame is too large")
        } else if summary.size <= limit {
            (true, summary.size, "it is small enough")
        } else if Self::should_move(view, caller, site, heat) {
            (true, summary.size, "this is its only call")
        } else if Self::copies_are_smaller(view, caller, site) {
            (true, summary.size, "a copy at each of its calls is smaller than the function")
        } else if let Some(size) = folded() {
            (true, size, "it is small enough with these constant arguments")
        } else if heat <= Heat::Once {
            (false, summary.size, "it is larger than the call, which is cold or runs once")
        } else {
            (false, summary.size, "it is too large")
        };
        let decision =
            Decision { call, callee, is_inlined, is_partial: false, reason, cost_and_threshold: Some((cost, limit)) };
        match summary.early_exit {
            Some(exit) if !is_inlined && allowance > 1 && self.should_inline_exit(view, caller, site, exit) => {
                Decision {
                    is_inlined: true,
                    is_partial: true,
                    reason: "only its early exit is small enough",
                    cost_and_threshold: Some((exit.size, limit)),
                    ..decision
                }
            }
            _ => decision,
        }
    }

    fn should_inline_exit(&self, view: &View<'_>, caller: &Caller<'_>, site: Site, exit: EarlyExit) -> bool {
        // The call that stays is a new one, which LLVM would take for a call of the library's function.
        if view.is_built_in(site.callee) {
            return false;
        }
        let runs = caller.frequencies.intensity(site.block) * self.activity;
        exit.share >= MIN_EXIT_SHARE
            && runs >= if site.summary.calls_itself { MIN_BASE_CASE_RUNS } else { MIN_EXIT_RUNS }
    }

    /// Whether to inline a function into itself, which halves the number of its calls.
    fn should_unroll(caller: &Caller<'_>, Site { callee, summary, .. }: Site, allowance: u32) -> bool {
        callee == caller.id
            && caller.is_original
            && summary.stack_bytes == 0
            && !summary.has_loop
            && summary.size <= allowance.min(MAX_UNROLLED)
            && caller.size <= 2 * summary.size
    }

    /// Whether this is the callee's only call, so that inlining moves its code rather than copying it.
    fn should_move(view: &View<'_>, caller: &Caller<'_>, site: Site, heat: Heat) -> bool {
        // A cold callee would bring its register needs into a warm caller, and lose its own smaller code.
        let is_as_warm = heat >= view.facts(caller.id).heat && view.facts(site.callee).heat >= heat.min(Heat::Once);
        let (largest_callee, largest_caller) = if view.function_attributes(caller.id).has(Attr::OptimizeForSize) {
            (MAX_CALLER_SIZE, 2 * MAX_CALLER_SIZE)
        } else if view.is_for_gpu() {
            (MAX_GPU_CALLER_SIZE, MAX_GPU_CALLER_SIZE)
        } else {
            (if is_as_warm { MAX_MOVED } else { MAX_MOVED_ACROSS_HEAT }, MAX_CALLER_SIZE)
        };
        caller.is_original
            && InlineInfo::of(view, site.callee).few_calls == Some(1)
            && caller.size + site.summary.size <= largest_caller
            && site.summary.size <= largest_callee
    }

    /// Whether the program shrinks if all of the callee's calls are inlined, as each of them will then find.
    fn copies_are_smaller(view: &View<'_>, caller: &Caller<'_>, site: Site) -> bool {
        let Some(calls @ 2..) = InlineInfo::of(view, site.callee).few_calls else { return false };
        let growth = calls * site.summary.size.saturating_sub(call_size(caller.body, site.call));
        growth <= site.summary.size + FUNCTION_OVERHEAD
    }

    /// How much larger than the call the callee may be.
    fn allowance(&self, view: &View<'_>, caller: &Caller<'_>, site: Site, heat: Heat) -> u32 {
        let attributes = view.function_attributes(caller.id);
        if view.is_for_gpu() && caller.size < MAX_GPU_CALLER_SIZE && self.level != Level::Os {
            return GPU_ALLOWANCE;
        }
        let count = view.entry_count(caller.id).map(|calls| calls as f32 * caller.frequencies.count(site.block));
        let counted = count.zip(self.thresholds);
        // A path that is seldom taken may lead to a long loop, which only the counts show.
        let is_hot = counted.is_some_and(|(count, thresholds)| count >= thresholds.hot as f32);
        if heat <= Heat::Once && !is_hot || attributes.has(Attr::MinSize) || caller.size >= 2 * MAX_CALLER_SIZE {
            return 0;
        }
        if self.level == Level::Os || attributes.has(Attr::OptimizeForSize) {
            return 1;
        }
        // A loop of its own makes the cost of the call matter less.
        let divisor = if site.summary.has_loop { 2 } else { 1 };
        let base = match counted {
            Some(_) if is_hot => HOT_ALLOWANCE,
            Some((count, thresholds)) if count <= thresholds.cold as f32 => 0,
            Some(_) => self.guess(view, caller, site, heat).min(DECLINED_ALLOWANCE) / divisor,
            None => self.guess(view, caller, site, heat) / divisor,
        };
        match self.level {
            Level::O1 => base / 4,
            Level::O3 => base * 2,
            _ => base,
        }
    }

    /// The allowance that loops and the call graph suggest.
    fn guess(&self, view: &View<'_>, caller: &Caller<'_>, site: Site, heat: Heat) -> u32 {
        let runs = if heat == Heat::Hot {
            f32::INFINITY
        } else {
            caller.frequencies.intensity(site.block) * self.activity.max(0.5)
        };
        let mut guess = ALLOWANCES.into_iter().find(|&(least, _)| runs >= least).map_or(0, |(_, allowance)| allowance);
        // No guess says how long a loop runs, and one that is entered once may be the whole program.
        if caller.frequencies.depth(site.block) > 0 && runs >= 2.0 {
            guess = guess.max(LOOP_ALLOWANCE);
        }
        if InlineInfo::of(view, site.callee).is_popular && runs < ALLOWANCES[0].0 {
            guess = guess.min(POPULAR_ALLOWANCE);
        }
        let theirs = view.facts(site.callee);
        let was_seen = view.summary(caller.id).is_some_and(|original| original.refers_to(site.callee));
        if was_seen && !theirs.modified && (theirs.was_odr || theirs.file == view.facts(caller.id).file) {
            guess = guess.min(DECLINED_ALLOWANCE);
        }
        guess
    }
}
