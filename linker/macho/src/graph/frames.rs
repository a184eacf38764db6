//! Gives each function its unwind information: a compact encoding if one can describe it, or else a frame record.
//!
//! Both tables are read by the addresses that they hold within the object, never through global names, so a record
//! describes this object's copy of an inline function and dies with it.

use super::atom::{Kind, Location, Relocation, Target, Unwind};
use super::atom_map::is_eh_frame;
use super::builder::Builder;
use super::relocations::sign;
use crate::bytes::Cursor;
use crate::input::Section;
use ingot_linker_common::{ParseError, ParseResult};
use object::LittleEndian as LE;
use object::macho::RelocationInfo;
use rustc_hash::{FxHashMap, FxHashSet};

pub const MODE_MASK: u32 = 0x0F00_0000;
const COMPACT_ENTRY_SIZE: usize = 32;
const INDIRECT_RELATIVE_32: u64 = 0x9B;
const OMITTED: u64 = 0xFF;

/// Reads a section's fields as if the object were linked at its own addresses.
struct Fields<'a> {
    section: &'a Section<'a>,
    corrections: FxHashMap<usize, i64>,
    relocations: FxHashMap<usize, RelocationInfo>,
}

impl Fields<'_> {
    fn read(&self, cursor: &mut Cursor<'_>, size: usize) -> ParseResult<i64> {
        let correction = self.corrections.get(&cursor.position).copied().unwrap_or(0);
        Ok(cursor.signed(size)?.wrapping_add(correction))
    }
}

/// How the records that share a common entry store their pointers: the size of each, if it is there.
#[derive(Clone, Copy, Default)]
struct Formats {
    function: Option<usize>,
    exception_table: Option<usize>,
}

impl<'a> Builder<'a> {
    pub(super) fn add_unwind_info(&mut self) -> ParseResult<()> {
        let native = self.native;
        let mut described = FxHashSet::default();
        if let Some(section) = native.section(b"__LD", b"__compact_unwind") {
            self.add_compact_entries(&self.fields(section), &mut described)?;
        }
        if let Some(index) = native.sections.iter().position(is_eh_frame) {
            self.add_frame_records(index, &self.fields(&native.sections[index]), &mut described)?;
        }
        for atom in self.atoms.iter_mut() {
            atom.unwind.sort_by_key(|unwind| unwind.offset);
        }
        Ok(())
    }

