//! The finished picture of the output: all earlier phases together, and the address of everything.

use crate::elf::Kept;
use crate::elf::arch::{Arch, Plt};
use crate::elf::layout::{Layout, OutputSection, Placement, Rank, Synthetic};
use crate::elf::program::{Marker, Place, Program};
use crate::elf::tables::{PltEntry, Tables};
use crate::ids::{Id, SectionId, SymbolId, Table};
use ingot_diagnostics::{Diagnostic, Reporter, demangle};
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
    got: u64,
    /// The address of the first full PLT entry and of the first stub, each with the size of one.
    plt_entries: (u64, u64),
    stubs: (u64, u64),
    markers: Vec<Placement>,
    addresses: Table<SymbolId, u64>,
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
            got_base: locate_marker::<A>(program, layout, Marker::GotBase).address,
            got: layout.address_of(Synthetic::Got),
            plt_entries: (plt.address + A::plt_header_size(style), A::plt_entry_size(style)),
            stubs: (layout.address_of(Synthetic::Stubs), A::STUB_SIZE),
            plt,
            markers: program.markers.iter().map(|&marker| locate_marker::<A>(program, layout, marker)).collect(),
            addresses: Table::default(),
        };
        let addresses =
            (0..program.symbols.len()).into_par_iter().map(|index| image.placement(SymbolId::at(index)).address);
        image.addresses = addresses.collect::<Vec<_>>().into();
        image
    }

    /// The address that the program sees for a symbol.
    #[inline]
    pub fn address(&self, symbol: SymbolId) -> u64 {
        self.addresses[symbol]
    }

    /// The address that a symbol and an addend mean together.
    #[inline]
    pub fn target(&self, id: SymbolId, addend: i64) -> u64 {
        let symbol = &self.program.symbols[id];
        match symbol.place {
            Place::Section(section) if symbol.kind == elf::STT_SECTION => {
                self.locate(section, symbol.value.wrapping_add_signed(addend)).unwrap_or(0)
            }
            _ => self.addresses[id].wrapping_add_signed(addend),
        }
    }

    /// Where a call goes.
    #[inline]
    pub fn callee(&self, symbol: SymbolId, addend: i64) -> u64 {
        match self.program.symbols[symbol].preemptible {
            true => self.plt_entry(self.tables.slots.of(symbol).plt).wrapping_add_signed(addend),
            false => self.target(symbol, addend),
        }
    }

    /// The address of a byte of an input section, if it is in the output.
    #[inline]
    pub fn locate(&self, section: SectionId, offset: u64) -> Option<u64> {
        Some(self.place_byte(section, offset)).filter(|placement| placement.header != 0).map(|it| it.address)
    }

    /// Where the program sees a symbol, which for some is a PLT entry or a copy.
    pub fn placement(&self, id: SymbolId) -> Placement {
        let slots = self.tables.slots.of(id);
        if slots.canonical {
            return Placement { address: self.plt_entry(slots.plt), header: self.layout.header_of(Synthetic::Plt) };
        }
        self.definition(id)
    }

    /// Where a symbol is defined. For an ifunc, that is its resolver.
    pub fn definition(&self, id: SymbolId) -> Placement {
        let symbol = &self.program.symbols[id];
        match symbol.place {
            Place::Section(section) => self.place_byte(section, symbol.value),
            Place::Absolute => Placement { address: symbol.value, header: 0 },
            Place::Marker(marker) => {
                let Placement { address, header } = self.markers[marker as usize];
                Placement { address: address.wrapping_add(symbol.value), header }
            }
            Place::Shared(_) => {
                self.tables.slots.copies.places.get(&id).map_or(Placement::default(), |&(area, offset)| Placement {
                    address: self.layout.address_of(area) + offset,
                    header: self.layout.header_of(area),
                })
            }
            Place::Undefined | Place::Discarded => Placement::default(),
        }
    }

    pub fn got_word(&self, index: u32) -> u64 {
        self.got + 8 * u64::from(index)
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

    #[inline(always)]
    fn place_byte(&self, section: SectionId, offset: u64) -> Placement {
        let (section, offset) = match &self.program.sections[section].pieces {
            None => (section, offset),
            Some(pieces) => match self.kept.merged.translate(pieces, offset) {
                Some(location) => location,
                None => return Placement::default(),
            },
        };
        let Placement { address, header } = self.layout.placements[section];
        Placement { address: address.wrapping_add(offset), header }
    }

    pub fn entry(&self) -> Option<u64> {
        let name = self.program.options.entry_name()?;
        let symbol = self.program.find(name).filter(|&id| self.program.symbols[id].is_defined());
        symbol.map(|id| self.address(id)).or_else(|| crate::options::number(name).ok())
    }

    pub fn warn_of_missing_entry(&self, reporter: &Reporter) {
        if let Some(name) = self.program.options.entry_name().filter(|_| self.entry().is_none()) {
            let warning = Diagnostic::new(format!("cannot find the entry point {}", demangle(name)));
            reporter.warn(&warning.remedy("define it, or name another with -e"));
        }
    }
}

fn locate_marker<A: Arch>(program: &Program<'_>, layout: &Layout<'_>, marker: Marker<'_>) -> Placement {
    let start = |(header, section): (u32, &OutputSection<'_>)| Placement { address: section.address, header };
    let end = |(header, section): (u32, &OutputSection<'_>)| Placement { address: section.end(), header };
    let loaded = || (1..).zip(&layout.sections).filter(|(_, it)| !matches!(it.rank, Rank::Unloaded | Rank::TlsZeros));
    let end_of_data = || loaded().filter(|(_, section)| section.kind != elf::SHT_NOBITS).last().map(end);
    let placement = match marker {
        Marker::FileHeader => None,
        Marker::Start(name) => layout.named(name).map(start),
        Marker::End(name) => layout.named(name).map(end),
        Marker::GotBase => {
            let order = if A::GOT_BASE_IS_PLT_SLOTS {
                [Synthetic::GotPlt, Synthetic::Got]
            } else {
                [Synthetic::Got, Synthetic::GotPlt]
            };
            let table = order.into_iter().find(|&table| layout.header_of(table) != 0);
            table.map(|table| Placement { address: layout.address_of(table), header: layout.header_of(table) })
        }
        Marker::EndOfCode => loaded().filter(|(_, section)| section.rank <= Rank::Code).last().map(end),
        Marker::EndOfData => end_of_data(),
        Marker::StartOfZeros => {
            loaded().find(|(_, section)| section.rank == Rank::Zeros).map(start).or_else(end_of_data)
        }
        Marker::EndOfImage => loaded().last().map(end),
        Marker::TlsBase => {
            let address =
                if program.options.shared || !A::RELAXES_TLS_CALLS { layout.tls_start } else { layout.thread_pointer };
            (1..)
                .zip(&layout.sections)
                .find(|(_, it)| it.has(elf::SHF_TLS))
                .map(|(header, _)| Placement { address, header })
        }
    };
    placement.unwrap_or(Placement { address: layout.base, header: 1 })
}
