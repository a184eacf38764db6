//! Finds where each source variable is at each instruction.
//!
//! Debug records say which value a variable has from some point on. That carries into a block if all predecessors agree.
//! The variable is then wherever the allocator keeps the value, for as long as that is live.

use super::arguments::arrival;
use super::pieces::{Span, Whereabouts, combine};
use super::places::{Place, Places};
use crate::generate::Generated;
use crate::lir::{BlockId, DebugOperand, DebugRecord, Edge, Fragment, Function, Value};
use crate::machine::{Assembled, Location};
use crate::regalloc::{Segment, covers, first_after};
use ingot_bitcode::ir::{MdId, NodeKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// A block starts with at most this many known variables, which keeps the work linear.
const MAX_TRACKED: usize = 200;
const MAX_SWEEPS: usize = 10;

/// A variable or a label, and the call that it was inlined at.
type Instance = (MdId, Option<MdId>);

/// The points at which a value is in a place.
type Stay = (Range<u32>, Place);

/// What a part of a variable holds.
#[derive(Clone, Copy, PartialEq)]
struct Binding {
    variable: u32,
    record: DebugRecord,
    value: Value,
}

impl Binding {
    fn overlaps(&self, other: &Self) -> bool {
        let are_apart = |(a, b): (Fragment, Fragment)| a.0.saturating_add(a.1) <= b.0 || b.0.saturating_add(b.1) <= a.0;
        self.variable == other.variable && !self.record.fragment.zip(other.record.fragment).is_some_and(are_apart)
    }
}

struct Variable {
    instance: Instance,
    /// Zero if it is unknown.
    bits: u64,
    spans: Vec<Span>,
}

/// The code that runs at a point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    point: u32,
    offset: u32,
    end: u32,
    has_line: bool,
}

struct Tracker<'a> {
    places: Places<'a>,
    function: &'a Function,
    generated: &'a Generated,
    code: &'a Assembled,
    /// In the order of their points.
    rows: Vec<Row>,
    /// The position of each call.
    calls: Vec<u32>,
    /// In order, each with its point.
    bindings: Vec<(u32, Binding)>,
    /// Those that hold from the function's start.
    arguments: Vec<Binding>,
    variables: Vec<Variable>,
    labels: Vec<(Instance, Whereabouts)>,
}

/// `size_of` gives the bits of a variable, or zero.
pub fn find(places: Places<'_>, code: &Assembled, size_of: impl Fn(MdId) -> u64) -> Vec<(Instance, Whereabouts)> {
    let mut tracker = Tracker::new(places, code);
    tracker.read_records(size_of);
    tracker.take_slots();
    tracker.add_arrivals();
    let states = tracker.solve();
    for &block in &places.generated.selection.order {
        tracker.add_spans(block, &states[block.index()]);
    }
    let variables = tracker.variables.into_iter().map(|it| (it.instance, combine(it.spans, it.bits, code.size)));
    variables.chain(tracker.labels).collect()
}

/// The part of a fragment that is within its variable: `None` for nothing, and no fragment for all of it.
fn confine(record: DebugRecord, size: u64) -> Option<DebugRecord> {
    let Some((start, bits)) = record.fragment.filter(|_| size != 0) else { return Some(record) };
    let bits = bits.min(size.saturating_sub(start));
    (bits > 0).then_some(DebugRecord { fragment: (bits < size).then_some((start, bits)), ..record })
}

impl<'a> Tracker<'a> {
    fn new(places: Places<'a>, code: &'a Assembled) -> Self {
        let Places { function, generated, .. } = places;
        let mut rows = Vec::with_capacity(code.rows.len());
        for (row, end) in code.rows_with_ends() {
            rows.extend(row.point.map(|point| Row {
                point,
                offset: row.offset,
                end,
                has_line: row.location.is_some(),
            }));
        }
        rows.sort_unstable();
        let insts = generated.selection.insts.iter().zip(0..);
        Self {
            places,
            function,
            generated,
            code,
            rows,
            calls: insts.filter(|(inst, _)| inst.is_call).map(|(_, position)| position).collect(),
            bindings: Vec::new(),
            arguments: Vec::new(),
            variables: Vec::new(),
            labels: Vec::new(),
        }
    }

