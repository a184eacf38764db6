//! The table of attributes: for each, its number in bitcode, its keyword in text, its argument, where it may stand and
//! the types that it fits. The reader, the writer, the parser, the printer and the verifier know these only from here.

use super::Dialect;
use super::keywords::Words;

/// What an attribute applies to. A variable's attributes stand in the function slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Function,
    Result,
    Parameter(u32),
}

/// The variant of [`Attribute`](super::Attribute) that holds an attribute with its argument. LLVM prints
/// them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AttrForm {
    Flag,
    Type,
    Int,
    Range,
    RangeList,
}

/// The types that a parameter or result with an attribute may have. A plural includes vectors.
#[derive(Clone, Copy)]
pub(crate) enum TypeClass {
    Integer,
    Integers,
    Pointer,
    Pointers,
    /// Also arrays of them, and structs whose fields are all alike.
    Floats,
    NotVoid,
}

const FUNCTION: u8 = 1;
const RESULT: u8 = 2;
const PARAMETER: u8 = 4;

/// Each row is `Variant = code "keyword" form [positions]`, and then the types that it fits unless it fits all,
/// and `; since RELEASE` unless every dialect has it.
macro_rules! attributes {
    ($(
        $variant:ident = $code:literal $keyword:literal $form:ident [$($position:ident)*] $($class:ident)?
        $(; since $since:literal)?,
    )*) => {
        coded! {
            /// The attributes that LLVM knows by number.
            Attr, "attribute" { $($variant = $code),* }
        }

        impl Attr {
            /// Those of one form are in the order in which LLVM prints them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub(crate) const KEYWORDS: Words<Self> = Words(&[$((Self::$variant, $keyword)),*]);

            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            pub fn form(self) -> AttrForm {
                match self {
                    $(Self::$variant => AttrForm::$form,)*
                }
            }

            /// The first dialect that has it.
            pub fn since(self) -> Dialect {
                match self {
                    $($(Self::$variant => const { Dialect::llvm($since) },)?)*
                    _ => Dialect::OLDEST,
                }
            }

            fn positions(self) -> u8 {
                match self {
                    $(Self::$variant => $($position)|*,)*
                }
            }

            pub(crate) fn type_class(self) -> Option<TypeClass> {
                match self {
                    $($(Self::$variant => Some(TypeClass::$class),)?)*
                    _ => None,
                }
            }
        }
    };
}

/// Flags that a release has given an argument, and the argument that means what the flag did.
const FORMER_FLAGS: &[(Attr, Dialect, u64)] = &[(Attr::DeadOnReturn, Dialect::llvm(23), u64::MAX)];

impl Attr {
    /// The argument that goes without saying, if it was once a flag, and the first dialect that has others.
    pub(crate) fn former_flag(self) -> Option<(u64, Dialect)> {
        FORMER_FLAGS.iter().find(|(kind, ..)| *kind == self).map(|&(_, since, argument)| (argument, since))
    }

    pub(crate) fn form_in(self, dialect: Dialect) -> AttrForm {
        match self.former_flag() {
            Some((_, since)) if dialect < since => AttrForm::Flag,
            _ => self.form(),
        }
    }

    pub fn applies_to(self, slot: Slot) -> bool {
        let position = match slot {
            Slot::Function => FUNCTION,
            Slot::Result => RESULT,
            Slot::Parameter(_) => PARAMETER,
        };
        self.positions() & position != 0
    }
}

