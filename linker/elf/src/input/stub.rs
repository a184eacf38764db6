//! Reduces inputs to what a later link needs of them.

use super::assemble::{Section, assemble};
use super::object_file::{ObjectFile, Sym};
use super::shared::SharedFile;
use ingot_linker_common::Machine;
use object::read::elf::SectionHeader as _;
use object::{LittleEndian as LE, U32, elf, pod};
use rustc_hash::FxHashSet;

impl SharedFile<'_> {
    /// A library with no contents and fewer symbols. The first `current` symbols are those that a plain name can reach.
    pub fn stub(&self, current: usize, is_wanted: impl Fn(&[u8]) -> bool, machine: Machine) -> Vec<u8> {
        let mut strings = vec![0];
        let mut intern = |text: &[u8]| {
            let offset = strings.len() as u32;
            strings.extend(text);
            strings.push(0);
            offset
        };
        // A copy of a variable must stand for all its names.
        let variables = self.symbols.iter().filter(|it| it.elf.st_type() == elf::STT_OBJECT && is_wanted(it.name));
        let variables: FxHashSet<u64> = variables.map(|it| it.elf.st_value.get(LE)).collect();
        let mut symbols = vec![Sym::default()];
        let mut versions = vec![0u16.to_le_bytes()];
        for (index, symbol) in self.symbols.iter().enumerate() {
            if !symbol.is_defined() || is_wanted(symbol.name) || variables.contains(&symbol.elf.st_value.get(LE)) {
                symbols.push(Sym { st_name: U32::new(LE, intern(symbol.name)), ..*symbol.elf });
                versions.push((symbol.version | if index < current { 0 } else { elf::VERSYM_HIDDEN }).to_le_bytes());
            }
        }
        let mut dynamic = vec![elf::DT_SONAME, intern(self.soname)];
        for name in &self.needs {
            dynamic.extend([elf::DT_NEEDED, intern(name)]);
        }
        dynamic.extend([elf::DT_NULL, 0]);
        let dynamic: Vec<u8> = dynamic.into_iter().flat_map(|word| u64::from(word).to_le_bytes()).collect();
        let named: Vec<(u32, &[u8])> =
            (0..).zip(&self.versions).filter_map(|(index, name)| Some((index, (*name)?))).collect();
        // A `Verdef` and its one `Verdaux`, in words.
        let definitions = named.iter().enumerate().flat_map(|(position, &(index, name))| {
            [1, index | 1 << 16, 0, 20, if position + 1 < named.len() { 28 } else { 0 }, intern(name), 0]
        });
        let definitions: Vec<u8> = definitions.flat_map(u32::to_le_bytes).collect();

        // Symbols name the original sections, for their alignment.
        let empty = |it: &super::object_file::SectionHeader| Section {
            kind: elf::SHT_NOBITS,
            alignment: it.sh_addralign(LE),
            ..Section::default()
        };
        let mut sections: Vec<Section<'_>> = self.sections.iter().skip(1).map(empty).collect();
        let string_table = sections.len() + 1;
        let table = |kind, link, info, bytes| Section { kind, link, info, bytes, ..Section::default() };
        sections.extend([
            table(elf::SHT_STRTAB, 0, 0, &strings),
            table(elf::SHT_DYNSYM, string_table, 1, pod::bytes_of_slice(&symbols)),
            table(elf::SHT_GNU_VERSYM, string_table + 1, 0, versions.as_flattened()),
            table(elf::SHT_DYNAMIC, string_table, 0, &dynamic),
            table(elf::SHT_GNU_VERDEF, string_table, named.len(), &definitions),
        ]);
        assemble(elf::ET_DYN, machine, &sections, self.segments)
    }
}

impl ObjectFile<'_> {
    /// A copy with zeros in place of the IR that a compiler embedded. That holds paths, and a later link has no use
    /// for it.
    pub fn without_embedded_ir(&self) -> Vec<u8> {
        let mut bytes = self.bytes.to_vec();
        for section in self.sections {
            let name = self.section_name(section).unwrap_or_default();
            let is_unused = matches!(name, b".llvmbc" | b".llvmcmd" | b".llvm.lto") || name.starts_with(b".gnu.lto_");
            if is_unused && let Some((offset, size)) = section.file_range(LE) {
                for byte in bytes.iter_mut().skip(offset as usize).take(size as usize) {
                    *byte = 0;
                }
            }
        }
        bytes
    }
}
