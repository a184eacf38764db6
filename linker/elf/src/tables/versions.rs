//! Symbol versions: those that the output defines, those that it needs, and the one of each dynamic symbol.

use super::dynstr::Strings;
use crate::program::{Place, Program};
use crate::prune::Libraries;
use ingot_linker_common::ids::{FileId, SymbolId};
use object::{LittleEndian as LE, U16, U32, elf, pod};
use std::collections::BTreeMap;

/// Needing it makes a C library that cannot unpack `.relr.dyn` refuse the program, where it would crash.
const RELR_VERSION: &[u8] = b"GLIBC_ABI_DT_RELR";

/// Older loaders add the addend of a marked PLT's relocations to the function's address.
const MARKED_PLT_VERSION: &[u8] = b"GLIBC_2.36";

#[derive(Default)]
pub struct Versions {
    pub of_symbols: Vec<u8>,
    pub definitions: Vec<u8>,
    pub definition_count: u32,
    pub needs: Vec<u8>,
    pub library_count: u32,
}

/// The versions needed from each library, with the indices given to them.
type Needed<'a> = BTreeMap<FileId, Vec<(&'a [u8], u16)>>;

impl Versions {
    pub fn new<'a>(
        program: &Program<'a>,
        libraries: &Libraries<'a>,
        symbols: &[SymbolId],
        strings: &mut Strings,
        has_relr: bool,
    ) -> Self {
        let defined = &program.resolved.rules.versions;
        let mut needed = Needed::new();
        let mut last_index = defined.len() as u16 + elf::VER_NDX_GLOBAL;
        let mut need = |file: FileId, name: &'a [u8]| {
            let versions = needed.entry(file).or_default();
            versions.iter().find(|(known, _)| *known == name).map(|&(_, index)| index).unwrap_or_else(|| {
                last_index = last_index.wrapping_add(1);
                versions.push((name, last_index));
                last_index
            })
        };
        let indices = symbols.iter().map(|&id| {
            let symbol = &program.symbols[id];
            match (symbol.place, program.import(symbol).and_then(|(library, import)| library.version_name(import))) {
                (Place::Shared(file), Some(name)) => need(file, name),
                _ if symbol.is_defined() => symbol.version,
                _ => elf::VER_NDX_GLOBAL,
            }
        });
        let of_symbols = std::iter::once(elf::VER_NDX_LOCAL).chain(indices).flat_map(u16::to_le_bytes).collect();
        for (name, is_needed) in [(RELR_VERSION, has_relr), (MARKED_PLT_VERSION, program.options.marked_plt)] {
            if is_needed && let Some(&(file, _)) = libraries.iter().find(|(_, it)| it.versions.contains(&Some(name))) {
                need(file, name);
            }
        }
        if defined.is_empty() && needed.is_empty() {
            return Self::default();
        }
        let mut versions = Self { of_symbols, ..Self::default() };
        versions.define(program, strings);
        versions.require(program, &needed, strings);
        versions
    }

    fn define(&mut self, program: &Program<'_>, strings: &mut Strings) {
        let defined = &program.resolved.rules.versions;
        if defined.is_empty() {
            return;
        }
        let own_name = program.options.own_name();
        let size = size_of::<elf::Verdef<LE>>() as u32;
        let name_size = size_of::<elf::Verdaux<LE>>() as u32;
        self.definition_count = defined.len() as u32 + 1;
        for (index, name) in (1..).zip(std::iter::once(own_name).chain(defined.iter().copied())) {
            self.definitions.extend(pod::bytes_of(&elf::Verdef {
                vd_version: U16::new(LE, elf::VER_DEF_CURRENT),
                vd_flags: U16::new(LE, if index == 1 { elf::VER_FLG_BASE } else { 0 }),
                vd_ndx: U16::new(LE, index as u16),
                vd_cnt: U16::new(LE, 1),
                vd_hash: U32::new(LE, elf::hash(name)),
                vd_aux: U32::new(LE, size),
                vd_next: U32::new(LE, if index == self.definition_count { 0 } else { size + name_size }),
            }));
            let name = elf::Verdaux { vda_name: U32::new(LE, strings.add(name)), vda_next: U32::new(LE, 0) };
            self.definitions.extend(pod::bytes_of(&name));
        }
    }

    fn require(&mut self, program: &Program<'_>, needed: &Needed<'_>, strings: &mut Strings) {
        let size = size_of::<elf::Verneed<LE>>() as u32;
        let version_size = size_of::<elf::Vernaux<LE>>() as u32;
        self.library_count = needed.len() as u32;
        for (position, (&file, versions)) in (1..).zip(needed) {
            let soname = program.resolved.files[file].shared().map_or(&[][..], |library| library.soname);
            let length = size + version_size * versions.len() as u32;
            self.needs.extend(pod::bytes_of(&elf::Verneed {
                vn_version: U16::new(LE, elf::VER_NEED_CURRENT),
                vn_cnt: U16::new(LE, versions.len() as u16),
                vn_file: U32::new(LE, strings.add(soname)),
                vn_aux: U32::new(LE, size),
                vn_next: U32::new(LE, if position == self.library_count { 0 } else { length }),
            }));
            for (position, &(name, index)) in (1..).zip(versions) {
                self.needs.extend(pod::bytes_of(&elf::Vernaux {
                    vna_hash: U32::new(LE, elf::hash(name)),
                    vna_flags: U16::new(LE, 0),
                    vna_other: U16::new(LE, index),
                    vna_name: U32::new(LE, strings.add(name)),
                    vna_next: U32::new(LE, if position == versions.len() { 0 } else { version_size }),
                }));
            }
        }
    }
}
