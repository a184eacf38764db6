//! Completes a layout whose loaded sections have their places: adds the tables at the end of the file, and records
//! where everything went.

use super::inputs::LayoutInputs;
use super::relocation_sections::add_relocation_sections;
use super::segments::Segment;
use super::thunks::Thunks;
use super::{Extent, Layout, Placement};
use crate::arch::Arch;
use crate::program::Role;
use crate::sections::{Chunk, OutputSection, Rank, Synthetic};
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

impl<'a> Layout<'a> {
    pub(super) fn new<A: Arch>(
        inputs: LayoutInputs<'_, 'a>,
        mut sections: Vec<OutputSection<'a>>,
        segments: Vec<Segment>,
        base: u64,
        unloaded_offset: u64,
    ) -> Self {
        let LayoutInputs { program, tables, .. } = inputs;
        if program.options.keeps_relocations() {
            add_relocation_sections(program, tables, &mut sections);
        }
        let has_gdb_index = program.options.gdb_index && sections.iter().any(|section| section.name == b".debug_info");
        let may_overflow_indices = sections.len() + Synthetic::COUNT >= elf::SHN_LORESERVE.into();
        sections.extend(Synthetic::ALL.iter().filter(|it| it.ends_file()).filter_map(|&synthetic| match synthetic {
            Synthetic::SectionNames => OutputSection::of_synthetic(synthetic, A::FORMAT, &[0]),
            Synthetic::GdbIndex if has_gdb_index => OutputSection::of_synthetic(synthetic, A::FORMAT, &[0]),
            Synthetic::SymbolSections if !may_overflow_indices => None,
            _ => OutputSection::of_synthetic(synthetic, A::FORMAT, &tables.parts::<A>(synthetic)),
        }));
        let tls = segments.iter().find(|segment| segment.kind == elf::PT_TLS);
        let mut layout = Self {
            format: A::FORMAT,
            errors: Vec::new(),
            placements: vec![Placement::default(); program.sections.len()].into(),
            base,
            tls_start: tls.map_or(0, |tls| tls.address),
            thread_pointer: tls.map_or(0, |tls| A::thread_pointer(tls.address, tls.memory_size, tls.alignment.max(1))),
            section_names: name_sections(&mut sections),
            section_headers_offset: 0,
            sections,
            segments,
            thunks: Thunks::default(),
            is_flat: false,
            prepared: Vec::new(),
            regions: Vec::new(),
            unloaded_offset,
            linker_symbols: Vec::new(),
            computed: FxHashMap::default(),
            synthetics: [None; Synthetic::COUNT],
        };
        layout.place_unloaded();
        layout.record_placements(inputs);
        layout.link_headers(inputs);
        layout.linker_symbols = program
            .linker_symbols
            .iter()
            .map(|&linker_symbol| layout.locate_linker_symbol::<A>(program, linker_symbol))
            .collect();
        layout
    }

    /// Gives new contents to the sections at these indices, none of which is loaded.
    pub fn replace_contents(&mut self, contents: Vec<(usize, Vec<u8>)>, are_compressed: bool) {
        for (index, bytes) in contents {
            let section = &mut self.sections[index];
            section.members = Vec::new();
            section.size = 0;
            if are_compressed {
                section.alignment = self.format.word;
                section.flags |= elf::SHF_COMPRESSED;
            }
            section.append(Chunk::Prepared(self.prepared.len() as u32), bytes.len() as u64, 1);
            self.prepared.push(bytes);
        }
        self.place_unloaded();
    }

    fn place_unloaded(&mut self) {
        let mut offset = self.unloaded_offset;
        for section in self.sections.iter_mut().filter(|section| section.rank == Rank::Unloaded) {
            section.offset = offset.next_multiple_of(section.alignment);
            offset = section.offset + section.file_size();
        }
        self.section_headers_offset = offset.next_multiple_of(8);
        for segment in self.segments.iter_mut().filter(|segment| segment.kind == crate::snapshot::SEGMENT) {
            // A script's `PHDRS` may give this type to a segment without sections.
            if let Some(section) = self.sections[segment.sections.clone()].first() {
                segment.offset = section.offset;
                segment.file_size = section.file_size();
                segment.memory_size = 0;
            }
        }
    }

