//! The keywords of the text form, and what each stands for. Those of opcodes and attributes are in the IR's own tables.

use crate::ir::keywords::Words;
use crate::ir::{ComdatKind, Dialect, Linkage, Tail, Type, UnnamedAddr, Visibility};

macro_rules! words {
    ($name:ident: $ty:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        pub const $name: Words<$ty> = Words(&[$(($ty::$variant, $word)),*]);
    };
    ($name:ident: $ty:ident { $($value:literal = $word:literal),* $(,)? }) => {
        pub const $name: Words<$ty> = Words(&[$(($value, $word)),*]);
    };
}

words! { TYPES: Type {
    Void = "void", Label = "label", Metadata = "metadata", Token = "token", Half = "half", BFloat = "bfloat",
    Float = "float", Double = "double", X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    X86Amx = "x86_amx",
}}
words! { LINKAGES: Linkage {
    External = "external", Appending = "appending", Internal = "internal", ExternalWeak = "extern_weak",
    Common = "common", Private = "private", AvailableExternally = "available_externally", Weak = "weak",
    WeakOdr = "weak_odr", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
}}
words! { VISIBILITIES: Visibility { Hidden = "hidden", Protected = "protected" }}
words! { UNNAMED_ADDRESSES: UnnamedAddr { Global = "unnamed_addr", Local = "local_unnamed_addr" }}
words! { DLL_STORAGES: u8 { 1 = "dllimport", 2 = "dllexport" }}
words! { TLS_MODELS: u8 { 2 = "localdynamic", 3 = "initialexec", 4 = "localexec" }}
words! { CODE_MODELS: u8 { 1 = "tiny", 2 = "small", 3 = "kernel", 4 = "medium", 5 = "large" }}
words! { SANITIZERS: u64 {
    1 = "no_sanitize_address", 2 = "no_sanitize_hwaddress", 4 = "sanitize_memtag", 8 = "sanitize_address_dyninit",
}}
words! { COMDAT_KINDS: ComdatKind {
    Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate", SameSize = "samesize",
}}
words! { CONVENTIONS: u16 {
    0 = "ccc", 8 = "fastcc", 9 = "coldcc", 10 = "ghccc", 13 = "anyregcc", 14 = "preserve_mostcc", 15 = "preserve_allcc",
    16 = "swiftcc", 17 = "cxx_fast_tlscc", 18 = "tailcc", 19 = "cfguard_checkcc", 20 = "swifttailcc",
    21 = "preserve_nonecc", 64 = "x86_stdcallcc", 65 = "x86_fastcallcc", 66 = "arm_apcscc", 67 = "arm_aapcscc",
    68 = "arm_aapcs_vfpcc", 69 = "msp430_intrcc", 70 = "x86_thiscallcc", 71 = "ptx_kernel", 72 = "ptx_device",
    75 = "spir_func", 76 = "spir_kernel", 77 = "intel_ocl_bicc", 78 = "x86_64_sysvcc", 79 = "win64cc",
    80 = "x86_vectorcallcc", 81 = "hhvmcc", 82 = "hhvm_ccc", 83 = "x86_intrcc", 84 = "avr_intrcc", 85 = "avr_signalcc",
    87 = "amdgpu_vs", 88 = "amdgpu_gs", 89 = "amdgpu_ps", 90 = "amdgpu_cs", 91 = "amdgpu_kernel", 92 = "x86_regcallcc",
    93 = "amdgpu_hs", 95 = "amdgpu_ls", 96 = "amdgpu_es", 97 = "aarch64_vector_pcs", 98 = "aarch64_sve_vector_pcs",
    100 = "amdgpu_gfx", 102 = "aarch64_sme_preservemost_from_x0", 103 = "aarch64_sme_preservemost_from_x2",
    104 = "amdgpu_cs_chain", 105 = "amdgpu_cs_chain_preserve", 106 = "m68k_rtdcc", 107 = "graalcc",
    110 = "riscv_vector_cc", 111 = "aarch64_sme_preservemost_from_x1", 124 = "amdgpu_gfx_whole_wave",
    125 = "cheriot_compartmentcallcc", 126 = "cheriot_compartmentcalleecc", 127 = "cheriot_librarycallcc",
}}
/// `riscv_vls_cc(32)` to `riscv_vls_cc(65536)`.
pub const RISCV_VLS: std::ops::RangeInclusive<u16> = 112..=123;

words! { TAILS: Tail { Allowed = "tail", Must = "musttail", Never = "notail" }}
words! { ASM_FLAGS: u64 { 1 = "sideeffect", 2 = "alignstack", 4 = "inteldialect", 8 = "unwind" }}

