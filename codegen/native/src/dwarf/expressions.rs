//! Turns the IR's expressions into DWARF's, and joins the pieces of a variable.

use crate::elf::{push_sleb, push_uleb};
use gimli::constants::*;
use gimli::write::Expression;
use ingot_bitcode::ir::Node;

const FRAGMENT: u64 = 0x1000;

/// The first bit and the number of bits of a part of a variable.
pub type Fragment = (u64, u64);

/// An expression of the IR, taken apart.
#[derive(Default)]
pub struct Operations {
    pub bytes: Vec<u8>,
    pub fragment: Option<Fragment>,
    /// The bytes compute the value, rather than its address.
    pub is_value: bool,
    pub ends_with_load: bool,
    /// It has operations of LLVM's own, which give no location.
    pub is_unknown: bool,
}

impl Operations {
    pub fn of(node: &Node) -> Self {
        let mut all = Self::default();
        let mut words = (1..node.len()).map(|index| node.number(index));
        while let Some(word) = words.next() {
            let op = DwOp(word as u8);
            match op {
                _ if word == FRAGMENT => all.fragment = words.next().zip(words.next()),
                _ if word > u8::MAX.into() => return Self::unknown(node),
                DW_OP_stack_value => all.is_value = true,
                _ => {
                    all.bytes.push(op.0);
                    all.ends_with_load = op == DW_OP_deref;
                    match op {
                        DW_OP_constu | DW_OP_plus_uconst => push_uleb(&mut all.bytes, words.next().unwrap_or(0)),
                        DW_OP_consts => push_sleb(&mut all.bytes, words.next().unwrap_or(0) as i64),
                        DW_OP_deref_size => all.bytes.extend(words.next().map(|size| size as u8)),
                        DW_OP_deref | DW_OP_dup | DW_OP_swap | DW_OP_over => {}
                        _ if (DW_OP_abs.0..=DW_OP_xor.0).contains(&op.0)
                            || (DW_OP_eq.0..=DW_OP_ne.0).contains(&op.0) => {}
                        _ if (DW_OP_lit0.0..=DW_OP_lit31.0).contains(&op.0) => {}
                        _ => return Self::unknown(node),
                    }
                }
            }
        }
        all
    }

    /// A fragment always comes last.
    fn unknown(node: &Node) -> Self {
        let start = node.len().checked_sub(3).filter(|&start| start > 0 && node.number(start) == FRAGMENT);
        let fragment = start.map(|start| (node.number(start + 1), node.number(start + 2)));
        Self { fragment, is_unknown: true, ..Self::default() }
    }

    /// Continues bytes that leave the operand on the stack. With `is_address`, that is where the variable is.
    pub fn after(&self, mut bytes: Vec<u8>, is_address: bool) -> Option<Vec<u8>> {
        bytes.extend(&self.bytes);
        match () {
            _ if self.is_unknown => return None,
            _ if self.is_value || !is_address && self.bytes.is_empty() => bytes.push(DW_OP_stack_value.0),
            _ if is_address => {}
            _ if self.ends_with_load => bytes.truncate(bytes.len() - 1),
            _ => return None,
        }
        Some(bytes)
    }
}

pub fn push_bytes(expression: &mut Expression, bytes: &[u8]) {
    for &byte in bytes {
        expression.op(DwOp(byte));
    }
}

/// The bytes that end a piece of this many bits.
pub fn piece(bits: u64) -> Vec<u8> {
    let is_whole = bits.is_multiple_of(8);
    let mut bytes = vec![if is_whole { DW_OP_piece.0 } else { DW_OP_bit_piece.0 }];
    push_uleb(&mut bytes, if is_whole { bits / 8 } else { bits });
    bytes.extend((!is_whole).then_some(0));
    bytes
}
