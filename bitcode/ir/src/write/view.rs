//! What the writer is given.

use crate::ir::{Global, GlobalId, Header, MdId};

/// A module to write, which may be a part of a larger one.
pub struct View<'a> {
    pub header: &'a Header,
    /// Must include every global that their code and data refer to. Metadata keeps nothing alive: where it names
    /// a global that is not here, it gets a null.
    pub globals: Vec<(GlobalId, &'a Global)>,
    /// Applied to every metadata reference, so that a part can carry trimmed copies of shared debug info.
    pub substitute: &'a dyn Fn(MdId) -> MdId,
}
