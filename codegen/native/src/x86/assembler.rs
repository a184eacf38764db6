//! The little of AT&T syntax that C libraries put into their hot code: hints, alignment, and arithmetic on registers.

use super::encode::{self, binary};
use super::forms::{self, Form};
use super::{RSP, TARGET};
use crate::assembly::{Assembler, Operand, Statement};
use crate::lir::Ty;
use crate::machine::{Code, Reg};

pub const ASSEMBLER: Assembler = Assembler { register, statement };

pub const WITHOUT_OPERANDS: [(&str, &[u8]); 9] = [
    ("cpuid", &[0x0F, 0xA2]),
    ("int3", encode::INT3),
    ("lfence", &[0x0F, 0xAE, 0xE8]),
    ("mfence", encode::MFENCE),
    ("nop", &[0x90]),
    ("pause", encode::PAUSE),
    ("rdtsc", &[0x0F, 0x31]),
    ("sfence", &[0x0F, 0xAE, 0xF8]),
    ("xgetbv", &[0x0F, 0x01, 0xD0]),
];
const MAX_ALIGN: u8 = 6;

fn register(name: &str) -> Option<Operand> {
    const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let by_stem = |stem: &str| STEMS.iter().position(|&known| known == stem).map(|number| Reg(number as u8));
    let by_number = |number: &str| number.parse().ok().filter(|number| (8..16).contains(number)).map(Reg);
    match name.split_at_checked(1)? {
        ("e", stem) => Some((by_stem(stem)?, Ty::I32)),
        ("r", rest) if let Some(number) = rest.strip_suffix('d') => Some((by_number(number)?, Ty::I32)),
        ("r", rest) => Some((by_stem(rest).or(by_number(rest))?, Ty::I64)),
        _ => Some((by_stem(name)?, Ty::I16)),
    }
}

fn operand(text: &str, operands: &[Operand]) -> Option<Operand> {
    if let Some(name) = text.strip_prefix('%') {
        return register(name).filter(|&(reg, _)| reg != RSP);
    }
    let reference = text.strip_prefix('$')?;
    let reference = reference.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(reference);
    let (position, modifier) = reference.split_once(':').unwrap_or((reference, ""));
    let &(reg, ty) = operands.get(position.parse::<usize>().ok()?)?;
    match modifier {
        "" => Some((reg, ty)),
        "k" => Some((reg, Ty::I32)),
        "q" => Some((reg, Ty::I64)),
        _ => None,
    }
}

fn two_register_form(mnemonic: &str) -> Option<&'static Form> {
    let alus = [forms::ADD, forms::OR, forms::ADC, forms::SBB, forms::AND, forms::SUB, forms::XOR, forms::CMP];
    let others = [forms::MOV_LOAD, forms::TEST, forms::XCHG, forms::IMUL];
    let mut all = alus.into_iter().map(|alu| &alu.load).chain(others).chain(&forms::CMOV);
    all.find(|form| form.name == mnemonic)
}

fn statement(text: &str, operands: &[Operand]) -> Option<Statement> {
    let (mnemonic, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if mnemonic == ".p2align" {
        return rest.trim().parse().ok().filter(|&power| power <= MAX_ALIGN).map(Statement::Align);
    }
    if let Some((_, bytes)) = WITHOUT_OPERANDS.iter().find(|&&(known, _)| known == text) {
        return Some(Statement::Instruction(bytes.to_vec()));
    }
    let (source, target) = rest.split_once(',')?;
    let (source, size) = operand(source.trim(), operands)?;
    let (target, _) = operand(target.trim(), operands).filter(|&(_, ty)| ty == size && size >= Ty::I32)?;
    let suffix = if size == Ty::I64 { 'q' } else { 'l' };
    let form = two_register_form(mnemonic).or_else(|| two_register_form(mnemonic.strip_suffix(suffix)?))?;
    let mut code = Code::new(1, TARGET.at_entry);
    binary(&mut code, form, size, target, source);
    Some(Statement::Instruction(code.bytes))
}
