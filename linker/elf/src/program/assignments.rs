//! The symbols that scripts and `--defsym` define. Most are a constant or an alias, and become an ordinary symbol
//! here; the values of the rest are computed with the layout.

use super::Program;
use super::symbol::{Place, Symbol, with_scope};
use crate::resolve::Definition;
use crate::script::{Assignment, Binary, Builtin, Expression};
use ingot_diagnostics::{Diagnostic, Result, demangle};
use ingot_linker_common::ids::SymbolId;
use object::elf;
use rustc_hash::FxHashMap;

/// The assignments that apply to each symbol, in order.
type Assignments<'a> = FxHashMap<SymbolId, Vec<&'a Assignment<'a>>>;

/// The symbol of an input, if any, and the offset from it that a chain of simple assignments ends in. `None` if the
/// chain meets any other kind of assignment.
type Alias = Option<(Option<SymbolId>, u64)>;

/// How many operators and later assignments a value may rest on, one below the other. It bounds the recursion.
const MAX_DEPTH: usize = 10_000;

struct TooDeep;

impl<'a> Program<'a> {
    pub(super) fn apply_assignments(&mut self) -> Result<()> {
        let resolved = self.resolved;
        let active = resolved.script().assignments.iter().zip(&resolved.active_assignments).filter(|(_, it)| **it);
        let active: Vec<_> =
            active.filter_map(|(assignment, _)| Some((self.find(assignment.name)?, assignment))).collect();
        let mut all = Assignments::default();
        for &(id, assignment) in active.iter() {
            all.entry(id).or_default().push(assignment);
        }
        let mut aliases = FxHashMap::default();
        let mut relative = FxHashMap::default();
        for (id, assignment) in active {
            let (base, offset) = match self.follow_aliases(id, &all, &mut aliases) {
                Some((Some(base), offset)) if self.symbols[base].is_defined() => (self.symbols[base], offset),
                Some((Some(base), _)) => {
                    let name = demangle(resolved.names[id].name);
                    let base = demangle(resolved.names[base].name);
                    return Err(assignment
                        .value
                        .location
                        .error(&format!("{name} needs {base}, which is not defined"))
                        .into());
                }
                Some((None, value)) => (Symbol { place: Place::Absolute, ..Symbol::default() }, value),
                None => {
                    let is_relative = self
                        .is_relative(&assignment.value.expression, &all, &mut relative, 0)
                        .map_err(|TooDeep| too_deep(assignment))?;
                    relative.insert(id, is_relative);
                    (Symbol { place: Place::Computed { absolute: !is_relative }, ..Symbol::default() }, 0)
                }
            };
            let symbol = Symbol {
                name: assignment.name,
                value: base.value.wrapping_add(offset),
                size: if offset == 0 { base.size } else { 0 },
                kind: if offset == 0 || base.kind == elf::STT_TLS { base.kind } else { elf::STT_NOTYPE },
                binding: elf::STB_GLOBAL,
                ..base
            };
            self.symbols[id] = with_scope(symbol, &resolved.names[id], resolved);
        }
        Ok(())
    }

    fn follow_aliases(&self, start: SymbolId, all: &Assignments<'_>, known: &mut FxHashMap<SymbolId, Alias>) -> Alias {
        let mut base = Some(start);
        let mut chain = Vec::new();
        let mut end = loop {
            let Some((id, assignments)) = base.and_then(|id| Some((id, all.get(&id)?))) else { break Some((base, 0)) };
            if let Some(&end) = known.get(&id) {
                break end;
            }
            let [only] = assignments[..] else { break None };
            let Some((name, offset)) = only.value.expression.as_offset() else { break None };
            // A loop ends here, in a symbol that is not defined.
            known.insert(id, Some((base, 0)));
            chain.push((id, offset));
            base = name.and_then(|name| self.find(name));
        };
        for (id, offset) in chain.into_iter().rev() {
            end = end.map(|(base, total): (_, u64)| (base, total.wrapping_add(offset)));
            known.insert(id, end);
        }
        end
    }

    /// Whether a value is an address in the output, and so moves with it.
    fn is_relative(
        &self,
        expression: &Expression<'_>,
        all: &Assignments<'_>,
        known: &mut FxHashMap<SymbolId, bool>,
        depth: usize,
    ) -> std::result::Result<bool, TooDeep> {
        if depth > MAX_DEPTH {
            return Err(TooDeep);
        }
        let mut check = |operand| self.is_relative(operand, all, known, depth + 1);
        Ok(match expression {
            Expression::Dot | Expression::Builtin(Builtin::Address, _) => true,
            Expression::Number(_) | Expression::Builtin(..) | Expression::Assert(..) | Expression::Unary(..) => false,
            Expression::Conditional(parts) => check(&parts[1])? || check(&parts[2])?,
            Expression::Binary(operator, operands) => match operator {
                Binary::Subtract => check(&operands[0])? && !check(&operands[1])?,
                Binary::Add | Binary::And | Binary::Or | Binary::Minimum | Binary::Maximum | Binary::Align => {
                    check(&operands[0])? || check(&operands[1])?
                }
                _ => false,
            },
            Expression::Symbol(name) => {
                let Some(id) = self.find(name) else { return Ok(false) };
                if !matches!(self.resolved.names[id].definition, Definition::Assigned(_)) {
                    return Ok(!self.symbols[id].is_absolute());
                }
                if let Some(&answer) = known.get(&id) {
                    return Ok(answer);
                }
                known.insert(id, false);
                for assignment in &all[&id] {
                    if self.is_relative(&assignment.value.expression, all, known, depth + 1)? {
                        known.insert(id, true);
                        return Ok(true);
                    }
                }
                false
            }
        })
    }
}

fn too_deep(assignment: &Assignment<'_>) -> Diagnostic {
    let name = demangle(assignment.name);
    let message = format!("{name} rests on a chain of more than {MAX_DEPTH} operators and later assignments");
    assignment.value.location.error(&message).remedy("assign each symbol before the ones that use it")
}
