//! The `ingot` command: arguments and wiring.

mod link;
mod opt;
mod optimizer;
mod progress;
mod workers;

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    if arguments.peek().is_none_or(|first| first != "opt") {
        return link::run(arguments);
    }
    opt::run(arguments).map_or_else(|error| link::fail(error, 0), |()| ExitCode::SUCCESS)
}