    fn read_records(&mut self, size_of: impl Fn(MdId) -> u64) {
        let mut numbers = FxHashMap::default();
        let mut labels = FxHashMap::default();
        for &(inst, node) in &self.generated.selection.debug_records {
            let Some(record) = self.function.debug_record(node) else { continue };
            let instance = (record.variable, record.inlined_at);
            if self.places.context.node_of_kind(record.variable, NodeKind::Label).is_some() {
                // A label that was copied has the address of its first copy.
                if labels.insert(instance, inst).is_none() {
                    self.labels.push((instance, self.code_at(inst)));
                }
                continue;
            }
            let variable = *numbers.entry(instance).or_insert(self.variables.len() as u32);
            if variable as usize == self.variables.len() {
                self.variables.push(Variable { instance, bits: size_of(record.variable), spans: Vec::new() });
            }
            let Some(record) = confine(record, self.variables[variable as usize].bits) else { continue };
            let mut binding = Binding { variable, record, value: self.function[node].args[0] };
            if record.operand == DebugOperand::Argument {
                // It must compare equal to a later record of the same value.
                binding.record.operand = DebugOperand::Value;
                self.arguments.retain(|known| !known.overlaps(&binding));
                self.arguments.push(binding);
            }
            self.bindings.push((4 * inst, binding));
        }
    }

    /// The first code for an instruction or for the rest of its block, past the prologue.
    fn code_at(&self, inst: u32) -> Whereabouts {
        let block = self.generated.selection.insts[inst as usize].block;
        let first = self.rows_in(4 * inst..self.points(block).end).iter().find(|row| row.has_line);
        first.map_or(Whereabouts::Nowhere, |row| Whereabouts::Code(row.offset))
    }

    fn points(&self, block: BlockId) -> Range<u32> {
        let insts = &self.generated.selection.blocks[block.index()];
        4 * insts.start..4 * insts.end
    }

    fn rows_in(&self, points: Range<u32>) -> &[Row] {
        let [first, last] = [points.start, points.end].map(|point| self.rows.partition_point(|row| row.point < point));
        &self.rows[first..last.max(first)]
    }

    fn bindings_in(&self, block: BlockId) -> &[(u32, Binding)] {
        let Range { start, end } = self.points(block);
        let [first, last] = [start, end].map(|point| self.bindings.partition_point(|it| it.0 < point));
        &self.bindings[first..last]
    }

    /// A variable that has a slot is there throughout. So is a dynamic one, unless its code was copied.
    fn take_slots(&mut self) {
        let mut counts = vec![0; self.variables.len()];
        for (_, binding) in &self.bindings {
            counts[binding.variable as usize] += 1;
        }
        for &(_, Binding { variable, record, value }) in &self.bindings {
            let spans = &mut self.variables[variable as usize].spans;
            let fragment = record.fragment;
            let is_only = counts[variable as usize] == 1;
            if (record.operand == DebugOperand::Address || record.operand == DebugOperand::Indirect && is_only)
                && value.is_some()
                && self.function.is_frame_address(value)
                && spans.iter().all(|span| span.fragment.is_some() && span.fragment != fragment)
                && let Some(bytes) = self.places.describe(record, value, Place::Constant)
            {
                spans.push(Span { code: 0..self.code.size, fragment, bytes });
            }
        }
        let is_open = |binding: &Binding| self.variables[binding.variable as usize].spans.is_empty();
        self.bindings.retain(|(_, binding)| is_open(binding));
        self.arguments.retain(is_open);
    }

    fn add_arrivals(&mut self) {
        for &Binding { variable, record, value } in &self.arguments {
            if let Some((place, end)) = arrival(self.function, self.generated, self.code, value)
                && let Some(bytes) = self.places.describe(record, value, place)
            {
                self.variables[variable as usize].spans.push(Span { code: 0..end, fragment: record.fragment, bytes });
            }
        }
    }

    fn is_constant(&self, &Binding { record, value, .. }: &Binding) -> bool {
        matches!(record.operand, DebugOperand::Number(_))
            || value.is_some() && (self.function.is_floating(value) || self.function.is_frame_address(value))
    }

