//! The two kinds of query, and how their results are memoized.
//!
//! An entry's *key* covers what a query is sure to be given: its kind, name and fields, the function's interface and body,
//! and the interfaces of the globals that the body names. Whatever else it read is listed in the entry, with one
//! fingerprint for all of that. An entry is used only if both agree with the program as it is now. A query is a pure
//! function of those values, so it would then read the same things and return the same result.

use super::cache::QueryCache;
use super::definition::{Code, Definition};
use super::program::Program;
use super::symbol::{Opaque, Symbol};
use super::tracker::{Dependencies, Tracker};
use super::version::{BodyInfo, BodyVersion, Shared};
use super::view::{Globals, Snapshot, View};
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{AttrsId, ConstId, GlobalId, TypeId};
use ingot_bitcode::stable::{Encodable, Fingerprint, Key};
use rayon::prelude::*;
use std::any::type_name;
use std::sync::Arc;

/// A change that ends a longer chain of unmade bodies is made at once, which bounds the recursion in making them.
const MAX_DEPTH: u32 = 100;

/// A query that learns something of one function. Its name is its type's, and its inputs are its fields.
pub trait Analysis: Encodable {
    type Output: Encodable;

    /// An edit can change the order of ids, and by default a query then runs again. One that neither compares ids nor
    /// gives a result whose meaning depends on their order can say so, and is spared that.
    const DEPENDS_ON_ID_ORDER: bool = true;

    fn run(&self, view: &View<'_>, id: GlobalId, code: &Code) -> Self::Output;
}

/// A query that changes one function. Its name is its type's, and its inputs are its fields.
pub trait Transform: Encodable + Send + 'static {
    /// What it tells the pass.
    type Report: Encodable + Send;

    /// As [`Analysis::DEPENDS_ON_ID_ORDER`].
    const DEPENDS_ON_ID_ORDER: bool = true;

    /// Changes a copy of the function. After `None`, the copy is dropped.
    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<Self::Report>;
}

/// One type may be both, and its two entries must not pass for each other.
enum Kind {
    Analysis,
    Transform,
}

/// What a transform has made, for [`Program::install`].
pub struct Revision {
    pub value_type: TypeId,
    attributes: AttrsId,
    personality: Option<ConstId>,
    pub(super) body: Arc<BodyVersion>,
}

impl Revision {
    /// Gives a function all but the body.
    pub(super) fn apply<B>(&self, global: &mut ingot_bitcode::ir::Global<B>) {
        global.value_type = self.value_type;
        global.attributes = self.attributes;
        if let Some(function) = global.function_mut() {
            function.personality = self.personality;
        }
    }
}

/// A [`Revision`] as an entry has it.
struct Change {
    value_type: TypeId,
    attributes: AttrsId,
    personality: Option<ConstId>,
    /// `None` if the body was left alone.
    body: Option<BodyInfo>,
}

encodable!(struct Change { value_type, attributes, personality, body });

