//! Checks LLVM's command-line options.
//!
//! The C API's parser returns nothing. It prints a complaint about a bad value, but passes over an unknown option in
//! silence. So a worker that is then thrown away is given each option as it is, which must draw no complaint, and then
//! with a value that is nonsense and with none, which draws one if the option exists.

use crate::worker::{Loaded, Request, Setup, Worker};
use ingot_diagnostics::{Diagnostic, Error, Result};

/// Makes LLVM trust the debug info that it reads. Otherwise it runs the whole verifier on each module that has some.
pub const TRUST_DEBUG_INFO: &str = "-disable-auto-upgrade-debug-info";
pub const NO_SCHEDULER: &str = "-enable-misched=false";

/// Ingot's own, and those that accept anything.
const UNCHECKED: [&str; 4] = [TRUST_DEBUG_INFO, NO_SCHEDULER, "-amdgpu-use-native", "-spv-allow-unknown-intrinsics"];

/// Each option with the words that follow it as its value.
pub fn split(words: &[String]) -> impl Iterator<Item = &[String]> {
    words.chunk_by(|_, next| !next.starts_with('-'))
}

/// Without its dashes and its value.
pub fn name(option: &str) -> &str {
    let option = option.trim_start_matches('-');
    option.split_once('=').map_or(option, |(name, _)| name)
}

pub fn check(setup: &Setup) -> Result<()> {
    let is_unchecked =
        |word: &str| UNCHECKED.iter().any(|known| word == *known || word.starts_with(&format!("{known}=")));
    let options: Vec<&[String]> = split(&setup.options).filter(|option| !is_unchecked(&option[0])).collect();
    if options.is_empty() {
        return Ok(());
    }
    let bare = Setup { search: setup.search.clone(), ..Setup::default() };
    let mut worker = Worker::start(&bare)?;
    let loaded = worker.loaded()?;
    let mut problems = Vec::new();
    for option in options {
        let given = worker.ask::<()>(&Request::ParseOptions(option.to_vec()), None)?.printed;
        let name = name(&option[0]);
        let nonsense = Request::ParseOptions(vec![format!("-{name}=\x01"), format!("-{name}")]);
        let exists = match worker.ask::<()>(&nonsense, None) {
            Ok(answer) => !answer.printed.is_empty(),
            // Some options end the process over a bad value.
            Err(_) => {
                worker = Worker::start(&bare)?;
                true
            }
        };
        if !exists || !option[0].starts_with('-') || String::from_utf8_lossy(&given).contains(" option: ") {
            problems.push(rejection(option, &loaded));
        }
    }
    Error::unless_empty(problems)
}

fn rejection(option: &[String], library: &Loaded) -> Diagnostic {
    Diagnostic::new(format!("unknown LLVM option or bad value: {}", option.join(" ")))
        .place(format!("given to {} (version {})", library.path.display(), library.version))
        .remedy("`llc --help-list-hidden` lists LLVM's options")
}
