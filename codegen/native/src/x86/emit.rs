//! Encodes the selected operations, now that each operand has its place.

use super::emit_conditions::Flags;
use super::encode::{self, Arg, Mem, binary, unary};
use super::forms::{self, Alu, Form};
use super::frame::Frame;
use super::op::{Address, Base, Op, Source};
use super::select::Rules;
use super::{RAX, RBP, RDI, RDX, RSP, TARGET, TEMPORARY, cc};
use crate::elf::SymbolId;
use crate::generate::{Backend, Setting};
use crate::lir::{BlockId, Callee, Function, TlsModel, Ty};
use crate::machine::{Code, Cursor, Emit, Kind, Landing, Location, Reg, Site, Unwinding};
use crate::unit::Unit;
use object::elf;

/// Where a thread's stack protector guard is, from its thread pointer.
const GUARD_OFFSET: i32 = 0x28;

pub struct X86;

impl Backend for X86 {
    type Rules = Rules;
    type Encoder<'a, 'u: 'a> = Encoder<'a, 'u>;

    fn rules(function: &Function, unit: &Unit<'_>) -> Rules {
        Rules::new(function, unit.is_pic)
    }

    fn encoder<'a, 'u>(unit: &'a mut Unit<'u>, function: &'a Function, setting: Setting<'a>) -> Encoder<'a, 'u> {
        let mut code = Code::new(function.blocks.len(), TARGET.at_entry);
        let frame = Frame::new(function, setting, &mut code);
        let flags_at_end = vec![Flags::Unknown; function.blocks.len()];
        Encoder { code, unit, function, frame, flags: Flags::Unknown, flags_at_end }
    }

    fn finish(encoder: Encoder<'_, '_>) -> Code {
        encoder.code
    }
}

pub struct Encoder<'a, 'u> {
    pub code: Code,
    pub unit: &'a mut Unit<'u>,
    pub function: &'a Function,
    pub frame: Frame<'a>,
    pub flags: Flags,
    pub flags_at_end: Vec<Flags>,
}

/// A source with its places filled in.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Arg(Arg),
    Immediate(i32),
}

impl Emit for Encoder<'_, '_> {
    type Op = Op;

    fn code(&mut self) -> &mut Code {
        &mut self.code
    }

    fn start_block(&mut self, has_frame: bool, after: Option<BlockId>) {
        self.flags = after.map_or(Flags::Unknown, |from| self.flags_at_end[from.index()]);
        self.code.set_state(if has_frame { self.frame.state } else { TARGET.at_entry });
    }

    /// A jump through a table is marked as one that need not be checked.
    fn landing(&mut self, landing: Landing) {
        if self.unit.guards_branches && matches!(landing, Landing::Label | Landing::Entry { has_unknown_callers: true })
        {
            self.code.instruction(encode::ENDBR64);
        }
    }

    fn prologue(&mut self) {
        self.flags = Flags::Unknown;
        self.frame.prologue(&mut self.code);
    }

    fn copy(&mut self, to: Location, from: Location, kind: Kind, spare: Option<Reg>) {
        self.move_value(to, from, kind, spare);
    }

    fn swap(&mut self, a: Reg, b: Reg) {
        self.flags = self.flags.after_writing(a).after_writing(b);
        binary(&mut self.code, forms::XCHG, Ty::I64, a, b);
    }

    fn instruction(&mut self, op: Op, site: &Site<'_>) -> Option<u32> {
        let operands = &mut site.cursor();
        match op {
            Op::Branch(test, code) => {
                self.test(test, code, operands);
                self.flags_at_end[site.block.index()] = self.flags;
                return Some(code.into());
            }
            Op::Set(..) | Op::Select(..) | Op::SelectFloat(..) | Op::Carry(..) => self.conditional(op, operands),
            Op::Alu(alu, size, source) => self.alu(alu, size, source, operands),
            _ => {
                let kept = match (op, site.operands.first()) {
                    (Op::Store(..), _) => self.flags,
                    (Op::Lea(..), Some(&Location::Reg(result))) => self.flags.after_writing(result),
                    (Op::Read(form, ..), Some(&Location::Reg(result))) if form.name.starts_with("mov") => {
                        self.flags.after_writing(result)
                    }
                    _ => Flags::Unknown,
                };
                self.plain(op, operands, site);
                self.code.next.is_glued = false;
                self.flags = kept;
            }
        }
        None
    }
}

