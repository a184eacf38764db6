//! Making, looking at and changing lists of attributes.

use super::Context;
use crate::ir::attribute_kinds::TypeClass;
use crate::ir::{Attr, Attribute, AttributeList, AttributeSet, AttrsId, Slot, Type, TypeId};

impl Context {
    #[inline]
    pub fn attributes(&self, list: AttrsId, slot: Slot) -> &AttributeSet {
        self.attribute_sets.get(self.attribute_lists.get(list.0).0.get(slot.position()).copied().unwrap_or(0))
    }

    /// The slots that have any attribute.
    pub fn attribute_slots(&self, list: AttrsId) -> impl Iterator<Item = (Slot, &AttributeSet)> {
        let sets = self.attribute_lists.get(list.0).0.iter().enumerate().filter(|&(_, &set)| set != 0);
        sets.map(|(position, &set)| (Slot::at(position), self.attribute_sets.get(set)))
    }

    /// Of attributes with the same kind or key in one slot, the last wins.
    pub fn intern_attributes(&self, slots: impl IntoIterator<Item = (Slot, Vec<Attribute>)>) -> AttrsId {
        self.with_sets(AttrsId::NONE, slots.into_iter().map(|(slot, set)| (slot, self.intern_attribute_set(set))))
    }

    /// The same list with one slot changed. An attribute pushed there replaces any of the same kind or key.
    pub fn edit_attributes(&self, list: AttrsId, slot: Slot, edit: impl FnOnce(&mut Vec<Attribute>)) -> AttrsId {
        let mut attributes = self.attributes(list, slot).all().to_vec();
        edit(&mut attributes);
        self.with_sets(list, [(slot, self.intern_attribute_set(attributes))])
    }

    pub fn with_attribute(&self, list: AttrsId, slot: Slot, attribute: Attribute) -> AttrsId {
        self.edit_attributes(list, slot, |attributes| attributes.push(attribute))
    }

    pub fn without_attributes(&self, list: AttrsId, slot: Slot, kinds: &[Attr]) -> AttrsId {
        if !self.attributes(list, slot).has_any(kinds) {
            return list;
        }
        self.edit_attributes(list, slot, |set| set.retain(|a| a.kind().is_none_or(|kind| !kinds.contains(&kind))))
    }

    /// Whether a parameter or result of this type can have an attribute.
    pub fn attribute_fits(&self, attribute: &Attribute, ty: TypeId) -> bool {
        let Some(class) = attribute.kind().and_then(Attr::type_class) else { return true };
        let scalar = self.scalar_type(ty);
        match (class, attribute) {
            (TypeClass::Integers, Attribute::Range(_, fields)) => {
                self.int_bits(scalar).is_some_and(|bits| fields.first() == Some(&bits.into()))
            }
            (TypeClass::Integers, _) => self.int_bits(scalar).is_some(),
            (TypeClass::Integer, _) => self.ty(ty).int_or_byte_bits().is_some(),
            (TypeClass::Pointers, _) => matches!(self.ty(scalar), Type::Pointer(_)),
            (TypeClass::Pointer, _) => matches!(self.ty(ty), Type::Pointer(_)),
            (TypeClass::Floats, _) => self.holds_only_floats(ty),
            (TypeClass::NotVoid, _) => ty != TypeId::VOID,
        }
    }

    fn holds_only_floats(&self, ty: TypeId) -> bool {
        match self.ty(ty) {
            Type::Array { element, .. } | Type::Vector { element, .. } => self.holds_only_floats(*element),
            Type::Struct { fields, .. } => {
                let is_uniform = fields.windows(2).all(|pair| pair[0] == pair[1]);
                is_uniform && fields.first().is_some_and(|&field| self.holds_only_floats(field))
            }
            scalar => scalar.float_bits().is_some(),
        }
    }

    pub(crate) fn with_sets(&self, list: AttrsId, changes: impl IntoIterator<Item = (Slot, u32)>) -> AttrsId {
        let mut sets = self.attribute_lists.get(list.0).0.to_vec();
        for (slot, set) in changes {
            sets.resize(sets.len().max(slot.position() + 1), 0);
            sets[slot.position()] = set;
        }
        while sets.pop_if(|set| *set == 0).is_some() {}
        AttrsId(self.attribute_lists.intern(AttributeList(sets.into())))
    }

    pub(crate) fn intern_attribute_set(&self, mut attributes: Vec<Attribute>) -> u32 {
        let order = |attribute: &Attribute| match *attribute {
            Attribute::Text(key, _) => (u8::MAX, self.text(key)),
            _ => (attribute.kind().map_or(0, |kind| kind as u8), &[][..]),
        };
        attributes.reverse();
        attributes.sort_by_key(order);
        attributes.dedup_by_key(|attribute| order(attribute));
        self.attribute_sets.intern(AttributeSet::new(attributes))
    }
}
