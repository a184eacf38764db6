//! The output sections of a code object, and their addresses.
//!
//! There are three segments: read-only data, code, and writable data. They follow each other in the file without
//! padding, and each is moved a page further in memory.

use super::Failure;
use super::input::{Definition, Object, Section, Symbol};
use object::elf;
use rustc_hash::FxHashMap;

pub const HEADER_SIZE: u64 = 64;
pub const PROGRAM_HEADER_SIZE: u64 = 56;
/// The headers themselves, the three segments, the dynamic section and the note.
pub const MAX_PROGRAM_HEADERS: u64 = 6;
const PAGE_SIZE: u64 = 4096;
/// That of a constructor that names none.
const LAST_PRIORITY: u32 = 65535;
/// Sections named `PREFIX.anything` are joined.
const PREFIXES: [&str; 5] = [".text", ".rodata", ".data.rel.ro", ".data", ".bss"];

#[derive(Default)]
pub struct OutputSection {
    pub name: Vec<u8>,
    pub kind: u32,
    pub flags: u64,
    pub align: u64,
    pub size: u64,
    /// Empty for a section of zeros.
    pub bytes: Vec<u8>,
    pub entry_size: u64,
    /// A position in [`Layout::sections`].
    pub link: Option<usize>,
    pub info: u32,
    /// Its number in the file.
    pub index: u16,
    pub address: u64,
    pub offset: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segment {
    ReadOnly,
    Code,
    Writable,
    NotLoaded,
}

/// Where an input section lies.
#[derive(Clone, Copy)]
pub struct Place {
    pub section: usize,
    pub offset: u64,
    /// It is a list of constructors in the old form, which is read from its end.
    pub is_reversed: bool,
}

/// What a symbol stands for.
#[derive(Clone, Copy)]
pub enum Target {
    Absolute(u64),
    /// A position in [`Layout::sections`], and an offset.
    Within(usize, u64),
}

#[derive(Default)]
pub struct Layout {
    pub sections: Vec<OutputSection>,
    /// One for each input section.
    pub places: Vec<Option<Place>>,
    pub page_size: u64,
    by_name: FxHashMap<Vec<u8>, usize>,
}

/// The output section of an input section, and its rank there.
struct Destination<'a> {
    name: &'a [u8],
    kind: u32,
    rank: u32,
    is_reversed: bool,
}

impl OutputSection {
    pub fn segment(&self) -> Segment {
        let has = |flag: u32| self.flags & u64::from(flag) != 0;
        match (has(elf::SHF_ALLOC), has(elf::SHF_EXECINSTR), has(elf::SHF_WRITE)) {
            (false, ..) => Segment::NotLoaded,
            (true, true, _) => Segment::Code,
            (true, false, true) => Segment::Writable,
            (true, false, false) => Segment::ReadOnly,
        }
    }
}