// Those of one form are in the order in which LLVM prints them. The last four are from older versions, as are `readnone`,
// `readonly` and `writeonly` on a function; LLVM's reader turns those into `captures` and `memory`.
attributes! {
    Alignment                       =   1 "align"                             Int       [RESULT PARAMETER] Pointers,
    AllocAlign                      =  80 "allocalign"                        Flag      [PARAMETER] Integer,
    AllocKind                       =  82 "allockind"                         Int       [FUNCTION],
    AllocSize                       =  51 "allocsize"                         Int       [FUNCTION],
    AllocatedPointer                =  81 "allocptr"                          Flag      [PARAMETER] Pointer,
    AlwaysInline                    =   2 "alwaysinline"                      Flag      [FUNCTION],
    Builtin                         =  35 "builtin"                           Flag      [FUNCTION],
    Captures                        = 102 "captures"                          Int       [PARAMETER] Pointer,
    Cold                            =  36 "cold"                              Flag      [FUNCTION],
    Convergent                      =  43 "convergent"                        Flag      [FUNCTION],
    CoroOnlyDestroyWhenComplete     =  90 "coro_only_destroy_when_complete"   Flag      [FUNCTION],
    CoroElideSafe                   =  98 "coro_elide_safe"                   Flag      [FUNCTION],
    DeadOnReturn                    = 103 "dead_on_return"                    Int       [PARAMETER] Pointer,
    DeadOnUnwind                    =  91 "dead_on_unwind"                    Flag      [PARAMETER] Pointer,
    DenormalFpEnv                   = 106 "denormal_fpenv"                    Int       [FUNCTION]; since 23,
    DisableSanitizerInstrumentation =  78 "disable_sanitizer_instrumentation" Flag      [FUNCTION],
    Flatten                         = 108 "flatten"                           Flag      [FUNCTION]; since 23,
    FnRetThunkExtern                =  84 "fn_ret_thunk_extern"               Flag      [FUNCTION],
    Hot                             =  72 "hot"                               Flag      [FUNCTION],
    HybridPatchable                 =  95 "hybrid_patchable"                  Flag      [FUNCTION],
    ImmArg                          =  60 "immarg"                            Flag      [PARAMETER],
    InReg                           =   5 "inreg"                             Flag      [RESULT PARAMETER],
    InlineHint                      =   4 "inlinehint"                        Flag      [FUNCTION],
    JumpTable                       =  40 "jumptable"                         Flag      [FUNCTION],
    MinSize                         =   6 "minsize"                           Flag      [FUNCTION],
    MustProgress                    =  70 "mustprogress"                      Flag      [FUNCTION],
    Naked                           =   7 "naked"                             Flag      [FUNCTION],
    Nest                            =   8 "nest"                              Flag      [PARAMETER] Pointer,
    NoAlias                         =   9 "noalias"                           Flag      [RESULT PARAMETER] Pointer,
    NoBuiltin                       =  10 "nobuiltin"                         Flag      [FUNCTION],
    NoCallback                      =  71 "nocallback"                        Flag      [FUNCTION],
    NoCfCheck                       =  56 "nocf_check"                        Flag      [FUNCTION],
    NoCreateUndefOrPoison           = 105 "nocreateundeforpoison"             Flag      [FUNCTION],
    NoDivergenceSource              = 100 "nodivergencesource"                Flag      [FUNCTION],
    NoDuplicate                     =  12 "noduplicate"                       Flag      [FUNCTION],
    NoExt                           =  99 "noext"                             Flag      [RESULT PARAMETER],
    NoFree                          =  62 "nofree"                            Flag      [FUNCTION PARAMETER],
    NoIpa                           = 109 "noipa"                             Flag      [FUNCTION]; since 23,
    NoImplicitFloat                 =  13 "noimplicitfloat"                   Flag      [FUNCTION],
    NoInline                        =  14 "noinline"                          Flag      [FUNCTION],
    NoMerge                         =  66 "nomerge"                           Flag      [FUNCTION],
    NoOutline                       = 107 "nooutline"                         Flag      [FUNCTION]; since 23,
    NoProfile                       =  73 "noprofile"                         Flag      [FUNCTION],
    NoRecurse                       =  48 "norecurse"                         Flag      [FUNCTION],
    NoRedZone                       =  16 "noredzone"                         Flag      [FUNCTION],
    NoReturn                        =  17 "noreturn"                          Flag      [FUNCTION],
    NoSanitizeBounds                =  79 "nosanitize_bounds"                 Flag      [FUNCTION],
    NoSanitizeCoverage              =  76 "nosanitize_coverage"               Flag      [FUNCTION],
    NoSync                          =  63 "nosync"                            Flag      [FUNCTION],
    NoUndef                         =  68 "noundef"                           Flag      [RESULT PARAMETER] NotVoid,
    NoUnwind                        =  18 "nounwind"                          Flag      [FUNCTION],
    NonLazyBind                     =  15 "nonlazybind"                       Flag      [FUNCTION],
    NonNull                         =  39 "nonnull"                           Flag      [RESULT PARAMETER] Pointer,
    NullPointerIsValid              =  67 "null_pointer_is_valid"             Flag      [FUNCTION],
    OptForFuzzing                   =  57 "optforfuzzing"                     Flag      [FUNCTION],
    OptimizeForDebugging            =  88 "optdebug"                          Flag      [FUNCTION],
    OptimizeForSize                 =  19 "optsize"                           Flag      [FUNCTION],
    OptimizeNone                    =  37 "optnone"                           Flag      [FUNCTION],
    PresplitCoroutine               =  83 "presplitcoroutine"                 Flag      [FUNCTION],
    ReadNone                        =  20 "readnone"                          Flag      [FUNCTION PARAMETER] Pointer,
    ReadOnly                        =  21 "readonly"                          Flag      [FUNCTION PARAMETER] Pointer,
    Returned                        =  22 "returned"                          Flag      [PARAMETER],
    ReturnsTwice                    =  23 "returns_twice"                     Flag      [FUNCTION],
    SignExtend                      =  24 "signext"                           Flag      [RESULT PARAMETER] Integer,
    SafeStack                       =  44 "safestack"                         Flag      [FUNCTION],
    SanitizeAddress                 =  30 "sanitize_address"                  Flag      [FUNCTION],
    SanitizeAllocToken              = 104 "sanitize_alloc_token"              Flag      [FUNCTION],
    SanitizeHwaddress               =  55 "sanitize_hwaddress"                Flag      [FUNCTION],
    SanitizeMemtag                  =  64 "sanitize_memtag"                   Flag      [FUNCTION],
    SanitizeMemory                  =  32 "sanitize_memory"                   Flag      [FUNCTION],
    SanitizeNumericalStability      =  93 "sanitize_numerical_stability"      Flag      [FUNCTION],
    SanitizeRealtime                =  96 "sanitize_realtime"                 Flag      [FUNCTION],
    SanitizeRealtimeBlocking        =  97 "sanitize_realtime_blocking"        Flag      [FUNCTION],
    SanitizeThread                  =  31 "sanitize_thread"                   Flag      [FUNCTION],
    SanitizeType                    = 101 "sanitize_type"                     Flag      [FUNCTION],
    ShadowCallStack                 =  58 "shadowcallstack"                   Flag      [FUNCTION],
    SkipProfile                     =  85 "skipprofile"                       Flag      [FUNCTION],
    Speculatable                    =  53 "speculatable"                      Flag      [FUNCTION],
    SpeculativeLoadHardening        =  59 "speculative_load_hardening"        Flag      [FUNCTION],
    StackProtect                    =  26 "ssp"                               Flag      [FUNCTION],
    StackProtectReq                 =  27 "sspreq"                            Flag      [FUNCTION],
    StackProtectStrong              =  28 "sspstrong"                         Flag      [FUNCTION],
    StrictFp                        =  54 "strictfp"                          Flag      [FUNCTION],
    SwiftAsync                      =  75 "swiftasync"                        Flag      [PARAMETER],
    SwiftError                      =  47 "swifterror"                        Flag      [PARAMETER] Pointer,
    SwiftSelf                       =  46 "swiftself"                         Flag      [PARAMETER],
    WillReturn                      =  61 "willreturn"                        Flag      [FUNCTION],
    Writable                        =  89 "writable"                          Flag      [PARAMETER] Pointer,
    WriteOnly                       =  52 "writeonly"                         Flag      [FUNCTION PARAMETER],
    ZeroExtend                      =  34 "zeroext"                           Flag      [RESULT PARAMETER] Integer,
    ByRef                           =  69 "byref"                             Type      [PARAMETER] Pointer,
    ByVal                           =   3 "byval"                             Type      [PARAMETER] Pointer,
    ElementType                     =  77 "elementtype"                       Type      [RESULT PARAMETER] Pointer,
    InAlloca                        =  38 "inalloca"                          Type      [PARAMETER] Pointer,
    Preallocated                    =  65 "preallocated"                      Type      [FUNCTION PARAMETER] Pointer,
    StructRet                       =  29 "sret"                              Type      [PARAMETER] Pointer,
    Dereferenceable                 =  41 "dereferenceable"                   Int       [RESULT PARAMETER] Pointer,
    DereferenceableOrNull           =  42 "dereferenceable_or_null"           Int       [RESULT PARAMETER] Pointer,
    Memory                          =  86 "memory"                            Int       [FUNCTION],
    NoFpClass                       =  87 "nofpclass"                         Int       [RESULT PARAMETER] Floats,
    StackAlignment                  =  25 "alignstack"                        Int       [FUNCTION RESULT PARAMETER],
    UwTable                         =  33 "uwtable"                           Int       [FUNCTION],
    VscaleRange                     =  74 "vscale_range"                      Int       [FUNCTION],
    Range                           =  92 "range"                             Range     [RESULT PARAMETER] Integers,
    Initializes                     =  94 "initializes"                       RangeList [PARAMETER] Pointer,
    NoCapture                       =  11 "nocapture"                         Flag      [PARAMETER] Pointer,
    ArgMemOnly                      =  45 "argmemonly"                        Flag      [FUNCTION],
    InaccessibleMemOnly             =  49 "inaccessiblememonly"               Flag      [FUNCTION],
    InaccessibleOrArgMemOnly        =  50 "inaccessiblemem_or_argmemonly"     Flag      [FUNCTION],
}
