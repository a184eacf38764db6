//! Lowers switches to jump tables, bit tests and comparisons.
//!
//! Neighbouring cases with one target form a range. A run of ranges that suits no single method is cut in two, at its
//! widest gap if one stands out and else in the middle. The bounds that the tests so far imply spare later ones.

use super::simplifycfg::is_dead_end;
use crate::lir::{BlockId, Builder, Cond, Edge, Exit, Function, Op, Ty, Value, low_bits};
use rustc_hash::FxHashMap;

const MIN_TABLE_RANGES: usize = 4;
/// In percent, for speed and for size.
const MIN_DENSITY: [u64; 2] = [15, 40];
const MAX_CHAIN: usize = 3;
const MAX_BIT_TESTS: usize = 3;

#[derive(Clone, Copy)]
struct Cases {
    first: u64,
    last: u64,
    target: BlockId,
    weight: f32,
}

struct Lowering<'a> {
    builder: Builder<'a>,
    /// The operand, less the least case if some are negative, so that unsigned order suits them.
    value: Value,
    /// `None` if every value has a case.
    default: Option<(BlockId, f32)>,
    has_stated_weights: bool,
    allows_tables: bool,
}

pub fn lower(function: &mut Function, allows_tables: bool) {
    for id in function.block_ids() {
        let Exit::Switch(cases) = &mut function[id].exit else { continue };
        let cases = std::mem::take(cases);
        let edges = std::mem::take(&mut function[id].edges);
        let mut joins = FxHashMap::default();
        let mut targets = Vec::new();
        for edge in &edges {
            // A target may be reached from several tests, so its arguments get a block of their own.
            targets.push(*joins.entry((edge.target, edge.args.clone())).or_insert_with(|| {
                if edge.args.is_empty() {
                    return edge.target;
                }
                let join = function.add_block();
                function[join].jump(edge.clone());
                join
            }));
        }
        let mut sharers = vec![0.0; edges.len()];
        for case in &cases {
            sharers[case.1 as usize] += 1.0;
        }
        let default = (!is_dead_end(function, edges[0].target)).then_some((targets[0], edges[0].weight));
        let operand = function[id].operand;
        let ty = function[operand].ty;
        let bias = bias(ty, &cases);
        let mut ranges = Vec::new();
        for (number, edge) in cases {
            let edge = edge as usize;
            let first = ty.unsigned((number as i64).wrapping_sub(bias));
            if targets[edge] != targets[0] {
                let weight = edges[edge].weight / sharers[edge];
                ranges.push(Cases { first, last: first, target: targets[edge], weight });
            }
        }
        let has_stated_weights = function[id].has_stated_weights;
        let mut builder = Builder::new(function, id);
        builder.location = builder[id].location;
        if ranges.is_empty() {
            builder.jump(Edge::to(targets[0]));
            continue;
        }
        let value = builder.immediate(Op::Add, operand, bias.wrapping_neg());
        let most = low_bits(builder[value].bits.into()) as u64;
        Lowering { builder, value, default, has_stated_weights, allows_tables }.lower(
            &join_neighbours(ranges),
            0,
            most,
        );
    }
}

/// The least case, if the cases lie closer together as signed numbers.
fn bias(ty: Ty, cases: &[(u64, u32)]) -> i64 {
    let signed = || cases.iter().map(|case| ty.signed(case.0 as i64));
    let least = signed().min().unwrap_or(0);
    let signed_span = signed().max().unwrap_or(0).abs_diff(least);
    let span = cases.last().zip(cases.first()).map_or(0, |(last, first)| last.0 - first.0);
    if cases.len() > MAX_CHAIN && signed_span < span / 2 { least } else { 0 }
}

fn join_neighbours(mut ranges: Vec<Cases>) -> Vec<Cases> {
    ranges.sort_unstable_by_key(|range| range.first);
    ranges.dedup_by(|next, range| {
        let is_joined = range.last + 1 == next.first && range.target == next.target;
        if is_joined {
            range.last = next.last;
            range.weight += next.weight;
        }
        is_joined
    });
    ranges
}

fn weight_of(ranges: &[Cases]) -> f32 {
    ranges.iter().map(|range| range.weight).sum()
}

