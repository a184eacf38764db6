//! Encodes the selected operations, now that each operand has its place.

use super::encode::{self, Access, Index, Word, add_offset, put, with_distance};
use super::frame::{Frame, repeat_while, touch};
use super::op::{Address, Op, Test};
use super::select::Rules;
use super::{CARRIER, FLOAT_SCRATCH, FP, LR, SCRATCH, SP, TARGET, X, ZERO, cc, forms};
use crate::elf::SymbolId;
use crate::generate::{Backend, Setting};
use crate::lir::{self, BlockId, Callee, Function, TlsModel, Ty, Value};
use crate::machine::{Code, Cursor, Emit, Kind, Landing, Location, Reg, Site, Unwinding};
use crate::unit::Unit;
use object::elf::*;
use smallvec::SmallVec;

pub struct AArch64;

impl Backend for AArch64 {
    type Rules = Rules;
    type Encoder<'a, 'u: 'a> = Encoder<'a, 'u>;

    fn rules(_: &Function, _: &Unit<'_>) -> Rules {
        Rules
    }

    fn encoder<'a, 'u>(unit: &'a mut Unit<'u>, function: &'a Function, setting: Setting<'a>) -> Encoder<'a, 'u> {
        let mut code = Code::new(function.blocks.len(), TARGET.at_entry);
        let has_landings = setting.traits.has_landings || unit.guards_branches;
        let frame = Frame::new(function, setting, &mut code);
        Encoder { code, unit, function, frame, has_landings }
    }

    fn finish(encoder: Encoder<'_, '_>) -> Code {
        encoder.code
    }
}

pub struct Encoder<'a, 'u> {
    code: Code,
    unit: &'a mut Unit<'u>,
    function: &'a Function,
    frame: Frame<'a>,
    has_landings: bool,
}

fn registers(word: Word, operands: &mut Cursor<'_>) -> SmallVec<[Reg; 4]> {
    word.fields.iter().map(|_| operands.reg()).collect()
}

impl Emit for Encoder<'_, '_> {
    type Op = Op;

    fn code(&mut self) -> &mut Code {
        &mut self.code
    }

    fn start_block(&mut self, has_frame: bool, _: Option<BlockId>) {
        self.code.set_state(if has_frame { self.frame.state } else { TARGET.at_entry });
    }

    /// A linker's thunk reaches any function through a register.
    fn landing(&mut self, landing: Landing) {
        if self.has_landings {
            let form = if matches!(landing, Landing::Entry { .. }) { forms::BTI_C } else { forms::BTI_J };
            form.plain().put(&mut self.code, &[]);
        }
    }

    fn prologue(&mut self) {
        self.frame.prologue(&mut self.code);
    }

    fn copy(&mut self, to: Location, from: Location, kind: Kind, _: Option<Reg>) {
        let ty = kind.ty();
        let spill = match to {
            Location::Reg(to) => return self.load(to, from, ty),
            Location::Spill(spill) => spill,
            Location::Constant(_) => unreachable!("a constant is never written"),
        };
        let carrier = match from {
            Location::Reg(from) => from,
            _ if kind.is_float() => FLOAT_SCRATCH,
            _ => CARRIER,
        };
        self.load(carrier, from, ty);
        let (base, offset) = self.frame.spill(spill);
        Access::store(carrier.holding(ty)).at(&mut self.code, carrier, base, offset);
    }

    fn swap(&mut self, a: Reg, b: Reg) {
        for pair in [[SCRATCH, a], [a, b], [b, SCRATCH]] {
            forms::MOV.of(Ty::I64).put(&mut self.code, &pair);
        }
    }

