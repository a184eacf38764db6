//! An entry of the query cache that has the right checksum and the wrong contents never fails a link.

use crate::lister::{LIBRARY, link};
use ingot_bitcode::stable::Page;
use ingot_codegen::Key;
use ingot_diagnostics::{Diagnostic, Reporter};
use ingot_passes::{Start, with_cold_retry};
use std::fs;
use std::path::{Path, PathBuf};

/// A fingerprint has eight bytes, so this changes each of them.
const STRIDE: usize = 8;
const RETRIED: &str = "an entry was wrong";

/// Each entry's file, and its bytes without the checksum.
fn entries(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut entries = Vec::new();
    for file in fs::read_dir(folder.join("cache")).unwrap() {
        let path = file.unwrap().path();
        if key_of(&path).is_some() {
            let mut bytes = fs::read(&path).unwrap();
            bytes.truncate(bytes.len() - size_of::<Key>());
            entries.push((path, bytes));
        }
    }
    entries
}

fn key_of(path: &Path) -> Option<Key> {
    let digits = path.file_name()?.to_str()?.strip_prefix("ingot-")?;
    Some(u128::from_str_radix(digits, 16).ok()?.into())
}

fn forge(path: &Path, contents: &[u8]) {
    let checksum = Key::of((key_of(path).unwrap(), Key::of_bytes(contents)));
    fs::write(path, [contents, &checksum.to_bytes()].concat()).unwrap();
}

#[test]
fn a_changed_byte_gives_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    // With the verifier on, each link materializes every body.
    let options = ["lto-verify-each"];
    let edited = LIBRARY.replace("add", "xor");
    let expected = link(folder, &edited, &["no-lto-cache"]).listing;
    link(folder, LIBRARY, &options);
    let sound = entries(folder);
    let mut reports = Vec::new();
    for (path, page) in sound.iter().filter(|(_, bytes)| Page::from_bytes(bytes.clone()).is_some()) {
        for position in (0..page.len()).step_by(STRIDE) {
            for (path, _) in entries(folder) {
                fs::remove_file(path).unwrap();
            }
            for (path, contents) in &sound {
                forge(path, contents);
            }
            let mut wrong = page.clone();
            wrong[position] ^= 1;
            forge(path, &wrong);

            let linked = link(folder, &edited, &options);
            if linked.report.contains(RETRIED) {
                assert_eq!(linked.listing, expected);
                let next = link(folder, &edited.replace("xor", "sub"), &options);
                assert!(!next.report.contains(RETRIED), "the retry did not replace the entry");
                reports.push(linked.report);
            }
        }
    }
    for symptom in ["(a decoded body came out differently)", "InlineInto came out differently)"] {
        assert!(reports.iter().any(|report| report.contains(symptom)), "no retry after {symptom}");
    }
}

#[test]
fn a_panic_or_an_error_in_a_warm_attempt_leaves_only_a_remark() {
    for symptom in ["a panic", "an error"] {
        let reporter = Reporter::default();
        let attempt = |start| {
            reporter.phase("optimize", || {
                reporter.count("calls inlined", 2);
                reporter.warn(&Diagnostic::new("a warning"));
                match start {
                    Start::Warm if symptom == "a panic" => panic!("an entry names no instruction"),
                    Start::Warm => Err(Diagnostic::new("invalid IR").into()),
                    Start::Cold => Ok(7),
                }
            })
        };
        assert_eq!(with_cold_retry(&reporter, attempt).unwrap(), 7);
        assert_eq!(reporter.counts(), [("calls inlined", 2)]);
        assert_eq!(reporter.warning_count(), 1);
        assert!(reporter.time_report().contains(&format!("{RETRIED} ({symptom})")));
    }
}
