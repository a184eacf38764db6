//! A function's own side of the calling convention: its parameters, its result and its variable arguments.

use super::abi::{Attributes, Extension, Passing, Place, Used};
use super::{Intrinsic, Result, Scalar, Translator, one};
use crate::lir::{Area, Cond, Edge, Exit, Op, Order, Risk, Ty, Value, Values};
use crate::machine::Reg;
use ingot_bitcode::ir;
use ingot_codegen::Obstacle;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Frame {
    /// The bytes of its slots so far.
    pub size: u64,
    /// The slot that holds the address of each dynamic object.
    pub address_slots: FxHashMap<Value, Value>,
    result: Passing,
    /// To be returned, if the result is in memory.
    result_address: Option<Value>,
    /// What the named parameters take, and where the other registers are saved.
    variadic: Option<(Used, Value)>,
}

impl Translator<'_, '_> {
    pub(super) fn enter(&mut self) -> Result<()> {
        let convention = self.unit.target.convention;
        let (result, parameters, is_variadic) = self.context.signature(self.global.value_type).ok_or(Obstacle::Type)?;
        let attributes = Attributes(self.context, [self.global.attributes; 2]);
        let signature = convention.assign(self.layout, attributes, result, parameters.iter().copied());
        let signature = signature.ok_or(Obstacle::Convention)?;
        let received: Vec<Values> = signature.arguments.iter().map(|passing| self.receive(passing, true)).collect();
        if is_variadic && self.body.inst_ids().any(|id| self.intrinsic_of(id) == Some(Intrinsic::VaStart)) {
            self.save_variable_arguments(signature.used);
        }
        for (passing, received) in signature.arguments.iter().zip(received) {
            let parts = self.unpack(passing, &received);
            if passing.is_result_address && convention.result_address.is_none() {
                self.frame.result_address = Some(parts[0]);
            }
            self.arguments.push(parts);
        }
        self.frame.result = signature.result;
        Ok(())
    }

    /// Takes the parts that are in registers. Nothing may come between this and the call or the entry.
    pub(super) fn receive(&mut self, passing: &Passing, is_extended: bool) -> Values {
        let parts = passing.leaves.iter().flat_map(|&(scalar, _)| scalar.parts().map(move |ty| (scalar, ty)));
        let mut received = Values::new();
        for ((scalar, mut ty), place) in parts.zip(&passing.places) {
            let &Place::Register(reg) = place else { continue };
            let is_zero_extended = passing.extension == Extension::Zero && scalar.bits() < 32;
            if is_zero_extended && is_extended {
                ty = Ty::I32;
            }
            let value = self.b.add(Op::Receive(reg), ty, &[]);
            if is_zero_extended && (is_extended || scalar.bits() == 1) {
                self.b[value].bits = scalar.bits() as u8;
            }
            received.push(value);
        }
        received
    }

    /// Makes a value of what [`Self::receive`] gave and what is on the stack.
    pub(super) fn unpack(&mut self, passing: &Passing, received: &[Value]) -> Values {
        let mut received = received.iter().copied();
        let mut position = 0;
        let mut all = Values::new();
        for &(scalar, _) in &passing.leaves {
            if let Place::Stack(offset) = passing.places[position] {
                let address = self.b.floating(Op::Frame(Area::Incoming, offset as i32), Ty::I64);
                if passing.copied.is_some() {
                    self.b.exposes_arguments = true;
                    return one(address);
                }
                all.extend(self.load_scalar(scalar, address, Order::Plain));
            } else {
                let parts = scalar.parts().zip(&mut received).map(|(ty, part)| self.b.reinterpret(part, ty)).collect();
                all.extend(if let Scalar::Int(bits) = scalar { self.normalize(bits, parts) } else { parts });
            }
            position += scalar.parts().count();
        }
        all
    }

