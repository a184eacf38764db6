//! Gives blocks their addresses and writes a function's section.
//!
//! Every jump starts in its shortest form, and those that do not reach grow until all do.

use super::{Atom, Code, End, Fixup, Unwinding};
use crate::elf::{Relocation, Section};
use crate::lir::BlockId;
use ingot_bitcode::ir::LocationId;
use smallvec::SmallVec;

const LOOP_ALIGN: u32 = 16;
/// More padding than this costs more than a straddled fetch window.
const MAX_PADDING: u32 = 10;
/// After this many sweeps every jump that could still fall short takes its long form.
const MAX_SWEEPS: usize = 12;

/// How a target jumps within a function.
pub struct Branches {
    pub invert: fn(u32) -> u32,
    /// The bytes of a jump with a condition or none, short or long.
    pub size: fn(Option<u32>, bool) -> u32,
    /// Whether the short form reaches this far from its own start.
    pub reaches: fn(Option<u32>, i64) -> bool,
    pub encode: fn(&mut Vec<u8>, Option<u32>, bool, i64),
    pub pad: fn(&mut Vec<u8>, u32),
    /// What a function without any instruction is given, so that it has an address of its own.
    pub trap: &'static [u8],
}

/// From its offset on, the code has these properties.
#[derive(Clone, Copy)]
pub struct Row {
    pub offset: u32,
    pub state: u8,
    pub point: Option<u32>,
    pub location: Option<LocationId>,
}

pub struct Assembled {
    /// For each block.
    pub offsets: Vec<u32>,
    pub rows: Vec<Row>,
    /// The start and the end of each call that may throw, in order.
    pub calls: Vec<(u32, u32, Unwinding)>,
    pub size: u32,
}

#[derive(Clone, Copy)]
struct Jump {
    condition: Option<u32>,
    target: BlockId,
    is_long: bool,
}

struct Placed {
    id: BlockId,
    /// Without its jumps.
    size: u32,
    is_aligned: bool,
    /// Assembly in it asks for alignment, so its size depends on its offset.
    has_padding: bool,
    jumps: SmallVec<[Jump; 2]>,
}

/// The section is empty at first.
pub fn assemble(code: &Code, branches: &Branches, section: &mut Section) -> Assembled {
    let mut placed = choose_jumps(code, branches);
    let mut offsets = vec![0; code.blocks.len()];
    for sweep in 0.. {
        assign_offsets(code, &mut placed, branches, &mut offsets);
        if !grow_jumps(&mut placed, branches, &offsets, sweep >= MAX_SWEEPS) {
            break;
        }
    }
    let mut assembled = Assembled { offsets, rows: Vec::new(), calls: Vec::new(), size: 0 };
    section.bytes.reserve(code.bytes.len() + 4 * placed.len());
    for Placed { id, jumps, is_aligned, .. } in placed {
        let block = &code.blocks[id.index()];
        let padding = assembled.offsets[id.index()] - section.bytes.len() as u32;
        // The CPU runs through the padding, in the state that the loop has.
        let state = block.atoms.first().map_or(block.end_state, |atom| atom.state);
        if padding > 0 {
            assembled.note(Row { offset: section.bytes.len() as u32, state, point: None, location: None });
            (branches.pad)(&mut section.bytes, padding);
        }
        if is_aligned {
            section.align = section.align.max(LOOP_ALIGN.into());
        }
        for atom in &block.atoms {
            assembled.add(code, atom, section);
            if atom.align > 0 {
                let offset = section.bytes.len() as u32;
                (branches.pad)(&mut section.bytes, offset.next_multiple_of(1 << atom.align) - offset);
                section.align = section.align.max(1 << atom.align);
            }
        }
        for jump in jumps {
            let offset = section.bytes.len() as u32;
            assembled.note(Row {
                offset,
                state: block.end_state,
                point: block.end_point,
                location: block.end_location,
            });
            let distance = i64::from(assembled.offsets[jump.target.index()]) - i64::from(offset);
            (branches.encode)(&mut section.bytes, jump.condition, jump.is_long, distance);
        }
    }
    // A label or a landing pad must lie within the function.
    let last = code.order.last().map(|last| assembled.offsets[last.index()]);
    if last == Some(section.bytes.len() as u32) {
        section.bytes.extend(branches.trap);
    }
    assembled.size = section.bytes.len() as u32;
    assembled
}

