//! Making and looking at metadata.

use super::Context;
use crate::ir::{ConstId, MdId, Metadata, Node, NodeKind};

impl Context {
    #[inline]
    pub fn metadata(&self, id: MdId) -> &Metadata {
        self.metadata.get(id.0)
    }

    #[inline]
    pub fn node(&self, id: MdId) -> Option<&Node> {
        match self.metadata(id) {
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }

    pub fn node_of_kind(&self, id: MdId, kind: NodeKind) -> Option<&Node> {
        self.node(id).filter(|node| node.kind == kind)
    }

    /// The operands of a tuple that are present.
    pub fn tuple_operands(&self, id: MdId) -> impl Iterator<Item = MdId> {
        self.node_of_kind(id, NodeKind::Tuple).into_iter().flat_map(Node::references)
    }

    pub fn metadata_text(&self, id: MdId) -> Option<&[u8]> {
        match *self.metadata(id) {
            Metadata::String(name) => Some(self.text(name)),
            _ => None,
        }
    }

    pub fn metadata_constant(&self, id: MdId) -> Option<ConstId> {
        match *self.metadata(id) {
            Metadata::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn metadata_int(&self, id: MdId) -> Option<u64> {
        Some(self.as_int(self.metadata_constant(id)?)?.0 as u64)
    }

    pub fn string_metadata(&self, text: impl AsRef<[u8]>) -> MdId {
        MdId(self.metadata.intern(Metadata::String(self.name(text))))
    }

    pub fn constant_metadata(&self, constant: ConstId) -> MdId {
        MdId(self.metadata.intern(Metadata::Constant(constant)))
    }

    pub fn tuple(&self, operands: impl IntoIterator<Item = MdId>) -> MdId {
        self.add_node(Node::tuple(operands.into_iter().map(Some)))
    }

    /// A distinct node gets a new id each time.
    pub fn add_node(&self, node: Node) -> MdId {
        if !node.distinct {
            return MdId(self.metadata.intern(Metadata::Node(node)));
        }
        let id = self.reserve_node();
        self.fill_node(id, node);
        id
    }

    /// A new distinct tuple whose first operand is itself, as loop ids and alias scopes are.
    pub fn self_referential_tuple(&self, rest: &[MdId]) -> MdId {
        let id = self.reserve_node();
        self.fill_node(id, Node { distinct: true, ..Node::tuple(std::iter::once(&id).chain(rest).copied().map(Some)) });
        id
    }

    /// An id to refer to now, and to give a node with [`Self::fill_node`] before anything looks at it.
    pub fn reserve_node(&self) -> MdId {
        MdId(self.metadata.reserve())
    }

    pub fn fill_node(&self, id: MdId, node: Node) {
        self.metadata.fill(id.0, Metadata::Node(node));
    }
}
