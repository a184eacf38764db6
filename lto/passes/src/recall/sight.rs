//! How a program answers when it is asked for a global: plainly, while taking note, or from the past.

use super::edition::Edition;
use crate::program::{Facts, Program};
use ingot_bitcode::ir::{Global, GlobalId, Module};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

pub enum Sight {
    Plain,
    /// Queries keep notes, and need to know what they read.
    Watched,
    /// One query is run again. Asking for what it did not read the first time is a fault.
    Past(FxHashMap<GlobalId, Past>),
}

/// A global at one moment, with its body if that was read.
pub struct Past {
    pub(super) state: Arc<(Global, Facts)>,
    pub(super) edition: Option<Arc<Edition>>,
}

/// The globals that a query read, each once.
#[derive(Default)]
pub struct Reads {
    /// Without those that it was expected to read.
    pub faces: Vec<GlobalId>,
    pub bodies: Vec<GlobalId>,
}

ingot_bitcode::encodable!(struct Reads { faces, bodies });

#[derive(Default)]
struct Watch {
    /// Present while a query runs.
    reads: Option<Reads>,
    /// For each global, the last query on this thread that read it.
    marks: Vec<u64>,
    query: u64,
}

thread_local! {
    static WATCH: RefCell<Watch> = RefCell::default();
}

/// Runs a query, which must stay on this thread and start no other.
pub fn watch<T>(
    program: &Program<'_>,
    expected: impl Iterator<Item = GlobalId>,
    query: impl FnOnce() -> T,
) -> (T, Reads) {
    WATCH.with_borrow_mut(|watch| {
        watch.query += 1;
        watch.marks.resize(watch.marks.len().max(program.len()), 0);
        expected.for_each(|id| watch.marks[id.index()] = watch.query);
        watch.reads = Some(Reads::default());
    });
    let result = query();
    let mut reads = WATCH.with_borrow_mut(|watch| watch.reads.take()).expect("queries do not nest");
    reads.bodies.sort_unstable();
    reads.bodies.dedup();
    (result, reads)
}

impl Sight {
    /// The global as it was, if the past is in sight.
    #[inline]
    pub fn look(&self, id: GlobalId) -> Option<&(Global, Facts)> {
        match self {
            Self::Plain => None,
            _ => self.look_closely(id),
        }
    }

    fn look_closely(&self, id: GlobalId) -> Option<&(Global, Facts)> {
        if let Self::Past(past) = self {
            return Some(&past[&id].state);
        }
        WATCH.with_borrow_mut(|Watch { reads, marks, query }| {
            if let Some(reads) = reads
                && std::mem::replace(&mut marks[id.index()], *query) != *query
            {
                reads.faces.push(id);
            }
        });
        None
    }

    /// As [`Self::look`], for a function's body.
    #[inline]
    pub(super) fn look_inside(&self, id: GlobalId) -> Option<&Arc<Edition>> {
        match self {
            Self::Plain => {}
            Self::Watched => WATCH.with_borrow_mut(|watch| watch.reads.iter_mut().for_each(|it| it.bodies.push(id))),
            Self::Past(past) => return Some(past[&id].edition.as_ref().expect("a query reads what it read before")),
        }
        None
    }
}

impl<'c> Program<'c> {
    /// The program as one query saw it.
    pub(super) fn as_it_was(&self, past: FxHashMap<GlobalId, Past>) -> Program<'c> {
        Program {
            layout: self.layout.clone(),
            module: Module::default(),
            facts: Vec::new(),
            faces: Vec::new(),
            sources: Vec::new(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            declared: self.declared.clone(),
            sight: Sight::Past(past),
            ..*self
        }
    }
}
