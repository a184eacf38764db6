//! Which SSA values are live at the start and the end of each block.
//!
//! A value is live at a point if some path from there reaches a use without passing the definition. In detail:
//!
//! - An argument is defined before the entry block, so it is live into that block if it is used at all.
//! - A phi is defined at the top of its block, and is not live into it. Each of its operands is used at the end of the
//!   matching predecessor: live out of that block, but not for that reason live into the phi's.
//! - The result of an `invoke` is defined by the terminator. It is live out of its block and into the normal successor,
//!   never along the unwind edge.
//! - Debug records use nothing, and unreachable blocks neither use nor hold anything.
//!
//! A value has one definition, so it is enough to walk backwards from its uses until that is reached; nothing has to be
//! iterated over the whole function. The values that leave their blocks are numbered in the order of their definitions
//! and walked 64 at a time, as the bits of a word, since neighbours tend to be live in the same blocks. A block
//! stores only its nonzero words. A block is visited again only if it has gained a bit, and later blocks go first so
//! that this is rare. Time and memory thus follow the size of the answer, not the number of blocks times that of values.

use super::adjacency::Adjacency;
use super::cfg::Cfg;
use crate::ir::{BlockId, Body, Value};
use std::collections::BinaryHeap;

/// The members of a set whose numbers are `64 * index` and the 63 after it.
#[derive(Clone, Copy)]
struct Word {
    index: u32,
    bits: u64,
}

pub struct Liveness {
    numbering: Numbering,
    /// For each block, its nonzero words in rising order.
    live_in: Adjacency<Word>,
    live_out: Adjacency<Word>,
}

impl Liveness {
    /// The body must be valid.
    pub fn new(body: &Body, cfg: &Cfg) -> Self {
        let definitions = defining_blocks(body, cfg);
        let uses = uses_across_blocks(body, cfg, &definitions);
        let numbering = Numbering::new(body, cfg, &uses);
        let by_word: Vec<(u32, Use)> = uses.iter().map(|&used| (numbering.of_used(used.value) / 64, used)).collect();
        let uses = Adjacency::new(numbering.values.len().div_ceil(64), &by_word);

        let mut walk = Walk::new(cfg);
        let mut live_in = Vec::new();
        let mut live_out = Vec::new();
        for (index, values) in numbering.values.chunks(64).enumerate() {
            for (bit, value) in values.iter().enumerate() {
                if let Value::Inst(id) = value {
                    walk.state(definitions[id.index()]).defined |= 1 << bit;
                }
            }
            for used in uses.of(index) {
                let bit = 1 << (numbering.of_used(used.value) % 64);
                if used.at_end {
                    walk.state(used.block).live_out |= bit;
                }
                walk.need_at_start(used.block, bit);
            }
            walk.propagate();
            walk.finish(index as u32, &mut live_in, &mut live_out);
        }
        let blocks = cfg.block_capacity();
        Self { numbering, live_in: Adjacency::new(blocks, &live_in), live_out: Adjacency::new(blocks, &live_out) }
    }

    /// Arguments first, then instructions in reverse postorder.
    pub fn live_in(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.members(self.live_in.of(block.index()))
    }

    /// In the same order as [`Self::live_in`].
    pub fn live_out(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.members(self.live_out.of(block.index()))
    }

    pub fn is_live_in(&self, block: BlockId, value: Value) -> bool {
        self.has(self.live_in.of(block.index()), value)
    }

    pub fn is_live_out(&self, block: BlockId, value: Value) -> bool {
        self.has(self.live_out.of(block.index()), value)
    }

    fn members(&self, set: &[Word]) -> impl Iterator<Item = Value> {
        set.iter().flat_map(move |word| {
            let values = &self.numbering.values[word.index as usize * 64..];
            let mut bits = word.bits;
            std::iter::from_fn(move || {
                if bits == 0 {
                    return None;
                }
                let lowest = bits.trailing_zeros();
                bits &= bits - 1;
                Some(values[lowest as usize])
            })
        })
    }

    fn has(&self, set: &[Word], value: Value) -> bool {
        let Some(number) = self.numbering.of(value) else { return false };
        let position = set.binary_search_by_key(&(number / 64), |word| word.index);
        position.is_ok_and(|position| set[position].bits >> (number % 64) & 1 != 0)
    }
}

#[derive(Clone, Copy)]
struct Use {
    value: Value,
    block: BlockId,
    /// A phi of a successor uses it.
    at_end: bool,
}

/// The block of each reachable instruction.
fn defining_blocks(body: &Body, cfg: &Cfg) -> Vec<BlockId> {
    let mut definitions = vec![BlockId::ENTRY; body.inst_capacity()];
    for &block in &cfg.order {
        for id in &body[block].insts {
            definitions[id.index()] = block;
        }
    }
    definitions
}