words! { ALLOCATION_KINDS: u64 {
    1 = "alloc", 2 = "realloc", 4 = "free", 8 = "uninitialized", 16 = "zeroed", 32 = "aligned",
}}
words! { CAPTURES: u64 { 3 = "address", 1 = "address_is_null", 12 = "provenance", 4 = "read_provenance" }}
words! { FLOAT_CLASSES: u64 {
    1023 = "all", 3 = "nan", 1 = "snan", 2 = "qnan", 516 = "inf", 4 = "ninf", 512 = "pinf", 96 = "zero", 32 = "nzero",
    64 = "pzero", 144 = "sub", 16 = "nsub", 128 = "psub", 264 = "norm", 8 = "nnorm", 256 = "pnorm",
}}
words! { MEMORY_ACCESSES: u64 { 0 = "none", 1 = "read", 2 = "write", 3 = "readwrite" }}
// Each place has two bits of the `memory` attribute, at this shift.
words! { MEMORY_PLACES: u64 {
    0 = "argmem", 2 = "inaccessiblemem", 4 = "errnomem", 8 = "target_mem0", 10 = "target_mem1",
}}
pub const OTHER_MEMORY: u64 = 6;
/// The lower bit of every place.
pub const ALL_MEMORY: u64 = 0x555;
/// The word for all of the target's places, and the lower bit of each.
pub const TARGET_MEMORY: (&str, u64) = ("target_mem", 0x500);

// A mode is two of these, for outputs and for inputs. `denormal_fpenv` has one for all types, and one for `float`.
words! { DENORMALS: u64 { 0 = "ieee", 1 = "preservesign", 2 = "positivezero", 3 = "dynamic" }}

words! { NODE_FLAGS: u64 {
    3 = "DIFlagPublic", 1 = "DIFlagPrivate", 2 = "DIFlagProtected", 0x3_0000 = "DIFlagVirtualInheritance",
    0x1_0000 = "DIFlagSingleInheritance", 0x2_0000 = "DIFlagMultipleInheritance", 0x24 = "DIFlagIndirectVirtualBase",
    4 = "DIFlagFwdDecl", 8 = "DIFlagAppleBlock", 0x10 = "DIFlagReservedBit4", 0x20 = "DIFlagVirtual",
    0x40 = "DIFlagArtificial", 0x80 = "DIFlagExplicit", 0x100 = "DIFlagPrototyped", 0x200 = "DIFlagObjcClassComplete",
    0x400 = "DIFlagObjectPointer", 0x800 = "DIFlagVector", 0x1000 = "DIFlagStaticMember",
    0x2000 = "DIFlagLValueReference", 0x4000 = "DIFlagRValueReference", 0x8000 = "DIFlagExportSymbols",
    0x4_0000 = "DIFlagIntroducedVirtual", 0x8_0000 = "DIFlagBitField", 0x10_0000 = "DIFlagNoReturn",
    0x40_0000 = "DIFlagTypePassByValue", 0x80_0000 = "DIFlagTypePassByReference", 0x100_0000 = "DIFlagEnumClass",
    0x200_0000 = "DIFlagThunk", 0x400_0000 = "DIFlagNonTrivial", 0x800_0000 = "DIFlagBigEndian",
    0x1000_0000 = "DIFlagLittleEndian", 0x2000_0000 = "DIFlagAllCallsDescribed",
    0x4000_0000 = "DIFlagNameIsSimplified", 0 = "DIFlagZero",
}}
words! { SUBPROGRAM_FLAGS: u64 {
    1 = "DISPFlagVirtual", 2 = "DISPFlagPureVirtual", 4 = "DISPFlagLocalToUnit", 8 = "DISPFlagDefinition",
    0x10 = "DISPFlagOptimized", 0x20 = "DISPFlagPure", 0x40 = "DISPFlagElemental", 0x80 = "DISPFlagRecursive",
    0x100 = "DISPFlagMainSubprogram", 0x200 = "DISPFlagDeleted", 0x800 = "DISPFlagObjCDirect", 0 = "DISPFlagZero",
}}

/// The kinds of attachment that LLVM prints before all others, in this order, with the first dialect that knows them.
pub const FIXED_ATTACHMENTS: &[(Dialect, &str)] = &[
    (
        Dialect::OLDEST,
        "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias \
    nontemporal llvm.mem.parallel_loop_access nonnull dereferenceable dereferenceable_or_null make.implicit \
    unpredictable invariant.group align llvm.loop type section_prefix absolute_symbol associated callees irr_loop \
    llvm.access.group callback llvm.preserve.access.index vcall_visibility noundef annotation nosanitize \
    func_sanitize exclude memprof callsite kcfi_type pcsections DIAssignID coro.outside.frame mmra noalias.addrspace \
    callee_type nofree captures alloc_token implicit.ref",
    ),
    (
        Dialect::llvm(23),
        "nofpclass call_target inline_history elf_section_properties guid mem.cache_hint \
         block.uniformity.profile callgraph",
    ),
];
