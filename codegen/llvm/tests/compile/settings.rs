//! Each field of a job has its effect, on each target.

use crate::{Elf, LIBRARIES, assemble, assemble_for, job, pipe};
use ingot_llvm::{CodeModel, Invocation, OptLevel, Relocation, Stage};
use object::{Architecture, Object, ObjectSection, ObjectSymbol};

fn code(object: &[u8], function: &str) -> Vec<u8> {
    let file = Elf::parse(object).unwrap();
    let section = file.symbol_by_name(function).unwrap().section_index().unwrap();
    file.section_by_index(section).unwrap().data().unwrap().to_vec()
}

#[test]
fn a_stage_touches_only_the_functions_with_its_attribute() {
    let body = "{\n %slot = alloca i32\n store i32 %x, ptr %slot\n %y = load i32, ptr %slot\n ret i32 %y\n}";
    let bitcode = assemble(&format!(
        "define i32 @marked(i32 %x) \"clean\" {body}\ndefine i32 @plain(i32 %x) {body}\n\
         define i32 @pinned(i32 %x) noinline optnone {body}"
    ));
    let stage = |pipeline: &str, only: Option<&str>| Stage {
        pipeline: pipeline.into(),
        only: only.map(String::from),
        ..Stage::default()
    };
    for llvm in &*LIBRARIES {
        let compile = |stages: &[Stage]| {
            let object = llvm.compile(&Invocation { stages, ..job(&bitcode) }).unwrap().object;
            ["marked", "plain", "pinned"].map(|function| code(&object, function))
        };
        let [slow, _, pinned] = compile(&[]);
        let [fast, ..] = compile(&[stage("sroa", None)]);
        assert!(fast.len() < slow.len());
        assert_eq!(compile(&[stage("sroa", Some("clean"))]), [&fast, &slow, &pinned].map(Vec::clone));
        let both = [stage("sroa", Some("clean")), stage("sroa", None)];
        assert_eq!(compile(&both), [&fast, &fast, &pinned].map(Vec::clone));
        assert_eq!(compile(&[stage("never-parsed", Some("absent"))]), compile(&[]));
    }
}

#[test]
fn a_follow_up_touches_only_the_functions_that_the_stage_changed() {
    let spill = "%slot = alloca i32\n store i32 %x, ptr %slot\n %y = load i32, ptr %slot\n ret i32 %y";
    let bitcode = assemble(&format!(
        "define i32 @changed(i32 %x) {{\n %dead = add i32 %x, 1\n {spill}\n}}\ndefine i32 @same(i32 %x) {{\n {spill}\n}}"
    ));
    for llvm in &*LIBRARIES {
        let compile = |follow_up: &str| {
            let stages = [Stage { pipeline: "dce".into(), only: None, follow_up: follow_up.into(), then: None }];
            let object = llvm.compile(&Invocation { stages: &stages, ..job(&bitcode) }).unwrap().object;
            ["changed", "same"].map(|function| code(&object, function).len())
        };
        let [changed_before, same_before] = compile("");
        let [changed, same] = compile("sroa");
        assert!(changed < changed_before);
        assert_eq!(same, same_before);
    }
}

#[test]
fn machine_settings_change_the_code() {
    let bitcode = assemble(
        "@g = dso_local global [9 x i32] zeroinitializer
        declare i32 @llvm.ctpop.i32(i32)
        define i32 @f(i64 %i, i32 %y) {
          %p = getelementptr i32, ptr @g, i64 %i
          %x = load i32, ptr %p
          %n = call i32 @llvm.ctpop.i32(i32 %x)
          %q = udiv i32 %y, 7
          %r = add i32 %n, %q
          ret i32 %r
        }",
    );
    let base = job(&bitcode);
    let variants = [
        Invocation { cpu: "haswell", ..base },
        Invocation { features: "+popcnt", ..base },
        Invocation { relocation: Relocation::Static, ..base },
        Invocation { code_model: CodeModel::Large, ..base },
        Invocation { opt_level: OptLevel::O0, ..base },
        Invocation { fast_isel: true, ..base },
    ];
    for llvm in &*LIBRARIES {
        let compile = |job: &Invocation| code(&llvm.compile(job).unwrap().object, "f");
        for (index, variant) in variants.iter().enumerate() {
            assert_ne!(compile(variant), compile(&base), "variant {index}");
        }
    }
}

#[test]
fn every_target_compiles_at_once() {
    let targets = [
        ("x86_64-unknown-linux-gnu", "", Some(Architecture::X86_64)),
        ("aarch64-unknown-linux-gnu", "", Some(Architecture::Aarch64)),
        ("riscv64-unknown-linux-gnu", "", Some(Architecture::Riscv64)),
        ("powerpc64le-unknown-linux-gnu", "", Some(Architecture::PowerPc64)),
        ("amdgcn-amd-amdhsa", "gfx900", None),
        ("nvptx64-nvidia-cuda", "sm_80", None),
    ];
    std::thread::scope(|scope| {
        for llvm in &*LIBRARIES {
            for (triple, cpu, architecture) in targets {
                scope.spawn(move || {
                    let bitcode = assemble_for(triple, "define i32 @answer() { ret i32 42 }");
                    let object = llvm.compile(&Invocation { cpu, ..job(&bitcode) }).unwrap().object;
                    if triple.starts_with("nvptx") {
                        return assert!(String::from_utf8(object).unwrap().contains(".target sm_80"));
                    }
                    let file = Elf::parse(&*object).unwrap();
                    assert!(file.symbol_by_name("answer").is_some());
                    assert_eq!(file.section_by_name(".text.answer").map(|_| file.architecture()), architecture);
                });
            }
        }
    });
}

#[test]
fn mach_o_is_left_as_llvm_writes_it() {
    let bitcode = assemble_for("arm64-apple-macosx13.0.0", "define void @f() { ret void }");
    for llvm in &*LIBRARIES {
        assert!(llvm.compile(&job(&bitcode)).unwrap().object.starts_with(&0xfeed_facf_u32.to_le_bytes()));
    }
}

#[test]
fn old_bitcode_is_upgraded() {
    let old = pipe("clang-14", &["-xc", "-O1", "-emit-llvm", "-c", "-o-", "-"], b"int get(int *p) { return *p; }");
    let records = |bitcode: &[u8]| String::from_utf8(pipe("llvm-bcanalyzer-22", &["-dump", "-"], bitcode)).unwrap();
    let has_typed_pointers = |bitcode: &[u8]| records(bitcode).contains("<POINTER ");
    assert!(has_typed_pointers(&old));
    for llvm in &*LIBRARIES {
        let new = llvm.upgrade("old.bc", &old).unwrap();
        assert!(!has_typed_pointers(&new));
        assert!(String::from_utf8(pipe("llvm-dis-22", &[], &new)).unwrap().contains("@get(ptr"));
    }
}