impl Lowering<'_> {
    /// Ends the current block. The value is known to be within the bounds.
    fn lower(&mut self, ranges: &[Cases], least: u64, most: u64) {
        let first = ranges[0].first;
        let last = ranges[ranges.len() - 1].last;
        let span = (last - first).saturating_add(1);
        let count: u64 = ranges.iter().map(|range| range.last - range.first + 1).sum();
        let mut targets: Vec<BlockId> = ranges.iter().map(|range| range.target).collect();
        targets.sort_unstable();
        targets.dedup();
        let is_dense = count.saturating_mul(100) / span >= MIN_DENSITY[usize::from(self.builder.is_small)];
        if span <= 64 && targets.len() <= MAX_BIT_TESTS && ranges.len() > targets.len() + 1 {
            let base = if last < 64 { 0 } else { first };
            let index = self.check_bounds(ranges, base, least, most);
            self.test_bits(ranges, &targets, index, base);
        } else if self.allows_tables && ranges.len() >= MIN_TABLE_RANGES && is_dense {
            let base = if first <= 1 { 0 } else { first };
            let index = self.check_bounds(ranges, base, least, most);
            self.jump_by_table(ranges, index, base);
        } else if ranges.len() <= MAX_CHAIN {
            self.test_each(ranges, least, most);
        } else {
            let gap = |at: &usize| ranges[*at].first - ranges[at - 1].last;
            let widest = (1..ranges.len()).max_by_key(gap).filter(|at| gap(at) > span / 3);
            let (low, high) = ranges.split_at(widest.unwrap_or(ranges.len() / 2));
            let pivot = high[0].first;
            let is_low = self.builder.compare_with(Cond::ULt, self.value, pivot as i64);
            let sides = [low, high].map(|side| Edge::to(self.builder.add_block()).weighing(weight_of(side)));
            let [below, above] = sides.each_ref().map(|edge| edge.target);
            self.end(Exit::Branch, is_low, sides);
            self.builder.block = below;
            self.lower(low, least, pivot - 1);
            self.builder.block = above;
            self.lower(high, pivot, most);
        }
    }

    fn end(&mut self, exit: Exit, operand: Value, edges: impl IntoIterator<Item = Edge>) {
        self.builder.end(exit, operand, edges);
        let block = self.builder.block;
        self.builder[block].has_stated_weights = self.has_stated_weights;
    }

    /// Leaves if the flag is set, and goes on in a new block.
    fn leave_if(&mut self, flag: Value, (target, weight): (BlockId, f32), remaining: f32) {
        let next = self.builder.add_block();
        self.end(Exit::Branch, flag, [Edge::to(target).weighing(weight), Edge::to(next).weighing(remaining)]);
        self.builder.block = next;
    }

    /// Returns the value less `base`.
    fn check_bounds(&mut self, ranges: &[Cases], base: u64, least: u64, most: u64) -> Value {
        let last = ranges[ranges.len() - 1].last;
        let index = self.builder.immediate(Op::Add, self.value, (base as i64).wrapping_neg());
        if let Some(default) = self.default.filter(|_| least < base || most > last) {
            let is_outside = self.builder.compare_with(Cond::UGt, index, (last - base) as i64);
            self.leave_if(is_outside, default, weight_of(ranges));
        }
        index
    }

    fn test_bits(&mut self, ranges: &[Cases], targets: &[BlockId], index: Value, base: u64) {
        let ty = if ranges[ranges.len() - 1].last - base < 32 { Ty::I32 } else { Ty::I64 };
        let mut remaining = weight_of(ranges) + self.default.map_or(0.0, |default| default.1);
        let tested = &targets[..targets.len() - usize::from(self.default.is_none())];
        for &target in tested {
            let own = || ranges.iter().filter(|range| range.target == target);
            let bits = own().flat_map(|range| range.first..=range.last).fold(0u64, |bits, at| bits | 1 << (at - base));
            let weight = own().map(|range| range.weight).sum();
            remaining -= weight;
            let bits = self.builder.constant(ty, bits as i64);
            let shifted = self.builder.binary(Op::LShr, bits, index);
            let bit = self.builder.mask(shifted, 1);
            let is_set = self.builder.zero_extend(bit, Ty::I8);
            self.leave_if(is_set, (target, weight), remaining);
        }
        self.builder.jump(Edge::to(self.default.map_or(targets[targets.len() - 1], |default| default.0)));
    }

    fn jump_by_table(&mut self, ranges: &[Cases], index: Value, base: u64) {
        let mut edges: Vec<Edge> = Vec::new();
        let mut positions = FxHashMap::default();
        let mut position_of = |target: BlockId, weight: f32| {
            let position = *positions.entry(target).or_insert(edges.len());
            if position == edges.len() {
                edges.push(Edge::to(target).weighing(0.0));
            }
            edges[position].weight += weight;
            position as u32
        };
        let mut table = Vec::new();
        for range in ranges {
            if (table.len() as u64) < range.first - base {
                let (target, weight) = self.default.unwrap_or((range.target, 0.0));
                table.resize((range.first - base) as usize, position_of(target, weight / ranges.len() as f32));
            }
            table.resize((range.last - base + 1) as usize, position_of(range.target, range.weight));
        }
        let index = self.builder.zero_extend(index, Ty::I64);
        self.end(Exit::Table(table), index, edges);
    }

    fn test_each(&mut self, ranges: &[Cases], least: u64, most: u64) {
        let covered: u64 = ranges.iter().map(|range| range.last - range.first + 1).sum();
        let is_complete = ranges[ranges.len() - 1].last <= most && ranges[0].first >= least && covered > most - least;
        let default = self.default.filter(|_| !is_complete);
        let mut ranges = ranges.to_vec();
        ranges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (otherwise, mut remaining) = match default {
            Some(default) => default,
            None => ranges.pop().map_or((BlockId::ENTRY, 0.0), |range| (range.target, range.weight)),
        };
        remaining += weight_of(&ranges);
        for range in ranges {
            let flag = if range.first == range.last {
                self.builder.compare_with(Cond::Eq, self.value, range.first as i64)
            } else {
                let index = self.builder.immediate(Op::Add, self.value, (range.first as i64).wrapping_neg());
                self.builder.compare_with(Cond::ULe, index, (range.last - range.first) as i64)
            };
            remaining -= range.weight;
            self.leave_if(flag, (range.target, range.weight), remaining);
        }
        self.builder.jump(Edge::to(otherwise));
    }
}
