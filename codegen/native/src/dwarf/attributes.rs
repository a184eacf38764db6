//! Sets the attributes of entries from the fields of nodes.

use super::fields::flag;
use super::{DebugInfo, Die, Result};
use gimli::constants::*;
use gimli::write::{AttributeValue as V, DebugInfoRef};
use ingot_bitcode::ir::{ConstKind, MdId, Node};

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
    pub(super) fn set(&mut self, die: Die, name: DwAt, value: V) {
        self.dwarf.units.get_mut(self.units[die.unit].id).get_mut(die.id).set(name, value);
    }

    pub(super) fn set_text(&mut self, die: Die, name: DwAt, node: &Node, field: usize) {
        if let Some(text) = self.text(node, field) {
            let text = self.dwarf.strings.add(text);
            self.set(die, name, V::StringRef(text));
        }
    }

    pub(super) fn set_flag(&mut self, die: Die, name: DwAt, is_set: bool) {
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

    pub(super) fn link_field(&mut self, die: Die, name: DwAt, node: &Node, field: usize) -> Result<()> {
        if let Some(id) = self.reference(node, field) {
            let target = self.entry(id, die.unit)?;
            self.link(die, name, target);
        }
        Ok(())
    }

    /// The line follows the file in a record.
    pub(super) fn set_position(&mut self, die: Die, node: &Node, file: usize) -> Result<()> {
        self.set_line(die, self.reference(node, file), node.number(file + 1))
    }

    pub(super) fn set_line(&mut self, die: Die, file: Option<MdId>, line: u64) -> Result<()> {
        if let Some(file) = file.filter(|_| line != 0) {
            let file = self.file(die.unit, file)?;
            self.set(die, DW_AT_decl_file, V::FileIndex(Some(file)));
            self.set(die, DW_AT_decl_line, V::Udata(line));
        }
        Ok(())
    }

    pub(super) fn set_flags(&mut self, die: Die, flags: u64) {
        for (bit, name) in FLAGS {
            self.set_flag(die, name, flags & bit != 0);
        }
        if let Some(access) = [None, Some(DW_ACCESS_private), Some(DW_ACCESS_protected), Some(DW_ACCESS_public)]
            [(flags & flag::ACCESS) as usize]
        {
            self.set(die, DW_AT_accessibility, V::Accessibility(access));
        }
    }

    pub(super) fn number(&self, node: &Node, field: usize) -> u64 {
        node.reference(field).and_then(|id| self.context.metadata_int(id)).unwrap_or(0)
    }

    pub(super) fn set_constant(&mut self, die: Die, name: DwAt, value: Option<MdId>, ty: Option<MdId>) {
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
}
