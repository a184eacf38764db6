//! Assigns GOT words and PLT entries.
//!
//! A function that is bound at start-up anyway, because of `-z now` or because its address is also loaded from the
//! GOT, gets a short stub through its GOT word. Only the others get a full PLT entry with a slot of its own.

use super::copies::Copies;
use crate::arch::DynamicKind;
use crate::program::{LinkerSymbol, Program};
use crate::scan::{DynamicRelocation, Needs, Scan};
use crate::sections::{Chunk, Synthetic};
use ingot_diagnostics::Result;
use ingot_linker_common::ids::{SymbolId, Table};
use object::elf;

#[derive(Default)]
pub struct Slots {
    pub got: Vec<GotEntry>,
    /// Imports first, then ifuncs, whose resolvers may call imports.
    pub plt: Vec<SymbolId>,
    /// The GOT word that each stub jumps through.
    pub stubs: Vec<u32>,
    pub copies: Copies,
    /// The pair of GOT words that names this module's TLS block.
    pub own_module: u32,
    pub has_got_plt: bool,
    /// The loader's share of filling the GOT and the copies.
    pub relocations: Vec<DynamicRelocation>,
    word_size: u64,
    positions: Table<SymbolId, u32>,
    /// The first stands for all symbols that have none.
    assigned: Vec<SymbolSlots>,
}

/// Indices of GOT words, each meaningful only if a relocation asked for it.
#[derive(Clone, Copy, Default)]
pub struct SymbolSlots {
    pub address: u32,
    pub thread_pointer_offset: u32,
    pub module_and_offset: u32,
    pub descriptor: u32,
    pub plt: PltEntry,
    /// Its PLT entry is its address, for the whole process.
    pub canonical: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum PltEntry {
    #[default]
    None,
    Full(u32),
    Stub(u32),
}

/// What the linker writes into a GOT word.
#[derive(Clone, Copy)]
pub enum GotEntry {
    Zero,
    /// The number of the executable's TLS block, which is always the first.
    ExecutableModule,
    Address(SymbolId),
    ThreadPointerOffset(SymbolId),
    ModuleOffset(SymbolId),
}

impl Slots {
    pub fn assign(program: &Program<'_>, scan: &Scan) -> Result<Self> {
        let mut slots = Self {
            positions: vec![0; program.symbols.len()].into(),
            word_size: program.format.word,
            assigned: vec![SymbolSlots::default()],
            ..Self::default()
        };
        if scan.needs.iter().any(|(_, needs)| needs.has(Needs::OWN_MODULE)) {
            slots.own_module = slots.module_word(program, None);
            slots.word(GotEntry::Zero, None, None);
        }
        let (ifuncs, others): (Vec<_>, Vec<_>) =
            scan.needs.iter().partition(|(id, _)| program.symbols[*id].is_local_ifunc());
        for (id, needs) in others.into_iter().chain(ifuncs) {
            let assigned = slots.provide(program, id, needs)?;
            slots.positions[id] = slots.assigned.len() as u32;
            slots.assigned.push(assigned);
        }
        // `_GLOBAL_OFFSET_TABLE_` must lie somewhere, but unless something counts from it, `.got` will do.
        let is_named = program.linker_symbols.contains(&LinkerSymbol::GotBase) && slots.got.is_empty();
        slots.has_got_plt = !slots.plt.is_empty() || scan.uses_got_base || is_named;
        Ok(slots)
    }

    #[inline]
    pub fn of(&self, symbol: SymbolId) -> &SymbolSlots {
        &self.assigned[self.positions[symbol] as usize]
    }

    fn provide(&mut self, program: &Program<'_>, id: SymbolId, needs: Needs) -> Result<SymbolSlots> {
        let symbol = &program.symbols[id];
        let options = program.options;
        let mut slots = SymbolSlots::default();
        let is_function = symbol.kind == elf::STT_FUNC;
        if needs.has(Needs::FIXED_ADDRESS) && !is_function {
            self.relocations.extend(self.copies.add(program, id)?);
        }
        // A stub cannot be canonical: the loader would fill its GOT word with the address of the stub itself.
        slots.canonical = symbol.is_local_ifunc() || needs.has(Needs::FIXED_ADDRESS) && is_function;
        let has_stub = needs.has(Needs::PLT)
            && !slots.canonical
            && !options.signed_plt
            && !options.marked_plt
            && (options.bind_now || needs.has(Needs::GOT));
        if needs.has(Needs::GOT) || has_stub {
            slots.address = if symbol.preemptible {
                self.word(GotEntry::Zero, Some(DynamicKind::GotEntry), Some(id))
            } else {
                let moves = options.is_position_independent() && !symbol.is_absolute();
                self.word(GotEntry::Address(id), moves.then_some(DynamicKind::Relative), Some(id))
            };
        }
        if has_stub {
            slots.plt = PltEntry::Stub(self.stubs.len() as u32);
            self.stubs.push(slots.address);
        } else if needs.has(Needs::PLT) || slots.canonical {
            slots.plt = PltEntry::Full(self.plt.len() as u32);
            self.plt.push(id);
        }
        if needs.has(Needs::THREAD_POINTER_OFFSET) {
            slots.thread_pointer_offset = if options.shared || symbol.preemptible {
                let has_addend_here = !program.format.has_addends && !symbol.preemptible;
                let contents = if has_addend_here { GotEntry::ModuleOffset(id) } else { GotEntry::Zero };
                self.word(contents, Some(DynamicKind::ThreadPointerOffset), Some(id))
            } else {
                self.word(GotEntry::ThreadPointerOffset(id), None, None)
            };
        }
        if needs.has(Needs::MODULE_AND_OFFSET) {
            slots.module_and_offset = self.module_word(program, symbol.preemptible.then_some(id));
            if symbol.preemptible {
                self.word(GotEntry::Zero, Some(DynamicKind::ModuleOffset), Some(id))
            } else {
                self.word(GotEntry::ModuleOffset(id), None, None)
            };
        }
        if needs.has(Needs::DESCRIPTOR) {
            slots.descriptor = self.word(GotEntry::Zero, Some(DynamicKind::Descriptor), Some(id));
            self.word(GotEntry::Zero, None, None);
        }
        Ok(slots)
    }

    fn module_word(&mut self, program: &Program<'_>, import: Option<SymbolId>) -> u32 {
        if program.options.shared || import.is_some() {
            self.word(GotEntry::Zero, Some(DynamicKind::Module), import)
        } else {
            self.word(GotEntry::ExecutableModule, None, None)
        }
    }

    fn word(&mut self, contents: GotEntry, kind: Option<DynamicKind>, symbol: Option<SymbolId>) -> u32 {
        let index = self.got.len() as u32;
        self.got.push(contents);
        let chunk = Chunk::Synthetic(Synthetic::Got, 0);
        let offset = u64::from(index) * self.word_size;
        if let Some(kind) = kind {
            self.relocations.push(DynamicRelocation { kind, chunk, offset, symbol, addend: 0 });
        }
        index
    }
}
