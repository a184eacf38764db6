//! Runs each shell script under `tests/cases/` as one test, in a fresh folder, after `tests/prelude.sh`.
//!
//! `INGOT` names another binary to test than the one that cargo built.

use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

fn main() -> ExitCode {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let cases = tests.join("cases");
    let trials = scripts_under(&cases).into_iter().map(|script| {
        let name = script.strip_prefix(&cases).unwrap().with_extension("").display().to_string();
        let tests = tests.clone();
        let lacks_gpu = name.ends_with("on-a-real-gpu") && !Path::new("/dev/nvidiactl").exists();
        Trial::test(name.clone(), move || run(&name, &script, &tests)).with_ignored_flag(lacks_gpu)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn scripts_under(folder: &Path) -> Vec<PathBuf> {
    let mut scripts = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            scripts.extend(scripts_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "sh") {
            scripts.push(path);
        }
    }
    scripts.sort();
    scripts
}

fn run(name: &str, script: &Path, tests: &Path) -> Result<(), Failed> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cases").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let output = Command::new("bash")
        .args(["-c", r#"source "$TESTS/prelude.sh"; set -x; source "$0""#])
        .arg(script)
        .env("INGOT", env::var_os("INGOT").unwrap_or_else(|| env!("CARGO_BIN_EXE_ingot").into()))
        .env("BUILT_INGOT", env!("CARGO_BIN_EXE_ingot"))
        .env("PROFILE", if cfg!(debug_assertions) { "dev" } else { "release" })
        .env("TESTS", tests)
        .current_dir(&folder)
        .stdin(Stdio::null())
        .output()?;
    if output.status.success() {
        return Ok(fs::remove_dir_all(&folder)?);
    }
    let log = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = log.lines().collect();
    let tail = lines[lines.len().saturating_sub(40)..].join("\n");
    Err(format!("{}{tail}\nits files are in {}", String::from_utf8_lossy(&output.stdout), folder.display()).into())
}
