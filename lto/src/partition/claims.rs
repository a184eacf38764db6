//! The debug info that only one partition carries: the first to ask for it.
//!
//! Nodes go by their stamps here, so that a partition from the cache can take part without its metadata being read.

use crate::program::Program;
use ingot_bitcode::ir::{MdId, Name};
use ingot_bitcode::portable::Stamp;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a partition asked for, and what it was told.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// The lists of a compile unit. If it got them, the second stamp stands for which of the unit's variables are live.
    Unit(Stamp, Option<Stamp>),
    /// The definition of the class with this identifier.
    Class(Stamp, bool),
}

ingot_bitcode::portable!(
    enum Claim {
        Unit(unit, variables),
        Class(identifier, is_granted),
    }
);

pub struct Claims {
    taken: FxHashSet<Stamp>,
    /// The module of each compile unit.
    modules: FxHashMap<Stamp, u32>,
    /// The variable expressions of each module's live variables. Each goes with its variable.
    attached: FxHashSet<(u32, Stamp)>,
    attached_sums: Vec<u64>,
}

fn stamp(program: &Program<'_>, node: MdId) -> Stamp {
    program.writer().put(&node).stamp()
}

impl Claims {
    pub fn new(program: &Program<'_>) -> Self {
        let units_name = program.context.name("llvm.dbg.cu");
        let units = (0..).zip(&program.sources).flat_map(|(module, source)| {
            source.header.named(units_name).iter().map(move |&unit| (stamp(program, unit), module))
        });
        let variables = program.live().filter(|&id| program[id].initializer().is_some()).flat_map(|id| {
            let nodes = program[id].attachments.iter().filter(|(kind, _)| *kind == Name::DBG);
            nodes.map(move |&(_, node)| (program.facts(id).origin.0, stamp(program, node)))
        });
        let (attached, mut attached_sums): (FxHashSet<_>, _) = (variables.collect(), vec![0u64; program.sources.len()]);
        for &(module, variable) in &attached {
            attached_sums[module as usize] = attached_sums[module as usize].wrapping_add(variable.0);
        }
        Self { taken: FxHashSet::default(), modules: units.collect(), attached, attached_sums }
    }

    /// Tells, of the variable expressions that a unit lists, those of live variables.
    pub fn is_attached(&self, program: &Program<'_>, unit: MdId) -> impl Fn(&MdId) -> bool {
        let module = self.modules.get(&stamp(program, unit));
        move |&variable| module.is_some_and(|&module| self.attached.contains(&(module, stamp(program, variable))))
    }

    pub fn ask_for_unit(&mut self, program: &Program<'_>, unit: MdId, log: &mut Vec<Claim>) -> bool {
        self.ask(Claim::Unit(stamp(program, unit), None), log)
    }

    pub fn ask_for_class(&mut self, program: &Program<'_>, identifier: MdId, log: &mut Vec<Claim>) -> bool {
        self.ask(Claim::Class(stamp(program, identifier), false), log)
    }

    /// Makes an earlier link's claims again, if all would get the answers that they got then.
    pub fn repeat(&mut self, claims: &[Claim]) -> bool {
        let are_alike = claims.iter().all(|&claim| self.answer(claim) == claim);
        self.taken.extend(claims.iter().filter(|_| are_alike).map(|&(Claim::Unit(it, _) | Claim::Class(it, _))| it));
        are_alike
    }

    fn ask(&mut self, claim @ (Claim::Unit(name, _) | Claim::Class(name, _)): Claim, log: &mut Vec<Claim>) -> bool {
        log.push(self.answer(claim));
        self.taken.insert(name)
    }

    fn answer(&self, claim: Claim) -> Claim {
        match claim {
            Claim::Unit(unit, _) => {
                let variables = self.modules.get(&unit).map_or(0, |&module| self.attached_sums[module as usize]);
                Claim::Unit(unit, (!self.taken.contains(&unit)).then_some(Stamp(variables)))
            }
            Claim::Class(identifier, _) => Claim::Class(identifier, !self.taken.contains(&identifier)),
        }
    }
}
