//! What is left for LLVM's optimizer, function by function.
//!
//! The inputs were simplified when they were compiled. A function that whole-program work left alone needs no
//! clean-up, and one without loops needs no loop passes. Each function is marked with the stages that can matter
//! to it, and LLVM skips it in the others.

use super::shape::Shape;
use crate::analysis::Heat;
use crate::config::{Config, Level};
use crate::intrinsics::Intrinsic;
use crate::program::{Facts, Program};
use ingot_bitcode::ir::{Attr, Attribute, Global, GlobalId, Name, Slot};

/// One run of LLVM's optimizer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stage {
    /// As `opt -passes=` takes it.
    pub pipeline: String,
    /// Limits it to the functions with this string attribute.
    pub only: Option<String>,
    /// To run afterwards on the functions whose length it changed; may be empty.
    pub follow_up: String,
}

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

/// The activity from which a function is taken to be called from a loop.
const BUSY: f32 = 8.0;
const COMBINE: &str = "instcombine<no-verify-fixpoint>";

pub fn is_busy(facts: &Facts) -> bool {
    facts.activity >= BUSY
}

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
#[derive(Default)]
pub struct Needs {
    steps: [bool; Step::ALL.len()],
    coroutines: bool,
}

impl Needs {
    /// Marks a function with its stages, and with how small its code should be.
    pub fn mark(&mut self, program: &Program<'_>, config: &Config, id: GlobalId, global: &mut Global) {
        let Some((code, digest)) = program.code(id).zip(program.digest(id)) else { return };
        let context = program.context;
        let facts = program.facts(id);
        let calls = |wanted| digest.callees(program).any(|callee| program.facts(callee).intrinsic == Some(wanted));
        let is_coroutine = calls(Intrinsic::Coroutine);
        self.coroutines |= is_coroutine;
        if config.level == Level::O0
            || program.function_attributes(id).has_any(&[Attr::OptimizeNone, Attr::Naked, Attr::OptimizeForDebugging])
        {
            return;
        }
        let shape = Shape::of(program, &code.body, &code.cfg);
        let has_loop = shape.has_loop;
        let heat = if facts.heat == Heat::Once && has_loop { Heat::Normal } else { facts.heat };
        let size: &[Attr] = match heat {
            Heat::Failing => &[Attr::Cold, Attr::OptimizeForSize, Attr::MinSize],
            Heat::Cold => &[Attr::Cold, Attr::OptimizeForSize],
            Heat::Once => &[Attr::OptimizeForSize, Attr::MinSize],
            Heat::Normal if config.level == Level::Os => &[Attr::OptimizeForSize],
            Heat::Normal => &[],
            Heat::Hot => &[Attr::Hot],
        };
        let reshaped = facts.reshaped || is_coroutine || calls(Intrinsic::IsConstant) || calls(Intrinsic::ObjectSize);
        let is_warm = heat >= Heat::Normal;
        let is_thorough = config.level != Level::O1;
        let is_busy = shape.has_plain_loop || is_busy(facts) || heat == Heat::Hot;
        let wanted = |step: &Step| match step {
            Step::MakeTables => reshaped && shape.has_huge_switch,
            Step::CleanUp => reshaped,
            Step::CleanUpMemory => reshaped && is_warm && is_busy && is_thorough,
            Step::CleanUpLoops => reshaped && is_warm && is_busy && is_thorough && has_loop,
            Step::RotateLoops => is_warm && has_loop,
            Step::VectorizeLoops => is_warm && shape.has_plain_loop,
            Step::UnrollLoops => is_warm && shape.has_plain_loop && is_thorough,
            Step::VectorizeBlocks => is_warm && shape.has_parallel_work && is_thorough,
            Step::Finish => true,
        };
        global.attributes = context.edit_attributes(global.attributes, Slot::Function, |attributes| {
            attributes.extend(size.iter().map(|&attribute| Attribute::Flag(attribute)));
            for step in Step::ALL.into_iter().filter(wanted) {
                self.steps[step as usize] = true;
                attributes.push(Attribute::Text(context.name(step.marker()), Name::EMPTY));
            }
        });
    }

    pub fn stages(&self, config: &Config) -> Vec<Stage> {
        let coroutines = self
            .coroutines
            .then(|| Stage { pipeline: "coro-early,cgscc(coro-split),coro-cleanup".into(), ..Stage::default() });
        let steps = Step::ALL.into_iter().filter(|&step| self.steps[step as usize]);
        let steps = steps.map(|step| step.stage(config.level));
        // Offsets in place of pointers halve a switch's table and spare it relocations.
        let tables = self.steps[Step::Finish as usize]
            .then(|| Stage { pipeline: "rel-lookup-table-converter".into(), ..Stage::default() });
        coroutines.into_iter().chain(steps).chain(tables).collect()
    }
}

/// For a module that Ingot cannot model: what its compiler would have run without LTO.
pub fn fallback_stages(config: &Config) -> Vec<Stage> {
    vec![Stage { pipeline: format!("default<{:?}>", config.level), ..Stage::default() }]
}
