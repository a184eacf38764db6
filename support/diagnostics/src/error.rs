//! The shape of every message: a headline, indented places, then the remedy.

use serde::{Deserialize, Serialize};
use std::fmt;

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub headline: String,
    pub places: Vec<String>,
    pub remedy: Option<String>,
}

impl Diagnostic {
    pub fn new(headline: impl Into<String>) -> Self {
        Self { headline: headline.into(), places: Vec::new(), remedy: None }
    }

    /// Adds a line that says where, such as `referenced by libfoo.a(bar.o)`.
    #[must_use]
    pub fn place(mut self, place: impl Into<String>) -> Self {
        self.places.push(place.into());
        self
    }

    /// Says what the user can do about it.
    #[must_use]
    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline)?;
        for place in &self.places {
            write!(f, "\n    {place}")?;
        }
        match &self.remedy {
            Some(remedy) => write!(f, "\n    help: {remedy}"),
            None => Ok(()),
        }
    }
}

/// Why a step failed. It holds several diagnostics so that one run can report them all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub Vec<Diagnostic>);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// All the values, or else all the errors, in order.
    pub fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let mut errors = Vec::new();
        let mut values = Vec::new();
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) => errors.extend(error.0),
            }
        }
        Self::unless_empty(errors)?;
        Ok(values)
    }

    /// Succeeds if there is nothing to report.
    pub fn unless_empty(diagnostics: Vec<Diagnostic>) -> Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Self(diagnostics)) }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for diagnostic in &self.0 {
            writeln!(f, "ingot: error: {diagnostic}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
