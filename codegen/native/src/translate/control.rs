//! Phis, branches and landing pads.

use super::{Result, Scalar, Translator, call_runtime};
use crate::lir::{BlockId, Cond, Edge, Exit, FloatCond, Op, Ty, Value};
use ingot_bitcode::analysis::{Adjacency, Cfg};
use ingot_bitcode::ir::{self, Body, ConstKind, InstId, Name, Type};
use ingot_codegen::Obstacle;
use rustc_hash::FxHashMap;

/// The weight of the less likely side of a comparison that usually comes out one way, where the other weighs one.
const GUESSED_WEIGHT: f32 = 0.6;
const NAN_WEIGHT: f32 = 1e-5;
const UNWIND_WEIGHT: f32 = 1e-3;

pub fn phi_inputs(body: &Body, cfg: &Cfg) -> Adjacency<(BlockId, InstId, ir::Value)> {
    let mut inputs = Vec::new();
    for block in body.block_ids().filter(|&block| cfg.is_reachable(block)) {
        for &phi in body.phis(block) {
            inputs.extend(body.incoming(phi).map(|(value, from)| (from.0, (block, phi, value))));
        }
    }
    Adjacency::new(body.blocks.len(), &inputs)
}

impl Translator<'_, '_> {
    /// A landing pad's exception and selector are its block's last parameters.
    pub(super) fn add_params(&mut self, block: BlockId) -> Result<()> {
        for &id in self.body[block].insts.iter().filter(|&&id| !self.body[id].op.is_debug()) {
            if !matches!(self.body[id].op, ir::Op::Phi(_) | ir::Op::LandingPad { .. }) {
                break;
            }
            for (scalar, _) in self.leaves(self.body[id].ty)? {
                for ty in scalar.parts() {
                    let param = self.b.add_param(block, ty);
                    if let Scalar::Int(bits @ ..64) = scalar {
                        self.b[param].bits = bits as u8;
                    }
                    self.results[id.index()].push(param);
                }
            }
        }
        Ok(())
    }

    fn edge(&mut self, from: BlockId, target: ir::Value) -> Result<Edge> {
        let target = target.as_block().ok_or(Obstacle::Instruction)?;
        let mut edge = Edge::to(target);
        let mut position = self.phi_inputs.of(from.index()).partition_point(|input| input.0 < target);
        let mut previous = None;
        while let Some(&(_, phi, value)) = self.phi_inputs.of(from.index()).get(position).filter(|it| it.0 == target) {
            // A phi repeats its entry for each edge from one block.
            if previous.replace(phi) != Some(phi) {
                edge.args.extend(self.operand(value)?);
            }
            position += 1;
        }
        Ok(edge)
    }

    pub(super) fn terminator(&mut self, block: BlockId, id: InstId) -> Result<()> {
        self.b.forbids_vectorizing |= self.stays_scalar(id);
        match (self.body[id].op, self.body.operands(id)) {
            (ir::Op::Ret, operands) => self.leave(operands.first().copied())?,
            (ir::Op::Br, &[target]) => {
                let edge = self.edge(block, target)?;
                self.b.jump(edge);
            }
            (ir::Op::Br, &[flag, yes, no]) => {
                let flag = self.single(flag)?;
                let stated = self.stated_weights(id, 2);
                let weights = stated.as_ref().map_or_else(|| self.guess_weights(flag), |it| [it[0], it[1]]);
                let yes = self.edge(block, yes)?.weighing(weights[0]);
                let no = self.edge(block, no)?.weighing(weights[1]);
                self.b.branch(flag, yes, no);
                self.current().has_stated_weights = stated.is_some();
            }
            (ir::Op::Switch, &[value, default, ref cases @ ..]) => self.switch(block, id, value, default, cases)?,
            (ir::Op::IndirectBr, &[address, ref targets @ ..]) => self.indirect_branch(block, address, targets)?,
            (ir::Op::Resume, &[exception]) => {
                let exception = self.single(exception)?;
                call_runtime(&mut self.b, self.unit, "_Unwind_Resume", &[exception], &[]);
                if let Some(call) = self.b.calls.last_mut() {
                    call.may_unwind = true;
                }
                self.b.end(Exit::Unreachable, Value::NONE, []);
            }
            _ => self.b.end(Exit::Unreachable, Value::NONE, []),
        }
        Ok(())
    }

