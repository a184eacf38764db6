//! The slots and the few instructions that the linker writes itself.
//!
//! A stub jumps through a slot. With chained fixups the loader fills every slot at launch. Otherwise a function's
//! slot first points to a helper, which pushes the place of its binding and calls `dyld_stub_binder`.

use super::atom::{Atom, AtomId, Kind, Location, Place, Relocation, Retention, State, Target};
use super::sections::CODE;
use super::{Graph, LazyBinding};
use crate::resolve::{OBJC_SEND, STUB_BINDER};
use crate::target::Cpu;
use ingot_linker_common::ids::{SectionId, SymbolId};
use object::macho;
use rustc_hash::FxHashMap;

const POINTER: &[u8] = &[0; 8];

/// Instructions, and where they refer to their operands: an offset, a kind and the operand's number.
struct Template(&'static [u8], &'static [(u32, Kind, usize)]);

/// The same code for each processor.
struct Code {
    arm64: Template,
    x86_64: Template,
}

const STUB: Code = Code {
    // adrp x16, slot; ldr x16, [x16, slot]; br x16
    arm64: Template(b"\x10\0\0\x90\x10\x02\x40\xF9\0\x02\x1F\xD6", &[(0, Kind::Page21, 0), (4, Kind::PageOffset12, 0)]),
    // jmp *slot(%rip)
    x86_64: Template(b"\xFF\x25\0\0\0\0", &[(2, Kind::Delta32, 0)]),
};
const HELPER: Code = Code {
    // ldr w16, 1f; b common; 1: .long binding
    arm64: Template(b"\x50\0\0\x18\0\0\0\x14\0\0\0\0", &[(4, Kind::Branch26, 0)]),
    // push $binding; jmp common
    x86_64: Template(b"\x68\0\0\0\0\xE9\0\0\0\0", &[(6, Kind::Call32, 0)]),
};
const COMMON_HELPER: Code = Code {
    // adrp x17, cache; add x17, x17, cache; stp x16, x17, [sp, #-16]!; then a stub for the binder
    arm64: Template(
        b"\x11\0\0\x90\x31\x02\0\x91\xF0\x47\xBF\xA9\x10\0\0\x90\x10\x02\x40\xF9\0\x02\x1F\xD6",
        &[(0, Kind::Page21, 0), (4, Kind::PageOffset12, 0), (12, Kind::Page21, 1), (16, Kind::PageOffset12, 1)],
    ),
    // lea cache(%rip), %r11; push %r11; jmp *binder(%rip); nop
    x86_64: Template(
        b"\x4C\x8D\x1D\0\0\0\0\x41\x53\xFF\x25\0\0\0\0\x90",
        &[(3, Kind::Delta32, 0), (11, Kind::Delta32, 1)],
    ),
};
const OBJC_STUB: Code = Code {
    // adrp x1, selector; ldr x1, [x1, selector]; b objc_msgSend
    arm64: Template(
        b"\x01\0\0\x90\x21\0\x40\xF9\0\0\0\x14",
        &[(0, Kind::Page21, 0), (4, Kind::PageOffset12, 0), (8, Kind::Branch26, 1)],
    ),
    // mov selector(%rip), %rsi; jmp objc_msgSend
    x86_64: Template(b"\x48\x8B\x35\0\0\0\0\xE9\0\0\0\0", &[(3, Kind::Delta32, 0), (8, Kind::Call32, 1)]),
};
/// adrp x16, target; add x16, x16, target; br x16
const THUNK: &[u8] = b"\x10\0\0\x90\x10\x02\0\x91\0\x02\x1F\xD6";

#[derive(Default)]
pub struct Tables {
    slots: FxHashMap<Target, AtomId>,
    stubs: FxHashMap<SymbolId, AtomId>,
    common_helper: Option<AtomId>,
}

impl Code {
    fn of(&self, cpu: Cpu) -> &Template {
        if cpu == Cpu::Arm64 { &self.arm64 } else { &self.x86_64 }
    }
}