    /// What is known at the start of each block.
    fn solve(&self) -> Vec<Vec<Binding>> {
        let cfg = &self.generated.flow.cfg;
        let mut states: Vec<Option<Vec<Binding>>> = vec![None; self.function.blocks.len()];
        states[0] = Some(self.arguments.clone());
        for _ in 0..MAX_SWEEPS {
            let mut is_settled = true;
            for &block in &cfg.order {
                let mut state = states[block.index()].clone().unwrap_or_default();
                for (_, binding) in self.bindings_in(block) {
                    state.retain(|known| !known.overlaps(binding));
                    state.push(*binding);
                }
                for edge in &self.function[block].edges {
                    let arriving: Vec<Binding> =
                        state.iter().rev().flat_map(|&it| self.cross(it, edge)).take(MAX_TRACKED).collect();
                    let known =
                        states[edge.target.index()].get_or_insert_with(|| arriving.iter().rev().copied().collect());
                    let count = known.len();
                    known.retain(|binding| arriving.contains(binding));
                    is_settled &= known.len() == count || cfg.rank(edge.target) > cfg.rank(block);
                }
            }
            if is_settled {
                return states.into_iter().map(Option::unwrap_or_default).collect();
            }
        }
        vec![Vec::new(); states.len()]
    }

    /// A value goes on as itself if it is live in the target, and as the parameter that it is passed to. The other
    /// edges decide which of the two holds there.
    fn cross(&self, binding: Binding, edge: &Edge) -> impl Iterator<Item = Binding> + use<> {
        let params = &self.function[edge.target].params;
        let range = self.generated.allocation.ranges.get(binding.value.index());
        let is_live = range.is_some_and(|range| covers(range, self.points(edge.target).start));
        let stays = self.is_constant(&binding) || is_live && !params.contains(&binding.value);
        let position = edge.args.iter().position(|&arg| arg == binding.value);
        let passed = position.map(|position| Binding { value: params[position], ..binding });
        [stays.then_some(binding), passed].into_iter().flatten()
    }

    fn add_spans(&mut self, block: BlockId, state: &[Binding]) {
        let points = self.points(block);
        let mut open: Vec<(u32, Binding)> = state.iter().map(|&binding| (points.start, binding)).collect();
        let mut closed = Vec::new();
        for &(point, binding) in self.bindings_in(block) {
            closed
                .extend(open.extract_if(.., |known| known.1.overlaps(&binding)).map(|(start, it)| (start..point, it)));
            open.push((point, binding));
            if open.len() > 2 * MAX_TRACKED {
                closed.extend(open.drain(..MAX_TRACKED).map(|(start, it)| (start..point, it)));
            }
        }
        closed.extend(open.into_iter().map(|(start, binding)| (start..points.end, binding)));
        for (span, binding) in closed {
            for (span, place) in self.locate(span, &binding, points.start).into_iter().flatten() {
                self.add_span(span, binding, place);
            }
        }
    }

    fn add_span(&mut self, points: Range<u32>, Binding { variable, record, value }: Binding, place: Place) {
        let Some(bytes) = self.places.describe(record, value, place) else { return };
        let mut spans: Vec<Span> = Vec::new();
        for row in self.rows_in(points) {
            match spans.last_mut() {
                Some(last) if last.code.end == row.offset => last.code.end = row.end,
                _ => spans.push(Span { code: row.offset..row.end, fragment: record.fragment, bytes: bytes.clone() }),
            }
        }
        self.variables[variable as usize].spans.append(&mut spans);
    }

    /// The places of a value within a span of one block.
    fn locate(&self, span: Range<u32>, binding: &Binding, block_start: u32) -> Option<SmallVec<[Stay; 2]>> {
        let mut found = SmallVec::new();
        if self.is_constant(binding) {
            found.push((span, Place::Constant));
            return Some(found);
        }
        let allocation = &self.generated.allocation;
        let index = binding.value.index();
        let &Segment { start, end } = first_after(allocation.ranges.get(index)?, span.start)?;
        let start = start.next_multiple_of(4);
        let mut in_home = span.start.max(start)..span.end.min(end);
        // From the first call that it outlives to the end of the block, only its slot is sure to have it.
        if let Some(slot) = allocation.saves[index]
            && let Some(&call) = self.calls.get(self.calls.partition_point(|&it| 4 * it < block_start.max(start)))
            && 4 * call + 3 <= end
        {
            found.push((in_home.start.max(4 * call + 2)..in_home.end, self.places.of(Location::Spill(slot))?));
            in_home.end = in_home.end.min(4 * call);
        }
        found.push((in_home, self.places.of(allocation.homes[index]?)?));
        Some(found)
    }
}
