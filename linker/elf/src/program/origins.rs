//! Traces the sections of LTO's objects back to the inputs that they came from, by the symbols in them.

use super::Program;
use super::loaded_object::LoadedObject;
use super::symbol::without_suffix;
use crate::input::SymbolSection;
use ingot_linker_common::ids::{FileId, Id, SectionId};
use rustc_hash::FxHashMap;

impl<'a> Program<'a> {
    /// The input that a section came from. For what LTO pools from several, such as strings, it is LTO's object.
    pub fn origin(&self, section: SectionId) -> Option<FileId> {
        let object = self.object_of(&self.sections[section])?;
        let traced = match self.resolved.bindings[object.file].compiled.as_ref().map(|it| &it.sources[..]) {
            None => None,
            Some(&[only]) => Some(only),
            Some(sources) => {
                let origins = object.origins.get_or_init(|| self.trace(object, sources));
                origins.get(section.index() - object.first_section).copied().flatten()
            }
        };
        Some(traced.unwrap_or(object.file))
    }

    /// The input that stands for a section in a script's file patterns. LTO compiles together only files that those
    /// treat alike, so any of an object's sources will do for what has no single origin.
    pub(super) fn origin_for_rules(&self, section: SectionId) -> Option<FileId> {
        let file = self.origin(section)?;
        let sources = self.resolved.bindings[file].compiled.as_ref().map(|it| &it.sources);
        Some(sources.and_then(|sources| sources.first().copied()).unwrap_or(file))
    }

    /// `main.o:(.text.main)`
    pub fn describe_section(&self, section: SectionId) -> String {
        let file = self.origin(section).map_or("<internal>", |file| self.resolved.files[file].name());
        format!("{file}:({})", String::from_utf8_lossy(without_suffix(self.sections[section].name)))
    }

    /// `main.c:12`, if the section is code with debug information.
    pub fn source_line(&self, section: SectionId, offset: u64) -> Option<String> {
        let object = self.object_of(&self.sections[section])?;
        let offset = self.deletions.get(&section).map_or(offset, |deletions| deletions.original(offset));
        object.elf.source_line(self.machine, section.index() - object.first_section, offset)
    }

    fn trace(&self, object: &LoadedObject<'_>, sources: &[FileId]) -> Vec<Option<FileId>> {
        let mut definers = FxHashMap::<&[u8], Vec<FileId>>::default();
        for &file in sources {
            for defined in self.resolved.files[file].bitcode().map_or(&[][..], |bitcode| bitcode.definitions()) {
                definers.entry(&defined.name).or_default().push(file);
            }
        }
        let named = object.elf.symbols.iter().enumerate().filter_map(|(index, symbol)| {
            let Ok(SymbolSection::Index(section)) = object.elf.symbol_section(index) else { return None };
            Some((section, without_suffix(object.elf.symbol_name(symbol).ok()?)))
        });
        let mut named: Vec<_> = named.collect();
        named.sort_by_key(|&(section, _)| section);
        // Definitions stay in input order, which tells apart the statics of one name.
        let mut origins = vec![None; object.elf.sections.len()];
        let mut last = FileId::default();
        for (section, name) in named {
            if origins[section].is_some() {
                continue;
            }
            let Some(files) = definers.get_mut(name) else { continue };
            let position = files.iter().position(|&file| file >= last).unwrap_or(0);
            last = if files.len() > 1 { files.remove(position) } else { files[0] };
            origins[section] = Some(last);
        }
        origins
    }
}
