//! Which output section each input section goes to.

use crate::input;
use crate::options::{Options, SectionName};
use ingot_linker_common::ids::{SectionId, Table};
use object::macho::{self, S_ATTR_PURE_INSTRUCTIONS, S_ATTR_SOME_INSTRUCTIONS};
use std::fmt;

pub const CODE: u32 = S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS;
pub const S_INIT_FUNC_OFFSETS: u32 = 0x16;

/// Sections of `__DATA` that only the loader writes to.
const CONSTANT_DATA: [&[u8]; 11] = [
    b"__got",
    b"__const",
    b"__cfstring",
    b"__mod_init_func",
    b"__mod_term_func",
    b"__objc_classlist",
    b"__objc_nlclslist",
    b"__objc_catlist",
    b"__objc_nlcatlist",
    b"__objc_protolist",
    b"__objc_imageinfo",
];

pub struct Section {
    pub name: SectionName,
    pub flags: u32,
    /// The least alignment, whatever it holds.
    pub align: u8,
    /// It is written even if it is empty.
    pub is_forced: bool,
}

impl Section {
    pub fn kind(&self) -> u32 {
        self.flags & macho::SECTION_TYPE
    }

    pub fn is_code(&self) -> bool {
        self.flags & CODE != 0
    }

    pub fn is_zero_filled(&self) -> bool {
        is_zero_filled(self.flags)
    }

    /// Whether each of its atoms has an entry in the indirect symbol table.
    pub fn is_indirect(&self) -> bool {
        matches!(self.kind(), macho::S_NON_LAZY_SYMBOL_POINTERS | macho::S_LAZY_SYMBOL_POINTERS | macho::S_SYMBOL_STUBS)
    }

    /// Whether it holds the first values of thread-local variables.
    pub fn is_thread_template(&self) -> bool {
        matches!(self.kind(), macho::S_THREAD_LOCAL_REGULAR | macho::S_THREAD_LOCAL_ZEROFILL)
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", String::from_utf8_lossy(&self.name.segment), String::from_utf8_lossy(&self.name.section))
    }
}

fn is_zero_filled(flags: u32) -> bool {
    matches!(flags & macho::SECTION_TYPE, macho::S_ZEROFILL | macho::S_GB_ZEROFILL | macho::S_THREAD_LOCAL_ZEROFILL)
}

pub type Sections = Table<SectionId, Section>;

/// `None` for a section that is not copied to the output.
pub fn for_input(sections: &mut Sections, options: &Options, input: &input::Section<'_>) -> Option<SectionId> {
    let is_dropped = input.flags & macho::S_ATTR_DEBUG != 0
        || matches!(input.segment, b"__LLVM" | b"__LD" | b"__DWARF")
        || matches!(input.name, b"__llvm_addrsig" | b"__objc_imageinfo");
    let kind = if input.kind() == macho::S_COALESCED { macho::S_REGULAR } else { input.kind() };
    let flags = kind | input.flags & (CODE | macho::S_ATTR_NO_DEAD_STRIP);
    let (segment, name, flags): (&[u8], &[u8], u32) = match (input.segment, input.name) {
        _ if is_dropped => return None,
        _ if kind == macho::S_MOD_INIT_FUNC_POINTERS && options.chained_fixups => {
            (b"__TEXT", b"__init_offsets", S_INIT_FUNC_OFFSETS)
        }
        (b"__TEXT", b"__StaticInit" | b"__textcoal_nt") => (b"__TEXT", b"__text", flags),
        (segment, b"__const_coal") => (segment, b"__const", flags),
        (b"__DATA", b"__datacoal_nt") => (b"__DATA", b"__data", flags),
        (segment, name) => (segment, name, flags),
    };
    Some(named(sections, options, segment, name, flags))
}

/// The section that the options make of this name. It is added if it is new.
pub fn named(sections: &mut Sections, options: &Options, segment: &[u8], name: &[u8], flags: u32) -> SectionId {
    let name = final_name(options, segment, name);
    let id = find(sections, &name).unwrap_or_else(|| {
        let asked = options.section_alignments.iter().rfind(|(known, _)| *known == name).map(|&(_, align)| align);
        // The loader and the unwinder read these two as words, whatever the objects say.
        let has_words = flags & macho::SECTION_TYPE == macho::S_THREAD_LOCAL_VARIABLES || name.section == b"__eh_frame";
        let align = asked.unwrap_or(0).max(if has_words { 3 } else { 0 });
        sections.add(Section { name, flags, align, is_forced: false })
    });
    let section = &mut sections[id];
    // Zeros can be written out, but contents cannot be left out.
    if section.is_zero_filled() && !is_zero_filled(flags) {
        section.flags = section.flags & !macho::SECTION_TYPE | flags & macho::SECTION_TYPE;
    }
    section.flags |= flags & !macho::SECTION_TYPE;
    id
}

pub fn find(sections: &Sections, name: &SectionName) -> Option<SectionId> {
    sections.entries().find(|(_, section)| section.name == *name).map(|(id, _)| id)
}

pub fn final_name(options: &Options, segment: &[u8], section: &[u8]) -> SectionName {
    let mut name = SectionName { segment: segment.into(), section: section.into() };
    if let Some((_, new)) = options.renamed_sections.iter().rfind(|(old, _)| *old == name) {
        name = new.clone();
    } else if options.data_const && segment == b"__DATA" && CONSTANT_DATA.contains(&section) {
        name.segment = b"__DATA_CONST".into();
    }
    if let Some((_, new)) = options.renamed_segments.iter().rfind(|(old, _)| *old == name.segment) {
        name.segment.clone_from(new);
    }
    name
}
