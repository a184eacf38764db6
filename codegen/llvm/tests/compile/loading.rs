//! Finding libLLVM, and saying why when that fails.

use crate::LIBRARIES;
use ingot_llvm::Llvm;
use std::env;
use std::path::Path;
use std::process::Command;

fn error(explicit: Option<&Path>, minimum_major: u32, options: &[String]) -> String {
    Llvm::load(explicit, minimum_major, options).err().expect("loading should fail").to_string()
}

#[test]
fn the_system_library_comes_before_rusts() {
    let [system, rust] = &*LIBRARIES;
    assert_ne!(system.path(), rust.path());
    assert!(system.version().major >= 22);
}

#[test]
fn libraries_that_are_too_old_are_all_named() {
    let libraries = &*LIBRARIES;
    let text = error(None, 99, &[]);
    assert!(text.contains("libLLVM 99 or newer") && text.contains("--llvm-library"), "{text}");
    for llvm in libraries {
        assert!(text.contains(&format!("{} is version {}", llvm.path().display(), llvm.version().major)), "{text}");
    }
}

#[test]
fn a_named_library_is_never_replaced() {
    assert!(error(Some(Path::new("missing/libLLVM.so")), 22, &[]).contains("missing/libLLVM.so cannot be loaded"));
    assert!(error(Some(Path::new("libm.so.6")), 22, &[]).contains("is not libLLVM"));
}

#[test]
fn only_bad_options_are_errors() {
    let options = ["-no-such-option", "-inline-threshold", "225", "-unroll-count=many"].map(String::from);
    for llvm in &*LIBRARIES {
        let text = error(Some(llvm.path()), 22, &options);
        assert!(text.contains("-no-such-option") && text.contains("-unroll-count=many"), "{text}");
        assert!(!text.contains("inline-threshold"), "{text}");
    }
}

/// The environment belongs to the whole process, so this test runs itself again as a child.
#[test]
fn the_environment_comes_between_the_flag_and_the_search() {
    let missing = "missing/from-environment.so";
    if env::var("INGOT_LLVM").is_ok_and(|path| path == missing) {
        assert!(error(None, 22, &[]).contains(missing));
        assert!(!error(Some(Path::new("missing/from-flag.so")), 22, &[]).contains(missing));
        return;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.arg("the_environment_comes_between").env("INGOT_LLVM", missing).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("ok. 1 passed"), "{text}");
}
