//! Finds where each source variable is at each instruction.
//!
//! Debug records say which value a variable has from some point on. That carries into a block if all predecessors agree.
//! The variable is then wherever the allocator keeps the value, for as long as that is live.

use super::expressions::{Fragment, Operations, piece};
use crate::elf::{push_sleb, push_uleb};
use crate::generate::Generated;
use crate::lir::{Area, BlockId, DebugRecord, Function, Op, Value};
use crate::machine::{Assembled, Location};
use crate::regalloc::{Segment, covers};
use crate::target::Target;
use gimli::constants::*;
use ingot_bitcode::ir::{Body, ConstKind, Context, MdId};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A block starts with at most this many known variables, which keeps the work linear.
const MAX_TRACKED: usize = 200;
const MAX_SWEEPS: usize = 10;

/// A variable, and the call that it was inlined at.
type Instance = (MdId, Option<MdId>);

pub enum Whereabouts {
    Nowhere,
    Always(Vec<u8>),
    Ranges(Vec<(Range<u32>, Vec<u8>)>),
}

/// What a part of a variable holds.
#[derive(Clone, Copy, PartialEq)]
struct Binding {
    variable: u32,
    fragment: Option<Fragment>,
    record: DebugRecord,
    value: Value,
}

impl Binding {
    fn overlaps(&self, other: &Self) -> bool {
        let are_apart = |(a, b): (Fragment, Fragment)| a.0 + a.1 <= b.0 || b.0 + b.1 <= a.0;
        self.variable == other.variable && !self.fragment.zip(other.fragment).is_some_and(are_apart)
    }
}

type Span = (Range<u32>, Option<Fragment>, Vec<u8>);

struct Tracker<'a> {
    context: &'a Context,
    target: &'a Target,
    function: &'a Function,
    generated: &'a Generated,
    /// The point, the offset and the end of each row that has a point, in the order of the points.
    rows: Vec<(u32, u32, u32)>,
    /// In order, each with its point.
    bindings: Vec<(u32, Binding)>,
    /// For each variable.
    spans: Vec<Vec<Span>>,
}

pub fn find(
    context: &Context,
    target: &Target,
    body: &Body,
    function: &Function,
    generated: &Generated,
    code: &Assembled,
) -> Vec<(Instance, Whereabouts)> {
    let mut rows: Vec<_> = code.rows_with_ends().filter_map(|(row, end)| Some((row.point?, row.offset, end))).collect();
    rows.sort_unstable();
    let mut tracker = Tracker { context, target, function, generated, rows, bindings: Vec::new(), spans: Vec::new() };
    let mut variables: Vec<Instance> = Vec::new();
    let mut numbers = FxHashMap::default();
    for &(inst, node) in &generated.selection.debug_records {
        let Op::Debug(index) = function[node].op else { continue };
        let record = function.debug_records[index as usize];
        let instance = (record.variable, function[node].location.and_then(|id| body[id].inlined_at));
        let variable = *numbers.entry(instance).or_insert(variables.len() as u32);
        if variable as usize == variables.len() {
            variables.push(instance);
        }
        let fragment = tracker.operations(record).fragment;
        tracker.bindings.push((4 * inst, Binding { variable, fragment, record, value: function[node].args[0] }));
    }
    tracker.spans = vec![Vec::new(); variables.len()];
    tracker.take_slots(code.size);
    let states = tracker.solve();
    for &block in &generated.selection.order {
        tracker.add_spans(block, states[block.index()].clone());
    }
    variables.into_iter().zip(tracker.spans.into_iter().map(|spans| combine(spans, code.size))).collect()
}

