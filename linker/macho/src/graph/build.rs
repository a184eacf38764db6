//! Turns the loaded objects into atoms, each object on its own thread.

use super::atom::{Atom, Kind, Location, Place, Retention, Target};
use super::atom_map::{AtomMap, is_eh_frame, is_literal};
use super::builder::Builder;
use super::sections::{self, Sections};
use super::{Graph, Label, LoadedObject};
use crate::bytes::Cursor;
use crate::input::{ObjectFile, Section, State};
use crate::resolve::{Definition, Resolved};
use ingot_diagnostics::Result;
use ingot_linker_common::ParseResult;
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::ids::{FileId, Id, ObjectId};
use object::macho;
use rayon::prelude::*;

impl<'a> Graph<'a> {
    pub fn new(resolved: &'a Resolved<'a>) -> Result<Self> {
        let options = resolved.options;
        let mut sections = Sections::default();
        let loaded = resolved.loaded().into_iter().filter_map(|file| {
            let native = resolved.inputs.files[file].object()?;
            let outputs = native.sections.iter().map(|input| sections::for_input(&mut sections, options, input));
            Some((file, native, outputs.collect::<Vec<_>>()))
        });
        let loaded: Vec<_> = loaded.collect();
        let mut atom_maps = all_or_errors(loaded.par_iter().map(|(file, native, outputs)| {
            AtomMap::new(native, outputs).map_err(|error| error.in_file(resolved.file_name(*file)))
        }))?;
        let mut total = 0;
        for atom_map in &mut atom_maps {
            atom_map.base = total;
            total += atom_map.count();
        }
        let builders =
            all_or_errors(loaded.par_iter().zip(atom_maps).enumerate().map(|(id, (&(file, native, _), atom_map))| {
                Builder::run(resolved, file, native, ObjectId::at(id), atom_map)
                    .map_err(|it| it.in_file(resolved.file_name(file)))
            }))?;
        let mut graph = Self {
            options,
            resolved,
            objects: Default::default(),
            atoms: Vec::with_capacity(total + total / 8).into(),
            sections,
            places: vec![Place::Undefined; resolved.globals.len()].into(),
            is_used: vec![false; resolved.globals.len()].into(),
            linker_symbols: Vec::new(),
            indirect_symbols: Default::default(),
            lazy: Vec::new(),
            entry: None,
            dylibs: Vec::new(),
        };
        for (builder, &(file, native, _)) in builders.into_iter().zip(&loaded) {
            let file = &resolved.inputs.files[file];
            let data_in_code = builder.data_in_code();
            graph.objects.push(LoadedObject { file, native, labels: builder.labels, data_in_code });
            graph.atoms.extend(builder.atoms);
            for (symbol, place) in builder.definitions {
                graph.places[symbol] = place;
            }
        }
        graph.add_synthetic(&loaded.iter().map(|&(file, ..)| file).collect::<Vec<_>>())?;
        Ok(graph)
    }
}

impl<'a> Builder<'a> {
    fn run(
        resolved: &'a Resolved<'a>,
        file: FileId,
        native: &'a ObjectFile<'a>,
        id: ObjectId,
        atom_map: AtomMap,
    ) -> ParseResult<Self> {
        let atoms = Vec::with_capacity(atom_map.count());
        let mut builder = Self {
            resolved,
            native,
            atom_map,
            atoms,
            targets: Vec::new(),
            labels: Vec::new(),
            definitions: Vec::new(),
        };
        builder.add_atoms(id);
        builder.add_symbols(file);
        for (index, section) in native.sections.iter().enumerate() {
            if builder.atom_map.sections[index].output.is_some() {
                builder.add_relocations(index)?;
                builder.adapt_pointers(index, section)?;
            }
        }
        builder.add_unwind_info()?;
        Ok(builder)
    }

