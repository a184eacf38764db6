//! libFuzzer's entry. `INGOT_FUZZ` names the target, and `INGOT_FUZZ_SEEDS` the folder that `tests/fuzz/seeds` filled.

#![no_main]

use ingot_fuzz::{Harness, TARGETS, Target};
use std::env;
use std::sync::LazyLock;

static SETUP: LazyLock<(Target, Harness)> = LazyLock::new(|| {
    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("{name} is not set; use tests/fuzz/run"));
    let wanted = variable("INGOT_FUZZ");
    let (_, target) = TARGETS.iter().find(|(name, _)| *name == wanted).expect("there is no such target");
    let scratch = env::temp_dir().join(std::process::id().to_string());
    (*target, Harness::new(variable("INGOT_FUZZ_SEEDS").into(), scratch))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (target, harness) = &*SETUP;
    harness.run(*target, bytes);
});