impl Graph<'_> {
    pub fn stub_size(&self) -> u32 {
        STUB.of(self.options.cpu).0.len() as u32
    }

    fn add_code(&mut self, name: &[u8], kind: u32, code: &Code, operands: &[Target]) -> AtomId {
        let cpu = self.options.cpu;
        let section = self.section(b"__TEXT", name, kind | CODE);
        let Template(bytes, fields) = *code.of(cpu);
        let (align, addend) = if cpu == Cpu::Arm64 { (2, 0) } else { (1, -4) };
        let relocations =
            fields.iter().map(|&(offset, kind, operand)| Relocation::new(offset, kind, operands[operand], addend));
        self.add(section, align, bytes, relocations.collect())
    }

    fn add_pointer(&mut self, name: &[u8], flags: u32, target: Target) -> AtomId {
        let section = self.section(b"__DATA", name, flags);
        self.add(section, 3, POINTER, vec![Relocation::new(0, Kind::Pointer, target, 0)])
    }

    pub(super) fn slot(&mut self, tables: &mut Tables, target: Target) -> AtomId {
        *tables.slots.entry(target).or_insert_with(|| {
            let slot = self.add_pointer(b"__got", macho::S_NON_LAZY_SYMBOL_POINTERS, target);
            if let Some(symbol) = self.dynamic(target) {
                self.indirect_symbols.insert(slot, symbol);
            }
            slot
        })
    }

    pub(super) fn stub(&mut self, tables: &mut Tables, symbol: SymbolId) -> AtomId {
        if let Some(&stub) = tables.stubs.get(&symbol) {
            return stub;
        }
        let slot = self.lazy_slot(tables, symbol).unwrap_or_else(|| self.slot(tables, Target::Global(symbol)));
        let stub = self.add_code(b"__stubs", macho::S_SYMBOL_STUBS, &STUB, &[slot.into()]);
        self.indirect_symbols.insert(stub, symbol);
        tables.stubs.insert(symbol, stub);
        stub
    }

    fn lazy_slot(&mut self, tables: &mut Tables, symbol: SymbolId) -> Option<AtomId> {
        let binder = self.resolved.find(STUB_BINDER).filter(|&binder| self.places[binder] != Place::Undefined)?;
        if self.options.chained_fixups || self.options.bind_at_load || self.is_coalesced(symbol) {
            return None;
        }
        let common = tables.common_helper.unwrap_or_else(|| {
            self.is_used[binder] = true;
            let data = self.section(b"__DATA", b"__data", macho::S_REGULAR);
            let operands = [self.add(data, 3, POINTER, Vec::new()), self.slot(tables, Target::Global(binder))];
            self.add_code(b"__stub_helper", macho::S_REGULAR, &COMMON_HELPER, &operands.map(Target::from))
        });
        tables.common_helper = Some(common);
        let helper = self.add_code(b"__stub_helper", macho::S_REGULAR, &HELPER, &[common.into()]);
        let slot = self.add_pointer(b"__la_symbol_ptr", macho::S_LAZY_SYMBOL_POINTERS, helper.into());
        let offset = if self.options.cpu == Cpu::Arm64 { 8 } else { 1 };
        self.lazy.push(LazyBinding { symbol, slot, field: Location { atom: helper, offset } });
        self.indirect_symbols.insert(slot, symbol);
        Some(slot)
    }

    /// Apple's compiler leaves it to the linker to write the function that sends a message with a given selector.
    pub(super) fn add_objc_stub(&mut self, selector: &[u8]) -> AtomId {
        let first = self.atoms.len();
        let section = self.section(b"__TEXT", b"__objc_methname", macho::S_CSTRING_LITERALS);
        let data = self.resolved.inputs.storage.keep([selector, b"\0"].concat());
        let size = selector.len() as u64 + 1;
        let name = self.atoms.add(Atom { section, data, size, is_literal: true, ..Atom::default() });
        let reference = self.add_pointer(b"__objc_selrefs", macho::S_LITERAL_POINTERS, name.into());
        let send = self.resolved.find(OBJC_SEND).map_or(Target::Absolute(0), Target::Global);
        let stub = self.add_code(b"__objc_stubs", macho::S_REGULAR, &OBJC_STUB, &[reference.into(), send]);
        let added: &mut [Atom<'_>] = &mut self.atoms;
        for atom in added[first..].iter_mut() {
            atom.state = State::Dead;
            atom.retention = Retention::IfReferenced;
        }
        stub
    }

    /// An arm64 jump that reaches four gigabytes either way.
    pub fn add_thunk(&mut self, section: SectionId, target: Target, addend: i64) -> AtomId {
        let page = Relocation::new(0, Kind::Page21, target, addend);
        let offset = Relocation::new(4, Kind::PageOffset12, target, addend);
        self.add(section, 2, THUNK, vec![page, offset])
    }
}
