//! The subcommands. Each crate lists and runs its own; help, completions and the manual are built from those lists.

use crate::{manual, retarget, setup};
use clap::{CommandFactory, Parser};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::print;
use ingot_frontend::cc::{self, Language};
use ingot_frontend::{Support, become_command, cargo};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Parser)]
#[command(name = "ingot", disable_help_subcommand = true)]
enum Own {
    /// Print the path of the plugin for GNU ld, gold, mold, ar and nm
    PluginPath,
    /// Print a folder for PATH, with ar, llvm-ar, llvm-profdata and the other tools that suit `ingot cc`
    ToolsPath,
    /// Install ingot-cc, ld.ingot and the other names, the plugin, the manual and completions
    Setup {
        /// Where bin, lib and share go; by default the folder above this program's bin
        #[arg(value_hint = clap::ValueHint::DirPath)]
        prefix: Option<PathBuf>,
    },
    /// Print a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Print the help of a command, or of the linker
    Help { command: Option<String> },
}

type Lister = fn() -> Vec<clap::Command>;
type Runner = fn(Vec<OsString>, &Support) -> Result<()>;

fn groups() -> [(Lister, Runner); 7] {
    [
        (ingot_frontend::commands, run_front_end),
        (ingot_archiver::commands, |arguments, _| ingot_archiver::run(arguments)),
        (ingot_tools::commands, |arguments, _| ingot_tools::run(arguments)),
        (retarget::commands, |arguments, _| retarget::run(arguments)),
        (ingot_offload::commands, |arguments, _| ingot_offload::run(arguments)),
        (ingot_driver::commands, |arguments, _| ingot_driver::run(arguments)),
        (|| Own::command().get_subcommands().cloned().collect(), run_own),
    ]
}

fn all() -> Vec<clap::Command> {
    let commands = groups().into_iter().flat_map(|(list, _)| list());
    commands.map(|command| command.clone().bin_name(format!("ingot {}", command.get_name()))).collect()
}

/// Returns `None` if the arguments are a linker's.
pub fn run(arguments: &[OsString], support: &Support) -> Option<Result<()>> {
    match arguments {
        [only] if only == "--help" => Some(print(manual::help(&all()).as_bytes())),
        [first, rest @ ..] if first == ingot_plugin::COMMAND => Some(ingot_plugin::serve(rest)),
        [first, ..] if !first.as_encoded_bytes().starts_with(b"-") => {
            let has_it = |commands: Vec<clap::Command>| commands.iter().any(|command| first == command.get_name());
            let (_, run) = groups().into_iter().find(|(list, _)| has_it(list()))?;
            Some(run(arguments.to_vec(), support))
        }
        _ => None,
    }
}

fn run_front_end(arguments: Vec<OsString>, support: &Support) -> Result<()> {
    let name = arguments[0].to_string_lossy();
    let arguments = &arguments[1..];
    let language = match &*name {
        "cc" => Some(Language::C),
        "c++" => Some(Language::Cxx),
        _ => None,
    };
    let command = match language {
        Some(language) => match cc::build_gpu_program(language, arguments, support) {
            Some(status) => std::process::exit(status?),
            None => cc::command(language, arguments, support),
        },
        None => cargo::command(arguments, support),
    };
    if arguments == ["--help"] {
        // The other program's help follows, if that program is there.
        print(format!("{}\n", help_of(&name)?).as_bytes())?;
        if let Ok(command) = command {
            become_command(command);
        }
        return Ok(());
    }
    Err(become_command(command?))
}

fn run_own(arguments: Vec<OsString>, support: &Support) -> Result<()> {
    match Own::parse_from([OsString::from("ingot")].into_iter().chain(arguments)) {
        Own::PluginPath => print(&[support.plugin()?.as_os_str().as_encoded_bytes(), b"\n"].concat()),
        Own::ToolsPath => print(&[support.tools()?.as_os_str().as_encoded_bytes(), b"\n"].concat()),
        Own::Setup { prefix } => print(setup::install(prefix, &all(), support)?.as_bytes()),
        Own::Completions { shell } => print(&manual::completions(&all(), shell)),
        Own::Man => print(manual::page(&all()).as_bytes()),
        Own::Help { command: None } => print(manual::help(&all()).as_bytes()),
        Own::Help { command: Some(name) } => print(help_of(&name)?.as_bytes()),
    }
}

fn help_of(name: &str) -> Result<String> {
    let unknown = || Diagnostic::new(format!("there is no command {name}")).remedy("`ingot --help` lists them");
    let mut command = all().into_iter().find(|command| command.get_name() == name).ok_or_else(unknown)?;
    Ok(command.render_long_help().to_string())
}
