//! What the user can ask of link-time optimization.

use crate::pipeline::Pipeline;
use ingot_codegen::{Choice, Level};
use ingot_diagnostics::NameFilter;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub level: Level,
    pub backend: Choice,
    /// Runs the verifiers after every pass.
    pub verify_each: bool,
    /// Stops transforming after this many changes.
    pub fuel: Option<u64>,
    /// Makes a module that Ingot cannot model an error.
    pub no_fallback: bool,
    pub no_mismatch_warnings: bool,
    pub print_changes: bool,
    /// The callees whose calls the inliner explains.
    pub why_inline: NameFilter,
    /// Leaves an account of every definition in the reporter, for the linker's explanations.
    pub explain: bool,
    /// Replaces the level's passes.
    pub pipeline: Option<Pipeline>,
    pub save_temps: bool,
    /// Also returns the optimized program in a form to keep, as [`crate::Output::stored`].
    pub store: bool,
    /// The output is an object for a later link, so each file keeps its relocation model.
    pub is_partial: bool,
    /// The user promises that no class of this program is derived from outside it.
    pub whole_program_visibility: bool,
    /// The CPU for functions that name none.
    pub cpu: String,
    /// Passes leave [optimization remarks](crate::Output::remarks).
    pub remarks: bool,
    /// The counts of changes will be reported, so the passes must run.
    pub statistics: bool,
    /// The caller will apply each partition's [`crate::TypeLinks`] to its object, so types need not be repeated.
    pub share_types: bool,
}

impl Config {
    /// Whether running the passes does more than turn these options and the inputs into partitions: it prints or
    /// explains something, or may run code that is not Ingot's.
    pub fn observes_passes(&self) -> bool {
        self.print_changes
            || self.explain
            || self.remarks
            || self.statistics
            || self.store
            || self.fuel.is_some()
            || !self.why_inline.is_empty()
            || self.pipeline.is_some()
    }

    /// Whether the query cache can serve the link. Its keys stand for Ingot's own passes only.
    pub fn can_use_query_cache(&self) -> bool {
        !self.pipeline.as_ref().is_some_and(Pipeline::has_custom_pass)
    }

    /// The same options without those that only watch the optimizer or stop it early. No query depends on them, so a
    /// link that has them uses the entries of one that has not.
    #[must_use]
    pub fn without_observers(&self) -> Self {
        Self {
            verify_each: false,
            fuel: None,
            no_fallback: false,
            no_mismatch_warnings: false,
            print_changes: false,
            why_inline: NameFilter::default(),
            explain: false,
            remarks: false,
            statistics: false,
            save_temps: false,
            store: false,
            ..self.clone()
        }
    }
}
