//! The passes that apply a profile, or count for one, after inlining across files.
//!
//! They are a partition's first, so that the code which is counted is the code to which the counts are later applied.

use crate::context_profile;
use crate::invocation::{Action, Stage};

#[derive(Clone, Debug, Default, Hash)]
pub struct Profiles {
    /// The sampled profile that the inputs were compiled with.
    pub sample: Option<String>,
    /// The profile to read context-sensitive counts from, or the one that the program is to write.
    pub context_sensitive: Option<String>,
    pub instruments: bool,
}

impl Profiles {
    /// The words for LLVM's command line, but for the file of context-sensitive counts.
    pub fn llvm_options(&self) -> Vec<String> {
        let Some(path) = &self.sample else { return Vec::new() };
        // What is inlined and promoted has been decided.
        vec![format!("-sample-profile-file={path}"), "-disable-sample-loader-inlining".to_owned()]
    }

    /// The profile whose context-sensitive counts are to be used, if there are any.
    pub fn counts(&self) -> Option<String> {
        self.context_sensitive.clone().filter(|path| !self.instruments && context_profile::has_counts(path))
    }

    pub fn stages(&self, has_counts: bool) -> Vec<Stage> {
        let mut stages = Vec::new();
        if self.sample.is_some() {
            stages.push(Stage::everywhere("sample-profile"));
        }
        if self.instruments {
            stages.push(Stage { then: Some(Action::MarkContextSensitive), ..Stage::everywhere("pgo-instr-gen") });
            stages.push(Stage::everywhere("instrprof"));
        } else if has_counts {
            stages.push(Stage::everywhere("pgo-instr-use"));
        }
        stages
    }
}