impl Layout {
    pub fn gather(object: &Object<'_>) -> Result<Self, Failure> {
        let mut layout = Self { places: vec![None; object.sections.len()], ..Self::default() };
        let mut members: Vec<(usize, Destination<'_>)> =
            object.sections.iter().enumerate().filter_map(|(index, it)| Some((index, destination(it)?))).collect();
        members.sort_by_key(|(_, destination)| destination.rank);
        for (index, Destination { name, kind, is_reversed, .. }) in members {
            let input = &object.sections[index];
            let position = match layout.by_name.get(name) {
                Some(&position) => position,
                None => layout.add(OutputSection { name: name.to_vec(), kind, ..OutputSection::default() }),
            };
            let output = &mut layout.sections[position];
            let offset = output.size.next_multiple_of(input.align);
            output.flags |= input.flags & u64::from(elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR);
            output.align = output.align.max(input.align);
            output.size = offset
                .checked_add(input.size)
                .filter(|&size| size < 1 << 48)
                .ok_or_else(|| Failure::Other(format!("the section {} is too large", String::from_utf8_lossy(name))))?;
            if kind != elf::SHT_NOBITS {
                output.kind = kind;
                output.bytes.resize(offset as usize, 0);
                output.bytes.extend(input.bytes);
            } else if output.kind != elf::SHT_NOBITS {
                output.bytes.resize(output.size as usize, 0);
            }
            layout.places[index] = Some(Place { section: position, offset, is_reversed });
        }
        // The linker's own sections need a few numbers too.
        if layout.sections.len() + 16 >= elf::SHN_LORESERVE.into() {
            return Err(Failure::Other("it has too many sections".into()));
        }
        Ok(layout)
    }

    /// Returns its position.
    pub fn add(&mut self, section: OutputSection) -> usize {
        self.by_name.insert(section.name.clone(), self.sections.len());
        self.sections.push(section);
        self.sections.len() - 1
    }

    pub fn assign_addresses(&mut self) {
        self.page_size = self.sections.iter().map(|section| section.align).fold(PAGE_SIZE, u64::max);
        let mut order: Vec<&mut OutputSection> = self.sections.iter_mut().collect();
        order.sort_by_key(|it| (it.segment(), it.kind != elf::SHT_NOTE, it.kind == elf::SHT_NOBITS));
        let mut offset = HEADER_SIZE + MAX_PROGRAM_HEADERS * PROGRAM_HEADER_SIZE;
        let mut address = offset;
        let mut segment = Segment::ReadOnly;
        for (index, section) in (1..).zip(order) {
            if section.segment() != segment {
                segment = section.segment();
                address = address.next_multiple_of(self.page_size) + offset % self.page_size;
            }
            let padding = address.next_multiple_of(section.align) - address;
            section.index = index;
            if segment == Segment::NotLoaded {
                section.offset = offset.next_multiple_of(section.align);
            } else {
                section.address = address + padding;
                section.offset = if section.kind == elf::SHT_NOBITS { offset } else { offset + padding };
                address = section.address + section.size;
            }
            offset = section.offset + section.bytes.len() as u64;
        }
    }

    /// `None` if nothing defines it.
    pub fn target(&self, symbol: &Symbol<'_>) -> Option<Target> {
        match symbol.definition {
            Definition::Absolute => Some(Target::Absolute(symbol.value)),
            Definition::Section(index) => {
                let place = self.places[index]?;
                Some(Target::Within(place.section, place.offset.wrapping_add(symbol.value)))
            }
            Definition::Undefined => {
                self.bound(symbol.name).or((symbol.binding == elf::STB_WEAK).then_some(Target::Absolute(0)))
            }
            Definition::Unallocated => None,
        }
    }

    pub fn address(&self, target: Target) -> u64 {
        match target {
            Target::Absolute(value) => value,
            Target::Within(section, offset) => self.sections[section].address.wrapping_add(offset),
        }
    }

    /// The symbols that a linker defines at the ends of sections. LLVM's kernels that run constructors use them.
    fn bound(&self, name: &[u8]) -> Option<Target> {
        let (section, is_end): (&[u8], bool) = match name {
            b"__init_array_start" => (b".init_array", false),
            b"__init_array_end" => (b".init_array", true),
            b"__fini_array_start" => (b".fini_array", false),
            b"__fini_array_end" => (b".fini_array", true),
            _ => match name.strip_prefix(b"__start_") {
                Some(section) => (section, false),
                None => (name.strip_prefix(b"__stop_")?, true),
            },
        };
        let position = *self.by_name.get(section)?;
        Some(Target::Within(position, if is_end { self.sections[position].size } else { 0 }))
    }
}

/// `None` for a section that only a linker reads.
fn destination<'a>(section: &Section<'a>) -> Option<Destination<'a>> {
    let is_content = section.is_loaded() || section.kind == elf::SHT_PROGBITS && section.name != b".note.GNU-stack";
    if !is_content || section.flags & u64::from(elf::SHF_EXCLUDE) != 0 {
        return None;
    }
    let suffix =
        |prefix: &str| section.name.strip_prefix(prefix.as_bytes()).filter(|rest| matches!(rest, [] | [b'.', ..]));
    // LLVM's C API asks for the old lists, whose numbers count down.
    let lists = [(".init_array", ".ctors", elf::SHT_INIT_ARRAY), (".fini_array", ".dtors", elf::SHT_FINI_ARRAY)];
    for (name, old_name, kind) in lists {
        let Some(rest) = suffix(name).or(suffix(old_name)) else { continue };
        let is_reversed = suffix(old_name).is_some();
        let rank = match rest.get(1..).and_then(|digits| str::from_utf8(digits).ok()?.parse::<u32>().ok()) {
            Some(number) if is_reversed => LAST_PRIORITY.saturating_sub(number),
            Some(number) => number,
            None => LAST_PRIORITY,
        };
        return Some(Destination { name: name.as_bytes(), kind, rank, is_reversed });
    }
    let name = PREFIXES.into_iter().find(|prefix| suffix(prefix).is_some()).map_or(section.name, str::as_bytes);
    // LLVM ends `.text` with padding for the GPU's instruction prefetch, which must come after all code.
    let rank = u32::from(section.name == b".text");
    Some(Destination { name, kind: section.kind, rank, is_reversed: false })
}
