//! The subcommands that work on IR.

mod cfg;
mod convert;
mod input;
mod llc;
mod merge;
mod opt;
mod output;
mod reduce;
mod threads;

use clap::{CommandFactory, Parser};
use ingot_diagnostics::Result;
use std::ffi::OsString;

#[derive(Parser)]
#[command(name = "ingot", bin_name = "ingot")]
enum Tool {
    /// Turn LLVM IR from text into bitcode
    As(convert::Arguments),
    /// Turn LLVM IR from bitcode into text
    Dis(convert::Arguments),
    /// Run Ingot's passes on one module
    Opt(opt::Arguments),
    /// Compile one module to assembly or to an object
    Llc(llc::Arguments),
    /// Join several modules into one
    Merge(merge::Arguments),
    /// Draw control-flow graphs or the call graph
    Cfg(cfg::Arguments),
    /// Shrink a module for as long as a test finds it interesting
    Reduce(reduce::Arguments),
}

/// Each subcommand's name and options, for help, completions and the manual.
pub fn commands() -> Vec<clap::Command> {
    Tool::command().get_subcommands().cloned().collect()
}

/// Runs one of [`commands`]. The first argument is its name.
pub fn run(arguments: Vec<OsString>) -> Result<()> {
    let tool = Tool::parse_from(std::iter::once("ingot".into()).chain(with_two_dashes(arguments)));
    threads::pool()?.install(|| match tool {
        Tool::As(arguments) => convert::assemble(&arguments),
        Tool::Dis(arguments) => convert::disassemble(&arguments),
        Tool::Opt(arguments) => opt::run(&arguments),
        Tool::Llc(arguments) => llc::run(&arguments),
        Tool::Merge(arguments) => merge::run(&arguments),
        Tool::Cfg(arguments) => cfg::run(&arguments),
        Tool::Reduce(arguments) => reduce::run(&arguments),
    })
}

/// LLVM's tools take long options with one dash.
fn with_two_dashes(arguments: Vec<OsString>) -> impl Iterator<Item = OsString> {
    let tools = Tool::command();
    let mut short_forms = vec!["-help".to_owned()];
    if let Some(tool) = arguments.first().and_then(|name| tools.find_subcommand(name)) {
        for option in tool.get_arguments() {
            let mut names = option.get_all_aliases().unwrap_or_default();
            names.extend(option.get_long());
            short_forms.extend(names.iter().map(|name| format!("-{name}")));
        }
    }
    arguments.into_iter().map(move |argument| {
        let name = argument.as_encoded_bytes().split(|&byte| byte == b'=').next();
        if short_forms.iter().any(|form| Some(form.as_bytes()) == name) {
            ["-".into(), argument].into_iter().collect()
        } else {
            argument
        }
    })
}
