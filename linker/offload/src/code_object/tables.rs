//! The sections that the linker makes for a code object: symbols, their hash table, the GOT and what the loader reads.

use super::input::{Definition, Object, Symbol};
use super::layout::{Layout, OutputSection, Target};
use super::put;
use super::relocate::{Needs, Pointer, RELATIVE64};
use object::elf;

const SYMBOL_SIZE: u64 = 24;
const RELOCATION_SIZE: u64 = 24;
const DYNAMIC_ENTRY_SIZE: u64 = 16;

/// The numbers are positions in [`Layout::sections`].
pub struct Tables {
    dynamic_symbols: SymbolTable,
    all_symbols: SymbolTable,
    hash: usize,
    relocations: Option<usize>,
    pub got: Option<usize>,
    dynamic: usize,
}

struct SymbolTable {
    section: usize,
    strings: usize,
    /// The index of each symbol in the object, and the offset of its name. The null symbol is left out.
    members: Vec<(usize, u64)>,
}

fn is_exported(symbol: &Symbol<'_>) -> bool {
    symbol.binding != elf::STB_LOCAL && matches!(symbol.visibility, elf::STV_DEFAULT | elf::STV_PROTECTED)
}

fn section(name: &str, kind: u32, flags: u32, entry_size: u64, bytes: Vec<u8>) -> OutputSection {
    OutputSection {
        name: name.into(),
        kind,
        flags: flags.into(),
        align: entry_size.clamp(1, 8),
        size: bytes.len() as u64,
        bytes,
        entry_size,
        ..OutputSection::default()
    }
}

fn zeros(count: usize, entry_size: u64) -> Vec<u8> {
    vec![0; count * entry_size as usize]
}

impl Tables {
    /// Adds the sections at their final sizes.
    pub fn reserve(object: &Object<'_>, needs: &Needs, layout: &mut Layout) -> Self {
        let is_listed = |&index: &usize| {
            let symbol = &object.symbols[index];
            let is_defined = symbol.definition != Definition::Undefined && layout.target(symbol).is_some();
            is_defined && symbol.kind != elf::STT_SECTION && !symbol.name.is_empty() && !symbol.name.starts_with(b".L")
        };
        let (exported, local): (Vec<usize>, Vec<usize>) =
            (0..object.symbols.len()).filter(is_listed).partition(|&index| is_exported(&object.symbols[index]));
        let dynamic_symbols = SymbolTable::reserve(object, &[], &exported, elf::SHF_ALLOC, layout);
        let all_symbols = SymbolTable::reserve(object, &local, &exported, 0, layout);
        let link = Some(dynamic_symbols.section);

        let names: Vec<&[u8]> = exported.iter().map(|&index| object.symbols[index].name).collect();
        let hash = layout
            .add(OutputSection { link, ..section(".hash", elf::SHT_HASH, elf::SHF_ALLOC, 4, hash_table(&names)) });
        let relocations = (needs.pointers > 0).then(|| {
            let bytes = zeros(needs.pointers, RELOCATION_SIZE);
            layout.add(OutputSection {
                link,
                ..section(".rela.dyn", elf::SHT_RELA, elf::SHF_ALLOC, RELOCATION_SIZE, bytes)
            })
        });
        let writable = elf::SHF_ALLOC | elf::SHF_WRITE;
        let got = (!needs.got.is_empty())
            .then(|| layout.add(section(".got", elf::SHT_PROGBITS, writable, 8, zeros(needs.got.len(), 8))));
        let mut tables = Self { dynamic_symbols, all_symbols, hash, relocations, got, dynamic: 0 };
        let dynamic =
            section(".dynamic", elf::SHT_DYNAMIC, writable, DYNAMIC_ENTRY_SIZE, tables.dynamic_entries(layout));
        tables.dynamic = layout.add(OutputSection { link: Some(tables.dynamic_symbols.strings), ..dynamic });
        tables
    }