    fn instruction(&mut self, op: Op, site: &Site<'_>) -> Option<u32> {
        let operands = &mut site.cursor();
        let code = &mut self.code;
        match op {
            Op::Plain(word) => word.put(code, &registers(word, operands)),
            Op::Copy(ty) => self.load(operands.reg(), operands.place(), ty),
            Op::Access(access, address, has_register) => {
                let reg = if has_register { operands.reg() } else { ZERO };
                self.access(access, reg, address, operands);
            }
            Op::Prefetch(address, kind) => self.access(Access::prefetch(), Reg(kind), address, operands),
            Op::Flagged(test, word, zeros) => {
                let mut all = vec![operands.reg()];
                self.test(test, operands);
                all.extend(
                    (1..word.fields.len()).map(|at| if zeros >> (at - 1) & 1 != 0 { ZERO } else { operands.reg() }),
                );
                word.put(&mut self.code, &all);
            }
            Op::SelectVector(test, condition) => {
                let result = operands.reg();
                self.test(test, operands);
                self.load(result, operands.place(), Ty::V128);
                put(&mut self.code, with_distance(Some(forms::B_COND.word | condition ^ 1), 8));
                self.code.next.is_glued = true;
                self.load(result, operands.place(), Ty::V128);
            }
            Op::Branch(test, condition) => {
                self.test(test, operands);
                return Some(forms::B_COND.word | condition);
            }
            Op::BranchOn(word) => return Some(word.filled(&[operands.reg()])),
            Op::SignBits(lane) => self.sign_bits(operands.reg(), operands.reg(), lane),
            Op::Modify(..) | Op::CompareExchange(..) => self.atomic(op, operands),
            Op::Call(call, is_tail) => self.call(call, is_tail, site),
            Op::Return => {
                self.frame.epilogue(code);
                forms::RET.plain().put(code, &[]);
            }
            Op::Table => self.jump_by_table(operands.reg(), site),
            Op::ThreadLocal(symbol, model) => self.thread_local(operands.reg(), symbol, model),
            Op::Alloca => self.alloca(operands.reg(), operands.reg()),
            Op::StackSave => add_offset(code, operands.reg(), SP, 0),
            Op::StackRestore => add_offset(code, SP, operands.reg(), 0),
            Op::FrameAddress => add_offset(code, operands.reg(), FP, 0),
            Op::ReturnAddress => {
                Access::load(Ty::I64).at(code, LR, FP, 8);
                forms::XPACLRI.plain().put(code, &[]);
                forms::MOV.of(Ty::I64).put(code, &[operands.reg(), LR]);
            }
            Op::Guard => {
                let result = operands.reg();
                let (symbol, _) = self.unit.runtime_function("__stack_chk_guard");
                self.load_from_page(result, symbol, R_AARCH64_ADR_GOT_PAGE, R_AARCH64_LD64_GOT_LO12_NC);
                Access::load(Ty::I64).at(&mut self.code, result, result, 0);
            }
        }
        self.code.next.is_glued = false;
        None
    }
}

impl Encoder<'_, '_> {
    fn test(&mut self, Test(first, second): Test, operands: &mut Cursor<'_>) {
        let registers = registers(first, operands);
        for word in [first].into_iter().chain(second) {
            word.put(&mut self.code, &registers);
        }
    }

    fn access(&mut self, access: Access, reg: Reg, address: Address, operands: &mut Cursor<'_>) {
        let (base, offset) = match address {
            Address::Frame(area, offset) => self.frame.address(area, offset),
            Address::Offset(offset) => (operands.reg(), offset.into()),
            Address::Indexed(kind, is_scaled) => {
                return access.indexed(&mut self.code, reg, operands.reg(), operands.reg(), kind, is_scaled);
            }
        };
        access.at(&mut self.code, reg, base, offset);
    }

    /// It leaves the flags alone.
    fn load(&mut self, to: Reg, from: Location, ty: Ty) {
        let code = &mut self.code;
        match from {
            Location::Reg(from) => match (to.is_float(), from.is_float()) {
                _ if to == from => {}
                (true, true) if ty == Ty::V128 => forms::VECTOR_ORR.plain().put(code, &[to, from, from]),
                (true, true) => forms::FMOV.of(Ty::F64).put(code, &[to, from]),
                (true, false) => forms::FMOV_IN.of(Ty::I64).put(code, &[to, from]),
                (false, true) => forms::FMOV_OUT.of(Ty::I64).put(code, &[to, from]),
                (false, false) => forms::MOV.of(ty).put(code, &[to, from]),
            },
            Location::Spill(spill) => {
                let (base, offset) = self.frame.spill(spill);
                Access::load(to.holding(ty)).at(code, to, base, offset);
            }
            Location::Constant(value) => self.make(to, value),
        }
    }