impl Program<'_> {
    /// `None` unless the global has a body.
    pub(crate) fn analyze<Q: Analysis>(&self, id: GlobalId, query: &Q) -> Option<Q::Output> {
        let run = |view: &View<'_>| Some(query.run(view, id, view.code(id)?));
        let Some(lookup) = Lookup::new(self, id, Kind::Analysis, query, Q::DEPENDS_ON_ID_ORDER) else {
            return run(&self.view());
        };
        if let Some((_, output)) = lookup.find() {
            return Some(output);
        }
        let (output, dependencies) = lookup.track(run);
        lookup.add(&dependencies, output.as_ref()?);
        output
    }

    /// Analyzes functions on all cores. Each must have a body.
    pub(crate) fn analyze_all<Q: Analysis<Output: Send>>(
        &self,
        functions: &[GlobalId],
        query: impl Fn(GlobalId) -> Q + Sync,
    ) -> Vec<Q::Output> {
        functions.par_iter().map(|&id| self.analyze(id, &query(id)).expect("the function has a body")).collect()
    }

    /// Works out a new version of a function, and leaves the program as it is.
    pub(crate) fn transform<Q: Transform>(&self, id: GlobalId, query: Q) -> Option<(Revision, Q::Report)> {
        let old = self.parts(id).body.as_ref()?;
        let run = |view: &View<'_>| {
            let mut function = view.definition(id)?;
            let report = query.run(view, id, &mut function)?;
            let Definition { value_type, attributes, personality, subprogram, body } = function;
            let is_same = old.is(&body, subprogram);
            let body = if is_same { old.clone() } else { BodyVersion::new(self.context, body, subprogram) };
            Some((Revision { value_type, attributes, personality, body }, report))
        };
        let Some(lookup) = Lookup::new(self, id, Kind::Transform, &query, Q::DEPENDS_ON_ID_ORDER) else {
            return run(&self.view());
        };
        match lookup.find::<Option<(Change, Q::Report)>>() {
            Some((_, None)) => return None,
            Some((dependencies, Some((change, report)))) if lookup.depth(&dependencies) <= MAX_DEPTH => {
                return Some((lookup.defer(query, change, &dependencies), report));
            }
            _ => {}
        }
        let (outcome, dependencies) = lookup.track(run);
        let (revision, report) = outcome.unzip();
        let entry = revision.as_ref().map(|revision| lookup.describe(revision)).zip(report);
        lookup.add(&dependencies, &entry);
        Some((revision?, entry?.1))
    }

    /// `revision` is what [`Self::transform`] has made of this function.
    pub(crate) fn install(&mut self, id: GlobalId, revision: Revision) {
        self.slots[id.index()].change_body(self.context, |parts| {
            let interface = &mut Symbol::edit(&mut parts.symbol).interface;
            revision.apply::<Opaque>(interface);
            parts.body = Some(revision.body);
        });
    }

    /// Transforms the functions for which `choose` has a query, on all cores and all from the program as it is now.
    /// Returns those that changed. It asks for no fuel, so it suits changes that must all be made.
    pub(crate) fn transform_all<Q: Transform>(
        &mut self,
        functions: &[GlobalId],
        choose: impl Fn(&Program<'_>, GlobalId) -> Option<Q> + Sync,
    ) -> Vec<(GlobalId, Q::Report)> {
        let made = functions.par_iter().filter_map(|&id| Some((id, self.transform(id, choose(self, id)?)?)));
        let mut reports = Vec::new();
        for (id, (revision, report)) in made.collect::<Vec<_>>() {
            self.install(id, revision);
            reports.push((id, report));
        }
        reports
    }
}

/// One query about one function, in a link that has a cache.
struct Lookup<'a> {
    program: &'a Program<'a>,
    cache: &'a QueryCache,
    name: &'static str,
    id: GlobalId,
    version: &'a Arc<BodyVersion>,
    depends_on_id_order: bool,
    key: Key,
}

impl<'a> Lookup<'a> {
    fn new<Q: Encodable>(
        program: &'a Program<'a>,
        id: GlobalId,
        kind: Kind,
        query: &Q,
        depends_on_id_order: bool,
    ) -> Option<Self> {
        let cache = program.cache()?;
        let version = program.parts(id).body.as_ref()?;
        let name = type_name::<Q>();
        let mut key = cache.key(program.context, name);
        key.put(&(kind as u8)).put(&program.interface_hash(id)).put(&version.fingerprint(program.context, cache));
        key.put(&hash_interfaces(program, version.summary.references())).put(query);
        // Any number that mostly differs between queries will do for a group.
        let key = (name.len() as u8, key.fingerprint());
        Some(Self { program, cache, name, id, version, depends_on_id_order, key })
    }

    fn module(&self) -> u32 {
        self.program.origin(self.id).0
    }

    /// The globals whose interfaces the query could read, some of them more than once.
    fn interfaces(&self, dependencies: &Dependencies) -> impl Iterator<Item = GlobalId> {
        self.version.summary.references().chain([self.id]).chain(dependencies.interfaces.iter().copied())
    }

