//! The JSON file that a DTLTO distributor is given. The field names are LLVM's.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub common: Common,
    pub jobs: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
pub struct Common {
    pub linker_output: String,
    /// The start of every job's command line.
    pub args: Vec<String>,
    /// Files that every job reads.
    #[serde(default)]
    pub inputs: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub args: Vec<String>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}