    fn record_placements(&mut self, LayoutInputs { program, kept, .. }: LayoutInputs<'_, '_>) {
        for (header, section) in (1..).zip(&self.sections) {
            for (index, member) in section.members.iter().enumerate() {
                let address = section.address.wrapping_add(member.offset);
                match member.chunk {
                    Chunk::Input(id) => self.placements[id] = Placement { address, header },
                    Chunk::Synthetic(synthetic, _) => {
                        let first = Extent {
                            address,
                            offset: section.offset + member.offset,
                            size: 0,
                            header,
                            first_member: index,
                        };
                        self.synthetics[synthetic as usize].get_or_insert(first).size += member.size;
                    }
                    _ => {}
                }
            }
        }
        for (id, &leader) in kept.leaders.entries().filter(|&(id, &leader)| id != leader) {
            self.placements[id] = self.placements[leader];
        }
        // Start-up code marks the beginning of the unwind data with a symbol in an empty `.eh_frame`.
        let frames =
            Placement { address: self.address_of(Synthetic::EhFrame), header: self.header_of(Synthetic::EhFrame) };
        self.placements.par_iter_mut().zip(program.sections.par_iter()).for_each(|(placement, section)| {
            if section.role == Role::EhFrame {
                *placement = frames;
            }
        });
        for segment in &mut self.segments {
            if let Some(extent) = segment.synthetic.and_then(|synthetic| self.synthetics[synthetic as usize]) {
                segment.load_address = segment.load_address.wrapping_add(extent.address.wrapping_sub(segment.address));
                segment.offset = extent.offset;
                segment.address = extent.address;
                segment.file_size = extent.size;
                segment.memory_size = extent.size;
            }
        }
    }

    /// Fills in `sh_link` and `sh_info`.
    fn link_headers(&mut self, LayoutInputs { program, tables, .. }: LayoutInputs<'_, '_>) {
        for index in 0..self.sections.len() {
            let section = &self.sections[index];
            let link = match (section.synthetic, section.members.first().map(|member| member.chunk)) {
                (Some(Synthetic::ExceptionIndex), _) => {
                    tables.exception_index.first().map_or(0, |entry| self.placements[entry.code].header)
                }
                (Some(synthetic), _) => synthetic.link().map_or(0, |linked| self.header_of(linked)),
                (_, Some(Chunk::Group(..) | Chunk::Relocations(_) | Chunk::FrameRelocations(_))) => {
                    self.header_of(Synthetic::Symbols)
                }
                (_, Some(Chunk::Input(id))) if section.has(elf::SHF_LINK_ORDER) => {
                    let described = program.object_of(&program.sections[id]).and_then(|object| object.described_by(id));
                    described.map_or(0, |described| self.placements[described].header)
                }
                _ => 0,
            };
            let info = match section.synthetic {
                Some(Synthetic::DynamicSymbols) => 1,
                Some(Synthetic::Symbols) => tables.symtab.first_global,
                Some(Synthetic::VersionDefinitions) => tables.dynsym.versions.definition_count,
                Some(Synthetic::VersionNeeds) => tables.dynsym.versions.library_count,
                Some(Synthetic::PltRelocations) => self.header_of(Synthetic::GotPlt),
                None if section.kind == elf::SHT_GROUP => tables.symtab.signatures[index],
                _ => section.info,
            };
            self.sections[index].link = link;
            self.sections[index].info = info;
        }
    }
}

/// Builds `.shstrtab`, which is the last section.
fn name_sections(sections: &mut [OutputSection<'_>]) -> Vec<u8> {
    let mut names = vec![0];
    for section in sections.iter_mut() {
        section.name_offset = names.len() as u32;
        names.extend(section.name.iter().chain(&[0]));
    }
    if let Some(table) = sections.last_mut() {
        table.size = names.len() as u64;
        table.members[0].size = names.len() as u64;
    }
    names
}
