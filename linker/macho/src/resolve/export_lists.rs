//! The patterns of `-exported_symbols_list` and its relatives.

use crate::options::{Name, Options};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::{Matcher, Pattern};

pub struct ExportLists<'a> {
    pub(super) only: Option<Matcher<'a, ()>>,
    pub(super) never: Matcher<'a, ()>,
    /// The names that are to be exported and have no wildcard, each of which must be defined.
    pub exact_names: Vec<&'a [u8]>,
}

impl<'a> ExportLists<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        let mut only = None;
        let mut exact_names = Vec::new();
        if let Some(names) = &options.exported {
            only = Some(matcher(names, &mut exact_names)?);
        }
        Ok(Self { only, never: matcher(&options.unexported, &mut Vec::new())?, exact_names })
    }
}

fn matcher<'a>(names: &'a [Name], exact_names: &mut Vec<&'a [u8]>) -> Result<Matcher<'a, ()>> {
    let mut matcher = Matcher::default();
    for name in names {
        let pattern = Pattern::new(name, false, false).map_err(Diagnostic::new)?;
        exact_names.extend(pattern.exact_name());
        matcher.add(pattern, ());
    }
    Ok(matcher)
}
