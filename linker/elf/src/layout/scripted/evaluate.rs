//! Computes a script's expressions, and keeps what its statements have established.

use crate::layout::inputs::LayoutInputs;
use crate::layout::{Layout, RegionUse};
use crate::resolve::Definition;
use crate::script::{Binary, Builtin, Expression, Located, Location, Statement};
use ingot_diagnostics::{Diagnostic, demangle};
use ingot_linker_common::ids::SymbolId;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Evaluator<'m, 'a> {
    pub inputs: LayoutInputs<'m, 'a>,
    /// The result of the run before, which says where the symbols of inputs are.
    pub previous: Option<Layout<'a>>,
    pub values: Values<'a>,
    /// The location counter, and the output section that it is in.
    pub dot: u64,
    pub within: Option<&'a [u8]>,
    pub regions: Vec<RegionUse<'a>>,
    pub errors: Vec<Diagnostic>,
    assigned: FxHashSet<SymbolId>,
}

/// What one run hands to the next.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Values<'a> {
    /// Each with the output section that it was assigned in.
    pub symbols: FxHashMap<SymbolId, (u64, Option<&'a [u8]>)>,
    pub sections: FxHashMap<&'a [u8], Bounds>,
    pub header_size: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Bounds {
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    pub alignment: u64,
}

impl<'m, 'a> Evaluator<'m, 'a> {
    pub fn new(inputs: LayoutInputs<'m, 'a>, previous: Option<Layout<'a>>) -> Self {
        let mut values = Values::default();
        for section in previous.iter().flat_map(|layout| &layout.sections) {
            let address = section.address;
            let size = section.size;
            let alignment = section.alignment;
            values.sections.entry(section.name).or_insert(Bounds { address, load_address: address, size, alignment });
        }
        let assigned = FxHashSet::default();
        Self { inputs, previous, values, dot: 0, within: None, regions: Vec::new(), errors: Vec::new(), assigned }
    }

    pub fn restart(&mut self) {
        self.errors.clear();
        self.regions.clear();
        // A region may be sized by a symbol, whose assignment then counts as made.
        for region in &self.inputs.program.resolved.script().regions {
            let origin = self.value(&region.origin);
            let length = self.value(&region.length);
            self.regions.push(RegionUse { name: region.names[0], origin, length, next: origin });
        }
        self.assigned.clear();
        self.dot = 0;
    }

    /// Runs a statement that places nothing.
    pub fn execute(&mut self, statement: &Statement<'a>) {
        let program = self.inputs.program;
        match statement {
            &Statement::Assign(index) if program.resolved.active_assignments[index] => {
                let assignment = &program.resolved.script().assignments[index];
                let value = self.value(&assignment.value);
                if let Some(id) = program.find(assignment.name) {
                    self.values.symbols.insert(id, (value, self.within));
                    self.assigned.insert(id);
                }
            }
            Statement::Move(target) => self.dot = self.value(target),
            Statement::Check(assertion) => {
                self.value(assertion);
            }
            _ => {}
        }
    }

    pub fn value(&mut self, located: &Located<'a>) -> u64 {
        self.evaluate(&located.expression, located.location)
    }

    fn evaluate(&mut self, expression: &Expression<'a>, at: Location<'_>) -> u64 {
        let result = match expression {
            &Expression::Number(number) => Ok(number),
            Expression::Dot => Ok(self.dot),
            Expression::Symbol(name) => self.symbol(name).ok_or_else(|| format!("{} is not defined", demangle(name))),
            Expression::Unary(operator, operand) => Ok(operator.apply(self.evaluate(operand, at))),
            Expression::Binary(operator, operands) => match (operator, self.evaluate(&operands[0], at)) {
                (Binary::LogicalAnd, 0) => Ok(0),
                (Binary::LogicalOr, 1..) => Ok(1),
                (_, left) => operator.apply(left, self.evaluate(&operands[1], at)).ok_or("division by zero".to_owned()),
            },
            Expression::Conditional(parts) => {
                let chosen = if self.evaluate(&parts[0], at) != 0 { 1 } else { 2 };
                Ok(self.evaluate(&parts[chosen], at))
            }
            &Expression::Builtin(builtin, name) => self.builtin(builtin, name),
            Expression::Assert(condition, message) => match self.evaluate(condition, at) {
                0 => Err(String::from_utf8_lossy(message).into_owned()),
                _ => Ok(self.dot),
            },
        };
        result.unwrap_or_else(|message| {
            self.errors.push(at.error(&message));
            if matches!(expression, Expression::Assert(..)) { self.dot } else { 0 }
        })
    }

    fn symbol(&self, name: &[u8]) -> Option<u64> {
        let LayoutInputs { program, kept, .. } = self.inputs;
        let id = program.find(name).filter(|&id| program.symbols[id].is_defined())?;
        if let Some(&(value, _)) = self.values.symbols.get(&id) {
            return Some(value);
        }
        match &self.previous {
            Some(layout) => Some(layout.definition(program, kept, id).address),
            None => Some(0),
        }
    }

    fn builtin(&self, builtin: Builtin, name: &[u8]) -> Result<u64, String> {
        let program = self.inputs.program;
        let section =
            || self.values.sections.get(name).ok_or_else(|| format!("there is no section {}", name.escape_ascii()));
        let region = || {
            let region = program.resolved.script().region_named(name).and_then(|index| self.regions.get(index));
            region.ok_or_else(|| format!("MEMORY has no region {}", name.escape_ascii()))
        };
        Ok(match builtin {
            Builtin::Address => section()?.address,
            Builtin::LoadAddress => section()?.load_address,
            Builtin::Alignment => section()?.alignment,
            Builtin::Size => section().map_or(0, |bounds| bounds.size),
            Builtin::Origin => region()?.origin,
            Builtin::Length => region()?.length,
            Builtin::HeaderSize => self.values.header_size,
            Builtin::MaxPageSize => self.inputs.page_size,
            Builtin::CommonPageSize => self.inputs.common_page_size,
            Builtin::Defined if program.resolved.script().predefined.contains(name) => 1,
            Builtin::Defined => {
                let is_by_input = |id| matches!(program.resolved.names[id].definition, Definition::Regular { .. });
                program.find(name).is_some_and(|id| is_by_input(id) || self.assigned.contains(&id)).into()
            }
        })
    }
}

pub fn align(address: u64, alignment: u64) -> u64 {
    address.wrapping_add(alignment - 1) & !(alignment - 1)
}

pub fn checked_alignment<'a>(evaluator: &mut Evaluator<'_, 'a>, expression: &Located<'a>) -> u64 {
    let alignment = evaluator.value(expression).max(1);
    if alignment.is_power_of_two() && alignment <= 1 << 32 {
        return alignment;
    }
    evaluator.errors.push(expression.location.error("an alignment must be a power of two"));
    1
}
