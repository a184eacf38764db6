//! What the entry of a function says apart from its code: its signature, its properties and its list of variables.

use super::expressions::{push_bytes, with_unsigned};
use super::fields::{flag, local, property, scoped, signature, subprogram, ty};
use super::{DebugInfo, Die, Result};
use gimli::constants::*;
use gimli::write::{AttributeValue as V, Expression};
use ingot_bitcode::ir::{MdId, Node, NodeKind};

impl DebugInfo<'_> {
    /// A definition's parameters are its variables, and not listed here.
    pub(super) fn fill_signature(&mut self, die: Die, node: &Node, lists_parameters: bool) -> Result<()> {
        if node.number(signature::CONVENTION) > u64::from(DW_CC_normal.0) {
            self.set(
                die,
                DW_AT_calling_convention,
                V::CallingConvention(DwCc(node.number(signature::CONVENTION) as u8)),
            );
        }
        let Some(types) = self.reference(node, signature::TYPES) else { return Ok(()) };
        let types = self.node(types)?;
        self.link_field(die, DW_AT_type, types, 0)?;
        for index in (1..types.len()).filter(|_| lists_parameters) {
            let Some(ty) = self.reference(types, index) else {
                self.add(die, DW_TAG_unspecified_parameters);
                continue;
            };
            let parameter = self.add(die, DW_TAG_formal_parameter);
            self.link_field(parameter, DW_AT_type, types, index)?;
            let ty = self.context.node_of_kind(ty, NodeKind::DerivedType);
            let flags = ty.map_or(0, |ty| ty.number(ty::FLAGS));
            self.set_flag(parameter, DW_AT_artificial, flags & (flag::ARTIFICIAL | flag::OBJECT_POINTER) != 0);
        }
        Ok(())
    }

    pub(super) fn fill_subprogram(&mut self, id: MdId, die: Die, node: &Node) -> Result<()> {
        let properties = node.number(subprogram::PROPERTIES);
        let is_definition = properties & property::DEFINITION != 0;
        let is_abstract = is_definition && !self.concrete.contains(&id);
        if is_abstract {
            self.set(die, DW_AT_inline, V::Inline(DW_INL_inlined));
        }
        if !self.units[die.unit].is_full {
            self.set_text(die, DW_AT_name, node, scoped::NAME);
            return Ok(());
        }
        self.set_position(die, node, subprogram::FILE)?;
        self.add_template_parameters(die, &self.list(node, subprogram::TEMPLATE_PARAMETERS))?;
        if is_abstract {
            for variable in self.retained_variables(node) {
                self.entry(variable, die.unit)?;
            }
        }
        for local in self.list(node, subprogram::RETAINED_NODES).into_iter().filter(|_| is_definition) {
            if matches!(
                self.node(local)?.kind,
                NodeKind::ImportedEntity | NodeKind::CompositeType | NodeKind::DerivedType
            ) {
                self.entry(local, die.unit)?;
            }
        }
        let signature = self.reference(node, subprogram::TYPE).map(|id| self.node(id)).transpose()?;
        if let Some(signature) = signature {
            self.fill_signature(die, signature, !is_definition)?;
        }
        let declaration = self.reference(node, subprogram::DECLARATION).map(|id| self.node(id)).transpose()?;
        if declaration.is_none_or(|it| it.reference(scoped::LINKAGE_NAME).is_none()) {
            self.set_text(die, DW_AT_linkage_name, node, scoped::LINKAGE_NAME);
        }
        if declaration.is_some() {
            return self.link_field(die, DW_AT_specification, node, subprogram::DECLARATION);
        }
        self.set_text(die, DW_AT_name, node, scoped::NAME);
        self.set_flags(die, node.number(subprogram::FLAGS) | if is_definition { 0 } else { flag::DECLARATION });
        self.set_flag(die, DW_AT_external, properties & property::LOCAL == 0);
        self.set_flag(die, DW_AT_main_subprogram, properties & property::MAIN != 0);
        self.set_flag(die, DW_AT_deleted, properties & property::DELETED != 0);
        if properties & property::VIRTUALITY != 0 {
            self.set(die, DW_AT_virtuality, V::Virtuality(DwVirtuality((properties & property::VIRTUALITY) as u8)));
            let mut slot = Expression::new();
            push_bytes(&mut slot, &with_unsigned(DW_OP_constu, node.number(subprogram::VIRTUAL_INDEX)));
            self.set(die, DW_AT_vtable_elem_location, V::Exprloc(slot));
            self.link_field(die, DW_AT_containing_type, node, subprogram::CONTAINING_TYPE)?;
        }
        Ok(())
    }

    pub(super) fn is_variadic(&self, subprogram: &Node) -> bool {
        let signature = self.reference(subprogram, subprogram::TYPE).and_then(|id| self.context.node(id));
        let types = signature.and_then(|it| self.context.node(self.reference(it, signature::TYPES)?));
        types.is_some_and(|types| types.len() > 1 && types.reference(types.len() - 1).is_none())
    }

    /// Parameters come first, in their order.
    pub(super) fn retained_variables(&self, subprogram: &Node) -> Vec<MdId> {
        let mut variables = self.list(subprogram, subprogram::RETAINED_NODES);
        variables.retain(|&id| self.context.node_of_kind(id, NodeKind::LocalVariable).is_some());
        variables.sort_by_key(|&id| self.parameter_rank(id));
        variables
    }

    pub(super) fn parameter_rank(&self, variable: MdId) -> u64 {
        let node = self.context.node_of_kind(variable, NodeKind::LocalVariable);
        node.map_or(0, |node| node.number(local::POSITION)).wrapping_sub(1)
    }
}
