//! Which sections may be folded: those that are constant, and whose address the program cannot tell apart.

use crate::options::Folding;
use crate::program::{LoadedObject, Place, Program, Section};
use crate::prune::gc::Liveness;
use crate::prune::probes::Probes;
use gimli::{EndianSlice, leb128};
use ingot_linker_common::ids::{Id, SectionId, SymbolId, Table};
use object::elf;
use rayon::prelude::*;

const SHT_LLVM_ADDRSIG: u32 = 0x6FFF_4C03;

pub fn sections(program: &Program<'_>, live: &Liveness, probes: &Probes, folding: Folding) -> Table<SectionId, bool> {
    let constant = program.sections.par_iter().zip(live.sections.par_iter()).map(|(it, &live)| live && is_constant(it));
    let mut eligible: Table<SectionId, bool> = constant.collect::<Vec<_>>().into();
    let mut significant: Vec<SectionId> =
        program.objects.par_iter().flat_map_iter(|it| compared_by(program, it)).collect();
    let exported = program.globals().map(SymbolId::at).filter(|&symbol| program.symbols[symbol].exported);
    let named = exported.chain(program.resolved.roots.iter().copied());
    significant.extend(named.filter_map(|symbol| section_of(program, symbol)));
    for section in significant {
        eligible[section] &= folding == Folding::All && program.sections[section].has(elf::SHF_EXECINSTR);
    }
    let unique = program.options.never_folded.iter().filter_map(|name| section_of(program, program.find(name)?));
    for section in unique {
        eligible[section] = false;
    }
    // A probe is a `nop`, so functions that differ only in their probes look alike. Each would fire the other's.
    for section in probes.sites() {
        eligible[section] = false;
    }
    // Folding a section would leave what describes it, such as coverage data, pointing at another's code.
    for object in program.objects.iter() {
        for &(owner, dependent) in &object.dependents {
            let is_described = live.sections[dependent] && object.described_by(dependent) == Some(owner);
            let description = &program.sections[dependent];
            eligible[owner] &=
                !is_described || is_exception_table(description) || program.is_exception_index(description);
        }
    }
    eligible
}

fn is_constant(section: &Section<'_>) -> bool {
    let is_ordinary = section.is_named(".text") || section.is_named(".rodata") || is_exception_table(section);
    section.kind == elf::SHT_PROGBITS
        && section.size > 0
        && section.pieces.is_none()
        && section.has(elf::SHF_ALLOC)
        && !section.has(elf::SHF_GNU_RETAIN | elf::SHF_TLS)
        && (!section.has(elf::SHF_LINK_ORDER) || is_exception_table(section))
        && (is_ordinary && !section.has(elf::SHF_WRITE) || section.is_named(".data.rel.ro"))
}

fn is_exception_table(section: &Section<'_>) -> bool {
    section.is_named(".gcc_except_table") || section.is_named(".ARM.extab")
}

fn section_of(program: &Program<'_>, symbol: SymbolId) -> Option<SectionId> {
    if let Place::Section(section) = program.symbols[symbol].place { Some(section) } else { None }
}

/// The sections, its own or others', whose addresses an object may compare.
fn compared_by(program: &Program<'_>, object: &LoadedObject<'_>) -> Vec<SectionId> {
    if let Some(table) = significance_table(program, object) {
        let symbols = significant_symbols(table).filter_map(|index| object.symbols().get(index));
        return symbols.filter_map(|&symbol| section_of(program, symbol)).collect();
    }
    // The compiler did not say, so anything may be compared, except tables that no program can name.
    let own = object.sections().filter(|&section| !is_exception_table(&program.sections[section]));
    own.chain(object.symbols()[object.elf.first_global..].iter().filter_map(|&symbol| section_of(program, symbol)))
        .collect()
}

fn significance_table<'a>(program: &Program<'a>, object: &LoadedObject<'_>) -> Option<&'a [u8]> {
    let index = object.sections().position(|section| program.sections[section].kind == SHT_LLVM_ADDRSIG)?;
    // A tool that renumbers the symbols without knowing this table clears its link.
    if object.elf.sections[index].sh_link.get(object::LittleEndian) == 0 {
        return None;
    }
    Some(program.sections[object.section(index)].data)
}

/// The symbol indices in an address-significance table, as far as it can be read.
fn significant_symbols(table: &[u8]) -> impl Iterator<Item = usize> {
    let mut reader = EndianSlice::new(table, gimli::LittleEndian);
    std::iter::from_fn(move || Some(leb128::read::unsigned(&mut reader).ok()? as usize))
}