    /// Writes the parts that go on the stack, and lists the others. An extension goes up to `extended`.
    pub(super) fn pack(&mut self, passing: &Passing, parts: &[Value], extended: Ty, passed: &mut Vec<(Reg, Value)>) {
        let mut position = 0;
        for &(mut scalar, _) in &passing.leaves {
            let count = scalar.parts().count();
            let mut own = Values::from_slice(&parts[position..position + count]);
            if let Scalar::Int(bits) = scalar
                && passing.extension != Extension::None
            {
                let wide = bits.next_power_of_two().max(extended.bits());
                own = self.resize(&own, bits, wide, passing.extension == Extension::Sign);
                scalar = Scalar::Int(wide);
            }
            for (index, place) in passing.places[position..position + count].iter().enumerate() {
                match *place {
                    Place::Register(reg) => passed.push((reg, own[index])),
                    Place::Stack(offset) if index == 0 => {
                        let address = self.b.floating(Op::Frame(Area::Outgoing, offset as i32), Ty::I64);
                        self.store_scalar(scalar, address, Order::Relaxed, &own);
                    }
                    Place::Stack(_) => {}
                }
            }
            position += count;
        }
    }

    pub(super) fn pass(&mut self, passed: &[(Reg, Value)]) {
        for &(reg, value) in passed {
            self.b.add(Op::Pass(reg), Ty::Void, &[value]);
        }
    }

    pub(super) fn leave(&mut self, result: Option<ir::Value>) -> Result<()> {
        let convention = self.unit.target.convention;
        let mut passed = Vec::new();
        if let Some(result) = result {
            let parts = self.operand(result)?;
            let passing = std::mem::take(&mut self.frame.result);
            self.pack(&passing, &parts, if convention.extends_results { Ty::I32 } else { Ty::I8 }, &mut passed);
            self.frame.result = passing;
        }
        passed.extend(self.frame.result_address.map(|address| (convention.int_results[0], address)));
        self.pass(&passed);
        self.b.end(Exit::Return, Value::NONE, []);
        Ok(())
    }

    /// Saves the integer registers, and after them the floating-point ones in 16 bytes each.
    fn save_variable_arguments(&mut self, used: Used) {
        let convention = self.unit.target.convention;
        let floats_start = 8 * convention.int_arguments.len() as u32;
        let area = self.b.add_slot(floats_start + 16 * convention.float_arguments.len() as u32, 16, Risk::None);
        let mut receive = |registers: &[Reg], skipped: usize, ty: Ty, start: u32| -> Vec<(u32, Value)> {
            let rest = (0..).zip(registers).skip(skipped);
            rest.map(|(index, &reg)| (start + index * ty.bytes(), self.b.add(Op::Receive(reg), ty, &[]))).collect()
        };
        let ints = receive(convention.int_arguments, used.ints, Ty::I64, 0);
        let floats = receive(convention.float_arguments, used.floats, Ty::V128, floats_start);
        let count = convention.float_count.map(|reg| self.b.add(Op::Receive(reg), Ty::I8, &[]));
        for (offset, value) in ints {
            self.b.store(area, offset, value);
        }
        let saved = self.b.add_block();
        if let Some(count) = count {
            let saving = self.b.add_block();
            let has_floats = self.b.compare_with(Cond::Ne, count, 0);
            self.b.branch(has_floats, Edge::to(saving), Edge::to(saved));
            self.b.block = saving;
        }
        for (offset, value) in floats {
            self.b.store(area, offset, value);
        }
        self.b.jump(Edge::to(saved));
        self.b.block = saved;
        self.b.exposes_arguments = true;
        self.frame.variadic = Some((used, area));
    }

    pub(super) fn start_variable_arguments(&mut self, list: Value) -> Result<()> {
        let (used, area) = self.frame.variadic.ok_or(Obstacle::Intrinsic)?;
        let stack = self.b.floating(Op::Frame(Area::Incoming, used.stack as i32), Ty::I64);
        (self.unit.target.start_list)(&mut self.b, list, stack, area, [used.ints as i64, used.floats as i64]);
        Ok(())
    }
}
