//! Why a file cannot be used in this link.

use crate::target::Cpu;
use ingot_diagnostics::{Diagnostic, Error};
use ingot_linker_common::ParseError;

/// Why a file cannot be used.
pub enum FileError {
    Parse(ParseError),
    /// It is for the processor or system described.
    Foreign(String),
}

impl<T: Into<ParseError>> From<T> for FileError {
    fn from(error: T) -> Self {
        Self::Parse(error.into())
    }
}

impl FileError {
    pub fn in_file(self, name: &str, cpu: Cpu) -> Error {
        match self {
            Self::Parse(error) => error.in_file(name),
            Self::Foreign(target) => {
                Diagnostic::new(format!("{name} is for {target}, but the link is for {} macOS", cpu.name()))
                    .remedy("rebuild it for this target, or check the library search path")
                    .into()
            }
        }
    }
}

pub type FileResult<T> = Result<T, FileError>;
