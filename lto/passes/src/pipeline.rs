//! What a pass is, and the means to change the order in which passes run.

use crate::engine::Program;
use crate::session::Session;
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

/// A list of passes to run in order.
#[derive(Clone, Default)]
pub struct Pipeline {
    pub(crate) passes: Vec<Arc<dyn Pass>>,
    /// It has a pass that is not Ingot's, which no cache key can stand for.
    has_custom_pass: bool,
}

impl Pipeline {
    pub(crate) fn of_builtins(passes: Vec<Arc<dyn Pass>>) -> Self {
        Self { passes, has_custom_pass: false }
    }

    pub(crate) fn has_custom_pass(&self) -> bool {
        self.has_custom_pass
    }

    /// The passes, in the order in which they run.
    pub fn passes(&self) -> impl Iterator<Item = &dyn Pass> {
        self.passes.iter().map(|pass| &**pass)
    }

    /// Adds a pass at the end.
    pub fn push(&mut self, pass: impl Pass + 'static) {
        self.insert(self.passes.len(), pass);
    }

    /// Adds a pass before the first run of another. Fails if that one is not in the pipeline.
    pub fn insert_before(&mut self, anchor: &str, pass: impl Pass + 'static) -> Result<()> {
        let position = self.passes.iter().position(|known| known.name() == anchor).ok_or_else(|| self.lacks(anchor))?;
        self.insert(position, pass);
        Ok(())
    }

    /// Adds a pass after the last run of another. Fails if that one is not in the pipeline.
    pub fn insert_after(&mut self, anchor: &str, pass: impl Pass + 'static) -> Result<()> {
        let position =
            self.passes.iter().rposition(|known| known.name() == anchor).ok_or_else(|| self.lacks(anchor))?;
        self.insert(position + 1, pass);
        Ok(())
    }

    fn insert(&mut self, position: usize, pass: impl Pass + 'static) {
        self.passes.insert(position, Arc::new(pass));
        self.has_custom_pass = true;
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
