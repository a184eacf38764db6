//! The entries of types, with their members and template parameters.

use super::fields::{basic, enumerator, flag, subrange, template_type, template_value, ty};
use super::{DebugInfo, Die, MAX_DEPTH, Result};
use gimli::constants::*;
use gimli::write::{AttributeValue as V, Expression};
use ingot_bitcode::ir::{MdId, Node, NodeKind};

/// These have the size of the type that they are based on.
const TRANSPARENT_TAGS: [DwTag; 6] = [
    DW_TAG_typedef,
    DW_TAG_const_type,
    DW_TAG_volatile_type,
    DW_TAG_restrict_type,
    DW_TAG_atomic_type,
    DW_TAG_template_alias,
];

impl DebugInfo<'_> {
    pub(super) fn fill_basic(&mut self, die: Die, node: &Node) {
        self.set_text(die, DW_AT_name, node, ty::NAME);
        if node.number(ty::TAG) != u64::from(DW_TAG_unspecified_type.0) {
            self.set(die, DW_AT_encoding, V::Encoding(DwAte(node.number(basic::ENCODING) as u8)));
            self.set(die, DW_AT_byte_size, V::Udata(self.number(node, basic::SIZE).div_ceil(8)));
        }
    }

    pub(super) fn fill_derived(&mut self, die: Die, node: &Node) -> Result<()> {
        let tag = DwTag(node.number(ty::TAG) as u16);
        let flags = node.number(ty::FLAGS);
        let offset = self.number(node, ty::OFFSET);
        self.set_text(die, DW_AT_name, node, ty::NAME);
        self.link_field(die, if tag == DW_TAG_friend { DW_AT_friend } else { DW_AT_type }, node, ty::BASE)?;
        self.set_position(die, node, ty::FILE)?;
        self.set_flags(die, flags);
        self.set_nonzero(die, DW_AT_alignment, node.number(ty::ALIGN) / 8);
        if flags & flag::STATIC_MEMBER != 0 {
            self.set_flag(die, DW_AT_external, true);
            self.set_flag(die, DW_AT_declaration, true);
            self.set_constant(die, DW_AT_const_value, node.reference(ty::EXTRA), self.reference(node, ty::BASE));
        } else if flags & flag::BIT_FIELD != 0 {
            self.set(die, DW_AT_bit_size, V::Udata(self.number(node, ty::SIZE)));
            self.set(die, DW_AT_data_bit_offset, V::Udata(offset));
        } else if tag == DW_TAG_inheritance && flags & flag::VIRTUAL != 0 {
            // The base's offset stands this many bytes before the object's vtable.
            let mut path = Expression::new();
            path.op(DW_OP_dup);
            path.op_deref();
            path.op_constu(offset);
            path.op(DW_OP_minus);
            path.op_deref();
            path.op(DW_OP_plus);
            self.set(die, DW_AT_data_member_location, V::Exprloc(path));
            self.set(die, DW_AT_virtuality, V::Virtuality(DW_VIRTUALITY_virtual));
        } else if tag == DW_TAG_member || tag == DW_TAG_inheritance {
            self.set(die, DW_AT_data_member_location, V::Udata(offset / 8));
        } else if tag == DW_TAG_ptr_to_member_type {
            self.link_field(die, DW_AT_containing_type, node, ty::EXTRA)?;
        }
        Ok(())
    }

    pub(super) fn is_signed(&self, mut id: Option<MdId>) -> bool {
        for _ in 0..MAX_DEPTH {
            let Some(node) = id.and_then(|id| self.context.node(id)) else { break };
            match (node.kind, DwTag(node.number(ty::TAG) as u16)) {
                (NodeKind::BasicType, _) => {
                    return [DW_ATE_signed, DW_ATE_signed_char].contains(&DwAte(node.number(basic::ENCODING) as u8));
                }
                (_, DW_TAG_enumeration_type) if node.reference(ty::BASE).is_none() => return true,
                (_, DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type | DW_TAG_array_type) => {
                    break;
                }
                _ => id = self.reference(node, ty::BASE),
            }
        }
        false
    }

    /// The bits of a type, or zero if that is unknown.
    pub(super) fn size_of(&self, mut id: Option<MdId>) -> u64 {
        for _ in 0..MAX_DEPTH {
            let Some(node) = id.and_then(|id| self.context.node(id)) else { break };
            match (node.kind, DwTag(node.number(ty::TAG) as u16)) {
                (NodeKind::BasicType, _) => return self.number(node, basic::SIZE),
                (NodeKind::DerivedType, tag) if TRANSPARENT_TAGS.contains(&tag) => id = self.reference(node, ty::BASE),
                (NodeKind::DerivedType | NodeKind::CompositeType, _) => return self.number(node, ty::SIZE),
                _ => break,
            }
        }
        0
    }

    pub(super) fn fill_composite(&mut self, die: Die, node: &Node) -> Result<()> {
        let tag = DwTag(node.number(ty::TAG) as u16);
        let flags = node.number(ty::FLAGS);
        self.set_text(die, DW_AT_name, node, ty::NAME);
        self.link_field(die, DW_AT_type, node, ty::BASE)?;
        self.set_flags(die, flags);
        if flags & flag::DECLARATION == 0 && tag != DW_TAG_variant_part {
            if tag != DW_TAG_array_type || flags & flag::VECTOR != 0 {
                self.set(die, DW_AT_byte_size, V::Udata(self.number(node, ty::SIZE) / 8));
            }
            self.set_position(die, node, ty::FILE)?;
            self.set_nonzero(die, DW_AT_alignment, node.number(ty::ALIGN) / 8);
        }
        for (bit, convention) in [(flag::BY_VALUE, DW_CC_pass_by_value), (flag::BY_REFERENCE, DW_CC_pass_by_reference)]
        {
            if flags & bit != 0 {
                self.set(die, DW_AT_calling_convention, V::CallingConvention(convention));
            }
        }
        self.link_field(die, DW_AT_containing_type, node, ty::VTABLE_HOLDER)?;
        let discriminator = self.reference(node, ty::DISCRIMINATOR).filter(|_| tag == DW_TAG_variant_part);
        if let Some(id) = discriminator {
            let member = self.add(die, DW_TAG_member);
            self.pending.push((id, member));
            self.link(die, DW_AT_discr, member);
        }
        self.add_template_parameters(die, &self.list(node, ty::TEMPLATE_PARAMETERS))?;
        for id in self.list(node, ty::ELEMENTS) {
            let element = self.node(id)?;
            match element.kind {
                NodeKind::Subrange => self.add_subrange(die, element),
                NodeKind::Enumerator => self.add_enumerator(die, element),
                NodeKind::DerivedType if tag == DW_TAG_variant_part => {
                    let variant = self.add(die, DW_TAG_variant);
                    let ty = discriminator.and_then(|id| self.reference(self.context.node(id)?, ty::BASE));
                    self.set_constant(variant, DW_AT_discr_value, element.reference(ty::EXTRA), ty);
                    let member = self.add(variant, DW_TAG_member);
                    self.pending.push((id, member));
                }
                // Two types may have one node for a member that is alike in both.
                NodeKind::DerivedType
                    if element.number(ty::FLAGS) & flag::STATIC_MEMBER == 0 && !is_typedef(element) =>
                {
                    let member = self.add(die, self.tag(element)?);
                    self.pending.push((id, member));
                }
                _ => {
                    self.entry_under(id, die)?;
                }
            }
        }
        Ok(())
    }

    fn add_subrange(&mut self, array: Die, node: &Node) {
        let die = self.add(array, DW_TAG_subrange_type);
        for (name, field) in
            [(DW_AT_lower_bound, subrange::LOWER), (DW_AT_count, subrange::COUNT), (DW_AT_upper_bound, subrange::UPPER)]
        {
            let Some(id) = self.reference(node, field) else { continue };
            let number = self.context.metadata_constant(id).and_then(|it| self.context.as_signed(it));
            match (number, self.entries.get(&(id, None))) {
                (Some(number), _) if number > 0 || number == 0 && name != DW_AT_lower_bound => {
                    self.set(die, name, V::Udata(number as u64));
                }
                (None, Some(&variable)) => self.link(die, name, variable),
                _ => {}
            }
        }
    }

    fn add_enumerator(&mut self, enumeration: Die, node: &Node) {
        // A word has its sign in the lowest bit.
        let word = |index: usize| match node.number(enumerator::VALUE + index) {
            1 => 1 << 63,
            word if word & 1 == 0 => word >> 1,
            word => (word >> 1).wrapping_neg(),
        };
        let is_unsigned = node.number(enumerator::FLAGS) & 2 != 0;
        let spare = 64 - node.number(enumerator::WIDTH).clamp(1, 64);
        let value = match word(1) {
            0 if is_unsigned => V::Udata(word(0)),
            0 | u64::MAX => V::Sdata((word(0) << spare) as i64 >> spare),
            high => V::Block([word(0), high].map(u64::to_le_bytes).concat()),
        };
        let die = self.add(enumeration, DW_TAG_enumerator);
        self.set_text(die, DW_AT_name, node, enumerator::NAME);
        self.set(die, DW_AT_const_value, value);
    }

    pub(super) fn add_template_parameters(&mut self, parent: Die, parameters: &[MdId]) -> Result<()> {
        let mut pending: Vec<(Die, MdId)> = parameters.iter().rev().map(|&id| (parent, id)).collect();
        while let Some((holder, id)) = pending.pop() {
            let node = self.node(id)?;
            if node.kind == NodeKind::TemplateType {
                let die = self.add(holder, DW_TAG_template_type_parameter);
                self.set_text(die, DW_AT_name, node, template_type::NAME);
                self.link_field(die, DW_AT_type, node, template_type::TYPE)?;
                continue;
            }
            let tag = DwTag(node.number(template_value::TAG) as u16);
            let die = self.add(holder, tag);
            self.set_text(die, DW_AT_name, node, template_value::NAME);
            self.link_field(die, DW_AT_type, node, template_value::TYPE)?;
            let ty = self.reference(node, template_value::TYPE);
            self.set_constant(die, DW_AT_const_value, node.reference(template_value::VALUE), ty);
            if let Some(address) = node.reference(template_value::VALUE).and_then(|value| self.address_value(value)) {
                self.set(die, DW_AT_location, V::Exprloc(address));
            }
            if tag == DW_TAG_GNU_template_parameter_pack && holder == parent {
                pending.extend(self.list(node, template_value::VALUE).into_iter().rev().map(|id| (die, id)));
            } else if tag == DW_TAG_GNU_template_template_param {
                self.set_text(die, DW_AT_GNU_template_name, node, template_value::VALUE);
            }
        }
        Ok(())
    }
}

fn is_typedef(node: &Node) -> bool {
    node.number(ty::TAG) == u64::from(DW_TAG_typedef.0)
}
