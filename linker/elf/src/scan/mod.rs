//! Goes through the relocations of all loaded sections to learn which tables the output needs, and finds the
//! references that cannot be satisfied.
//!
//! Objects are scanned in parallel. A symbol's needs are bits that threads only ever set, and everything else is
//! gathered for each object and joined in the objects' order, so the result does not depend on timing.

mod errors;
mod plan;

pub use errors::describe_relocation_error;
pub use plan::{Action, Needs, RelocatedBytes, plan_relocation};

use crate::arch::{Arch, DynamicKind, Formula};
use crate::input::Rela;
use crate::program::{LoadedObject, Place, Program, Record, Symbol};
use crate::prune::{Kept, Libraries, unmet_needs};
use crate::sections::Chunk;
use errors::FailedRelocation;
use ingot_diagnostics::{Error, Reporter, Result};
use ingot_linker_common::ids::{Id, SectionId, SymbolId, Table};
use object::elf;
use plan::ScanError;
use rayon::prelude::*;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// A relocation for the loader, at an offset in a chunk.
#[derive(Clone, Copy)]
pub struct DynamicRelocation {
    pub kind: DynamicKind,
    pub chunk: Chunk,
    pub offset: u64,
    pub symbol: Option<SymbolId>,
    pub addend: i64,
}

pub struct Scan {
    /// The symbols that need anything, in order of id.
    pub needs: Vec<(SymbolId, Needs)>,
    pub dynamic: Vec<DynamicRelocation>,
    pub uses_got_base: bool,
}

struct Scanner<'a> {
    program: &'a Program<'a>,
    needs: &'a Table<SymbolId, AtomicU8>,
    dynamic: Vec<DynamicRelocation>,
    failures: Vec<FailedRelocation>,
    uses_got_base: bool,
}

/// Fails with every error about symbols, those that resolution found included, so that one run shows them all.
pub fn scan<A: Arch>(
    program: &Program<'_>,
    kept: &Kept,
    libraries: &Libraries<'_>,
    reporter: &Reporter,
) -> Result<Scan> {
    let needs: Table<SymbolId, AtomicU8> = program.symbols.iter().map(|_| AtomicU8::new(0)).collect();
    // In an object, the relocations are left for a later link.
    let objects = if program.options.relocatable { &[] } else { program.objects.as_slice() };
    let scanners = objects.par_iter().with_max_len(1).map(|object| {
        let mut scanner = Scanner { program, needs: &needs, dynamic: vec![], failures: vec![], uses_got_base: false };
        scanner.object::<A>(object, kept);
        scanner
    });
    let scanners: Vec<Scanner<'_>> = scanners.collect();

    let failures: Vec<FailedRelocation> = scanners.iter().flat_map(|scanner| &scanner.failures).copied().collect();
    let (mut undefined, refused) = errors::explain::<A>(program, &failures);
    undefined.extend(unmet_needs(program, libraries));
    if program.options.warn_unresolved {
        for warning in undefined.drain(..) {
            reporter.warn(&warning);
        }
    }
    let resolved = program.resolved;
    Error::unless_empty([resolved.duplicate_errors(), resolved.missing_name_errors(), undefined, refused].concat())?;

    let needs = needs.iter().enumerate().map(|(index, needs)| (SymbolId::at(index), Needs(needs.load(Relaxed))));
    Ok(Scan {
        needs: needs.filter(|&(_, needs)| needs != Needs::NOTHING).collect(),
        uses_got_base: scanners.iter().any(|scanner| scanner.uses_got_base),
        dynamic: scanners.into_iter().flat_map(|scanner| scanner.dynamic).collect(),
    })
}

impl Scanner<'_> {
    fn object<A: Arch>(&mut self, object: &LoadedObject<'_>, kept: &Kept) {
        let mut used_cies = vec![false; object.frames.cies.len()];

        for id in object.sections().filter(|&id| kept.is_emitted(id)) {
            let section = &self.program.sections[id];
            if section.has(elf::SHF_ALLOC) {
                self.relocations::<A>(object, id, RelocatedBytes::of(self.program, section), section.relocations);
            }
            for fde in object.frames.of(section) {
                self.frame_record::<A>(object, &fde.record);
                let cie = fde.cie as usize;
                if !used_cies[cie] {
                    used_cies[cie] = true;
                    self.frame_record::<A>(object, &object.frames.cies[cie]);
                }
            }
        }
    }

    fn frame_record<A: Arch>(&mut self, object: &LoadedObject<'_>, record: &Record<'_>) {
        let section = object.section(record.section as usize);
        self.relocations::<A>(object, section, RelocatedBytes::FRAME_RECORD, record.relocations);
    }

    fn relocations<A: Arch>(
        &mut self,
        object: &LoadedObject<'_>,
        section: SectionId,
        relocated: RelocatedBytes<'_>,
        all: &[Rela],
    ) {
        let mut remaining = all.iter();
        while let Some(relocation) = remaining.next().map(|rela| object.decode(rela)) {
            let symbol = &self.program.symbols[relocation.symbol];
            let planned = plan_relocation::<A>(self.program, relocated, &relocation);
            if self.is_missing(symbol) {
                self.failures.push(FailedRelocation { section, relocation, cause: ScanError::Undefined });
            } else if let Err(cause) = planned {
                self.failures.push(FailedRelocation { section, relocation, cause });
            }
            let Ok((action, mut needs)) = planned else { continue };
            if symbol.is_local_ifunc() {
                needs.0 |= Needs::PLT.0;
            }
            // Reading first keeps the lines of popular symbols shared between cores.
            if needs != Needs::NOTHING && self.needs[relocation.symbol].load(Relaxed) & needs.0 != needs.0 {
                self.needs[relocation.symbol].fetch_or(needs.0, Relaxed);
            }
            match action {
                Action::Relax(relaxation) => {
                    for _ in 0..A::relocations_replaced(relaxation) {
                        remaining.next();
                    }
                }
                Action::Dynamic(kind) => {
                    self.defer(kind, section, relocation.offset, relocation.symbol, relocation.addend)
                }
                Action::Write(formula, _) => self.uses_got_base |= counts_from_got(formula),
                Action::Nothing => {}
            }
        }
    }

    fn defer(&mut self, kind: DynamicKind, section: SectionId, offset: u64, symbol: SymbolId, addend: i64) {
        self.dynamic.push(DynamicRelocation {
            kind,
            chunk: Chunk::Input(section),
            offset,
            symbol: Some(symbol),
            addend,
        });
    }

    fn is_missing(&self, symbol: &Symbol<'_>) -> bool {
        let options = self.program.options;
        symbol.place == Place::Undefined
            && symbol.binding != elf::STB_WEAK
            && (symbol.visibility != elf::STV_DEFAULT || !options.allow_undefined.unwrap_or(options.shared))
    }
}

fn counts_from_got(formula: Formula) -> bool {
    matches!(formula, Formula::GotBase | Formula::FromGotBase | Formula::CallFromGotBase | Formula::GotEntryFromGotBase)
}
