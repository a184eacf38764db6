//! Which definitions other images may see.

use super::{Definition, Global, Resolved};
use crate::input::{Dylib, Scope};
use crate::options::Kind;
use crate::target::readable;
use ingot_diagnostics::Diagnostic;
use rayon::prelude::*;

impl Resolved<'_> {
    pub(super) fn decide_exports(&mut self) {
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
