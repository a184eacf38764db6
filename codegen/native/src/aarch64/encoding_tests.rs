//! Checks every form and every kind of immediate against LLVM's assembler.

use super::encode::{self, Access, Index, Word, Writeback, arithmetic_immediate, logical_immediate};
use super::{SP, TARGET, V, X, forms};
use crate::lir::{Ty, VectorOp};
use crate::llvm_mc::Samples;
use crate::machine::{Code, Reg};

const OPTIONS: &[&str] = &["-triple=aarch64"];
const INT_TYPES: [Ty; 4] = [Ty::I8, Ty::I16, Ty::I32, Ty::I64];
const ARRANGEMENTS: [&str; 6] = ["16b", "8h", "4s", "2d", "4s", "2d"];

/// The operands are registers 1, 2 and so on.
fn add(samples: &mut Samples, text: String, word: Word) {
    samples.add(text, &word.filled(&X[1..=word.fields.len()]).to_le_bytes());
}

fn sample(samples: &mut Samples, text: String, encode: impl FnOnce(&mut Code)) {
    let mut code = Code::new(1, TARGET.at_entry);
    encode(&mut code);
    samples.add(text, &code.bytes);
}

#[test]
fn every_form_is_what_its_row_says() {
    let mut samples = Samples::default();
    for form in forms::FORMS {
        for (ty, int, float) in [(Ty::I32, "w", "s"), (Ty::I64, "x", "d")] {
            // The field of a logical immediate means something else with the other size.
            let word = if form.text.ends_with(" 1") {
                form.of(ty).with(logical_immediate(ty, 1).unwrap())
            } else {
                form.of(ty)
            };
            for first in (0..31).step_by(3) {
                let registers: Vec<Reg> =
                    (0..form.fields.len() as u8).map(|index| Reg((first + 7 * index) % 31)).collect();
                let mut text = form.text.to_owned();
                for (index, reg) in registers.iter().enumerate() {
                    for (mark, prefix) in [("%", int), ("$", float), ("#", "")] {
                        text = text.replace(&format!("{mark}{index}"), &format!("{prefix}{}", reg.number()));
                    }
                }
                samples.add(text, &word.filled(&registers).to_le_bytes());
            }
        }
    }
    samples.check(OPTIONS);
}

#[test]
fn every_logical_immediate_has_its_field() {
    let samples = &mut Samples::default();
    for period in [2u32, 4, 8, 16, 32, 64] {
        for (ones, rotation) in (1..period).flat_map(|ones| (0..period).map(move |rotation| (ones, rotation))) {
            let run = (1u64 << ones) - 1;
            let bits = (0..64).step_by(period as usize).fold(0, |bits, at| bits | run << at).rotate_left(rotation);
            let field = |ty| logical_immediate(ty, bits as i64).unwrap();
            add(samples, format!("and x1, x2, {bits:#x}"), forms::AND_IMM.of(Ty::I64).with(field(Ty::I64)));
            if period < 64 {
                add(samples, format!("eor w1, w2, {:#x}", bits as u32), forms::EOR_IMM.plain().with(field(Ty::I32)));
            }
        }
    }
    samples.check(OPTIONS);
    for number in [0, -1, 5, 0x1234, 0x0F00_00F0] {
        assert_eq!(logical_immediate(Ty::I64, number), None);
    }
}

