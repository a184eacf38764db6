//! Where symbols and the bytes of input sections are in a layout.

use super::{Layout, Placement};
use crate::arch::Arch;
use crate::program::{LinkerSymbol, Place, Program};
use crate::prune::Kept;
use crate::sections::{OutputSection, Rank, Synthetic};
use ingot_linker_common::ids::{SectionId, SymbolId};
use object::elf;

impl Layout<'_> {
    /// Where the output defines a symbol. For an ifunc, that is its resolver.
    #[inline]
    pub fn definition(&self, program: &Program<'_>, kept: &Kept, id: SymbolId) -> Placement {
        let symbol = &program.symbols[id];
        match symbol.place {
            Place::Section(section) => self.place_byte(program, kept, section, symbol.value),
            Place::Absolute | Place::Common => Placement { address: symbol.value, header: 0 },
            Place::LinkerSymbol(linker_symbol) => {
                let Placement { address, header } = self.linker_symbols[linker_symbol as usize];
                Placement { address: address.wrapping_add(symbol.value), header }
            }
            Place::Computed { .. } => self.computed.get(&id).copied().unwrap_or_default(),
            Place::Shared(_) | Place::Undefined | Place::Discarded => Placement::default(),
        }
    }

    #[inline(always)]
    pub fn place_byte(&self, program: &Program<'_>, kept: &Kept, section: SectionId, offset: u64) -> Placement {
        let (section, offset) = match &program.sections[section].pieces {
            None => (section, offset),
            Some(pieces) => match kept.merged.translate(pieces, offset) {
                Some(location) => location,
                None => return Placement::default(),
            },
        };
        let Placement { address, header } = self.placements[section];
        Placement { address: address.wrapping_add(offset), header }
    }

    pub fn locate_linker_symbol<A: Arch>(&self, program: &Program<'_>, linker_symbol: LinkerSymbol<'_>) -> Placement {
        let start = |(header, section): (u32, &OutputSection<'_>)| Placement { address: section.address, header };
        let end = |(header, section): (u32, &OutputSection<'_>)| Placement { address: section.end(), header };
        let loaded = || (1..).zip(&self.sections).filter(|(_, it)| !matches!(it.rank, Rank::Unloaded | Rank::TlsZeros));
        let end_of_data = || loaded().filter(|(_, section)| section.kind != elf::SHT_NOBITS).last().map(end);
        let made = |name: &[u8]| {
            let extent =
                self.synthetic(*Synthetic::ALL.iter().find(|synthetic| synthetic.header(A::FORMAT).name == name)?)?;
            let at = |address| Placement { address, header: extent.header };
            Some((at(extent.address), at(extent.address + extent.size)))
        };
        let placement = match linker_symbol {
            LinkerSymbol::FileHeader => None,
            LinkerSymbol::Start(name) => made(name).map(|(it, _)| it).or_else(|| self.named(name).map(start)),
            LinkerSymbol::End(name) => made(name).map(|(_, it)| it).or_else(|| self.named(name).map(end)),
            LinkerSymbol::GotBase => {
                let order = if A::GOT_BASE_IS_PLT_SLOTS {
                    [Synthetic::GotPlt, Synthetic::Got]
                } else {
                    [Synthetic::Got, Synthetic::GotPlt]
                };
                let table = order.into_iter().find(|&table| self.header_of(table) != 0);
                table.map(|table| Placement { address: self.address_of(table), header: self.header_of(table) })
            }
            LinkerSymbol::EndOfCode => loaded().filter(|(_, section)| section.rank <= Rank::Code).last().map(end),
            LinkerSymbol::EndOfData => end_of_data(),
            LinkerSymbol::StartOfZeros => {
                loaded().find(|(_, section)| section.rank == Rank::Zeros).map(start).or_else(end_of_data)
            }
            LinkerSymbol::EndOfImage => loaded().last().map(end),
            LinkerSymbol::TlsBase => {
                let address =
                    if program.options.shared || !A::RELAXES_TLS_CALLS { self.tls_start } else { self.thread_pointer };
                (1..)
                    .zip(&self.sections)
                    .find(|(_, it)| it.has(elf::SHF_TLS))
                    .map(|(header, _)| Placement { address, header })
            }
        };
        placement.unwrap_or(Placement { address: self.base, header: 1 })
    }
}
