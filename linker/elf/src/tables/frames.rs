//! Plans `.eh_frame`: one copy of each CIE that is used, then the FDEs of the functions that are in the output.

use crate::program::{LoadedObject, Program, Record};
use crate::prune::Kept;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The part of `.eh_frame_hdr` before its table.
const INDEX_HEADER_SIZE: u64 = 12;

#[derive(Default)]
pub struct EhFrameTable<'a> {
    pub parts: Vec<EhFramePart<'a>>,
    /// The size of `.eh_frame_hdr`.
    pub index_size: u64,
}

pub enum EhFramePart<'a> {
    Cie(&'a LoadedObject<'a>, &'a Record<'a>),
    /// One object's FDEs, each with the offset of its CIE in the output section.
    Fdes(&'a LoadedObject<'a>, Vec<(&'a Record<'a>, u64)>),
    /// A zero length, for unwinders that walk the section.
    End,
}

impl<'a> EhFramePart<'a> {
    pub fn records(&self) -> impl Iterator<Item = (&'a LoadedObject<'a>, &'a Record<'a>)> {
        let (cie, fdes) = match *self {
            Self::Cie(object, record) => (Some((object, record)), None),
            Self::Fdes(object, ref records) => (None, Some(records.iter().map(move |&(record, _)| (object, record)))),
            Self::End => (None, None),
        };
        cie.into_iter().chain(fdes.into_iter().flatten())
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Cie(_, record) => record.bytes.len() as u64,
            Self::Fdes(_, records) => records.iter().map(|(record, _)| record.bytes.len() as u64).sum(),
            Self::End => 4,
        }
    }
}

impl<'a> EhFrameTable<'a> {
    pub fn new(program: &'a Program<'a>, kept: &Kept) -> Self {
        // Until the CIEs are placed, each FDE is paired with the index of its own object's.
        let live_fdes = |object: &'a LoadedObject<'a>| {
            let live = object.frames.fdes.iter().filter(|fde| {
                let function = object.section(fde.function as usize);
                kept.is_emitted(function) && program.sections[function].size > 0
            });
            (object, live.map(|fde| (&fde.record, u64::from(fde.cie))).collect::<Vec<_>>())
        };
        let mut objects: Vec<_> =
            program.objects.par_iter().map(live_fdes).filter(|(_, fdes)| !fdes.is_empty()).collect();

        let mut table = Self::default();
        let mut offsets = FxHashMap::default();
        let mut end = 0;
        for (object, fdes) in &mut objects {
            let mut known = vec![None; object.frames.cies.len()];
            for (_, cie) in fdes {
                let record = &object.frames.cies[*cie as usize];
                *cie = *known[*cie as usize].get_or_insert_with(|| {
                    let relocations = record.relocations.iter().map(|rela| object.decode(rela));
                    let targets: Vec<_> =
                        relocations.map(|it| (it.offset - record.start, it.kind, it.symbol, it.addend)).collect();
                    *offsets.entry((record.bytes, targets)).or_insert_with(|| {
                        table.parts.push(EhFramePart::Cie(object, record));
                        end += record.bytes.len() as u64;
                        end - record.bytes.len() as u64
                    })
                });
            }
        }
        let count: usize = objects.iter().map(|(_, fdes)| fdes.len()).sum();
        if count > 0 {
            table.parts.extend(objects.into_iter().map(|(object, fdes)| EhFramePart::Fdes(object, fdes)));
            if !program.options.relocatable {
                table.parts.push(EhFramePart::End);
            }
            table.index_size = if program.options.eh_frame_header { INDEX_HEADER_SIZE + 8 * count as u64 } else { 0 };
        }
        table
    }
}
