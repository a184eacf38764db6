//! The `ingot` command: arguments and wiring.

mod link;
mod link_macho;
mod optimizer;

use std::ffi::OsString;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let is_named = |command: &clap::Command| arguments.first().is_some_and(|first| first == command.get_name());
    let result = if ingot_toolbox::commands().iter().any(is_named) {
        ingot_toolbox::run(arguments)
    } else if ingot_backend::commands().iter().any(is_named) {
        ingot_backend::run(arguments)
    } else if ingot_macho::is_selected(&arguments) {
        return link_macho::run(arguments);
    } else {
        return link::run(arguments.into_iter());
    };
    result.map_or_else(|error| link::fail(error, 0), |()| ExitCode::SUCCESS)
}
