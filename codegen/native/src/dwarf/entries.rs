//! The entry for each node. It is made when first needed and filled later, so that long chains of types need no recursion.

use super::fields::*;
use super::{DebugInfo, Die, MAX_DEPTH, Result};
use gimli::constants::*;
use ingot_bitcode::ir::{MdId, Node, NodeKind};
use ingot_codegen::Obstacle;

impl DebugInfo<'_> {
    pub(super) fn root(&self, unit: usize) -> Die {
        Die { unit, id: self.dwarf.units.get(self.units[unit].id).root() }
    }

    pub(super) fn add(&mut self, parent: Die, tag: DwTag) -> Die {
        Die { id: self.dwarf.units.get_mut(self.units[parent.unit].id).add(parent.id, tag), ..parent }
    }

    /// A new entry goes into this unit, unless its scope is in another.
    pub(super) fn entry(&mut self, id: MdId, unit: usize) -> Result<Die> {
        self.nested_entry(id, unit, 0)
    }

    fn nested_entry(&mut self, id: MdId, mut unit: usize, depth: u32) -> Result<Die> {
        let node = self.node(id).ok().filter(|_| depth < MAX_DEPTH).ok_or(Obstacle::DebugInfo)?;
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
            NodeKind::Label => DW_TAG_label,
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
                NodeKind::BasicType => self.fill_basic(die, node),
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
                NodeKind::Label => {
                    self.set_text(die, DW_AT_name, node, scoped::NAME);
                    self.set_position(die, node, label::FILE)?;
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
}