impl Encoder<'_, '_> {
    pub fn memory(&self, Address { base, scale, displacement }: Address, operands: &mut Cursor<'_>) -> Mem {
        let mut mem = match base {
            Base::None => Mem { displacement, ..Mem::default() },
            Base::Register => Mem::at(operands.reg(), displacement),
            Base::Frame(area) => self.frame.address(area, displacement),
            Base::Symbol(symbol) if scale.is_none() => Mem::relative(symbol, elf::R_X86_64_PC32, displacement),
            Base::Symbol(symbol) => Mem { symbol: Some((symbol, elf::R_X86_64_32S)), displacement, ..Mem::default() },
            Base::Got(symbol) => Mem::relative(symbol, elf::R_X86_64_GOTPCRELX, 0),
        };
        mem.index = scale.map(|scale| (operands.reg(), scale));
        mem
    }

    pub fn input(&mut self, source: Source, operands: &mut Cursor<'_>) -> Input {
        match source {
            Source::Immediate(number) => Input::Immediate(number),
            _ => Input::Arg(self.arg(source, operands)),
        }
    }

    pub fn arg(&mut self, source: Source, operands: &mut Cursor<'_>) -> Arg {
        match source {
            Source::Memory(address) => self.memory(address, operands).into(),
            _ => self.place(operands.place()),
        }
    }

    /// Takes the result and the tied operand, and copies the one to the other.
    fn tie(&mut self, ty: Ty, operands: &mut Cursor<'_>) -> Reg {
        let result = operands.reg();
        self.load(result, operands.place(), ty);
        result
    }

    fn two_address(&mut self, form: &Form, ty: Ty, size: Ty, (result, tied, right): (Reg, Location, Arg)) {
        // The source has the result's register only if the operation commutes, or it is the tied operand too.
        let right = if right == Arg::Reg(result) {
            self.place(tied)
        } else {
            self.load(result, tied, ty);
            right
        };
        binary(&mut self.code, form, size, result, right);
    }

    fn alu(&mut self, alu: &Alu, size: Ty, source: Source, operands: &mut Cursor<'_>) {
        let result = operands.reg();
        let tied = operands.place();
        let right = self.input(source, operands);
        let sum = match (tied, right) {
            (Location::Reg(base), _) if base == result || alu != forms::ADD => None,
            (Location::Reg(base), Input::Immediate(number)) => Some(Mem::at(base, number)),
            (Location::Reg(base), Input::Arg(Arg::Reg(index))) if index != result => {
                Some(Mem { index: Some((index, 0)), ..Mem::at(base, 0) })
            }
            _ => None,
        };
        if let Some(sum) = sum {
            self.flags = self.flags.after_writing(result);
            return binary(&mut self.code, forms::LEA, size, result, sum);
        }
        match right {
            Input::Arg(right) => self.two_address(&alu.load, size, size, (result, tied, right)),
            Input::Immediate(number) => {
                self.load(result, tied, size);
                self.with_immediate(alu, size, result.into(), number);
            }
        }
        self.flags = Flags::Result(result, size);
    }

    /// The carry flag is left undefined.
    fn with_immediate(&mut self, alu: &Alu, size: Ty, target: Arg, number: i32) {
        match number {
            1 if alu == forms::ADD => unary(&mut self.code, forms::INC, size, target, 0),
            -1 if alu == forms::ADD => unary(&mut self.code, forms::DEC, size, target, 0),
            128 if alu == forms::ADD => encode::with_immediate(&mut self.code, forms::SUB, size, target, -128),
            _ => encode::with_immediate(&mut self.code, alu, size, target, number),
        }
    }

