//! Checks every form, with every register and every shape of address, against LLVM's assembler.

use super::encode::{self, Arg, BRANCHES, Mem};
use super::forms::{self, Extra, Field, Form, Rm};
use super::{RAX, RSP, TARGET, XMM};
use crate::lir::Ty;
use crate::llvm_mc::Samples;
use crate::machine::{Code, Reg};

const OPTIONS: &[&str] = &["-triple=x86_64", "-x86-asm-syntax=intel", "-output-asm-variant=1"];
const INTS: [Reg; 16] = Reg::range(0);

fn name(reg: Reg, ty: Ty) -> String {
    const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let number = reg.number();
    match (STEMS.get(usize::from(number)), ty) {
        _ if reg.is_float() => format!("xmm{number}"),
        (None, _) => format!("r{number}{}", ["b", "w", "d", ""][ty as usize]),
        (Some(stem), Ty::I8) => format!("{}l", stem.trim_end_matches('x')),
        (Some(stem), _) => format!("{}{stem}", ["", "", "e", "r"][ty as usize]),
    }
}

fn address(mem: Mem, bytes: u32) -> String {
    let size = ["", "byte ptr", "word ptr", "dword ptr", "qword ptr", "xmmword ptr"]
        [bytes.checked_ilog2().map_or(0, |it| it as usize + 1)];
    let mut terms: Vec<String> = mem.base.map(|base| name(base, Ty::I64)).into_iter().collect();
    terms.extend(mem.is_relative.then(|| "rip".to_owned()));
    terms.extend(mem.index.map(|(index, scale)| format!("{}*{}", name(index, Ty::I64), 1 << scale)));
    terms.push(mem.displacement.to_string());
    format!("{size} {}[{}]", if mem.is_thread_local { "fs:" } else { "" }, terms.join("+"))
}

fn addresses() -> Vec<Mem> {
    let mut all = vec![Mem::thread(40), Mem { is_relative: true, displacement: -300, ..Mem::default() }];
    for (base, step) in INTS.into_iter().zip(0u8..) {
        all.extend([0, -128, 128].map(|displacement| Mem::at(base, displacement)));
        let index = Some((Reg((step * 5 + 3) % 16), step % 4)).filter(|&(index, _)| index != RSP);
        all.push(Mem { index, ..Mem::at(base, 0) });
        all.extend(index.filter(|&(_, scale)| scale > 1).map(|_| Mem { index, displacement: 77, ..Mem::default() }));
    }
    all
}

fn sample(samples: &mut Samples, text: impl Into<String>, encode: impl FnOnce(&mut Code)) {
    let mut code = Code::new(1, TARGET.at_entry);
    encode(&mut code);
    samples.add(text, &code.bytes);
}

fn add_form(samples: &mut Samples, form: &Form, size: Ty) {
    let (registers, rm_type, bytes) = match form.rm {
        Rm::Int => (&INTS[..], size, Some(size.bytes())),
        Rm::Sized(ty) => (&INTS[..], ty, Some(ty.bytes())),
        Rm::Memory => (&[][..], size, Some(size.bytes())),
        Rm::Xmm(bytes) => (&XMM[..], size, Some(bytes.into()).filter(|&bytes| bytes > 0)),
        Rm::Address => (&[][..], size, Some(0)),
    };
    let mut operands: Vec<(Arg, String)> = registers.iter().map(|&reg| (reg.into(), name(reg, rm_type))).collect();
    if let Some(bytes) = bytes {
        operands.extend(addresses().into_iter().map(|mem| (mem.into(), address(mem, bytes))));
    }
    for ((rm, text), step) in operands.into_iter().zip(0..) {
        let reg = if form.field == Field::Xmm { XMM } else { INTS }[(step * 7 + 1) % 16];
        let mut words = vec![text];
        if !matches!(form.field, Field::Digit(_)) {
            // The operands of these may stand in either order, and the assembler's is not that of the manual.
            let is_reversed = form == forms::XCHG && matches!(rm, Arg::Reg(_));
            words.insert(usize::from(form.extra == Extra::Stores && !is_reversed), name(reg, size));
        }
        let immediate = if form.extra == Extra::Immediate && size != Ty::I8 { -3000 } else { 5 };
        words.extend(match form.extra {
            Extra::Byte | Extra::Immediate => Some(immediate.to_string()),
            Extra::Cl => Some("cl".to_owned()),
            _ => None,
        });
        // The assembler has a form of its own for an exchange with the accumulator.
        if form != forms::XCHG || reg != RAX && rm != Arg::Reg(RAX) {
            let text = format!("{} {}", form.name, words.join(", "));
            sample(samples, text, |code| encode::encode(code, form, size, reg, rm, immediate));
        }
    }
}

