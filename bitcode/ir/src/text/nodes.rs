//! The fields of each debug-info node: their names, their order in text, and their places in the bitcode record.

use super::dwarf::{self, Names};
use super::words;
use crate::ir::NodeKind;
use crate::ir::keywords::Bits;

#[derive(Clone, Copy)]
pub enum Form {
    Reference,
    /// A string, which is absent if it is empty.
    Text,
    /// A string that may be there and empty.
    Source,
    /// A reference, or a number that stands for an unsigned `i64` constant and is left out if zero.
    Size,
    /// A reference, or a number that stands for a signed `i64` constant.
    Bound,
    /// A reference, or a number that stands for an expression which pushes it.
    ComputedBound,
    Unsigned,
    Signed,
    /// Stored plus one, so that zero means none.
    Optional,
    Bool,
    Named(&'static Names),
    Flags(&'static Bits),
    /// An enumerator's value, whose words end the record.
    Enumerator,
    /// The numerator (0) or denominator (1) of a fixed-point type, each a header and words at the record's end.
    Ratio(usize),
}

#[derive(Clone, Copy)]
pub enum Shown {
    /// When it differs from the blank record.
    IfSet,
    Always,
    /// Only older versions of LLVM print it.
    Never,
    When(fn(&[u64]) -> bool),
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub at: usize,
    pub form: Form,
    pub shown: Shown,
    /// The bits of the record's field that it takes.
    mask: u64,
    /// Bits that say which of two text fields the record's field holds.
    marker: u64,
}

impl Field {
    pub fn get(&self, record: &[u64]) -> u64 {
        (record.get(self.at).copied().unwrap_or(0) & self.mask) >> self.mask.trailing_zeros()
    }

    /// Says whether the value fits.
    pub fn set(&self, record: &mut [u64], value: u64) -> bool {
        record[self.at] = record[self.at] & !self.mask | value << self.mask.trailing_zeros() & self.mask | self.marker;
        self.get(record) == value
    }

    const fn always(self) -> Self {
        Self { shown: Shown::Always, ..self }
    }

    const fn never(self) -> Self {
        Self { shown: Shown::Never, ..self }
    }

    const fn when(self, condition: fn(&[u64]) -> bool) -> Self {
        Self { shown: Shown::When(condition), ..self }
    }

    const fn bits(self, mask: u64) -> Self {
        Self { mask, ..self }
    }
}

const fn field(name: &'static str, at: usize, form: Form) -> Field {
    Field { name, at, form, shown: Shown::IfSet, mask: u64::MAX, marker: 0 }
}

const fn node(name: &'static str, at: usize) -> Field {
    field(name, at, Form::Reference)
}

const fn text(name: &'static str, at: usize) -> Field {
    field(name, at, Form::Text)
}

const fn number(name: &'static str, at: usize) -> Field {
    field(name, at, Form::Unsigned)
}

const fn boolean(name: &'static str, at: usize) -> Field {
    field(name, at, Form::Bool)
}

const fn size(name: &'static str, at: usize) -> Field {
    field(name, at, Form::Size)
}

const fn named(name: &'static str, at: usize, names: &'static Names) -> Field {
    field(name, at, Form::Named(names))
}

const fn flags(at: usize) -> Field {
    field("flags", at, Form::Flags(&words::NODE_FLAGS))
}

const fn bounds(form: Form) -> [Field; 4] {
    [field("count", 1, form), field("lowerBound", 2, form), field("upperBound", 3, form), field("stride", 4, form)]
}

pub struct Syntax {
    pub kind: NodeKind,
    pub name: &'static str,
    /// The record of a node without any field: its length, and the entries that are not zero.
    blank: (usize, &'static [(usize, u64)]),
    pub fields: &'static [Field],
}

impl Syntax {
    pub fn of(kind: NodeKind) -> Option<&'static Self> {
        SYNTAXES.iter().find(|syntax| syntax.kind == kind)
    }

    pub fn named(name: &[u8]) -> Option<&'static Self> {
        SYNTAXES.iter().find(|syntax| syntax.name.as_bytes() == name)
    }

    pub fn blank(&self) -> smallvec::SmallVec<[u64; 32]> {
        let mut record = smallvec::smallvec![0; self.blank.0];
        for &(at, value) in self.blank.1 {
            record[at] = value;
        }
        record
    }
}

/// LLVM numbers nodes in the order of their operands in memory, which for these kinds is not the record's.
pub fn operand_order(kind: NodeKind) -> Option<&'static [usize]> {
    Some(match kind {
        NodeKind::BasicType | NodeKind::FixedPointType => &[9, 11, 3],
        NodeKind::DerivedType => &[3, 5, 7, 9, 6, 11, 13],
        NodeKind::CompositeType => &[3, 5, 7, 9, 6, 11, 13, 14, 16, 17, 18, 19, 20, 21, 23, 25],
        NodeKind::Subprogram => &[4, 1, 6, 12, 14, 15, 8, 13, 17, 18],
        NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => &[2, 1],
        _ => return None,
    })
}

