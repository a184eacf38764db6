//! The entries of `.dynamic`, which tell the loader where everything else is.

use super::dynsym::DynamicSymbols;
use super::relocations::Relocations;
use super::slots::Slots;
use crate::arch::DynamicKind;
use crate::arch::aarch64::DT_VARIANT_PCS;
use crate::arch::riscv::DT_VARIANT_CC;
use crate::format::Format;
use crate::options::Symbolic;
use crate::program::Program;
use crate::prune::Libraries;
use crate::sections::{OutputSection, Synthetic};
use Value::{Address, Number, Size};
use ingot_linker_common::Machine;
use ingot_linker_common::ids::SymbolId;
use object::elf::*;

const DT_RELRSZ: u32 = 35;
const DT_RELR: u32 = 36;
const DT_RELRENT: u32 = 37;
const DT_X86_64_PLT: u32 = 0x7000_0000;
const DT_X86_64_PLTSZ: u32 = 0x7000_0001;
const DT_X86_64_PLTENT: u32 = 0x7000_0003;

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
    SizeOf(&'static [u8]),
    Symbol(SymbolId),
}

pub fn entries(
    program: &Program<'_>,
    libraries: &Libraries<'_>,
    sections: &[OutputSection<'_>],
    slots: &Slots,
    relocations: &Relocations,
    dynsym: &mut DynamicSymbols,
    plt_tags: &[(u32, Value)],
) -> Vec<(u32, Value)> {
    let options = program.options;
    let mut entries = Vec::new();
    if !program.is_dynamic {
        return entries;
    }
    let mut string = |text: &[u8]| Number(dynsym.strings.add(text).into());
    entries.extend(libraries.iter().map(|(_, library)| (DT_NEEDED, string(library.soname))));
    if let Some(name) = &options.soname {
        entries.push((DT_SONAME, string(name)));
    }
    entries.extend(options.filters.iter().map(|(tag, name)| (*tag, string(name))));
    if !options.run_paths.is_empty() {
        let tag = if options.new_dynamic_tags { DT_RUNPATH } else { DT_RPATH };
        entries.push((tag, string(&options.run_paths.join(&b':'))));
    }
    for (name, tag) in [(&options.init, DT_INIT), (&options.fini, DT_FINI)] {
        if let Some(id) = program.find(name)
            && program.symbols[id].is_defined()
        {
            entries.push((tag, Value::Symbol(id)));
        }
    }
    for (name, start_tag, size_tag) in ARRAYS {
        if sections.iter().any(|section| section.name == name && section.size > 0) {
            entries.extend([(start_tag, Value::StartOf(name)), (size_tag, Value::SizeOf(name))]);
        }
    }

    let (flags, flags_1) = flags(program, relocations, slots);
    if flags != 0 {
        entries.push((DT_FLAGS, Number(flags.into())));
    }
    if flags_1 != 0 {
        entries.push((DT_FLAGS_1, Number(flags_1.into())));
    }
    // The loader writes to this entry.
    if !options.shared && !options.read_only_dynamic {
        entries.push((DT_DEBUG, Number(0)));
    }
    add_relocation_tables(&mut entries, program.format, relocations, slots);
    add_symbol_tables(&mut entries, program.format, dynsym);
    entries.extend(plt_tags);
    if slots.plt.iter().any(|&symbol| program.has_variant_calling_convention(symbol)) {
        entries.push((if program.machine.is_riscv() { DT_VARIANT_CC } else { DT_VARIANT_PCS }, Number(0)));
    }
    entries.extend(std::iter::repeat_n((DT_NULL, Number(0)), 1 + options.spare_dynamic_tags));
    entries
}

/// `-z mark-plt` describes the PLT, so that the loader can turn its indirect jumps into direct ones.
pub fn plt_marks(entry_size: u64) -> [(u32, Value); 3] {
    [
        (DT_X86_64_PLT, Address(Synthetic::Plt)),
        (DT_X86_64_PLTSZ, Size(Synthetic::Plt)),
        (DT_X86_64_PLTENT, Number(entry_size)),
    ]
}

fn add_relocation_tables(entries: &mut Vec<(u32, Value)>, format: Format, relocations: &Relocations, slots: &Slots) {
    let [table_tag, size_tag, entry_size_tag, count_tag] = if format.has_addends {
        [DT_RELA, DT_RELASZ, DT_RELAENT, DT_RELACOUNT]
    } else {
        [DT_REL, DT_RELSZ, DT_RELENT, DT_RELCOUNT]
    };
    if !relocations.at_start.is_empty() {
        let table = Synthetic::Relocations;
        entries.extend([(table_tag, Address(table)), (size_tag, Size(table))]);
        entries.push((entry_size_tag, Number(format.relocation_size())));
    }
    if relocations.relative_count > 0 {
        entries.push((count_tag, Number(relocations.relative_count as u64)));
    }
    if !relocations.packed.is_empty() {
        let table = Synthetic::PackedRelocations;
        entries.extend([(DT_RELR, Address(table)), (DT_RELRSZ, Size(table)), (DT_RELRENT, Number(format.word))]);
    }
    if !slots.plt.is_empty() {
        let table = Synthetic::PltRelocations;
        entries.extend([
            (DT_JMPREL, Address(table)),
            (DT_PLTRELSZ, Size(table)),
            (DT_PLTREL, Number(table_tag.into())),
        ]);
        entries.push((DT_PLTGOT, Address(Synthetic::GotPlt)));
    }
    if relocations.touch_text {
        entries.push((DT_TEXTREL, Number(0)));
    }
}

fn add_symbol_tables(entries: &mut Vec<(u32, Value)>, format: Format, dynsym: &DynamicSymbols) {
    entries.extend([(DT_SYMTAB, Address(Synthetic::DynamicSymbols)), (DT_SYMENT, Number(format.symbol_size()))]);
    entries.extend([(DT_STRTAB, Address(Synthetic::DynamicStrings)), (DT_STRSZ, Size(Synthetic::DynamicStrings))]);
    let versions = &dynsym.versions;
    let optional = [
        (DT_GNU_HASH, Synthetic::GnuHash, &dynsym.gnu_hash),
        (DT_HASH, Synthetic::SysvHash, &dynsym.sysv_hash),
        (DT_VERSYM, Synthetic::SymbolVersions, &versions.of_symbols),
        (DT_VERDEF, Synthetic::VersionDefinitions, &versions.definitions),
        (DT_VERNEED, Synthetic::VersionNeeds, &versions.needs),
    ];
    for (tag, table, bytes) in optional {
        if !bytes.is_empty() {
            entries.push((tag, Address(table)));
        }
    }
    for (tag, count) in [(DT_VERDEFNUM, versions.definition_count), (DT_VERNEEDNUM, versions.library_count)] {
        if count > 0 {
            entries.push((tag, Number(count.into())));
        }
    }
}

fn flags(program: &Program<'_>, relocations: &Relocations, slots: &Slots) -> (u32, u32) {
    let options = program.options;
    let bit = |condition: bool, bit: u32| if condition { bit } else { 0 };
    let has_static_tls =
        options.shared && relocations.at_start.iter().any(|it| it.kind == DynamicKind::ThreadPointerOffset);
    let is_symbolic = options.shared
        && options.symbolic == Symbolic::All
        && !options.has_dynamic_list()
        && options.exported_patterns.is_empty();
    // glibc's loader for Arm accepts an ifunc's relocation only among those that it applies at once.
    let has_ifuncs = || slots.plt.last().is_some_and(|&symbol| program.symbols[symbol].is_local_ifunc());
    let binds_now = options.bind_now || program.machine == Machine::Arm && has_ifuncs();
    let flags = bit(binds_now, DF_BIND_NOW)
        | bit(relocations.touch_text, DF_TEXTREL)
        | bit(has_static_tls, DF_STATIC_TLS)
        | bit(is_symbolic, DF_SYMBOLIC);
    let flags_1 = bit(options.bind_now, DF_1_NOW) | bit(options.pie && !options.shared, DF_1_PIE);
    (options.dynamic_flags | flags, options.dynamic_flags_1 | flags_1)
}
