//! What is left for LLVM's optimizer, function by function.
//!
//! The inputs were simplified when they were compiled. A function that whole-program work left alone needs no
//! clean-up, and one without loops needs no loop passes. Each function is marked with the stages that can matter
//! to it, and LLVM skips it in the others. The stages keep the order of LLVM's own pipeline after a ThinLTO link.

use crate::intrinsics::Intrinsics;
use crate::invocation::Stage;
use crate::shape::Shape;
use ingot_bitcode::ir::{Attr, Attribute, Context, Global, Name, Slot};
use ingot_codegen::{FunctionFacts, Heat, Level};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    MakeTables,
    CleanUp,
    UnswitchLoops,
    CleanUpLoops,
    CleanUpMemory,
    RotateLoops,
    VectorizeLoops,
    VectorizeBlocks,
    UnrollLoops,
    FollowProfile,
    Finish,
}

pub const COMBINE: &str = "instcombine<no-verify-fixpoint>";

impl Step {
    const ALL: [Self; 11] = [
        Self::MakeTables,
        Self::CleanUp,
        Self::UnswitchLoops,
        Self::CleanUpLoops,
        Self::CleanUpMemory,
        Self::RotateLoops,
        Self::VectorizeLoops,
        Self::VectorizeBlocks,
        Self::UnrollLoops,
        Self::FollowProfile,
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
            (Self::UnswitchLoops, _) => &["loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>)"],
            (Self::CleanUpLoops, _) => &[
                "reassociate,loop-mssa(loop-rotate,licm,simple-loop-unswitch),simplifycfg",
                "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa",
            ],
            (Self::CleanUpMemory, _) => &["gvn,correlated-propagation,dse,loop-mssa(licm)", COMBINE],
            (Self::RotateLoops, _) => &["loop(loop-rotate)"],
            (Self::VectorizeLoops, _) => {
                &["float2int,loop-distribute,inject-tli-mappings,loop-vectorize,infer-alignment,loop-load-elim"]
            }
            (Self::VectorizeBlocks, _) => &["slp-vectorizer,vector-combine"],
            (Self::UnrollLoops, Level::O3) => &["loop-unroll<O3>"],
            (Self::UnrollLoops, _) => &["loop-unroll<O2>"],
            (Self::FollowProfile, _) => &["loop-sink"],
            (Self::Finish, _) => &[
                "simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts;no-keep-loops;speculate-unpredictables>",
                "div-rem-pairs,tailcallelim",
            ],
        }
    }

    /// What to run on the functions that the passes have changed.
    fn follow_up(self) -> &'static [&'static str] {
        match self {
            Self::VectorizeLoops => &[COMBINE, "simplifycfg<no-keep-loops;hoist-common-insts;sink-common-insts>"],
            Self::UnswitchLoops => &["simplifycfg", COMBINE, "loop-mssa(licm)"],
            Self::VectorizeBlocks => &[COMBINE],
            // Unrolling can make the indices into a local array constant.
            Self::UnrollLoops => &["sroa<preserve-cfg>", COMBINE, "loop-mssa(licm),alignment-from-assumptions"],
            _ => &[],
        }
    }

    fn stage(self, level: Level, has_profile: bool) -> Stage {
        // A function pass knows which counts are hot only if this has run before it.
        let summary = if has_profile { "require<profile-summary>," } else { "" };
        let pipeline = |passes: &[&str]| {
            if passes.is_empty() { String::new() } else { format!("{summary}function({})", passes.join(",")) }
        };
        Stage {
            pipeline: pipeline(self.passes(level)),
            only: Some(self.marker()),
            follow_up: pipeline(self.follow_up()),
            then: None,
        }
    }
}

/// What the functions of one partition need.
pub struct Plan {
    level: Level,
    steps: [bool; Step::ALL.len()],
    has_coroutines: bool,
    has_profile: bool,
}

impl Plan {
    pub fn new(level: Level) -> Self {
        Self { level, steps: Default::default(), has_coroutines: false, has_profile: false }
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
        let has_profile = function.attachment(Name::PROF).is_some();
        // What is called seldom may still run long.
        let heat = match facts.heat {
            Heat::Once if has_loop => Heat::Normal,
            Heat::Cold if has_loop && !has_profile => Heat::Normal,
            heat => heat,
        };
        let size: &[Attr] = match heat {
            Heat::Failing => &[Attr::Cold, Attr::OptimizeForSize, Attr::MinSize],
            Heat::Cold if has_profile => &[Attr::Cold, Attr::OptimizeForSize, Attr::MinSize],
            Heat::Cold => &[Attr::Cold, Attr::OptimizeForSize],
            Heat::Once => &[Attr::OptimizeForSize, Attr::MinSize],
            Heat::Normal if level == Level::Os => &[Attr::OptimizeForSize],
            Heat::Normal => &[],
            Heat::Hot => &[Attr::Hot],
        };
        let is_modified = facts.is_modified || facts.is_coroutine || facts.has_deferred_constants;
        let is_warm = heat >= Heat::Normal;
        let is_thorough = level != Level::O1;
        let is_busy = has_loop || facts.is_busy || heat == Heat::Hot;
        let unswitches = heat == Heat::Hot || level == Level::O3 && is_modified;
        let wanted = |step: &Step| match step {
            Step::MakeTables => is_modified && shape.has_huge_switch,
            Step::CleanUp => is_modified,
            Step::UnswitchLoops => is_warm && is_thorough && has_loop && unswitches,
            Step::CleanUpLoops => is_modified && is_warm && is_thorough && has_loop,
            Step::CleanUpMemory => is_modified && is_warm && is_busy && is_thorough,
            Step::RotateLoops => is_warm && has_loop,
            Step::VectorizeLoops => is_warm && shape.has_plain_loop,
            Step::VectorizeBlocks => {
                is_warm && is_thorough && (shape.has_parallel_work || is_busy && shape.has_parallel_stores)
            }
            Step::UnrollLoops => is_warm && is_thorough && shape.has_plain_loop,
            Step::FollowProfile => has_profile && has_loop,
            Step::Finish => true,
        };
        self.has_profile |= has_profile;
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
                stages.push(step.stage(self.level, self.has_profile));
            }
        }
        if self.steps[Step::Finish as usize] {
            // Offsets in place of pointers halve a switch's table and spare it relocations.
            stages.push(Stage::everywhere("rel-lookup-table-converter"));
        }
        if self.has_profile {
            // The linker orders functions by these counts of calls.
            stages.push(Stage::everywhere("cg-profile"));
        }
        stages
    }
}
