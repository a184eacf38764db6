//! Turns the IR's expressions into DWARF's.

use crate::elf::{push_sleb, push_uleb};
use crate::lir::{Fragment, low_bits};
use gimli::constants::*;
use gimli::write::Expression;
use ingot_bitcode::ir::Node;

const FRAGMENT: u64 = 0x1000;
const CONVERT: u64 = 0x1001;

/// An expression of the IR, taken apart.
#[derive(Default)]
pub struct Operations {
    pub bytes: Vec<u8>,
    pub fragment: Option<Fragment>,
    /// The bytes compute the value, rather than its address.
    pub is_value: bool,
    pub ends_with_load: bool,
    /// It takes its operand to be signed.
    is_signed: bool,
    /// It has operations of LLVM's own, which give no location.
    pub is_unknown: bool,
}

impl Operations {
    pub fn of(node: &Node) -> Self {
        let mut all = Self::default();
        let mut words = (1..node.len()).map(|index| node.number(index));
        // The width and the sign that the last operation has given to the value, if that was a conversion.
        let mut converted = None;
        let mut is_narrowed = false;
        while let Some(word) = words.next() {
            let previous = converted.take();
            let op = DwOp(word as u8);
            match op {
                _ if word == FRAGMENT => all.fragment = words.next().zip(words.next()),
                _ if word == CONVERT => {
                    let Some((bits @ 1..=64, encoding)) = words.next().zip(words.next()) else {
                        return Self::unknown(node);
                    };
                    if let Some((from, true)) = previous {
                        extend(&mut all.bytes, from, true);
                    }
                    extend(&mut all.bytes, bits as u32, false);
                    all.ends_with_load = false;
                    is_narrowed = bits < 64;
                    converted = Some((bits as u32, encoding == u64::from(DW_ATE_signed.0)));
                }
                _ if word > u8::MAX.into() => return Self::unknown(node),
                // A conversion has cleared the bits that would have the sign.
                DW_OP_shra | DW_OP_div | DW_OP_mod if is_narrowed => return Self::unknown(node),
                DW_OP_stack_value => all.is_value = true,
                _ => {
                    all.bytes.push(op.0);
                    all.ends_with_load = op == DW_OP_deref;
                    all.is_signed |= [DW_OP_shra, DW_OP_div, DW_OP_mod, DW_OP_consts].contains(&op);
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

    fn unknown(node: &Node) -> Self {
        Self { fragment: split_fragment(node).0, is_unknown: true, ..Self::default() }
    }

    /// DWARF computes with 64 bits, and those of a register above the operand's own are undefined.
    pub fn extend_operand(&self, bytes: &mut Vec<u8>, bits: u32) {
        if !self.bytes.is_empty() {
            extend(bytes, bits, self.is_signed);
        }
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

/// An expression's fragment, and whether it has anything else.
pub fn split_fragment(node: &Node) -> (Option<Fragment>, bool) {
    // A fragment always comes last.
    match node.len().checked_sub(3).filter(|&start| start > 0 && is_fragment(node, start)) {
        Some(start) => (Some((node.number(start + 1), node.number(start + 2))), start > 1),
        None => (None, node.len() > 1),
    }
}

/// The number of a fragment may also be the operand of what comes before it.
fn is_fragment(node: &Node, position: usize) -> bool {
    let takes_number = |word| [DW_OP_constu, DW_OP_consts, DW_OP_plus_uconst].iter().any(|op| word == u64::from(op.0));
    let mut next = 1;
    while next < position {
        next += match node.number(next) {
            CONVERT => 3,
            word if takes_number(word) => 2,
            _ => 1,
        };
    }
    next == position && node.number(position) == FRAGMENT
}

/// Extends the low bits of the top of the stack to all of it.
fn extend(bytes: &mut Vec<u8>, bits: u32, is_signed: bool) {
    if bits >= 64 {
        return;
    }
    if is_signed {
        let spare = 64 - bits as u8;
        bytes.extend([DW_OP_const1u.0, spare, DW_OP_shl.0, DW_OP_const1u.0, spare, DW_OP_shra.0]);
    } else {
        bytes.extend(with_unsigned(DW_OP_constu, low_bits(bits) as u64));
        bytes.push(DW_OP_and.0);
    }
}

pub fn with_unsigned(op: DwOp, number: u64) -> Vec<u8> {
    let mut bytes = vec![op.0];
    push_uleb(&mut bytes, number);
    bytes
}

pub fn with_signed(op: DwOp, number: i64) -> Vec<u8> {
    let mut bytes = vec![op.0];
    push_sleb(&mut bytes, number);
    bytes
}

pub fn push_bytes(expression: &mut Expression, bytes: &[u8]) {
    for &byte in bytes {
        expression.op(DwOp(byte));
    }
}

/// The bytes that end a piece of this many bits, if there are any.
pub fn piece(bits: u64) -> Vec<u8> {
    if bits == 0 {
        return Vec::new();
    }
    let is_whole = bits.is_multiple_of(8);
    let mut bytes = vec![if is_whole { DW_OP_piece.0 } else { DW_OP_bit_piece.0 }];
    push_uleb(&mut bytes, if is_whole { bits / 8 } else { bits });
    bytes.extend((!is_whole).then_some(0));
    bytes
}
