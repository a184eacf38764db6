//! How the verifier reports what it finds.

use crate::ir::{Context, Global, InstId};
use std::fmt;

/// What is wrong, and in which global.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub global: Box<[u8]>,
    pub problem: String,
    pub instruction: Option<InstId>,
}

impl Fault {
    pub(super) fn new(context: &Context, global: &Global, instruction: Option<InstId>, problem: String) -> Self {
        Self { global: context.text(global.name).into(), problem, instruction }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid IR in {}: {}", String::from_utf8_lossy(&self.global), self.problem)?;
        if let Some(id) = self.instruction {
            write!(f, ", at instruction {}", id.0)?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

pub(super) type Check = Result<(), String>;

pub(super) fn require(holds: bool, problem: &str) -> Check {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}