    fn fields(&self, section: &'a Section<'a>) -> Fields<'a> {
        let mut fields = Fields { section, corrections: FxHashMap::default(), relocations: FxHashMap::default() };
        for raw in section.relocations.iter().map(|raw| raw.info(LE)) {
            if raw.r_extern
                && let Some(symbol) = self.native.symbols.get(raw.r_symbolnum as usize)
            {
                let correction = fields.corrections.entry(raw.r_address as usize).or_default();
                *correction =
                    correction.wrapping_add(sign(self.resolved.options.cpu, &raw).wrapping_mul(symbol.value as i64));
            }
            fields.relocations.insert(raw.r_address as usize, raw);
        }
        fields
    }

    fn add_compact_entries(&mut self, fields: &Fields<'_>, described: &mut FxHashSet<Location>) -> ParseResult<()> {
        for start in (0..fields.section.data.len()).step_by(COMPACT_ENTRY_SIZE) {
            let mut cursor = Cursor::at(fields.section.data, start);
            let function = fields.read(&mut cursor, 8)?;
            let length = cursor.unsigned(4)?;
            let encoding = cursor.unsigned(4)? as u32;
            if length == 0 || encoding == 0 || encoding & MODE_MASK == self.resolved.options.cpu.dwarf_unwind_mode() {
                continue;
            }
            let raw = fields.relocations.get(&cursor.position);
            let stored = cursor.unsigned(8)?;
            let personality =
                raw.map(|raw| if raw.r_extern { self.named_target(raw) } else { self.target_at(raw, stored) });
            let has_table = fields.relocations.contains_key(&cursor.position);
            let table = fields.read(&mut cursor, 8)?;
            let function = self.described(function as u64)?;
            let unwind = Unwind {
                offset: function.offset,
                length,
                encoding,
                personality: personality.transpose()?,
                exception_table: if has_table { Some(self.described(table as u64)?) } else { None },
                frame: None,
            };
            if described.insert(function) {
                self.atom(function).unwind.push(unwind);
            }
        }
        Ok(())
    }

    fn add_frame_records(
        &mut self,
        index: usize,
        fields: &Fields<'_>,
        described: &mut FxHashSet<Location>,
    ) -> ParseResult<()> {
        let data = fields.section.data;
        let base = fields.section.address;
        let mut common_entries = FxHashMap::default();
        for start in self.atom_map.sections[index].starts.clone() {
            let mut cursor = Cursor::at(data, start as usize);
            if data.is_empty() || cursor.unsigned(4)? == 0 {
                continue;
            }
            let distance = fields.read(&mut cursor, 4)?;
            if distance == 0 {
                common_entries.insert(start, formats(&mut cursor)?);
                continue;
            }
            let common = (start + 4).wrapping_sub(distance as u64);
            let formats = *common_entries.get(&common).ok_or("a frame record's common entry is missing")?;
            let size = formats.function.ok_or_else(unknown_encoding)?;
            let pointer = |cursor: &mut Cursor<'_>, size| {
                let offset = cursor.position;
                let distance = fields.read(cursor, size)?;
                let address = (base + offset as u64).wrapping_add_signed(distance);
                ParseResult::Ok((distance != 0).then_some((offset, size, address)))
            };
            let function = pointer(&mut cursor, size)?;
            let length = cursor.unsigned(size)?;
            let table = formats.exception_table.map(|size| cursor.uleb().and_then(|_| pointer(&mut cursor, size)));
            let Some((.., address)) = function else { continue };
            if length == 0 {
                continue;
            }
            let location = self.described(address)?;
            if !described.insert(location) {
                continue;
            }
            let record = self.described(base + start)?;
            let common = self.described(base + common)?;
            let field = start as u32 + 4;
            self.attach(index, Relocation::new(field, Kind::Subtrahend, common.atom, 0))?;
            self.attach(index, Relocation::new(field, Kind::Difference32, record.atom, 4))?;
            for (offset, size, address) in function.into_iter().chain(table.transpose()?.flatten()) {
                let kind = if size == 8 { Kind::Delta64 } else { Kind::Delta32 };
                self.attach(index, Relocation::new(offset as u32, kind, Target::Local(self.described(address)?), 0))?;
            }
            let encoding = self.resolved.options.cpu.dwarf_unwind_mode();
            let offset = location.offset;
            let frame = Some(record.atom);
            self.atom(location).unwind.push(Unwind {
                offset,
                length,
                encoding,
                personality: None,
                exception_table: None,
                frame,
            });
        }
        Ok(())
    }

    fn described(&self, address: u64) -> ParseResult<Location> {
        Ok(self.atom_map.find(address).ok_or("its unwind information describes something that is not in it")?)
    }
}

fn unknown_encoding() -> ParseError {
    ParseError::Unsupported("its __eh_frame encodes pointers in a way that compilers for macOS do not".into())
}

/// Reads a common entry, from its version on.
fn formats(cursor: &mut Cursor<'_>) -> ParseResult<Formats> {
    let size_of = |encoding| match encoding {
        0x10 | 0x1C => Ok(Some(8)),
        0x1B => Ok(Some(4)),
        OMITTED => Ok(None),
        _ => Err(unknown_encoding()),
    };
    let version = cursor.unsigned(1)?;
    let augmentation = cursor.c_string()?;
    // The two alignment factors, and the register that holds the return address.
    cursor.uleb()?;
    cursor.uleb()?;
    if version == 1 {
        cursor.unsigned(1)?;
    } else {
        cursor.uleb()?;
    }
    let mut formats = Formats::default();
    for letter in augmentation {
        match letter {
            b'z' => {
                cursor.uleb()?;
            }
            b'R' => formats.function = size_of(cursor.unsigned(1)?)?,
            b'L' => formats.exception_table = size_of(cursor.unsigned(1)?)?,
            // The personality routine's slot, which has a relocation of its own.
            b'P' if cursor.unsigned(1)? == INDIRECT_RELATIVE_32 => {
                cursor.take(4)?;
            }
            b'S' | b'B' | b'G' => {}
            _ => return Err(unknown_encoding()),
        }
    }
    Ok(formats)
}