    fn track<T>(&self, run: impl FnOnce(&View<'_>) -> T) -> (T, Dependencies) {
        let tracker = Tracker::new();
        let result = run(&View::new(self.program.shared(), Globals::Tracked(&self.program.slots, &tracker)));
        (result, tracker.finish(self.id, |id| self.version.summary.refers_to(id)))
    }

    /// Stands for what was read besides that which the key covers. `None` for nothing keeps most entries small.
    fn check(&self, dependencies: &Dependencies) -> Option<Fingerprint> {
        let Dependencies { interfaces, bodies } = dependencies;
        if interfaces.is_empty() && bodies.is_empty() && !self.depends_on_id_order {
            return None;
        }
        let mut check = self.program.shared().encoder();
        check.put(&hash_interfaces(self.program, interfaces.iter().copied()));
        for &id in bodies {
            check.put(&self.program.body_fingerprint(id));
        }
        if self.depends_on_id_order {
            let mut ids: Vec<GlobalId> = self.interfaces(dependencies).collect();
            ids.sort_unstable();
            check.put(&ids);
        }
        Some(check.fingerprint())
    }

    fn find<T: Encodable>(&self) -> Option<(Dependencies, T)> {
        self.cache.find(self.program.context, self.module(), self.key, |entry| {
            let dependencies: Dependencies = entry.get()?;
            if entry.get::<Option<Fingerprint>>()? != self.check(&dependencies) {
                return None;
            }
            Some((dependencies, entry.get()?))
        })
    }

    fn add(&self, dependencies: &Dependencies, result: &impl Encodable) {
        let check = self.check(dependencies);
        self.cache.add(self.program.context, self.module(), self.key, |entry| {
            entry.put(dependencies).put(&check).put(result);
        });
    }

    fn describe(&self, revision: &Revision) -> Change {
        let Revision { value_type, attributes, personality, ref body } = *revision;
        let is_new = !Arc::ptr_eq(body, self.version);
        Change {
            value_type,
            attributes,
            personality,
            body: is_new.then(|| body.info(self.program.context, self.cache)),
        }
    }

    /// The bodies that the query read, with the function's own.
    fn bodies(&self, dependencies: &Dependencies) -> impl Iterator<Item = (GlobalId, &Arc<BodyVersion>)> {
        let others = dependencies.bodies.iter().filter_map(|&id| Some((id, self.program.parts(id).body.as_ref()?)));
        others.chain([(self.id, self.version)])
    }

    fn depth(&self, dependencies: &Dependencies) -> u32 {
        1 + self.bodies(dependencies).map(|(_, version)| version.depth).max().unwrap_or(0)
    }

    /// The memoized revision, whose body is made by running the query again if it is ever needed.
    fn defer(&self, query: impl Transform, change: Change, dependencies: &Dependencies) -> Revision {
        let Change { value_type, attributes, personality, body } = change;
        let Some(info) = body else {
            return Revision { value_type, attributes, personality, body: self.version.clone() };
        };
        let name = self.name;
        let id = self.id;
        // Most recipes are never followed, so these become maps only then.
        let symbols: Vec<_> =
            self.interfaces(dependencies).map(|id| (id, self.program.parts(id).symbol.clone())).collect();
        let bodies: Vec<_> = self.bodies(dependencies).map(|(id, version)| (id, version.clone())).collect();
        let repeat = move |shared: Shared<'_>| {
            let snapshot =
                Snapshot { query: name, symbols: symbols.into_iter().collect(), bodies: bodies.into_iter().collect() };
            let view = View::new(shared, Globals::Snapshot(&snapshot));
            let mut function = view.definition(id)?;
            query.run(&view, id, &mut function)?;
            Some((function.body, function.subprogram))
        };
        let body = BodyVersion::deferred(info, name, self.depth(dependencies), Box::new(repeat));
        Revision { value_type, attributes, personality, body }
    }
}

/// One fingerprint for the interfaces of some globals, in whatever order.
fn hash_interfaces(program: &Program<'_>, ids: impl Iterator<Item = GlobalId>) -> Fingerprint {
    Fingerprint(ids.fold(0, |sum, id| program.interface_hash(id).0.wrapping_add(sum)))
}
