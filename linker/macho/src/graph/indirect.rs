//! Sends references through slots and stubs where the loader decides their targets, and around them where it does not.
//!
//! Afterwards every relocation is direct, and only pointers name anything outside the image.

use super::Graph;
use super::atom::{AtomId, Kind, Location, Place, Relocation, State, Target, Via};
use super::stubs::Tables;
use crate::resolve::Definition;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::collect::group_by_key;
use object::macho;

const X86_MOV: u8 = 0x8B;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ScanError {
    NotPositionIndependent,
    InAnotherImage,
    ThreadLocalMismatch,
}

impl Graph<'_> {
    pub fn add_indirections(&mut self) -> Result<()> {
        let mut tables = Tables::default();
        let mut refused = Vec::new();
        for atom in self.atoms.ids() {
            if self.atoms[atom].state != State::Live {
                continue;
            }
            let mut relocations = std::mem::take(&mut self.atoms[atom].relocations);
            for relocation in &mut relocations {
                match self.check(relocation) {
                    Some(why) => {
                        refused.push((why, relocation.target, Location { atom, offset: relocation.offset.into() }))
                    }
                    None => self.redirect(&mut tables, atom, relocation),
                }
            }
            self.atoms[atom].relocations = relocations;
            for index in 0..self.atoms[atom].unwind.len() {
                let slot = self.atoms[atom].unwind[index].personality.map(|routine| self.slot(&mut tables, routine));
                self.atoms[atom].unwind[index].personality = slot.map(Target::from);
            }
        }
        let groups = group_by_key(refused.into_iter(), |&(why, target, _)| (why, target));
        Error::unless_empty(groups.iter().map(|group| self.explain(group)).collect())?;
        if let Some(entry) = self.options.entry_name().and_then(|name| self.resolved.find(name)) {
            self.entry = Some(match self.places[entry] {
                Place::At(location) => location,
                Place::Outside => self.stub(&mut tables, entry).into(),
                _ => return Err(Diagnostic::new("the entry point is a number, not a function").into()),
            });
        }
        self.choose_dylibs()
    }

    fn check(&self, relocation: &Relocation) -> Option<ScanError> {
        let place = self.place(relocation.target);
        match (relocation.via, relocation.kind) {
            (Via::Direct, Kind::Absolute32) if !matches!(place, Place::Absolute(_)) => {
                Some(ScanError::NotPositionIndependent)
            }
            (Via::Direct, Kind::Call32) if relocation.addend == -4 => None,
            (Via::Direct, Kind::Branch26 | Kind::ImageOffset32) if relocation.addend == 0 => None,
            (Via::Direct, Kind::Pointer) => None,
            (Via::Direct, _) if place == Place::Outside => Some(ScanError::InAnotherImage),
            (Via::Direct, _) => None,
            (via, _) => match self.is_thread_local(relocation.target) {
                Some(is_thread_local) if is_thread_local != (via == Via::ThreadLocalSlot) => {
                    Some(ScanError::ThreadLocalMismatch)
                }
                _ => None,
            },
        }
    }

    /// `None` if only the loader can tell.
    pub fn is_thread_local(&self, target: Target) -> Option<bool> {
        match (self.place(target), target) {
            (Place::At(location), _) => Some(self.section_of(location.atom).kind() == macho::S_THREAD_LOCAL_VARIABLES),
            (_, Target::Global(symbol)) => match self.resolved.globals[symbol].definition {
                Definition::Import(_, export) => Some(export.is_thread_local),
                _ => None,
            },
            _ => Some(false),
        }
    }

    fn redirect(&mut self, tables: &mut Tables, atom: AtomId, relocation: &mut Relocation) {
        let Relocation { kind, target, addend, .. } = *relocation;
        let dynamic = self.dynamic(target);
        if std::mem::replace(&mut relocation.via, Via::Direct) == Via::Direct {
            let is_call = matches!((kind, addend), (Kind::Call32, -4) | (Kind::Branch26 | Kind::ImageOffset32, 0));
            if is_call && let Some(symbol) = dynamic {
                relocation.target = self.stub(tables, symbol).into();
            }
            return;
        }
        let opcode = relocation.offset.checked_sub(2).map(|at| self.atoms[atom].data[at as usize]);
        let can_do_without = match kind {
            Kind::Load32 => addend == -4 && opcode == Some(X86_MOV),
            _ => matches!(kind, Kind::Page21 | Kind::LoadOffset12),
        };
        if dynamic.is_some() || !can_do_without || !matches!(self.place(target), Place::At(_)) {
            relocation.target = self.slot(tables, target).into();
            relocation.kind = match kind {
                Kind::Load32 => Kind::Delta32,
                Kind::LoadOffset12 => Kind::PageOffset12,
                other => other,
            };
        }
    }

    fn explain(&self, group: &[(ScanError, Target, Location)]) -> Diagnostic {
        let (why, target, _) = group[0];
        let name = self.describe_target(target);
        let (headline, remedy) = match why {
            ScanError::NotPositionIndependent => {
                (format!("the address of {name} does not fit in 32 bits"), "refer to it relative to the instruction")
            }
            ScanError::InAnotherImage => (
                format!("{name} is in another image, so it cannot be addressed directly"),
                "do not declare it hidden; in assembly, load its address from the GOT",
            ),
            ScanError::ThreadLocalMismatch => {
                (format!("{name} is thread-local in one file and not in another"), "declare it the same way everywhere")
            }
        };
        let uses: Vec<Location> = group.iter().map(|&(.., location)| location).collect();
        Diagnostic { places: self.places_of(target, &uses), ..Diagnostic::new(headline).remedy(remedy) }
    }
}
