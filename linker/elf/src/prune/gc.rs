//! `--gc-sections`: finds the sections, merged pieces and imports that the program can reach.
//!
//! It marks from the roots, which are the exported symbols, those that options name, and the sections that are used
//! without a reference. A live section keeps what its relocations name, what its unwind records name apart from itself,
//! and the sections that a group or `SHF_LINK_ORDER` ties to it. Sections that are not loaded keep nothing, or debug
//! information would keep every function.
//!
//! Each section has an atomic flag, and only the thread that sets it follows the section's edges. Threads race to mark,
//! but what is reachable does not depend on who wins, so the result is the same on every run.

use super::probes::Probes;
use crate::input::Rela;
use crate::program::{LinkerSymbol, LoadedObject, Pieces, Place, Program, Role, Section};
use ingot_linker_common::ids::{Id, SectionId, SymbolId, Table};
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A thread with more sections than this waiting gives half of them away.
const SHARE_ABOVE: usize = 128;

pub struct Liveness {
    pub sections: Table<SectionId, bool>,
    pub pieces: Vec<bool>,
    /// For each global that the output does not define, whether the output uses it.
    pub imports: Table<SymbolId, bool>,
}

pub fn mark(program: &Program<'_>, probes: &Probes) -> Liveness {
    if !program.options.gc_sections {
        return Liveness {
            sections: program.sections.iter().map(|section| section.role == Role::Content).collect(),
            pieces: vec![true; program.piece_count],
            imports: program.symbols.iter().take(program.globals().end).map(|symbol| symbol.referenced).collect(),
        };
    }
    let flags = |count| (0..count).map(|_| AtomicBool::new(false)).collect::<Vec<_>>();
    let walk = Walk {
        program,
        forms: program.sections.par_iter().map(Form::of).collect::<Vec<_>>().into(),
        sections: flags(program.sections.len()).into(),
        pieces: flags(program.piece_count),
        imports: flags(program.globals().end).into(),
        bounded: bounded_sections(program),
    };
    rayon::scope(|scope| walk.follow(walk.roots(), scope));
    rayon::scope(|scope| walk.follow(walk.needs_of_live_probes(probes), scope));
    let plain = |flags: &[AtomicBool]| flags.iter().map(|flag| flag.load(Relaxed)).collect::<Vec<_>>();
    Liveness {
        sections: plain(&walk.sections).into(),
        pieces: plain(&walk.pieces),
        imports: plain(&walk.imports).into(),
    }
}

struct Walk<'a> {
    program: &'a Program<'a>,
    forms: Table<SectionId, Form>,
    sections: Table<SectionId, AtomicBool>,
    pieces: Vec<AtomicBool>,
    imports: Table<SymbolId, AtomicBool>,
    bounded: FxHashMap<&'a [u8], Bounded>,
}

/// All that following a reference needs to know of its section. Reading the section itself would miss the cache.
#[derive(Clone, Copy)]
struct Form {
    is_content: bool,
    is_mergeable: bool,
    is_root: bool,
}

impl Form {
    fn of(section: &Section<'_>) -> Self {
        Self {
            is_content: section.role == Role::Content,
            is_mergeable: section.pieces.is_some(),
            is_root: is_root(section),
        }
    }
}

/// The sections that a reference to `__start_NAME` or `__stop_NAME` keeps.
#[derive(Default)]
struct Bounded {
    sections: Vec<SectionId>,
    reached: AtomicBool,
}