    /// Whether a branch closes a loop whose hints rule vectors out.
    fn stays_scalar(&self, branch: InstId) -> bool {
        let context = self.context;
        let mut hints = self.body.attachment(branch, Name::LOOP).into_iter().flat_map(|it| context.tuple_operands(it));
        hints.any(|hint| {
            let mut operands = context.tuple_operands(hint);
            let name = operands.next().and_then(|name| context.metadata_text(name));
            let number = operands.next().and_then(|number| context.metadata_int(number));
            matches!(
                (name.unwrap_or_default(), number),
                (b"llvm.loop.isvectorized" | b"llvm.loop.disable_nonforced", _)
                    | (b"llvm.loop.vectorize.enable", Some(0))
                    | (b"llvm.loop.vectorize.width", Some(1))
            )
        })
    }

    pub(super) fn current(&mut self) -> &mut crate::lir::Block {
        &mut self.b.function[self.b.block]
    }

    fn stated_weights(&self, id: InstId, count: usize) -> Option<Vec<f32>> {
        let mut operands = self.context.tuple_operands(self.body.attachment(id, Name::PROF)?);
        if self.context.metadata_text(operands.next()?)? != b"branch_weights" {
            return None;
        }
        let weights: Vec<f32> =
            operands.filter_map(|it| self.context.metadata_int(it)).map(|it| it as f32 + 0.01).collect();
        (weights.len() == count).then_some(weights)
    }

    /// Numbers are seldom zero or negative, pointers are seldom equal, and NaN is rare.
    fn guess_weights(&self, flag: Value) -> [f32; 2] {
        let node = &self.b[flag];
        let right = || self.b.as_constant(node.args[1]);
        let is_special = || matches!(right(), Some(0 | -1)) && self.b[node.args[0]].op != Op::And;
        match node.op {
            Op::Cmp(Cond::Eq | Cond::SLt | Cond::SLe) if is_special() => [GUESSED_WEIGHT, 1.0],
            Op::Cmp(Cond::Ne | Cond::SGe | Cond::SGt) if is_special() => [1.0, GUESSED_WEIGHT],
            Op::Cmp(Cond::Eq) if right().is_none() => [GUESSED_WEIGHT, 1.0],
            Op::Cmp(Cond::Ne) if right().is_none() => [1.0, GUESSED_WEIGHT],
            Op::FCmp(FloatCond::UNORDERED) => [NAN_WEIGHT, 1.0],
            Op::FCmp(FloatCond::ORDERED) => [1.0, NAN_WEIGHT],
            _ => [1.0, 1.0],
        }
    }

    fn switch(
        &mut self,
        block: BlockId,
        id: InstId,
        value: ir::Value,
        default: ir::Value,
        cases: &[ir::Value],
    ) -> Result<()> {
        let stated = self.stated_weights(id, cases.len() / 2 + 1);
        let weight = |index: usize| stated.as_ref().map_or(1.0, |weights| weights[index]);
        let parts = self.operand(value)?;
        if parts.len() > 1 {
            return self.wide_switch(block, value, default, cases);
        }
        let mut edges = vec![self.edge(block, default)?.weighing(weight(0))];
        let mut positions = FxHashMap::from_iter([(default, 0)]);
        let mut numbers = Vec::with_capacity(cases.len() / 2);
        for (index, case) in cases.chunks_exact(2).enumerate() {
            let position = *positions.entry(case[1]).or_insert(edges.len());
            if position == edges.len() {
                edges.push(self.edge(block, case[1])?.weighing(0.0));
            }
            edges[position].weight += weight(index + 1);
            let (number, _) = case[0].as_constant().and_then(|it| self.context.as_int(it)).ok_or(Obstacle::Constant)?;
            numbers.push((number as u64, position as u32));
        }
        numbers.sort_unstable();
        self.b.end(Exit::Switch(numbers), parts[0], edges);
        self.current().has_stated_weights = stated.is_some();
        Ok(())
    }