impl Tracker<'_> {
    fn operations(&self, record: DebugRecord) -> Operations {
        self.context.node(record.expression).map(Operations::of).unwrap_or_default()
    }

    fn points(&self, block: BlockId) -> Range<u32> {
        let insts = &self.generated.selection.blocks[block.index()];
        4 * insts.start..4 * insts.end
    }

    fn bindings_in(&self, block: BlockId) -> &[(u32, Binding)] {
        let Range { start, end } = self.points(block);
        let [first, last] = [start, end].map(|point| self.bindings.partition_point(|it| it.0 < point));
        &self.bindings[first..last]
    }

    /// A variable that has a slot is there throughout.
    fn take_slots(&mut self, size: u32) {
        for &(_, binding) in self.bindings.iter().filter(|(_, it)| it.record.is_address && it.value.is_some()) {
            let is_new = self.spans[binding.variable as usize].iter().all(|span| span.1 != binding.fragment);
            if matches!(self.function[binding.value].op, Op::Frame(..)) && is_new {
                let span = self.describe(binding).map(|bytes| (0..size, binding.fragment, bytes));
                self.spans[binding.variable as usize].extend(span);
            }
        }
        self.bindings.retain(|(_, binding)| self.spans[binding.variable as usize].is_empty());
    }

    fn is_constant(&self, binding: &Binding) -> bool {
        binding.record.constant.is_some() || binding.value.is_some() && self.function.is_floating(binding.value)
    }

    /// What is known at the start of each block.
    fn solve(&self) -> Vec<Vec<Binding>> {
        let cfg = &self.generated.flow.cfg;
        let mut states: Vec<Option<Vec<Binding>>> = vec![None; self.function.blocks.len()];
        states[0] = Some(Vec::new());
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
                        state.iter().rev().filter_map(|&it| self.cross(it, edge)).take(MAX_TRACKED).collect();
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

    /// A value that is not live in the target may go on as one of its parameters.
    fn cross(&self, binding: Binding, edge: &crate::lir::Edge) -> Option<Binding> {
        if self.is_constant(&binding) {
            return Some(binding);
        }
        let params = &self.function[edge.target].params;
        let range = self.generated.allocation.ranges.get(binding.value.index())?;
        if !params.contains(&binding.value) && covers(range, self.points(edge.target).start) {
            return Some(binding);
        }
        Some(Binding { value: params[edge.args.iter().position(|&arg| arg == binding.value)?], ..binding })
    }

    fn add_spans(&mut self, block: BlockId, state: Vec<Binding>) {
        let points = self.points(block);
        let mut open: Vec<(u32, Binding)> = state.into_iter().map(|binding| (points.start, binding)).collect();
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
            let Some(bytes) = self.describe(binding) else { continue };
            let Some(span) = self.clip(span, binding, points.start) else { continue };
            let [first, last] = [span.start, span.end].map(|point| self.rows.partition_point(|row| row.0 < point));
            let spans = &mut self.spans[binding.variable as usize];
            let earlier = spans.len();
            for &(_, offset, end) in &self.rows[first..last.max(first)] {
                match spans[earlier..].last_mut() {
                    Some(last) if last.0.end == offset => last.0.end = end,
                    _ => spans.push((offset..end, binding.fragment, bytes.clone())),
                }
            }
        }
    }

    /// The part of a span of one block in which the value is in its home.
    fn clip(&self, span: Range<u32>, binding: Binding, block_start: u32) -> Option<Range<u32>> {
        if self.is_constant(&binding) {
            return Some(span);
        }
        let Generated { allocation, selection, .. } = self.generated;
        let &Segment { start, end } =
            crate::regalloc::first_after(&allocation.ranges[binding.value.index()], span.start)?;
        let mut span = span.start.max(start.next_multiple_of(4))..span.end.min(end);
        if allocation.is_saved[binding.value.index()] {
            let call =
                (block_start.max(start) / 4..span.end.div_ceil(4)).find(|&it| selection.insts[it as usize].is_call);
            span.end = span.end.min(call.map_or(u32::MAX, |call| 4 * call));
        }
        Some(span)
    }

    fn describe(&self, Binding { record, value, .. }: Binding) -> Option<Vec<u8>> {
        let operations = self.operations(record);
        let is_plain = operations.bytes.is_empty() && !operations.is_unknown && !record.is_address;
        let with_unsigned = |op: DwOp, number: u64| {
            let mut bytes = vec![op.0];
            push_uleb(&mut bytes, number);
            bytes
        };
        let in_frame = |offset: i64| {
            let mut bytes = vec![DW_OP_fbreg.0];
            push_sleb(&mut bytes, offset);
            bytes
        };
        let objects = &self.generated.objects;
        let operand = match record.constant.map(|id| &self.context.constant(id).kind) {
            Some(&ConstKind::Int([number, 0]) | &ConstKind::Float([number, 0])) => with_unsigned(DW_OP_constu, number),
            Some(ConstKind::Zero) => vec![DW_OP_lit0.0],
            Some(_) => return None,
            None => match self.function.nodes.get(value.index())? {
                node if let Op::Const(number) = node.op => with_unsigned(DW_OP_constu, node.ty.unsigned(number)),
                node if let Op::Frame(area, offset) = node.op => match area {
                    Area::Slot(slot) => in_frame(i64::from(offset) - i64::from(objects.slot_depth(slot)?)),
                    _ => in_frame(offset.into()),
                },
                _ => match self.generated.allocation.homes[value.index()]? {
                    Location::Reg(reg) => {
                        let number = (self.target.dwarf_number)(reg);
                        match (is_plain, number < 32) {
                            (true, true) => return Some(vec![DW_OP_reg0.0 + number]),
                            (true, false) => return Some(with_unsigned(DW_OP_regx, number.into())),
                            (false, true) if !reg.is_float() => vec![DW_OP_breg0.0 + number, 0],
                            _ => return None,
                        }
                    }
                    Location::Spill(spill) => {
                        let mut bytes = in_frame(-i64::from(objects.spill_depth(spill)));
                        if is_plain {
                            return Some(bytes);
                        }
                        bytes.extend([DW_OP_deref_size.0, self.function[value].ty.bytes().min(8) as u8]);
                        bytes
                    }
                    Location::Constant(_) => return None,
                },
            },
        };
        operations.after(operand, record.is_address)
    }
}

