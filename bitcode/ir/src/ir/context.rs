//! The tables that all modules and threads share.

use super::attributes::{AttributeList, AttributeSet};
use super::store::Interner;
use super::{Constant, Metadata, Name, Type, constants, names, types};

/// Owns everything interned. It only grows, and every method takes `&self`.
pub struct Context {
    names: Interner<Box<[u8]>>,
    pub(super) types: Interner<Type>,
    pub(super) constants: Interner<Constant>,
    pub(super) attribute_sets: Interner<AttributeSet>,
    pub(super) attribute_lists: Interner<AttributeList>,
    pub(super) metadata: Interner<Metadata>,
}

impl Default for Context {
    fn default() -> Self {
        let context = Self {
            names: Interner::default(),
            types: Interner::default(),
            constants: Interner::default(),
            attribute_sets: Interner::default(),
            attribute_lists: Interner::default(),
            metadata: Interner::default(),
        };
        // The first entries of each table have constants for handles.
        names::WELL_KNOWN.iter().for_each(|text| _ = context.name(text));
        types::WELL_KNOWN.into_iter().for_each(|ty| _ = context.types.intern(ty));
        constants::WELL_KNOWN.into_iter().for_each(|constant| _ = context.constants.intern(constant));
        context.attribute_sets.intern(AttributeSet::default());
        context.attribute_lists.intern(AttributeList::default());
        context
    }
}

impl Context {
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        Name(self.names.intern_borrowed(text.as_ref()))
    }

    pub fn text(&self, name: Name) -> &[u8] {
        self.names.get(name.0)
    }
}
