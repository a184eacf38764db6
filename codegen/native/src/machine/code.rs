//! Encoded code whose blocks have no addresses yet. Only the jumps between blocks are still to be encoded.

use super::{Reg, RegSet, Site};
use crate::assembly::{Assembly, Statement};
use crate::elf::SymbolId;
use crate::lir::{BlockId, CallSite, Exit, Function};
use ingot_bitcode::ir::LocationId;

/// A relocation within an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fixup {
    pub offset: u8,
    /// As ELF numbers it.
    pub kind: u16,
    pub symbol: SymbolId,
    pub addend: i32,
}

/// What happens if an instruction throws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Unwinding {
    #[default]
    Never,
    Passes,
    /// With the landing pad and the action.
    Lands(BlockId, u32),
}

impl Unwinding {
    pub fn of(function: &Function, call: &CallSite, site: &Site<'_>) -> Self {
        if site.ends_block && function[site.block].exit == Exit::Invoke {
            Self::Lands(site.targets[1], call.action)
        } else if call.may_unwind {
            Self::Passes
        } else {
            Self::Never
        }
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Atom {
    pub start: u32,
    pub length: u8,
    /// A position in [`Code::states`]: how to unwind while it runs.
    pub state: u8,
    /// No jump may be put between it and the instruction before.
    pub is_glued: bool,
    /// If this is not zero it has no bytes, and stands for padding up to a multiple of two to this power.
    pub align: u8,
    pub fixup: Option<Fixup>,
    pub unwinding: Unwinding,
    /// The point of the allocator at which it runs. `None` if it stands for several.
    pub point: Option<u32>,
    pub location: Option<LocationId>,
}

/// How to find the caller's registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnwindState {
    /// The stack pointer from before the call is this register plus the offset.
    pub base: Reg,
    pub offset: u32,
    /// These are at their [depths](Code::save_depths).
    pub saved: RegSet,
    /// The return address has a signature.
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum End {
    /// Its last instruction leaves by itself, or control never gets there.
    #[default]
    Stop,
    Jump(BlockId),
    /// The condition in the target's own numbering, and where to go if it holds and if not.
    Branch(u32, BlockId, BlockId),
}

#[derive(Clone, Debug, Default)]
pub struct CodeBlock {
    pub atoms: Vec<Atom>,
    pub end: End,
    /// As in an [`Atom`], for the jumps at its end.
    pub end_state: u8,
    pub end_point: Option<u32>,
    pub end_location: Option<LocationId>,
    /// The blocks that it reaches through a register.
    pub indirect: Vec<BlockId>,
    pub frequency: f32,
    /// It starts a loop that is worth aligning.
    pub is_aligned: bool,
    /// Its jump is a statement to stop at, so it stays even if it leads to the next block.
    pub keeps_jump: bool,
}

pub struct Code {
    pub bytes: Vec<u8>,
    pub blocks: Vec<CodeBlock>,
    pub order: Vec<BlockId>,
    /// The first is that at the function's entry.
    pub states: Vec<UnwindState>,
    /// How far below the stack pointer from before the call each register is saved.
    pub save_depths: [u32; Reg::COUNT],
    /// Each jump table, with its targets.
    pub tables: Vec<(SymbolId, Vec<BlockId>)>,
    pub labels: Vec<(SymbolId, BlockId)>,
    /// The block that instructions go to, and what the next will be given.
    pub current: BlockId,
    pub next: Atom,
}

impl Code {
    pub fn new(blocks: usize, at_entry: UnwindState) -> Self {
        let next = Atom {
            start: 0,
            length: 0,
            state: 0,
            is_glued: false,
            align: 0,
            fixup: None,
            unwinding: Unwinding::Never,
            point: None,
            location: None,
        };
        Self {
            bytes: Vec::with_capacity(blocks * 32),
            blocks: vec![CodeBlock::default(); blocks],
            order: Vec::with_capacity(blocks),
            states: vec![at_entry],
            save_depths: [0; Reg::COUNT],
            tables: Vec::new(),
            labels: Vec::new(),
            current: BlockId::ENTRY,
            next,
        }
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(CodeBlock::default());
        BlockId::new(self.blocks.len() - 1)
    }

    /// Notes the targets of the table that a block ends with, and returns its symbol.
    pub fn add_table(&mut self, table: SymbolId, function: &Function, site: &Site<'_>) -> SymbolId {
        if let Exit::Table(positions) = &function[site.block].exit {
            self.tables.push((table, positions.iter().map(|&position| site.targets[position as usize]).collect()));
        }
        table
    }

    /// Asks for a relocation at the next byte.
    pub fn fix_up(&mut self, kind: u32, symbol: SymbolId, addend: i32) {
        let offset = (self.bytes.len() as u32 - self.next.start) as u8;
        self.next.fixup = Some(Fixup { offset, kind: kind as u16, symbol, addend });
    }

    /// Makes an instruction of the bytes since the last.
    pub fn finish_instruction(&mut self) {
        self.next.length = (self.bytes.len() as u32 - self.next.start) as u8;
        self.blocks[self.current.index()].atoms.push(self.next);
        self.next.start = self.bytes.len() as u32;
        self.next.fixup = None;
        self.next.unwinding = Unwinding::Never;
    }

    pub fn instruction(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.finish_instruction();
    }

    pub fn add_assembly(&mut self, assembly: &Assembly) {
        for statement in &assembly.statements {
            match *statement {
                Statement::Instruction(ref bytes) => self.instruction(bytes),
                Statement::Align(power) => {
                    self.next.align = power;
                    self.finish_instruction();
                    self.next.align = 0;
                }
            }
        }
    }

    pub fn state(&self) -> UnwindState {
        self.states[usize::from(self.next.state)]
    }

    /// For the instructions from here on.
    pub fn set_state(&mut self, state: UnwindState) {
        let known = self.states.iter().position(|&known| known == state);
        self.next.state = known.unwrap_or(self.states.len()) as u8;
        if known.is_none() {
            self.states.push(state);
        }
    }

    pub fn end_block(&mut self, end: End) {
        let block = &mut self.blocks[self.current.index()];
        block.end = end;
        block.end_state = self.next.state;
        block.end_point = self.next.point;
        block.end_location = self.next.location;
    }

    pub fn bytes_of(&self, atom: &Atom) -> &[u8] {
        &self.bytes[atom.start as usize..][..atom.length.into()]
    }
}

impl End {
    pub fn targets(self) -> impl Iterator<Item = BlockId> {
        let targets = match self {
            Self::Stop => [None, None],
            Self::Jump(target) => [Some(target), None],
            Self::Branch(_, yes, no) => [Some(yes), Some(no)],
        };
        targets.into_iter().flatten()
    }
}