    fn add_atoms(&mut self, object: ObjectId) {
        for (input, section_atoms) in self.native.sections.iter().zip(&self.atom_map.sections) {
            let Some(section) = section_atoms.output else { continue };
            let is_frames = is_eh_frame(input);
            let retention = match input.kind() {
                _ if is_frames || input.size == 0 || input.name == b"__gcc_except_tab" => Retention::IfReferenced,
                macho::S_MOD_INIT_FUNC_POINTERS
                | macho::S_MOD_TERM_FUNC_POINTERS
                | macho::S_INTERPOSING
                | macho::S_THREAD_LOCAL_INIT_FUNCTION_POINTERS
                | sections::S_INIT_FUNC_OFFSETS => Retention::Always,
                _ if input.flags & macho::S_ATTR_NO_DEAD_STRIP != 0 || input.name == b"__interpose" => {
                    Retention::Always
                }
                _ if input.flags & macho::S_ATTR_LIVE_SUPPORT != 0 => Retention::WithTargets,
                _ => Retention::Ordinary,
            };
            let ends = section_atoms.starts.iter().skip(1).chain([&input.size]);
            self.atoms.extend(section_atoms.starts.iter().zip(ends).map(|(&start, &end)| Atom {
                object: Some(object),
                section,
                data: input.data.get(start as usize..end as usize).unwrap_or_default(),
                size: end - start,
                // A gap between frame records would read as their end.
                align: if is_frames { 0 } else { input.align.min(start.trailing_zeros() as u8) },
                retention,
                is_literal: is_literal(input),
                ..Atom::default()
            }));
        }
    }

    fn add_symbols(&mut self, file: FileId) {
        let mut globals = vec![None; self.native.symbols.len()];
        let entries = self.resolved.inputs.files[file].symbols.iter();
        for (entry, &symbol) in entries.zip(self.resolved.bindings[file].iter().flatten()) {
            globals[entry.index as usize] = Some((symbol, entry.state));
        }
        let mut overridden = Vec::new();
        let mut marked = Vec::new();
        for ((index, symbol), global) in (0..).zip(&self.native.symbols).zip(globals) {
            let location = symbol.section_index().and_then(|section| self.atom_map.locate(section, symbol.value));
            let own = match location {
                Some(location) => Some(Target::Local(location)),
                None if symbol.is_absolute() => Some(Target::Absolute(symbol.value)),
                None => None,
            };
            self.targets.push(global.map(|(id, _)| Target::Global(id)).or(own));
            if let Some((id, State::Defined)) = global {
                let weak = symbol.description & macho::N_WEAK_DEF != 0;
                if self.resolved.globals[id].definition != (Definition::Regular { file, index, weak }) {
                    if let Some(location) = location.filter(|it| it.offset == 0 && self.native.has_subsections) {
                        overridden.push(location);
                    }
                    continue;
                }
                if let Some(location) = location {
                    self.definitions.push((id, Place::At(location)));
                } else if symbol.is_absolute() {
                    self.definitions.push((id, Place::Absolute(symbol.value)));
                }
            }
            let Some(location) = location else { continue };
            if symbol.description & (macho::N_NO_DEAD_STRIP | macho::REFERENCED_DYNAMICALLY) != 0 {
                marked.push(location);
            }
            self.labels.push(Label { name: symbol.name, location, global: global.map(|(id, _)| id) });
        }
        for location in overridden {
            self.atom(location).retention = Retention::IfReferenced;
        }
        for location in marked {
            self.atom(location).retention = Retention::Always;
        }
        self.labels.sort_by_key(|label| label.location);
    }

    /// Some pointers are not written as pointers.
    fn adapt_pointers(&mut self, index: usize, section: &Section<'_>) -> ParseResult<()> {
        const DESCRIPTOR_SIZE: u64 = 24;
        let section_atoms = &self.atom_map.sections[index];
        let atoms = self.atoms[section_atoms.first..].iter_mut().zip(&section_atoms.starts);
        match section.kind() {
            macho::S_MOD_INIT_FUNC_POINTERS if self.resolved.options.chained_fixups && section.size != 0 => {
                for (atom, _) in atoms {
                    let [relocation] = atom.relocations.as_mut_slice() else {
                        return Err("an initializer is not a function's address".into());
                    };
                    relocation.kind = Kind::ImageOffset32;
                    relocation.offset = 0;
                    atom.data = &[];
                    atom.size = 4;
                    atom.align = 2;
                }
            }
            macho::S_THREAD_LOCAL_VARIABLES => {
                for (atom, start) in atoms {
                    let is_last_word = |offset: u32| (start + u64::from(offset)) % DESCRIPTOR_SIZE == 16;
                    let offsets =
                        atom.relocations.iter_mut().filter(|it| it.kind == Kind::Pointer && is_last_word(it.offset));
                    for relocation in offsets {
                        relocation.kind = Kind::ThreadOffset;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn data_in_code(&self) -> Vec<(Location, u32)> {
        let mut cursor = Cursor::at(self.native.data_in_code, 0);
        let entries = std::iter::from_fn(|| Some((cursor.unsigned(4).ok()?, cursor.unsigned(4).ok()? as u32)));
        entries.filter_map(|(address, rest)| Some((self.atom_map.find(address)?, rest))).collect()
    }
}
