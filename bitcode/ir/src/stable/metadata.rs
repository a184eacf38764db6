//! Fingerprints of metadata, which has cycles, and nodes that differ from others with the same contents.
//!
//! Every cycle passes through a node with an id of its own. Whoever reads bitcode gives those their fingerprints, from
//! where they stand, and an interned node's follows from its operands'. The distinct nodes that passes make get none:
//! each belongs to one function, and is spelled out with it.

use super::fingerprints::{ANONYMOUS, UNKNOWN};
use super::handle::Handle;
use super::{Decoder, Encodable, Encoder, Fingerprint, Fingerprints};
use crate::ir::{Context, MdId, Metadata, Node, NodeKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A tuple that leads to more nodes than this is named by its file instead of its structure.
const MAX_STRUCTURE: usize = 64;

crate::encodable!(
    enum Metadata {
        String(text),
        Constant(constant),
        Node(node),
    }
);

impl Encodable for Node {
    fn write(&self, out: &mut Encoder<'_>) {
        write_shape(self, out);
        for id in self.references() {
            id.write(out);
        }
    }

    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        let mut node = Self { kind: input.get()?, distinct: input.get()?, fields: input.get()? };
        for index in 0..node.len() {
            if node.reference(index).is_some() {
                node.set_reference(index, Some(input.get()?));
            }
        }
        Some(node)
    }
}

/// All of a node but what its references lead to.
fn write_shape(node: &Node, out: &mut Encoder<'_>) {
    out.put(&node.kind).put(&node.distinct).put(&node.len());
    for (index, &field) in node.fields.iter().enumerate() {
        // Of a reference, only whether it is there.
        let shape = if node.kind.is_reference(index) { field.min(1) } else { field };
        out.put(&shape);
    }
}

impl Encoder<'_> {
    /// Writes a loop's id or a list of alias scopes by its structure. Whether another function shares it means nothing,
    /// as inlining makes new ones, and it changes with edits far away.
    pub(super) fn scopes(&mut self, root: MdId) -> &mut Self {
        let Some(fingerprints) = self.fingerprints else { return self.put(&root) };
        let is_scope = |id, node: &Node| if node.distinct { node.reference(0) == Some(id) } else { id == root };
        spell_out(self, fingerprints, root, |id, node| node.kind == NodeKind::Tuple && is_scope(id, node));
        self
    }
}

/// Writes the nodes that `root` leads to, each once, as far as they have no fingerprint or are to be opened anyway.
pub(super) fn spell_out(
    out: &mut Encoder<'_>,
    fingerprints: &Fingerprints,
    root: MdId,
    opens: impl Fn(MdId, &Node) -> bool,
) {
    let context = out.context;
    let mut pending = SmallVec::<[MdId; 8]>::from_slice(&[root]);
    while let Some(id) = pending.pop() {
        let is_opened = context.node(id).is_some_and(|node| opens(id, node));
        let fingerprint = if is_opened { ANONYMOUS } else { fingerprints.of(context, Handle::Metadata(id)) };
        out.put(&fingerprint);
        if fingerprint != ANONYMOUS {
            continue;
        }
        let Some(node) = context.node(id) else { continue };
        let next = out.anonymous.len() as u32;
        let number = *out.anonymous.entry(id).or_insert(next);
        out.put(&number);
        if number == next {
            write_shape(node, out);
            pending.extend(node.references());
        }
    }
}

impl Fingerprints {
    /// Gives fingerprints to the nodes to which the reader of one module or function gave ids of their own. `owner`
    /// stands for that module or function, and `contents` for the bytes of its file. It must come before any other use
    /// of the nodes.
    ///
    /// A small tuple keeps its fingerprint when the file is edited elsewhere. Debug info does not.
    pub fn name_nodes(&self, context: &Context, nodes: &[MdId], owner: Fingerprint, contents: Fingerprint) {
        let mut positions = None;
        for (position, &id) in nodes.iter().enumerate() {
            let mut structure = None;
            if context.node_of_kind(id, NodeKind::Tuple).is_some() {
                let positions = positions.get_or_insert_with(|| nodes.iter().copied().zip(0..).collect());
                structure = self.of_structure(context, id, positions);
            }
            let parts = [owner.0, structure.unwrap_or(contents).0, position as u64];
            self.metadata.set(id.0, Fingerprint::of_bytes(parts.map(u64::to_le_bytes).as_flattened()));
        }
    }

    fn of_structure(&self, context: &Context, root: MdId, positions: &FxHashMap<MdId, usize>) -> Option<Fingerprint> {
        let mut out = Encoder::new(context, Some(self));
        let mut seen = Vec::new();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let position = positions.get(&id).copied();
            let again = seen.iter().position(|&known| known == id);
            out.put(&position).put(&again);
            match context.node(id).filter(|node| position.is_some() || !node.distinct) {
                None => {
                    out.put(&false).put(&id);
                }
                Some(_) if again.is_some() => {}
                Some(node) => {
                    if node.kind != NodeKind::Tuple || seen.len() + node.len() >= MAX_STRUCTURE {
                        return None;
                    }
                    seen.push(id);
                    write_shape(node, out.put(&true));
                    pending.extend(node.references());
                }
            }
        }
        Some(out.fingerprint())
    }

    /// Operands first, with an explicit stack so that chains may be of any length.
    pub(super) fn fingerprint_graph(&self, context: &Context, root: MdId) {
        let known = |id: MdId| self.metadata.get(id.0);
        let mut pending = vec![(root, false)];
        while let Some((id, has_operands)) = pending.pop() {
            if known(id) != UNKNOWN {
                continue;
            }
            let fingerprint = match context.node(id) {
                Some(_) if let Some(fingerprint) = context.proxied(id) => fingerprint,
                Some(node) if node.distinct => ANONYMOUS,
                Some(node) if !has_operands => {
                    pending.push((id, true));
                    pending.extend(node.references().filter(|&id| known(id) == UNKNOWN).map(|id| (id, false)));
                    continue;
                }
                Some(node) if node.references().any(|id| known(id) == ANONYMOUS) => ANONYMOUS,
                _ => self.of_definition(context, Handle::Metadata(id)),
            };
            self.metadata.set(id.0, fingerprint);
        }
    }
}

impl Context {
    /// A node that holds the place of one that has not been read, and has its fingerprint.
    pub fn proxy(&self, fingerprint: Fingerprint, distinct: bool) -> MdId {
        // No valid node of this kind has a second field.
        self.add_node(Node { distinct, ..Node::new(NodeKind::AssignId, &[0, fingerprint.0]) })
    }

    /// The fingerprint of the node that this is a [`Self::proxy`] of.
    pub fn proxied(&self, id: MdId) -> Option<Fingerprint> {
        self.node_of_kind(id, NodeKind::AssignId)?.fields.get(1).map(|&fingerprint| Fingerprint(fingerprint))
    }
}
