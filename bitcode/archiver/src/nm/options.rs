//! nm's command line, and the symbols that it asks for.

use crate::symbols::Symbol;
use clap::{ArgAction, Parser, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;

/// List the symbols of bitcode, ELF and Mach-O files, and of archives of them
#[derive(Parser)]
#[command(name = "nm", bin_name = "ingot nm", version = crate::version::VERSION, args_override_self = true)]
// libtool looks for `@FILE` here before it uses response files.
#[command(after_help = "@FILE stands for the words in that file.")]
pub struct Arguments {
    #[arg(default_value = "a.out", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Start each line with the name of its file
    #[arg(short = 'A', short_alias = 'o', long)]
    pub print_file_name: bool,
    /// Also list the symbols of files, sections and the like
    #[arg(short = 'a', long, alias = "special-syms")]
    debug_syms: bool,
    /// Demangle C++ and Rust names
    #[arg(short = 'C', long, overrides_with = "_no_demangle")]
    pub demangle: bool,
    #[arg(long = "no-demangle", hide = true)]
    _no_demangle: bool,
    /// List the dynamic symbols
    #[arg(short = 'D', long)]
    pub dynamic: bool,
    /// The layout of each line
    #[arg(short, long, default_value = "bsd", ignore_case = true, overrides_with_all = ["_bsd", "portability", "just_symbols"])]
    format: Format,
    /// The same as --format=bsd
    #[arg(short = 'B', overrides_with_all = ["portability", "just_symbols"])]
    _bsd: bool,
    /// The same as --format=posix
    #[arg(short = 'P', long, overrides_with = "just_symbols")]
    portability: bool,
    /// The same as --format=just-symbols
    #[arg(short, long, alias = "just-symbol-name")]
    just_symbols: bool,
    /// List only global symbols
    #[arg(short = 'g', long)]
    extern_only: bool,
    /// List only defined symbols
    #[arg(short = 'U', long)]
    defined_only: bool,
    /// List only undefined symbols
    #[arg(short, long)]
    pub undefined_only: bool,
    /// Leave out weak symbols
    #[arg(short = 'W', long)]
    no_weak: bool,
    /// Sort by address
    #[arg(short = 'n', short_alias = 'v', long)]
    numeric_sort: bool,
    /// Sort by size, and show it in place of the address
    #[arg(long)]
    pub size_sort: bool,
    /// Keep the order of the file
    #[arg(short = 'p', long)]
    no_sort: bool,
    /// Sort from last to first
    #[arg(short, long)]
    reverse_sort: bool,
    /// Show sizes
    #[arg(short = 'S', long)]
    pub print_size: bool,
    /// Show an archive's index
    #[arg(short = 's', long)]
    pub print_armap: bool,
    /// The base of numbers
    #[arg(short = 't', long, default_value = "x", value_parser = ["d", "o", "x"])]
    pub radix: String,
    /// Say nothing about files without symbols
    #[arg(long)]
    pub quiet: bool,
    /// Leave the versions off dynamic symbols
    #[arg(long)]
    pub without_symbol_versions: bool,
    /// Every kind of file is recognised by its contents.
    #[arg(short = 'X', long = "plugin", alias = "target", hide = true, action = ArgAction::Append)]
    _plugin: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Bsd,
    Posix,
    Sysv,
    JustSymbols,
}

impl Arguments {
    pub fn format(&self) -> Format {
        match (self.portability, self.just_symbols) {
            (true, _) => Format::Posix,
            (_, true) => Format::JustSymbols,
            _ => self.format,
        }
    }

    /// The symbols to show, in order.
    pub fn select<'a>(&self, mut symbols: Vec<Symbol<'a>>) -> Vec<Symbol<'a>> {
        symbols.retain(|symbol| {
            (self.debug_syms || !symbol.special)
                && (symbol.global || !self.extern_only)
                && !(symbol.weak && self.no_weak)
                && if symbol.defined { !self.undefined_only } else { !self.defined_only }
        });
        if self.no_sort {
            return symbols;
        }
        symbols.sort_by(|a, b| {
            let first = match (self.numeric_sort, self.size_sort) {
                (true, _) => (a.defined, a.value).cmp(&(b.defined, b.value)),
                (_, true) => a.size.cmp(&b.size),
                _ => std::cmp::Ordering::Equal,
            };
            let by_name = || a.name.iter().chain(&a.version).cmp(b.name.iter().chain(&b.version));
            let by_name = || if a.version.is_empty() && b.version.is_empty() { a.name.cmp(&b.name) } else { by_name() };
            let order = first.then_with(by_name).then((a.size, a.value).cmp(&(b.size, b.value)));
            if self.reverse_sort { order.reverse() } else { order }
        });
        symbols
    }
}
