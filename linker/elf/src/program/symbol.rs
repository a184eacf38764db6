//! A symbol as the output will have it.

use crate::resolve::{Global, Resolved, Scope};
use ingot_bitcode::symtab::Visibility;
use ingot_linker_common::ids::{FileId, SectionId};
use object::elf;

#[derive(Clone, Copy, Default)]
pub struct Symbol<'a> {
    /// As its defining file spells it, which may include a version.
    pub name: &'a [u8],
    /// An offset in its section, an absolute value, or an index among its shared library's symbols.
    pub value: u64,
    pub size: u64,
    pub place: Place,
    pub kind: u8,
    /// For a symbol that the output does not define, weak unless some reference is not.
    pub binding: u8,
    pub visibility: u8,
    /// A native object uses it without defining it.
    pub referenced: bool,
    pub exported: bool,
    /// Its address is found only at run time.
    pub preemptible: bool,
    /// A layout has shown that some code reaches it only through the GOT.
    pub is_far: bool,
    /// It is the symbol of a thread-local section. Relocations ask this too often to look at the section.
    pub is_tls_section: bool,
    /// For a global definition, its entry in `.gnu.version`; `VER_NDX_LOCAL` makes it local.
    pub version: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Place {
    #[default]
    Undefined,
    /// In a section that is not part of the link.
    Discarded,
    Absolute,
    Section(SectionId),
    Shared(FileId),
    /// An index into the program's linker-defined symbols.
    LinkerSymbol(u32),
    /// By a script, once addresses are known.
    Computed {
        absolute: bool,
    },
    /// Left for a later link to allocate. Its value is its alignment.
    Common,
}

impl Symbol<'_> {
    pub(super) fn invalid() -> Self {
        Self { name: b"<symbol index out of range>", place: Place::Discarded, ..Self::default() }
    }

    pub fn is_defined(&self) -> bool {
        !matches!(self.place, Place::Undefined | Place::Discarded | Place::Shared(_))
    }

    /// Whether it is local in the output, as a hidden global becomes.
    pub fn is_local(&self) -> bool {
        self.is_defined() && self.version == elf::VER_NDX_LOCAL
    }

    /// Whether its value is the same wherever the output is loaded.
    pub fn is_absolute(&self) -> bool {
        matches!(self.place, Place::Absolute | Place::Undefined | Place::Computed { absolute: true })
    }

    /// Whether nothing defines it, now or at run time.
    pub fn is_null(&self) -> bool {
        self.place == Place::Undefined && !self.preemptible
    }

    /// An ifunc whose resolver this output must run itself.
    pub fn is_local_ifunc(&self) -> bool {
        self.kind == elf::STT_GNU_IFUNC && !self.preemptible && self.is_defined()
    }

    pub(super) fn set_scope(&mut self, scope: Scope) {
        self.exported = scope.exported;
        self.preemptible = scope.preemptible;
        self.version = scope.version;
    }
}

pub(super) fn with_scope<'a>(mut symbol: Symbol<'a>, global: &Global<'_>, resolved: &Resolved<'_>) -> Symbol<'a> {
    symbol.visibility = visibility(global);
    if symbol.binding == elf::STB_GNU_UNIQUE && !resolved.options.gnu_unique {
        symbol.binding = elf::STB_GLOBAL;
    }
    symbol.set_scope(resolved.scope(
        global,
        symbol.name,
        symbol.kind == elf::STT_FUNC,
        symbol.binding == elf::STB_WEAK,
    ));
    symbol
}

pub fn visibility(global: &Global<'_>) -> u8 {
    match global.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Protected => elf::STV_PROTECTED,
        Visibility::Hidden => elf::STV_HIDDEN,
    }
}

/// What a linker-defined symbol, such as `_end` or `__start_NAME`, is the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkerSymbol<'a> {
    FileHeader,
    /// The bounds of an output section. They are equal if there is no such section.
    Start(&'a [u8]),
    End(&'a [u8]),
    GotBase,
    EndOfCode,
    EndOfData,
    StartOfZeros,
    EndOfImage,
    /// What offsets within the module's TLS block count from.
    TlsBase,
}

/// A name without the `.llvm.N` that LTO adds to a local which two of its objects use.
pub fn without_suffix(name: &[u8]) -> &[u8] {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    name[..name.len() - digits].strip_suffix(b".llvm.").unwrap_or(name)
}