/// The uses that make a value live at the edge of some block.
fn uses_across_blocks(body: &Body, cfg: &Cfg, definitions: &[BlockId]) -> Vec<Use> {
    let mut uses = Vec::new();
    for &block in &cfg.order {
        for &id in &body[block].insts {
            if body[id].op.is_phi() {
                for (value, from) in body.incoming(id) {
                    if matches!(value, Value::Inst(_) | Value::Argument(_)) && cfg.is_reachable(from) {
                        uses.push(Use { value, block: from, at_end: true });
                    }
                }
            } else if !body[id].op.is_debug() {
                for &value in body.operands(id) {
                    let is_from_outside = match value {
                        Value::Inst(definition) => definitions[definition.index()] != block,
                        Value::Argument(_) => true,
                        _ => false,
                    };
                    if is_from_outside {
                        uses.push(Use { value, block, at_end: false });
                    }
                }
            }
        }
    }
    uses
}

/// Dense numbers for the values that are live at the edge of some block.
struct Numbering {
    values: Vec<Value>,
    of_arguments: Vec<Option<u32>>,
    of_instructions: Vec<Option<u32>>,
}

impl Numbering {
    fn new(body: &Body, cfg: &Cfg, uses: &[Use]) -> Self {
        let mut numbering = Self {
            values: Vec::new(),
            of_arguments: vec![None; body.parameters.len()],
            of_instructions: vec![None; body.inst_capacity()],
        };
        for used in uses {
            numbering.set(used.value, 0);
        }
        let arguments = (0..body.parameters.len() as u32).map(Value::Argument);
        let instructions = cfg.order.iter().flat_map(|&block| &body[block].insts).map(|&id| Value::Inst(id));
        for value in arguments.chain(instructions) {
            if numbering.of(value).is_some() {
                numbering.set(value, numbering.values.len() as u32);
                numbering.values.push(value);
            }
        }
        numbering
    }

    fn set(&mut self, value: Value, number: u32) {
        match value {
            Value::Argument(index) => self.of_arguments[index as usize] = Some(number),
            Value::Inst(id) => self.of_instructions[id.index()] = Some(number),
            _ => {}
        }
    }

    fn of(&self, value: Value) -> Option<u32> {
        match value {
            Value::Argument(index) => self.of_arguments[index as usize],
            Value::Inst(id) => self.of_instructions[id.index()],
            _ => None,
        }
    }

    fn of_used(&self, value: Value) -> u32 {
        self.of(value).expect("the value of every use is numbered")
    }
}

/// What one block knows of the current 64 values.
#[derive(Clone, Copy, Default)]
struct State {
    defined: u64,
    live_in: u64,
    live_out: u64,
    is_touched: bool,
    is_queued: bool,
}

/// The backward walk for one word. It remembers which blocks it touched, so that starting over costs no more than that.
struct Walk<'a> {
    cfg: &'a Cfg,
    states: Vec<State>,
    touched: Vec<BlockId>,
    /// The ranks of the blocks whose predecessors have yet to learn what is live into them.
    queue: BinaryHeap<u32>,
}

impl<'a> Walk<'a> {
    fn new(cfg: &'a Cfg) -> Self {
        Self {
            cfg,
            states: vec![State::default(); cfg.block_capacity()],
            touched: Vec::new(),
            queue: BinaryHeap::new(),
        }
    }

    fn state(&mut self, block: BlockId) -> &mut State {
        let state = &mut self.states[block.index()];
        if !state.is_touched {
            state.is_touched = true;
            self.touched.push(block);
        }
        state
    }

    /// Makes values live into a block, except those that it defines.
    fn need_at_start(&mut self, block: BlockId, bits: u64) {
        let state = self.state(block);
        let new = bits & !state.defined & !state.live_in;
        state.live_in |= new;
        if new != 0 && !state.is_queued {
            state.is_queued = true;
            self.queue.push(self.cfg.rank(block));
        }
    }

    fn propagate(&mut self) {
        let cfg = self.cfg;
        while let Some(rank) = self.queue.pop() {
            let block = cfg.order[rank as usize];
            let state = self.state(block);
            state.is_queued = false;
            let bits = state.live_in;
            for &from in cfg.predecessors(block) {
                if cfg.is_reachable(from) {
                    self.state(from).live_out |= bits;
                    self.need_at_start(from, bits);
                }
            }
        }
    }

    /// Hands over each block's word, and forgets everything.
    fn finish(&mut self, index: u32, live_in: &mut Vec<(u32, Word)>, live_out: &mut Vec<(u32, Word)>) {
        for block in self.touched.drain(..) {
            let state = std::mem::take(&mut self.states[block.index()]);
            if state.live_in != 0 {
                live_in.push((block.0, Word { index, bits: state.live_in }));
            }
            if state.live_out != 0 {
                live_out.push((block.0, Word { index, bits: state.live_out }));
            }
        }
    }
}
