//! A function's table for the personality routine: where each call lands when it throws, and what is caught there.

use super::{SymbolId, push_sleb, push_uleb};
use crate::machine::{Assembled, Unwinding};
use crate::unit::Unit;
use gimli::constants::{DW_EH_PE_omit, DW_EH_PE_uleb128};
use object::elf;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct ExceptionTable {
    /// `None` catches everything.
    types: Vec<Option<SymbolId>>,
    /// The lists of types that exception specifications allow.
    specifications: Vec<u8>,
    actions: Vec<u8>,
    known_actions: FxHashMap<Vec<i64>, u32>,
    known_specifications: FxHashMap<Vec<u32>, i64>,
}

impl ExceptionTable {
    /// The selector that a landing pad gets for a type.
    pub fn type_id(&mut self, ty: Option<SymbolId>) -> u32 {
        let position = self.types.iter().position(|&known| known == ty).unwrap_or(self.types.len());
        if position == self.types.len() {
            self.types.push(ty);
        }
        position as u32 + 1
    }

    /// The selector for an exception that is none of these types.
    pub fn specification(&mut self, ids: &[u32]) -> i64 {
        *self.known_specifications.entry(ids.to_vec()).or_insert_with(|| {
            let selector = -1 - self.specifications.len() as i64;
            for &id in ids.iter().chain(&[0]) {
                push_uleb(&mut self.specifications, id.into());
            }
            selector
        })
    }

    /// The action that tries these selectors in order.
    pub fn action(&mut self, mut selectors: Vec<i64>, has_cleanup: bool) -> u32 {
        if selectors.is_empty() {
            return 0;
        }
        selectors.extend(has_cleanup.then_some(0));
        *self.known_actions.entry(selectors).or_insert_with_key(|selectors| {
            let action = self.actions.len() as u32 + 1;
            for (position, &selector) in selectors.iter().enumerate() {
                push_sleb(&mut self.actions, selector);
                self.actions.push(u8::from(position + 1 < selectors.len()));
            }
            action
        })
    }

    /// Returns the table's symbol, unless no call lands.
    pub fn write(&self, unit: &mut Unit<'_>, assembled: &Assembled) -> Option<SymbolId> {
        assembled.calls.iter().find(|call| matches!(call.2, Unwinding::Lands(..)))?;
        let mut sites = Vec::new();
        let mut start = 0;
        for run in assembled.calls.chunk_by(|a, b| a.2 == b.2) {
            let (pad, action) = match run[0].2 {
                Unwinding::Lands(pad, action) => (assembled.offsets[pad.index()], action),
                _ => (0, 0),
            };
            // Only calls throw, so a range may as well start where the last one ends.
            let end = run[run.len() - 1].1;
            for field in [start, end - start, pad, action] {
                push_uleb(&mut sites, field.into());
            }
            start = end;
        }
        let mut rest = vec![DW_EH_PE_uleb128.0];
        push_uleb(&mut rest, sites.len() as u64);
        rest.extend(sites);
        rest.extend(&self.actions);

        let mut bytes = vec![DW_EH_PE_omit.0];
        if self.types.is_empty() && self.specifications.is_empty() {
            bytes.push(DW_EH_PE_omit.0);
        } else {
            bytes.push(super::frames::INDIRECT);
            push_uleb(&mut bytes, (rest.len() + 4 * self.types.len()) as u64);
        }
        bytes.extend(rest);
        let section = unit.add_own_section(".gcc_except_table", elf::SHF_ALLOC);
        unit.object[section].bytes = bytes;
        for ty in self.types.iter().rev() {
            match ty.map(|ty| super::frames::pointer_to(unit, ty)) {
                Some(pointer) => unit.object[section].refer(4, unit.target.relocations.relative_32, pointer, 0),
                None => unit.object[section].bytes.extend([0; 4]),
            }
        }
        unit.object[section].bytes.extend(&self.specifications);
        Some(unit.object[section].symbol)
    }
}