impl Walk<'_> {
    fn roots(&self) -> Vec<SectionId> {
        let program = self.program;
        let mut pending = Vec::new();
        for (section, _) in self.forms.entries().filter(|(_, form)| form.is_root) {
            self.reach_whole(section, &mut pending);
        }
        let exported = program.globals().map(SymbolId::at).filter(|&symbol| program.symbols[symbol].exported);
        for symbol in program.resolved.roots.iter().copied().chain(exported) {
            self.reach_symbol(symbol, 0, &mut pending);
        }
        pending
    }

    fn needs_of_live_probes(&self, probes: &Probes) -> Vec<SectionId> {
        let mut pending = Vec::new();
        for relocation in probes.references(|site| self.sections[site].load(Relaxed)) {
            self.reach_symbol(relocation.symbol, relocation.addend, &mut pending);
        }
        pending
    }

    fn follow<'scope>(&'scope self, mut pending: Vec<SectionId>, scope: &rayon::Scope<'scope>) {
        while let Some(id) = pending.pop() {
            let section = &self.program.sections[id];
            let Some(object) = self.program.object_of(section) else { continue };
            // Debug information describes what is there; it keeps nothing alive.
            if section.has(elf::SHF_ALLOC) {
                self.reach_targets(object, section.relocations, &mut pending);
            }
            for fde in object.frames.of(section) {
                // The first relocation is the function itself.
                self.reach_targets(object, &fde.record.relocations[1..], &mut pending);
                self.reach_targets(object, object.frames.cies[fde.cie as usize].relocations, &mut pending);
            }
            if section.has_dependents {
                for dependent in object.dependents_of(id) {
                    self.reach_whole(dependent, &mut pending);
                }
            }
            if pending.len() > SHARE_ABOVE {
                let share = pending.split_off(pending.len() / 2);
                scope.spawn(move |scope| self.follow(share, scope));
            }
        }
    }

    fn reach_targets(&self, object: &LoadedObject<'_>, relocations: &[Rela], pending: &mut Vec<SectionId>) {
        for rela in relocations {
            let relocation = object.decode(rela);
            self.reach_symbol(relocation.symbol, relocation.addend, pending);
        }
    }

    fn reach_symbol(&self, symbol: SymbolId, addend: i64, pending: &mut Vec<SectionId>) {
        if let Some((section, offset)) = self.program.target(symbol, addend) {
            if let Some(pieces) = self.pieces_of(section) {
                claim(&self.pieces[pieces.find(offset).0]);
            }
            return self.reach(section, pending);
        }
        match self.program.symbols[symbol].place {
            Place::Shared(_) | Place::Undefined => {
                claim(&self.imports[symbol]);
            }
            Place::LinkerSymbol(linker_symbol) => {
                if let LinkerSymbol::Start(name) | LinkerSymbol::End(name) =
                    self.program.linker_symbols[linker_symbol as usize]
                    && let Some(bounded) = self.bounded.get(name)
                    && claim(&bounded.reached)
                {
                    for &section in &bounded.sections {
                        self.reach_whole(section, pending);
                    }
                }
            }
            _ => {}
        }
    }

    fn reach_whole(&self, section: SectionId, pending: &mut Vec<SectionId>) {
        if let Some(pieces) = self.pieces_of(section) {
            for piece in self.pieces[pieces.first..][..pieces.len()].iter() {
                piece.store(true, Relaxed);
            }
        }
        self.reach(section, pending);
    }

    #[inline]
    fn pieces_of(&self, section: SectionId) -> Option<&Pieces> {
        if self.forms[section].is_mergeable { self.program.sections[section].pieces.as_deref() } else { None }
    }

    fn reach(&self, section: SectionId, pending: &mut Vec<SectionId>) {
        if self.forms[section].is_content && claim(&self.sections[section]) {
            pending.push(section);
        }
    }
}

/// Sets a flag, and tells whether this call was the one that did. Reading first keeps popular lines shared.
fn claim(flag: &AtomicBool) -> bool {
    !flag.load(Relaxed) && !flag.swap(true, Relaxed)
}

fn is_root(section: &Section<'_>) -> bool {
    let runs_unreferenced = || {
        matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY | elf::SHT_NOTE)
            || matches!(section.name, b".init" | b".fini" | b".jcr")
            || [".ctors", ".dtors", ".init_array", ".fini_array", ".preinit_array"]
                .iter()
                .any(|it| section.is_named(it))
    };
    section.role == Role::Content
        && (section.has(elf::SHF_GNU_RETAIN)
            || !section.is_dependent && (!section.has(elf::SHF_ALLOC) || runs_unreferenced()))
}

fn bounded_sections<'a>(program: &'a Program<'a>) -> FxHashMap<&'a [u8], Bounded> {
    let mut bounded = FxHashMap::<&[u8], Bounded>::default();
    for linker_symbol in &program.linker_symbols {
        // Older static C libraries and clang's device link rely on their tables being kept, whatever the option says.
        if let LinkerSymbol::Start(name) | LinkerSymbol::End(name) = *linker_symbol
            && !name.starts_with(b".")
            && (!program.options.start_stop_gc || name.starts_with(b"__libc_") || name == b"llvm_offload_entries")
        {
            bounded.entry(name).or_default();
        }
    }
    if !bounded.is_empty() {
        for (id, section) in program.sections.entries().filter(|(_, section)| !section.is_dependent) {
            bounded.entry(section.name).and_modify(|bounded| bounded.sections.push(id));
        }
    }
    bounded
}
