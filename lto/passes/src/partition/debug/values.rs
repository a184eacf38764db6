//! Turns the expression that found a variable in memory into expressions that give its value.

use super::nodes::{size, variable_of};
use ingot_bitcode::ir::{Context, MdId, Node, NodeKind, field};

const CONSTU: u64 = 0x10;
const CONSTS: u64 = 0x11;
const MUL: u64 = 0x1E;
const PLUS: u64 = 0x22;
const DEREF_SIZE: u64 = 0x94;
const STACK_VALUE: u64 = 0x9F;
const FRAGMENT: u64 = 0x1000;
/// Field 0 of an expression's record, which holds its version.
const EXPRESSION_HEADER: u64 = 6;

fn operations(context: &Context, expression: MdId) -> Option<Vec<u64>> {
    let node = context.node(context.node(expression)?.reference(field::EXPRESSION_OPERATIONS)?)?;
    Some((1..node.len()).map(|index| node.number(index)).collect())
}

pub fn is_constant(context: &Context, expression: MdId) -> bool {
    operations(context, expression).is_some_and(|operations| matches!(operations[..], [CONSTU | CONSTS, ..]))
}

pub fn is_whole_constant(context: &Context, expression: MdId) -> bool {
    operations(context, expression)
        .is_some_and(|operations| matches!(operations[..], [CONSTU | CONSTS, _, STACK_VALUE]))
}

/// One expression for each run of up to eight known bytes. `value` is what the storage held.
pub fn constant_expressions(context: &Context, expression: MdId, value: &[Option<u8>]) -> Option<Vec<MdId>> {
    let variable_bits = variable_bits(context, expression)?;
    let operations = operations(context, expression)?;
    let (operations, start, bits) = match operations[..] {
        [ref rest @ .., FRAGMENT, start, bits] => (rest, start, bits),
        ref all => (all, 0, variable_bits),
    };
    if start.checked_add(bits)? > variable_bits {
        return None;
    }
    let value = match *operations {
        [] => value.to_vec(),
        // A compiler keeps a variable that has only two values as a flag.
        [DEREF_SIZE, _, CONSTU, step, MUL, CONSTU, initial, PLUS, STACK_VALUE] => {
            let flag = u64::from((*value.first()?)?);
            flag.wrapping_mul(step).wrapping_add(initial).to_le_bytes().map(Some).to_vec()
        }
        _ => return None,
    };
    let value = &value[..value.len().min((bits / 8) as usize)];
    let mut pieces = Vec::new();
    let mut offset = start;
    for run in value.chunk_by(|a, b| a.is_some() == b.is_some()).flat_map(|run| run.chunks(8)) {
        let length = 8 * run.len() as u64;
        if let Some(number) = run.iter().rev().try_fold(0, |number, &byte| Some(number << 8 | u64::from(byte?))) {
            let mut fields = vec![CONSTU, number, STACK_VALUE];
            if length < variable_bits {
                fields.extend([FRAGMENT, offset, length]);
            }
            pieces.push(with_operations(context, expression, &fields)?);
        }
        offset += length;
    }
    Some(pieces)
}

/// The expressions to list for a variable, given one of its own and the constants that say all that is known of it.
///
/// LLVM takes a lone constant for the whole value even if it is a piece, so an empty expression goes first. And gdb
/// must be told that the rest is unknown: without a location it does not find the variable or looks for its symbol, and
/// it reads missing pieces at the end as zeros. A piece of no length at the very end makes LLVM emit an empty one
/// before it.
pub fn complete(context: &Context, expression: MdId, constants: Vec<MdId>) -> Vec<MdId> {
    let Some(bits) = variable_bits(context, expression) else {
        return if constants.is_empty() { vec![expression] } else { constants };
    };
    let mut known_end = 0;
    for &constant in &constants {
        match operations(context, constant).as_deref() {
            Some(&[.., STACK_VALUE, FRAGMENT, start, length]) => {
                known_end = known_end.max(start.saturating_add(length))
            }
            _ => return vec![constant],
        }
    }
    let mut all = Vec::new();
    if let Some(empty) = with_operations(context, expression, &[]) {
        all.push(empty);
    }
    all.extend(constants);
    if known_end < bits
        && let Some(end) = with_operations(context, expression, &[CONSTU, 0, STACK_VALUE, FRAGMENT, bits, 0])
    {
        all.push(end);
    }
    all
}

fn variable_bits(context: &Context, expression: MdId) -> Option<u64> {
    let ty = context.node(variable_of(context, expression)?)?.reference(field::GLOBAL_VARIABLE_TYPE)?;
    context.metadata_int(size(context, ty)?)
}

fn with_operations(context: &Context, expression: MdId, operations: &[u64]) -> Option<MdId> {
    let operations = Node::new(NodeKind::Expression, &[&[EXPRESSION_HEADER], operations].concat());
    let mut copy = context.node(expression)?.clone();
    copy.set_reference(field::EXPRESSION_OPERATIONS, Some(context.add_node(operations)));
    Some(context.add_node(copy))
}
