//! The entry for each node. It is made when first needed and filled later, so that long chains of types need no recursion.

use super::fields::*;
use super::{DebugInfo, Die, Result};
use gimli::constants::*;
use gimli::write::{AttributeValue as V, DebugInfoRef, Expression};
use ingot_bitcode::ir::{ConstKind, MdId, Node, NodeKind};
use ingot_codegen::Obstacle;

/// Scopes may form a cycle in damaged input.
const MAX_NESTING: u32 = 200;

/// The flags that are attributes by themselves.
const FLAGS: [(u64, DwAt); 10] = [
    (flag::DECLARATION, DW_AT_declaration),
    (flag::ARTIFICIAL, DW_AT_artificial),
    (flag::EXPLICIT, DW_AT_explicit),
    (flag::PROTOTYPED, DW_AT_prototyped),
    (flag::VECTOR, DW_AT_GNU_vector),
    (flag::LVALUE, DW_AT_reference),
    (flag::RVALUE, DW_AT_rvalue_reference),
    (flag::EXPORTS_SYMBOLS, DW_AT_export_symbols),
    (flag::NO_RETURN, DW_AT_noreturn),
    (flag::ENUM_CLASS, DW_AT_enum_class),
];

impl DebugInfo<'_> {
    pub(super) fn root(&self, unit: usize) -> Die {
        Die { unit, id: self.dwarf.units.get(self.units[unit].id).root() }
    }

    pub(super) fn add(&mut self, parent: Die, tag: DwTag) -> Die {
        Die { id: self.dwarf.units.get_mut(self.units[parent.unit].id).add(parent.id, tag), ..parent }
    }

    pub(super) fn set(&mut self, die: Die, name: DwAt, value: V) {
        self.dwarf.units.get_mut(self.units[die.unit].id).get_mut(die.id).set(name, value);
    }

    pub(super) fn set_text(&mut self, die: Die, name: DwAt, node: &Node, field: usize) {
        if let Some(text) = self.text(node, field) {
            let text = self.dwarf.strings.add(text);
            self.set(die, name, V::StringRef(text));
        }
    }

    fn set_flag(&mut self, die: Die, name: DwAt, is_set: bool) {
        if is_set {
            self.set(die, name, V::FlagPresent);
        }
    }

    pub(super) fn set_nonzero(&mut self, die: Die, name: DwAt, number: u64) {
        if number != 0 {
            self.set(die, name, V::Udata(number));
        }
    }

    pub(super) fn link(&mut self, die: Die, name: DwAt, target: Die) {
        let far = V::DebugInfoRef(DebugInfoRef::Entry(self.units[target.unit].id, target.id));
        self.set(die, name, if target.unit == die.unit { V::UnitRef(target.id) } else { far });
    }

    fn link_field(&mut self, die: Die, name: DwAt, node: &Node, field: usize) -> Result<()> {
        if let Some(id) = self.reference(node, field) {
            let target = self.entry(id, die.unit)?;
            self.link(die, name, target);
        }
        Ok(())
    }

    /// The line follows the file in a record.
    fn set_position(&mut self, die: Die, node: &Node, file: usize) -> Result<()> {
        self.set_line(die, self.reference(node, file), node.number(file + 1))
    }

    fn set_line(&mut self, die: Die, file: Option<MdId>, line: u64) -> Result<()> {
        if let Some(file) = file.filter(|_| line != 0) {
            let file = self.file(die.unit, file)?;
            self.set(die, DW_AT_decl_file, V::FileIndex(Some(file)));
            self.set(die, DW_AT_decl_line, V::Udata(line));
        }
        Ok(())
    }

    fn set_flags(&mut self, die: Die, flags: u64) {
        for (bit, name) in FLAGS {
            self.set_flag(die, name, flags & bit != 0);
        }
        if let Some(access) = [None, Some(DW_ACCESS_private), Some(DW_ACCESS_protected), Some(DW_ACCESS_public)]
            [(flags & flag::ACCESS) as usize]
        {
            self.set(die, DW_AT_accessibility, V::Accessibility(access));
        }
    }

    fn number(&self, node: &Node, field: usize) -> u64 {
        node.reference(field).and_then(|id| self.context.metadata_int(id)).unwrap_or(0)
    }

    /// A new entry goes into this unit, unless its scope is in another.
    pub(super) fn entry(&mut self, id: MdId, unit: usize) -> Result<Die> {
        self.nested_entry(id, unit, 0)
    }

    fn nested_entry(&mut self, id: MdId, mut unit: usize, depth: u32) -> Result<Die> {
        let node = self.node(id).ok().filter(|_| depth < MAX_NESTING).ok_or(Obstacle::DebugInfo)?;
        let is_per_unit = node.kind == NodeKind::Namespace || node.kind == NodeKind::ImportedEntity;
        let key = (id, is_per_unit.then_some(unit));
        if let Some(&known) = self.entries.get(&key) {
            return Ok(known);
        }
        let mut scope = match node.kind {
            NodeKind::CompileUnit | NodeKind::File => return Ok(self.root(unit)),
            NodeKind::BasicType | NodeKind::SubroutineType => None,
            NodeKind::DerivedType | NodeKind::CompositeType => self.reference(node, ty::SCOPE),
            NodeKind::ImportedEntity => self.reference(node, import::SCOPE),
            NodeKind::GlobalVariable if node.reference(global::DECLARATION).is_some() => self
                .reference(node, scoped::SCOPE)
                .filter(|&it| self.context.node_of_kind(it, NodeKind::Namespace).is_some()),
            _ => self.reference(node, scoped::SCOPE),
        };
        let is_definition =
            node.kind == NodeKind::Subprogram && node.number(subprogram::PROPERTIES) & property::DEFINITION != 0;
        if is_definition {
            unit = self.unit_of(node).unwrap_or(unit);
            scope = scope.filter(|_| self.units[unit].is_full && node.reference(subprogram::DECLARATION).is_none());
        }
        let mut parent = scope.map_or(Ok(self.root(unit)), |scope| self.nested_entry(scope, unit, depth + 1))?;
        if node.kind == NodeKind::LexicalBlockFile {
            return Ok(parent);
        }
        if is_definition && parent.unit != unit {
            parent = self.root(unit);
        }
        self.add_entry(key, parent)
    }

    /// As [`Self::entry`], but a new one gets this parent.
    pub(super) fn entry_under(&mut self, id: MdId, parent: Die) -> Result<Die> {
        self.entries.get(&(id, None)).copied().map_or_else(|| self.add_entry((id, None), parent), Ok)
    }

    pub(super) fn unit_of(&self, subprogram: &Node) -> Option<usize> {
        self.unit_positions.get(&self.reference(subprogram, subprogram::UNIT)?).copied()
    }

    fn add_entry(&mut self, key: (MdId, Option<usize>), parent: Die) -> Result<Die> {
        let die = self.add(parent, self.tag(self.node(key.0)?)?);
        self.entries.insert(key, die);
        self.pending.push((key.0, die));
        Ok(die)
    }

    pub(super) fn tag(&self, node: &Node) -> Result<DwTag> {
        let is_stub = |id| self.context.node_of_kind(id, NodeKind::BasicType).is_some();
        Ok(match node.kind {
            NodeKind::ImportedEntity
                if node.number(import::TAG) == u64::from(DW_TAG_imported_module.0)
                    && self.reference(node, import::ENTITY).is_some_and(is_stub) =>
            {
                DW_TAG_imported_unit
            }
            NodeKind::BasicType | NodeKind::DerivedType | NodeKind::CompositeType | NodeKind::ImportedEntity => {
                DwTag(node.number(ty::TAG) as u16)
            }
            NodeKind::SubroutineType => DW_TAG_subroutine_type,
            NodeKind::Subprogram => DW_TAG_subprogram,
            NodeKind::Namespace => DW_TAG_namespace,
            NodeKind::LexicalBlock => DW_TAG_lexical_block,
            NodeKind::LocalVariable if node.number(local::POSITION) != 0 => DW_TAG_formal_parameter,
            NodeKind::LocalVariable | NodeKind::GlobalVariable => DW_TAG_variable,
            _ => return Err(Obstacle::DebugInfo),
        })
    }

    /// Fills all entries that have been made.
    pub(super) fn complete(&mut self) -> Result<()> {
        while let Some((id, die)) = self.pending.pop() {
            let node = self.node(id)?;
            match node.kind {
                NodeKind::BasicType => {
                    self.set_text(die, DW_AT_name, node, ty::NAME);
                    if node.number(ty::TAG) != u64::from(DW_TAG_unspecified_type.0) {
                        self.set(die, DW_AT_encoding, V::Encoding(DwAte(node.number(basic::ENCODING) as u8)));
                        self.set(die, DW_AT_byte_size, V::Udata(self.number(node, basic::SIZE).div_ceil(8)));
                    }
                }
                NodeKind::DerivedType => self.fill_derived(die, node)?,
                NodeKind::CompositeType => self.fill_composite(die, node)?,
                NodeKind::SubroutineType => {
                    self.set_flags(die, node.number(signature::FLAGS) | flag::PROTOTYPED);
                    self.fill_signature(die, node, true)?;
                }
                NodeKind::Subprogram => self.fill_subprogram(id, die, node)?,
                NodeKind::Namespace => {
                    self.set_text(die, DW_AT_name, node, scoped::NAME);
                    self.set_flag(die, DW_AT_export_symbols, node.number(0) & 2 != 0);
                }
                NodeKind::LocalVariable => {
                    self.set_text(die, DW_AT_name, node, scoped::NAME);
                    self.set_position(die, node, local::FILE)?;
                    self.link_field(die, DW_AT_type, node, local::TYPE)?;
                    self.set_flag(die, DW_AT_artificial, node.number(local::FLAGS) & flag::ARTIFICIAL != 0);
                }
                NodeKind::GlobalVariable => self.fill_global(die, node)?,
                NodeKind::ImportedEntity => {
                    self.set_line(die, self.reference(node, import::FILE), node.number(import::LINE))?;
                    self.link_field(die, DW_AT_import, node, import::ENTITY)?;
                    self.set_text(die, DW_AT_name, node, import::NAME);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn fill_derived(&mut self, die: Die, node: &Node) -> Result<()> {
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
        for _ in 0..MAX_NESTING {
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

    fn set_constant(&mut self, die: Die, name: DwAt, value: Option<MdId>, ty: Option<MdId>) {
        let Some(id) = value.and_then(|value| self.context.metadata_constant(value)) else { return };
        let signed = self.context.as_signed(id).and_then(|number| i64::try_from(number).ok());
        let value = match (signed, &self.context.constant(id).kind) {
            (Some(number), _) if self.is_signed(ty) => V::Sdata(number),
            (_, &ConstKind::Int([number, 0]) | &ConstKind::Float([number, 0])) => V::Udata(number),
            (_, ConstKind::Int(words)) => V::Block(words.map(u64::to_le_bytes).concat()),
            (_, ConstKind::Zero) => V::Udata(0),
            _ => return,
        };
        self.set(die, name, value);
    }

    fn fill_composite(&mut self, die: Die, node: &Node) -> Result<()> {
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

    fn add_template_parameters(&mut self, parent: Die, parameters: &[MdId]) -> Result<()> {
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
            if tag == DW_TAG_GNU_template_parameter_pack && holder == parent {
                pending.extend(self.list(node, template_value::VALUE).into_iter().rev().map(|id| (die, id)));
            } else if tag == DW_TAG_GNU_template_template_param {
                self.set_text(die, DW_AT_GNU_template_name, node, template_value::VALUE);
            }
        }
        Ok(())
    }

    /// A definition's parameters are its variables, and not listed here.
    fn fill_signature(&mut self, die: Die, node: &Node, lists_parameters: bool) -> Result<()> {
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

    fn fill_subprogram(&mut self, id: MdId, die: Die, node: &Node) -> Result<()> {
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
            slot.op(DW_OP_constu);
            super::expressions::push_bytes(
                &mut slot,
                gimli::leb128::write::Leb128::unsigned(node.number(subprogram::VIRTUAL_INDEX)).bytes(),
            );
            self.set(die, DW_AT_vtable_elem_location, V::Exprloc(slot));
            self.link_field(die, DW_AT_containing_type, node, subprogram::CONTAINING_TYPE)?;
        }
        Ok(())
    }

    /// Parameters come first, in their order.
    pub(super) fn retained_variables(&self, subprogram: &Node) -> Vec<MdId> {
        let mut variables = self.list(subprogram, subprogram::RETAINED_NODES);
        variables.retain(|&id| self.context.node_of_kind(id, NodeKind::LocalVariable).is_some());
        variables.sort_by_key(|&id| self.parameter_rank(id));
        variables
    }

    pub(super) fn parameter_rank(&self, variable: MdId) -> u64 {
        self.context.node(variable).map_or(0, |node| node.number(local::POSITION)).wrapping_sub(1)
    }

    fn fill_global(&mut self, die: Die, node: &Node) -> Result<()> {
        if node.reference(global::DECLARATION).is_some() {
            self.link_field(die, DW_AT_specification, node, global::DECLARATION)?;
        } else {
            self.set_text(die, DW_AT_name, node, scoped::NAME);
            self.set_flag(die, DW_AT_external, node.number(global::IS_LOCAL) == 0);
            self.set_position(die, node, global::FILE)?;
        }
        self.link_field(die, DW_AT_type, node, global::TYPE)?;
        self.set_flag(die, DW_AT_declaration, node.number(global::IS_DEFINITION) == 0);
        self.set_nonzero(die, DW_AT_alignment, node.number(global::ALIGN) / 8);
        self.set_text(die, DW_AT_linkage_name, node, scoped::LINKAGE_NAME);
        self.add_template_parameters(die, &self.list(node, global::TEMPLATE_PARAMETERS))
    }
}

fn is_typedef(node: &Node) -> bool {
    node.number(ty::TAG) == u64::from(DW_TAG_typedef.0)
}
