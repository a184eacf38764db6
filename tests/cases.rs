//! Reports each shell script under `tests/cases/` and each `.ll` file under `tests/passes/` as one test.
//!
//! A script runs in a fresh folder, after `tests/prelude.sh`. A `.ll` file goes to `tests/passes/check`.
//! `INGOT` names another binary to test than the one that cargo built.

use libtest_mimic::{Arguments, Failed, Trial};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
const BUILT_INGOT: &str = env!("CARGO_BIN_EXE_ingot");

fn main() -> ExitCode {
    let tests = Path::new(TESTS);
    let cases = tests.join("cases");
    let mut trials = Vec::new();
    for file in files_under(&tests.join("passes"), "ll") {
        trials.push(Trial::test(test_name(&file, tests), move || run_pass_test(&file)));
    }
    for script in files_under(&cases, "sh") {
        let name = test_name(&script, &cases);
        let drivers = [("on-a-real-gpu", "/dev/nvidiactl"), ("on-a-real-gpu-from-amd", "/dev/kfd")];
        let lacks_gpu = drivers.iter().any(|(case, device)| name.ends_with(case) && !Path::new(device).exists());
        trials.push(Trial::test(name.clone(), move || run_case(&name, &script)).with_ignored_flag(lacks_gpu));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension() == Some(extension.as_ref()) {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn test_name(file: &Path, root: &Path) -> String {
    file.strip_prefix(root).unwrap().with_extension("").display().to_string()
}

fn ingot() -> OsString {
    env::var_os("INGOT").unwrap_or_else(|| BUILT_INGOT.into())
}

fn run_pass_test(file: &Path) -> Result<(), Failed> {
    let check = Path::new(TESTS).join("passes/check");
    let output = Command::new(check).arg(file).env("INGOT", ingot()).stdin(Stdio::null()).output()?;
    if output.status.success() {
        return Ok(());
    }
    Err(String::from_utf8_lossy(&output.stderr).into())
}

fn run_case(name: &str, script: &Path) -> Result<(), Failed> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cases").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let output = Command::new("bash")
        .args(["-c", r#"source "$TESTS/prelude.sh"; set -x; source "$0""#])
        .arg(script)
        .env("INGOT", ingot())
        .env("BUILT_INGOT", BUILT_INGOT)
        .env("PROFILE", if cfg!(debug_assertions) { "dev" } else { "release" })
        .env("TESTS", TESTS)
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
