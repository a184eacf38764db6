//! Metadata: strings, constants, tuples and debug-info nodes.
//!
//! A debug-info node keeps the fields of its bitcode record as they are, except that references hold an [`MdId`].
//! One table says which fields are references, and that is all that reading, writing and remapping need to know.

use super::{ConstId, Dialect, MdId, Name};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    String(Name),
    Constant(ConstId),
    Node(Node),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: NodeKind,
    pub distinct: bool,
    /// A reference is stored as its id plus one, or zero for none.
    pub(crate) fields: Box<[u64]>,
}

/// Declares the node kinds, each with its record code and one letter per field: `r` for a reference and `.` for a
/// number. A final `*` repeats the letter before it any number of times.
macro_rules! node_kinds {
    ($($kind:ident = $code:literal $shape:literal,)*) => {
        coded! { NodeKind, "metadata record" { $($kind = $code),* } }

        impl NodeKind {
            fn shape(self) -> &'static [u8] {
                match self {
                    $(Self::$kind => $shape.as_bytes(),)*
                }
            }
        }
    };
}

node_kinds! {
    Tuple = 3 "r*",
    Location = 7 "...rr...",
    GenericDebug = 12 "...r*",
    Subrange = 13 ".rrrr",
    Enumerator = 14 "..r.*",
    BasicType = 15 "..rr.....r.r",
    File = 16 ".rr.rr",
    DerivedType = 17 "..rr.rrr.r.r.r.",
    CompositeType = 18 "..rr.rrr.r.r.rrrrrrrrr.r.r",
    SubroutineType = 19 "..r.",
    CompileUnit = 20 "..rr.r.r.rrrrr.r....rr..",
    Subprogram = 21 ".rrrr.r.r...rrrr.rrr.",
    LexicalBlock = 22 ".rr..",
    LexicalBlockFile = 23 ".rr.",
    Namespace = 24 ".rr",
    TemplateType = 25 ".rr.",
    TemplateValue = 26 "..rr.r",
    GlobalVariable = 27 ".rrrr.r..rr.r",
    LocalVariable = 28 ".rrr.r...r",
    Expression = 29 ".*",
    ObjcProperty = 30 ".rr.rr.r",
    ImportedEntity = 31 "..rr.rrr",
    Module = 32 ".rrrrrr..",
    Macro = 33 "...rr",
    MacroFile = 34 "...rr",
    GlobalVariableExpression = 37 ".rr",
    Label = 40 ".rrr...",
    StringType = 41 "..rrrrr..",
    CommonBlock = 44 ".rrrr.",
    GenericSubrange = 45 ".rrrr",
    AssignId = 47 ".",
    SubrangeType = 48 ".rr.rr..rrrrr",
    FixedPointType = 49 "..rr.....r.r.*",
}

/// The fields that a release has added to the end of a record. Where the record has a part of any length, as that of a
/// fixed-point type does, they stand before that part in memory.
const ADDED_FIELDS: &[(NodeKind, Range<usize>, Dialect)] = &[
    (NodeKind::BasicType, 9..12, Dialect::llvm(23)),
    (NodeKind::FixedPointType, 9..12, Dialect::llvm(23)),
    (NodeKind::CompileUnit, 23..24, Dialect::llvm(23)),
];

/// Positions of the fields that passes read or change. Field 0 of a debug-info node holds format flags.
pub mod field {
    pub const LOCATION_LINE: usize = 1;
    pub const LOCATION_COLUMN: usize = 2;
    pub const LOCATION_SCOPE: usize = 3;
    pub const LOCATION_INLINED_AT: usize = 4;
    pub const LOCATION_IMPLICIT: usize = 5;
    pub const LOCATION_ATOM_GROUP: usize = 6;
    pub const LOCATION_ATOM_RANK: usize = 7;
    /// The enclosing scope of a subprogram, lexical block, namespace, variable or label.
    pub const SCOPE: usize = 1;
    pub const FILE_NAME: usize = 1;
    /// Also that of a block that only changes the file.
    pub const LEXICAL_BLOCK_FILE: usize = 2;
    pub const TYPE_TAG: usize = 1;
    pub const TYPE_NAME: usize = 2;
    pub const TYPE_SCOPE: usize = 5;
    pub const TYPE_BASE: usize = 6;
    pub const TYPE_SIZE: usize = 7;
    pub const BASIC_TYPE_SIZE: usize = 3;
    pub const BASIC_TYPE_ENCODING: usize = 5;
    pub const LOCAL_VARIABLE_TYPE: usize = 5;
    pub const TYPE_FLAGS: usize = 10;
    pub const COMPOSITE_ELEMENTS: usize = 11;
    pub const COMPOSITE_VTABLE_HOLDER: usize = 13;
    pub const COMPOSITE_IDENTIFIER: usize = 15;
    pub const COMPOSITE_DISCRIMINATOR: usize = 16;
    pub const SUBROUTINE_TYPES: usize = 2;
    pub const SUBROUTINE_CONVENTION: usize = 3;
    pub const UNIT_SPLIT_FILE: usize = 7;
    pub const UNIT_EMISSION: usize = 8;
    pub const UNIT_ENUMS: usize = 9;
    pub const UNIT_RETAINED_TYPES: usize = 10;
    pub const UNIT_GLOBALS: usize = 12;
    pub const UNIT_IMPORTS: usize = 13;
    pub const UNIT_MACROS: usize = 15;
    pub const UNIT_LANGUAGE: usize = 1;
    pub const UNIT_NAME_TABLE: usize = 18;
    pub const SUBPROGRAM_LINKAGE_NAME: usize = 3;
    pub const SUBPROGRAM_FILE: usize = 4;
    pub const SUBPROGRAM_TYPE: usize = 6;
    pub const SUBPROGRAM_FLAGS: usize = 11;
    pub const SUBPROGRAM_UNIT: usize = 12;
    pub const SUBPROGRAM_RETAINED_NODES: usize = 15;
    pub const GLOBAL_VARIABLE_NAME: usize = 2;
    pub const GLOBAL_VARIABLE_TYPE: usize = 6;
    pub const GLOBAL_VARIABLE_IS_LOCAL: usize = 7;
    /// The two fields of a global variable's expression.
    pub const EXPRESSION_VARIABLE: usize = 1;
    pub const EXPRESSION_OPERATIONS: usize = 2;
    pub const IMPORT_SCOPE: usize = 2;
    pub const IMPORT_ENTITY: usize = 3;
}