#[test]
fn every_form_is_what_its_row_says() {
    let mut all: Vec<&Form> = forms::FORMS.iter().copied().chain(&forms::CMOV).chain(&forms::SET).collect();
    all.extend(forms::ALUS.iter().flat_map(|alu| [&alu.load, &alu.store, &alu.byte, &alu.immediate]));
    all.extend(forms::SHIFTS.iter().flat_map(|shift| [&shift.by_one, &shift.by_byte, &shift.by_cl]));
    let mut samples = Samples::default();
    for form in all {
        for &size in form.sizes {
            add_form(&mut samples, form, size);
        }
    }
    samples.check(OPTIONS);
}

#[test]
fn instructions_without_a_form_are_right() {
    let samples = &mut Samples::default();
    for (reg, step) in INTS.into_iter().zip(0..) {
        let [byte, half, whole] = [Ty::I8, Ty::I32, Ty::I64].map(|ty| name(reg, ty));
        sample(samples, format!("push {whole}"), |code| encode::push(code, reg));
        sample(samples, format!("pop {whole}"), |code| encode::pop(code, reg));
        sample(samples, format!("bswap {half}"), |code| encode::bswap(code, Ty::I32, reg));
        sample(samples, format!("bswap {whole}"), |code| encode::bswap(code, Ty::I64, reg));
        sample(samples, format!("mov {byte}, 99"), |code| encode::load_byte(code, reg, 99));
        sample(samples, format!("mov {half}, 0x80000000"), |code| encode::load_number(code, reg, 1 << 31));
        sample(samples, format!("mov {whole}, -2"), |code| encode::load_number(code, reg, -2));
        sample(samples, format!("movabs {whole}, 0x100000000"), |code| encode::load_number(code, reg, 1 << 32));
        let [sum, left, right] = [step, step * 3 + 1, step * 5 + 9].map(|number| XMM[number % 16]);
        for (ty, suffix) in [(Ty::F32, "ss"), (Ty::F64, "sd")] {
            let text = format!("vfmadd231{suffix} {}", [sum, left, right].map(|reg| name(reg, ty)).join(", "));
            sample(samples, text, |code| encode::fused_multiply_add(code, ty, sum, left, right));
        }
    }
    for size in [Ty::I8, Ty::I16, Ty::I32, Ty::I64] {
        let number = if size == Ty::I8 { 100 } else { 1000 };
        let operands = format!("{}, {number}", name(RAX, size));
        sample(samples, format!("test {operands}"), |code| encode::test_immediate(code, size, RAX.into(), number));
        for alu in forms::ALUS {
            let text = format!("{} {operands}", alu.load.name);
            sample(samples, text, |code| encode::with_immediate(code, alu, size, RAX.into(), number));
        }
    }
    use encode::*;
    let fixed =
        [("ret", RET), ("ud2", UD2), ("int3", INT3), ("pause", PAUSE), ("mfence", MFENCE), ("endbr64", ENDBR64)];
    for (text, bytes) in fixed.into_iter().chain([("cdq", CDQ), ("cqo", CQO)]).chain(super::assembler::WITHOUT_OPERANDS)
    {
        samples.add(text, bytes);
    }
    samples.add("ud1 eax, dword ptr [eax + 7]", &[UD1, &[7]].concat());
    samples.check(OPTIONS);
}

#[test]
fn jumps_are_as_long_as_they_say() {
    for condition in (0..18).map(Some).chain([None]) {
        for is_long in [false, true] {
            let mut bytes = Vec::new();
            (BRANCHES.encode)(&mut bytes, condition, is_long, 100);
            assert_eq!(bytes.len() as u32, (BRANCHES.size)(condition, is_long));
            let last = bytes[bytes.len() - if is_long { 4 } else { 1 }];
            assert_eq!(usize::from(last) + bytes.len(), 100);
        }
    }
}
