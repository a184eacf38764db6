//! Attributes of functions, calls, parameters, results and variables.

use super::{Context, Name, TypeId};

coded! {
    /// The attributes that LLVM 22 knows by number.
    Attr, "attribute" {
        Alignment = 1, AlwaysInline = 2, ByVal = 3, InlineHint = 4, InReg = 5, MinSize = 6, Naked = 7, Nest = 8,
        NoAlias = 9, NoBuiltin = 10, NoCapture = 11, NoDuplicate = 12, NoImplicitFloat = 13, NoInline = 14,
        NonLazyBind = 15, NoRedZone = 16, NoReturn = 17, NoUnwind = 18, OptimizeForSize = 19, ReadNone = 20,
        ReadOnly = 21, Returned = 22, ReturnsTwice = 23, SignExtend = 24, StackAlignment = 25, StackProtect = 26,
        StackProtectReq = 27, StackProtectStrong = 28, StructRet = 29, SanitizeAddress = 30, SanitizeThread = 31,
        SanitizeMemory = 32, UwTable = 33, ZeroExtend = 34, Builtin = 35, Cold = 36, OptimizeNone = 37, InAlloca = 38,
        NonNull = 39, JumpTable = 40, Dereferenceable = 41, DereferenceableOrNull = 42, Convergent = 43,
        SafeStack = 44, ArgMemOnly = 45, SwiftSelf = 46, SwiftError = 47, NoRecurse = 48, InaccessibleMemOnly = 49,
        InaccessibleOrArgMemOnly = 50, AllocSize = 51, WriteOnly = 52, Speculatable = 53, StrictFp = 54,
        SanitizeHwaddress = 55, NoCfCheck = 56, OptForFuzzing = 57, ShadowCallStack = 58,
        SpeculativeLoadHardening = 59, ImmArg = 60, WillReturn = 61, NoFree = 62, NoSync = 63, SanitizeMemtag = 64,
        Preallocated = 65, NoMerge = 66, NullPointerIsValid = 67, NoUndef = 68, ByRef = 69, MustProgress = 70,
        NoCallback = 71, Hot = 72, NoProfile = 73, VscaleRange = 74, SwiftAsync = 75, NoSanitizeCoverage = 76,
        ElementType = 77, DisableSanitizerInstrumentation = 78, NoSanitizeBounds = 79, AllocAlign = 80,
        AllocatedPointer = 81, AllocKind = 82, PresplitCoroutine = 83, FnRetThunkExtern = 84, SkipProfile = 85,
        Memory = 86, NoFpClass = 87, OptimizeForDebugging = 88, Writable = 89, CoroOnlyDestroyWhenComplete = 90,
        DeadOnUnwind = 91, Range = 92, SanitizeNumericalStability = 93, Initializes = 94, HybridPatchable = 95,
        SanitizeRealtime = 96, SanitizeRealtimeBlocking = 97, CoroElideSafe = 98, NoExt = 99,
        NoDivergenceSource = 100, SanitizeType = 101, Captures = 102, DeadOnReturn = 103, SanitizeAllocToken = 104,
        NoCreateUndefOrPoison = 105,
    }
}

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
    /// `None` for a text attribute.
    pub fn kind(&self) -> Option<Attr> {
        match *self {
            Self::Flag(kind) | Self::Int(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Range(kind, _) | Self::RangeList(kind, _) => Some(kind),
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
        self.has(kind).then(|| self.attributes.iter().find(|attribute| attribute.kind() == Some(kind)))?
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

/// What an attribute applies to. A variable's attributes stand in the function slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Function,
    Result,
    Parameter(u32),
}

impl Slot {
    fn position(self) -> usize {
        match self {
            Self::Function => 0,
            Self::Result => 1,
            Self::Parameter(index) => index as usize + 2,
        }
    }

    fn at(position: usize) -> Self {
        match position {
            0 => Self::Function,
            1 => Self::Result,
            _ => Self::Parameter(position as u32 - 2),
        }
    }
}

/// An interned set for each slot, without trailing empty ones.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList(Box<[u32]>);

handle! {
    /// The interned attributes of all slots of a function, call or variable.
    AttrsId
}

impl AttrsId {
    pub const NONE: Self = Self(0);
}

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
        let present = attributes.iter().filter_map(Attribute::kind).fold(0, |mask, kind| mask | 1 << kind as u8);
        self.attribute_sets.intern(AttributeSet { present, attributes: attributes.into() })
    }
}
