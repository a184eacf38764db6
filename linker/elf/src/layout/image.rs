//! The phases up to layout seen together, with the address of every symbol, GOT entry, PLT entry and thunk.

use super::thunks::Slot;
use super::{Layout, Placement};
use crate::arch::{Arch, Field, Plt};
use crate::number::parse_number;
use crate::program::{LinkerSymbol, Place, Program, Relocation};
use crate::prune::Kept;
use crate::sections::Synthetic;
use crate::tables::{PltEntry, Tables};
use ingot_diagnostics::{Diagnostic, Reporter, demangle};
use ingot_linker_common::ids::{Id, SectionId, SymbolId, Table};
use object::elf;
use rayon::prelude::*;

pub struct Image<'a> {
    pub program: &'a Program<'a>,
    pub kept: &'a Kept,
    pub tables: &'a Tables<'a>,
    pub layout: &'a Layout<'a>,
    pub plt: Plt,
    /// The value of `_GLOBAL_OFFSET_TABLE_`.
    pub got_base: u64,
    /// The value of RISC-V's `gp`, if code may be relaxed to count from it.
    pub global_pointer: Option<u64>,
    got: u64,
    /// The address of the first full PLT entry and of the first stub, each with the size of one.
    plt_entries: (u64, u64),
    stubs: (u64, u64),
    addresses: Table<SymbolId, u64>,
    anchors: Table<SymbolId, Anchor>,
}

/// How a symbol and an addend become an address. Most relocations need only this byte and the symbol's address, which
/// stay in the cache far better than the symbol and its section do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Anchor {
    /// In a section that is copied whole, so the addend is simply added.
    Plain,
    /// In such a section that is not in the output.
    Removed,
    Other,
}

impl<'a> Image<'a> {
    pub fn new<A: Arch>(
        program: &'a Program<'a>,
        kept: &'a Kept,
        tables: &'a Tables<'a>,
        layout: &'a Layout<'a>,
    ) -> Self {
        let style = tables.notes.plt_style;
        let plt =
            Plt { address: layout.address_of(Synthetic::Plt), got_plt: layout.address_of(Synthetic::GotPlt), style };
        let mut image = Self {
            program,
            kept,
            tables,
            layout,
            got_base: layout.locate_linker_symbol::<A>(program, LinkerSymbol::GotBase).address,
            global_pointer: None,
            got: layout.address_of(Synthetic::Got),
            plt_entries: (plt.address + A::plt_header_size(style), A::plt_entry_size(style)),
            stubs: (layout.address_of(Synthetic::Stubs), A::stub_size(style)),
            plt,
            addresses: Table::default(),
            anchors: Table::default(),
        };
        let ids = (0..program.symbols.len()).into_par_iter().map(SymbolId::at);
        let (addresses, anchors): (Vec<_>, Vec<_>) = ids.map(|id| image.anchor(id)).unzip();
        image.addresses = addresses.into();
        image.anchors = anchors.into();
        if program.options.relax_gp && !program.options.is_position_independent() {
            let symbol = program.find(b"__global_pointer$").filter(|&id| program.symbols[id].is_defined());
            image.global_pointer = symbol.map(|id| image.address(id));
        }
        image
    }

    fn anchor(&self, id: SymbolId) -> (u64, Anchor) {
        let symbol = &self.program.symbols[id];
        if let Place::Section(section) = symbol.place
            && self.program.sections[section].pieces.is_none()
            && !self.tables.slots.of(id).canonical
        {
            let Placement { address, header } = self.layout.placements[section];
            return (address.wrapping_add(symbol.value), if header == 0 { Anchor::Removed } else { Anchor::Plain });
        }
        (self.placement(id).address, Anchor::Other)
    }

    /// The address that the program sees for a symbol.
    #[inline]
    pub fn address(&self, symbol: SymbolId) -> u64 {
        self.addresses[symbol]
    }

    /// The address that a symbol and an addend mean together.
    #[inline]
    pub fn target(&self, id: SymbolId, addend: i64) -> u64 {
        if self.anchors[id] == Anchor::Plain {
            return self.addresses[id].wrapping_add_signed(addend);
        }
        let symbol = &self.program.symbols[id];
        match symbol.place {
            Place::Section(section) if symbol.kind == elf::STT_SECTION => {
                self.locate(section, symbol.value.wrapping_add_signed(addend)).unwrap_or(0)
            }
            _ => self.addresses[id].wrapping_add_signed(addend),
        }
    }

