//! Puts variables into SSA form: each [`Op::Get`] becomes the value of the [`Op::Set`] that reaches it.
//!
//! A read looks backwards from its block, and gives a parameter to each join that it meets (Braun and others). The
//! parameters that turn out to have one value are left for the next clean-up.

use super::simplifycfg::{Incoming, incoming};
use crate::lir::{BlockId, Function, Op, Ty, Value};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// The work is up to the product of variables and blocks, so passes keep that below this.
const MAX_WORK: usize = 400_000;

pub fn max_variables(function: &Function) -> usize {
    MAX_WORK / function.blocks.len()
}

struct Construction<'a> {
    function: &'a mut Function,
    incoming: Incoming,
    /// What the last write of a block leaves in a variable.
    written: FxHashMap<(BlockId, u32), Value>,
    at_entry: FxHashMap<(BlockId, u32), Value>,
    /// New parameters that lack arguments, in the order of their making.
    incomplete: VecDeque<(BlockId, u32, Ty)>,
}

/// Every block that has an edge must be reachable.
pub fn construct(function: &mut Function) {
    let mut written = FxHashMap::default();
    let mut exposed = Vec::new();
    for block in function.block_ids() {
        let mut nodes = std::mem::take(&mut function[block].nodes);
        nodes.retain(|&value| {
            match function[value].op {
                Op::Set(variable) => drop(written.insert((block, variable), function[value].args[0])),
                Op::Get(variable) => match written.get(&(block, variable)) {
                    Some(&known) => function.replace(value, known),
                    None => exposed.push((block, variable, value)),
                },
                _ => return true,
            }
            false
        });
        function[block].nodes = nodes;
    }
    let incoming = incoming(function);
    let mut state =
        Construction { function, incoming, written, at_entry: FxHashMap::default(), incomplete: VecDeque::new() };
    for (block, variable, read) in exposed {
        let value = state.read_at_entry(block, variable, state.function[read].ty);
        state.function.replace(read, value);
    }
    while let Some((block, variable, ty)) = state.incomplete.pop_front() {
        for index in 0..state.incoming.of(block.index()).len() {
            let (from, position) = state.incoming.of(block.index())[index];
            let value = match state.written.get(&(from, variable)) {
                Some(&value) => value,
                None => state.read_at_entry(from, variable, ty),
            };
            state.function[from].edges[position as usize].args.push(value);
        }
    }
    function.resolve_all();
}

impl Construction<'_> {
    fn read_at_entry(&mut self, start: BlockId, variable: u32, ty: Ty) -> Value {
        let mut block = start;
        let value = loop {
            if let Some(&known) = self.at_entry.get(&(block, variable)) {
                break known;
            }
            match *self.incoming.of(block.index()) {
                [] => break self.function.floating(Op::Undef, ty),
                [(from, _)] => match self.written.get(&(from, variable)) {
                    Some(&known) => break known,
                    None => block = from,
                },
                _ => {
                    let param = self.function.add_param(block, ty);
                    self.incomplete.push_back((block, variable, ty));
                    self.at_entry.insert((block, variable), param);
                    break param;
                }
            }
        };
        self.at_entry.insert((start, variable), value);
        value
    }
}
