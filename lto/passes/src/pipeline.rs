//! The passes by name, the order in which a link runs them, and the means to change that order.

use crate::config::Level;
use crate::program::Program;
use crate::session::Session;
use crate::{inline, local, whole};
use ingot_diagnostics::{Diagnostic, Result};
use std::fmt;
use std::sync::Arc;

/// A transformation or a check of the whole program.
///
/// ```
/// use ingot_passes::{Level, Pass, Pipeline, Program, Session};
///
/// struct CountFunctions;
///
/// impl Pass for CountFunctions {
///     fn name(&self) -> &'static str {
///         "count-functions"
///     }
///
///     fn run(&self, program: &mut Program<'_>, session: &mut Session<'_>) -> ingot_diagnostics::Result<()> {
///         session.reporter.count("functions before inlining", program.functions().len());
///         Ok(())
///     }
/// }
///
/// let mut pipeline = Pipeline::standard(Level::O2);
/// pipeline.insert_before("inline", CountFunctions)?;
/// # Ok::<(), ingot_diagnostics::Error>(())
/// ```
pub trait Pass: Send + Sync {
    /// What timings, messages and [`Pipeline::insert_before`] call it.
    fn name(&self) -> &'static str;

    /// Must leave valid IR. [`Session::update`] changes many functions at once, on all cores and repeatably.
    fn run(&self, program: &mut Program<'_>, session: &mut Session<'_>) -> Result<()>;
}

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

/// Every pass that [`Pipeline::parse`] knows.
pub const BUILTINS: &[Builtin] = &[
    Builtin { name: "verify", summary: "Check that the IR is well formed", run: |program, s| s.verify(program) },
    builtin!("mem2reg", "Split stack slots and turn them into registers", local::step::promote_slots),
    builtin!("constprop", "Fold instructions whose operands are constants", local::step::fold_constants),
    builtin!("instsimplify", "Replace instructions by equal values, such as x - x by 0", local::step::use_identities),
    builtin!("early-cse", "Reuse equal computations and loads", local::step::remove_redundancy),
    builtin!("simplifycfg", "Fold branches, merge blocks and drop unreachable ones", local::step::simplify_control),
    builtin!("dce", "Remove instructions whose results nothing needs", local::step::remove_dead),
    builtin!("simplify", "All the passes above, until they find nothing", whole::simplify_functions),
    builtin!("resolve-aliases", "Use the targets of aliases directly", whole::resolve_aliases),
    builtin!("globaldce", "Remove functions and data that nothing uses", whole::remove_dead_globals),
    builtin!("function-attrs", "Infer attributes such as nounwind and memory", whole::infer_attributes),
    builtin!("globalopt", "Find variables that are never written or never read", whole::optimize_variables),
    builtin!("ipsccp", "Propagate constants through arguments and results", whole::propagate_constants),
    builtin!("deadargelim", "Remove unused arguments and results", whole::remove_dead_arguments),
    builtin!("mergefunc", "Merge identical functions and constants", whole::merge_identical),
    builtin!("inline", "Inline calls, callees first", inline::inline_calls),
];

/// First make the program as small as it can be, so that the inliner sees true sizes and true counts of callers.
/// Then collect what inlining has exposed.
const STANDARD: &str = "resolve-aliases,globaldce,function-attrs,globalopt,simplify,globaldce,ipsccp,deadargelim,\
    mergefunc,globaldce,inline,globaldce,function-attrs,globalopt,simplify,ipsccp,globaldce,deadargelim,mergefunc,\
    globaldce";

/// A list of passes to run in order.
#[derive(Clone, Default)]
pub struct Pipeline(Vec<Arc<dyn Pass>>);

impl Pipeline {
    /// What a link runs at an optimization level.
    pub fn standard(level: Level) -> Self {
        Self::parse(if level == Level::O0 { "globaldce" } else { STANDARD }).expect("these are built-in names")
    }

    /// Reads names of [`BUILTINS`] between commas. `lto` stands for the standard pipeline.
    pub fn parse(names: &str) -> Result<Self> {
        let mut pipeline = Self::default();
        for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match BUILTINS.iter().find(|builtin| builtin.name == name) {
                Some(&builtin) => pipeline.push(builtin),
                None if name == "lto" => pipeline.0.extend(Self::standard(Level::O2).0),
                None => {
                    let unknown = Diagnostic::new(format!("unknown pass {name}"));
                    return Err(unknown.remedy("`ingot opt --list-passes` lists the passes").into());
                }
            }
        }
        Ok(pipeline)
    }

    /// The passes, in the order in which they run.
    pub fn passes(&self) -> impl Iterator<Item = &dyn Pass> {
        self.0.iter().map(|pass| &**pass)
    }

    /// Adds a pass at the end.
    pub fn push(&mut self, pass: impl Pass + 'static) {
        self.0.push(Arc::new(pass));
    }

    /// Adds a pass before the first run of another. Fails if that one is not in the pipeline.
    pub fn insert_before(&mut self, anchor: &str, pass: impl Pass + 'static) -> Result<()> {
        let position = self.0.iter().position(|known| known.name() == anchor).ok_or_else(|| self.lacks(anchor))?;
        self.0.insert(position, Arc::new(pass));
        Ok(())
    }

    /// Adds a pass after the last run of another. Fails if that one is not in the pipeline.
    pub fn insert_after(&mut self, anchor: &str, pass: impl Pass + 'static) -> Result<()> {
        let position = self.0.iter().rposition(|known| known.name() == anchor).ok_or_else(|| self.lacks(anchor))?;
        self.0.insert(position + 1, Arc::new(pass));
        Ok(())
    }

    fn lacks(&self, name: &str) -> Diagnostic {
        Diagnostic::new(format!("the pipeline has no pass {name}")).place(format!("it runs {self:?}"))
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.passes().map(Pass::name).collect::<Vec<_>>().join(","))
    }
}