    fn make(&mut self, to: Reg, value: Value) {
        let node = self.function[value];
        let number = self.function.as_constant(value).map(|number| node.ty.unsigned(number).into());
        match (node.op, number.or(self.function.as_vector(value))) {
            (_, Some(0)) if to.is_float() => forms::VECTOR_ZERO.plain().put(&mut self.code, &[to]),
            (_, Some(bits)) if to.is_float() => {
                let literal = self.unit.literal(&u128::to_le_bytes(bits)[..node.ty.bytes() as usize]);
                let kinds = [R_AARCH64_LDST32_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC, R_AARCH64_LDST128_ABS_LO12_NC];
                self.page(SCRATCH, R_AARCH64_ADR_PREL_PG_HI21, literal, 0);
                self.code.fix_up(kinds[node.ty.bytes() as usize / 8], literal, 0);
                Access::load(node.ty).at(&mut self.code, to, SCRATCH, 0);
            }
            (lir::Op::Const(number), _) => encode::load_number(&mut self.code, to, node.ty, number),
            (lir::Op::Symbol(symbol, offset), _) => self.address_of(to, symbol, offset),
            (lir::Op::Got(symbol), _) => {
                self.load_from_page(to, symbol, R_AARCH64_ADR_GOT_PAGE, R_AARCH64_LD64_GOT_LO12_NC)
            }
            (lir::Op::Frame(area, offset), _) => {
                let (base, offset) = self.frame.address(area, offset);
                add_offset(&mut self.code, to, base, offset);
            }
            _ => {}
        }
    }

    fn page(&mut self, to: Reg, kind: u32, symbol: SymbolId, offset: i32) {
        self.code.fix_up(kind, symbol, offset);
        forms::ADRP.plain().put(&mut self.code, &[to]);
    }

    /// A linker may rewrite two such instructions together, so no other path may join between them.
    fn glued(&mut self, kind: u32, symbol: SymbolId, offset: i32, encode: impl FnOnce(&mut Code)) {
        self.code.next.is_glued = true;
        self.code.fix_up(kind, symbol, offset);
        encode(&mut self.code);
        self.code.next.is_glued = false;
    }

    fn address_of(&mut self, to: Reg, symbol: SymbolId, offset: i32) {
        self.page(to, R_AARCH64_ADR_PREL_PG_HI21, symbol, offset);
        self.glued(R_AARCH64_ADD_ABS_LO12_NC, symbol, offset, |code| add_offset(code, to, to, 0));
    }

    fn load_from_page(&mut self, to: Reg, symbol: SymbolId, page: u32, rest: u32) {
        self.page(to, page, symbol, 0);
        self.glued(rest, symbol, 0, |code| Access::load(Ty::I64).at(code, to, to, 0));
    }

    /// Each step adds the bits of the upper half of a wider lane to those of the lower.
    fn sign_bits(&mut self, result: Reg, vector: Reg, lane: Ty) {
        let code = &mut self.code;
        forms::VECTOR_USHR.plain().lane_shift(lane, 1 - lane.bits() as i32).put(code, &[FLOAT_SCRATCH, vector]);
        let mut gathered = 1;
        for wider in [Ty::I16, Ty::I32, Ty::I64].into_iter().filter(|&wider| wider > lane) {
            forms::VECTOR_USRA
                .plain()
                .lane_shift(wider, gathered - wider.bits() as i32 / 2)
                .put(code, &[FLOAT_SCRATCH; 2]);
            gathered *= 2;
        }
        forms::UMOV.plain().put(code, &[result, FLOAT_SCRATCH]);
        forms::UMOV.plain().element(Ty::I8, 8).put(code, &[SCRATCH, FLOAT_SCRATCH]);
        forms::ORR.plain().shifted(0, gathered as u32).put(code, &[result, result, SCRATCH]);
    }

    fn atomic(&mut self, op: Op, operands: &mut Cursor<'_>) {
        let [old, address, value] = [(); 3].map(|()| operands.reg());
        let has_failed = encode::invert(forms::CBZ.plain().filled(&[SCRATCH]));
        repeat_while(&mut self.code, has_failed, |code| match op {
            Op::Modify(load, operation, store) => {
                load.put(code, &[old, address]);
                if let Some(operation) = operation {
                    operation.put(code, &[CARRIER, old, value]);
                }
                store.put(code, &[SCRATCH, if operation.is_some() { CARRIER } else { value }, address]);
            }
            Op::CompareExchange(load, compare, store) => {
                load.put(code, &[old, address]);
                compare.put(code, &[old, value]);
                put(code, with_distance(Some(forms::B_COND.word | cc::NE), 12));
                store.put(code, &[SCRATCH, operands.reg(), address]);
            }
            _ => unreachable!("{op:?} is not atomic"),
        });
    }