    fn plain(&mut self, op: Op, operands: &mut Cursor<'_>, site: &Site<'_>) {
        match op {
            Op::Copy(ty) => drop(self.tie(ty, operands)),
            Op::Read(form, size, source) => self.plain(Op::ReadWith(form, size, source, 0), operands, site),
            Op::ReadWith(form, size, source, immediate) => {
                let result = operands.reg();
                let source = self.arg(source, operands);
                encode::encode(&mut self.code, form, size, result, source, immediate);
            }
            Op::Convert(form, size, source) => {
                let result = operands.reg();
                let source = self.arg(source, operands);
                // Otherwise it would wait for whatever wrote the register last.
                if source != Arg::Reg(result) && !self.function.is_small {
                    binary(&mut self.code, forms::XORPS, Ty::I32, result, result);
                }
                binary(&mut self.code, form, size, result, source);
            }
            Op::Extract(form, size) => {
                let result = operands.reg();
                binary(&mut self.code, form, size, operands.reg(), result);
            }
            Op::Binary(form, size, source) => {
                let result = operands.reg();
                let tied = operands.place();
                let right = self.arg(source, operands);
                self.two_address(form, form.operand_type(size), size, (result, tied, right));
            }
            Op::Unary(form, size, immediate) => {
                let result = self.tie(form.operand_type(size), operands);
                unary(&mut self.code, form, size, result, immediate);
            }
            Op::Masked(form, mask) => {
                let result = self.tie(Ty::F64, operands);
                let mask = self.literal(&u128::from(mask).to_le_bytes());
                binary(&mut self.code, form, Ty::I32, result, mask);
            }
            Op::Shift(shift, size, count) => self.shift(shift, size, count, operands),
            Op::Bswap(size) => {
                let result = self.tie(size, operands);
                encode::bswap(&mut self.code, size, result);
            }
            Op::Widening(form, size, source) => {
                let source = self.arg(source, operands);
                if form == forms::IDIV {
                    self.code.instruction(if size == Ty::I64 { encode::CQO } else { encode::CDQ });
                } else if form == forms::DIV {
                    binary(&mut self.code, &forms::XOR.load, Ty::I32, RDX, RDX);
                }
                unary(&mut self.code, form, size, source, 0);
            }
            Op::Lea(size, address) => {
                let result = operands.reg();
                let address = self.memory(address, operands);
                binary(&mut self.code, forms::LEA, size, result, address);
            }
            Op::Store(ty, address, source) => {
                let address = self.memory(address, operands);
                match source {
                    Source::Immediate(number) => unary(&mut self.code, forms::MOV_IMM, ty, address, number),
                    _ => self.store(address, operands.reg(), ty),
                }
            }
            Op::Modify(alu, size, address, source, is_atomic) => {
                let address = self.memory(address, operands);
                self.code.bytes.extend(is_atomic.then_some(encode::LOCK));
                match source {
                    Source::Immediate(number) => self.with_immediate(alu, size, address.into(), number),
                    _ => binary(&mut self.code, &alu.store, size, operands.reg(), address),
                }
            }
            Op::Exchange(form, size, address) => {
                let result = self.tie(size, operands);
                self.atomic(form, size, result, self.memory(address, operands));
            }
            Op::CompareExchange(size, address) => {
                let new = operands.reg();
                self.atomic(forms::CMPXCHG, size, new, self.memory(address, operands));
            }
            Op::FetchAnd(alu, size, address) => {
                let new = operands.reg();
                let operand = operands.reg();
                let address = self.memory(address, operands);
                binary(&mut self.code, forms::MOV_LOAD, size, RAX, address);
                self.repeat_while(cc::NE, |this| {
                    binary(&mut this.code, forms::MOV_LOAD, size.max(Ty::I32), new, RAX);
                    binary(&mut this.code, &alu.load, size.max(Ty::I32), new, operand);
                    this.atomic(forms::CMPXCHG, size, new, address);
                });
            }
            Op::Touch(form, address) => {
                let address = self.memory(address, operands);
                unary(&mut self.code, form, Ty::I32, address, 0);
            }
            Op::SetOverflow => unary(&mut self.code, &forms::SET[usize::from(cc::O)], Ty::I32, operands.reg(), 0),
            Op::Blend(..) | Op::Fma(_) | Op::Splat(_) | Op::WordSigns => self.vector_sequence(op, operands),
            _ => self.control(op, operands, site),
        }
    }

    fn shift(&mut self, shift: &forms::Shift, size: Ty, count: Option<u8>, operands: &mut Cursor<'_>) {
        let result = operands.reg();
        let tied = operands.place();
        if let (Location::Reg(source), Some(1), true) = (tied, count, shift == forms::SHL) {
            let double = Mem { index: Some((source, 0)), ..Mem::at(source, 0) };
            return match source == result {
                true => binary(&mut self.code, &forms::ADD.load, size, result, result),
                false => binary(&mut self.code, forms::LEA, size, result, double),
            };
        }
        self.load(result, tied, size);
        let form = match count {
            None => &shift.by_cl,
            Some(1) => &shift.by_one,
            Some(_) => &shift.by_byte,
        };
        unary(&mut self.code, form, size, result, count.unwrap_or(0).into());
    }

    fn atomic(&mut self, form: &Form, size: Ty, reg: Reg, address: Mem) {
        self.code.bytes.extend((form != forms::XCHG).then_some(encode::LOCK));
        binary(&mut self.code, form, size, reg, address);
    }

