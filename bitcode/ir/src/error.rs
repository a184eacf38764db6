//! Why bitcode could not be read.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The bytes are truncated or damaged: no reader could use them.
    Malformed(Box<str>),
    /// The bitcode may be valid, but holds something that this IR cannot model.
    Unsupported(Box<str>),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn malformed(what: impl Into<Box<str>>) -> Self {
        Self::Malformed(what.into())
    }

    #[cold]
    pub(crate) fn unsupported(what: impl Into<Box<str>>) -> Self {
        Self::Unsupported(what.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(what) => write!(f, "malformed bitcode: {what}"),
            Self::Unsupported(what) => write!(f, "unsupported bitcode: {what}"),
        }
    }
}

impl std::error::Error for Error {}
