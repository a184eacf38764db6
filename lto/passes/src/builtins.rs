//! Ingot's own passes by name, and the order in which a link runs them.

use crate::engine::Program;
use crate::pipeline::{Pass, Pipeline};
use crate::scalar::Step;
use crate::session::Session;
use crate::{inline, ipo};
use ingot_codegen::Level;
use ingot_diagnostics::{Diagnostic, Result};
use std::sync::Arc;

/// One of Ingot's own passes.
#[derive(Clone, Copy)]
pub struct Builtin {
    /// That of the nearest pass in LLVM, if there is one.
    pub name: &'static str,
    pub summary: &'static str,
    run: fn(&mut Program<'_>, &mut Session<'_>) -> Result<()>,
}

impl Pass for Builtin {
    fn name(&self) -> &'static str {
        self.name
    }

    fn run(&self, program: &mut Program<'_>, session: &mut Session<'_>) -> Result<()> {
        (self.run)(program, session)
    }
}

/// A pass that cannot fail.
macro_rules! builtin {
    ($name:literal, $summary:literal, $run:expr) => {
        Builtin {
            name: $name,
            summary: $summary,
            run: |program, session| {
                $run(program, session);
                Ok(())
            },
        }
    };
}

/// One step of the simplifier.
macro_rules! step {
    ($name:literal, $summary:literal, $step:expr) => {
        builtin!($name, $summary, |program, session| $step.run_everywhere(program, session))
    };
}

/// Every pass that [`Pipeline::parse`] knows.
pub const BUILTINS: &[Builtin] = &[
    Builtin { name: "verify", summary: "Check that the IR is well formed", run: |program, s| s.verify(program) },
    step!("mem2reg", "Split stack slots and turn them into registers", Step::Mem2Reg),
    step!("constprop", "Fold instructions whose operands are constants", Step::ConstProp),
    step!("instsimplify", "Replace instructions by equal values, such as x - x by 0", Step::InstSimplify),
    step!("early-cse", "Reuse equal computations and loads", Step::Cse),
    step!("simplifycfg", "Fold branches, merge blocks and drop unreachable ones", Step::SimplifyCfg),
    step!("dce", "Remove instructions whose results nothing needs", Step::Dce),
    builtin!("simplify", "All the passes above, until they find nothing", ipo::simplify_functions),
    builtin!("resolve-aliases", "Use the targets of aliases directly", ipo::resolve_aliases),
    builtin!("globaldce", "Remove functions and data that nothing uses", ipo::remove_dead_globals),
    builtin!("function-attrs", "Infer attributes such as nounwind and memory", ipo::infer_attributes),
    builtin!("globalopt", "Find variables that are never written or never read", ipo::optimize_variables),
    builtin!("ipsccp", "Propagate constants through arguments and results", ipo::propagate_constants),
    builtin!("ipranges", "Decide comparisons by the ranges of arguments and results", ipo::propagate_ranges),
    builtin!("deadargelim", "Remove unused arguments and results", ipo::remove_dead_arguments),
    builtin!("mergefunc", "Merge identical functions and constants", ipo::merge_identical),
    builtin!("inline", "Inline calls, callees first", inline::inline_calls),
    builtin!(
        "function-specialization",
        "Clone functions for the callbacks and numbers that they get",
        ipo::specialize_functions
    ),
    builtin!(
        "speculative-devirt",
        "Call the few likely targets of busy indirect calls directly",
        ipo::promote_likely_calls
    ),
    builtin!("globals-aa", "Mark the accesses of variables that no pointer can reach", ipo::mark_unaliased_variables),
    builtin!("pgo-icall-prom", "Call the targets that a profile saw most directly", ipo::promote_profiled_calls),
    builtin!("argpromotion", "Pass small by-reference arguments by value", ipo::promote_arguments),
    builtin!("heap-to-stack", "Put small heap blocks that do not escape on the stack", ipo::move_heap_to_stack),
    builtin!("merge-similar", "Merge size-optimized functions that differ only in constants", ipo::merge_similar),
    builtin!("inherit-size", "Optimize Rust's standard library for size if the rest is", ipo::inherit_size),
    builtin!("hotcoldsplit", "Move failure paths into functions of their own", ipo::split_cold_paths),
    builtin!("wholeprogramdevirt", "Make virtual calls direct, and clear unused slots of vtables", ipo::devirtualize),
    Builtin { name: "lowertypetests", summary: "Replace type tests by ordinary code", run: ipo::lower_type_tests },
];

/// First make the program as small as it can be, so that the inliner sees true sizes and true counts of callers.
/// Then make the calls direct that it should see, and afterwards collect what it has exposed.
const STANDARD: &str = "resolve-aliases,globaldce,inherit-size,function-attrs,globalopt,simplify,globaldce,pgo-icall-prom,ipsccp,ipranges,\
    deadargelim,mergefunc,globaldce,function-specialization,speculative-devirt,globaldce,inline,globaldce,function-attrs,\
    heap-to-stack,argpromotion,globalopt,simplify,ipsccp,globaldce,deadargelim,mergefunc,merge-similar,globaldce,globals-aa";

impl Pipeline {
    /// What a link runs first, whatever its pipeline. Code generation cannot handle type tests.
    pub(crate) fn prologue(level: Level) -> Self {
        let names = if level == Level::O0 { "lowertypetests" } else { "wholeprogramdevirt,lowertypetests" };
        Self::parse(names).expect("these are built-in names")
    }

    /// What a link runs at an optimization level.
    pub fn standard(level: Level) -> Self {
        Self::parse(if level == Level::O0 { "globaldce" } else { STANDARD }).expect("these are built-in names")
    }

    /// Reads names of [`BUILTINS`] between commas. `lto` stands for the standard pipeline.
    pub fn parse(names: &str) -> Result<Self> {
        let mut passes: Vec<Arc<dyn Pass>> = Vec::new();
        for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match BUILTINS.iter().find(|builtin| builtin.name == name) {
                Some(&builtin) => passes.push(Arc::new(builtin)),
                None if name == "lto" => passes.extend(Self::standard(Level::O2).passes),
                None => {
                    let unknown = Diagnostic::new(format!("unknown pass {name}"));
                    return Err(unknown.remedy("`ingot opt --list-passes` lists the passes").into());
                }
            }
        }
        Ok(Self::of_builtins(passes))
    }
}
