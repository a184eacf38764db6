//! One object on its way into the graph, and how its relocations find their atoms and targets.

use super::Label;
use super::atom::{Atom, Location, Place, Relocation, Target};
use super::atom_map::AtomMap;
use crate::input::ObjectFile;
use crate::resolve::Resolved;
use ingot_linker_common::ParseResult;
use ingot_linker_common::ids::SymbolId;
use object::macho::RelocationInfo;

pub struct Builder<'a> {
    pub resolved: &'a Resolved<'a>,
    pub native: &'a ObjectFile<'a>,
    pub atom_map: AtomMap,
    pub atoms: Vec<Atom<'a>>,
    /// What each of its symbols means in a relocation.
    pub targets: Vec<Option<Target>>,
    pub(super) labels: Vec<Label<'a>>,
    pub(super) definitions: Vec<(SymbolId, Place)>,
}

pub const NO_TARGET: &str = "a relocation's target is missing";

impl<'a> Builder<'a> {
    pub fn atom(&mut self, location: Location) -> &mut Atom<'a> {
        let index = self.atom_map.index(location.atom);
        &mut self.atoms[index]
    }

    pub(super) fn named_target(&self, raw: &RelocationInfo) -> ParseResult<Target> {
        match self.targets.get(raw.r_symbolnum as usize) {
            Some(&Some(target)) if raw.r_extern => Ok(target),
            _ => Err(NO_TARGET.into()),
        }
    }

    pub(super) fn target_at(&self, raw: &RelocationInfo, address: u64) -> ParseResult<Target> {
        Ok(Target::Local(self.atom_map.locate((raw.r_symbolnum as usize).wrapping_sub(1), address).ok_or(NO_TARGET)?))
    }

    /// The relocation's offset is from the start of its section.
    pub(super) fn attach(&mut self, section: usize, relocation: Relocation) -> ParseResult<()> {
        let address = self.native.sections[section].address + u64::from(relocation.offset);
        let location = self.atom_map.locate(section, address).ok_or(NO_TARGET)?;
        let atom = self.atom(location);
        if location.offset + relocation.kind.size() as u64 > atom.data.len() as u64 {
            return Err("a relocation lies outside its section, or across a symbol".into());
        }
        atom.relocations.push(Relocation { offset: location.offset as u32, ..relocation });
        Ok(())
    }
}
