//! Builds the [`Program`]. Ids are handed out first, so that each object then fills its own ranges on its own thread.

use super::frames::Frames;
use super::huge_pages::prefer_huge_pages;
use super::loaded_object::LoadedObject;
use super::section::{SHF_LARGE, SHT_ATTRIBUTES, Section};
use super::symbol::Symbol;
use super::{Program, define_symbols, read_sections};
use crate::arch::{Abi, Declaration, arm, riscv};
use crate::format::Format;
use crate::input::ObjectFile;
use crate::resolve::Resolved;
use ingot_diagnostics::Result;
use ingot_files::Storage;
use ingot_linker_common::Machine;
use ingot_linker_common::ParseError;
use ingot_linker_common::collect::{all_or_errors, running_totals, split_by_lengths};
use ingot_linker_common::ids::{FileId, Id, ObjectId, SymbolId};
use object::elf;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

impl<'a> Program<'a> {
    pub fn build(resolved: &'a Resolved<'a>, storage: &'a Storage) -> Result<Self> {
        let natives: Vec<(FileId, &ObjectFile<'_>)> =
            resolved.loaded.iter().filter_map(|&file| Some((file, resolved.files[file].object()?))).collect();
        let section_counts = || natives.iter().map(|(_, elf)| elf.sections.len());
        let local_counts = || natives.iter().map(|(_, elf)| elf.first_global);
        let first_sections = running_totals(section_counts());
        let first_locals = running_totals(local_counts());
        let global_count = resolved.names.globals.len();
        let invalid_symbol = SymbolId::at(global_count + first_locals[natives.len()]);

        let mut sections = filled(first_sections[natives.len()], Section::default);
        let mut symbols = filled(invalid_symbol.index() + 1, Symbol::default);
        symbols[invalid_symbol.index()] = Symbol::invalid();
        let shares = (
            &natives,
            split_by_lengths(&mut sections, section_counts()),
            split_by_lengths(&mut symbols[global_count..], local_counts()),
        );
        let shares = shares.into_par_iter().with_max_len(1).enumerate();
        let has_large_sections = AtomicBool::new(false);
        let objects = all_or_errors(shares.map(|(index, (&(file, elf), sections, locals))| {
            let first_local = global_count + first_locals[index];
            let local_ids = (first_local..first_local + locals.len()).map(SymbolId::at);
            let global_ids = resolved.bindings[file].symbols.iter().map(|&symbol| resolved.redirected(symbol));
            let mut object = LoadedObject {
                file,
                elf,
                frames: Frames::default(),
                dependents: Vec::new(),
                first_section: first_sections[index],
                symbols: local_ids.chain(global_ids).collect(),
                invalid_symbol,
                origins: OnceLock::new(),
            };
            let in_file = |error: ParseError| error.in_file(resolved.files[file].name());
            read_sections::read(&mut object, ObjectId::at(index), sections, resolved, storage).map_err(in_file)?;
            define_symbols::read_locals(&object, sections, locals).map_err(in_file)?;
            if sections.iter().any(|section| section.has(SHF_LARGE)) {
                has_large_sections.store(true, Relaxed);
            }
            Ok(object)
        }))?;

        let options = resolved.options;
        let mut program = Self {
            options,
            resolved,
            machine: resolved.loader.machine(),
            format: Format::of(resolved.loader.machine()),
            abi: Abi::default(),
            deletions: FxHashMap::default(),
            objects: objects.into(),
            sections: sections.into(),
            symbols: symbols.into(),
            linker_symbols: Vec::new(),
            piece_count: 0,
            has_large_sections: has_large_sections.into_inner(),
            rules: Vec::new(),
            disabled_outputs: Vec::new(),
            variant_calls: FxHashSet::default(),
            is_dynamic: resolved.has_libraries() || options.is_position_independent(),
        };
        program.sections.add(Section::comment(storage));
        if options.relocatable {
            program.sections.extend(Section::libraries_of_bitcode(resolved, storage));
        }
        program.abi = program.merge_attributes()?;
        program.number_pieces();
        program.define_globals()?;
        Ok(program)
    }

    fn merge_attributes(&self) -> Result<Abi> {
        let declarations = || -> Vec<Declaration<'_>> {
            let declarations = self.objects.iter().map(|object| {
                let sections = || object.sections().map(|id| &self.sections[id]);
                Declaration {
                    file: self.resolved.files[object.file].name(),
                    flags: object.elf.flags(),
                    section: sections().find(|it| it.kind == SHT_ATTRIBUTES).map_or(&[], |it| it.data),
                    has_code: sections().any(|it| it.has(elf::SHF_EXECINSTR) && it.size > 0),
                }
            });
            declarations.collect()
        };
        match self.machine {
            Machine::Arm => arm::merge(&declarations()),
            Machine::RiscV32 | Machine::RiscV64 => riscv::merge(&declarations()),
            Machine::X86_64 | Machine::AArch64 => Ok(Abi::default()),
        }
    }

    fn number_pieces(&mut self) {
        let all: Vec<_> = self.sections.par_iter_mut().filter_map(|section| section.pieces.as_mut()).collect();
        for pieces in all {
            pieces.first = self.piece_count;
            self.piece_count += pieces.len();
        }
    }
}

/// Fills a large vector on all threads, which share its page faults. It leaves room for the linker's additions.
fn filled<T: Send>(length: usize, value: fn() -> T) -> Vec<T> {
    let mut values = Vec::with_capacity(length + 1024);
    prefer_huge_pages(&mut values.spare_capacity_mut()[..length]);
    values.par_extend((0..length).into_par_iter().map(|_| value()));
    values
}
