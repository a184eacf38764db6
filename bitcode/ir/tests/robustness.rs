//! Bad input is an error and never a panic: damaged files for the reader, and broken IR for the verifier.

use ingot_bitcode::ir::{BlockId, Body, ConstId, Context, InstId, Module, Op, Value};
use ingot_bitcode::{read, verify, write};
use std::io::Write;
use std::panic::catch_unwind;
use std::process::{Command, Stdio};

const FLIPS_PER_FIXTURE: usize = 500;

fn assemble(text: &[u8]) -> Vec<u8> {
    let mut command = Command::new("llvm-as-22");
    let mut assembler = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("llvm-as-22 is installed");
    assembler.stdin.take().unwrap().write_all(text).unwrap();
    let output = assembler.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

/// The round-trip fixtures, which between them hold every kind of record.
fn fixtures() -> Vec<(String, Vec<u8>)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/roundtrip/ir")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let all: Vec<_> =
        paths.map(|path| (path.display().to_string(), assemble(&std::fs::read(&path).unwrap()))).collect();
    assert!(!all.is_empty());
    all
}

fn round_trip(bytes: &[u8]) -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::default();
    for outline in &read::File::read(bytes)?.modules {
        let module = read::read_module(&context, outline)?;
        verify::verify_module(&context, &module)?;
        write::write_module(&context, &module);
    }
    Ok(())
}

#[test]
fn truncated_files_are_refused() {
    for (name, bytes) in fixtures() {
        round_trip(&bytes).unwrap();
        for length in (0..bytes.len()).step_by(7) {
            assert!(round_trip(&bytes[..length]).is_err(), "{name} cut to {length} bytes");
        }
    }
}

#[test]
fn flipped_bits_never_cause_a_panic() {
    let mut panics = Vec::new();
    let mut refused = 0;
    for (name, original) in fixtures() {
        let mut state = 1u64;
        for _ in 0..FLIPS_PER_FIXTURE {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let bit = (state >> 33) as usize % (original.len() * 8);
            let mut bytes = original.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            match catch_unwind(|| round_trip(&bytes).is_err()) {
                Ok(is_refused) => refused += usize::from(is_refused),
                Err(_) => panics.push(format!("bit {bit} of {name}")),
            }
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(refused > FLIPS_PER_FIXTURE);
}

const DIAMOND: &str = "
    define i32 @pick(i1 %which, i32 %x) {
      br i1 %which, label %left, label %right
    left:
      %next = add i32 %x, 1
      br label %join
    right:
      br label %join
    join:
      %picked = phi i32 [%next, %left], [%x, %right]
      ret i32 %picked
    }";
const LEFT: BlockId = BlockId(1);
const JOIN: BlockId = BlockId(3);

/// Breaks a valid function, which is given with its addition, its phi and its return.
#[track_caller]
fn assert_rejected(problem: &str, damage: impl FnOnce(&mut Body, [InstId; 3])) {
    let context = Context::default();
    let bytes = assemble(DIAMOND.as_bytes());
    let mut module: Module = read::read_module(&context, &read::File::read(&bytes).unwrap().modules[0]).unwrap();
    verify::verify_module(&context, &module).unwrap();
    let body = module.globals[0].body_mut().unwrap();
    damage(body, [body[LEFT].insts[0], body[JOIN].insts[0], body[JOIN].insts[1]]);
    let fault = verify::verify_module(&context, &module).unwrap_err().to_string();
    assert!(fault.contains("in pick") && fault.contains(problem), "{fault}");
}

#[test]
fn a_use_needs_a_definition_that_dominates_it() {
    assert_rejected("does not dominate", |body, [add, _, ret]| body.set_operands(ret, &[add.into()]));
    assert_rejected("does not dominate", |body, [add, phi, _]| body.operands_mut(phi)[2] = add.into());
    assert_rejected("does not exist", |body, _| {
        body[LEFT].insts.remove(0);
    });
    assert_rejected("does not exist", |body, [add, ..]| body.operands_mut(add)[0] = Value::Argument(2));
}

#[test]
fn phis_must_match_the_edges() {
    assert_rejected("one entry for each edge", |body, [add, phi, _]| {
        body.set_operands(phi, &[add.into(), LEFT.into()])
    });
}

#[test]
fn operands_must_have_the_right_types() {
    assert_rejected("do not fit", |body, [add, ..]| body.operands_mut(add)[1] = ConstId::NULL.into());
    assert_rejected("do not fit", |body, [.., ret]| body.set_operands(ret, &[]));
}

#[test]
fn blocks_must_be_well_formed() {
    assert_rejected("terminator is missing", |body, _| {
        body[LEFT].insts.pop();
    });
    assert_rejected("entry block has a predecessor", |body, [.., ret]| {
        body.rewrite(ret, Op::Br, &[BlockId::ENTRY.into()])
    });
    assert_rejected("no personality", |body, [_, phi, ret]| body.rewrite(ret, Op::Resume, &[phi.into()]));
}
