//! Attributes of functions, calls, parameters, results and variables.

use super::{Attr, AttrForm, Dialect, Name, Slot, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Flag(Attr),
    Int(Attr, u64),
    Type(Attr, TypeId),
    /// The width and the bounds, in their bitcode encoding.
    Range(Attr, Box<[u64]>),
    /// The count, the width and the bounds, in their bitcode encoding.
    RangeList(Attr, Box<[u64]>),
    /// A key and its value, which may be empty.
    Text(Name, Name),
}

impl Attribute {
    /// The top byte of the argument of `memory`, whatever the dialect.
    pub const MEMORY_VERSION: u64 = 1 << Self::MEMORY_VERSION_SHIFT;
    pub(crate) const MEMORY_VERSION_SHIFT: u32 = 56;

    /// The first dialect that can say it.
    pub fn since(&self) -> Dialect {
        let Some(kind) = self.kind() else { return Dialect::OLDEST };
        match (self, kind.former_flag()) {
            (&Self::Int(_, argument), Some((implied, since))) if argument != implied => since,
            _ => kind.since(),
        }
    }

    /// `None` for a text attribute.
    pub fn kind(&self) -> Option<Attr> {
        match *self {
            Self::Flag(kind) | Self::Int(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Range(kind, _) | Self::RangeList(kind, _) => Some(kind),
            Self::Text(..) => None,
        }
    }

    /// `None` for a text attribute.
    pub fn form(&self) -> Option<AttrForm> {
        match self {
            Self::Flag(_) => Some(AttrForm::Flag),
            Self::Int(..) => Some(AttrForm::Int),
            Self::Type(..) => Some(AttrForm::Type),
            Self::Range(..) => Some(AttrForm::Range),
            Self::RangeList(..) => Some(AttrForm::RangeList),
            Self::Text(..) => None,
        }
    }
}

/// The attributes of one [`Slot`], in a canonical order.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet {
    present: u128,
    attributes: Box<[Attribute]>,
}

impl AttributeSet {
    /// The attributes must be in the canonical order.
    pub(super) fn new(attributes: Vec<Attribute>) -> Self {
        let present = attributes.iter().filter_map(Attribute::kind).fold(0, |mask, kind| mask | 1 << kind as u8);
        Self { present, attributes: attributes.into() }
    }

    #[inline]
    pub fn has(&self, kind: Attr) -> bool {
        self.present >> kind as u8 & 1 != 0
    }

    pub fn has_any(&self, kinds: &[Attr]) -> bool {
        kinds.iter().any(|&kind| self.has(kind))
    }

    pub fn all(&self) -> &[Attribute] {
        &self.attributes
    }

    pub fn get(&self, kind: Attr) -> Option<&Attribute> {
        if !self.has(kind) {
            return None;
        }
        self.attributes.iter().find(|attribute| attribute.kind() == Some(kind))
    }

    pub fn int(&self, kind: Attr) -> Option<u64> {
        match self.get(kind)? {
            Attribute::Int(_, value) => Some(*value),
            _ => None,
        }
    }

    pub fn type_of(&self, kind: Attr) -> Option<TypeId> {
        match self.get(kind)? {
            Attribute::Type(_, ty) => Some(*ty),
            _ => None,
        }
    }

    pub fn text(&self, key: Name) -> Option<Name> {
        self.attributes.iter().find_map(|attribute| match *attribute {
            Attribute::Text(known, value) if known == key => Some(value),
            _ => None,
        })
    }
}

impl Slot {
    pub(super) fn position(self) -> usize {
        match self {
            Self::Function => 0,
            Self::Result => 1,
            Self::Parameter(index) => index as usize + 2,
        }
    }

    pub(super) fn at(position: usize) -> Self {
        match position {
            0 => Self::Function,
            1 => Self::Result,
            _ => Self::Parameter(position as u32 - 2),
        }
    }
}

/// An interned set for each slot, without trailing empty ones.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList(pub(super) Box<[u32]>);