    /// Encodes a short loop.
    fn repeat_while(&mut self, condition: u8, body: impl FnOnce(&mut Self)) {
        let start = self.code.bytes.len();
        self.code.next.is_glued = true;
        body(self);
        let length = self.code.bytes.len() + 2 - start;
        encode::short_jump(&mut self.code, condition, -(length as i8));
    }

    fn vector_sequence(&mut self, op: Op, operands: &mut Cursor<'_>) {
        const ONE: Ty = Ty::I32;
        match op {
            Op::Blend(ty, predicate) => {
                let result = self.tie(ty, operands);
                let right = self.place(operands.place());
                let code = &mut self.code;
                let compare = if ty == Ty::F32 { forms::CMPSS } else { forms::CMPSD };
                encode::encode(code, compare, ONE, result, right, predicate.into());
                binary(code, forms::MOVAPS, ONE, TEMPORARY, result);
                binary(code, forms::ANDPS, ONE, result, operands.reg());
                binary(code, forms::ANDNPS, ONE, TEMPORARY, operands.reg());
                binary(code, forms::ORPS, ONE, result, TEMPORARY);
            }
            Op::Fma(ty) => {
                let sum = self.tie(ty, operands);
                encode::fused_multiply_add(&mut self.code, ty, sum, operands.reg(), operands.reg());
            }
            Op::Splat(lane) => {
                let code = &mut self.code;
                let result = operands.reg();
                let mut source = operands.reg();
                if lane.is_int() {
                    let (form, size) = if lane == Ty::I64 { (forms::MOVQ_IN, lane) } else { (forms::MOVD_IN, ONE) };
                    binary(code, form, size, result, std::mem::replace(&mut source, result));
                }
                if lane == Ty::I8 {
                    binary(code, forms::PUNPCKLBW, ONE, result, result);
                }
                if lane < Ty::I32 {
                    encode::encode(code, forms::PSHUFLW, ONE, result, result.into(), 0);
                }
                encode::encode(
                    code,
                    forms::PSHUFD,
                    ONE,
                    result,
                    source.into(),
                    if lane.bytes() == 8 { 0x44 } else { 0 },
                );
            }
            _ => {
                let code = &mut self.code;
                let result = operands.reg();
                binary(code, forms::MOVAPS, ONE, TEMPORARY, operands.reg());
                binary(code, forms::PACKSSWB, ONE, TEMPORARY, TEMPORARY);
                binary(code, forms::PMOVMSKB, ONE, result, TEMPORARY);
                binary(code, forms::MOVZX_8, ONE, result, result);
            }
        }
    }

    fn control(&mut self, op: Op, operands: &mut Cursor<'_>, site: &Site<'_>) {
        match op {
            Op::Call(call, source, is_tail) => self.call(call, source, is_tail, operands, site),
            Op::Return => {
                self.frame.epilogue(&mut self.code, site);
                self.code.instruction(encode::RET);
            }
            Op::Table => self.jump_by_table(operands, site),
            Op::Jump(source) => {
                let target = self.arg(source, operands);
                unary(&mut self.code, forms::JMP, Ty::I32, target, 0);
            }
            Op::ThreadLocal(symbol, model) => self.thread_local(operands.reg(), symbol, model),
            Op::Alloca => self.alloca(operands.reg(), operands.reg()),
            Op::StackSave => binary(&mut self.code, forms::MOV_LOAD, Ty::I64, operands.reg(), RSP),
            Op::StackRestore => binary(&mut self.code, forms::MOV_LOAD, Ty::I64, RSP, operands.reg()),
            Op::FrameAddress => binary(&mut self.code, forms::MOV_LOAD, Ty::I64, operands.reg(), RBP),
            Op::ReturnAddress => binary(&mut self.code, forms::MOV_LOAD, Ty::I64, operands.reg(), Mem::at(RBP, 8)),
            Op::Guard(address, checks) => {
                let guard = operands.reg();
                let slot = self.memory(address, operands);
                binary(&mut self.code, forms::MOV_LOAD, Ty::I64, guard, Mem::thread(GUARD_OFFSET));
                binary(&mut self.code, if checks { &forms::SUB.load } else { forms::MOV_STORE }, Ty::I64, guard, slot);
            }
            Op::Bytes(bytes) => self.code.instruction(bytes),
            Op::SanitizerTrap(kind) => {
                self.code.bytes.extend(encode::UD1);
                self.code.instruction(&[kind]);
            }
            _ => unreachable!("{op:?} is encoded elsewhere"),
        }
    }

