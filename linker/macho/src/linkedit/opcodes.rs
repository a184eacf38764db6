//! The rebase and bind programs of `LC_DYLD_INFO_ONLY`, for systems that are too old for chained fixups.

use super::fixups::{Fixup, is_weak_import, ordinal};
use crate::bytes::Append;
use crate::graph::{Graph, Place};
use crate::layout::Layout;
use ingot_linker_common::ids::SymbolId;
use object::macho;

/// A program, and the address that it has reached.
struct Program<'a> {
    layout: &'a Layout,
    bytes: Vec<u8>,
    position: Option<(usize, u64)>,
    addend: i64,
}

impl<'a> Program<'a> {
    fn new(layout: &'a Layout) -> Self {
        Self { layout, bytes: Vec::new(), position: None, addend: 0 }
    }

    fn with_operand(&mut self, opcode: u8, operand: u64) {
        self.bytes.push(opcode);
        self.bytes.uleb(operand);
    }

    /// Moves to an address with one of two opcodes, for an action that then advances over `size` bytes.
    fn go_to(&mut self, address: u64, size: u64, [set, add]: [u8; 2]) {
        let (number, segment) = self.layout.segment_at(address);
        match self.position.replace((number, address + size)) {
            Some(known) if known == (number, address) => {}
            Some((known, from)) if known == number && from < address => self.with_operand(add, address - from),
            _ => self.with_operand(set | number as u8, address - segment.address),
        }
    }

    fn set_library(&mut self, ordinal: i32) {
        match ordinal {
            ..=0 => {
                self.bytes.push(macho::BIND_OPCODE_SET_DYLIB_SPECIAL_IMM | ordinal as u8 & macho::BIND_IMMEDIATE_MASK)
            }
            1..=15 => self.bytes.push(macho::BIND_OPCODE_SET_DYLIB_ORDINAL_IMM | ordinal as u8),
            _ => self.with_operand(macho::BIND_OPCODE_SET_DYLIB_ORDINAL_ULEB, ordinal as u64),
        }
    }

    fn set_symbol(&mut self, name: &[u8], flags: u8) {
        self.bytes.push(macho::BIND_OPCODE_SET_SYMBOL_TRAILING_FLAGS_IMM | flags);
        self.bytes.c_string(name);
    }

    fn set_import(&mut self, graph: &Graph<'_>, symbol: SymbolId) {
        self.set_library(ordinal(graph, symbol));
        let flags = if is_weak_import(graph, symbol) { macho::BIND_SYMBOL_FLAGS_WEAK_IMPORT } else { 0 };
        self.set_symbol(graph.resolved.globals[symbol].name, flags);
    }

    fn bind(&mut self, address: u64, addend: i64) {
        if std::mem::replace(&mut self.addend, addend) != addend {
            self.bytes.push(macho::BIND_OPCODE_SET_ADDEND_SLEB);
            self.bytes.sleb(addend);
        }
        self.go_to(address, 8, [macho::BIND_OPCODE_SET_SEGMENT_AND_OFFSET_ULEB, macho::BIND_OPCODE_ADD_ADDR_ULEB]);
        self.bytes.push(macho::BIND_OPCODE_DO_BIND);
    }

    /// Puts the one opcode that says that all are pointers first, and the one that ends the program last.
    fn finish(self, set_type: u8) -> Vec<u8> {
        if self.bytes.is_empty() { self.bytes } else { [&[set_type], &self.bytes[..], &[0]].concat() }
    }
}

const BIND_POINTERS: u8 = macho::BIND_OPCODE_SET_TYPE_IMM | macho::BIND_TYPE_POINTER;

