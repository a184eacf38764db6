//! Gives every symbol its final section, type and binding, from what resolution chose.

use super::Program;
use super::loaded_object::LoadedObject;
use super::section::{Role, Section};
use super::symbol::{Place, Symbol, visibility, with_scope};
use crate::arch::aarch64::STO_VARIANT_PCS;
use crate::input::{SymbolSection, split_version};
use crate::resolve::{Definition, Global, Resolved};
use ingot_bitcode::symtab::{State, Visibility};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::ParseResult;
use ingot_linker_common::ids::{FileId, ObjectId, SymbolId, Table};
use object::{LittleEndian as LE, elf};
use rayon::prelude::*;
use std::collections::BTreeMap;

pub(super) fn read_locals<'a>(
    object: &LoadedObject<'a>,
    sections: &[Section<'_>],
    locals: &mut [Symbol<'a>],
) -> ParseResult<()> {
    for (index, local) in locals.iter_mut().enumerate() {
        *local = read(object, index, sections)?;
        local.binding = elf::STB_LOCAL;
        if index == 0 {
            local.place = Place::Absolute;
        }
    }
    Ok(())
}

/// `sections` start with the object's own.
fn read<'a>(object: &LoadedObject<'a>, index: usize, sections: &[Section<'_>]) -> ParseResult<Symbol<'a>> {
    let entry = &object.elf.symbols[index];
    let section = object.elf.symbol_section(index)?;
    let is_section = entry.st_type() == elf::STT_SECTION;
    let place = match section {
        SymbolSection::Undefined | SymbolSection::Common => Place::Discarded,
        SymbolSection::Absolute => Place::Absolute,
        SymbolSection::Index(section) if sections[section].role == Role::Discarded => Place::Discarded,
        SymbolSection::Index(section) => Place::Section(object.section(section)),
    };
    Ok(Symbol {
        name: if is_section { &[] } else { object.elf.symbol_name(entry)? },
        value: entry.st_value.get(LE),
        size: entry.st_size.get(LE),
        place,
        kind: if entry.st_type() == elf::STT_COMMON { elf::STT_OBJECT } else { entry.st_type() },
        binding: entry.st_bind(),
        visibility: entry.st_visibility(),
        is_tls_section: is_section && matches!(section, SymbolSection::Index(it) if sections[it].has(elf::SHF_TLS)),
        ..Symbol::default()
    })
}

/// The largest of a name's tentative definitions.
#[derive(Default)]
pub struct Common {
    object: ObjectId,
    size: u64,
    alignment: u64,
}

impl<'a> Program<'a> {
    pub(super) fn define_globals(&mut self) -> Result<()> {
        let resolved = self.resolved;
        let mut object_of: Table<FileId, ObjectId> = vec![ObjectId::default(); resolved.files.len()].into();
        for (id, object) in self.objects.entries() {
            object_of[object.file] = id;
        }
        let objects = &self.objects;
        let sections = self.sections.as_slice();
        self.symbols.par_iter_mut().zip(resolved.names.globals.par_iter()).for_each(|(symbol, global)| {
            *symbol = match global.definition {
                Definition::Regular { file, index, .. } => {
                    let object = &objects[object_of[file]];
                    let own = &sections[object.first_section..];
                    // This entry was read once already, when the file was parsed.
                    let symbol = read(object, object.elf.first_global + index as usize, own).unwrap_or_default();
                    with_scope(symbol, global, resolved)
                }
                _ => not_defined_here(global, resolved),
            };
        });
        let commons = self.note_references();
        self.allocate_commons(commons)?;
        if !self.options.dynamic_undefined_weak {
            let globals = self.symbols.iter_mut().take(resolved.names.globals.len());
            for it in globals.filter(|it| it.place == Place::Undefined && it.binding == elf::STB_WEAK) {
                it.preemptible = false;
            }
        }
        self.apply_rules();
        if self.options.relocatable {
            self.demote_shared_locals();
            self.weaken_ungrouped_definitions();
        } else {
            self.define_linker_symbols();
            self.hide_bases_of_old_versions();
        }
        self.apply_assignments()?;
        self.check_versions()
    }

    /// Records how the native objects use each name that they do not define, and gathers the commons.
    fn note_references(&mut self) -> BTreeMap<SymbolId, Common> {
        let mut commons = BTreeMap::<SymbolId, Common>::new();
        for (id, object) in self.objects.entries() {
            let first = object.elf.first_global;
            for (index, (entry, &target)) in
                object.elf.symbols[first..].iter().zip(&object.symbols[first..]).enumerate()
            {
                if entry.st_other & STO_VARIANT_PCS != 0 {
                    self.variant_calls.insert(target);
                }
                let (named, resolved_entry) = self.resolved.symbol_entry(object.file, index);
                if resolved_entry.state == State::Common && self.symbols[named].place == Place::Discarded {
                    let common = commons.entry(named).or_insert(Common { object: id, ..Common::default() });
                    common.size = common.size.max(entry.st_size.get(LE));
                    common.alignment = common.alignment.max(entry.st_value.get(LE));
                }
                if resolved_entry.state == State::Undefined || named != target {
                    let symbol = &mut self.symbols[target];
                    symbol.referenced = true;
                    // A weak definition that went with its group leaves references that were never meant to be null.
                    if matches!(symbol.place, Place::Undefined | Place::Shared(_))
                        && (!resolved_entry.weak || resolved_entry.comdat.is_some())
                    {
                        symbol.binding = elf::STB_GLOBAL;
                    }
                    if symbol.place == Place::Undefined && entry.st_type() == elf::STT_TLS {
                        symbol.kind = elf::STT_TLS;
                    }
                }
            }
        }
        commons
    }

    fn allocate_commons(&mut self, commons: BTreeMap<SymbolId, Common>) -> Result<()> {
        for (id, Common { object, size, alignment }) in commons {
            if self.options.relocatable && !self.options.define_commons && !self.resolved.script().defines_commons {
                let symbol = &mut self.symbols[id];
                symbol.place = Place::Common;
                symbol.value = alignment;
                symbol.size = size;
                continue;
            }
            let section = Section::common(object, size, alignment, self.symbols[id].kind == elf::STT_TLS)
                .map_err(|error| error.in_file(self.resolved.files[self.objects[object].file].name()))?;
            let symbol = &mut self.symbols[id];
            symbol.place = Place::Section(self.sections.add(section));
            symbol.value = 0;
            symbol.size = size;
        }
        Ok(())
    }

    /// In an object, the locals that LTO had to share among its partitions must not meet another object's.
    fn demote_shared_locals(&mut self) {
        let resolved = self.resolved;
        for (symbol, global) in self.symbols.iter_mut().zip(resolved.names.globals.iter()) {
            let Definition::Regular { file, index, .. } = global.definition else { continue };
            // A member of a comdat group must still be found by name if a later link prefers another copy.
            if resolved.bindings[file].compiled.is_some()
                && resolved.files[file].interface.symbols[index as usize].comdat.is_none()
                && !global.was_bitcode
                && symbol.binding == elf::STB_GLOBAL
                && symbol.visibility == elf::STV_HIDDEN
            {
                symbol.version = elf::VER_NDX_LOCAL;
                symbol.visibility = elf::STV_DEFAULT;
            }
        }
    }

    /// LTO dissolves the comdat groups of bitcode. In an object, their strong members, such as the variables that
    /// profiling adds to every file, must still give way to another object's copy.
    fn weaken_ungrouped_definitions(&mut self) {
        let resolved = self.resolved;
        for (file, binding) in resolved.bindings.entries() {
            if !binding.loaded || resolved.files[file].bitcode().is_none() {
                continue;
            }
            for index in 0..binding.symbols.len() {
                let (id, entry) = resolved.symbol_entry(file, index);
                let is_strong_member = entry.comdat.is_some() && entry.state == State::Defined && !entry.weak;
                if is_strong_member && resolved.names[id].was_bitcode {
                    self.symbols[id].binding = elf::STB_WEAK;
                }
            }
        }
    }

    /// For `.symver f, f@V`, an assembler defines both `f` and `f@V`. The author means only the second, unless a version
    /// script gives `f` some other version.
    fn hide_bases_of_old_versions(&mut self) {
        if self.resolved.rules.versions.is_empty() {
            return;
        }
        for id in self.symbols.ids().take(self.globals().end) {
            let old = self.symbols[id];
            if old.version & elf::VERSYM_HIDDEN == 0 || !old.is_defined() {
                continue;
            }
            let (name, _) = split_version(old.name);
            let Some(base) = self.find(name).map(|base| &mut self.symbols[base]) else { continue };
            let is_same = match self.resolved.scripted_version(name) {
                Some(version) => version == old.version & elf::VERSYM_VERSION,
                None => (base.place, base.value) == (old.place, old.value),
            };
            if is_same && base.is_defined() && base.name == name {
                *base = Symbol { name, ..old };
                base.set_scope(Default::default());
            }
        }
    }

    /// An executable may carry `name@version` without defining the version; a library must define it.
    fn check_versions(&self) -> Result<()> {
        if !self.options.shared {
            return Ok(());
        }
        let mut errors = Vec::new();
        for symbol in self.symbols.iter().take(self.globals().end).filter(|symbol| symbol.exported) {
            let (_, Some(version)) = split_version(symbol.name) else { continue };
            let version = version.strip_prefix(b"@").unwrap_or(version);
            if self.resolved.rules.version_index(version).is_none() {
                let name = String::from_utf8_lossy(symbol.name);
                let error = Diagnostic::new(format!("{name} has a version that is not defined"));
                errors.push(error.remedy(format!("add {} to the version script", String::from_utf8_lossy(version))));
            }
        }
        Error::unless_empty(errors)
    }
}

fn not_defined_here<'a>(global: &Global<'a>, resolved: &Resolved<'_>) -> Symbol<'a> {
    let options = resolved.options;
    let has_loader = options.shared || !options.no_interpreter && (options.pie || resolved.has_libraries());
    let mut symbol = Symbol {
        name: global.name,
        binding: elf::STB_WEAK,
        visibility: visibility(global),
        preemptible: has_loader && global.visibility == Visibility::Default,
        ..Symbol::default()
    };
    if let Definition::Shared { file, index } = global.definition
        && let Some(library) = resolved.files[file].shared()
    {
        let entry = library.symbols[index as usize].elf;
        symbol.place = Place::Shared(file);
        symbol.value = index.into();
        symbol.size = entry.st_size.get(LE);
        symbol.kind = if entry.st_type() == elf::STT_GNU_IFUNC { elf::STT_FUNC } else { entry.st_type() };
        symbol.preemptible = true;
    }
    symbol
}
