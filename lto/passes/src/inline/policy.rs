//! When to inline.
//!
//! Each input was inlined by its compiler already, and every instruction added here costs both link time and
//! size. So a call is inlined if that makes the program smaller, or if the call is likely to be hot and the callee
//! is small enough for the call itself to matter.

use super::compatibility::are_compatible;
use super::estimate::size_with_arguments;
use super::summary::{Possible, Summary, refuse_if};
use super::verdict::Verdict;
use crate::analysis::{Frequencies, Heat, block_heat, body_size, call_size};
use crate::config::Level;
use crate::program::Program;
use ingot_bitcode::ir::{Attr, BlockId, Body, Cfg, Global, GlobalId, InstId, Name, Op, Tail, Value};

// Sizes are in instructions.

/// Beyond this size a function takes in no more large callees: LLVM's time grows faster than function size.
const MAX_CALLER_SIZE: u32 = 3000;
/// The largest callee that moves into its only caller, if the two are equally warm and if they are not.
const MAX_MOVED: u32 = 400;
const MAX_MOVED_ACROSS_HEAT: u32 = 12;
/// How much larger than the call a callee may be, by the call's expected runs for each entry into the program.
const ALLOWANCES: [(f32, u32); 4] = [(8.0, 90), (2.0, 20), (0.5, 6), (0.0, 1)];
/// The allowance of a call that the profile counts this often.
const HOT_COUNT: f32 = 10_000.0;
const HOT_ALLOWANCE: u32 = 120;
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
    /// The caller's [`activity`](crate::Facts::activity).
    pub activity: f32,
}

ingot_bitcode::encodable!(struct Policy { level, default_cpu, activity });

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
    summary: Summary,
}

impl Policy {
    /// Decides on each direct call of a function.
    pub fn decide(&self, program: &Program<'_>, id: GlobalId, function: &Global, is_original: bool) -> Vec<Verdict> {
        let Some(body) = function.body() else { return Vec::new() };
        let mut sites = Vec::new();
        let mut verdicts = Vec::new();
        for (block, call) in body.block_ids().flat_map(|block| body[block].insts.iter().map(move |&id| (block, id))) {
            let Some(callee) = program.callee(body, call) else { continue };
            match Self::summary_for(program, id, body, call, callee) {
                Ok(summary) => sites.push(Site { block, call, callee, summary }),
                Err(reason) => verdicts.push(Verdict::refusal(call, callee, reason)),
            }
        }
        if sites.is_empty() {
            return verdicts;
        }
        let frequencies = match program.code(id).filter(|_| is_original) {
            Some(code) => Frequencies::new(program, body, &code.cfg),
            None => Frequencies::new(program, body, &Cfg::new(body)),
        };
        // The hottest calls get the first claim on the caller's room to grow.
        sites.sort_by(|a, b| frequencies.count(b.block).total_cmp(&frequencies.count(a.block)));
        let mut caller = Caller { id, body, frequencies, size: body_size(program, body), is_original };
        let mut personality = function.function().and_then(|function| function.personality);
        verdicts.extend(sites.into_iter().map(|site| {
            let verdict = self.judge(program, &caller, site);
            let callee = &program[site.callee];
            let needed = callee.function().and_then(|callee| callee.personality);
            if !verdict.is_inlined {
                return verdict;
            }
            if personality.zip(needed).is_some_and(|(ours, theirs)| ours != theirs) {
                return verdict.overruled("the two handle exceptions in different ways");
            }
            if !are_compatible(program, function, callee, site.summary, self.default_cpu) {
                return verdict.overruled("the two were compiled for different CPU features or with different options");
            }
            personality = personality.or(needed);
            caller.size += verdict.cost();
            verdict
        }));
        verdicts
    }

    fn summary_for(
        program: &Program<'_>,
        caller: GlobalId,
        body: &Body,
        id: InstId,
        callee: GlobalId,
    ) -> Possible<Summary> {
        let summary = program.facts(callee).inlining.summary?;
        let (Op::Call(call) | Op::Invoke(call)) = body[id].op else { return Err("the call is a callbr") };
        let unwinds_to_funclet = |&target: &Value| {
            target.as_block().is_some_and(|pad| {
                body[pad].insts.iter().any(|&id| matches!(body[id].op, Op::CatchSwitch { .. } | Op::CleanupPad))
            })
        };
        refuse_if(callee == caller, "it calls itself")?;
        let shares_environment = program.facts(callee).environment == program.facts(caller).environment;
        refuse_if(!shares_environment, "the two files have different code models or .symver lines")?;
        refuse_if(call.tail == Tail::Must, "the call is a guaranteed tail call")?;
        refuse_if(body.has_bundles(id), "the call has an operand bundle")?;
        refuse_if(program.call_has(body, id, Attr::NoInline), "the call is noinline")?;
        refuse_if(body.operands(id).last().is_some_and(unwinds_to_funclet), "the call unwinds to a Windows handler")?;
        Ok(summary)
    }

