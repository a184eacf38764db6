//! The link's LLVM options, which a retarget must repeat to get the same program.
//!
//! Stored options must not make `retarget` read, write or run anything, and the other machine has none of the link's
//! files. LLVM has thousands of options and cannot say which touch a file, but their names do.

use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_elf::snapshot::Snapshot;

const STORED_NAME: &str = "mllvm";
/// An option with one of these words in its name reads or writes a file, runs a program, or prints a report.
const REFUSED_WORDS: &str = "abilist channel csv dir directory dot dotcfg dump exec export file filename help list \
    output path plugin polly print replay stats summary view viewbfi workload";
/// So do these.
const REFUSED_NAMES: [&str; 5] =
    ["load", "version", "use-ctx-profile", "basic-block-sections", "lto-aix-system-assembler"];

fn can_be_stored(option: &str) -> bool {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+,".contains(&byte));
    name.starts_with('-')
        && is_plain(name)
        && (is_plain(value) || value.parse::<f64>().is_ok())
        && !REFUSED_NAMES.contains(&name.trim_start_matches('-'))
        && !name.split('-').any(|word| REFUSED_WORDS.split_whitespace().any(|refused| refused == word))
}

/// Writes `-name value` as `-name=value`, so that each option can be judged by itself.
fn join_values(options: &[String]) -> Vec<String> {
    options.chunk_by(|_, next| !next.starts_with('-')).map(|words| words.join("=")).collect()
}

/// Fails if a link with these options could not be repeated.
pub fn check(options: &[String]) -> Result<()> {
    let refused = join_values(options).into_iter().filter(|option| !can_be_stored(option)).map(|option| {
        Diagnostic::new(format!("--store-bitcode and -mllvm {option} cannot be used together"))
            .place("a stored option may not use a file, run a program or print a report")
            .remedy("drop it from the link")
    });
    Error::unless_empty(refused.collect())
}

pub fn store(snapshot: &mut Snapshot, options: &[String]) {
    let stored = join_values(options).into_iter().map(|option| (STORED_NAME.to_owned(), Some(option.into_bytes())));
    snapshot.options.extend(stored);
}

/// Removes them from the options, of which the rest are the linker's.
pub fn take(snapshot: &mut Snapshot) -> Result<Vec<String>> {
    let mut options = Vec::new();
    for (_, value) in snapshot.options.extract_if(.., |(name, _)| name == STORED_NAME) {
        let option = String::from_utf8_lossy(&value.unwrap_or_default()).into_owned();
        if !can_be_stored(&option) {
            let problem = format!("the stored LLVM option {option:?} is not one that Ingot stores");
            return Err(Diagnostic::new(problem).into());
        }
        options.push(option);
    }
    Ok(options)
}