    /// Writes what depends on addresses.
    pub fn fill(&self, object: &Object<'_>, pointers: &[Pointer], layout: &mut Layout) {
        self.dynamic_symbols.fill(object, layout);
        self.all_symbols.fill(object, layout);
        if let Some(relocations) = self.relocations {
            let bytes = &mut layout.sections[relocations].bytes;
            bytes.clear();
            for pointer in pointers {
                put(bytes, &[(8, pointer.address), (8, RELATIVE64.into()), (8, pointer.value)]);
            }
        }
        layout.sections[self.dynamic].bytes = self.dynamic_entries(layout);
    }

    fn dynamic_entries(&self, layout: &Layout) -> Vec<u8> {
        let strings = &layout.sections[self.dynamic_symbols.strings];
        let mut entries = vec![
            (elf::DT_SYMTAB, layout.sections[self.dynamic_symbols.section].address),
            (elf::DT_SYMENT, SYMBOL_SIZE),
            (elf::DT_STRTAB, strings.address),
            (elf::DT_STRSZ, strings.size),
            (elf::DT_HASH, layout.sections[self.hash].address),
        ];
        if let Some(relocations) = self.relocations {
            let OutputSection { address, size, .. } = layout.sections[relocations];
            entries.extend([(elf::DT_RELA, address), (elf::DT_RELASZ, size), (elf::DT_RELAENT, RELOCATION_SIZE)]);
        }
        entries.push((elf::DT_NULL, 0));
        let mut bytes = Vec::new();
        for (tag, value) in entries {
            put(&mut bytes, &[(8, tag.into()), (8, value)]);
        }
        bytes
    }
}

impl SymbolTable {
    /// The loader's table is the one with `SHF_ALLOC`.
    fn reserve(object: &Object<'_>, local: &[usize], exported: &[usize], flags: u32, layout: &mut Layout) -> Self {
        let (name, kind, strings_name) =
            if flags == 0 { (".symtab", elf::SHT_SYMTAB, ".strtab") } else { (".dynsym", elf::SHT_DYNSYM, ".dynstr") };
        let mut strings = vec![0];
        let mut members = Vec::new();
        for &index in local.iter().chain(exported) {
            members.push((index, strings.len() as u64));
            strings.extend(object.symbols[index].name);
            strings.push(0);
        }
        let table = layout.add(section(name, kind, flags, SYMBOL_SIZE, zeros(members.len() + 1, SYMBOL_SIZE)));
        let strings = layout.add(section(strings_name, elf::SHT_STRTAB, flags, 0, strings));
        layout.sections[table].link = Some(strings);
        layout.sections[table].info = local.len() as u32 + 1;
        Self { section: table, strings, members }
    }

    fn fill(&self, object: &Object<'_>, layout: &mut Layout) {
        let mut bytes = zeros(1, SYMBOL_SIZE);
        for &(index, name) in &self.members {
            let symbol = &object.symbols[index];
            let target = layout.target(symbol).unwrap_or(Target::Absolute(0));
            let section = match target {
                Target::Absolute(_) => elf::SHN_ABS,
                Target::Within(section, _) => layout.sections[section].index,
            };
            let binding = if is_exported(symbol) { symbol.binding } else { elf::STB_LOCAL };
            let info = binding << 4 | symbol.kind;
            put(&mut bytes, &[(4, name), (1, info.into()), (1, symbol.visibility.into()), (2, section.into())]);
            put(&mut bytes, &[(8, layout.address(target)), (8, symbol.size)]);
        }
        layout.sections[self.section].bytes = bytes;
    }
}

/// The System V table for these names, which follow the null symbol.
fn hash_table(names: &[&[u8]]) -> Vec<u8> {
    let count = names.len() + 1;
    let mut buckets = vec![0; count];
    let mut chains = vec![0; count];
    for (index, name) in (1..).zip(names) {
        let bucket = &mut buckets[elf::hash(name) as usize % count];
        chains[index] = std::mem::replace(bucket, index);
    }
    [count, count].into_iter().chain(buckets).chain(chains).flat_map(|word| (word as u32).to_le_bytes()).collect()
}
