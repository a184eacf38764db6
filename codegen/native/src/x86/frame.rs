//! The frame: the return address, the saved registers, the objects and the outgoing arguments, from the top down.

use super::encode::{self, Mem, binary};
use super::{R11, RAX, RBP, RCX, RSP, TARGET, cc, forms};
use crate::generate::Setting;
use crate::lir::{Area, Function, Ty};
use crate::machine::{Code, FrameObjects, Location, Reg, Site, UnwindState};
use smallvec::SmallVec;

/// A function that makes no call may use this much below the stack pointer.
const RED_ZONE: u32 = 128;
/// More probes than this are a loop.
const MAX_UNROLLED_PROBES: u32 = 4;

pub struct Frame<'a> {
    objects: &'a FrameObjects,
    has_frame_pointer: bool,
    has_dynamic_alloca: bool,
    /// In the order of their pushes, after the frame pointer.
    pushed: SmallVec<[Reg; 6]>,
    /// What the prologue takes from the stack pointer after the pushes.
    allocated: u32,
    /// The distance between accesses as the stack grows, if it must not skip a guard page.
    pub probe_size: Option<u32>,
    /// After the prologue.
    pub state: UnwindState,
}

impl<'a> Frame<'a> {
    pub fn new(function: &Function, setting: Setting<'a>, code: &mut Code) -> Self {
        let Setting { plan, objects, traits } = setting;
        let pushed: SmallVec<[Reg; 6]> = Reg::members(plan.saved).rev().collect();
        let mut depth = 8;
        for reg in plan.has_frame_pointer.then_some(RBP).into_iter().chain(pushed.iter().copied()) {
            depth += 8;
            code.save_depths[reg.index()] = depth;
        }
        let lowest = objects.place(depth, plan.has_frame_pointer);
        let is_leaf = !plan.has_calls && !function.has_dynamic_alloca;
        let size = match is_leaf {
            // Probes must reach all of a frame that could skip a guard page.
            true if traits.has_red_zone && traits.probe_size.is_none_or(|page| lowest < page) => {
                lowest.next_multiple_of(8).saturating_sub(RED_ZONE).max(depth)
            }
            true => lowest.next_multiple_of(8),
            false => lowest.next_multiple_of(16) + function.outgoing_size.next_multiple_of(16),
        };
        let saved = plan.saved | if plan.has_frame_pointer { RBP.bit() } else { 0 };
        let (base, offset) = if plan.has_frame_pointer { (RBP, 16) } else { (RSP, size) };
        Self {
            objects,
            has_frame_pointer: plan.has_frame_pointer,
            has_dynamic_alloca: function.has_dynamic_alloca,
            pushed,
            allocated: size - depth,
            probe_size: traits.probe_size,
            state: UnwindState { base, offset, saved, is_signed: false },
        }
    }

    fn at_depth(&self, depth: i32) -> Mem {
        Mem::at(self.state.base, self.state.offset as i32 - depth)
    }

    pub fn address(&self, area: Area, offset: i32) -> Mem {
        match area {
            Area::Slot(slot) => self.at_depth(self.objects.slot_depth(slot).unwrap_or(0) as i32 - offset),
            Area::Incoming => self.at_depth(-offset),
            Area::Outgoing => Mem::at(RSP, offset),
        }
    }

    pub fn spill(&self, spill: u32) -> Mem {
        self.at_depth(self.objects.spill_depth(spill) as i32)
    }

    pub fn prologue(&self, code: &mut Code) {
        if self.has_frame_pointer {
            encode::push(code, RBP);
            code.set_state(UnwindState { offset: 16, saved: RBP.bit(), ..code.state() });
            binary(code, forms::MOV_LOAD, Ty::I64, RBP, RSP);
            code.set_state(UnwindState { base: RBP, ..code.state() });
        }
        for &reg in &self.pushed {
            encode::push(code, reg);
            moved(code, 8);
        }
        let mut rest = self.allocated;
        if let Some(page) = self.probe_size.filter(|&page| rest >= page) {
            probe(code, page, rest / page);
            rest %= page;
        }
        match rest {
            0 => {}
            8 => encode::push(code, RAX),
            _ => encode::with_immediate(code, forms::SUB, Ty::I64, RSP.into(), rest as i32),
        }
        // The registers still have their values up to here, so one row can describe them all.
        code.set_state(self.state);
    }

    pub fn epilogue(&self, code: &mut Code, site: &Site<'_>) {
        if code.state() == TARGET.at_entry {
            return;
        }
        match self.allocated {
            0 if !self.has_dynamic_alloca => {}
            8 if !self.has_dynamic_alloca && !site.operands.contains(&Location::Reg(RCX)) => encode::pop(code, RCX),
            _ if self.has_frame_pointer && (self.has_dynamic_alloca || self.allocated > 127) => {
                binary(code, forms::LEA, Ty::I64, RSP, Mem::at(RBP, -8 * self.pushed.len() as i32));
            }
            size => encode::with_immediate(code, forms::ADD, Ty::I64, RSP.into(), size as i32),
        }
        moved(code, -(self.allocated as i32));
        // What was popped stays readable in the red zone, so the rules for the registers still hold.
        for &reg in self.pushed.iter().rev() {
            encode::pop(code, reg);
            moved(code, -8);
        }
        if self.has_frame_pointer {
            encode::pop(code, RBP);
            code.set_state(UnwindState { base: RSP, offset: 8, ..code.state() });
        }
    }
}

/// Notes that the stack has grown.
fn moved(code: &mut Code, distance: i32) {
    let state = code.state();
    if state.base == RSP {
        code.set_state(UnwindState { offset: state.offset.wrapping_add_signed(distance), ..state });
    }
}

fn probe(code: &mut Code, page: u32, count: u32) {
    let step = |code: &mut Code| {
        encode::with_immediate(code, forms::SUB, Ty::I64, RSP.into(), page as i32);
        moved(code, page as i32);
        binary(code, forms::MOV_STORE, Ty::I32, RAX, Mem::at(RSP, 0));
    };
    if count <= MAX_UNROLLED_PROBES {
        for _ in 0..count {
            step(code);
        }
        return;
    }
    let before = code.state();
    let after = UnwindState { offset: before.offset + page * count, ..before };
    binary(code, forms::LEA, Ty::I64, R11, Mem::at(RSP, -((page * count) as i32)));
    if before.base == RSP {
        code.set_state(UnwindState { base: R11, ..after });
    }
    let start = code.bytes.len();
    code.next.is_glued = true;
    step(code);
    binary(code, &forms::CMP.load, Ty::I64, RSP, R11);
    let length = code.bytes.len() + 2 - start;
    encode::short_jump(code, cc::NE, -(length as i8));
    code.next.is_glued = false;
    code.set_state(if before.base == RSP { after } else { before });
}
