//! The nodes that stand in for types and units of other partitions. See [`super::sharing`].

use super::nodes::{self, ENUMERATION_TAG, TYPE_HEADER};
use ingot_bitcode::ir::{Context, MdId, Node, NodeKind, field};

const BASE_TYPE_TAG: u64 = 0x24;
/// A pointer, a reference, a pointer to a member and an rvalue reference.
const POINTER_TAGS: [u64; 4] = [0x0F, 0x10, 0x1F, 0x42];
const SIGNED: u64 = 0x05;
const UNSIGNED: u64 = 0x07;

pub enum Stub {
    Type(MdId),
    Unit,
}

/// A nameless base type. LLVM needs the size and the sign of a type to describe constants, bit-fields and the pieces of
/// variables, so it has those.
pub fn stub(context: &Context, stub: Stub) -> MdId {
    let mut node = Node::new(NodeKind::BasicType, &[TYPE_HEADER, BASE_TYPE_TAG, 0, 0, 0, UNSIGNED, 0]);
    node.distinct = true;
    if let Stub::Type(ty) = stub {
        node.set_reference(field::BASIC_TYPE_SIZE, nodes::size(context, ty));
        node.set_number(field::BASIC_TYPE_ENCODING, encoding(context, ty).unwrap_or(UNSIGNED));
    }
    context.add_node(node)
}

fn encoding(context: &Context, ty: MdId) -> Option<u64> {
    nodes::base_types(context, ty).find_map(|ty| {
        let tag = ty.number(field::TYPE_TAG);
        match ty.kind {
            NodeKind::BasicType => Some(ty.number(field::BASIC_TYPE_ENCODING)).filter(|&encoding| encoding != 0),
            NodeKind::DerivedType => POINTER_TAGS.contains(&tag).then_some(UNSIGNED),
            _ if tag == ENUMERATION_TAG => ty.reference(field::TYPE_BASE).is_none().then_some(SIGNED),
            _ => Some(UNSIGNED),
        }
    })
}