    /// What debug information means by them: the definition itself, never a PLT entry. `None` if the output lacks it.
    #[inline(always)]
    pub fn described_target(&self, id: SymbolId, addend: i64) -> Option<u64> {
        match self.anchors[id] {
            Anchor::Plain => return Some(self.addresses[id].wrapping_add_signed(addend)),
            Anchor::Removed => return None,
            Anchor::Other => {}
        }
        let symbol = &self.program.symbols[id];
        match symbol.place {
            Place::Section(section) => {
                let within = if symbol.kind == elf::STT_SECTION { addend } else { 0 };
                let address = self.locate(section, symbol.value.wrapping_add_signed(within))?;
                Some(address.wrapping_add_signed(addend.wrapping_sub(within)))
            }
            Place::Absolute | Place::LinkerSymbol(_) | Place::Computed { .. } => Some(self.target(id, addend)),
            _ => None,
        }
    }

    /// Where a call goes.
    #[inline]
    pub fn callee(&self, symbol: SymbolId, addend: i64) -> u64 {
        if self.program.symbols[symbol].preemptible {
            self.plt_entry(self.tables.slots.of(symbol).plt).wrapping_add_signed(addend)
        } else {
            self.target(symbol, addend)
        }
    }

    /// Where a branch in a section is to arrive, before any thunk.
    #[inline]
    pub fn branch_destination<A: Arch>(&self, section: SectionId, relocation: &Relocation, field: Field) -> u64 {
        let symbol = &self.program.symbols[relocation.symbol];
        let instruction = self.program.sections[section].data.get(relocation.offset as usize..).unwrap_or_default();
        let is_function = symbol.preemptible || matches!(symbol.kind, elf::STT_FUNC | elf::STT_GNU_IFUNC);
        let target = self.callee(relocation.symbol, relocation.addend);
        A::branch_destination(&self.program.abi, field, instruction, target, is_function)
    }

    /// The address of a byte of an input section, if it is in the output.
    #[inline]
    pub fn locate(&self, section: SectionId, offset: u64) -> Option<u64> {
        let placement = self.layout.place_byte(self.program, self.kept, section, offset);
        (placement.header != 0).then_some(placement.address)
    }

    /// Where the program sees a symbol, which for some is a PLT entry or a copy.
    pub fn placement(&self, id: SymbolId) -> Placement {
        let slots = self.tables.slots.of(id);
        if slots.canonical {
            let address = self.plt_entry(slots.plt) | u64::from(self.plt.style.is_thumb);
            return Placement { address, header: self.layout.header_of(Synthetic::Plt) };
        }
        self.definition(id)
    }

    /// Where a symbol is defined. For an ifunc, that is its resolver.
    pub fn definition(&self, id: SymbolId) -> Placement {
        match self.program.symbols[id].place {
            Place::Shared(_) => match self.tables.slots.copies.places.get(&id) {
                Some(&(area, offset)) => {
                    Placement { address: self.layout.address_of(area) + offset, header: self.layout.header_of(area) }
                }
                None => Placement::default(),
            },
            _ => self.layout.definition(self.program, self.kept, id),
        }
    }

    /// Where the segment starts that holds an address.
    pub fn segment_start(&self, address: u64) -> u64 {
        let loads = self.layout.segments.iter().filter(|segment| segment.kind == elf::PT_LOAD);
        loads.map(|segment| segment.address).filter(|&start| start <= address).max().unwrap_or(0)
    }

    pub fn thunk_address(&self, slot: Slot) -> u64 {
        let host = self.layout.placements[slot.host].address;
        self.layout.thunks.address(slot, host.wrapping_add(self.program.sections[slot.host].size))
    }

    pub fn got_entry(&self, index: u32) -> u64 {
        self.got + self.program.format.word * u64::from(index)
    }

    pub fn plt_entry(&self, entry: PltEntry) -> u64 {
        match entry {
            PltEntry::None => 0,
            PltEntry::Full(index) => self.plt_entries.0 + self.plt_entries.1 * u64::from(index),
            PltEntry::Stub(index) => self.stubs.0 + self.stubs.1 * u64::from(index),
        }
    }

    pub fn thread_pointer_offset(&self, symbol: SymbolId) -> u64 {
        match self.program.symbols[symbol].place {
            Place::Undefined => 0,
            _ => self.addresses[symbol].wrapping_sub(self.layout.thread_pointer),
        }
    }

    pub fn entry(&self) -> Option<u64> {
        let name = self.program.resolved.entry_name()?;
        let symbol = self.program.find(name).filter(|&id| self.program.symbols[id].is_defined());
        symbol.map(|id| self.address(id)).or_else(|| parse_number(name).ok())
    }

    pub fn warn_of_missing_entry(&self, reporter: &Reporter) {
        if self.layout.is_flat || self.program.options.relocatable {
            return;
        }
        if let Some(name) = self.program.resolved.entry_name()
            && self.entry().is_none()
        {
            let warning = Diagnostic::new(format!("cannot find the entry point {}", demangle(name)));
            reporter.warn(&warning.remedy("define it, or name another with -e"));
        }
    }
}
