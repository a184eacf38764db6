//! Which definitions other images may see.

use super::{Definition, Global, Resolved};
use crate::input::{Dylib, Scope};
use crate::options::{Kind, Name, Options};
use crate::target::readable;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::{Matcher, Pattern};
use rayon::prelude::*;

pub struct ExportLists<'a> {
    only: Option<Matcher<'a, ()>>,
    never: Matcher<'a, ()>,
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

impl Resolved<'_> {
    pub(super) fn settle_exports(&mut self) {
        let settled = self.globals.par_iter().map(|global| {
            let is_exported = self.may_export(global);
            let has_weak = |dylib: &Dylib| dylib.exports.get(global.name).is_some_and(|it| it.is_weak);
            (is_exported, is_exported && self.inputs.dylibs.iter().any(has_weak))
        });
        let settled: Vec<_> = settled.collect();
        for (global, settled) in self.globals.iter_mut().zip(settled) {
            (global.is_exported, global.overrides_dylib) = settled;
        }
    }

    fn may_export(&self, global: &Global<'_>) -> bool {
        let is_own = !matches!(global.definition, Definition::None | Definition::Import(..) | Definition::LookUp);
        is_own
            && match &self.lists.only {
                Some(only) => global.scope >= Scope::Omittable && only.find(global.name).is_some(),
                None => global.scope == Scope::Visible && self.lists.never.find(global.name).is_none(),
            }
    }

    /// Whether another image may need the definition. A program exports what happens to survive, but keeps nothing
    /// for that reason unless it is asked to, or a dylib will use it in place of its own, as with `operator new`.
    pub fn is_needed_outside(&self, global: &Global<'_>) -> bool {
        let options = self.options;
        let keeps_exports = options.kind != Kind::Executable || options.export_dynamic || options.exported.is_some();
        global.is_exported && (keeps_exports || global.overrides_dylib)
    }

    /// Whether the loader may choose another image's definition in place of this one.
    pub fn is_replaceable(&self, global: &Global<'_>) -> bool {
        let is_interposable = self.options.flat_namespace && self.options.kind != Kind::Executable;
        global.is_exported && (global.definition.is_weak() || is_interposable)
    }

    pub(super) fn warn_of_unexportable_names(&self) {
        for global in self.lists.exact_names.iter().filter_map(|name| Some(&self.globals[self.find(name)?])) {
            let why = match global.definition {
                Definition::Import(..) => "it is another dylib's",
                Definition::Regular { .. } | Definition::Common { .. } if !global.is_exported => "it is hidden",
                _ => continue,
            };
            self.inputs.warn(&Diagnostic::new(format!("cannot export {}: {why}", readable(global.name))));
        }
    }
}
