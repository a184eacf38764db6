//! Names Arm's thunks, and marks the instruction sets and literals in them and in the PLT. Without that, a debugger or a
//! disassembler takes such code for more of whatever comes before it.

use super::image::Image;
use super::thunks::Thunk;
use crate::arch::arm::{Mapping, plt, thunks};
use crate::options::{Discard, Strip};
use crate::sections::Synthetic;
use crate::tables::{Label, PltEntry};
use ingot_linker_common::Machine;

pub fn labels(image: &Image<'_>) -> Vec<Label> {
    let mut labels = Vec::new();
    let program = image.program;
    let lists_locals = program.options.strip != Strip::All
        && program.options.discard != Discard::All
        && program.resolved.retained_symbols.is_none();
    if program.machine == Machine::Arm && lists_locals {
        add_thunks(image, &mut labels);
        add_plt(image, &mut labels);
    }
    labels
}

fn add_thunks(image: &Image<'_>, labels: &mut Vec<Label>) {
    let program = image.program;
    let mut slots: Vec<_> = image.layout.thunks.slots.iter().map(|(&(_, thunk), &slot)| (slot, thunk)).collect();
    slots.sort_unstable_by_key(|(slot, _)| (slot.host, slot.index));
    for (slot, thunk) in slots {
        let Thunk::Range { symbol, mode, .. } = thunk else { continue };
        let address = image.thunk_address(slot);
        let header = image.layout.placements[slot.host].header;
        // gdb steps through a function that has GNU ld's name for a thunk.
        let name = [b"__", program.symbols[symbol].name, b"_veneer"].concat();
        labels.push(Label { name, address: address | mode, header, size: image.layout.thunks.shape.size });
        let mappings = thunks::mappings(program.abi.arm, program.options.has_relative_thunks(), mode == 1);
        add_mappings(labels, &mappings, address, header);
    }
}

fn add_plt(image: &Image<'_>, labels: &mut Vec<Label>) {
    let slots = &image.tables.slots;
    let style = image.plt.style;
    let header = image.layout.header_of(Synthetic::Plt);
    if !slots.plt.is_empty() {
        add_mappings(labels, plt::header_mappings(style), image.plt.address, header);
    }
    for index in 0..slots.plt.len() as u32 {
        add_mappings(labels, plt::entry_mappings(style), image.plt_entry(PltEntry::Full(index)), header);
    }
    let header = image.layout.header_of(Synthetic::Stubs);
    for index in 0..slots.stubs.len() as u32 {
        add_mappings(labels, plt::entry_mappings(style), image.plt_entry(PltEntry::Stub(index)), header);
    }
}

fn add_mappings(labels: &mut Vec<Label>, mappings: &[(u64, Mapping)], start: u64, header: u32) {
    for &(offset, mapping) in mappings {
        labels.push(Label { name: mapping.name().to_vec(), address: start.wrapping_add(offset), header, size: 0 });
    }
}
