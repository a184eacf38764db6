//! Cuts `.eh_frame` into its records, so that each function's unwind data can live or die with the function.

use super::section::{Role, Section};
use crate::input::{ObjectFile, Rela, SymbolSection};
use ingot_files::Storage;
use ingot_linker_common::{ParseError, ParseResult};
use object::LittleEndian as LE;

#[derive(Default)]
pub struct Frames<'a> {
    pub cies: Vec<Record<'a>>,
    /// Those of the sections that are present, ordered by section.
    pub fdes: Vec<Fde<'a>>,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// From the length field on.
    pub bytes: &'a [u8],
    pub relocations: &'a [Rela],
    /// Its offset in its section, from which its relocations' offsets count.
    pub start: u64,
    /// The index of that section in the object.
    pub section: u32,
}

pub struct Fde<'a> {
    /// Its first relocation is the start of the function; any other is its LSDA.
    pub record: Record<'a>,
    /// An index into [`Frames::cies`].
    pub cie: u32,
    /// The index in the object of the section that it describes.
    pub function: u32,
}

impl<'a> Frames<'a> {
    pub(super) fn read(elf: &ObjectFile<'a>, sections: &mut [Section<'a>], storage: &'a Storage) -> ParseResult<Self> {
        let mut frames = Self::default();
        for (index, section) in sections.iter_mut().enumerate().filter(|(_, section)| section.role == Role::EhFrame) {
            section.sort_relocations(storage);
            frames.split(elf, index as u32, section.data, section.relocations)?;
        }
        frames.fdes.retain(|fde| sections[fde.function as usize].role == Role::Content);
        frames.fdes.sort_by_key(|fde| fde.function);
        let mut start = 0;
        for run in frames.fdes.chunk_by(|a, b| a.function == b.function) {
            sections[run[0].function as usize].frames = start..start + run.len() as u32;
            start += run.len() as u32;
        }
        Ok(frames)
    }

    pub fn of(&self, section: &Section<'_>) -> &[Fde<'a>] {
        &self.fdes[section.frames.start as usize..section.frames.end as usize]
    }

    fn split(
        &mut self,
        elf: &ObjectFile<'a>,
        section: u32,
        mut data: &'a [u8],
        mut rest: &'a [Rela],
    ) -> ParseResult<()> {
        let first_cie = self.cies.len();
        let mut start = 0;
        while let Some(&length) = data.first_chunk() {
            let length = u32::from_le_bytes(length);
            if length == 0 {
                break;
            }
            if length == u32::MAX {
                return Err(ParseError::Unsupported("its .eh_frame is in the 64-bit format".into()));
            }
            let bytes = data.split_off(..length as usize + 4).ok_or("a record runs past the end of .eh_frame")?;
            let id = bytes[4..]
                .first_chunk()
                .map(|&id| u32::from_le_bytes(id))
                .ok_or("a record of .eh_frame is too short")?;
            let end = start + bytes.len() as u64;
            let count = rest.iter().take_while(|rela| rela.r_offset.get(LE) < end).count();
            let record = Record { bytes, relocations: rest.split_off(..count).unwrap_or_default(), start, section };
            if id == 0 {
                self.cies.push(record);
            } else if let Some(begin) = record.relocations.first()
                && let SymbolSection::Index(function) = elf.symbol_section(begin.r_sym(LE, false) as usize)?
            {
                let cie_start = (start + 4).wrapping_sub(id.into());
                let cie = self.cies[first_cie..].binary_search_by_key(&cie_start, |cie| cie.start);
                let cie = (first_cie + cie.map_err(|_| "an FDE points to no CIE")?) as u32;
                self.fdes.push(Fde { record, cie, function: function as u32 });
            }
            start = end;
        }
        Ok(())
    }
}
