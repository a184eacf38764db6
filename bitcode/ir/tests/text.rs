//! Damaged text gets an error, or else gives a module that can be written, printed and parsed again.

use ingot_bitcode::ir::Context;
use ingot_bitcode::text::{Defaults, parse, print_module};
use ingot_bitcode::write::write_module;
use std::path::Path;

const TRIALS_PER_FILE: usize = 150;

#[test]
fn damaged_text_never_panics() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/roundtrip/ir");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let context = Context::default();
    let mut accepted = 0;
    let mut refused = 0;
    for path in paths {
        let text = std::fs::read_to_string(path).unwrap();
        let words: Vec<&str> = text.split_inclusive([' ', '\n', '(', ',']).collect();
        for _ in 0..TRIALS_PER_FILE {
            let mut damaged = words.clone();
            damaged[below(words.len())] = if below(4) == 0 { "" } else { words[below(words.len())] };
            let damaged = damaged.concat();
            match parse(&context, damaged.as_bytes(), &Defaults::default()) {
                Ok(module) => {
                    write_module(&context, &module);
                    let printed = print_module(&context, &module);
                    parse(&context, printed.as_bytes(), &Defaults::default()).unwrap_or_else(|error| panic!("{error}"));
                    accepted += 1;
                }
                Err(error) => {
                    assert!(error.line <= damaged.lines().count() + 1, "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(accepted > 50 && refused > 50, "{accepted} accepted, {refused} refused");
}
