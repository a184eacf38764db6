//! AMDGPU's relocations: what they need of the layout, and their values.

use super::Failure;
use super::input::{Definition, Object, Relocation};
use super::layout::{Layout, Place, Target};
use std::collections::{BTreeMap, BTreeSet};

const NONE: u32 = 0;
const ABS32_LO: u32 = 1;
const ABS32_HI: u32 = 2;
const ABS64: u32 = 3;
const REL32: u32 = 4;
const REL64: u32 = 5;
const ABS32: u32 = 6;
const GOTPCREL: u32 = 7;
const GOTPCREL32_LO: u32 = 8;
const GOTPCREL32_HI: u32 = 9;
const REL32_LO: u32 = 10;
const REL32_HI: u32 = 11;
/// The only one that is left for the loader.
pub const RELATIVE64: u32 = 13;
const REL16: u32 = 14;

#[derive(Default)]
pub struct Needs {
    /// The slot of each symbol that is reached through the GOT.
    pub got: BTreeMap<usize, u64>,
    /// How many pointers the loader must adjust.
    pub pointers: usize,
}

/// A word to which the loader adds its base address.
pub struct Pointer {
    pub address: u64,
    pub value: u64,
}

/// Each relocation that reaches the output, with its section's number and place.
fn relocations<'a>(
    object: &'a Object<'_>,
    places: &'a [Option<Place>],
) -> impl Iterator<Item = (usize, Place, &'a Relocation)> {
    let kept = places.iter().enumerate().filter_map(|(index, place)| Some((index, (*place)?)));
    let all =
        kept.flat_map(|(index, place)| object.sections[index].relocations.iter().map(move |it| (index, place, it)));
    all.filter(|(.., relocation)| relocation.kind != NONE)
}

impl Needs {
    pub fn scan(object: &Object<'_>, layout: &Layout) -> Result<Self, Failure> {
        let mut needs = Self::default();
        let mut undefined = BTreeSet::new();
        for (index, _, relocation) in relocations(object, &layout.places) {
            if !object.sections[index].is_loaded() {
                continue;
            }
            let symbol = &object.symbols[relocation.symbol];
            let Some(target) = layout.target(symbol) else {
                if symbol.definition != Definition::Undefined {
                    return Err(unsupported(object, relocation, "has no address"));
                }
                undefined.insert(symbol.name.to_vec());
                continue;
            };
            let moves = matches!(target, Target::Within(..));
            match relocation.kind {
                ABS64 => needs.pointers += usize::from(moves),
                GOTPCREL | GOTPCREL32_LO | GOTPCREL32_HI if !needs.got.contains_key(&relocation.symbol) => {
                    needs.got.insert(relocation.symbol, needs.got.len() as u64);
                    needs.pointers += usize::from(moves);
                }
                ABS32 | ABS32_LO | ABS32_HI if moves => {
                    return Err(unsupported(object, relocation, "needs a fixed address, which a code object lacks"));
                }
                _ => {}
            }
        }
        if undefined.is_empty() { Ok(needs) } else { Err(Failure::Undefined(undefined.into_iter().collect())) }
    }
}

/// `got` is the position of that section, if there is one.
pub fn apply(
    object: &Object<'_>,
    needs: &Needs,
    got: Option<usize>,
    layout: &mut Layout,
) -> Result<Vec<Pointer>, Failure> {
    let mut pointers = Vec::new();
    let got_address = got.map_or(0, |got| layout.sections[got].address);
    // Only debug info can name what is not there.
    let target_of =
        |layout: &Layout, symbol: usize| layout.target(&object.symbols[symbol]).unwrap_or(Target::Absolute(0));
    for (&symbol, &slot) in &needs.got {
        let target = target_of(layout, symbol);
        let value = layout.address(target);
        if let Target::Within(..) = target {
            pointers.push(Pointer { address: got_address + 8 * slot, value });
        } else if let Some(got) = got {
            layout.sections[got].bytes[8 * slot as usize..][..8].copy_from_slice(&value.to_le_bytes());
        }
    }
    let places = layout.places.clone();
    for (index, place, relocation) in relocations(object, &places) {
        let section = &object.sections[index];
        let own_offset = if place.is_reversed {
            section.size.wrapping_sub(relocation.offset).wrapping_sub(8)
        } else {
            relocation.offset
        };
        let offset = place.offset.wrapping_add(own_offset);
        let here = layout.address(Target::Within(place.section, offset));
        let target = target_of(layout, relocation.symbol);
        let destination = match (relocation.kind, needs.got.get(&relocation.symbol)) {
            (GOTPCREL | GOTPCREL32_LO | GOTPCREL32_HI, Some(slot)) => got_address + 8 * slot,
            _ => layout.address(target),
        };
        let absolute = destination.wrapping_add_signed(relocation.addend);
        if relocation.kind == ABS64 && section.is_loaded() && matches!(target, Target::Within(..)) {
            pointers.push(Pointer { address: here, value: absolute });
            continue;
        }
        let (width, value) =
            field(relocation.kind, absolute, here).map_err(|why| unsupported(object, relocation, why))?;
        let bytes = layout.sections[place.section].bytes.get_mut(offset as usize..).and_then(|it| it.get_mut(..width));
        let bytes = bytes.ok_or_else(|| unsupported(object, relocation, "lies outside its section"))?;
        bytes.copy_from_slice(&value.to_le_bytes()[..width]);
    }
    pointers.sort_by_key(|pointer| pointer.address);
    Ok(pointers)
}

/// The width and the value of what to write at `here`.
fn field(kind: u32, absolute: u64, here: u64) -> Result<(usize, u64), &'static str> {
    let relative = absolute.wrapping_sub(here);
    let checked = |fits: bool, field| if fits { Ok(field) } else { Err("is out of range") };
    match kind {
        ABS32_LO => Ok((4, absolute)),
        ABS32_HI => Ok((4, absolute >> 32)),
        ABS32 => {
            checked(u32::try_from(absolute).is_ok() || i32::try_from(absolute.cast_signed()).is_ok(), (4, absolute))
        }
        ABS64 => Ok((8, absolute)),
        REL32_LO | GOTPCREL32_LO => Ok((4, relative)),
        REL32_HI | GOTPCREL32_HI => Ok((4, relative >> 32)),
        REL32 | GOTPCREL => checked(i32::try_from(relative.cast_signed()).is_ok(), (4, relative)),
        REL64 => Ok((8, relative)),
        REL16 => {
            // A branch counts words from the next instruction.
            let words = relative.cast_signed().wrapping_sub(4) / 4;
            checked(i16::try_from(words).is_ok(), (2, words.cast_unsigned()))
        }
        _ => Err("is of a type that Ingot does not know"),
    }
}

fn unsupported(object: &Object<'_>, relocation: &Relocation, why: &str) -> Failure {
    let symbol = &object.symbols[relocation.symbol];
    let name = match symbol.definition {
        Definition::Section(index) if symbol.name.is_empty() => object.sections[index].name,
        _ => symbol.name,
    };
    Failure::Other(format!(
        "a reference to {} (relocation {}) {why}",
        ingot_diagnostics::demangle(name),
        relocation.kind
    ))
}
