//! The sections that the linker makes itself, and the header of each.

use super::rank::Rank;
use crate::format::Format;
use object::elf::*;

const SHT_RELR: u32 = 19;

pub struct Header {
    pub name: &'static [u8],
    pub kind: u32,
    pub flags: u32,
    pub alignment: u64,
    pub entry_size: u64,
    pub rank: Rank,
}

macro_rules! synthetics {
    ($format:ident => $(
        $(#[$doc:meta])*
        $variant:ident: $name:expr, $kind:expr, $flags:expr, $alignment:expr, $entry_size:expr, $rank:ident;
    )*) => {
        /// In the order that they take among sections of equal rank.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Synthetic {
            $($(#[$doc])* $variant,)*
        }

        impl Synthetic {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
            pub const COUNT: usize = Self::ALL.len();

            pub fn header(self, $format: Format) -> Header {
                let (name, kind, flags, alignment, entry_size, rank): (&str, _, _, _, _, _) = match self {
                    $(Self::$variant => ($name, $kind, $flags, $alignment, $entry_size, Rank::$rank),)*
                };
                Header { name: name.as_bytes(), kind, flags, alignment, entry_size, rank }
            }
        }
    };
}

const READ: u32 = SHF_ALLOC;
const WRITE: u32 = SHF_ALLOC | SHF_WRITE;
const RUN: u32 = SHF_ALLOC | SHF_EXECINSTR;

synthetics! {
    format =>
    Interpreter: ".interp", SHT_PROGBITS, READ, 1, 0, Interpreter;
    BuildId: ".note.gnu.build-id", SHT_NOTE, READ, 4, 0, Note;
    Package: ".note.package", SHT_NOTE, READ, 4, 0, Note;
    Properties: ".note.gnu.property", SHT_NOTE, READ, 8, 0, Note;
    DynamicSymbols: ".dynsym", SHT_DYNSYM, READ, format.word, format.symbol_size(), LoaderTable;
    SymbolVersions: ".gnu.version", SHT_GNU_VERSYM, READ, 2, 2, LoaderTable;
    VersionDefinitions: ".gnu.version_d", SHT_GNU_VERDEF, READ, 4, 0, LoaderTable;
    VersionNeeds: ".gnu.version_r", SHT_GNU_VERNEED, READ, 4, 0, LoaderTable;
    GnuHash: ".gnu.hash", SHT_GNU_HASH, READ, format.word, 0, LoaderTable;
    SysvHash: ".hash", SHT_HASH, READ, 4, 4, LoaderTable;
    DynamicStrings: ".dynstr", SHT_STRTAB, READ, 1, 0, LoaderTable;
    Relocations: if format.has_addends { ".rela.dyn" } else { ".rel.dyn" }, format.relocation_section_type(), READ,
        format.word, format.relocation_size(), LoaderTable;
    PltRelocations: if format.has_addends { ".rela.plt" } else { ".rel.plt" }, format.relocation_section_type(),
        READ | SHF_INFO_LINK, format.word, format.relocation_size(), LoaderTable;
    PackedRelocations: ".relr.dyn", SHT_RELR, READ, format.word, format.word, LoaderTable;
    ExceptionIndex: ".ARM.exidx", SHT_ARM_EXIDX, READ | SHF_LINK_ORDER, 4, 0, ReadOnly;
    EhFrameHdr: ".eh_frame_hdr", SHT_PROGBITS, READ, 4, 0, ReadOnly;
    EhFrame: ".eh_frame", SHT_PROGBITS, READ, format.word, 0, ReadOnly;
    Plt: ".plt", SHT_PROGBITS, RUN, 16, 0, Code;
    /// Jumps through GOT words that are filled at start-up.
    Stubs: ".plt.got", SHT_PROGBITS, RUN, 8, 0, Code;
    Dynamic: ".dynamic", SHT_DYNAMIC, WRITE, format.word, 2 * format.word, Relro;
    Got: ".got", SHT_PROGBITS, WRITE, format.word, 0, Relro;
    GotPlt: ".got.plt", SHT_PROGBITS, WRITE, format.word, 0, Data;
    /// Copies of a shared library's constants.
    RelroCopies: ".bss.rel.ro", SHT_NOBITS, WRITE, 1, 0, RelroZeros;
    /// Takes RELRO to the end of its page, since only whole pages can be protected.
    RelroPadding: ".relro_padding", SHT_NOBITS, WRITE, 1, 0, RelroZeros;
    /// Copies of a shared library's variables.
    Copies: ".dynbss", SHT_NOBITS, WRITE, 1, 0, Zeros;
    /// This and all that follow are not loaded.
    ArmAttributes: ".ARM.attributes", SHT_ARM_ATTRIBUTES, 0, 1, 0, Unloaded;
    RiscVAttributes: ".riscv.attributes", SHT_RISCV_ATTRIBUTES, 0, 1, 0, Unloaded;
    /// Empty until the debug sections have their places.
    GdbIndex: ".gdb_index", SHT_PROGBITS, 0, 4, 0, Unloaded;
    Symbols: ".symtab", SHT_SYMTAB, 0, format.word, format.symbol_size(), Unloaded;
    SymbolSections: ".symtab_shndx", SHT_SYMTAB_SHNDX, 0, 4, 4, Unloaded;
    SymbolNames: ".strtab", SHT_STRTAB, 0, 1, 0, Unloaded;
    SectionNames: ".shstrtab", SHT_STRTAB, 0, 1, 0, Unloaded;
}

impl Synthetic {
    /// Whether it is one of the tables that describe the file itself, which no script places.
    pub fn ends_file(self) -> bool {
        self as usize >= Self::ArmAttributes as usize
    }

    /// The section that its header's `sh_link` names.
    pub fn link(self) -> Option<Self> {
        use Synthetic::*;
        match self {
            DynamicSymbols | VersionDefinitions | VersionNeeds | Dynamic => Some(DynamicStrings),
            SymbolVersions | GnuHash | SysvHash | Relocations | PltRelocations => Some(DynamicSymbols),
            Symbols => Some(SymbolNames),
            SymbolSections => Some(Symbols),
            _ => None,
        }
    }
}
