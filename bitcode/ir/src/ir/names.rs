//! Interned byte strings, with fixed handles for those that the IR gives a meaning to.

handle! {
    /// A string of any bytes, interned in a [`Context`](super::Context).
    Name
}

macro_rules! well_known {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }

        impl Name {
            $(#[doc = concat!("`\"", $text, "\"`")] pub const $name: Self = Self(Position::$name as u32);)*
        }

        pub(super) const WELL_KNOWN: &[&str] = &[$($text),*];
    };
}

well_known! {
    EMPTY = "",
    SINGLE_THREAD = "singlethread",
    ACCESS_GROUP = "llvm.access.group",
    ALIAS_SCOPE = "alias.scope",
    ALIGN = "align",
    ASSIGN_ID = "DIAssignID",
    ASSOCIATED = "associated",
    CALL_TARGET = "call_target",
    DBG = "dbg",
    GUID = "guid",
    HEAP_ALLOC_SITE = "heapallocsite",
    INLINE_HISTORY = "inline_history",
    LOOP = "llvm.loop",
    NO_ALIAS = "noalias",
    NO_FP_CLASS = "nofpclass",
    NON_NULL = "nonnull",
    NO_UNDEF = "noundef",
    PROF = "prof",
    RANGE = "range",
    SECTION_PREFIX = "section_prefix",
    SRCLOC = "srcloc",
    TYPE = "type",
    VCALL_VISIBILITY = "vcall_visibility",
}
