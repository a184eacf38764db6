//! Records which globals one run of a query reads.

use ingot_bitcode::encodable;
use ingot_bitcode::ir::GlobalId;
use std::cell::{Cell, RefCell};

const RECENT: usize = 64;

/// The dependencies of a result beyond those that its key covers, each once.
#[derive(Default)]
pub struct Dependencies {
    pub interfaces: Vec<GlobalId>,
    pub bodies: Vec<GlobalId>,
}

encodable!(struct Dependencies { interfaces, bodies });

/// It is not `Sync`, so a query cannot hand its view to another thread.
pub struct Tracker {
    reads: RefCell<Dependencies>,
    /// A query asks about the same few globals again and again. This direct-mapped filter spares noting each time.
    recent: [Cell<u32>; RECENT],
}

impl Tracker {
    pub fn new() -> Self {
        Self { reads: RefCell::default(), recent: [const { Cell::new(u32::MAX) }; RECENT] }
    }

    #[inline]
    pub fn read_interface(&self, id: GlobalId) {
        if self.recent[id.index() % RECENT].replace(id.0) != id.0 {
            self.reads.borrow_mut().interfaces.push(id);
        }
    }

    pub fn read_body(&self, id: GlobalId) {
        self.reads.borrow_mut().bodies.push(id);
    }

    /// Leaves out `subject`, and the interfaces that the key covers.
    pub fn finish(self, subject: GlobalId, is_in_key: impl Fn(GlobalId) -> bool) -> Dependencies {
        let mut reads = self.reads.into_inner();
        for list in [&mut reads.interfaces, &mut reads.bodies] {
            list.sort_unstable();
            list.dedup();
            list.retain(|&id| id != subject);
        }
        reads.interfaces.retain(|&id| !is_in_key(id));
        reads
    }
}
