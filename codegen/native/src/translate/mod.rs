//! Translates one function from the IR into LIR.
//!
//! Blocks keep their numbers, and are visited in reverse postorder, so that each operand is known before its use. A
//! value becomes one node for each part of each of its [scalars](Scalar). Whatever LIR cannot say is an [`Obstacle`].

mod abi;
mod atomics;
mod bits;
mod calls;
mod casts;
mod constants;
mod control;
mod debug;
mod entry;
mod floats;
mod integers;
mod intrinsic_table;
mod intrinsics;
mod memory;
mod types;
mod vectors;

pub use abi::{Attributes, Convention};
pub use atomics::{check as check_atomic, is_known as is_known_atomic};
pub use calls::call_runtime;
pub use intrinsic_table::{IntOp, Intrinsic};
pub use types::{Scalar, leaves};

use crate::elf::ExceptionTable;
use crate::lir::{BlockId, Builder, Function, Op, Ty, Value, Values};
use crate::target::Features;
use crate::unit::Unit;
use ingot_bitcode::analysis::{Adjacency, Cfg};
use ingot_bitcode::ir::{self, Body, Context, DataLayout, Global, GlobalId, InstId, TypeId};
use ingot_codegen::Obstacle;
use rustc_hash::FxHashMap;

type Result<T> = std::result::Result<T, Obstacle>;

struct Translator<'a, 'u> {
    b: Builder<'a>,
    unit: &'a mut Unit<'u>,
    context: &'u Context,
    layout: &'u DataLayout,
    id: GlobalId,
    global: &'a Global,
    body: &'a Body,
    features: Features,
    results: Vec<Values>,
    arguments: Vec<Values>,
    /// For each block, what its edges give to phis, in the order of the targets and their phis.
    phi_inputs: Adjacency<(BlockId, InstId, ir::Value)>,
    frame: entry::Frame,
    exceptions: ExceptionTable,
    /// The lanes of the vectors that were built from scalars, by lane type.
    known_lanes: FxHashMap<(Value, Ty), Values>,
}

pub fn translate(
    unit: &mut Unit<'_>,
    id: GlobalId,
    global: &Global,
    features: Features,
    function: &mut Function,
) -> Result<ExceptionTable> {
    let body = global.body().ok_or(Obstacle::Instruction)?;
    let cfg = Cfg::new(body);
    function.blocks.resize(body.blocks.len(), Default::default());
    function.nodes.reserve(body.inst_capacity() * 3 / 2);
    let mut translator = Translator {
        b: Builder::new(function, BlockId::ENTRY),
        context: unit.context,
        layout: unit.layout,
        unit,
        id,
        global,
        body,
        features,
        results: vec![Values::new(); body.inst_capacity()],
        arguments: Vec::new(),
        phi_inputs: control::phi_inputs(body, &cfg),
        frame: entry::Frame::default(),
        exceptions: ExceptionTable::default(),
        known_lanes: FxHashMap::default(),
    };
    for &block in &cfg.order {
        translator.add_params(block)?;
    }
    translator.enter()?;
    for &block in &cfg.order {
        if block != BlockId::ENTRY {
            translator.b.block = block;
        }
        for &inst in &body[block].insts {
            translator.b.location = body[inst].location;
            translator.instruction(block, inst)?;
        }
    }
    Ok(translator.exceptions)
}

fn one(value: Value) -> Values {
    Values::from_slice(&[value])
}

