//! The tables that all modules and threads share.

mod attributes;
mod constants;
mod metadata;
mod types;

use crate::ir::store::Interner;
use crate::ir::{self, AttributeList, AttributeSet, Constant, Metadata, Name, Type};

/// Owns everything interned. It only grows, and every method takes `&self`.
pub struct Context {
    names: Interner<Box<[u8]>>,
    types: Interner<Type>,
    constants: Interner<Constant>,
    attribute_sets: Interner<AttributeSet>,
    attribute_lists: Interner<AttributeList>,
    metadata: Interner<Metadata>,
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
        for text in ir::names::WELL_KNOWN {
            context.name(text);
        }
        for ty in ir::types::WELL_KNOWN {
            context.types.intern(ty);
        }
        for constant in ir::constants::WELL_KNOWN {
            context.constants.intern(constant);
        }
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
