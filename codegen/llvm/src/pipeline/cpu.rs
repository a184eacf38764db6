//! What is left for LLVM's optimizer, function by function.
//!
//! The inputs were simplified when they were compiled. A function that whole-program work left alone needs no
//! clean-up, and one without loops needs no loop passes. Each function is marked with the stages that can matter
//! to it, and LLVM skips it in the others.

use crate::intrinsics::Intrinsics;
use crate::invocation::Stage;
use crate::shape::Shape;
use ingot_bitcode::ir::{Attr, Attribute, Context, Global, Name, Slot};
use ingot_codegen::{FunctionFacts, Heat, Level};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    MakeTables,
    CleanUp,
    CleanUpMemory,
    CleanUpLoops,
    RotateLoops,
    VectorizeLoops,
    UnrollLoops,
    VectorizeBlocks,
    Finish,
}

pub const COMBINE: &str = "instcombine<no-verify-fixpoint>";

impl Step {
    const ALL: [Self; 9] = [
        Self::MakeTables,
        Self::CleanUp,
        Self::CleanUpMemory,
        Self::CleanUpLoops,
        Self::RotateLoops,
        Self::VectorizeLoops,
        Self::UnrollLoops,
        Self::VectorizeBlocks,
        Self::Finish,
    ];

    fn marker(self) -> String {
        format!("ingot-step-{}", self as u8)
    }

    fn passes(self, level: Level) -> &'static [&'static str] {
        match (self, level) {
            // Otherwise the clean-up tries to fold each empty case, and looks at all the others every time.
            (Self::MakeTables, _) => &["simplifycfg<switch-to-lookup>"],
            (Self::CleanUp, Level::O1) => &["sroa", COMBINE, "lower-constant-intrinsics,simplifycfg"],
            (Self::CleanUp, _) => &["sroa", COMBINE, "lower-constant-intrinsics,simplifycfg,jump-threading,memcpyopt"],
            (Self::CleanUpMemory, Level::O3) => &["correlated-propagation,reassociate,gvn,sccp,dse,adce", COMBINE],
            (Self::CleanUpMemory, _) => &["gvn,dse"],
            (Self::CleanUpLoops, Level::O3) => {
                &["loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),loop(loop-idiom,indvars,loop-deletion)"]
            }
            (Self::CleanUpLoops, _) => &["loop-mssa(loop-rotate,licm),loop(loop-idiom,indvars,loop-deletion)"],
            (Self::RotateLoops, _) => &["loop(loop-rotate)"],
            (Self::VectorizeLoops, _) => &["inject-tli-mappings,loop-vectorize"],
            (Self::UnrollLoops, Level::O3) => &["loop-unroll<O3>"],
            (Self::UnrollLoops, _) => &["loop-unroll<O2;no-runtime>"],
            (Self::VectorizeBlocks, _) => &["slp-vectorizer,vector-combine"],
            (Self::Finish, _) => &[
                "simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts;no-keep-loops>",
                "div-rem-pairs,tailcallelim",
            ],
        }
    }

    fn stage(self, level: Level) -> Stage {
        let passes = self.passes(level).join(",");
        let follow_up = match self {
            Self::VectorizeLoops => format!("function({COMBINE})"),
            // Unrolling can make the indices into a local array constant.
            Self::UnrollLoops => format!("function(sroa<preserve-cfg>,{COMBINE})"),
            _ => String::new(),
        };
        Stage { pipeline: format!("function({passes})"), only: Some(self.marker()), follow_up }
    }
}

/// What the functions of one partition need.
pub struct Plan {
    level: Level,
    steps: [bool; Step::ALL.len()],
    has_coroutines: bool,
}

impl Plan {
    pub fn new(level: Level) -> Self {
        Self { level, steps: Default::default(), has_coroutines: false }
    }

    /// Marks a function with its stages, and with how small its code should be.
    pub fn add(
        &mut self,
        context: &Context,
        intrinsics: &Intrinsics<'_>,
        facts: &FunctionFacts,
        function: &mut Global,
    ) {
        let Some(body) = function.body() else { return };
        let level = self.level;
        self.has_coroutines |= facts.is_coroutine;
        let attributes = context.attributes(function.attributes, Slot::Function);
        if level == Level::O0 || attributes.has_any(&[Attr::OptimizeNone, Attr::Naked, Attr::OptimizeForDebugging]) {
            return;
        }
        let shape = Shape::of(context, intrinsics, body);
        let has_loop = shape.has_loop;
        let heat = if facts.heat == Heat::Once && has_loop { Heat::Normal } else { facts.heat };
        let size: &[Attr] = match heat {
            Heat::Failing => &[Attr::Cold, Attr::OptimizeForSize, Attr::MinSize],
            Heat::Cold => &[Attr::Cold, Attr::OptimizeForSize],
            Heat::Once => &[Attr::OptimizeForSize, Attr::MinSize],
            Heat::Normal if level == Level::Os => &[Attr::OptimizeForSize],
            Heat::Normal => &[],
            Heat::Hot => &[Attr::Hot],
        };
        let is_modified = facts.is_modified || facts.is_coroutine || facts.has_deferred_constants;
        let is_warm = heat >= Heat::Normal;
        let is_thorough = level != Level::O1;
        let is_busy = shape.has_plain_loop || facts.is_busy || heat == Heat::Hot;
        let wanted = |step: &Step| match step {
            Step::MakeTables => is_modified && shape.has_huge_switch,
            Step::CleanUp => is_modified,
            Step::CleanUpMemory => is_modified && is_warm && is_busy && is_thorough,
            Step::CleanUpLoops => is_modified && is_warm && is_busy && is_thorough && has_loop,
            Step::RotateLoops => is_warm && has_loop,
            Step::VectorizeLoops => is_warm && shape.has_plain_loop,
            Step::UnrollLoops => is_warm && shape.has_plain_loop && is_thorough,
            Step::VectorizeBlocks => is_warm && shape.has_parallel_work && is_thorough,
            Step::Finish => true,
        };
        function.attributes = context.edit_attributes(function.attributes, Slot::Function, |attributes| {
            attributes.extend(size.iter().map(|&attribute| Attribute::Flag(attribute)));
            for step in Step::ALL.into_iter().filter(wanted) {
                self.steps[step as usize] = true;
                attributes.push(Attribute::Text(context.name(step.marker()), Name::EMPTY));
            }
        });
    }

    pub fn stages(&self) -> Vec<Stage> {
        let mut stages = Vec::new();
        if self.has_coroutines {
            stages.push(Stage::everywhere("coro-early,cgscc(coro-split),coro-cleanup"));
        }
        for step in Step::ALL {
            if self.steps[step as usize] {
                stages.push(step.stage(self.level));
            }
        }
        if self.steps[Step::Finish as usize] {
            // Offsets in place of pointers halve a switch's table and spare it relocations.
            stages.push(Stage::everywhere("rel-lookup-table-converter"));
        }
        stages
    }
}
