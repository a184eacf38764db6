//! Help, completions and the manual page, all from the lists that the commands and the linker keep of their options.

use clap::{Arg, ArgAction, Command, ValueHint};
use clap_complete::Shell;
use ingot_elf::Options;
use std::fmt::Write as _;

const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");

const DESCRIPTION: &str = "\
Given a linker's arguments, ingot optimizes all LLVM bitcode among its inputs as one program, and writes an ELF or \
Mach-O file. The commands set up existing builds for that, and work on archives and bitcode. The names ingot-cc, \
ingot-c++, ingot-ar, ingot-ranlib and ingot-nm stand for the commands, and ld.ingot and ld64.ingot for the linker.";

const ENVIRONMENT: [(&str, &str); 3] = [
    ("INGOT_CC", "The clang that the front ends run"),
    ("INGOT_LLVM", "The libLLVM that generates machine code"),
    ("XDG_DATA_HOME", "Holds the plugin unless `ingot setup` has installed it; by default ~/.local/share"),
];

/// The linker's help, after its lines of usage.
fn linker_help() -> String {
    let help = Options::help(&ingot_driver::help());
    match help.split_once("\n\n") {
        Some((_, options)) => options.to_owned(),
        None => help,
    }
}

/// The usage and meaning of an option, if this line of the linker's help has one.
fn linker_option(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix("  ").filter(|line| line.starts_with('-'))?;
    // A long usage pushes the meaning out of its column, and leaves one space between them.
    let column = line.get(32..).and_then(|rest| {
        let starts_sentence = |at: usize| {
            rest[at..].split(' ').nth(1).is_some_and(|word| word.contains(char::is_lowercase) && !word.starts_with('-'))
        };
        rest.match_indices(' ').map(|(at, _)| at).find(|&at| at == 0 || starts_sentence(at))
    });
    line.split_at_checked(32 + column?).map(|(usage, meaning)| (usage.trim(), meaning.trim()))
}

pub fn help(commands: &[Command]) -> String {
    let mut text = format!("{ABOUT}\n\nUsage: ingot [options] file...\n       ingot COMMAND --help\n\nCommands:\n");
    for command in commands {
        let _ = writeln!(text, "  {:13} {}", command.get_name(), command.get_about().unwrap_or_default());
    }
    text + "\n" + &linker_help()
}

pub fn completions(commands: &[Command], shell: Shell) -> Vec<u8> {
    let mut root = Command::new("ingot").disable_help_flag(true).disable_help_subcommand(true);
    for (usage, meaning) in linker_help().lines().filter_map(linker_option) {
        let takes_value = usage.rsplit([' ', '=']).next().is_some_and(|last| !last.starts_with('-'));
        for name in usage.split([' ', ',', '=', '[']).filter_map(|word| word.strip_prefix("--")) {
            let option = Arg::new(name.to_owned()).long(name.to_owned()).help(meaning.to_owned());
            if root.get_arguments().all(|known| known.get_id() != name) {
                root = root.arg(if takes_value {
                    option.value_hint(ValueHint::AnyPath)
                } else {
                    option.action(ArgAction::SetTrue)
                });
            }
        }
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root.subcommands(commands), "ingot", &mut script);
    script
}

pub fn page(commands: &[Command]) -> String {
    let mut page = format!(".TH INGOT 1 \"\" \"ingot {}\"\n.nh\n.ds AD l\n.ad l\n", env!("CARGO_PKG_VERSION"));
    let _ = writeln!(page, ".SH NAME\ningot \\- {}", escaped(ABOUT));
    page += ".SH SYNOPSIS\n.B ingot\n[options] file...\n.br\n.B ingot\nCOMMAND [argument]...\n";
    let _ = writeln!(page, ".SH DESCRIPTION\n{}\n.SH COMMANDS", escaped(DESCRIPTION));
    for command in commands {
        describe(command.clone(), &mut page);
    }
    page += ".SH LINKER OPTIONS\n";
    for line in linker_help().lines() {
        page += &match (linker_option(line), line.strip_suffix(':')) {
            (Some((usage, meaning)), _) => item(usage, meaning),
            (_, Some(title)) => format!(".SS {}\n", escaped(title)),
            _ if line.starts_with(' ') => escaped(line.trim()) + "\n",
            _ => continue,
        };
    }
    page += ".SH ENVIRONMENT\n";
    page.extend(ENVIRONMENT.map(|(name, meaning)| item(name, meaning)));
    page
}

fn describe(mut command: Command, page: &mut String) {
    let usage = command.render_usage().to_string();
    let _ = writeln!(page, ".SS {}", escaped(usage.trim_start_matches("Usage: ").lines().next().unwrap_or_default()));
    let _ = writeln!(page, "{}", escaped(&command.get_about().unwrap_or_default().to_string()));
    for argument in command.get_arguments().filter(|argument| !argument.is_hide_set() && argument.get_id() != "help") {
        let usage = match (argument.get_short(), argument.get_long()) {
            (Some(short), Some(_)) => format!("-{short}, {argument}"),
            _ => argument.to_string(),
        };
        let meaning = argument.get_help().map(ToString::to_string).unwrap_or_default();
        *page += &item(&usage, &meaning);
    }
    if let Some(details) = command.get_after_help() {
        let _ = writeln!(page, ".PP\n.nf\n{}\n.fi", escaped(&details.to_string()));
    }
    for inner in command.get_subcommands().filter(|inner| inner.get_name() != "help") {
        *page += &item(inner.get_name(), &inner.get_about().unwrap_or_default().to_string());
    }
}

fn item(term: &str, meaning: &str) -> String {
    format!(".TP\n\\fB{}\\fR\n{}\n", escaped(term), escaped(meaning))
}

/// `\&` keeps a line from being read as a request.
fn escaped(text: &str) -> String {
    format!("\\&{}", text.replace('\\', "\\e").replace('-', "\\-").replace('\n', "\n\\&"))
}
