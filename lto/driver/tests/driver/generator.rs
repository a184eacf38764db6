//! The driver goes through the code generator's trait.

use crate::lister::{self, LIBRARY};
use std::fs;
use std::path::Path;

fn link(folder: &Path, library: &str, options: &[&str]) -> (String, usize) {
    let linked = lister::link(folder, library, options);
    (linked.listing, linked.jobs)
}

#[test]
fn a_generator_sees_the_optimized_ir_and_the_facts_about_it() {
    let folder = tempfile::tempdir().unwrap();
    let (listing, _) = link(folder.path(), LIBRARY, &["lto-O3", "save-temps"]);
    let functions = "main: 1 call, modified true, Once\nfail: 1 call, modified false, Cold\n";
    assert_eq!(listing, format!("O3 Static\n{functions}"));
    assert_eq!(fs::read_to_string(folder.path().join("app.lto.0.txt")).unwrap(), functions);
}

#[test]
fn a_job_runs_again_only_if_it_or_the_generator_differs() {
    let folder = tempfile::tempdir().unwrap();
    let (cold, jobs) = link(folder.path(), LIBRARY, &[]);
    assert_eq!(jobs, 1);
    assert_eq!(link(folder.path(), LIBRARY, &[]), (cold.clone(), 0));
    // The IR differs, but not in anything that the lister puts into its job.
    assert_eq!(link(folder.path(), &LIBRARY.replace("add", "xor"), &[]), (cold.clone(), 0));
    assert_eq!(link(folder.path(), LIBRARY, &["lto-O3"]), (cold.replace("O2", "O3"), 1));
}
