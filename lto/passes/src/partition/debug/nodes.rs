//! Questions about debug-info nodes, and the altered copies of them that partitions carry.

use crate::engine::Program;
use ingot_bitcode::ir::{Context, MdId, Node, NodeKind, field};
use ingot_bitcode::stable::Fingerprint;

/// A class, a struct and a union.
const CLASS_TAGS: [u64; 3] = [0x02, 0x13, 0x17];
pub const ENUMERATION_TAG: u64 = 0x04;
const TYPEDEF_TAG: u64 = 0x16;
pub const IMPORTED_MODULE_TAG: u64 = 0x3A;
const UNSPECIFIED_TYPE_TAG: u64 = 0x3B;
const FORWARD_DECLARATION: u64 = 1 << 2;
const PROTOTYPED: u64 = 1 << 8;
const FULL_DEBUG: u64 = 1;
const NO_CALL: u64 = 3;
/// C89, C, C99, C11, C17, C23, and DWARF 6's name for them all.
const C_LANGUAGES: [u64; 7] = [0x01, 0x02, 0x0C, 0x1D, 0x2C, 0x3E, 1 << 63 | 3];
/// Field 0 of a type's record, which says that sizes are references.
pub const TYPE_HEADER: u64 = 2;
/// Scopes and base types may form a cycle in damaged input.
const MAX_CHAIN: usize = 256;

pub fn list(context: &Context, unit: MdId, field: usize) -> impl Iterator<Item = MdId> {
    context.node(unit).and_then(|unit| unit.reference(field)).into_iter().flat_map(|list| context.tuple_operands(list))
}

pub fn set_list(context: &Context, unit: &mut Node, field: usize, members: Vec<MdId>) {
    unit.set_reference(field, (!members.is_empty()).then(|| context.tuple(members)));
}

/// `using namespace` decides how a debugger looks up names in every function of the unit.
pub fn namespace_imports(context: &Context, unit: MdId) -> impl Iterator<Item = MdId> {
    list(context, unit, field::UNIT_IMPORTS)
        .filter(|&import| context.node(import).is_some_and(|node| node.number(field::TYPE_TAG) == IMPORTED_MODULE_TAG))
}

/// Whether a unit describes more than lines.
pub fn has_types(context: &Context, unit: MdId) -> bool {
    context.node(unit).is_some_and(|unit| unit.number(field::UNIT_EMISSION) == FULL_DEBUG)
}

pub fn is_c(context: &Context, unit: MdId) -> bool {
    context.node(unit).is_some_and(|unit| C_LANGUAGES.contains(&unit.number(field::UNIT_LANGUAGE)))
}

pub fn scope(node: &Node) -> Option<MdId> {
    match node.kind {
        NodeKind::CompositeType | NodeKind::DerivedType => node.reference(field::TYPE_SCOPE),
        NodeKind::Subprogram
        | NodeKind::LexicalBlock
        | NodeKind::LexicalBlockFile
        | NodeKind::Namespace
        | NodeKind::CommonBlock
        | NodeKind::GlobalVariable
        | NodeKind::LocalVariable => node.reference(field::SCOPE),
        _ => None,
    }
}

/// The innermost function that something is declared in.
pub fn enclosing_function(context: &Context, node: &Node) -> Option<MdId> {
    let scopes = std::iter::successors(scope(node), |&outer| scope(context.node(outer)?));
    scopes.take(MAX_CHAIN).find(|&outer| context.node_of_kind(outer, NodeKind::Subprogram).is_some())
}

pub fn is_in_class(context: &Context, node: &Node) -> bool {
    scope(node).is_some_and(|outer| context.node_of_kind(outer, NodeKind::CompositeType).is_some())
}

/// The identifier of a type that all modules describe alike: one that is not local to a function.
pub fn identifier(context: &Context, node: &Node) -> Option<MdId> {
    if node.kind != NodeKind::CompositeType {
        return None;
    }
    let identifier = node.reference(field::COMPOSITE_IDENTIFIER)?;
    enclosing_function(context, node).is_none().then_some(identifier)
}

pub fn is_cxx_identifier(context: &Context, identifier: MdId) -> bool {
    context.metadata_text(identifier).is_some_and(|name| name.starts_with(b"_ZTS"))
}

pub fn is_cxx_class(context: &Context, node: &Node) -> bool {
    CLASS_TAGS.contains(&node.number(field::TYPE_TAG))
        && node.reference(field::TYPE_NAME).is_some()
        && node.reference(field::COMPOSITE_IDENTIFIER).is_some_and(|name| is_cxx_identifier(context, name))
}

pub fn is_definition(node: &Node) -> bool {
    node.number(field::TYPE_FLAGS) & FORWARD_DECLARATION == 0
}

