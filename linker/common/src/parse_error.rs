//! Why an input file cannot be read, and the message for it.

use crate::machine::Machine;
use ingot_diagnostics::{Diagnostic, Error};

/// Why a file cannot be used.
pub enum ParseError {
    Damaged(String),
    /// It is for another processor.
    Foreign {
        found: String,
        wanted: Machine,
    },
    GccIr,
    Unsupported(String),
}

pub type ParseResult<T> = std::result::Result<T, ParseError>;

impl ParseError {
    pub fn in_file(self, name: &str) -> Error {
        let (headline, remedy) = match self {
            Self::Damaged(what) => (format!("{name} is truncated or damaged: {what}"), "rebuild it"),
            Self::Foreign { found, wanted } => {
                let error = Diagnostic::new(format!("{name} is for {found}, but the link is for {}", wanted.name()));
                return error
                    .remedy(format!("rebuild it for {}, or check the library search path", wanted.name()))
                    .into();
            }
            Self::GccIr => (
                format!("{name} holds GCC's LTO code, which only GCC can compile"),
                "link through gcc, which passes its plugin; or rebuild it with clang, or with -ffat-lto-objects",
            ),
            Self::Unsupported(what) => return Diagnostic::new(format!("cannot link {name}: {what}")).into(),
        };
        Diagnostic::new(headline).remedy(remedy).into()
    }
}

impl From<&str> for ParseError {
    fn from(what: &str) -> Self {
        Self::Damaged(what.to_owned())
    }
}

impl From<object::read::Error> for ParseError {
    fn from(error: object::read::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