    fn call(&mut self, call: u32, source: Option<Source>, is_tail: bool, operands: &mut Cursor<'_>, site: &Site<'_>) {
        let call = self.function.calls[call as usize];
        if is_tail {
            self.frame.epilogue(&mut self.code, site);
        } else {
            self.code.next.unwinding = Unwinding::of(self.function, &call, site);
        }
        match (call.callee, source) {
            (Callee::Direct(symbol), _) => {
                encode::to_symbol(&mut self.code, if is_tail { encode::JUMP } else { encode::CALL }, symbol);
            }
            (Callee::Assembly(index), _) => self.code.add_assembly(&self.function.assemblies[index as usize]),
            (Callee::Pointer, source) => {
                let target = self.arg(source.unwrap_or(Source::Operand), operands);
                unary(&mut self.code, if is_tail { forms::JMP } else { forms::CALL }, Ty::I32, target, 0);
            }
        }
        if call.returns_twice {
            self.code.next.is_glued = true;
            self.landing(Landing::Label);
        }
    }

    fn jump_by_table(&mut self, operands: &mut Cursor<'_>, site: &Site<'_>) {
        let table = self.code.add_table(self.unit.object.add_temporary(), self.function, site);
        let [base, target, index] = [(); 3].map(|()| operands.reg());
        let code = &mut self.code;
        binary(code, forms::LEA, Ty::I64, base, Mem::relative(table, elf::R_X86_64_PC32, 0));
        binary(code, forms::MOVSX_32, Ty::I64, target, Mem { index: Some((index, 2)), ..Mem::at(base, 0) });
        binary(code, &forms::ADD.load, Ty::I64, target, base);
        code.bytes.extend(self.unit.guards_branches.then_some(encode::NOTRACK));
        unary(code, forms::JMP, Ty::I32, target, 0);
    }

    fn thread_local(&mut self, result: Reg, symbol: SymbolId, model: TlsModel) {
        if model == TlsModel::Dynamic {
            // The linker rewrites these sixteen bytes as one.
            let (resolver, is_through_got) = self.unit.runtime_function("__tls_get_addr");
            self.code.bytes.push(0x66);
            binary(&mut self.code, forms::LEA, Ty::I64, RDI, Mem::relative(symbol, elf::R_X86_64_TLSGD, 0));
            self.code.next.is_glued = true;
            if is_through_got {
                self.code.bytes.extend([0x66, 0x48]);
                let entry = Mem::relative(resolver, elf::R_X86_64_GOTPCRELX, 0);
                return unary(&mut self.code, forms::CALL, Ty::I32, entry, 0);
            }
            self.code.bytes.extend([0x66, 0x66, 0x48]);
            return encode::to_symbol(&mut self.code, encode::CALL, resolver);
        }
        binary(&mut self.code, forms::MOV_LOAD, Ty::I64, result, Mem::thread(0));
        if model == TlsModel::InitialExec {
            binary(&mut self.code, &forms::ADD.load, Ty::I64, result, Mem::relative(symbol, elf::R_X86_64_GOTTPOFF, 0));
        } else {
            let address = Mem { symbol: Some((symbol, elf::R_X86_64_TPOFF32)), ..Mem::at(result, 0) };
            binary(&mut self.code, forms::LEA, Ty::I64, result, address);
        }
    }

    fn alloca(&mut self, result: Reg, size: Reg) {
        match self.frame.probe_size {
            None => binary(&mut self.code, &forms::SUB.load, Ty::I64, RSP, size),
            Some(page) => {
                binary(&mut self.code, forms::MOV_LOAD, Ty::I64, result, RSP);
                binary(&mut self.code, &forms::SUB.load, Ty::I64, result, size);
                self.repeat_while(cc::A, |this| {
                    binary(&mut this.code, forms::TEST, Ty::I32, RAX, Mem::at(RSP, 0));
                    encode::with_immediate(&mut this.code, forms::SUB, Ty::I64, RSP.into(), page as i32);
                    binary(&mut this.code, &forms::CMP.load, Ty::I64, RSP, result);
                });
                binary(&mut self.code, forms::MOV_LOAD, Ty::I64, RSP, result);
                binary(&mut self.code, forms::TEST, Ty::I32, RAX, Mem::at(RSP, 0));
            }
        }
        let above_arguments = Mem::at(RSP, self.function.outgoing_size.next_multiple_of(16) as i32);
        binary(&mut self.code, forms::LEA, Ty::I64, result, above_arguments);
    }
}
