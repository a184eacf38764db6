//! Replaces a switch that only chooses constants by arithmetic or by a load from a table.

use super::simplifycfg::is_dead_end;
use crate::lir::{BlockId, Builder, Cond, Edge, Exit, Function, Op, Ty, Value};
use crate::unit::Unit;

const MIN_CASES: usize = 3;
/// In percent.
const MIN_DENSITY: u64 = 40;

pub fn replace_switches(function: &mut Function, unit: &mut Unit<'_>) {
    for block in function.block_ids() {
        replace(function, unit, block);
    }
}

fn replace(function: &mut Function, unit: &mut Unit<'_>, id: BlockId) -> Option<()> {
    let block = &function[id];
    let Exit::Switch(cases) = &block.exit else { return None };
    let ty = function[block.operand].ty;
    let signed = || cases.iter().map(|case| ty.signed(case.0 as i64));
    let least = signed().min()?;
    let length = signed().max()?.abs_diff(least).checked_add(1)?;
    let model = &block.edges[cases[0].1 as usize];
    if cases.len() < MIN_CASES || model.args.is_empty() || length > cases.len() as u64 * 100 / MIN_DENSITY {
        return None;
    }
    let default = block.edges[0].clone();
    let has_default = !is_dead_end(function, default.target);
    let mut rows = vec![if has_default { &default } else { model }; length as usize];
    for (value, case) in signed().zip(cases) {
        rows[value.abs_diff(least) as usize] = &block.edges[case.1 as usize];
    }
    if rows.iter().any(|row| row.target != model.target) {
        return None;
    }
    let column = |index: usize| rows.iter().map(|row| row.args[index]).collect();
    let columns: Vec<Vec<Value>> = (0..model.args.len()).map(column).collect();
    if !columns.iter().all(|column| is_tabular(function, column)) {
        return None;
    }

    let target = model.target;
    let weight = block.edges[1..].iter().map(|edge| edge.weight).sum();
    let operand = block.operand;
    let location = block.location;
    let mut builder = Builder::new(function, id);
    builder.location = location;
    let index = builder.immediate(Op::Add, operand, least.wrapping_neg());
    if has_default {
        let inside = builder.add_block();
        let is_inside = builder.compare_with(Cond::ULe, index, length as i64 - 1);
        builder.branch(is_inside, Edge::to(inside).weighing(weight), default);
        builder.block = inside;
    }
    let args = columns.iter().map(|column| look_up(&mut builder, unit, column, index)).collect();
    builder.jump(Edge { target, args, weight: 1.0 });
    Some(())
}

fn is_tabular(function: &Function, column: &[Value]) -> bool {
    let all =
        |test: fn(Op) -> bool| column.iter().all(|&value| function[value].op == Op::Undef || test(function[value].op));
    column.iter().all(|&value| value == column[0])
        || function[column[0]].ty != Ty::V128 && all(|op| matches!(op, Op::Const(_)))
        || all(|op| matches!(op, Op::Symbol(..)))
}

fn look_up(builder: &mut Builder<'_>, unit: &mut Unit<'_>, column: &[Value], index: Value) -> Value {
    let Some(&defined) = column.iter().find(|&&value| builder[value].op != Op::Undef) else { return column[0] };
    let column: Vec<Value> = column.iter().map(|&it| if builder[it].op == Op::Undef { defined } else { it }).collect();
    if column.iter().all(|&value| value == defined) {
        return defined;
    }
    let ty = builder.ty(defined);
    let Some(numbers) = column.iter().map(|&value| builder.as_constant(value)).collect::<Option<Vec<i64>>>() else {
        return look_up_address(builder, unit, &column, index);
    };
    let step = numbers[1].wrapping_sub(numbers[0]);
    if ty.is_int() && numbers.windows(2).all(|pair| ty.signed(pair[0].wrapping_add(step)) == pair[1]) {
        let index = builder.zero_extend(index, ty);
        let scaled = builder.immediate(Op::Mul, index, step);
        return builder.immediate(Op::Add, scaled, numbers[0]);
    }
    let bits = column.iter().map(|&value| u32::from(builder[value].bits)).max().unwrap_or(0).max(1);
    let width = bits.next_power_of_two();
    let total = width as usize * numbers.len();
    let entry = if ty.is_int() && total <= 64 {
        let packed = numbers.iter().rev().fold(0, |packed, &number| packed << width | ty.unsigned(number));
        let holder = Ty::holding(total as u32).max(Ty::I32);
        let packed = builder.constant(holder, packed as i64);
        let amount = builder.immediate(Op::Mul, index, width.into());
        let shifted = builder.binary(Op::LShr, packed, amount);
        builder.mask(shifted, bits)
    } else {
        let entry = if ty.is_int() { Ty::holding(bits) } else { ty };
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes().into_iter().take(entry.bytes() as usize));
        let table = unit.add_table(bytes.collect(), entry.bytes());
        let table = builder.floating(Op::Symbol(table, 0), Ty::I64);
        let loaded = load_entry(builder, table, index, entry);
        if ty.is_int() && bits == 1 { builder.mask(loaded, 1) } else { loaded }
    };
    builder.reinterpret(entry, ty)
}

/// The table holds distances from itself, which need no relocation at run time.
fn look_up_address(builder: &mut Builder<'_>, unit: &mut Unit<'_>, column: &[Value], index: Value) -> Value {
    let mut targets = Vec::new();
    for &value in column {
        if let Op::Symbol(symbol, offset) = builder[value].op {
            targets.push((symbol, offset.into()));
        }
    }
    let table = unit.add_relative_table(&targets);
    let table = builder.floating(Op::Symbol(table, 0), Ty::I64);
    let distance = load_entry(builder, table, index, Ty::I32);
    let distance = builder.resize(distance, Ty::I64, true);
    builder.binary(Op::Add, distance, table)
}

fn load_entry(builder: &mut Builder<'_>, table: Value, index: Value, ty: Ty) -> Value {
    let index = builder.zero_extend(index, Ty::I64);
    let offset = builder.immediate(Op::Mul, index, ty.bytes().into());
    let address = builder.binary(Op::Add, offset, table);
    builder.load(ty, address, 0)
}
