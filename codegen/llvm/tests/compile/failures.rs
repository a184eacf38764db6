//! Whatever goes wrong inside LLVM comes out as a message that names the job.

use crate::{LIBRARIES, assemble, assemble_for, job};
use ingot_llvm::{Invocation, Stage};
use std::env;
use std::process::Command;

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

/// A fatal error ends the process, so this test runs itself again as a child.
#[test]
fn a_fatal_error_exits_with_a_message() {
    if let Ok(library) = env::var("FAIL_WITH_LIBRARY") {
        let bitcode = assemble("define void @f() {\n call void @llvm.aarch64.clrex()\n ret void\n}");
        let result = LIBRARIES[library.parse::<usize>().unwrap()].compile(&job(&bitcode));
        panic!("survived with {result:?}");
    }
    for library in ["0", "1"] {
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.arg("a_fatal_error_exits").env("FAIL_WITH_LIBRARY", library).output().unwrap();
        let text = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{text}");
        assert!(text.starts_with("ingot: error: LLVM cannot continue: ") && text.contains("in sample.bc"), "{text}");
    }
}