pub fn rebases(layout: &Layout, fixups: &[Fixup]) -> Vec<u8> {
    let addresses: Vec<u64> = fixups.iter().filter(|fixup| fixup.own.is_some()).map(|fixup| fixup.address).collect();
    let mut program = Program::new(layout);
    for run in addresses.chunk_by(|&a, &b| a + 8 == b && layout.segment_at(a).0 == layout.segment_at(b).0) {
        let opcodes = [macho::REBASE_OPCODE_SET_SEGMENT_AND_OFFSET_ULEB, macho::REBASE_OPCODE_ADD_ADDR_ULEB];
        program.go_to(run[0], 8 * run.len() as u64, opcodes);
        match run.len() {
            count @ ..=15 => program.bytes.push(macho::REBASE_OPCODE_DO_REBASE_IMM_TIMES | count as u8),
            count => program.with_operand(macho::REBASE_OPCODE_DO_REBASE_ULEB_TIMES, count as u64),
        }
    }
    program.finish(macho::REBASE_OPCODE_SET_TYPE_IMM | macho::REBASE_TYPE_POINTER)
}

/// The name, symbol, address and addend of the chosen bindings, in order of name.
fn by_name<'a>(
    graph: &Graph<'a>,
    fixups: &[Fixup],
    is_chosen: impl Fn(SymbolId) -> bool,
) -> Vec<(&'a [u8], SymbolId, u64, i64)> {
    let bindings = fixups.iter().filter_map(|fixup| {
        let (symbol, addend) = fixup.binding.filter(|&(symbol, _)| is_chosen(symbol))?;
        Some((graph.resolved.globals[symbol].name, symbol, fixup.address, addend))
    });
    let mut bindings: Vec<_> = bindings.collect();
    bindings.sort_unstable();
    bindings
}

pub fn bindings(graph: &Graph<'_>, layout: &Layout, fixups: &[Fixup]) -> Vec<u8> {
    let mut program = Program::new(layout);
    let is_bound = |symbol| graph.places[symbol] == Place::Outside || !graph.is_coalesced(symbol);
    for run in by_name(graph, fixups, is_bound).chunk_by(|a, b| a.1 == b.1) {
        program.set_import(graph, run[0].1);
        for &(.., address, addend) in run.iter() {
            program.bind(address, addend);
        }
    }
    program.finish(BIND_POINTERS)
}

/// The loader merges these lists of all images, so they are sorted. They also announce strong overriding definitions.
pub fn weak_bindings(graph: &Graph<'_>, layout: &Layout, fixups: &[Fixup]) -> Vec<u8> {
    let mut bindings = by_name(graph, fixups, |symbol| graph.is_coalesced(symbol));
    let strong =
        graph.resolved.globals.entries().filter(|(_, global)| global.overrides_dylib && !global.definition.is_weak());
    bindings.extend(strong.map(|(symbol, global)| (global.name, symbol, 0, 0)));
    bindings.sort_unstable();
    let mut program = Program::new(layout);
    for run in bindings.chunk_by(|a, b| a.1 == b.1) {
        if graph.is_coalesced(run[0].1) {
            program.set_symbol(run[0].0, 0);
            for &(.., address, addend) in run.iter() {
                program.bind(address, addend);
            }
        } else {
            program.set_symbol(run[0].0, macho::BIND_SYMBOL_FLAGS_NON_WEAK_DEFINITION);
        }
    }
    program.finish(BIND_POINTERS)
}

/// A little program for each function, whose offset goes into its helper.
pub fn lazy_bindings(graph: &Graph<'_>, layout: &Layout, image: &mut [u8]) -> Vec<u8> {
    let mut program = Program::new(layout);
    for lazy in &graph.lazy {
        let offset = (program.bytes.len() as u32).to_le_bytes();
        image[layout.file_offset(layout.address(lazy.field))..][..4].copy_from_slice(&offset);
        // Old loaders expect the address first.
        program.position = None;
        program.go_to(layout.addresses[lazy.slot], 8, [macho::BIND_OPCODE_SET_SEGMENT_AND_OFFSET_ULEB; 2]);
        program.set_import(graph, lazy.symbol);
        program.bytes.extend([macho::BIND_OPCODE_DO_BIND, macho::BIND_OPCODE_DONE]);
    }
    program.bytes
}