impl Assembled {
    pub fn rows_with_ends(&self) -> impl Iterator<Item = (Row, u32)> {
        self.rows.iter().copied().zip(self.rows.iter().skip(1).map(|next| next.offset).chain([self.size]))
    }

    fn note(&mut self, row: Row) {
        let key = |row: &Row| (row.state, row.point, row.location);
        if self.rows.last().is_none_or(|last| key(last) != key(&row)) {
            self.rows.push(row);
        }
    }

    fn add(&mut self, code: &Code, atom: &Atom, section: &mut Section) {
        let start = section.bytes.len() as u32;
        self.note(Row { offset: start, state: atom.state, point: atom.point, location: atom.location });
        section.bytes.extend_from_slice(code.bytes_of(atom));
        if let Some(Fixup { offset, kind, symbol, addend }) = atom.fixup {
            let offset = (start + u32::from(offset)).into();
            section.relocations.push(Relocation { offset, kind: kind.into(), symbol, addend: addend.into() });
        }
        if atom.unwinding != Unwinding::Never {
            self.calls.push((start, section.bytes.len() as u32, atom.unwinding));
        }
    }
}

fn choose_jumps(code: &Code, branches: &Branches) -> Vec<Placed> {
    let mut placed = Vec::with_capacity(code.order.len());
    for (position, &id) in code.order.iter().enumerate() {
        let block = &code.blocks[id.index()];
        let next = code.order.get(position + 1).copied();
        let frequency = |block: BlockId| code.blocks[block.index()].frequency;
        let mut jumps = SmallVec::new();
        let mut jump = |condition, target| jumps.push(Jump { condition, target, is_long: false });
        let last = match block.end {
            End::Stop => None,
            End::Jump(target) => Some(target),
            End::Branch(condition, yes, no)
                if Some(yes) == next || Some(no) != next && frequency(no) > frequency(yes) =>
            {
                jump(Some((branches.invert)(condition)), no);
                Some(yes)
            }
            End::Branch(condition, yes, no) => {
                jump(Some(condition), yes);
                Some(no)
            }
        };
        if let Some(target) = last.filter(|_| last != next || block.keeps_jump) {
            jump(None, target);
        }
        let size = block.atoms.iter().map(|atom| u32::from(atom.length)).sum();
        let has_padding = block.atoms.iter().any(|atom| atom.align > 0);
        placed.push(Placed { id, size, is_aligned: block.is_aligned, has_padding, jumps });
    }
    placed
}

fn assign_offsets(code: &Code, placed: &mut [Placed], branches: &Branches, offsets: &mut [u32]) {
    let mut offset = 0u32;
    for block in placed {
        let aligned = offset.next_multiple_of(LOOP_ALIGN);
        if block.is_aligned && aligned - offset <= MAX_PADDING {
            offset = aligned;
        }
        offsets[block.id.index()] = offset;
        if block.has_padding {
            let atoms = code.blocks[block.id.index()].atoms.iter();
            let end = atoms.fold(offset, |at, atom| at.next_multiple_of(1 << atom.align) + u32::from(atom.length));
            block.size = end - offset;
        }
        offset += block.size + block.jumps.iter().map(|it| (branches.size)(it.condition, it.is_long)).sum::<u32>();
    }
}

/// Says whether any has grown.
fn grow_jumps(placed: &mut [Placed], branches: &Branches, offsets: &[u32], is_hasty: bool) -> bool {
    let mut has_grown = false;
    for block in placed {
        let mut offset = offsets[block.id.index()] + block.size;
        for jump in &mut block.jumps {
            let distance = i64::from(offsets[jump.target.index()]) - i64::from(offset);
            offset += (branches.size)(jump.condition, jump.is_long);
            if !jump.is_long && !(branches.reaches)(jump.condition, if is_hasty { distance * 4 } else { distance }) {
                jump.is_long = true;
                has_grown = true;
            }
        }
    }
    has_grown
}