/// Whether a node is a type that one partition may describe for all. A pointer or a qualified type is no larger than
/// a reference to it would be.
pub fn is_sharable(context: &Context, node: &Node) -> bool {
    let tag = node.number(field::TYPE_TAG);
    let is_of_the_kind = match node.kind {
        NodeKind::CompositeType => CLASS_TAGS.contains(&tag) || tag == ENUMERATION_TAG,
        NodeKind::DerivedType => tag == TYPEDEF_TAG && !is_in_class(context, node),
        _ => false,
    };
    is_of_the_kind && is_definition(node) && enclosing_function(context, node).is_none()
}

/// A type, the type that it is made from, and so on.
pub fn base_types(context: &Context, ty: MdId) -> impl Iterator<Item = &Node> {
    let base = |ty: &&Node| match ty.kind {
        NodeKind::CompositeType | NodeKind::DerivedType => context.node(ty.reference(field::TYPE_BASE)?),
        _ => None,
    };
    std::iter::successors(context.node(ty), base).take(MAX_CHAIN)
}

/// The constant that holds a type's size in bits, which a typedef leaves to its base.
pub fn size(context: &Context, ty: MdId) -> Option<MdId> {
    base_types(context, ty).find_map(|ty| {
        let size = match ty.kind {
            NodeKind::BasicType => ty.reference(field::BASIC_TYPE_SIZE),
            NodeKind::CompositeType | NodeKind::DerivedType => ty.reference(field::TYPE_SIZE),
            _ => None,
        };
        size.filter(|&size| context.metadata_int(size).is_some_and(|bits| bits != 0))
    })
}

pub fn declaration(definition: &Node) -> Node {
    let mut node = definition.clone();
    if is_definition(definition) {
        node.distinct = false;
        node.set_number(field::TYPE_FLAGS, node.number(field::TYPE_FLAGS) | FORWARD_DECLARATION);
        for contents in [field::COMPOSITE_ELEMENTS, field::COMPOSITE_VTABLE_HOLDER, field::COMPOSITE_DISCRIMINATOR] {
            node.set_reference(contents, None);
        }
    }
    node
}

/// A copy of a subprogram that tells debuggers neither to call it nor to show its result.
pub fn uncallable(context: &Context, subprogram: MdId) -> Option<MdId> {
    let mut subprogram = context.node(subprogram)?.clone();
    let mut signature = context.node(subprogram.reference(field::SUBPROGRAM_TYPE)?)?.clone();
    signature.set_number(field::SUBROUTINE_CONVENTION, NO_CALL);
    subprogram.set_reference(field::SUBPROGRAM_TYPE, Some(context.add_node(signature)));
    Some(context.add_node(subprogram))
}

/// A copy of a C function's declaration that leaves its parameters and result unspecified. `None` for any other node.
///
/// Call sites need only the name. The types are those of whichever file mentioned the function first, and would become
/// visible in the caller's file.
pub fn without_prototype(context: &Context, subprogram: MdId) -> Option<MdId> {
    let node = context.node_of_kind(subprogram, NodeKind::Subprogram)?;
    if node.reference(field::SUBPROGRAM_LINKAGE_NAME).is_some() || is_in_class(context, node) {
        return None;
    }
    let result = Node::new(NodeKind::BasicType, &[TYPE_HEADER, UNSPECIFIED_TYPE_TAG, 0, 0, 0, 0, 0]);
    let signature = signature(context, vec![Some(context.add_node(result))]);
    let mut copy = node.clone();
    copy.set_reference(field::SUBPROGRAM_TYPE, Some(context.add_node(signature)));
    copy.set_reference(field::SUBPROGRAM_RETAINED_NODES, None);
    copy.set_number(field::SUBPROGRAM_FLAGS, node.number(field::SUBPROGRAM_FLAGS) & !PROTOTYPED);
    Some(context.add_node(copy))
}

/// A function type. The result comes first.
pub fn signature(context: &Context, types: Vec<Option<MdId>>) -> Node {
    let mut node = Node::new(NodeKind::SubroutineType, &[TYPE_HEADER, 0, 0, 0]);
    node.set_reference(field::SUBROUTINE_TYPES, Some(context.add_node(Node::tuple(types))));
    node
}

/// What a node goes by among partitions. A proxy has that of its node.
pub fn fingerprint(program: &Program<'_>, node: MdId) -> Fingerprint {
    program.view().encoder().put(&node).fingerprint()
}

pub fn variable_of(context: &Context, expression: MdId) -> Option<MdId> {
    context.node_of_kind(expression, NodeKind::GlobalVariableExpression)?.reference(field::EXPRESSION_VARIABLE)
}