    fn wide_switch(&mut self, block: BlockId, value: ir::Value, default: ir::Value, cases: &[ir::Value]) -> Result<()> {
        let bits = self.scalar_of(value)?.bits();
        let value = self.operand(value)?;
        for case in cases.chunks_exact(2) {
            let number = self.operand(case[0])?;
            let is_equal = self.int_compare(Cond::Eq, bits, &value, &number);
            let next = self.b.add_block();
            let edge = self.edge(block, case[1])?;
            self.b.branch(is_equal, edge, Edge::to(next));
            self.b.block = next;
        }
        let edge = self.edge(block, default)?;
        self.b.jump(edge);
        Ok(())
    }

    /// A label stands for an edge, so a function can have only one such branch.
    fn indirect_branch(&mut self, block: BlockId, address: ir::Value, targets: &[ir::Value]) -> Result<()> {
        let mut targets: Vec<BlockId> = targets.iter().filter_map(|target| target.as_block()).collect();
        targets.sort_unstable();
        targets.dedup();
        let mut labels = Vec::new();
        let mut edges = Vec::new();
        for target in targets {
            if let Some(label) = self.body[target].label {
                labels.push(self.unit.label(self.id, label));
                edges.push(self.edge(block, target.into())?);
            }
        }
        let address = self.single(address)?;
        self.b.end(Exit::Indirect(labels), address, edges);
        Ok(())
    }

    pub(super) fn invoke(&mut self, block: BlockId, id: InstId) -> Result<()> {
        let &[.., normal, unwind] = self.body.operands(id) else { return Err(Obstacle::Instruction) };
        let returned = self.b.add_block();
        let unwound = self.b.add_block();
        let action = self.action(unwind.as_block().ok_or(Obstacle::Instruction)?)?;
        let edges = [Edge::to(returned), Edge::to(unwound).weighing(UNWIND_WEIGHT)];
        self.results[id.index()] = match self.intrinsic_of(id) {
            Some(_) => self.call(id)?,
            None => self.call_function(id, Some((action, edges)))?,
        };
        let edge = self.edge(block, normal)?;
        self.b.jump(edge);

        self.b.block = unwound;
        self.current().is_cold = true;
        let registers = self.unit.target.convention.int_results;
        let received =
            [(0, Ty::I64), (1, Ty::I32)].map(|(index, ty)| self.b.add(Op::Receive(registers[index]), ty, &[]));
        let mut edge = self.edge(block, unwind)?;
        edge.args.extend(received);
        let params = self.b[edge.target].params.iter().map(|&param| self.b.ty(param));
        if !params.eq(edge.args.iter().map(|&arg| self.b.ty(arg))) {
            return Err(Obstacle::Type);
        }
        self.b.jump(edge);
        Ok(())
    }

    /// What the exception table says of the calls that unwind to a block.
    fn action(&mut self, pad: BlockId) -> Result<u32> {
        let mut insts = self.body[pad].insts.iter().map(|&id| (id, self.body[id].op));
        let found = insts.find(|(_, op)| op.is_pad());
        let Some((id, ir::Op::LandingPad { cleanup })) = found else { return Err(Obstacle::Instruction) };
        let mut filters = Vec::new();
        for clause in self.body.operands(id) {
            let clause = clause.as_constant().ok_or(Obstacle::Constant)?;
            let constant = self.context.constant(clause);
            let &Type::Array { length, .. } = self.context.ty(constant.ty) else {
                filters.push(self.type_id(clause)?.into());
                continue;
            };
            let ids: Result<Vec<u32>> = match &constant.kind {
                ConstKind::Aggregate(types) => types.iter().map(|&ty| self.type_id(ty)).collect(),
                _ => (0..length).map(|_| self.type_id(ir::ConstId::NULL)).collect(),
            };
            filters.push(self.exceptions.specification(&ids?));
        }
        Ok(self.exceptions.action(filters, cleanup))
    }

    pub(super) fn type_id(&mut self, ty: ir::ConstId) -> Result<u32> {
        let symbol = match self.context.constant(ty).kind {
            ConstKind::Global(global) => Some(self.unit.member(global)?.symbol),
            ConstKind::Zero => None,
            _ => return Err(Obstacle::Constant),
        };
        Ok(self.exceptions.type_id(symbol))
    }
}
