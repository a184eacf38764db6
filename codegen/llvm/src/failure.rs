//! Says why a process that ran LLVM has ended, from its status and its last words.
//!
//! On a crash or a fatal error LLVM prints what it was doing, which names the pass and the function.

use ingot_diagnostics::{Diagnostic, demangle};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

const HOW_TO_REPORT: &str =
    "compile these files again; if it persists, link with --reproduce=case.tar and send that with a report";
const HOW_TO_SAVE_MEMORY: &str = "link with fewer --thinlto-jobs or a --lto-memory-budget, or allow more memory";
const FATAL: &str = "LLVM ERROR: ";
/// What LLVM, the C++ library, Rust and the loader print.
const OUT_OF_MEMORY: [&str; 4] = ["out of memory", "bad_alloc", "memory allocation of", "annot allocate memory"];
/// The most lines of a message that are kept.
const MAX_LINES: usize = 12;

/// `program` is what to call the process, and `job` the work that it had.
pub fn explain(program: &str, status: Option<ExitStatus>, printed: &[u8], job: Option<&str>) -> Diagnostic {
    let text = String::from_utf8_lossy(printed);
    let signal = status.and_then(|status| status.signal());
    let mut problem = if OUT_OF_MEMORY.iter().any(|words| text.contains(words)) {
        Diagnostic::new(format!("{program} ran out of memory")).remedy(HOW_TO_SAVE_MEMORY)
    } else if signal == Some(libc::SIGKILL) {
        let headline = format!("{program} was killed, most likely because the system ran out of memory");
        Diagnostic::new(headline).remedy(HOW_TO_SAVE_MEMORY)
    } else if let Some((_, reason)) = text.split_once(FATAL) {
        message("LLVM cannot continue: ", reason).remedy(HOW_TO_REPORT)
    } else if let Some(signal) = signal {
        Diagnostic::new(format!("{program} crashed with signal {signal}")).remedy(HOW_TO_REPORT)
    } else if let Some((_, reason)) = text.split_once("error: ") {
        message("", reason)
    } else {
        message(&format!("{program} stopped early: "), &text)
    };
    problem.places.extend(text.lines().rev().find_map(running_pass));
    problem.places.extend(job.map(|job| format!("in {job}")));
    problem
}

/// The lines before LLVM's request for a bug report and its stack dump.
fn message(prefix: &str, text: &str) -> Diagnostic {
    let is_dump = |line: &str| line.starts_with("PLEASE submit") || line.starts_with("Stack dump");
    let mut lines = text.lines().take_while(|line| !is_dump(line)).filter(|line| !line.trim().is_empty());
    let mut problem = Diagnostic::new(format!("{prefix}{}", lines.next().unwrap_or("it did not say why")));
    problem.places.extend(lines.take(MAX_LINES).map(String::from));
    problem
}

/// Reads `Running pass 'P' on function '@f'`, or the same with double quotes and no `@`.
fn running_pass(line: &str) -> Option<String> {
    let (_, rest) = line.split_once("Running pass ")?;
    let (pass, function) = rest.split_once(" on function ")?;
    let is_quote = |character| character == '"' || character == '\'';
    let pass = pass.trim_matches(is_quote).split('<').next()?;
    let function = function.trim_end_matches('.').trim_matches(is_quote);
    let function = function.strip_prefix('@').unwrap_or(function).trim_matches('"');
    Some(format!("in the function {}, during LLVM's pass \"{pass}\"", demangle(function.as_bytes())))
}