    fn call(&mut self, call: u32, is_tail: bool, site: &Site<'_>) {
        let call = self.function.calls[call as usize];
        let code = &mut self.code;
        if is_tail {
            self.frame.epilogue(code);
        } else {
            code.next.unwinding = Unwinding::of(self.function, &call, site);
        }
        match call.callee {
            Callee::Direct(symbol) => {
                code.fix_up(if is_tail { R_AARCH64_JUMP26 } else { R_AARCH64_CALL26 }, symbol, 0);
                if is_tail { forms::B } else { forms::BL }.plain().put(code, &[]);
            }
            Callee::Assembly(index) => code.add_assembly(&self.function.assemblies[index as usize]),
            Callee::Pointer => if is_tail { forms::BR } else { forms::BLR }.plain().put(code, &[site.cursor().reg()]),
        }
        if call.returns_twice {
            self.code.next.is_glued = true;
            self.landing(Landing::Label);
        }
    }

    fn jump_by_table(&mut self, index: Reg, site: &Site<'_>) {
        let table = self.code.add_table(self.unit.object.add_temporary(), self.function, site);
        self.address_of(SCRATCH, table, 0);
        let code = &mut self.code;
        Access::load_signed(Ty::I32, Ty::I64).indexed(code, CARRIER, SCRATCH, index, Index::Whole, true);
        forms::ADD.of(Ty::I64).put(code, &[CARRIER, CARRIER, SCRATCH]);
        forms::BR.plain().put(code, &[CARRIER]);
    }

    fn thread_local(&mut self, result: Reg, symbol: SymbolId, model: TlsModel) {
        match model {
            TlsModel::LocalExec => {
                forms::THREAD.plain().put(&mut self.code, &[result]);
                self.code.fix_up(R_AARCH64_TLSLE_ADD_TPREL_HI12, symbol, 0);
                forms::ADD_IMM.of(Ty::I64).with(1 << 22).put(&mut self.code, &[result, result]);
                self.code.fix_up(R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, symbol, 0);
                return add_offset(&mut self.code, result, result, 0);
            }
            TlsModel::InitialExec => {
                self.load_from_page(
                    result,
                    symbol,
                    R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
                    R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
                );
            }
            TlsModel::Dynamic => {
                self.page(X[0], R_AARCH64_TLSDESC_ADR_PAGE21, symbol, 0);
                self.glued(R_AARCH64_TLSDESC_LD64_LO12, symbol, 0, |code| {
                    Access::load(Ty::I64).at(code, X[1], X[0], 0)
                });
                self.glued(R_AARCH64_TLSDESC_ADD_LO12, symbol, 0, |code| add_offset(code, X[0], X[0], 0));
                self.glued(R_AARCH64_TLSDESC_CALL, symbol, 0, |code| forms::BLR.plain().put(code, &[X[1]]));
            }
        }
        forms::THREAD.plain().put(&mut self.code, &[SCRATCH]);
        forms::ADD.of(Ty::I64).put(&mut self.code, &[result, result, SCRATCH]);
    }

    fn alloca(&mut self, result: Reg, size: Reg) {
        let code = &mut self.code;
        match self.frame.probe_size {
            None => forms::SUB_SP.plain().put(code, &[SP, SP, size]),
            Some(page) => {
                forms::SUB_SP.plain().put(code, &[CARRIER, SP, size]);
                repeat_while(code, forms::B_COND.word | cc::HI, |code| {
                    touch(code);
                    add_offset(code, SP, SP, -i64::from(page));
                    forms::CMP_SP.plain().put(code, &[SP, CARRIER]);
                });
                add_offset(code, SP, CARRIER, 0);
                touch(code);
            }
        }
        add_offset(code, result, SP, self.function.outgoing_size.next_multiple_of(16).into());
    }
}
