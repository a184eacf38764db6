//! Whatever goes wrong inside LLVM comes out as a message that names the job.

use crate::{LIBRARIES, assemble, assemble_for, job};
use ingot_llvm::{Invocation, Stage};

fn assert_fails(job: &Invocation, expected: &str) {
    for llvm in &*LIBRARIES {
        let text = llvm.compile(job).unwrap_err().to_string();
        assert!(text.contains(expected) && text.contains("in sample.bc"), "{text}");
    }
}

#[test]
fn bad_inline_assembly() {
    let bitcode = assemble("define void @f() {\n call void asm sideeffect \"frobnicate\", \"\"()\n ret void\n}");
    assert_fails(&job(&bitcode), "invalid instruction mnemonic 'frobnicate'");
}

#[test]
fn truncated_bitcode() {
    assert_fails(&job(&assemble("@g = global i32 1")[..200]), "LLVM cannot read the bitcode: ");
    assert_fails(&job(b""), "LLVM cannot read the bitcode: ");
}

#[test]
fn invalid_ir() {
    let bitcode = assemble("define i32 @f() {\n %a = add i32 %b, 1\n %b = add i32 1, 1\n ret i32 %a\n}");
    assert_fails(&job(&bitcode), "does not dominate all uses");
}

#[test]
fn unknown_pass() {
    let stages = [Stage { pipeline: "polish".into(), ..Stage::default() }];
    assert_fails(&Invocation { stages: &stages, ..job(&assemble("")) }, "unknown pass name 'polish'");
}

#[test]
fn unknown_target() {
    assert_fails(&job(&assemble_for("sparc-unknown-linux", "")), "cannot generate code for target 'sparc");
}

#[test]
fn warnings_come_back_with_the_object() {
    let bitcode = assemble(r#"module asm ".warning \22mind the gap\22""#);
    for llvm in &*LIBRARIES {
        let warnings = llvm.compile(&job(&bitcode)).unwrap().warnings;
        assert_eq!(warnings.len(), 1);
        assert!(warnings[0].headline.contains("mind the gap"));
        assert_eq!(warnings[0].places.last().unwrap(), "in sample.bc");
    }
}

#[test]
fn a_fatal_error_names_the_function_and_costs_only_its_job() {
    let bitcode = assemble("define void @_Z1fv() {\n call void @llvm.aarch64.clrex()\n ret void\n}");
    assert_fails(&job(&bitcode), "LLVM cannot continue: ");
    assert_fails(&job(&bitcode), "in the function f(), during");
    for llvm in &*LIBRARIES {
        llvm.compile(&job(&assemble(""))).unwrap();
    }
}
