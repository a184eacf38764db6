//! Merges the name indexes of DWARF 5, one for each input, into one for the whole output.
//!
//! The inputs arrive relocated, and `.debug_str` has been merged, so equal names have equal offsets. An entry names its
//! unit by a position in its own index's lists and its parent by an offset in its own pool, and both are renumbered.

use super::{Reader, put_u32};
use crate::number::put_uleb128;
use gimli::{DwForm, DwIdx, Reader as _, constants as dw};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const VERSION: u16 = 5;

#[derive(Default)]
struct Index<'a> {
    /// The lists of units, as they are encoded.
    compile_units: &'a [u8],
    local_types: &'a [u8],
    foreign_types: &'a [u8],
    augmentation: &'a [u8],
    names: Vec<Name>,
}

struct Name {
    hash: u32,
    string: u32,
    entries: Vec<Entry>,
}

struct Entry {
    /// In its own pool.
    offset: usize,
    shape: Abbreviation,
    values: Vec<u64>,
}

/// A tag and its attributes.
type Abbreviation = (u64, Vec<(DwIdx, DwForm)>);

/// `None` if an index is damaged, or has a form that is not known here.
pub fn merge(section: &[u8]) -> Option<Vec<u8>> {
    let mut rest = Reader::new(section, gimli::LittleEndian);
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let length = rest.read_u32().ok()?;
        parts.push(rest.split(length as usize).ok()?);
        // Each input is aligned to four bytes.
        rest.skip((rest.len().wrapping_sub(section.len()) % 4).min(rest.len())).ok()?;
    }
    let parts = parts.into_par_iter().filter(|part| !part.is_empty());
    let mut indexes: Vec<Index<'_>> = parts.map(parse).collect::<Option<_>>()?;
    renumber_units(&mut indexes);
    encode(&indexes)
}