#[test]
fn modifiers_reach_their_fields() {
    let samples = &mut Samples::default();
    for number in [1, 4095, 4096, 0xFFF000] {
        add(
            samples,
            format!("add x1, x2, {number}"),
            forms::ADD_IMM.of(Ty::I64).with(arithmetic_immediate(number).unwrap()),
        );
    }
    for (kind, name) in (0..).zip(["lsl", "lsr", "asr"]) {
        add(samples, format!("sub x1, x2, x3, {name} 37"), forms::SUB.of(Ty::I64).shifted(kind, 37));
    }
    add(samples, "ubfx x1, x2, 33, 9".into(), forms::UBFM.of(Ty::I64).bitfield(33, 41));
    add(samples, "scvtf d1, w2".into(), forms::SCVTF.plain().with(forms::DOUBLE));
    add(samples, "fcvtzu x1, d2".into(), forms::FCVTZU.of(Ty::I64).with(forms::DOUBLE));
    for (lane, letter) in INT_TYPES.into_iter().zip(["b", "h", "s", "d"]) {
        let all = ARRANGEMENTS[lane as usize];
        let int = if lane == Ty::I64 { "x" } else { "w" };
        let suffix = if lane < Ty::I32 { letter } else { "" };
        add(samples, format!("ldaxr{suffix} {int}1, [x2]"), forms::LDAXRB.plain().accessing(lane));
        add(samples, format!("stlxr{suffix} w1, {int}2, [x3]"), forms::STLXRB.plain().accessing(lane));
        add(samples, format!("dup v1.{all}, {int}2"), forms::DUP_INT.plain().element(lane, 0));
        add(samples, format!("dup v1.{all}, v2.{letter}[1]"), forms::DUP_LANE.plain().element(lane, 1));
        add(samples, format!("usra v1.{all}, v2.{all}, 7"), forms::VECTOR_USRA.plain().lane_shift(lane, -7));
        add(samples, format!("shl v1.{all}, v2.{all}, 3"), forms::VECTOR_SHL.plain().lane_shift(lane, 3));
    }
    for lane in INT_TYPES.into_iter().chain([Ty::F32, Ty::F64]) {
        let all = ARRANGEMENTS[lane as usize];
        let text = format!("{}sub v1.{all}, v2.{all}, v3.{all}", if lane.is_int() { "" } else { "f" });
        add(samples, text, super::select_floats::vector_word(VectorOp::Sub, lane).unwrap());
    }
    for (text, number) in [("mov x1, 0x70000000000", 7 << 40), ("mov x1, -2", -2), ("mov w1, 0x55555555", 0x5555_5555)]
    {
        sample(samples, text.into(), |code| encode::load_number(code, X[1], Ty::I64, number));
    }
    sample(samples, "movn x1, 0xedcb\nmovk x1, 0x77, lsl 48".into(), |code| {
        encode::load_number(code, X[1], Ty::I64, 0x0077_FFFF_FFFF_1234);
    });
    samples.check(OPTIONS);
}

#[test]
fn loads_stores_and_jumps_are_right() {
    let samples = &mut Samples::default();
    let mut accesses = vec![
        ("ldrsb w1".to_owned(), Access::load_signed(Ty::I8, Ty::I32)),
        ("ldrsh x1".to_owned(), Access::load_signed(Ty::I16, Ty::I64)),
        ("ldrsw x1".to_owned(), Access::load_signed(Ty::I32, Ty::I64)),
        ("prfm pldl1strm".to_owned(), Access::prefetch()),
    ];
    let types = INT_TYPES.into_iter().chain([Ty::F32, Ty::F64, Ty::V128]);
    for (ty, ending) in types.zip(["b w1", "h w1", " w1", " x1", " s1", " d1", " q1"]) {
        accesses.extend([(format!("ldr{ending}"), Access::load(ty)), (format!("str{ending}"), Access::store(ty))]);
    }
    for (start, access) in accesses {
        for offset in [0, 4095 << access.scale, -256] {
            sample(samples, format!("{start}, [sp, {offset}]"), |code| access.at(code, X[1], SP, offset));
        }
        for (kind, index) in [(Index::Whole, "x3, lsl"), (Index::Signed, "w3, sxtw"), (Index::Unsigned, "w3, uxtw")] {
            let text = format!("{start}, [x2, {index} {}]", access.scale);
            sample(samples, text, |code| access.indexed(code, X[1], X[2], X[3], kind, true));
        }
    }
    let modes =
        [(Writeback::None, "[sp, 32]", 32), (Writeback::Before, "[sp, -48]!", -48), (Writeback::After, "[sp], 48", 48)];
    for (writeback, address, offset) in modes {
        for (registers, names) in
            [(&X[1..3], "p x1, x2"), (&V[1..3], "p d1, d2"), (&X[1..2], "r x1"), (&V[1..2], "r d1")]
        {
            for (is_load, stem) in [(true, "ld"), (false, "st")] {
                let encode = |code: &mut Code| encode::transfer(code, is_load, registers, SP, offset, writeback);
                sample(samples, format!("{stem}{names}, {address}"), encode);
            }
        }
    }
    let branches = [("b.ne", forms::B_COND), ("cbnz w0,", forms::CBZ), ("tbnz w0, 0,", forms::TBZ)];
    for distance in [-32768, 32764] {
        samples.add(format!("b {distance}"), &encode::with_distance(None, distance).to_le_bytes());
        for (text, form) in branches {
            let word = encode::with_distance(Some(encode::invert(form.word)), distance);
            samples.add(format!("{text} {distance}"), &word.to_le_bytes());
        }
    }
    samples.check(OPTIONS);
}
