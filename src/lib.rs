//! The `ingot` command as a library: arguments and wiring.

mod commands;
pub mod link;
mod link_macho;
mod manual;
mod optimizer;
mod report;
mod retarget;
mod setup;
mod whole_link;

pub use {ingot_bitcode as bitcode, ingot_diagnostics as diagnostics, ingot_passes as lto};

use ingot_bitcode::ir::Overflow;
use ingot_diagnostics::{Diagnostic, Result, crash};
use ingot_frontend::{Support, become_command, cc, names, rustc, tools};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Does what `ingot` does. The first argument is the program's name, which may choose the tool.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    ingot_files::survive_size_limit();
    let mut arguments = arguments.into_iter();
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    let mut arguments: Vec<OsString> = arguments.collect();
    let support = Support::new(ingot_plugin::LIBRARY);
    let result = match file_name(&program) {
        "ld64.ingot" => return link_macho::run(arguments),
        "ld" | "ld.ingot" | names::LINKER => return link_any(arguments),
        names::PLUGIN_LINKER => link_with_plugin(arguments, &support),
        names::RUSTC => run_rustc(&arguments, &support),
        names::RUSTDOC => run_rustdoc(&arguments, &support),
        name if let Some(command) = tools::command(name, &arguments, &support) => {
            command.and_then(|command| Err(become_command(command)))
        }
        name => {
            if let Some(subcommand) = tools::subcommand(name) {
                arguments.insert(0, subcommand.into());
            }
            match commands::run(&arguments, &support) {
                Some(result) => result,
                None => return link_any(arguments),
            }
        }
    };
    report::exit_code(result, 0)
}

/// Makes a panic say how to report it, or name the limit or the changed input that caused it.
pub fn report_panics() {
    let print_details = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if let Err(error) = ingot_files::check_inputs() {
            crash::exit_with(&error.to_string());
        }
        if panic.payload().is::<Overflow>() {
            let headline =
                format!("the bitcode has more than {} types, constants, names or metadata nodes", Overflow::LIMIT);
            let problem = Diagnostic::new(headline).remedy("compile some files without -flto, or with less debug info");
            crash::exit_with(&ingot_diagnostics::Error::from(problem).to_string());
        }
        if ingot_passes::will_retry_after_panic() {
            return;
        }
        print_details(panic);
        let problem = Diagnostic::new("internal error").remedy("please report this; --reproduce=case.tar saves a link");
        report::fail(problem.into(), 0);
    }));
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn link_any(arguments: Vec<OsString>) -> ExitCode {
    if ingot_macho::is_selected(&arguments) { link_macho::run(arguments) } else { link::run(arguments.into_iter()) }
}

fn run_rustc(arguments: &[OsString], support: &Support) -> Result<()> {
    match rustc::rustc_command(arguments, support)? {
        Some(command) => Err(become_command(command)),
        None => Ok(()),
    }
}

fn run_rustdoc(arguments: &[OsString], support: &Support) -> Result<()> {
    let command = rustc::rustdoc_command(arguments, support)?;
    Err(become_command(command))
}

fn link_with_plugin(arguments: Vec<OsString>, support: &Support) -> Result<()> {
    let mut host = cc::plugin_host()?;
    host.args(ingot_plugin::with_our_plugin(arguments, &support.plugin()?)?);
    Err(become_command(host))
}
