//! The two kinds of query: one that learns something of a function, and one that changes it.

use super::Notebook;
use super::edition::{Edition, Outcome, Recipe, Revision, shared_body};
use super::sight::{Reads, watch};
use crate::program::Program;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{AttrsId, ConstId, Global, GlobalId, TypeId};
use ingot_bitcode::stable::{Encodable, Fingerprint, Key};
use std::panic::Location;
use std::sync::Arc;

/// A change that ends a longer chain of unmade bodies is made at once, which bounds the recursion in making them.
const MAX_DEPTH: u32 = 100;

/// One query about one function, in a link that keeps notes.
struct Query<'a> {
    program: &'a Program<'a>,
    notebook: &'a Notebook,
    id: GlobalId,
    edition: &'a Arc<Edition>,
    /// Covers the input, the function, and the faces of the globals that its body names.
    key: Key,
}

/// A changed function as a note has it. No query changes more of one than this.
struct Change {
    value_type: TypeId,
    attributes: AttrsId,
    personality: Option<ConstId>,
    /// `None` if the body was left alone.
    body: Option<Outcome>,
}

encodable!(struct Change { value_type, attributes, personality, body });

impl Change {
    fn apply(&self, old: &Global) -> Global {
        let mut global = Global { value_type: self.value_type, attributes: self.attributes, ..old.clone() };
        global.function_mut().into_iter().for_each(|function| function.personality = self.personality);
        global
    }
}

impl Program<'_> {
    /// The result of `analyse`, from a note if there is one. It must not depend on the order of the globals' ids.
    #[track_caller]
    pub(crate) fn recall<I: Encodable, T: Encodable>(
        &self,
        id: GlobalId,
        input: &I,
        analyse: fn(&Program<'_>, GlobalId, &I) -> T,
    ) -> T {
        let Some(query) = Query::new(self, id, input, Location::caller()) else { return analyse(self, id, input) };
        if let Some((_, result)) = query.find() {
            return result;
        }
        let (result, reads) = query.run(|| analyse(self, id, input));
        query.add(&reads, &result);
        result
    }

    /// As [`Self::recall`], for a query that may return a new version of the function, made from [`Self::whole`].
    #[track_caller]
    pub(crate) fn revise<I: Encodable + Send + 'static, T: Encodable + 'static>(
        &self,
        id: GlobalId,
        input: I,
        change: fn(&Program<'_>, GlobalId, &I) -> (Option<Global>, T),
    ) -> (Option<Revision>, T) {
        let Some(query) = Query::new(self, id, &input, Location::caller()) else {
            let (function, result) = change(self, id, &input);
            return (function.map(|function| self.revision(id, function)), result);
        };
        match query.find::<(Option<Change>, T)>() {
            Some((_, (None, result))) => return (None, result),
            Some((reads, (Some(noted), result))) if query.depth(&reads) <= MAX_DEPTH => {
                let repeat = move |program: &Program<'_>| change(program, id, &input).0;
                return (Some(query.defer(noted, &reads, repeat)), result);
            }
            _ => {}
        }
        let ((function, result), reads) = query.run(|| change(self, id, &input));
        let revision = function.map(|function| self.revision(id, function));
        let note = (revision.as_ref().map(|revision| query.describe(revision)), result);
        query.add(&reads, &note);
        (revision, note.1)
    }

    fn revision(&self, id: GlobalId, function: Global) -> Revision {
        match self.edition(id).filter(|old| shared_body(&function).is_some_and(|body| old.has_body(body))) {
            Some(edition) => Revision { global: function, edition: Some(edition.clone()) },
            None => Revision::digested(self.context, function),
        }
    }
}

impl<'a> Query<'a> {
    /// The place that asks tells one query from another, as notes never pass between builds.
    fn new(program: &'a Program<'a>, id: GlobalId, input: &impl Encodable, place: &Location<'_>) -> Option<Self> {
        let notebook = program.notebook?;
        let edition = program.edition(id)?;
        let mut key = notebook.key(program.context, place.file());
        key.put(&place.line()).put(&place.column()).put(&program.face(id));
        key.put(&edition.fingerprint(program.context, notebook, &program[id]));
        key.put(&program.faces(edition.digest.references())).put(input);
        Some(Self { program, notebook, id, edition, key: (place.line() as u8, key.fingerprint()) })
    }

    fn expected(&self) -> impl Iterator<Item = GlobalId> {
        self.edition.digest.references().chain([self.id])
    }

    fn run<T>(&self, query: impl FnOnce() -> T) -> (T, Reads) {
        let (result, mut reads) = watch(self.program, self.expected(), query);
        reads.bodies.retain(|&id| id != self.id);
        (result, reads)
    }

    /// Stands for what was read besides that which the key covers.
    fn check(&self, reads: &Reads) -> Option<Fingerprint> {
        let bodies =
            reads.bodies.iter().map(|&id| self.program.body_fingerprint(self.notebook, id).unwrap_or_default());
        let faces = self.program.faces(reads.faces.iter().copied());
        (reads.faces.len() + reads.bodies.len() > 0)
            .then(|| bodies.fold(faces, |all, it| all.with(&it.0.to_le_bytes())))
    }

    fn find<T: Encodable>(&self) -> Option<(Reads, T)> {
        self.notebook.find(self.program.context, self.program.facts(self.id).origin.0, self.key, |note| {
            let reads: Reads = note.get()?;
            (note.get::<Option<Fingerprint>>()? == self.check(&reads)).then(|| Some((reads, note.get()?)))?
        })
    }

    fn add(&self, reads: &Reads, result: &impl Encodable) {
        let module = self.program.facts(self.id).origin.0;
        let check = self.check(reads);
        self.notebook.add(self.program.context, module, self.key, |note| _ = note.put(reads).put(&check).put(result));
    }

    fn describe(&self, new: &Revision) -> Change {
        let context = self.program.context;
        let global = &new.global;
        let has_new_body = new.edition.as_ref().is_some_and(|edition| !Arc::ptr_eq(edition, self.edition));
        let change = Change {
            value_type: global.value_type,
            attributes: global.attributes,
            personality: global.function().and_then(|function| function.personality),
            body: new.outcome(context, self.notebook).filter(|_| has_new_body),
        };
        let fingerprint = |global| self.program.encoder().global(global).fingerprint();
        debug_assert_eq!(fingerprint(&change.apply(&self.program[self.id])), fingerprint(global));
        change
    }

    fn depth(&self, reads: &Reads) -> u32 {
        let others = reads.bodies.iter().filter_map(|&id| self.program.edition(id));
        1 + others.fold(self.edition.depth, |deepest, edition| deepest.max(edition.depth))
    }

    fn defer(
        &self,
        change: Change,
        reads: &Reads,
        repeat: impl FnOnce(&Program<'_>) -> Option<Global> + Send + 'static,
    ) -> Revision {
        let program = self.program;
        let global = change.apply(&self.program[self.id]);
        let Some(body) = change.body else { return Revision { global, edition: Some(self.edition.clone()) } };
        let faces = self.expected().chain(reads.faces.iter().copied()).map(|id| (id, program.remember(id)));
        // A later entry for a global replaces an earlier one.
        let bodies = reads.bodies.iter().chain([&self.id]).map(|&id| {
            let mut past = program.remember(id);
            past.edition = program.edition(id).cloned();
            (id, past)
        });
        let recipe = Recipe::Repeat { past: faces.chain(bodies).collect(), query: Box::new(repeat) };
        Revision::deferred(program.context, global, body, recipe, self.depth(reads))
    }
}
