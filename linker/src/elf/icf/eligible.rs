//! Which sections may be folded: those that are constant, and whose address the program cannot tell apart.

use crate::elf::gc::Liveness;
use crate::elf::program::{Object, Place, Program, Section};
use crate::ids::{Id, SectionId, SymbolId, Table};
use crate::options::Folding;
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

const SHT_LLVM_ADDRSIG: u32 = 0x6FFF_4C03;

pub fn sections(program: &Program<'_>, live: &Liveness, folding: Folding) -> Table<SectionId, bool> {
    let constant = program.sections.par_iter().zip(live.sections.par_iter()).map(|(it, &live)| live && is_constant(it));
    let mut eligible: Table<SectionId, bool> = constant.collect::<Vec<_>>().into();
    let mut significant: Vec<SectionId> =
        program.objects.par_iter().flat_map_iter(|it| compared_by(program, it)).collect();
    let exported = program.globals().map(SymbolId::at).filter(|&symbol| program.symbols[symbol].exported);
    let named = exported.chain(program.resolved.roots.iter().copied());
    significant.extend(named.filter_map(|symbol| home(program, symbol)));
    for section in significant {
        eligible[section] &= folding == Folding::All && program.sections[section].has(elf::SHF_EXECINSTR);
    }
    // Folding a section would leave what describes it, such as coverage data, pointing at another's code.
    for object in program.objects.iter() {
        for &(owner, companion) in &object.companions {
            eligible[owner] &= !(live.sections[companion] && object.described_by(companion) == Some(owner));
        }
    }
    eligible
}

fn is_constant(section: &Section<'_>) -> bool {
    let is_ordinary = [".text", ".rodata", ".gcc_except_table"].iter().any(|base| section.is_named(base));
    section.kind == elf::SHT_PROGBITS
        && section.size > 0
        && section.pieces.is_none()
        && section.has(elf::SHF_ALLOC)
        && !section.has(elf::SHF_LINK_ORDER | elf::SHF_GNU_RETAIN | elf::SHF_TLS)
        && (is_ordinary && !section.has(elf::SHF_WRITE) || section.is_named(".data.rel.ro"))
}

fn home(program: &Program<'_>, symbol: SymbolId) -> Option<SectionId> {
    if let Place::Section(section) = program.symbols[symbol].place { Some(section) } else { None }
}

/// The sections, its own or others', whose addresses an object may compare.
fn compared_by(program: &Program<'_>, object: &Object<'_>) -> Vec<SectionId> {
    let compiled = program.resolved.bindings[object.file].compiled.as_ref();
    if let Some(names) = compiled.and_then(|compiled| compiled.address_significant.as_ref()) {
        return compared_by_compiled(program, object, names.iter().map(AsRef::as_ref).collect());
    }
    if let Some(table) = significance_table(program, object) {
        let symbols = leb128_numbers(table).filter_map(|index| object.symbols().get(index));
        return symbols.filter_map(|&symbol| home(program, symbol)).collect();
    }
    // The compiler did not say, so anything may be compared, except tables that no program can name.
    let own = object.sections().filter(|&section| !program.sections[section].is_named(".gcc_except_table"));
    own.chain(object.symbols()[object.elf.first_global..].iter().filter_map(|&symbol| home(program, symbol))).collect()
}

/// The optimizer speaks by name, and only for what it defines.
fn compared_by_compiled(program: &Program<'_>, object: &Object<'_>, names: FxHashSet<&[u8]>) -> Vec<SectionId> {
    let is_native = |section: SectionId| {
        let owner = program.object_of(&program.sections[section]);
        owner.is_some_and(|owner| program.resolved.bindings[owner.file].compiled.is_none())
    };
    let mut compared = Vec::new();
    let mut vouched_for = FxHashSet::default();
    for &id in object.symbols() {
        let (symbol, Some(section)) = (&program.symbols[id], home(program, id)) else { continue };
        let name = symbol.name.strip_prefix(b".L").unwrap_or(symbol.name);
        if is_native(section) || names.contains(name) || names.contains(symbol.name) {
            compared.push(section);
        } else if !name.is_empty() {
            vouched_for.insert(section);
        }
    }
    // A private global leaves no symbol, but a section of its own is named after it. So is a function's jump table.
    let is_nameless_and_free = |section: &Section<'_>| {
        let owner = [&b".rodata."[..], b".data.rel.ro."].iter().find_map(|prefix| section.name.strip_prefix(*prefix));
        let is_free = |owner: &[u8]| match owner.strip_prefix(b".L") {
            Some(private) => !names.contains(private) && !names.contains(owner),
            None => !section.relocations.is_empty() && !section.has(elf::SHF_WRITE),
        };
        section.is_named(".gcc_except_table") || owner.is_some_and(is_free)
    };
    let unknown =
        object.sections().filter(|id| !vouched_for.contains(id) && !is_nameless_and_free(&program.sections[*id]));
    compared.extend(unknown);
    compared
}

/// Tools that reorder symbols without knowing `.llvm_addrsig` clear its link, which shows that it is stale.
fn significance_table<'a>(program: &Program<'a>, object: &Object<'_>) -> Option<&'a [u8]> {
    let index = object.sections().position(|section| program.sections[section].kind == SHT_LLVM_ADDRSIG)?;
    (object.elf.sections[index].sh_link.get(object::LittleEndian) != 0)
        .then(|| program.sections[object.section(index)].data)
}

fn leb128_numbers(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let numbers = bytes.split_inclusive(|byte| byte & 0x80 == 0);
    numbers.map(|number| number.iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7F)))
}
