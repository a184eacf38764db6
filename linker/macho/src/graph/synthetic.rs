//! The definitions and sections that no object holds.

use super::atom::{Atom, AtomId, Place, Retention};
use super::{Graph, Label, LinkerSymbol, sections};
use crate::bytes::Cursor;
use crate::resolve::{Bound, Definition, OBJC_STUB_PREFIX};
use crate::target::readable;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::ids::{FileId, Id, ObjectId, SectionId, SymbolId};
use object::macho;
use rustc_hash::FxHashMap;

const HAS_CATEGORY_CLASS_PROPERTIES: u32 = 0x40;
const SWIFT_ABI: u32 = 0xFF00;

impl<'a> Graph<'a> {
    /// `files` has the file of each object.
    pub(super) fn add_synthetic(&mut self, files: &[FileId]) -> Result<()> {
        let resolved = self.resolved;
        self.add_created_sections()?;
        self.add_objc_image_info()?;
        let objects: FxHashMap<FileId, ObjectId> = files.iter().enumerate().map(|(id, &it)| (it, Id::at(id))).collect();
        for (symbol, global) in resolved.globals.entries() {
            let atom = match global.definition {
                Definition::Common { file, size, align } => {
                    let section = self.section(b"__DATA", b"__common", macho::S_ZEROFILL);
                    let object = objects[&file];
                    let atom = self.atoms.add(Atom { object: Some(object), section, size, align, ..Atom::default() });
                    let label = Label { name: global.name, location: atom.into(), global: Some(symbol) };
                    self.objects[object].labels.push(label);
                    atom
                }
                Definition::Synthetic => match global.name.strip_prefix(OBJC_STUB_PREFIX) {
                    Some(selector) => self.add_objc_stub(selector),
                    None => self.add_linker_symbol(global.name),
                },
                Definition::Import(..) | Definition::LookUp => {
                    self.places[symbol] = Place::Outside;
                    continue;
                }
                _ => continue,
            };
            self.places[symbol] = Place::At(atom.into());
        }
        for symbol in resolved.globals.ids() {
            self.place_alias(symbol)?;
        }
        Ok(())
    }

    pub fn section(&mut self, segment: &[u8], name: &[u8], flags: u32) -> SectionId {
        sections::named(&mut self.sections, self.options, segment, name, flags)
    }

    fn add_linker_symbol(&mut self, name: &[u8]) -> AtomId {
        let linker_symbol = match Bound::named(name) {
            Some(Bound { segment, section: Some(name), is_end }) => {
                let known = sections::find(&self.sections, &sections::final_name(self.options, segment, name));
                let section = known.unwrap_or_else(|| self.section(segment, name, macho::S_REGULAR));
                self.sections[section].is_forced = true;
                LinkerSymbol::Section { section, is_end }
            }
            Some(Bound { segment, is_end, .. }) => LinkerSymbol::Segment { name: segment.into(), is_end },
            None => LinkerSymbol::Header,
        };
        let section = match linker_symbol {
            LinkerSymbol::Section { section, .. } => section,
            _ => self.section(b"__TEXT", b"__text", sections::CODE),
        };
        let atom = self.atoms.add(Atom { section, retention: Retention::IfReferenced, ..Atom::default() });
        self.linker_symbols.push((atom, linker_symbol));
        atom
    }

    fn place_alias(&mut self, alias: SymbolId) -> Result<()> {
        let globals = &self.resolved.globals;
        let next = |&symbol: &SymbolId| match globals[symbol].definition {
            Definition::Alias(target) => Some(target),
            _ => None,
        };
        let Some(target) = std::iter::successors(next(&alias), next).take(globals.len()).last() else { return Ok(()) };
        if next(&target).is_some() || matches!(self.places[target], Place::Outside | Place::Undefined) {
            let alias = readable(globals[alias].name);
            let target = readable(globals[target].name);
            let diagnostic =
                Diagnostic::new(format!("{alias} is an alias of {target}, which the output does not define"));
            return Err(diagnostic.remedy("define it, or call it from a function of that name").into());
        }
        self.places[alias] = self.places[target];
        Ok(())
    }

    fn add_kept(&mut self, section: SectionId, align: u8, data: &'a [u8]) {
        let size = data.len() as u64;
        self.sections[section].is_forced = true;
        self.atoms.add(Atom { section, data, size, align, retention: Retention::Always, ..Atom::default() });
    }

    fn add_created_sections(&mut self) -> Result<()> {
        for (name, path) in &self.options.created_sections {
            let data = path.as_ref().map(|path| crate::input::read(self.resolved.inputs.storage, path)).transpose()?;
            let section = self.section(&name.segment, &name.section, macho::S_REGULAR);
            self.add_kept(section, 0, data.unwrap_or_default());
        }
        Ok(())
    }

    /// The Objective-C runtime wants one record for the image, and each object has its own.
    fn add_objc_image_info(&mut self) -> Result<()> {
        let infos = self.objects.iter().filter_map(|object| {
            let section = object.native.sections.iter().find(|section| section.name == b"__objc_imageinfo")?;
            Some((Cursor::at(section.data, 4).unsigned(4).ok()? as u32, &object.file.origin.name))
        });
        let infos: Vec<_> = infos.collect();
        let Some(newest) = infos.iter().map(|(flags, _)| flags & !0xFF).max() else { return Ok(()) };
        let mut swift = infos.iter().filter(|(flags, _)| flags & SWIFT_ABI != 0);
        if let Some((first, name)) = swift.next()
            && let Some((_, other)) = swift.find(|(flags, _)| (flags ^ first) & SWIFT_ABI != 0)
        {
            let diagnostic = Diagnostic::new(format!("{name} and {other} are for different Swift ABIs"));
            return Err(diagnostic.remedy("build both with one compiler").into());
        }
        let flags = newest | infos.iter().fold(HAS_CATEGORY_CLASS_PROPERTIES, |all, (flags, _)| all & flags);
        let data = self.resolved.inputs.storage.keep([0, flags].map(u32::to_le_bytes).concat());
        let section = self.section(b"__DATA", b"__objc_imageinfo", macho::S_REGULAR);
        self.add_kept(section, 2, data);
        Ok(())
    }
}
