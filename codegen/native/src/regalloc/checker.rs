//! Proves an allocation right, knowing nothing of how it was made.
//!
//! It runs the steps symbolically, with a set of values for each register and slot, and takes the intersection where
//! paths meet. Once nothing changes, each operand must be among the values of its place.

use super::{Allocation, Problem, Step};
use crate::lir::{BlockId, Exit, Op, Value};
use crate::machine::{Kind, Location, Role};
use rustc_hash::FxHashSet;

/// Each pair says that a place holds a value.
type State = FxHashSet<(Location, Value)>;

/// The error says which operand is wrong.
pub fn check(problem: Problem<'_>, allocation: &Allocation) -> Result<(), String> {
    let checker = Checker { problem, allocation };
    let mut states: Vec<Option<State>> = vec![None; problem.function.blocks.len()];
    let mut is_stale = vec![true; states.len()];
    states[0] = Some(State::default());
    while problem.flow.cfg.order.iter().any(|block| is_stale[block.index()]) {
        for &block in &problem.flow.cfg.order {
            let state = states[block.index()].clone().filter(|_| std::mem::take(&mut is_stale[block.index()]));
            let Some(state) = state else { continue };
            // States only shrink, so a value that is missing now will be missing in the end.
            for (target, state) in checker.run_block(block, state)? {
                let known = states[target.index()].get_or_insert_with(|| state.clone());
                let count = known.len();
                known.retain(|pair| state.contains(pair));
                is_stale[target.index()] |= known.len() < count;
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    problem: Problem<'a>,
    allocation: &'a Allocation,
}

fn values_at(state: &State, place: Location) -> Vec<Value> {
    match place {
        Location::Constant(value) => vec![value],
        _ => state.iter().filter(|pair| pair.0 == place).map(|pair| pair.1).collect(),
    }
}

fn overwrite(state: &mut State, place: Location, values: &[Value]) {
    state.retain(|pair| pair.0 != place);
    state.extend(values.iter().map(|&value| (place, value)));
}

impl Checker<'_> {
    /// Returns the state at the end of each edge.
    fn run_block(&self, id: BlockId, mut state: State) -> Result<Vec<(BlockId, State)>, String> {
        let function = self.problem.function;
        let mut unwound = None;
        for &step in self.allocation.block_steps(id) {
            self.run(step, &mut state)?;
            if matches!(step, Step::Inst(inst) if self.problem.selection.insts[inst as usize].is_call) {
                unwound = (function[id].exit == Exit::Invoke).then(|| state.clone());
            }
        }
        let mut all = Vec::new();
        for (index, edge) in function[id].edges.iter().enumerate() {
            let mut state = unwound.as_ref().filter(|_| index == 1).unwrap_or(&state).clone();
            for &step in self.allocation.edge_steps(id, index) {
                self.run(step, &mut state)?;
            }
            let params = &function[edge.target].params;
            let mut gained = Vec::new();
            for (&arg, &param) in edge.args.iter().zip(params) {
                gained.extend(state.iter().filter(|pair| pair.1 == arg).map(|pair| (pair.0, param)));
                if function[arg].op == Op::Undef {
                    gained.extend(self.allocation.homes[param.index()].map(|home| (home, param)));
                }
            }
            state.retain(|pair| !params.contains(&pair.1));
            state.extend(gained);
            all.push((edge.target, state));
        }
        Ok(all)
    }

    fn run(&self, step: Step, state: &mut State) -> Result<(), String> {
        match step {
            Step::Before(_) => {}
            Step::Move { to, from, spare, .. } => {
                overwrite(state, to, &values_at(state, from));
                state.retain(|pair| Some(pair.0) != spare.map(Location::Reg));
            }
            Step::Swap(a, b) => {
                let [a, b] = [a, b].map(Location::Reg);
                let displaced = values_at(state, a);
                overwrite(state, a, &values_at(state, b));
                overwrite(state, b, &displaced);
            }
            Step::Inst(inst) => return self.run_instruction(inst, state),
        }
        Ok(())
    }

    fn run_instruction(&self, inst: u32, state: &mut State) -> Result<(), String> {
        let selection = self.problem.selection;
        let range = selection.operands_of(inst);
        let operands = || selection.operands[range.clone()].iter().zip(&self.allocation.locations[range.clone()]);
        let stage = |role| match role {
            Role::EarlyDef => 0,
            Role::Use | Role::Any | Role::Tied | Role::Fixed(_) => 1,
            Role::Def | Role::FixedDef(_) | Role::Clobber(_) => 2,
            Role::Late | Role::LateAny => 3,
        };
        for current in 0..4 {
            if current == 2 && selection.insts[inst as usize].is_call {
                let is_kept = |value: Value| selection.kinds[value.index()] != Kind::Vector;
                let preserved = self.problem.registers.preserved;
                state.retain(|&(place, value)| !matches!(place, Location::Reg(reg) if preserved & reg.bit() == 0 || !is_kept(value)));
            }
            for (operand, &place) in operands().filter(|(operand, _)| stage(operand.role) == current) {
                let fits = match (operand.role, place) {
                    (Role::Fixed(reg) | Role::FixedDef(reg) | Role::Clobber(reg), _) => place == Location::Reg(reg),
                    (_, Location::Reg(reg)) => reg.is_float() == selection.kinds[operand.value.index()].is_float(),
                    (role, _) => matches!(role, Role::Any | Role::LateAny | Role::Tied),
                };
                if current % 2 == 0 {
                    state.retain(|pair| pair.1 != operand.value);
                    overwrite(state, place, operand.value.is_some().then_some(operand.value).as_slice());
                }
                if !fits || current % 2 == 1 && !values_at(state, place).contains(&operand.value) {
                    return Err(format!("instruction {inst} has {operand:?} in {place:?}"));
                }
            }
        }
        Ok(())
    }
}