impl NodeKind {
    #[inline]
    pub fn is_reference(self, index: usize) -> bool {
        match self.shape() {
            [letters @ .., b'*'] => letters[index.min(letters.len() - 1)] == b'r',
            letters => letters.get(index) == Some(&b'r'),
        }
    }

    fn added_fields(self) -> impl DoubleEndedIterator<Item = (Range<usize>, Dialect)> {
        ADDED_FIELDS.iter().filter(move |(kind, ..)| *kind == self).map(|(_, fields, since)| (fields.clone(), *since))
    }

    /// Turns a record into the fields of a node. Says whether the dialect knows all of them.
    pub(crate) fn decode_fields(self, record: &mut Vec<u64>, dialect: Dialect) -> bool {
        if !self.shape().ends_with(b"*") {
            let first_unknown = self.added_fields().find(|&(_, since)| since > dialect);
            return record.len() <= first_unknown.map_or(self.shape().len(), |(fields, _)| fields.start);
        }
        let Some(start) = self.added_fields().next().map(|(fields, _)| fields.start) else { return true };
        for (fields, since) in self.added_fields().rev() {
            if since > dialect {
                record.resize(record.len() + fields.len(), 0);
            }
            if record.len() < fields.end {
                return false;
            }
            record[start..].rotate_right(fields.len());
        }
        true
    }

    /// Turns the fields of a node into a record.
    pub(crate) fn encode_fields(self, record: &mut Vec<u64>, dialect: Dialect) {
        let Some(start) = self.added_fields().next().map(|(fields, _)| fields.start) else { return };
        for (fields, since) in self.added_fields() {
            if !self.shape().ends_with(b"*") {
                if since > dialect {
                    record.truncate(fields.start);
                }
            } else if record.len() >= start + fields.len() {
                record[start..].rotate_left(fields.len());
                if since > dialect {
                    record.truncate(record.len() - fields.len());
                }
            }
        }
    }
}

fn encode(reference: Option<MdId>) -> u64 {
    reference.map_or(0, |id| u64::from(id.0) + 1)
}

impl Node {
    /// A node whose references are all absent; `numbers` has an entry for every field.
    pub fn new(kind: NodeKind, numbers: &[u64]) -> Self {
        Self { kind, distinct: false, fields: numbers.into() }
    }

    pub fn tuple(operands: impl IntoIterator<Item = Option<MdId>>) -> Self {
        Self { kind: NodeKind::Tuple, distinct: false, fields: operands.into_iter().map(encode).collect() }
    }

    /// The first dialect that has all the fields that it sets.
    pub fn since(&self) -> Dialect {
        let used = self.kind.added_fields().filter(|(fields, _)| fields.clone().any(|at| self.number(at) != 0));
        used.map(|(_, since)| since).max().unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.fields.len()
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// Zero if the record stops short of the field.
    pub fn number(&self, index: usize) -> u64 {
        self.fields.get(index).copied().unwrap_or(0)
    }

    pub fn reference(&self, index: usize) -> Option<MdId> {
        self.number(index).checked_sub(1).filter(|_| self.kind.is_reference(index)).map(|id| MdId(id as u32))
    }

    /// Does nothing if the record stops short of the field.
    pub fn set_number(&mut self, index: usize, value: u64) {
        if let Some(field) = self.fields.get_mut(index) {
            *field = value;
        }
    }

    pub fn set_reference(&mut self, index: usize, reference: Option<MdId>) {
        self.set_number(index, encode(reference));
    }

    pub fn references(&self) -> impl DoubleEndedIterator<Item = MdId> {
        (0..self.len()).filter_map(|index| self.reference(index))
    }
}
