//! The frame: the saved registers with the frame record lowest, the objects and the outgoing arguments, from the top down.

use super::encode::{self, Access, Writeback, add_offset, transfer};
use super::{CARRIER, FP, LR, SP, TARGET, ZERO, cc, forms};
use crate::generate::Setting;
use crate::lir::{Area, Function, Ty};
use crate::machine::{Code, FrameObjects, Reg, UnwindState};
use crate::traits::Signing;
use smallvec::SmallVec;

/// A function may leave this much of its frame unprobed when it calls another.
const UNPROBED: u32 = 1024;
/// More probes than this are a loop.
const MAX_UNROLLED_PROBES: u32 = 4;

pub struct Frame<'a> {
    objects: &'a FrameObjects,
    has_frame_pointer: bool,
    has_dynamic_alloca: bool,
    /// What each instruction saves, from the lowest address on. Each has 16 bytes.
    saved: Vec<SmallVec<[Reg; 2]>>,
    /// The bytes below those.
    allocated: u32,
    /// The distance between accesses as the stack grows, if it must not skip a guard page.
    pub probe_size: Option<u32>,
    /// After the prologue.
    pub state: UnwindState,
}

impl<'a> Frame<'a> {
    pub fn new(function: &Function, setting: Setting<'a>, code: &mut Code) -> Self {
        let Setting { plan, objects, traits } = setting;
        let mut registers: Vec<Reg> = plan.has_frame_pointer.then_some(FP).into_iter().collect();
        let saves_link = plan.has_frame_pointer || plan.has_calls;
        registers.extend(saves_link.then_some(LR));
        registers.extend(Reg::members(plan.saved));
        let classes = registers.chunk_by(|a, b| a.is_float() == b.is_float());
        let saved: Vec<SmallVec<[Reg; 2]>> = classes.flat_map(|class| class.chunks(2)).map(SmallVec::from).collect();
        let depth = 16 * saved.len() as u32;
        for (pair, index) in saved.iter().zip(0..) {
            for (reg, half) in pair.iter().zip(0..) {
                code.save_depths[reg.index()] = depth - 16 * index - 8 * half;
            }
        }
        let lowest = objects.place(depth, function.has_dynamic_alloca);
        let size = lowest.next_multiple_of(16) + function.outgoing_size.next_multiple_of(16);
        let (base, offset) = if plan.has_frame_pointer { (FP, depth) } else { (SP, size) };
        let is_signed = traits.signing == Signing::Always || traits.signing == Signing::WithCalls && saves_link;
        Self {
            objects,
            has_frame_pointer: plan.has_frame_pointer,
            has_dynamic_alloca: function.has_dynamic_alloca,
            saved,
            allocated: size - depth,
            probe_size: traits.probe_size,
            state: UnwindState { base, offset, saved: Reg::set(&registers), is_signed },
        }
    }

    fn saved_size(&self) -> u32 {
        16 * self.saved.len() as u32
    }

    /// Offsets upwards from the stack pointer reach furthest.
    fn at_depth(&self, depth: i64) -> (Reg, i64) {
        let from_record = i64::from(self.saved_size()) - depth;
        if self.has_dynamic_alloca { (FP, from_record) } else { (SP, from_record + i64::from(self.allocated)) }
    }

    pub fn address(&self, area: Area, offset: i32) -> (Reg, i64) {
        let offset = i64::from(offset);
        match area {
            Area::Slot(slot) => self.at_depth(i64::from(self.objects.slot_depth(slot).unwrap_or(0)) - offset),
            Area::Incoming => self.at_depth(-offset),
            Area::Outgoing => (SP, offset),
        }
    }

    pub fn spill(&self, spill: u32) -> (Reg, i64) {
        self.at_depth(self.objects.spill_depth(spill).into())
    }

    pub fn prologue(&self, code: &mut Code) {
        if self.state.is_signed {
            forms::PACIASP.plain().put(code, &[]);
            code.set_state(UnwindState { is_signed: true, ..code.state() });
        }
        if let Some(first) = self.saved.first() {
            transfer(code, false, first, SP, -(self.saved_size() as i32), Writeback::Before);
            code.set_state(UnwindState { offset: self.saved_size(), saved: Reg::set(first), ..code.state() });
        }
        if self.has_frame_pointer {
            add_offset(code, FP, SP, 0);
            code.set_state(UnwindState { base: FP, ..code.state() });
        }
        for (pair, index) in self.saved.iter().zip(0..).skip(1) {
            transfer(code, false, pair, SP, 16 * index, Writeback::None);
        }
        let mut rest = self.allocated;
        if let Some(page) = self.probe_size.filter(|&page| rest >= page) {
            probe(code, page, rest / page);
            rest %= page;
        }
        if rest > 0 {
            add_offset(code, SP, SP, -i64::from(rest));
        }
        code.set_state(self.state);
        if self.probe_size.is_some() && (rest > UNPROBED || self.has_dynamic_alloca && rest > 0) {
            touch(code);
        }
    }

    pub fn epilogue(&self, code: &mut Code) {
        if code.state() == TARGET.at_entry {
            return;
        }
        if self.has_dynamic_alloca {
            add_offset(code, SP, FP, 0);
        } else if self.allocated > 0 {
            add_offset(code, SP, SP, self.allocated.into());
        }
        code.set_state(UnwindState { offset: self.saved_size(), ..code.state() });
        for (index, pair) in self.saved.iter().enumerate().rev() {
            match index {
                0 => transfer(code, true, pair, SP, self.saved_size() as i32, Writeback::After),
                _ => transfer(code, true, pair, SP, 16 * index as i32, Writeback::None),
            }
        }
        code.set_state(UnwindState { is_signed: self.state.is_signed, ..TARGET.at_entry });
        if self.state.is_signed {
            forms::AUTIASP.plain().put(code, &[]);
            code.set_state(TARGET.at_entry);
        }
    }
}

/// Reads the word at the stack pointer.
pub fn touch(code: &mut Code) {
    Access::load(Ty::I64).at(code, ZERO, SP, 0);
}

fn probe(code: &mut Code, page: u32, count: u32) {
    let before = code.state();
    let grown =
        |pages: u32| UnwindState { offset: before.offset + if before.base == SP { page * pages } else { 0 }, ..before };
    if count <= MAX_UNROLLED_PROBES {
        for done in 1..=count {
            add_offset(code, SP, SP, -i64::from(page));
            code.set_state(grown(done));
            touch(code);
        }
        return;
    }
    add_offset(code, CARRIER, SP, -i64::from(page * count));
    if before.base == SP {
        code.set_state(UnwindState { base: CARRIER, ..grown(count) });
    }
    repeat_while(code, forms::B_COND.word | cc::NE, |code| {
        add_offset(code, SP, SP, -i64::from(page));
        touch(code);
        forms::CMP_SP.plain().put(code, &[SP, CARRIER]);
    });
    code.set_state(grown(count));
}

/// Encodes a short loop, which ends with this branch.
pub fn repeat_while(code: &mut Code, branch: u32, body: impl FnOnce(&mut Code)) {
    let start = code.bytes.len() as i64;
    code.next.is_glued = true;
    body(code);
    encode::put(code, encode::with_distance(Some(branch), start - code.bytes.len() as i64));
    code.next.is_glued = false;
}