/// Field 0 of a `DIExpression`, which holds its version.
pub const EXPRESSION_HEADER: u64 = 6;
pub const ENUMERATOR_WIDTH: usize = 1;
pub const ENUMERATOR_IS_UNSIGNED: Field = boolean("isUnsigned", 0).bits(2);

const TAG: Field = named("tag", 1, &dwarf::TAGS);
const LANGUAGE_IS_VERSIONED: u64 = 1 << 63;
const RATIONAL: u64 = 2;

macro_rules! syntaxes {
    ($($kind:ident $name:literal $length:literal $blank:tt $fields:expr;)*) => {
        static SYNTAXES: &[Syntax] =
            &[$(Syntax { kind: NodeKind::$kind, name: $name, blank: ($length, &$blank), fields: &$fields }),*];
    };
}

syntaxes! {
    Location "DILocation" 8 [] [
        number("line", 1).always(), number("column", 2), node("scope", 3).always(), node("inlinedAt", 4),
        boolean("isImplicitCode", 5), number("atomGroup", 6), number("atomRank", 7),
    ];
    LocalVariable "DILocalVariable" 10 [(0, 2)] [
        text("name", 2), number("arg", 6), node("scope", 1).always(), node("file", 3), number("line", 4),
        node("type", 5), flags(7), number("align", 8), node("annotations", 9),
    ];
    DerivedType "DIDerivedType" 15 [(0, 2)] [
        TAG.always(), text("name", 2), node("scope", 5), node("file", 3), number("line", 4),
        node("baseType", 6).always(), size("size", 7), number("align", 8), size("offset", 9), flags(10),
        node("extraData", 11), field("dwarfAddressSpace", 12, Form::Optional), node("annotations", 13),
        number("ptrAuthKey", 14).bits(0xF),
        boolean("ptrAuthIsAddressDiscriminated", 14).bits(0x10).when(is_signed_pointer),
        number("ptrAuthExtraDiscriminator", 14).bits(0xFFFF << 5),
        boolean("ptrAuthIsaPointer", 14).bits(1 << 21).when(is_signed_pointer),
        boolean("ptrAuthAuthenticatesNullValues", 14).bits(1 << 22).when(is_signed_pointer),
    ];
    Subprogram "DISubprogram" 21 [(0, 6), (9, 8)] [
        text("name", 2), text("linkageName", 3), node("scope", 1).always(), node("file", 4), number("line", 5),
        node("type", 6), number("scopeLine", 7), node("containingType", 8),
        number("virtualIndex", 10).when(|record| record[9] & 3 != 0 || record[10] != 0),
        field("thisAdjustment", 16, Form::Signed), flags(11),
        field("spFlags", 9, Form::Flags(&words::SUBPROGRAM_FLAGS)).always(), node("unit", 12),
        node("templateParams", 13), node("declaration", 14), node("retainedNodes", 15), node("thrownTypes", 17),
        node("annotations", 18), text("targetFuncName", 19), boolean("keyInstructions", 20),
        named("virtuality", 9, &dwarf::VIRTUALITIES).bits(3).never(), boolean("isLocal", 9).bits(4).never(),
        boolean("isDefinition", 9).bits(8).never(), boolean("isOptimized", 9).bits(16).never(),
        node("variables", 15).never(),
    ];
    CompositeType "DICompositeType" 26 [(0, 6), (24, 0xFFFF_FFFF)] [
        TAG.always(), text("name", 2), node("scope", 5), node("file", 3), number("line", 4), node("baseType", 6),
        size("size", 7), number("align", 8), size("offset", 9), number("num_extra_inhabitants", 22), flags(10),
        node("elements", 11), named("runtimeLang", 12, &dwarf::LANGUAGES), node("vtableHolder", 13),
        node("templateParams", 14), text("identifier", 15), node("discriminator", 16), node("dataLocation", 17),
        node("associated", 18), node("allocated", 19), field("rank", 20, Form::Bound), node("annotations", 21),
        node("specification", 23), named("enumKind", 24, &dwarf::ENUM_KINDS), node("bitStride", 25),
    ];
    LexicalBlock "DILexicalBlock" 5 [] [
        node("scope", 1).always(), node("file", 2), number("line", 3), number("column", 4),
    ];
    LexicalBlockFile "DILexicalBlockFile" 4 [] [
        node("scope", 1).always(), node("file", 2), number("discriminator", 3).always(),
    ];
    SubroutineType "DISubroutineType" 4 [(0, 2)] [
        flags(1), named("cc", 3, &dwarf::CONVENTIONS), node("types", 2).always(),
    ];
    AssignId "DIAssignID" 1 [] [];
    GenericDebug "GenericDINode" 4 [] [TAG.always(), text("header", 3)];
    Subrange "DISubrange" 5 [(0, 4)] bounds(Form::Bound);
    GenericSubrange "DIGenericSubrange" 5 [] bounds(Form::ComputedBound);
    Enumerator "DIEnumerator" 3 [(0, 4)] [
        text("name", 2).always(), field("value", 3, Form::Enumerator).always(), ENUMERATOR_IS_UNSIGNED,
    ];
    BasicType "DIBasicType" 12 [(0, 2), (1, 0x24)] [
        TAG, text("name", 2), node("scope", 11), node("file", 9), number("line", 10), size("size", 3),
        number("align", 4), number("dataSize", 8), named("encoding", 5, &dwarf::ENCODINGS),
        number("num_extra_inhabitants", 7), flags(6),
    ];
    FixedPointType "DIFixedPointType" 12 [(0, 2), (1, 0x24)] [
        TAG, text("name", 2), node("scope", 11), node("file", 9), number("line", 10), size("size", 3),
        number("align", 4), named("encoding", 5, &dwarf::ENCODINGS), flags(6),
        named("kind", 7, &dwarf::FIXED_POINTS).always(),
        field("factor", 8, Form::Signed).when(|record| record[7] != RATIONAL && record[8] != 0),
        field("numerator", 12, Form::Ratio(0)).when(|record| record[7] == RATIONAL),
        field("denominator", 12, Form::Ratio(1)).when(|record| record[7] == RATIONAL),
    ];
    StringType "DIStringType" 9 [(0, 2), (1, 0x12)] [
        TAG, text("name", 2), node("stringLength", 3), node("stringLengthExpression", 4),
        node("stringLocationExpression", 5), size("size", 6), number("align", 7),
        named("encoding", 8, &dwarf::ENCODINGS),
    ];
    SubrangeType "DISubrangeType" 13 [(0, 2)] [
        text("name", 1), node("scope", 4), node("file", 2), number("line", 3), size("size", 5), number("align", 6),
        flags(7), node("baseType", 8), node("lowerBound", 9), node("upperBound", 10), node("stride", 11),
        node("bias", 12),
    ];
    File "DIFile" 6 [] [
        text("filename", 1).always(), text("directory", 2).always(), named("checksumkind", 3, &dwarf::CHECKSUMS),
        text("checksum", 4), field("source", 5, Form::Source),
    ];
    CompileUnit "DICompileUnit" 24 [(16, 1)] [
        named("language", 1, &dwarf::LANGUAGES).when(|record| record[1] & LANGUAGE_IS_VERSIONED == 0),
        Field { marker: LANGUAGE_IS_VERSIONED, ..named("sourceLanguageName", 1, &dwarf::LANGUAGE_NAMES) }
            .bits(0xFFFF)
            .when(|record| record[1] & LANGUAGE_IS_VERSIONED != 0),
        number("sourceLanguageVersion", 22), node("file", 2).always(), text("producer", 3),
        boolean("isOptimized", 4).always(), text("flags", 5), number("runtimeVersion", 6).always(),
        text("splitDebugFilename", 7), named("emissionKind", 8, &dwarf::EMISSIONS).always(), node("enums", 9),
        node("retainedTypes", 10), node("globals", 12), node("imports", 13), node("macros", 15), number("dwoId", 14),
        boolean("splitDebugInlining", 16), boolean("debugInfoForProfiling", 17),
        named("nameTableKind", 18, &dwarf::NAME_TABLES), boolean("rangesBaseAddress", 19), text("sysroot", 20),
        text("sdk", 21), named("dialect", 23, &dwarf::LANGUAGE_DIALECTS),
    ];
    Namespace "DINamespace" 3 [] [text("name", 2), node("scope", 1).always(), boolean("exportSymbols", 0).bits(2)];
    Module "DIModule" 9 [] [
        node("scope", 2).always(), text("name", 3), text("configMacros", 4), text("includePath", 5),
        text("apinotes", 6), node("file", 1), number("line", 7), boolean("isDecl", 8),
    ];
    CommonBlock "DICommonBlock" 6 [] [
        node("scope", 1).always(), node("declaration", 2).always(), text("name", 3), node("file", 4),
        number("line", 5),
    ];
    TemplateType "DITemplateTypeParameter" 4 [] [text("name", 1), node("type", 2).always(), boolean("defaulted", 3)];
    TemplateValue "DITemplateValueParameter" 6 [(1, 0x30)] [
        TAG, text("name", 2), node("type", 3), boolean("defaulted", 4), node("value", 5).always(),
    ];
    GlobalVariable "DIGlobalVariable" 13 [(0, 4), (8, 1)] [
        text("name", 2), text("linkageName", 3), node("scope", 1).always(), node("file", 4), number("line", 5),
        node("type", 6), boolean("isLocal", 7).always(), boolean("isDefinition", 8).always(), node("declaration", 9),
        node("templateParams", 10), number("align", 11), node("annotations", 12),
    ];
    GlobalVariableExpression "DIGlobalVariableExpression" 3 [] [node("var", 1), node("expr", 2)];
    Label "DILabel" 7 [(6, u64::MAX)] [
        node("scope", 1).always(), text("name", 2), node("file", 3), number("line", 4).always(), number("column", 5),
        boolean("isArtificial", 0).bits(2), number("coroSuspendIdx", 6),
    ];
    ObjcProperty "DIObjCProperty" 8 [] [
        text("name", 1), node("file", 2), number("line", 3), text("setter", 4), text("getter", 5),
        number("attributes", 6), node("type", 7),
    ];
    ImportedEntity "DIImportedEntity" 8 [] [
        TAG.always(), text("name", 5), node("scope", 2).always(), node("entity", 3), node("file", 6),
        number("line", 4), node("elements", 7),
    ];
    Macro "DIMacro" 5 [] [
        named("type", 1, &dwarf::MACROS).always(), number("line", 2), text("name", 3), text("value", 4),
    ];
    MacroFile "DIMacroFile" 5 [(1, 3)] [
        named("type", 1, &dwarf::MACROS).never(), number("line", 2), node("file", 3).always(), node("nodes", 4),
    ];
}

fn is_signed_pointer(record: &[u64]) -> bool {
    record[14] != 0
}
