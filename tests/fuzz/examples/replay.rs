//! usage: replay SEEDS. Fails unless each target accepts all its seeds and refuses rubbish. One that did not would have
//! the fuzzer test nothing.

use ingot_fuzz::{Harness, TARGETS};
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let seeds = PathBuf::from(env::args_os().nth(1).expect("usage: replay SEEDS"));
    let harness = Harness::new(seeds.clone(), seeds.join(".scratch"));
    let mut problems = Vec::new();
    for &(name, target) in TARGETS {
        let paths = fs::read_dir(seeds.join(name))?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        if paths.is_empty() {
            problems.push(format!("{name} has no seeds"));
        }
        if harness.run(target, b"--\xFF{(") {
            problems.push(format!("{name} accepts rubbish"));
        }
        for path in paths {
            if !harness.run(target, &fs::read(&path)?) {
                problems.push(format!("{} is refused", path.display()));
            }
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(io::Error::other(problems.join("; "))) }
}
