//! What the program keeps of each module besides its globals.

use ingot_bitcode::ir::{Header, MdId};

/// One module of one input.
pub struct Source {
    pub input: usize,
    pub header: Header,
    /// Tells this module's locals from others of the same name. It depends on no content, so edits leave it alone.
    pub identity: u64,
    /// The `.symver` lines that govern all its code. The header's assembly is without them.
    pub(crate) version_bindings: Vec<u8>,
    /// Modules that a linker script tells apart differ in this, and never share a partition.
    pub(crate) placement_class: u32,
    /// The variables that debug info must describe without their storage.
    pub(crate) removed_variables: Vec<RemovedVariable>,
    /// How many globals passes have added to it.
    pub(super) added: u32,
}

/// What a debugger should still say of a variable that has lost its storage, or whose storage is out of date.
pub struct RemovedVariable {
    /// Its position in its module.
    pub position: u32,
    /// Its debug attachments, which may be proxies.
    pub expressions: Vec<MdId>,
    /// The bytes that it held throughout, if it did. Those of an address are not known.
    pub value: Vec<Option<u8>>,
}

impl Source {
    pub(crate) fn new(input: usize, header: Header, identity: u64) -> Self {
        Self {
            input,
            header,
            identity,
            version_bindings: Vec::new(),
            placement_class: 0,
            removed_variables: Vec::new(),
            added: 0,
        }
    }
}
