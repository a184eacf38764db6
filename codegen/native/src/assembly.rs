//! Inline assembly whose operands are integers in registers, and whose text the target's small assembler knows.
//!
//! Each operand gets a fixed register, so the text is encoded before allocation, and the statement then passes through
//! the back end as a call that overwrites only what it says.

use crate::lir::Ty;
use crate::machine::{Reg, RegSet};
use crate::target::Target;
use ingot_bitcode::ir::{Context, InlineAsm, Type, TypeId};

/// Constraints that name something other than an allocated register.
const UNTRACKED: [&str; 5] = ["memory", "cc", "dirflag", "fpsr", "flags"];
/// Bits of [`InlineAsm::flags`].
const INTEL_DIALECT: u8 = 4;
const UNWINDS: u8 = 8;

/// A register, and the type of the value in it.
pub type Operand = (Reg, Ty);

#[derive(Debug)]
pub enum Statement {
    Instruction(Vec<u8>),
    /// The logarithm of the alignment.
    Align(u8),
}

/// A target's part in this.
pub struct Assembler {
    /// By any of its names, with the size that the name gives it.
    pub register: fn(&str) -> Option<Operand>,
    /// Encodes one statement in the target's default dialect.
    pub statement: fn(&str, &[Operand]) -> Option<Statement>,
}

#[derive(Default)]
pub struct Assembly {
    pub outputs: Vec<Operand>,
    pub inputs: Vec<Operand>,
    /// The inputs that other compilers write as immediates if they are constant, so the text may read them at any width.
    pub immediates: RegSet,
    /// Those of the outputs included.
    pub clobbers: RegSet,
    pub statements: Vec<Statement>,
}

impl Assembly {
    /// `None` if only LLVM can do it.
    pub fn new(context: &Context, target: &Target, asm: &InlineAsm) -> Option<Self> {
        let mut assembly = Self::default();
        assembly.place_operands(context, target, asm)?;
        let operands = [&assembly.outputs[..], &assembly.inputs].concat();
        let text = without_comments(str::from_utf8(&asm.text).ok()?)?;
        for statement in text.split(['\n', ';']).map(str::trim).filter(|it| !it.is_empty()) {
            assembly.statements.push((target.assembler.statement)(statement, &operands)?);
        }
        let is_understood = asm.flags & INTEL_DIALECT == 0 || assembly.statements.is_empty();
        (is_understood && asm.flags & UNWINDS == 0).then_some(assembly)
    }

    /// All that it is given or overwrites.
    pub fn registers(&self) -> RegSet {
        self.inputs.iter().fold(self.clobbers, |set, (reg, _)| set | reg.bit())
    }

    fn place_operands(&mut self, context: &Context, target: &Target, asm: &InlineAsm) -> Option<()> {
        let (result, parameters, _) = context.signature(asm.signature)?;
        let mut results = match context.ty(result) {
            Type::Struct { fields, .. } => fields.to_vec(),
            _ => Vec::from_iter((result != TypeId::VOID).then_some(result)),
        }
        .into_iter();
        let mut parameters = parameters.iter().copied();
        let constraints = str::from_utf8(&asm.constraints).ok()?.split(',').filter(|it| !it.is_empty());
        let mut named: RegSet = 0;
        for name in constraints.clone().filter_map(braced).filter(|name| !UNTRACKED.contains(name)) {
            named |= usable_register(target, name)?.bit();
        }
        let taken = named | target.registers.preserved;
        let mut free = target.registers.ints.iter().copied().filter(|reg| taken & reg.bit() == 0);
        let mut choose = |constraint: &str| match braced(constraint) {
            Some(name) => usable_register(target, name),
            None => allows_register(constraint).then(|| free.next())?,
        };
        for constraint in constraints {
            if let Some(output) = constraint.strip_prefix('=') {
                let reg = choose(output.trim_start_matches('&'))?;
                self.outputs.push((reg, integer_type(context, results.next()?)?));
                self.clobbers |= reg.bit();
            } else if let Some(clobber) = constraint.strip_prefix('~') {
                self.clobbers |= usable_register(target, braced(clobber)?).map_or(0, Reg::bit);
            } else {
                let tied = constraint.parse::<usize>().ok().map(|position| Some(self.outputs.get(position)?.0));
                let reg = tied.unwrap_or_else(|| choose(constraint))?;
                self.inputs.push((reg, integer_type(context, parameters.next()?)?));
                if allows_register(constraint) && constraint.contains('i') {
                    self.immediates |= reg.bit();
                }
            }
        }
        let are_apart = |operands: &[Operand]| {
            operands.iter().fold(0, |set, (reg, _)| set | reg.bit()).count_ones() as usize == operands.len()
        };
        let is_complete = results.next().is_none() && parameters.next().is_none();
        (is_complete && are_apart(&self.outputs) && are_apart(&self.inputs)).then_some(())
    }
}

/// The name in a constraint such as `={ax}`.
fn braced(constraint: &str) -> Option<&str> {
    constraint.trim_start_matches(['=', '&', '~']).strip_prefix('{')?.strip_suffix('}')
}

/// Whether a general register is among the choices, and the operand is no pointer to the real one.
fn allows_register(constraint: &str) -> bool {
    constraint.contains('r') && constraint.chars().all(|letter| "rim|".contains(letter))
}

fn usable_register(target: &Target, name: &str) -> Option<Reg> {
    let (reg, _) = (target.assembler.register)(name)?;
    (target.registers.ints.contains(&reg) && reg != target.registers.frame_pointer).then_some(reg)
}

fn integer_type(context: &Context, ty: TypeId) -> Option<Ty> {
    let bits = if ty == TypeId::PTR { 64 } else { context.int_bits(ty)? };
    matches!(bits, 8 | 16 | 32 | 64).then(|| Ty::holding(bits))
}

fn without_comments(mut text: &str) -> Option<String> {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("/*") {
        kept.push_str(before);
        kept.push(' ');
        text = rest.split_once("*/")?.1;
    }
    Some(kept + text)
}