    fn judge(&self, program: &Program<'_>, caller: &Caller<'_>, site: Site) -> Verdict {
        let Site { block, call, callee, summary } = site;
        let heat = block_heat(
            program.facts(caller.id).heat,
            caller.frequencies.rarity(block),
            caller.frequencies.depth(block) > 0,
        );
        let arguments = caller.body.arguments(call);
        let is_slot =
            |value: &&Value| value.as_inst().is_some_and(|id| matches!(caller.body[id].op, Op::Alloca { .. }));
        let allowance = match self.allowance(program, caller, site, heat) {
            0 => 0,
            allowance => allowance + SLOT_BONUS * arguments.iter().filter(is_slot).count() as u32,
        };
        let limit = call_size(caller.body, call) + allowance;
        let folded = || {
            arguments.iter().find_map(|argument| argument.as_constant())?;
            size_with_arguments(program, &program.code(callee)?.body, arguments, limit)
        };
        let stack_limit = if program.facts(caller.id).inlining.is_recursive { MAX_RECURSIVE_STACK } else { MAX_STACK };
        let (is_inlined, cost, reason) = if program.call_has(caller.body, call, Attr::AlwaysInline) {
            (true, summary.size, "it is always_inline")
        } else if summary.stack_bytes > stack_limit {
            (false, summary.size, "its stack frame is too large")
        } else if summary.size <= limit {
            (true, summary.size, "it is small enough")
        } else if Self::should_move(program, caller, site, heat) {
            (true, summary.size, "this is its only call")
        } else if let Some(size) = folded() {
            (true, size, "it is small enough with these constant arguments")
        } else if heat <= Heat::Once {
            (false, summary.size, "it is larger than the call, which is cold or runs once")
        } else {
            (false, summary.size, "it is too large")
        };
        Verdict { call, callee, is_inlined, reason, cost_and_threshold: Some((cost, limit)) }
    }

    /// Whether this is the callee's only call, so that inlining moves its code rather than copying it.
    fn should_move(program: &Program<'_>, caller: &Caller<'_>, site: Site, heat: Heat) -> bool {
        // A cold callee would bring its register needs into a warm caller, and lose its own smaller code.
        let is_as_warm =
            heat >= program.facts(caller.id).heat && program.facts(site.callee).heat >= heat.min(Heat::Once);
        caller.is_original
            && program.facts(site.callee).inlining.has_one_call
            && caller.size + site.summary.size <= MAX_CALLER_SIZE
            && site.summary.size <= if is_as_warm { MAX_MOVED } else { MAX_MOVED_ACROSS_HEAT }
    }

    /// How much larger than the call the callee may be.
    fn allowance(&self, program: &Program<'_>, caller: &Caller<'_>, site: Site, heat: Heat) -> u32 {
        let attributes = program.function_attributes(caller.id);
        if program.is_for_gpu() && caller.size < MAX_GPU_CALLER_SIZE && self.level != Level::Os {
            return GPU_ALLOWANCE;
        }
        if heat <= Heat::Once || attributes.has(Attr::MinSize) || caller.size >= 2 * MAX_CALLER_SIZE {
            return 0;
        }
        if self.level == Level::Os || attributes.has(Attr::OptimizeForSize) {
            return 1;
        }
        let ours = program.facts(caller.id);
        let theirs = program.facts(site.callee);
        let runs = if heat == Heat::Hot {
            f32::INFINITY
        } else {
            caller.frequencies.intensity(site.block) * self.activity.max(0.5)
        };
        let guess = ALLOWANCES.into_iter().find(|&(least, _)| runs >= least).map_or(0, |(_, allowance)| allowance);
        let was_declined =
            caller.is_original && !theirs.reshaped && (theirs.was_odr || theirs.origin.0 == ours.origin.0);
        let base = match program.entry_count(caller.id).map(|calls| calls as f32 * caller.frequencies.count(site.block))
        {
            Some(..1.0) => 0,
            Some(HOT_COUNT..) => HOT_ALLOWANCE,
            _ if was_declined => guess.min(DECLINED_ALLOWANCE),
            _ => guess,
        };
        // A loop of its own makes the cost of the call matter less.
        let base = if site.summary.has_loop { base / 2 } else { base };
        match self.level {
            Level::O1 => base / 4,
            Level::O3 => base * 2,
            _ => base,
        }
    }
}
