//! The entries of `.dynamic`, which tell the loader where everything else is.

use super::ENTRY_SIZE;
use super::dynsym::DynamicSymbols;
use super::relocations::Relocations;
use super::slots::Slots;
use crate::elf::arch::DynamicKind;
use crate::elf::layout::{OutputSection, Synthetic};
use crate::elf::libraries::Libraries;
use crate::elf::program::Program;
use crate::ids::SymbolId;
use crate::options::Symbolic;
use Value::{Address, Number, Size};
use object::elf::*;

const DT_RELRSZ: u32 = 35;
const DT_RELR: u32 = 36;
const DT_RELRENT: u32 = 37;

const ARRAYS: [(&[u8], u32, u32); 3] = [
    (b".preinit_array", DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ),
    (b".init_array", DT_INIT_ARRAY, DT_INIT_ARRAYSZ),
    (b".fini_array", DT_FINI_ARRAY, DT_FINI_ARRAYSZ),
];

#[derive(Clone, Copy)]
pub enum Value {
    Number(u64),
    Address(Synthetic),
    Size(Synthetic),
    StartOf(&'static [u8]),
    Symbol(SymbolId),
}

pub fn entries(
    program: &Program<'_>,
    libraries: &Libraries<'_>,
    sections: &[OutputSection<'_>],
    slots: &Slots,
    relocations: &Relocations,
    dynsym: &mut DynamicSymbols,
) -> Vec<(u32, Value)> {
    let options = program.options;
    let mut entries = Vec::new();
    if !program.is_dynamic {
        return entries;
    }
    let mut string = |text: &[u8]| Number(dynsym.strings.add(text).into());
    entries.extend(libraries.iter().map(|(_, library)| (DT_NEEDED, string(library.soname))));
    entries.extend(options.soname.as_ref().map(|name| (DT_SONAME, string(name))));
    if !options.run_paths.is_empty() {
        let tag = if options.new_dynamic_tags { DT_RUNPATH } else { DT_RPATH };
        entries.push((tag, string(&options.run_paths.join(&b':'))));
    }
    for (name, tag) in [(&options.init, DT_INIT), (&options.fini, DT_FINI)] {
        entries.extend(
            program.find(name).filter(|&id| program.symbols[id].is_defined()).map(|id| (tag, Value::Symbol(id))),
        );
    }
    for (name, start_tag, size_tag) in ARRAYS {
        if let Some(section) = sections.iter().find(|section| section.name == name && section.size > 0) {
            entries.extend([(start_tag, Value::StartOf(name)), (size_tag, Number(section.size))]);
        }
    }

    let mut add_if = |condition: bool, more: &[(u32, Value)]| entries.extend(more.iter().filter(|_| condition));
    let (flags, flags_1) = flags(program, relocations);
    add_if(flags != 0, &[(DT_FLAGS, Number(flags.into()))]);
    add_if(flags_1 != 0, &[(DT_FLAGS_1, Number(flags_1.into()))]);
    add_if(relocations.touch_text, &[(DT_TEXTREL, Number(0))]);
    add_if(!options.shared, &[(DT_DEBUG, Number(0))]);

    let (plain, packed, lazy) = (Synthetic::Relocations, Synthetic::PackedRelocations, Synthetic::PltRelocations);
    add_if(
        !relocations.at_start.is_empty(),
        &[(DT_RELA, Address(plain)), (DT_RELASZ, Size(plain)), (DT_RELAENT, Number(ENTRY_SIZE))],
    );
    add_if(relocations.relative_count > 0, &[(DT_RELACOUNT, Number(relocations.relative_count as u64))]);
    add_if(
        !relocations.packed.is_empty(),
        &[(DT_RELR, Address(packed)), (DT_RELRSZ, Size(packed)), (DT_RELRENT, Number(8))],
    );
    add_if(
        !slots.plt.is_empty(),
        &[(DT_JMPREL, Address(lazy)), (DT_PLTRELSZ, Size(lazy)), (DT_PLTREL, Number(DT_RELA.into()))],
    );
    add_if(!slots.plt.is_empty(), &[(DT_PLTGOT, Address(Synthetic::GotPlt))]);

    add_if(true, &[(DT_SYMTAB, Address(Synthetic::DynamicSymbols)), (DT_SYMENT, Number(ENTRY_SIZE))]);
    add_if(true, &[(DT_STRTAB, Address(Synthetic::DynamicStrings)), (DT_STRSZ, Size(Synthetic::DynamicStrings))]);
    add_if(options.gnu_hash, &[(DT_GNU_HASH, Address(Synthetic::GnuHash))]);
    add_if(options.sysv_hash, &[(DT_HASH, Address(Synthetic::SysvHash))]);
    let (defined, needed) = (dynsym.versions.definition_count.into(), dynsym.versions.library_count.into());
    add_if(defined + needed > 0, &[(DT_VERSYM, Address(Synthetic::SymbolVersions))]);
    add_if(defined > 0, &[(DT_VERDEF, Address(Synthetic::VersionDefinitions)), (DT_VERDEFNUM, Number(defined))]);
    add_if(needed > 0, &[(DT_VERNEED, Address(Synthetic::VersionNeeds)), (DT_VERNEEDNUM, Number(needed))]);
    entries.push((DT_NULL, Number(0)));
    entries
}

fn flags(program: &Program<'_>, relocations: &Relocations) -> (u32, u32) {
    let options = program.options;
    let bit = |condition: bool, bit: u32| if condition { bit } else { 0 };
    let has_static_tls =
        options.shared && relocations.at_start.iter().any(|it| it.kind == DynamicKind::ThreadPointerOffset);
    let is_symbolic = options.shared
        && options.symbolic == Symbolic::All
        && options.dynamic_lists.is_empty()
        && options.exported_patterns.is_empty();
    let flags = bit(options.bind_now, DF_BIND_NOW)
        | bit(relocations.touch_text, DF_TEXTREL)
        | bit(has_static_tls, DF_STATIC_TLS)
        | bit(is_symbolic, DF_SYMBOLIC);
    let flags_1 = bit(options.bind_now, DF_1_NOW) | bit(options.pie && !options.shared, DF_1_PIE);
    (options.dynamic_flags | flags, options.dynamic_flags_1 | flags_1)
}
