//! What is left for LLVM's optimizer, function by function.
//!
//! The inputs were simplified when they were compiled. A function that whole-program work left alone needs no
//! clean-up, and one without loops needs no loop passes. Each function is marked with the stages that can matter
//! to it, and LLVM skips it in the others.

use crate::analysis::Heat;
use crate::config::{Config, Level};
use crate::inline::knob;
use crate::intrinsics::Intrinsic;
use crate::program::Program;
use ingot_bitcode::ir::{Attr, Attribute, Cfg, Global, GlobalId, Name, Slot};

/// One run of LLVM's optimizer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    /// As `opt -passes=` takes it.
    pub pipeline: String,
    /// Limits it to the functions with this string attribute.
    pub only: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    CleanUp,
    CleanUpLoops,
    Loops,
    Vectors,
    Finish,
}

const STEPS: [Step; 5] = [Step::CleanUp, Step::CleanUpLoops, Step::Loops, Step::Vectors, Step::Finish];

impl Step {
    fn marker(self) -> &'static str {
        ["ingot-clean-up", "ingot-clean-up-loops", "ingot-loops", "ingot-vectors", "ingot-finish"][self as usize]
    }

    fn passes(self, _level: Level) -> String {
        if let Ok(passes) = std::env::var(format!("P_{}", self as usize)) {
            return passes;
        }
        match self {
            Self::CleanUp => "sroa,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,gvn,memcpyopt,dse,adce",
            Self::CleanUpLoops => "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion)",
            Self::Loops => "loop(loop-rotate,loop-deletion),inject-tli-mappings,loop-vectorize,loop-unroll<O2;no-runtime>,instcombine<no-verify-fixpoint>",
            Self::Vectors => "slp-vectorizer,vector-combine",
            Self::Finish => "simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts;no-keep-loops>,div-rem-pairs,tailcallelim",
        }
        .to_owned()
    }
}

/// What the functions of one partition need.
#[derive(Default)]
pub struct Needs {
    steps: [bool; STEPS.len()],
    coroutines: bool,
}

impl Needs {
    /// Marks a function with its stages, and with how small its code should be.
    pub fn mark(&mut self, program: &Program<'_>, config: &Config, id: GlobalId, global: &mut Global) {
        let (context, facts, Some(body)) = (program.context, program.facts(id), program[id].body()) else { return };
        let is_coroutine = body.inst_ids().any(|id| program.intrinsic(body, id) == Some(Intrinsic::Coroutine));
        self.coroutines |= is_coroutine;
        if config.level == Level::O0
            || program.function_attributes(id).has_any(&[Attr::OptimizeNone, Attr::Naked, Attr::OptimizeForDebugging])
        {
            return;
        }
        let has_loop = Cfg::new(body).has_cycle();
        let heat = if facts.heat == Heat::Once && has_loop { Heat::Normal } else { facts.heat };
        let size: &[Attr] = match heat {
            Heat::Failing => &[Attr::Cold, Attr::OptimizeForSize, Attr::MinSize],
            Heat::Cold => &[Attr::Cold, Attr::OptimizeForSize],
            Heat::Once => &[Attr::OptimizeForSize, Attr::MinSize],
            Heat::Normal
                if config.level == Level::Os || knob("OPTSIZE", 0) == 2 || knob("OPTSIZE", 0) == 1 && !has_loop =>
            {
                &[Attr::OptimizeForSize]
            }
            Heat::Normal => &[],
            Heat::Hot => &[Attr::Hot],
        };
        let reshaped = facts.reshaped || is_coroutine;
        let wanted = |step: &Step| match step {
            Step::CleanUp => reshaped,
            Step::CleanUpLoops => reshaped && has_loop && heat >= Heat::Normal,
            Step::Loops => has_loop && heat >= Heat::Normal,
            Step::Vectors => heat >= Heat::Normal,
            Step::Finish => true,
        };
        global.attributes = context.edit_attributes(global.attributes, Slot::Function, |attributes| {
            attributes.extend(size.iter().map(|&attribute| Attribute::Flag(attribute)));
            for step in STEPS.into_iter().filter(wanted) {
                self.steps[step as usize] = true;
                attributes.push(Attribute::Text(context.name(step.marker()), Name::EMPTY));
            }
        });
    }

    pub fn stages(&self, config: &Config) -> Vec<Stage> {
        let coroutines =
            self.coroutines.then(|| Stage { pipeline: "coro-early,cgscc(coro-split),coro-cleanup".into(), only: None });
        let steps = STEPS.into_iter().filter(|&step| self.steps[step as usize]);
        let steps = steps.map(|step| Stage {
            pipeline: format!("function({})", step.passes(config.level)),
            only: Some(step.marker()),
        });
        coroutines.into_iter().chain(steps).collect()
    }
}

/// For a module that Ingot cannot model: what its compiler would have run without LTO.
pub fn fallback_stages(config: &Config) -> Vec<Stage> {
    vec![Stage { pipeline: format!("default<{:?}>", config.level), only: None }]
}