fn parse(mut input: Reader<'_>) -> Option<Index<'_>> {
    if input.read_u32().ok()? != u32::from(VERSION) {
        return None;
    }
    let mut counts = [0; 7];
    for count in &mut counts {
        *count = input.read_u32().ok()? as usize;
    }
    let [units, local_types, foreign_types, buckets, names, abbreviations_size, augmentation_size] = counts;
    if buckets == 0 && names != 0 {
        return None;
    }
    let mut take = |size: usize| input.split(size).ok();
    let mut index = Index { augmentation: take(augmentation_size.next_multiple_of(4))?.slice(), ..Index::default() };
    index.compile_units = take(4 * units)?.slice();
    index.local_types = take(4 * local_types)?.slice();
    index.foreign_types = take(8 * foreign_types)?.slice();
    take(4 * buckets)?;
    let mut hashes = take(4 * names)?;
    let mut strings = take(4 * names)?;
    let mut offsets = take(4 * names)?;
    let abbreviations = parse_abbreviations(take(abbreviations_size)?)?;
    for _ in 0..names {
        let entries = parse_entries(input, offsets.read_u32().ok()? as usize, &abbreviations)?;
        index.names.push(Name { hash: hashes.read_u32().ok()?, string: strings.read_u32().ok()?, entries });
    }
    Some(index)
}

fn parse_abbreviations(mut input: Reader<'_>) -> Option<FxHashMap<u64, Abbreviation>> {
    let mut abbreviations = FxHashMap::default();
    while let code @ 1.. = input.read_uleb128().ok()? {
        let tag = input.read_uleb128().ok()?;
        let mut attributes = Vec::new();
        while let (kind @ 1.., form) = (input.read_uleb128_u16().ok()?, input.read_uleb128_u16().ok()?) {
            attributes.push((DwIdx(kind), DwForm(form)));
        }
        abbreviations.insert(code, (tag, attributes));
    }
    Some(abbreviations)
}

fn parse_entries(pool: Reader<'_>, start: usize, abbreviations: &FxHashMap<u64, Abbreviation>) -> Option<Vec<Entry>> {
    let mut input = pool;
    input.skip(start).ok()?;
    let mut entries = Vec::new();
    loop {
        let offset = pool.len() - input.len();
        let code @ 1.. = input.read_uleb128().ok()? else { return Some(entries) };
        let shape = abbreviations.get(&code)?.clone();
        let mut values = Vec::new();
        for &(_, form) in &shape.1 {
            let mut bytes = [0; 8];
            input.read_slice(&mut bytes[..width(form)?]).ok()?;
            values.push(u64::from_le_bytes(bytes));
        }
        entries.push(Entry { offset, shape, values });
    }
}

fn width(form: DwForm) -> Option<usize> {
    match form {
        dw::DW_FORM_flag_present => Some(0),
        dw::DW_FORM_data1 | dw::DW_FORM_ref1 | dw::DW_FORM_flag => Some(1),
        dw::DW_FORM_data2 | dw::DW_FORM_ref2 => Some(2),
        dw::DW_FORM_data4 | dw::DW_FORM_ref4 => Some(4),
        dw::DW_FORM_data8 | dw::DW_FORM_ref8 | dw::DW_FORM_ref_sig8 => Some(8),
        _ => None,
    }
}

/// Makes each entry name its unit by a position in the joined lists, in which foreign types follow all local ones.
fn renumber_units(indexes: &mut [Index<'_>]) {
    let mut firsts = Vec::new();
    let mut totals = [0; 3];
    for index in indexes.iter() {
        firsts.push(totals);
        totals[0] += index.compile_units.len() as u64 / 4;
        totals[1] += index.local_types.len() as u64 / 4;
        totals[2] += index.foreign_types.len() as u64 / 8;
    }
    let form = match totals[0].max(totals[1] + totals[2]) {
        ..=0xFF => dw::DW_FORM_data1,
        0x100..=0xFFFF => dw::DW_FORM_data2,
        _ => dw::DW_FORM_data4,
    };
    indexes.par_iter_mut().zip(firsts).for_each(|(index, [first_unit, first_local, first_foreign])| {
        let local_count = index.local_types.len() as u64 / 4;
        for entry in index.names.iter_mut().flat_map(|name| &mut name.entries) {
            let mut has_unit = false;
            for (attribute, value) in entry.shape.1.iter_mut().zip(&mut entry.values) {
                let (shift, is_unit) = match attribute.0 {
                    dw::DW_IDX_compile_unit => (first_unit, true),
                    dw::DW_IDX_type_unit if *value < local_count => (first_local, true),
                    dw::DW_IDX_type_unit => (totals[1] + first_foreign - local_count, false),
                    _ => continue,
                };
                *value = value.wrapping_add(shift);
                attribute.1 = form;
                has_unit |= is_unit;
            }
            // An index of one unit leaves it out.
            if !has_unit {
                entry.shape.1.push((dw::DW_IDX_compile_unit, form));
                entry.values.push(first_unit);
            }
        }
    });
}

fn encode(indexes: &[Index<'_>]) -> Option<Vec<u8>> {
    let all = indexes.iter().enumerate().flat_map(|(number, it)| it.names.iter().map(move |name| (number, name)));
    let mut all: Vec<(usize, &Name)> = all.collect();
    all.par_sort_by_key(|(_, name)| (name.hash, name.string));
    let mut names: Vec<&[(usize, &Name)]> = all.chunk_by(|a, b| a.1.string == b.1.string).collect();
    let bucket_count = (names.len() / 2).max(1);
    let bucket_of = |copies: &[(usize, &Name)]| copies[0].1.hash as usize % bucket_count;
    names.par_sort_by_key(|copies| bucket_of(copies));

    let mut pool = Pool::default();
    let mut buckets = vec![0; bucket_count];
    let mut offsets = Vec::new();
    for (position, copies) in names.iter().enumerate() {
        let first = &mut buckets[bucket_of(copies)];
        if *first == 0 {
            *first = position + 1;
        }
        put_u32(&mut offsets, pool.bytes.len());
        for &(number, name) in *copies {
            for entry in &name.entries {
                pool.add(number, entry)?;
            }
        }
        pool.bytes.push(0);
    }
    pool.finish()?;

    let joined = |list: for<'a> fn(&Index<'a>) -> &'a [u8]| indexes.iter().map(list).collect::<Vec<_>>().concat();
    let units = [joined(|it| it.compile_units), joined(|it| it.local_types), joined(|it| it.foreign_types)];
    // It says whose conventions the entries follow, so it holds only if all agree.
    let first = indexes.first()?.augmentation;
    let augmentation = if indexes.iter().all(|index| index.augmentation == first) { first } else { &[] };
    let mut merged = vec![0; 4];
    let counts = [units[0].len() / 4, units[1].len() / 4, units[2].len() / 8, bucket_count, names.len()];
    for word in [VERSION.into()].into_iter().chain(counts).chain([pool.abbreviations.len(), augmentation.len()]) {
        put_u32(&mut merged, word);
    }
    merged.extend(augmentation);
    merged.extend(units.concat());
    for first in buckets {
        put_u32(&mut merged, first);
    }
    merged.extend(names.iter().flat_map(|copies| copies[0].1.hash.to_le_bytes()));
    merged.extend(names.iter().flat_map(|copies| copies[0].1.string.to_le_bytes()));
    merged.extend(offsets);
    merged.extend(pool.abbreviations);
    merged.extend(pool.bytes);
    let length = u32::try_from(merged.len() - 4).ok()?;
    merged[..4].copy_from_slice(&length.to_le_bytes());
    Some(merged)
}

/// The entries of the merged index, and their abbreviations.
#[derive(Default)]
struct Pool<'a> {
    bytes: Vec<u8>,
    abbreviations: Vec<u8>,
    codes: FxHashMap<&'a Abbreviation, u64>,
    /// The new offset of each entry, by the number of its index and its old offset.
    moved: FxHashMap<(usize, usize), usize>,
    /// The places that are to hold the new offset of such an entry.
    parents: Vec<(usize, (usize, usize))>,
}

impl<'a> Pool<'a> {
    fn add(&mut self, index: usize, entry: &'a Entry) -> Option<()> {
        let next_code = self.codes.len() as u64 + 1;
        let code = *self.codes.entry(&entry.shape).or_insert(next_code);
        let (tag, attributes) = &entry.shape;
        if code == next_code {
            let pairs = attributes.iter().flat_map(|(kind, form)| [kind.0.into(), form.0.into()]);
            for number in [code, *tag].into_iter().chain(pairs).chain([0, 0]) {
                put_uleb128(&mut self.abbreviations, number);
            }
        }
        self.moved.insert((index, entry.offset), self.bytes.len());
        put_uleb128(&mut self.bytes, code);
        for (&attribute, &value) in attributes.iter().zip(&entry.values) {
            match attribute {
                (dw::DW_IDX_parent, dw::DW_FORM_ref4) => self.parents.push((self.bytes.len(), (index, value as usize))),
                (dw::DW_IDX_parent, form) if form != dw::DW_FORM_flag_present => return None,
                _ => {}
            }
            self.bytes.extend(&value.to_le_bytes()[..width(attribute.1)?]);
        }
        Some(())
    }

    fn finish(&mut self) -> Option<()> {
        self.abbreviations.push(0);
        for (place, parent) in &self.parents {
            self.bytes[*place..][..4].copy_from_slice(&(*self.moved.get(parent)? as u32).to_le_bytes());
        }
        Some(())
    }
}
