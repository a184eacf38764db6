//! Where the fields of debug-info nodes are in their records, and what their flags mean.

macro_rules! fields {
    ($($kind:ident { $($name:ident = $position:literal),* })*) => {
        $(pub mod $kind {
            $(pub const $name: usize = $position;)*
        })*
    };
}

fields! {
    unit {
        LANGUAGE = 1, FILE = 2, PRODUCER = 3, SPLIT_FILE = 7, EMISSION = 8, ENUMS = 9, RETAINED_TYPES = 10, GLOBALS = 12,
        IMPORTS = 13, DWO_ID = 14, MACROS = 15, NAME_TABLE = 18
    }
    file { NAME = 1, DIRECTORY = 2, CHECKSUM_KIND = 3, CHECKSUM = 4, SOURCE = 5 }
    basic { SIZE = 3, ENCODING = 5 }
    ty {
        TAG = 1, NAME = 2, FILE = 3, SCOPE = 5, BASE = 6, SIZE = 7, ALIGN = 8, OFFSET = 9, FLAGS = 10, EXTRA = 11,
        ELEMENTS = 11, VTABLE_HOLDER = 13, TEMPLATE_PARAMETERS = 14, DISCRIMINATOR = 16
    }
    signature { FLAGS = 1, TYPES = 2, CONVENTION = 3 }
    subrange { COUNT = 1, LOWER = 2, UPPER = 3 }
    enumerator { FLAGS = 0, WIDTH = 1, NAME = 2, VALUE = 3 }
    template_type { NAME = 1, TYPE = 2 }
    template_value { TAG = 1, NAME = 2, TYPE = 3, VALUE = 5 }
    subprogram {
        FILE = 4, LINE = 5, TYPE = 6, SCOPE_LINE = 7, CONTAINING_TYPE = 8, PROPERTIES = 9, VIRTUAL_INDEX = 10, FLAGS = 11,
        UNIT = 12, TEMPLATE_PARAMETERS = 13, DECLARATION = 14, RETAINED_NODES = 15
    }
    scoped { SCOPE = 1, NAME = 2, LINKAGE_NAME = 3 }
    block { FILE = 2, DISCRIMINATOR = 3 }
    local { FILE = 3, TYPE = 5, POSITION = 6, FLAGS = 7 }
    label { FILE = 3 }
    global { FILE = 4, TYPE = 6, IS_LOCAL = 7, IS_DEFINITION = 8, DECLARATION = 9, TEMPLATE_PARAMETERS = 10, ALIGN = 11 }
    global_expression { VARIABLE = 1, OPERATIONS = 2 }
    import { TAG = 1, SCOPE = 2, ENTITY = 3, LINE = 4, NAME = 5, FILE = 6 }
}

pub mod flag {
    pub const ACCESS: u64 = 3;
    pub const DECLARATION: u64 = 4;
    pub const VIRTUAL: u64 = 0x20;
    pub const ARTIFICIAL: u64 = 0x40;
    pub const EXPLICIT: u64 = 0x80;
    pub const PROTOTYPED: u64 = 0x100;
    pub const OBJECT_POINTER: u64 = 0x400;
    pub const VECTOR: u64 = 0x800;
    pub const STATIC_MEMBER: u64 = 0x1000;
    pub const LVALUE: u64 = 0x2000;
    pub const RVALUE: u64 = 0x4000;
    pub const EXPORTS_SYMBOLS: u64 = 0x8000;
    pub const BIT_FIELD: u64 = 0x8_0000;
    pub const NO_RETURN: u64 = 0x10_0000;
    pub const BY_VALUE: u64 = 0x40_0000;
    pub const BY_REFERENCE: u64 = 0x80_0000;
    pub const ENUM_CLASS: u64 = 0x100_0000;
}

/// Of a subprogram.
pub mod property {
    pub const VIRTUALITY: u64 = 3;
    pub const LOCAL: u64 = 4;
    pub const DEFINITION: u64 = 8;
    pub const MAIN: u64 = 0x100;
    pub const DELETED: u64 = 0x200;
}