impl Translator<'_, '_> {
    fn instruction(&mut self, block: BlockId, id: InstId) -> Result<()> {
        use ir::Op::*;
        let inst = &self.body[id];
        let operands = self.body.operands(id);
        let result = match inst.op {
            Phi(_) | LandingPad { .. } => return Ok(()),
            Debug(record) => {
                self.debug_record(id, record);
                return Ok(());
            }
            Ret | Br | Switch | IndirectBr | Resume | Unreachable => return self.terminator(block, id),
            Call(_) => self.call(id)?,
            Invoke(_) => return self.invoke(block, id),
            Binary(op, flags) => {
                let left = self.operand(operands[0])?;
                let right = self.operand(operands[1])?;
                self.binary(op, flags, self.scalar(inst.ty)?, &left, &right)
            }
            FNeg(_) => {
                let value = self.operand(operands[0])?;
                self.negate_float(self.scalar(inst.ty)?, value[0])
            }
            Cast(op, flags) => {
                let value = self.operand(operands[0])?;
                self.cast(op, flags, self.scalar_of(operands[0])?, self.scalar(inst.ty)?, &value)?
            }
            Compare(predicate, _) if let Some(flag) = self.test_population(predicate, operands)? => one(flag),
            Compare(predicate, _) => {
                let left = self.operand(operands[0])?;
                let right = self.operand(operands[1])?;
                one(self.compare(predicate, self.scalar_of(operands[0])?, &left, &right))
            }
            Select(_) => {
                let flag = self.single(operands[0])?;
                let yes = self.operand(operands[1])?;
                let no = self.operand(operands[2])?;
                match self.scalar_of(operands[0])? {
                    Scalar::Mask(_) => one(self.blend(self.scalar(inst.ty)?, flag, yes[0], no[0])),
                    _ => self.select(flag, &yes, &no),
                }
            }
            Freeze => self.operand(operands[0])?.iter().map(|&part| self.b.unary(Op::Freeze, part)).collect(),
            Gep { source, .. } => one(self.address(source, operands)?),
            ExtractElement | InsertElement | Shuffle => self.lane_instruction(inst.op, inst.ty, operands)?,
            ExtractValue => {
                let range = self.member_range(operands[0], &operands[1..])?;
                self.operand(operands[0])?[range].into()
            }
            InsertValue => {
                let range = self.member_range(operands[0], &operands[2..])?;
                let mut parts = self.operand(operands[0])?;
                parts[range].copy_from_slice(&self.operand(operands[1])?);
                parts
            }
            Alloca { element, align, .. } => one(self.alloca(block, element, align, operands[0])?),
            Load(access) => self.load(inst.ty, access, operands[0])?,
            Store(access) => return self.store(access, operands[0], operands[1]),
            CmpXchg { access, failure, .. } => self.compare_exchange(access, failure, operands)?,
            AtomicRmw(op, access) => self.read_modify_write(op, access, operands)?,
            Fence(ordering, scope) => {
                self.fence(ordering, scope);
                return Ok(());
            }
            CallBr(_) | CleanupRet | CatchRet | CatchSwitch { .. } | CatchPad | CleanupPad | VaArg => {
                return Err(Obstacle::Instruction);
            }
        };
        self.note_strict_sum(id, &result);
        self.results[id.index()] = result;
        Ok(())
    }

    fn operand(&mut self, value: ir::Value) -> Result<Values> {
        match value {
            ir::Value::Inst(id) => Ok(Values::from_slice(&self.results[id.index()])),
            ir::Value::Argument(index) => Ok(Values::from_slice(&self.arguments[index as usize])),
            ir::Value::Constant(id) => self.constant(id),
            _ => Err(Obstacle::Instruction),
        }
    }

    /// An operand that has one part, or its lowest.
    fn single(&mut self, value: ir::Value) -> Result<Value> {
        self.operand(value)?.first().copied().ok_or(Obstacle::Type)
    }

    fn type_of(&self, value: ir::Value) -> TypeId {
        self.body.type_of(self.context, value)
    }

    fn scalar(&self, ty: TypeId) -> Result<Scalar> {
        Scalar::of(self.context, ty).ok_or(Obstacle::Type)
    }

    fn scalar_of(&self, value: ir::Value) -> Result<Scalar> {
        self.scalar(self.type_of(value))
    }

    fn leaves(&self, ty: TypeId) -> Result<types::Leaves> {
        leaves(self.context, self.layout, ty).ok_or(Obstacle::Type)
    }

    fn part_count(&self, ty: TypeId) -> Result<usize> {
        Ok(self.leaves(ty)?.iter().map(|(scalar, _)| scalar.parts().count()).sum())
    }

    /// Which of an aggregate's parts are those of a member.
    fn member_range(&self, aggregate: ir::Value, path: &[ir::Value]) -> Result<std::ops::Range<usize>> {
        let mut ty = self.type_of(aggregate);
        let mut start = 0;
        for &step in path {
            let ir::Value::Index(index) = step else { return Err(Obstacle::Instruction) };
            let member = |index: u32| self.context.ty(ty).member(index.into()).ok_or(Obstacle::Type);
            for earlier in 0..index {
                start += self.part_count(member(earlier)?)?;
            }
            ty = member(index)?;
        }
        Ok(start..start + self.part_count(ty)?)
    }

    fn select(&mut self, flag: Value, yes: &[Value], no: &[Value]) -> Values {
        yes.iter().zip(no).map(|(&yes, &no)| self.b.select(flag, yes, no)).collect()
    }

    fn binary(&mut self, op: ir::BinaryOp, flags: ir::Flags, ty: Scalar, left: &[Value], right: &[Value]) -> Values {
        match ty {
            Scalar::Int(bits) => self.int_binary(op, flags, bits, left, right),
            Scalar::Float(_) => one(self.float_binary(op, left[0], right[0])),
            _ => one(self.vector_binary(op, ty, left[0], right[0])),
        }
    }

    fn compare(&mut self, predicate: ir::Predicate, ty: Scalar, left: &[Value], right: &[Value]) -> Value {
        match ty {
            Scalar::Int(bits) => self.int_compare(integers::cond_of(predicate), bits, left, right),
            Scalar::Float(_) => self.float_compare(crate::lir::FloatCond(predicate as u8), left[0], right[0]),
            _ => self.vector_compare(predicate, ty, left[0], right[0]),
        }
    }
}