/// Joins the spans of a variable's parts into one expression for each range of code.
fn combine(mut spans: Vec<Span>, size: u32) -> Whereabouts {
    spans.sort_by_key(|span| span.0.start);
    let mut bounds: Vec<u32> = spans.iter().flat_map(|span| [span.0.start, span.0.end]).collect();
    bounds.sort_unstable();
    bounds.dedup();
    let mut rest = spans.iter().peekable();
    let mut active: Vec<&Span> = Vec::new();
    let mut ranges: Vec<(Range<u32>, Vec<u8>)> = Vec::new();
    for pair in bounds.windows(2) {
        active.retain(|span| span.0.end > pair[0]);
        active.extend(std::iter::from_fn(|| rest.next_if(|span| span.0.start == pair[0])));
        active.sort_by_key(|span| span.1);
        let mut bytes = Vec::new();
        let mut done = 0;
        for (_, fragment, own) in &active {
            let (start, bits) = fragment.unwrap_or((0, u64::MAX));
            let Some(gap) = start.checked_sub(done) else { continue };
            bytes.extend(if gap > 0 { piece(gap) } else { Vec::new() });
            bytes.extend(own);
            bytes.extend(if fragment.is_some() { piece(bits) } else { Vec::new() });
            done = start.saturating_add(bits);
        }
        match ranges.last_mut() {
            _ if bytes.is_empty() => {}
            Some((last, same)) if last.end == pair[0] && *same == bytes => last.end = pair[1],
            _ => ranges.push((pair[0]..pair[1], bytes)),
        }
    }
    match ranges.as_mut_slice() {
        [] => Whereabouts::Nowhere,
        [(range, bytes)] if *range == (0..size) => Whereabouts::Always(std::mem::take(bytes)),
        _ => Whereabouts::Ranges(ranges),
    }
}
